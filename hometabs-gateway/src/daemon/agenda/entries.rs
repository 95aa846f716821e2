//! The three lists, and all that a button can do to an entry.

use hometabs_proto::watch::Finding;
use jiff::ToSpan;

use crate::{
    agenda::{Entry, Kind, Sort, State},
    conversation::{ConversationId, Event, Message, Outcome, Tap},
    daemon::{Daemon, now},
    telegram::courier::AfterTap,
    times,
    wording::{
        self, agenda as words,
        lists::{FETCH, Page},
    },
};

pub(super) const NOT_YOURS: &str = "Only the person who set it up can do that.";

impl Daemon {
    pub(in crate::daemon) fn agenda_page(&self, id: ConversationId, sort: Sort, skip: u32) -> Page {
        let entries = self.agenda.list(id.chat, sort).into_iter().skip(skip as usize).take(FETCH as usize);
        words::page(sort, entries, &self.local(id))
    }

    /// A button under one of the entry's own messages.
    pub(in crate::daemon) fn on_entry_pressed(&mut self, id: ConversationId, entry: i64, verb: &str, tap: Tap) {
        let Some(toast) = self.on_entry(id, entry, verb, tap.user) else {
            return self.settle(id.chat, tap, Outcome::Closed);
        };
        let after = match self.agenda.get(id.chat, entry) {
            _ if toast == NOT_YOURS => AfterTap::Keep,
            Some(snoozed @ Entry { kind: Kind::Reminder, .. }) => {
                AfterTap::Replace(words::snoozed(snoozed, &self.local(id)))
            }
            // Its Try again button stays.
            Some(Entry { kind: Kind::Schedule(_), .. }) => AfterTap::Keep,
            // Its text is a page's, and must stay in its markup.
            _ if verb != "cancel" => AfterTap::RemoveButtons,
            _ => AfterTap::Replace(format!("{}\n\n{toast}", tap.message_text)),
        };
        self.answer_tap(id.chat, tap, toast, after);
    }

    /// Gives the toast, or `None` if the entry is gone or in no state for it, as at a second tap.
    /// Anyone in the chat may stop an entry, but only its owner may set it going.
    pub(in crate::daemon) fn on_entry(
        &mut self,
        id: ConversationId,
        entry: i64,
        verb: &str,
        user: i64,
    ) -> Option<&'static str> {
        let entry = self.agenda.get(id.chat, entry)?.clone();
        let (now, local) = (now(), self.local(id));
        let (sort, state) = (entry.sort(), entry.state);
        match (verb, sort, state) {
            ("cancel" | "delete", _, State::Active | State::Paused) => {
                self.agenda.remove(entry.id);
                Some(if sort == Sort::Reminder { "Cancelled." } else { "Deleted." })
            }
            ("10m" | "1h" | "1d", Sort::Reminder, State::Done) => {
                let span =
                    [("10m", 10.minutes()), ("1h", 1.hour()), ("1d", 1.day())].into_iter().find(|it| it.0 == verb)?.1;
                let at = times::millis(&local.saturating_add(span));
                self.agenda.change(entry.id, |entry| (entry.state, entry.at) = (State::Active, at)).map(|()| "Snoozed.")
            }
            (_, Sort::Reminder, _) => None,
            ("pause", _, State::Active) => {
                self.agenda.change(entry.id, |entry| entry.state = State::Paused).map(|()| "Paused.")
            }
            _ if user != entry.owner => Some(NOT_YOURS),
            ("resume", _, State::Paused) | ("again", Sort::Watcher, State::Done) => {
                self.agenda.change(entry.id, |entry| entry.resume(&local)).map(|()| "Resumed.")
            }
            ("run", Sort::Schedule, _) if self.scheduler.busy_jobs().any(|busy| busy == entry.job()) => {
                Some("It is running already.")
            }
            ("run", Sort::Schedule, State::Active | State::Paused) => {
                // One that runs once has then had its run.
                if entry.next_run(&local).is_none() {
                    self.agenda.change(entry.id, |entry| entry.finish(now));
                }
                self.start_run(&entry, None);
                Some(wording::outcome(Outcome::Running))
            }
            ("check", Sort::Watcher, State::Active) => {
                self.agenda.change(entry.id, |entry| entry.at = now).map(|()| "I'll check within a minute.")
            }
            ("signin", Sort::Watcher, State::Active | State::Paused) => {
                self.agenda.change(entry.id, |entry| entry.await_remedy(Finding::SignedOut, now))??;
                self.ask_for(&entry, words::sign_in_request(&entry, &local))
            }
            ("mend", Sort::Watcher, State::Active | State::Paused) => {
                self.agenda.change(entry.id, |entry| entry.await_remedy(Finding::Reshaped, now))??;
                self.ask_for(&entry, words::mend_request(&entry, &local))
            }
            ("act", Sort::Watcher, State::Done) => {
                self.agenda.remove(entry.id);
                self.ask_for(&entry, words::act_request(&entry, &local))
            }
            _ => None,
        }
    }

    /// An ordinary errand in the chat, under the usual cards.
    fn ask_for(&mut self, entry: &Entry, request: String) -> Option<&'static str> {
        self.handle(entry.home, Event::Message(Message::untyped(entry.owner, request.clone(), &request, now())));
        Some(wording::outcome(Outcome::Running))
    }
}
