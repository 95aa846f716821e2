//! Corrections and edits, with each way in which an errand can end around them.

use std::collections::BTreeMap;

use super::history::answered;
use crate::conversation::{
    Button, Correction, Effect, ErrandFailure, Event, Message, Millis, Notice, Outcome, Request, Shape, Tap, Thread,
    chat::Conversation,
};

const NOW: Millis = 1_800_000_000_000;

/// A conversation whose worker is always ready, with the database that its effects make.
#[derive(Default)]
struct Chat {
    core: Conversation,
    stored: BTreeMap<i64, Request>,
    effects: Vec<Effect>,
}

impl Chat {
    fn shopping() -> Self {
        let mut chat = Self::default();
        chat.hears(Event::Message(message(1, "Order the usual", Shape::Ordinary)));
        chat
    }

    fn hears(&mut self, event: Event) {
        self.core.handle(event, NOW);
        if !self.core.worker.is_live() {
            self.core.start_worker(NOW);
            self.core.handle(Event::WorkerReady { browser_problem: None }, NOW);
        }
        if !self.core.is_running() {
            self.core.run_next(NOW);
        }
        self.core.report(NOW);
        for effect in self.core.take_effects() {
            match &effect {
                Effect::SaveRequest(request) => drop(self.stored.insert(request.id, request.clone())),
                Effect::ForgetRequest { id } => drop(self.stored.remove(id)),
                _ => {}
            }
            self.effects.push(effect);
        }
    }

    fn queues(&mut self, message: Message) -> Option<Correction> {
        self.hears(Event::Message(message));
        let Some(Notice::Queued { offer, .. }) = self.notice() else { panic!("{:?}", self.effects) };
        offer
    }

    fn presses(&mut self, button: Button, user: i64) -> Option<Outcome> {
        self.hears(Event::Pressed(button, Tap { user, ..Tap::default() }));
        self.effects.iter().rev().find_map(|it| if let Effect::Settle(_, outcome) = it { Some(*outcome) } else { None })
    }

    fn notice(&self) -> Option<Notice> {
        self.effects.iter().rev().find_map(|it| if let Effect::Say(notice) = it { Some(notice.clone()) } else { None })
    }

    fn runs_with(&self, words: &str) -> usize {
        self.effects.iter().filter(|it| matches!(it, Effect::Run { prompt, .. } if prompt.contains(words))).count()
    }
}

fn message(id: i64, text: &str, shape: Shape) -> Message {
    Message { id, sender: 1, sent_at: NOW, prompt: text.to_owned(), summary: text.to_owned(), shape, files: Vec::new() }
}

fn corrected() -> (Chat, Button) {
    let mut chat = Chat::shopping();
    let button = Button::Correct(chat.queues(message(2, "no milk", Shape::Ordinary)).unwrap());
    assert_eq!(chat.presses(button, 2), Some(Outcome::NotYours));
    assert_eq!(chat.presses(button, 1), Some(Outcome::Added));
    assert_eq!(chat.presses(button, 1), Some(Outcome::Closed));
    assert_eq!(chat.effects.iter().filter(|it| matches!(it, Effect::Correct { .. })).count(), 1);
    (chat, button)
}

#[test]
fn a_correction_runs_on_its_own_only_if_the_errand_answers_without_reading_it() {
    for is_read in [true, false] {
        let (mut chat, button) = corrected();
        if is_read {
            chat.hears(Event::Corrected);
        }
        chat.hears(answered());
        assert_eq!(chat.presses(button, 1), Some(Outcome::TooLate));
        assert_eq!((chat.runs_with("no milk"), chat.stored.len()), (usize::from(!is_read), usize::from(!is_read)));
    }
}

#[test]
fn a_correction_stays_with_an_errand_that_is_cut_off() {
    for (is_read, restarts) in [(true, true), (true, false), (false, true), (false, false)] {
        let (mut chat, _) = corrected();
        if is_read {
            chat.hears(Event::Corrected);
        }
        if restarts {
            chat.core = Conversation::restore(Thread::default(), chat.stored.values().cloned().collect(), NOW);
        }
        chat.hears(Event::WorkerLost(ErrandFailure::WorkerCrashed));
        assert_eq!((chat.runs_with("no milk"), chat.stored.len()), (0, 1));
        let Some(Notice::CutOff { card, .. }) = chat.notice() else { panic!("{:?}", chat.effects) };
        chat.presses(Button::Accept { card }, 1);
        chat.hears(answered());
        assert_eq!((chat.runs_with("no milk"), chat.stored.len()), (1, 0));
    }
}

#[test]
fn a_late_press_does_not_reach_the_next_errand_and_another_user_gets_no_button() {
    let mut chat = Chat::shopping();
    assert_eq!(chat.queues(Message { sender: 2, ..message(2, "Find a plumber", Shape::Ordinary) }), None);
    let button = Button::Correct(chat.queues(message(3, "no milk", Shape::Ordinary)).unwrap());
    chat.hears(answered());
    assert_eq!(chat.presses(button, 1), Some(Outcome::TooLate));
    chat.hears(answered());
    assert_eq!(chat.runs_with("no milk"), 1);
}

#[test]
fn an_edit_changes_its_own_part_of_a_request_that_has_not_begun() {
    let mut chat = Chat::shopping();
    for id in 2..5 {
        chat.hears(Event::Message(message(id, "ja", Shape::Forward)));
    }
    for (id, text) in [(3, "größer"), (2, "j"), (4, "nein"), (3, "klein")] {
        chat.hears(Event::Edited(message(id, text, Shape::Forward)));
        assert_eq!(chat.notice(), Some(Notice::Edited { summary: text.to_owned() }));
    }
    chat.hears(Event::Edited(message(1, "Order more", Shape::Ordinary)));
    assert_eq!(chat.notice(), Some(Notice::EditRefused));
    let prompts: Vec<_> = chat.stored.values().map(|request| &request.prompt).collect();
    assert_eq!(prompts, ["Order the usual", "j\n\nklein\n\nnein"]);
}
