//! Puts cards into the outbox, and approved actions into the journal.

use hometabs_proto::{
    card::{Grant, Reply},
    worker::ToWorker,
};

use super::{Daemon, effects::Act, logged, now};
use crate::{
    conversation::{CardEffect, CardState, ConversationId, Prompt},
    store::Write,
    telegram::outgoing::{Body, File, Outgoing, Text},
    wording::cards,
};

impl Daemon {
    pub(super) fn absorb_card(&mut self, id: ConversationId, effect: CardEffect) {
        if let CardEffect::Open { prompt: Prompt::Question { .. }, .. } = effect {
            // Its answer may well be a number.
            self.set_expected_input(id, None);
        }
        match effect {
            CardEffect::Open { card, prompt: Prompt::Handover(need) } => self.open_need(id, card, need),
            CardEffect::Handover(effect) => self.absorb_handover(id, effect),
            CardEffect::Open { card, prompt: Prompt::Question { text, options } } => {
                self.open_card(id, card, cards::question(card, &text, &options));
            }
            CardEffect::Open { card, prompt: Prompt::Approval(action) } => {
                if self.approve_unasked(id, card, &action) {
                    return;
                }
                // Running the tests again is no second payment.
                let is_code = matches!(action.grant, Some(Grant::Project | Grant::Terminal));
                let earlier = logged(self.store.same_receipt(id.chat, &action)).flatten().filter(|_| !is_code);
                let (text, file) = cards::approval(card, &action, earlier.as_ref(), &self.local(id));
                // The buttons come last. A card can do without its picture, but not without its file.
                if let Some(picture) = &action.screenshot {
                    self.enqueue(Outgoing::new(id, Body::Photos(vec![File::picture("page", picture)])));
                }
                file.into_iter()
                    .for_each(|file| self.enqueue(Outgoing { card: Some(card), ..Outgoing::new(id, file) }));
                self.open_card(id, card, text);
            }
            CardEffect::Journal { card, user, action } => {
                tracing::info!(chat = %id, user, site = action.site, "action approved");
                self.round.writes.push(Write::Approve { id, card, user, at: now(), action });
            }
            CardEffect::Record { card, outcome } => self.round.writes.push(Write::Record { id, card, outcome }),
            CardEffect::Mark { card, state } => {
                let footer = self.close_need(id, card, &state).unwrap_or_else(|| cards::state(&state));
                self.mark_card(id, card, footer, state != CardState::Approved);
            }
            CardEffect::Tell { number, reply } => {
                if reply == Reply::Granted {
                    self.set_approves_all(id, self.scheduler.errand(id).map(|errand| errand.request.sender));
                }
                self.round.acts.push(Act::Tell(id, ToWorker::Reply { number, reply }))
            }
        }
    }

    pub(super) fn mark_card(&mut self, id: ConversationId, card: i64, footer: Text, closed: bool) {
        self.round.writes.push(Write::MarkCard { id, card, footer: self.scrubbed(footer), closed });
        self.round.mail.insert(id.chat);
    }

    pub(super) fn open_card(&mut self, id: ConversationId, card: i64, text: Text) {
        let text = self.scrubbed(text);
        self.round.writes.push(Write::OpenCard { id, card, text: text.clone() });
        self.enqueue(Outgoing { card: Some(card), ..Outgoing::new(id, Body::Text(text)) });
    }
}
