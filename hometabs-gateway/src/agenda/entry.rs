//! One reminder, schedule or watcher.

use jiff::ZonedDateTime;

use super::Watcher;
use crate::{
    conversation::{ConversationId, Millis},
    times::{self, recurrence::Recurrence},
};

/// In a row, before a schedule is paused.
pub const MAX_FAILURES: u32 = 3;

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub id: i64,
    /// Where it was set, and where it speaks.
    pub home: ConversationId,
    pub owner: i64,
    /// What to say, what to run, or what to do once the condition is met.
    pub text: String,
    pub state: State,
    /// When it is next due, or when it was done.
    pub at: Millis,
    /// Runs or checks in a row.
    pub failures: u32,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum State {
    Active,
    Paused,
    Done,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Reminder,
    Schedule(Schedule),
    Watcher(Box<Watcher>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Reminder,
    Schedule,
    Watcher,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Schedule {
    /// `None` runs once.
    pub recurrence: Option<Recurrence>,
    /// The hosts whose sites each run may browse unasked.
    pub sites: Vec<String>,
}

impl Sort {
    pub const ALL: [Self; 3] = [Self::Reminder, Self::Schedule, Self::Watcher];

    pub fn name(self) -> &'static str {
        match self {
            Self::Reminder => "reminder",
            Self::Schedule => "schedule",
            Self::Watcher => "watcher",
        }
    }

    /// In one chat.
    pub fn limit(self) -> usize {
        match self {
            Self::Reminder => 2000,
            Self::Schedule => 50,
            Self::Watcher => 20,
        }
    }
}

impl Entry {
    pub fn sort(&self) -> Sort {
        match self.kind {
            Kind::Reminder => Sort::Reminder,
            Kind::Schedule(_) => Sort::Schedule,
            Kind::Watcher(_) => Sort::Watcher,
        }
    }

    /// The conversation of its runs or checks.
    pub fn job(&self) -> ConversationId {
        ConversationId { job: Some(self.id), ..self.home }
    }

    /// `None` unless it is a schedule that repeats.
    pub fn next_run(&self, now: &ZonedDateTime) -> Option<Millis> {
        let Kind::Schedule(Schedule { recurrence: Some(recurrence), .. }) = &self.kind else { return None };
        recurrence.runs_after(now).next()
    }

    pub fn finish(&mut self, now: Millis) {
        (self.state, self.at) = (State::Done, now);
    }

    /// The turns that passed meanwhile are not made up for.
    pub fn resume(&mut self, now: &ZonedDateTime) {
        (self.state, self.failures) = (State::Active, 0);
        self.at = self.next_run(now).unwrap_or(self.at.max(times::millis(now)));
    }

    /// Returns whether this failure has paused the schedule.
    pub fn count_failed_run(&mut self) -> bool {
        self.failures += 1;
        let pauses = self.failures >= MAX_FAILURES && self.state == State::Active;
        if pauses {
            self.state = State::Paused;
        }
        pauses
    }
}
