//! The event loop's rounds and the workers, with no I/O. It checks what concerns workers and timers.

use std::collections::BTreeMap;

use hometabs_proto::worker::Bookmark;

use super::ledger::{Cause, Entry, Ledger};
use crate::conversation::{
    ConversationId, Effect, Effects, ErrandFailure, Event, MAX_WORKERS, MINUTE, Millis, STALE_AFTER, Scheduler,
};

pub const TIME_LIMIT: Millis = 10 * MINUTE;
const EPOCH: Millis = 1_800_000_000_000;
/// Workers that cannot start cost each queued request a pass. More passes than this are a loop.
const MAX_PASSES: usize = 2000;

pub struct Gateway {
    pub now: Millis,
    pub ledger: Ledger,
    pub workers: BTreeMap<ConversationId, Worker>,
    /// A choice of model waits for the list.
    pub hold: bool,
    pub cannot_start: bool,
    scheduler: Scheduler,
    expected: Vec<ConversationId>,
    choice: u32,
    /// Decided, and not yet committed.
    round: Vec<Entry>,
    /// When the core last read the clock.
    awake_at: Millis,
}

pub struct Worker {
    pub phase: Phase,
    choice: u32,
    bookmark: Option<Bookmark>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Phase {
    Starting,
    Ready,
    Busy,
}

impl Gateway {
    pub fn start(expected: &[ConversationId]) -> Self {
        let mut gateway = Self {
            now: EPOCH,
            ledger: Ledger::default(),
            workers: BTreeMap::new(),
            hold: false,
            cannot_start: false,
            scheduler: Scheduler::restore(Vec::new(), expected, TIME_LIMIT, EPOCH),
            expected: expected.to_vec(),
            choice: 0,
            round: Vec::new(),
            awake_at: EPOCH,
        };
        gateway.record(Cause::Away, Vec::new());
        gateway.finish_round();
        gateway
    }

    /// Loses the workers and all that is not committed, and starts again from the database.
    pub fn crash(&mut self, downtime: Millis) {
        self.ledger.count(if self.round.is_empty() { "crashes after a commit" } else { "crashes before a commit" });
        self.round.clear();
        self.workers.clear();
        self.now += downtime;
        self.awake_at = self.now;
        self.scheduler = Scheduler::restore(self.ledger.stored(), &self.expected, TIME_LIMIT, self.now);
        let effects = self.scheduler.take_effects();
        self.record(Cause::Away, effects);
        self.ledger.journal.left_open().into_iter().for_each(|(id, event)| self.handle(id, event));
    }

    pub fn handle(&mut self, id: ConversationId, event: Event) {
        if let Some(worker) = self.workers.get_mut(&id) {
            match event {
                Event::WorkerReady { .. } | Event::Answered { .. } | Event::Failed(_) => worker.phase = Phase::Ready,
                Event::Bookmark(bookmark) => worker.bookmark = Some(bookmark),
                _ => {}
            }
        }
        self.scheduler.handle(id, event.clone(), self.now);
        let effects = self.scheduler.take_effects();
        self.record(Cause::Event(id, event), effects);
    }

    pub fn polled(&mut self, more: bool) {
        self.scheduler.polled(more, self.now);
        let effects = self.scheduler.take_effects();
        self.record(Cause::Polled { more }, effects);
    }

    pub fn change_choice(&mut self) {
        self.choice += 1;
        self.scheduler.choice_changed();
    }

    /// Tells whether the core did anything.
    pub fn advance(&mut self) -> bool {
        for pass in 0..MAX_PASSES {
            let effects = self.scheduler.advance(self.hold, self.now);
            let is_done = effects.is_empty();
            self.record(Cause::Time, effects);
            if is_done {
                assert!(
                    self.wake_at().is_none_or(|at| at > self.now),
                    "the core asks to be woken at once, for nothing"
                );
                return pass > 0;
            }
        }
        panic!("the core does not settle");
    }

