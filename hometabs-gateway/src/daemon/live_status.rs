//! Keeps each running errand's status message up to date, and answers `/verbose`.

use super::{Daemon, commands::Invocation, now};
use crate::{
    conversation::{ConversationId, Millis, Progress, Step, Tap},
    intake::buttons,
    live_status::{LiveStatus, Partial, Verbosity},
    store::{Preference, Store, Write},
    telegram::courier::{AfterTap, Status},
    wording,
};

pub fn stored_verbosity(store: &Store) -> rusqlite::Result<Verbosity> {
    Ok(store.preference(Preference::Verbosity)?.as_deref().and_then(Verbosity::parse).unwrap_or_default())
}

impl Daemon {
    pub(super) fn show_progress(&mut self, id: ConversationId, progress: Progress) {
        match self.live.get_mut(&id).filter(|live| live.progress.errand == progress.errand) {
            Some(live) => live.progress = progress,
            None => drop(self.live.insert(id, LiveStatus::new(progress))),
        }
        self.redraw(id);
    }

    pub(super) fn hide_progress(&mut self, id: ConversationId) {
        self.live.remove(&id);
        self.courier.hide(id);
    }

    /// The core keeps only the last step of a round, and shows it with the round's end.
    pub(super) fn list_step(&mut self, id: ConversationId, step: &Step) {
        if let Some(live) = self.live.get_mut(&id) {
            live.add_step(Step { number: step.number, what: self.settings.scrubber.scrub(step.what.clone()) });
        }
    }

    pub(super) fn on_words(&mut self, id: ConversationId, text: &str, anew: bool) {
        let Some(live) = self.live.get_mut(&id) else { return };
        if anew {
            (live.partial, live.words_drawn_at) = (Partial::default(), None);
        }
        live.partial.push(text, &self.settings.scrubber);
        live.is_stale = true;
        self.redraw_due();
    }

    pub(super) fn next_redraw(&self) -> Option<Millis> {
        self.live.values().filter_map(|live| live.redraw_at(now())).min()
    }

    pub(super) fn redraw_due(&mut self) {
        let now = now();
        let due = self.live.iter().filter(|(_, live)| live.redraw_at(now).is_some_and(|at| at <= now));
        Vec::from_iter(due.map(|(id, _)| *id)).into_iter().for_each(|id| self.redraw(id));
    }

    fn redraw(&mut self, id: ConversationId) {
        let Some(live) = self.live.get_mut(&id) else { return };
        let status = wording::live_status::status(live, self.verbosity);
        (live.words_drawn_at, live.is_stale) = (status.has_words.then(now), false);
        let errand = live.progress.errand;
        let mut status = Status { text: self.scrubbed(status.text), ..status };
        buttons::address(&mut status.text.keyboard, id);
        self.courier.show(id, errand, status);
    }

    pub fn on_verbose_command(&mut self, &Invocation { id, argument, .. }: &Invocation) {
        let text = match Verbosity::parse(argument) {
            Some(verbosity) => self.set_verbosity(verbosity).into(),
            None if argument.is_empty() => wording::live_status::picker(self.verbosity),
            None => return self.say_usage(id, "verbose", "There is no such level."),
        };
        self.say(id, text);
    }

    pub(super) fn on_verbose_pressed(&mut self, id: ConversationId, verbosity: Verbosity, tap: Tap) {
        let after = AfterTap::Replace(self.set_verbosity(verbosity));
        self.answer_tap(id.chat, tap, "", after);
    }

    /// Running errands follow at once. Gives the confirmation.
    fn set_verbosity(&mut self, verbosity: Verbosity) -> String {
        self.verbosity = verbosity;
        self.round.writes.push(Write::Preference(Preference::Verbosity, verbosity.number().to_string()));
        Vec::from_iter(self.live.keys().copied()).into_iter().for_each(|id| self.redraw(id));
        wording::live_status::current(verbosity)
    }
}
