//! Shows what an errand needs of the user's own hand, and carries their buttons and commands to it.

use std::collections::HashMap;

use hometabs_proto::{
    hand::{Board, FromHand, Hidden, Need, Wish},
    worker::ToWorker,
};
use serde_json::Value;
use tokio::sync::watch;

use super::{Daemon, early::Early, effects::Act, now};
use crate::{
    conversation::{
        CARD_LIFE, CardEvent, CardState, ConversationId, Event, Millis, Outcome, Tap,
        hand::{HandEffect, HandEvent, Input},
    },
    intake::{
        self,
        ear::{Ear, Kind},
    },
    store::{Store, Write},
    telegram::{
        board::Frame,
        courier::AfterTap,
        outgoing::{Body, File, Outgoing, Text},
        poller::Update,
    },
    wording::hand as wording,
};

#[derive(Default)]
pub struct Hands {
    pub ears: HashMap<ConversationId, Ear>,
    pub boards: HashMap<ConversationId, watch::Sender<Frame>>,
    /// Codes that have been typed, each with when to forget it.
    pub spent: Vec<(ConversationId, String, Millis)>,
    pub early: Vec<Early>,
    pub typed: HashMap<ConversationId, Vec<(Hidden, Millis)>>,
}

impl Hands {
    pub fn restore(store: &Store) -> rusqlite::Result<Self> {
        let mut hands = Self { ears: store.ears(now())?.into_iter().collect(), ..Self::default() };
        for (id, hidden, until) in store.traces()? {
            hands.typed.entry(id).or_default().push((hidden, until));
        }
        Ok(hands)
    }
}

impl Daemon {
    pub(super) fn open_need(&mut self, id: ConversationId, card: i64, need: Need) {
        let Some(user) = self.scheduler.errand(id).map(|errand| errand.request.sender) else { return };
        let ear = Ear::new(&need, card, user, now());
        let has_early = self.early_code(id, &ear).is_some();
        self.set_ear(id, Some(ear));
        match need {
            Need::Code { site, field, facts, .. } => {
                self.open_card(id, card, wording::code(card, &site, &field, &facts, has_early))
            }
            Need::Wait { site, reason } => self.open_card(id, card, wording::wait(card, &site, &reason)),
            Need::Page(board) => {
                let frame = self.frame(card, &board);
                self.hands.boards.insert(id, self.courier.show_board(id, card, frame));
            }
        }
    }

    /// Gives the words that go under the card, if it was one of these.
    pub(super) fn close_need(&mut self, id: ConversationId, card: i64, state: &CardState) -> Option<Text> {
        let ear = self.hands.ears.get(&id).filter(|ear| ear.card() == Some(card))?.clone();
        let footer = wording::state(ear.kind, state, id.chat < 0);
        self.hands.boards.remove(&id);
        self.set_ear(id, ear.closed(state, now()));
        Some(footer)
    }

    pub(super) fn set_ear(&mut self, id: ConversationId, ear: Option<Ear>) {
        let before = match ear.clone() {
            Some(ear) => self.hands.ears.insert(id, ear),
            None => self.hands.ears.remove(&id),
        };
        if before != ear {
            self.round.writes.push(Write::Ear(id, ear));
        }
    }

    pub(super) fn absorb_hand(&mut self, id: ConversationId, effect: HandEffect) {
        match effect {
            HandEffect::Tell(order) => self.round.acts.push(Act::Tell(id, ToWorker::Hand(order))),
            HandEffect::Erase { message_id } => {
                self.delete_private(id.chat, message_id);
                self.round.acts.push(Act::EmptyLog);
            }
        }
    }

    pub(super) fn on_hand_news(&mut self, id: ConversationId, news: FromHand) {
        match news {
            FromHand::Board(board) => {
                let Some(ear) = self.hands.ears.get_mut(&id) else { return };
                let (Some(card), Some(frames)) = (ear.card(), self.hands.boards.get(&id)) else { return };
                ear.kind = Kind::Page { typing: board.typing.is_some() };
                let frame = self.frame(card, &board);
                frames.send_if_modified(|shown| std::mem::replace(shown, frame) != *shown);
            }
            FromHand::Shown { page, picture } => {
                self.say(id, wording::shown(&page));
                self.enqueue(Outgoing::new(id, Body::Photos(vec![File::picture("page", &picture)])));
            }
            FromHand::Typing(hidden) => self.note_typed(id, hidden),
            FromHand::NoPage => self.say(id, wording::NO_PAGE.to_owned()),
            FromHand::TooLate => self.say(id, wording::TOO_LATE.to_owned()),
            FromHand::Failed { reason } => self.say(id, wording::failed(&reason)),
            FromHand::Finished => self.tell_core(id, HandEvent::Finished),
        }
    }

    pub(super) fn on_hand_command(&mut self, id: ConversationId, wish: Wish, update: &Update) {
        let update: Value = serde_json::from_str(&update.json).unwrap_or_default();
        // The page that the user is being asked about may be a schedule's.
        let asks_here = |(other, ear): &(&ConversationId, &Ear)| {
            (other.chat, other.topic) == (id.chat, id.topic) && ear.open.is_some()
        };
        let asking = self.hands.ears.iter().find(asks_here).filter(|_| wish == Wish::Screenshot);
        let id = asking.map_or(id, |(other, _)| *other);
        self.tell_core(id, HandEvent::Wished(wish, Box::new(intake::message(&update["message"], now()))));
    }

    /// A schedule's conversation shares its chat's messages, so the card says which is meant.
    pub(super) fn on_hand_pressed(&mut self, chat: i64, card: i64, words: &str, tap: Tap) {
        let found = self.hands.ears.iter().find(|(id, ear)| id.chat == chat && ear.card() == Some(card));
        let input =
            |id, ear: &Ear| if words == wording::USE_EARLY { self.early_code(id, ear) } else { ear.pressed(words) };
        match found.map(|(id, ear)| (*id, ear.user, input(*id, ear))) {
            Some((_, user, _)) if user != tap.user => self.settle(chat, tap, Outcome::NotYours),
            Some((id, _, Some(input))) => {
                self.pass_on(id, card, input);
                self.round.acts.push(Act::Settle { chat, tap, toast: "", after: AfterTap::Keep });
            }
            Some((_, _, None)) | None => self.settle(chat, tap, Outcome::Closed),
        }
    }

    pub(super) fn pass_on(&mut self, id: ConversationId, card: i64, input: Input) {
        if let Input::Code(code) = &input {
            self.spend(id, &code.0);
        }
        if let Input::Move(_) = input {
            let renewed = self.hands.ears.get(&id).map(|ear| Ear { until: now() + CARD_LIFE, ..ear.clone() });
            self.set_ear(id, renewed);
        }
        self.tell_core(id, HandEvent::Heard { card, input });
    }

    fn tell_core(&mut self, id: ConversationId, event: HandEvent) {
        self.handle(id, Event::Card(CardEvent::Hand(event)));
    }

    fn frame(&self, card: i64, board: &Board) -> Frame {
        Frame { picture: File::picture("page", &board.picture), caption: self.scrubbed(wording::board(card, board)) }
    }
}
