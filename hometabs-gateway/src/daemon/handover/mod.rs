//! Shows what an errand needs of the user's own hand, and carries their buttons and commands to it.

pub mod early_codes;
pub mod private_input;
pub mod typed_secrets;

use std::collections::HashMap;

use hometabs_proto::{
    handover::{FromHandover, Hidden, Need, PageRequest, Screen},
    worker::ToWorker,
};
use tokio::sync::watch;

use self::early_codes::EarlyCode;
use super::{Daemon, commands::Invocation, effects::Act, now};
use crate::{
    conversation::{
        CARD_LIFE, CardEvent, CardState, ConversationId, Event, Millis, Outcome, Tap,
        handover::{HandoverEffect, HandoverEvent, Input},
    },
    intake::expected_input::{ExpectedInput, Kind},
    store::{Store, Write},
    telegram::{
        courier::AfterTap,
        handover_screen::Frame,
        outgoing::{Body, File, Outgoing, Text},
    },
    wording::handover as wording,
};

#[derive(Default)]
pub struct Handovers {
    pub expected_inputs: HashMap<ConversationId, ExpectedInput>,
    pub screens: HashMap<ConversationId, watch::Sender<Frame>>,
    /// Codes that have been typed, each with when to forget it.
    pub spent: Vec<(ConversationId, String, Millis)>,
    pub early: Vec<EarlyCode>,
    pub typed: HashMap<ConversationId, Vec<(Hidden, Millis)>>,
}

impl Handovers {
    pub fn restore(store: &Store) -> rusqlite::Result<Self> {
        let mut handovers =
            Self { expected_inputs: store.expected_inputs(now())?.into_iter().collect(), ..Self::default() };
        for (id, hidden, until) in store.traces()? {
            handovers.typed.entry(id).or_default().push((hidden, until));
        }
        Ok(handovers)
    }
}

impl Daemon {
    pub(super) fn open_need(&mut self, id: ConversationId, card: i64, need: Need) {
        let Some(user) = self.scheduler.errand(id).map(|errand| errand.request.sender) else { return };
        let expected = ExpectedInput::new(&need, card, user, now());
        let has_early = self.early_code(id, &expected).is_some();
        self.set_expected_input(id, Some(expected));
        match need {
            Need::Code { site, field, facts, .. } => {
                self.open_card(id, card, wording::code(card, &site, &field, &facts, has_early))
            }
            Need::Wait { site, reason } => self.open_card(id, card, wording::wait(card, &site, &reason)),
            Need::Page(screen) => {
                let frame = self.frame(card, &screen);
                self.handovers.screens.insert(id, self.courier.show_screen(id, card, frame));
            }
        }
    }

    /// Gives the words that go under the card, if it was one of these.
    pub(super) fn close_need(&mut self, id: ConversationId, card: i64, state: &CardState) -> Option<Text> {
        let expected =
            self.handovers.expected_inputs.get(&id).filter(|expected| expected.card() == Some(card))?.clone();
        let footer = wording::state(expected.kind, state, id.chat < 0);
        self.handovers.screens.remove(&id);
        self.set_expected_input(id, expected.closed(state, now()));
        Some(footer)
    }

    pub(super) fn set_expected_input(&mut self, id: ConversationId, expected: Option<ExpectedInput>) {
        let before = match expected.clone() {
            Some(expected) => self.handovers.expected_inputs.insert(id, expected),
            None => self.handovers.expected_inputs.remove(&id),
        };
        if before != expected {
            self.round.writes.push(Write::ExpectedInput(id, expected));
        }
    }

    pub(super) fn absorb_handover(&mut self, id: ConversationId, effect: HandoverEffect) {
        match effect {
            HandoverEffect::Tell(order) => self.round.acts.push(Act::Tell(id, ToWorker::Handover(order))),
            HandoverEffect::Erase { message_id } => {
                self.delete_private(id.chat, message_id);
                self.round.acts.push(Act::EmptyLog);
            }
        }
    }

