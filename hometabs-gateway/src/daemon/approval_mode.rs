//! `/approval`. Turning approvals off takes a second tap.

use hometabs_proto::{card::Approval, worker::ToWorker};

use super::{Daemon, commands::Invocation, effects::Act, now};
use crate::{
    approval,
    conversation::{CARD_LIFE, ConversationId, Millis, Outcome, Tap},
    store::{Preference, Write},
    telegram::{courier::AfterTap, outgoing::Text},
    wording,
};

impl Daemon {
    pub fn on_approval_command(&mut self, &Invocation { id, argument, .. }: &Invocation) {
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
        self.answer_tap(id.chat, tap, "", after);
    }

    /// Only the latest question counts, once, and not for long.
    pub(super) fn on_off_confirmed(&mut self, id: ConversationId, asked_at: Millis, tap: Tap) {
        if self.off_asked_at.take_if(|at| *at == asked_at).is_none_or(|at| now() > at + CARD_LIFE) {
            return self.settle(id.chat, tap, Outcome::Expired);
        }
        self.set_approval(Approval::Off);
        let after = AfterTap::Replace(wording::approval::current(Approval::Off));
        self.answer_tap(id.chat, tap, "", after);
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