    /// A commit that fails at first, as on a full disk.
    pub fn stall(&mut self) {
        let effects = self.round.iter().flat_map(|entry| &entry.effects);
        let spared: Vec<_> = effects.filter(|(_, it)| matches!(it, Effect::Run { .. })).map(|(id, _)| *id).collect();
        self.scheduler.interrupt(&ErrandFailure::Storage, &spared, self.now);
        let effects = self.scheduler.take_effects();
        self.record(Cause::Time, effects);
    }

    pub fn commit(&mut self) {
        for entry in std::mem::take(&mut self.round) {
            for (id, _) in entry.effects.iter().filter(|(_, effect)| matches!(effect, Effect::Run { .. })) {
                self.run(*id);
            }
            self.ledger.enter(entry);
        }
        self.ledger.close_round(&self.scheduler);
        for id in self.scheduler.ids() {
            let is_busy = self.phase(id) == Some(Phase::Busy);
            assert_eq!(is_busy, self.ledger.is_running(id), "the worker and the database disagree about {id}");
            let has_history = |worker: &Worker| worker.bookmark == self.ledger.bookmark(id);
            assert!(self.workers.get(&id).is_none_or(has_history), "the worker of {id} has the wrong history");
        }
    }

    pub fn finish_round(&mut self) {
        self.advance();
        self.commit();
    }

    /// Lets time pass while awake. The core is woken when it asks, and once a minute.
    pub fn wait(&mut self, span: Millis) {
        let end = self.now + span;
        while self.now < end {
            let due = self.wake_at().unwrap_or(Millis::MAX);
            self.now = due.min(end).min(self.now + MINUTE);
            let acted = self.advance();
            assert!(!acted || self.now == due, "the core had work to do, and did not ask to be woken for it");
            self.commit();
        }
    }

    pub fn wake_at(&self) -> Option<Millis> {
        self.scheduler.wake_at()
    }

    pub fn phase(&self, id: ConversationId) -> Option<Phase> {
        self.workers.get(&id).map(|worker| worker.phase)
    }

    fn run(&mut self, id: ConversationId) {
        assert!(!self.hold, "an errand starts ahead of a choice");
        let worker = self.workers.get_mut(&id).expect("an errand goes to a worker");
        assert_eq!(worker.phase, Phase::Ready, "an errand goes to a worker that is not ready");
        assert_eq!(worker.choice, self.choice, "an errand goes to a worker with an earlier choice");
        worker.phase = Phase::Busy;
    }

    /// Workers start and end at once. The rest waits for the commit.
    fn record(&mut self, cause: Cause, effects: Effects) {
        if self.now - std::mem::replace(&mut self.awake_at, self.now) > STALE_AFTER {
            self.round.push(Entry { now: self.now, cause: Cause::Away, effects: Vec::new() });
        }
        let mut failed_starts = Vec::new();
        for (id, effect) in &effects {
            match effect {
                Effect::StartWorker(bookmark) => {
                    let worker = Worker { phase: Phase::Starting, choice: self.choice, bookmark: *bookmark };
                    assert!(self.workers.insert(*id, worker).is_none(), "{id} gets a second worker");
                    failed_starts.extend(self.cannot_start.then_some(*id));
                }
                Effect::KillWorker => assert!(self.workers.remove(id).is_some(), "{id} has no worker to kill"),
                _ => {}
            }
        }
        assert!(self.workers.len() <= MAX_WORKERS, "too many workers");
        if !effects.is_empty() || !matches!(cause, Cause::Time) {
            self.round.push(Entry { now: self.now, cause, effects });
        }
        for id in failed_starts {
            self.handle(id, Event::WorkerLost(ErrandFailure::CannotStart("no CLI".to_owned())));
        }
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let entries: Vec<_> = self.ledger.entries.iter().chain(&self.round).collect();
            entries[entries.len().saturating_sub(40)..].iter().for_each(|entry| println!("{entry:?}"));
        }
    }
}
