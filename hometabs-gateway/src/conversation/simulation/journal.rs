//! The approval cards as the committed effects make them. It checks that only a tap releases an action, and only one.

use std::collections::BTreeMap;

use hometabs_proto::card::Reply;

use super::ledger::{Cause, Entry};
use crate::conversation::{Button, CARD_LIFE, CardEffect, CardEvent, CardState, ConversationId, Event, Millis, Pick};

#[derive(Default)]
pub struct Journal {
    /// Every card ever opened.
    pub cards: Vec<(ConversationId, i64)>,
    open: BTreeMap<(ConversationId, i64), Open>,
}

struct Open {
    since: Millis,
    released: bool,
    told: bool,
}

impl Journal {
    /// `sender` asked for the running errand. Gives what to count.
    pub fn apply(
        &mut self,
        id: ConversationId,
        effect: &CardEffect,
        entry: &Entry,
        sender: Option<i64>,
    ) -> &'static str {
        match effect {
            CardEffect::Open { card, .. } => {
                assert!(!self.has_open(id) && !self.cards.contains(&(id, *card)), "a second card, or an old id");
                self.cards.push((id, *card));
                self.open.insert((id, *card), Open { since: entry.now, released: false, told: false });
                "approval cards"
            }
            CardEffect::Journal { card, .. } => {
                let open = self.open.get_mut(&(id, *card)).expect("an approved card is open");
                let approve = Button::Card { card: *card, pick: Pick::Approve };
                let tapped = matches!(&entry.cause, Cause::Event(chat, Event::Pressed(button, tap))
                    if *chat == id && *button == approve && Some(tap.user) == sender);
                assert!(tapped && entry.now < open.since + CARD_LIFE, "a release without a live tap of the asker");
                assert!(!std::mem::replace(&mut open.released, true), "one card releases two actions");
                "actions approved"
            }
            CardEffect::Tell { reply: Reply::Approved | Reply::Granted, .. } => {
                let (_, open) = self.open.iter_mut().find(|((chat, _), _)| *chat == id).expect("its card is open");
                assert!(open.released && !std::mem::replace(&mut open.told, true), "a release that is not journalled");
                "replies to a worker"
            }
            CardEffect::Tell { .. } | CardEffect::Handover(_) => "replies to a worker",
            CardEffect::Mark { state: CardState::Approved, .. } | CardEffect::Record { .. } => "card updates",
            CardEffect::Mark { card, state } => {
                let open = self.open.remove(&(id, *card)).expect("a card closes once");
                assert_eq!(open.released, matches!(state, CardState::Finished { .. }), "a card is marked {state:?}");
                "cards closed"
            }
        }
    }

    pub fn has_open(&self, id: ConversationId) -> bool {
        self.open.keys().any(|(chat, _)| *chat == id)
    }

    pub fn left_open(&self) -> Vec<(ConversationId, Event)> {
        let event = |card, open: &Open| CardEvent::LeftOpen { card, released: open.released.then(String::new) };
        self.open.iter().map(|((id, card), open)| (*id, Event::Card(event(*card, open)))).collect()
    }
}