    pub(super) fn on_handover_news(&mut self, id: ConversationId, news: FromHandover) {
        match news {
            FromHandover::Screen(screen) => {
                let Some(expected) = self.handovers.expected_inputs.get_mut(&id) else { return };
                let (Some(card), Some(frames)) = (expected.card(), self.handovers.screens.get(&id)) else { return };
                expected.kind = Kind::Page { typing: screen.typing.is_some() };
                let frame = self.frame(card, &screen);
                frames.send_if_modified(|shown| std::mem::replace(shown, frame) != *shown);
            }
            FromHandover::Shown { page, picture } => {
                self.say(id, wording::shown(&page));
                self.enqueue(Outgoing::new(id, Body::Photos(vec![File::picture("page", &picture)])));
            }
            FromHandover::Typing(hidden) => self.note_typed(id, hidden),
            FromHandover::NoPage => self.say(id, wording::NO_PAGE.to_owned()),
            FromHandover::TooLate => self.say(id, wording::TOO_LATE.to_owned()),
            FromHandover::Failed { reason } => self.say(id, wording::failed(&reason)),
            FromHandover::Finished => self.tell_core(id, HandoverEvent::Finished),
        }
    }

    pub(super) fn on_screenshot(&mut self, invocation: &Invocation) {
        self.request_page(PageRequest::Screenshot, invocation);
    }

    pub(super) fn on_browser(&mut self, invocation: &Invocation) {
        self.request_page(PageRequest::Browser { address: invocation.argument.to_owned() }, invocation);
    }

    fn request_page(&mut self, asked: PageRequest, &Invocation { id, message, .. }: &Invocation) {
        // The page that the user is being asked about may be a schedule's.
        let asks_here = |(other, expected): &(&ConversationId, &ExpectedInput)| {
            (other.chat, other.topic) == (id.chat, id.topic) && expected.open.is_some()
        };
        let asking = self.handovers.expected_inputs.iter().find(asks_here).filter(|_| asked == PageRequest::Screenshot);
        let id = asking.map_or(id, |(other, _)| *other);
        self.tell_core(id, HandoverEvent::Requested(asked, Box::new(message.clone())));
    }

    /// A schedule's conversation shares its chat's messages, so the card says which is meant.
    pub(super) fn on_handover_pressed(&mut self, chat: i64, card: i64, words: &str, tap: Tap) {
        let found = self
            .handovers
            .expected_inputs
            .iter()
            .find(|(id, expected)| id.chat == chat && expected.card() == Some(card));
        let input = |id, expected: &ExpectedInput| {
            if words == wording::USE_EARLY { self.early_code(id, expected) } else { expected.pressed(words) }
        };
        match found.map(|(id, expected)| (*id, expected.user, input(*id, expected))) {
            Some((_, user, _)) if user != tap.user => self.settle(chat, tap, Outcome::NotYours),
            Some((id, _, Some(input))) => {
                self.pass_on(id, card, input);
                self.answer_tap(chat, tap, "", AfterTap::Keep);
            }
            Some((_, _, None)) | None => self.settle(chat, tap, Outcome::Closed),
        }
    }

    pub(super) fn pass_on(&mut self, id: ConversationId, card: i64, input: Input) {
        if let Input::Code(code) = &input {
            self.spend(id, &code.0);
        }
        if let Input::Move(_) = input {
            let renewed = self
                .handovers
                .expected_inputs
                .get(&id)
                .map(|expected| ExpectedInput { until: now() + CARD_LIFE, ..expected.clone() });
            self.set_expected_input(id, renewed);
        }
        self.tell_core(id, HandoverEvent::Heard { card, input });
    }

    fn tell_core(&mut self, id: ConversationId, event: HandoverEvent) {
        self.handle(id, Event::Card(CardEvent::Handover(event)));
    }

    fn frame(&self, card: i64, screen: &Screen) -> Frame {
        Frame { picture: File::picture("page", &screen.picture), caption: self.scrubbed(wording::screen(card, screen)) }
    }
}
