//! Takes what is meant for a page out of the updates, before anything can store it or show it to the model.

use serde_json::Value;

use crate::{
    conversation::{
        ConversationId, MINUTE, Millis,
        one_time_code::{self, Found},
    },
    daemon::{Daemon, commands, now},
    intake::{
        self, Intake, Intent, UpdateReader,
        expected_input::{ExpectedInput, Heard, Kind},
    },
    store::Write,
    telegram::poller::Update,
    wording::handover as wording,
};

/// By then a code is worthless, and the same digits may be an amount.
const SPENT_MEMORY: Millis = 15 * MINUTE;
const DOTS: &str = "••••";

impl Daemon {
    /// `None` if the update has been used up here. Otherwise it comes back with no such secret quoted in it.
    pub fn take_private_input(&mut self, reader: &UpdateReader, update: Update) -> rusqlite::Result<Option<Update>> {
        self.handovers.spent.retain(|(.., until)| now() < *until);
        let mut value: Value = serde_json::from_str(&update.json).unwrap_or_default();
        let Intake::Allowed { id, mut intent } = reader.read(&value, now()) else { return Ok(Some(update)) };
        // A held code that has been corrected is read anew.
        if let Intent::Edit(edited) = &intent
            && self.take_early(id.chat, edited.id).is_some()
        {
            intent = Intent::Errand(edited.clone());
            value["message"] = value.as_object_mut().and_then(|all| all.remove("edited_message")).unwrap_or_default();
        }
        let field = if matches!(intent, Intent::Edit(_)) { "edited_message" } else { "message" };
        let Some(message) = value.get_mut(field) else { return Ok(Some(update)) };
        // A password may begin with a slash.
        let is_no_command = matches!(&intent, Intent::Command(command) if !commands::exists(&command.name));
        if (is_no_command || matches!(intent, Intent::Errand(_))) && self.take_private(id, message) {
            self.mark_seen(update.id, None);
            self.courier.heard_from(id.chat);
            self.round.heard.insert(id.chat);
            return Ok(None);
        }
        if let Some(earlier) = message["reply_to_message"]["message_id"].as_i64() {
            self.stage();
            if self.store.is_private(id.chat, earlier)? {
                message["reply_to_message"]["text"] = DOTS.into();
                message["quote"] = Value::Null;
            }
        }
        for (_, code, _) in self.handovers.spent.iter().filter(|(typed_in, ..)| typed_in.chat == id.chat) {
            for place in ["/text", "/caption", "/quote/text", "/reply_to_message/text"] {
                if let Some(Value::String(text)) = message.pointer_mut(place) {
                    *text = without(text, code);
                }
            }
        }
        Ok(Some(Update { json: value.to_string(), ..update }))
    }

    fn take_private(&mut self, here: ConversationId, message: &Value) -> bool {
        let Some(text) = &intake::typed(message) else { return false };
        let (sent, forwarded) = (intake::message(message, now()), message["forward_origin"].is_object());
        let listens = |(id, expected): &(&ConversationId, &ExpectedInput)| {
            (id.chat, id.topic, expected.user) == (here.chat, here.topic, sent.sender)
        };
        let hearing =
            self.handovers.expected_inputs.iter().filter(listens).filter_map(|(id, expected)| {
                Some((*id, expected.clone(), expected.hears(text, sent.sent_at, forwarded)?))
            });
        // The one that asked last is the one being answered.
        let Some((id, expected, heard)) = hearing.max_by_key(|(_, expected, _)| expected.open) else {
            let is_spent =
                |code: &str| self.handovers.spent.iter().any(|(id, spent, _)| id.chat == here.chat && spent == code);
            let repeated = matches!(one_time_code::find(text), Some(Found::Code(code)) if is_spent(&code));
            if repeated {
                self.delete_private(here.chat, sent.id);
                self.say(here, wording::REPEATED.to_owned());
            }
            return repeated || self.hold_early(here, text, sent);
        };
        // Too late for the last try, it may be early for this one.
        let tries_again = heard == Heard::Late && self.scheduler.errand(id).is_some();
        if tries_again && matches!(expected.kind, Kind::Code { .. }) && self.hold_early(here, text, sent.clone()) {
            return true;
        }
        if expected.kind != Kind::Wait {
            self.delete_private(id.chat, sent.id);
        }
        match (heard, expected.card()) {
            (Heard::Input(input), Some(card)) => self.pass_on(id, card, input),
            (Heard::Unclear, _) => self.say(id, wording::UNCLEAR.to_owned()),
            (Heard::WrongLength { wanted }, _) => self.say(id, wording::wrong_length(wanted)),
            (Heard::Late | Heard::Input(_), _) => {
                // So that sending it again gets through.
                self.set_expected_input(id, Some(ExpectedInput { until: expected.until.min(now()), ..expected }));
                self.say(id, wording::LATE.to_owned());
            }
        }
        true
    }

    pub fn spend(&mut self, id: ConversationId, code: &str) {
        self.handovers.spent.push((id, code.to_owned(), now() + SPENT_MEMORY));
        self.delete_early_copies(id.chat, code);
    }

    /// It is on record as a status message until Telegram has answered, so a restart finishes the job.
    pub fn delete_private(&mut self, chat: i64, message_id: i64) {
        self.round.writes.push(Write::Private { chat, message_id });
        self.round.writes.push(Write::StatusMessage { chat, message_id, shown: true });
        self.courier.take_down(chat, message_id);
    }
}

/// A longer number that has the code in it is another number.
fn without(text: &str, code: &str) -> String {
    let words = text.split_inclusive(|sign: char| !sign.is_ascii_alphanumeric());
    let is_code = |word: &str| word.trim_end_matches(|sign: char| !sign.is_ascii_alphanumeric()) == code;
    words.map(|word| if is_code(word) { word.replacen(code, DOTS, 1) } else { word.to_owned() }).collect()
}
