//! A watcher's checks, one at a time. Each has a short-lived worker with a browser, and neither a CLI nor a user.

use hometabs_proto::{card::Approval, watch::Sighting};

use crate::{
    agenda::{Entry, State},
    children::{News, WorkerReport},
    conversation::{ConversationId, Event, MINUTE, Millis},
    daemon::{Daemon, now},
    telegram::outgoing::{Body, File, Outgoing},
    wording::{agenda as words, failures},
};

const TIME_LIMIT: Millis = 2 * MINUTE;
/// More than an honest worker sends.
const MAX_TEXT_CHARS: usize = 4000;

pub struct Check {
    id: ConversationId,
    began_at: Millis,
}

impl Daemon {
    pub(super) fn start_check(&mut self, entry: &Entry) {
        let id = entry.job();
        self.check = Some(Check { id, began_at: now() });
        if let Err(failure) =
            self.children.start(id, None, self.models.choice(), Default::default(), Approval::Commits, self.job_of(id))
        {
            self.end_check_on(News::Event(Event::WorkerLost(failure)));
        }
    }

    /// Hands back a report that is not from a check's worker.
    pub(in crate::daemon) fn follow_check(&mut self, report: WorkerReport) -> Option<WorkerReport> {
        if self.check.as_ref().is_none_or(|check| check.id != report.id) {
            return Some(report);
        }
        self.end_check_on(report.news);
        None
    }

    /// Whatever such a worker says first is its last word.
    fn end_check_on(&mut self, news: News) {
        self.end_check(match news {
            News::Sighted(sighting) => sighting,
            News::Event(Event::WorkerLost(failure)) => {
                Sighting::unreadable(failures::explain(&failure, &self.settings))
            }
            _ => Sighting::unreadable("The check made no sense.".to_owned()),
        });
    }

    pub(super) fn end_overdue_check(&mut self) {
        if self.check.as_ref().is_some_and(|check| (now() - check.began_at).abs() > TIME_LIMIT) {
            self.end_check(Sighting::unreadable("The check took too long.".to_owned()));
        }
    }

    fn end_check(&mut self, mut sighting: Sighting) {
        let Some(Check { id, .. }) = self.check.take() else { return };
        self.children.kill(id);
        tracing::info!(chat = %id, "watcher checked: {:?}", sighting.finding);
        let entry = id.job.and_then(|job| self.agenda.get(id.chat, job));
        let Some(entry) = entry.filter(|entry| entry.state == State::Active).cloned() else { return };
        sighting.text = self.settings.scrubber.scrub(sighting.text.chars().take(MAX_TEXT_CHARS).collect());
        if self.agenda.change(entry.id, |entry| entry.take_in(&sighting, now())) == Some(true) {
            if let Some(picture) = &sighting.screenshot {
                self.enqueue(Outgoing::new(entry.home, Body::Photos(vec![File::picture("page", picture)])));
            }
            self.say(entry.home, words::sighted(&entry, &sighting));
        }
    }
}
