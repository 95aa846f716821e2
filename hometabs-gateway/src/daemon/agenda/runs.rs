//! Starts a schedule's runs, and counts how they end.

use hometabs_proto::worker::Job;

use crate::{
    agenda::{Entry, Kind},
    conversation::{Button, ConversationId, Effect, ErrandFailure, Event, Message, Millis, Notice},
    daemon::{Daemon, now},
    wording::{self, agenda as words},
};

const UNATTENDED: &str = "[Hometabs: this is a run of a schedule that the user set up earlier. They may be away. Do \
                          the task once, and do not schedule it again.]";

impl Daemon {
    /// `due_at` is `None` when a button starts it.
    pub(super) fn start_run(&mut self, entry: &Entry, due_at: Option<Millis>) {
        self.reset_job(entry.job());
        self.say(entry.home, words::run_begins(entry, due_at, &self.local(entry.home)));
        let prompt = format!("{UNATTENDED}\n\n{}", entry.text);
        self.handle(entry.job(), Event::Message(Message::untyped(entry.owner, prompt, &entry.text, now())));
    }

    pub(super) fn reset_job(&mut self, id: ConversationId) {
        self.scheduler.reset_job(id, now());
        let effects = self.scheduler.take_effects();
        self.absorb(effects);
    }

    fn entry_of(&self, id: ConversationId) -> Option<&Entry> {
        self.agenda.get(id.chat, id.job?)
    }

    /// A job whose topic is gone speaks in the chat itself, and its buttons are pressed there.
    pub(in crate::daemon) fn pressed_in(&self, id: ConversationId) -> ConversationId {
        self.entry_of(id).map_or(id, Entry::job)
    }

    /// Whether a press would set going a run of someone else's schedule, with their grant.
    pub(in crate::daemon) fn starts_anothers_run(&self, id: ConversationId, button: &Button, user: i64) -> bool {
        matches!(button, Button::Accept { .. }) && self.entry_of(id).is_some_and(|entry| entry.owner != user)
    }

    /// What sets this conversation's worker apart from a chat's.
    pub(in crate::daemon) fn job_of(&self, id: ConversationId) -> Option<Job> {
        match &self.entry_of(id)?.kind {
            Kind::Reminder => None,
            Kind::Schedule(schedule) => Some(Job::Run { sites: schedule.sites.clone() }),
            Kind::Watcher(watcher) => Some(Job::Check(Box::new(watcher.watch.clone()))),
        }
    }

    /// Hands the effect back, unless it is the failure that pauses a schedule: one message then says both.
    pub(in crate::daemon) fn follow_run(&mut self, id: ConversationId, effect: Effect) -> Option<Effect> {
        let Some(entry) = self.entry_of(id).map(|entry| entry.id) else { return Some(effect) };
        match &effect {
            Effect::Answer { .. } => _ = self.agenda.change(entry, |entry| entry.failures = 0),
            Effect::Say(notice @ (Notice::CutOff { failure, .. } | Notice::NotStarted { failure, .. })) => {
                let its_own =
                    !matches!(failure, ErrandFailure::Slept | ErrandFailure::GatewayRestarted | ErrandFailure::Storage);
                if its_own && self.agenda.change(entry, Entry::count_failed_run) == Some(true) {
                    self.say(id, words::paused(entry, wording::notice(notice.clone(), &self.settings)));
                    return None;
                }
            }
            _ => {}
        }
        Some(effect)
    }

    /// For `/status`.
    pub(in crate::daemon) fn runs_under_way(&self, home: ConversationId) -> String {
        let running = self.scheduler.busy_jobs_in(home).into_iter().filter_map(|id| id.job);
        running.map(|schedule| format!("\nApart from this conversation, schedule {schedule} is running.")).collect()
    }
}
