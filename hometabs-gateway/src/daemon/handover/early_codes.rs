//! An SMS is often quicker than the agent. A code that comes before it is asked for is held here, in memory only.
//!
//! One tap types it, once a request has named the site. One tap makes it a message, if it was no code after all.
//! With neither, it is deleted from the chat.

use hometabs_proto::worker::Secret;

use crate::{
    conversation::{
        CARD_LIFE, ConversationId, Event, Message, Millis, Outcome, Tap,
        handover::{HandoverEvent, Input},
        one_time_code::{self, Found},
    },
    daemon::{Daemon, now},
    intake::expected_input::{ExpectedInput, Kind},
    store::Write,
    telegram::courier::AfterTap,
    wording::handover as wording,
};

const KEPT: usize = 100;

pub struct EarlyCode {
    home: ConversationId,
    message: Message,
    found: Found,
    until: Millis,
}

impl Daemon {
    /// Whether the message has been taken.
    pub fn hold_early(&mut self, home: ConversationId, text: &str, message: Message) -> bool {
        let Some(found) = one_time_code::find(text) else { return false };
        let is_sms = found.is_usual() && one_time_code::is_named_in(text);
        let asker = self.scheduler.asks_for_code(home, message.sender, is_sms);
        if asker.is_none() && !self.scheduler.may_ask_for_code(home, message.sender, found.is_usual(), now()) {
            return false;
        }
        self.round.writes.push(Write::Private { chat: home.chat, message_id: message.id });
        self.say(home, wording::early(message.id));
        self.keep_early(EarlyCode { home, message, found, until: now() + CARD_LIFE });
        if let Some(id) = asker {
            self.tell_core(id, HandoverEvent::CodeHeld);
        }
        true
    }

    /// A restart forgets the code, so its message is on record to be taken down then.
    fn keep_early(&mut self, early: EarlyCode) {
        let (chat, message_id) = (early.home.chat, early.message.id);
        self.round.writes.push(Write::StatusMessage { chat, message_id, shown: true });
        self.handovers.early.push(early);
    }

    pub fn take_early(&mut self, chat: i64, message_id: i64) -> Option<EarlyCode> {
        let is_it = |early: &mut EarlyCode| (early.home.chat, early.message.id) == (chat, message_id);
        let early = self.handovers.early.extract_if(.., is_it).next()?;
        self.round.writes.push(Write::StatusMessage { chat, message_id, shown: false });
        Some(early)
    }

    /// It rides on a poll, so nothing wakes for it.
    pub fn delete_unasked_codes(&mut self) {
        let mut gone: Vec<_> = self.handovers.early.extract_if(.., |early| early.until <= now()).collect();
        gone.extend(self.handovers.early.drain(..self.handovers.early.len().saturating_sub(KEPT)));
        for early in gone {
            self.delete_private(early.home.chat, early.message.id);
        }
    }

    /// The newest that could be what is expected.
    pub fn early_code(&self, id: ConversationId, expected: &ExpectedInput) -> Option<Input> {
        let Kind::Code { length } = expected.kind else { return None };
        self.handovers.early.iter().rev().find_map(|EarlyCode { home, message, found, .. }| {
            let Found::Code(code) = found else { return None };
            let fits = length.is_none_or(|length| length == code.len()) && now() < message.sent_at + CARD_LIFE;
            (*home == id.home() && message.sender == expected.user && fits).then(|| Input::Code(Secret(code.clone())))
        })
    }

    /// They have proved to be this code.
    pub fn delete_early_copies(&mut self, chat: i64, code: &str) {
        let is_copy = |early: &mut EarlyCode| early.home.chat == chat && early.found == Found::Code(code.to_owned());
        for copy in self.handovers.early.extract_if(.., is_copy).collect::<Vec<_>>() {
            self.delete_private(chat, copy.message.id);
        }
    }

    pub fn on_not_a_code(&mut self, chat: i64, message_id: i64, tap: Tap) {
        let Some(early) = self.take_early(chat, message_id) else { return self.settle(chat, tap, Outcome::Expired) };
        if early.message.sender != tap.user {
            self.keep_early(early);
            return self.settle(chat, tap, Outcome::NotYours);
        }
        let message = Message { sent_at: now(), ..early.message };
        let after = AfterTap::Replace(wording::NOT_A_CODE.to_owned());
        self.answer_tap(chat, tap, "", after);
        self.handle(self.scheduler.addressee(self.current(early.home), &message), Event::Message(message));
    }
}
