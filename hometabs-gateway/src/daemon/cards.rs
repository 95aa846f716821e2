//! Puts cards into the outbox, approved actions into the journal, and answers what is asked about both.

use hometabs_proto::{
    card::{Approval, Grant, Reply},
    worker::ToWorker,
};

use super::{
    Daemon,
    effects::Act,
    logged, now,
    tools::{Answer, Call},
};
use crate::{
    approval,
    conversation::{CARD_LIFE, CardEffect, CardState, ConversationId, Millis, Outcome, Prompt, Tap},
    store::{Preference, Write},
    telegram::{
        courier::AfterTap,
        outgoing::{Body, File, Outgoing, Text},
    },
    wording::{
        self, cards,
        lists::{FETCH, Page},
        receipts,
    },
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
                let (text, file) = cards::approval(card, &action, earlier.as_ref(), now());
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

    pub(super) fn receipts_page(&self, id: ConversationId, words: &str, skip: u32) -> rusqlite::Result<Page> {
        Ok(receipts::page(&self.store.receipts(Some(id.chat), words, skip, FETCH)?, !words.is_empty()))
    }

    pub(super) fn show_receipt(&mut self, id: ConversationId, receipt: i64) -> Option<&'static str> {
        let receipt = logged(self.store.receipt(id.chat, receipt))??;
        self.say(id, receipts::whole(&receipt));
        if let Some(pictures) = logged(self.store.receipt_pictures(receipt.id)).filter(|found| !found.is_empty()) {
            self.enqueue(Outgoing::new(id, Body::Photos(pictures)));
        }
        Some("")
    }

    pub(super) fn receipts_tool(&mut self, call: &Call) -> Answer {
        Ok(Reply::Text(receipts::for_model(&self.store.receipts(Some(call.id.chat), call.text("words"), 0, FETCH)?)))
    }

    pub(super) fn on_approval_command(&mut self, id: ConversationId, argument: &str) {
        if self.switch_terminals(id, argument) {
            return;
        }
        let text = match approval::parse(argument) {
            Some(mode) => self.request_approval(mode),
            None => wording::approval::picker(self.approval, argument.is_empty()),
        };
        self.say(id, text);
    }

    pub(super) fn on_approval_pressed(&mut self, id: ConversationId, mode: Approval, tap: Tap) {
        let text = self.request_approval(mode);
        let after = if text.keyboard.is_empty() {
            AfterTap::Replace(text.plain)
        } else {
            self.say(id, text);
            AfterTap::RemoveButtons
        };
        self.round.acts.push(Act::Settle { chat: id.chat, tap, toast: "", after });
    }

    /// Only the latest question counts, once, and not for long.
    pub(super) fn on_off_confirmed(&mut self, id: ConversationId, asked_at: Millis, tap: Tap) {
        if self.off_asked_at.take_if(|at| *at == asked_at).is_none_or(|at| now() > at + CARD_LIFE) {
            return self.settle(id.chat, tap, Outcome::Expired);
        }
        self.set_approval(Approval::Off);
        let after = AfterTap::Replace(wording::approval::current(Approval::Off));
        self.round.acts.push(Act::Settle { chat: id.chat, tap, toast: "", after });
    }

    fn request_approval(&mut self, mode: Approval) -> Text {
        self.off_asked_at = (mode == Approval::Off && self.approval != mode).then(now);
        if let Some(asked_at) = self.off_asked_at {
            return wording::approval::confirm_off(self.approval, asked_at);
        }
        self.set_approval(mode);
        wording::approval::current(mode).into()
    }

    /// Running errands follow from their next step.
    fn set_approval(&mut self, mode: Approval) {
        tracing::info!("approval mode: {}", approval::name(mode));
        self.approval = mode;
        let stored = approval::to_stored(mode, self.settings.approval);
        self.round.writes.push(Write::Preference(Preference::Approval, stored));
        self.round
            .acts
            .extend(self.scheduler.ids().map(|id| Act::Tell(id, ToWorker::Approval(approval::in_force(mode, id)))));
    }
}
