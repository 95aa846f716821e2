//! Takes what is meant for a page out of the updates, before anything can store it or show it to the model.

use serde_json::Value;

use super::{Daemon, now};
use crate::{
    conversation::{
        ConversationId, MINUTE, Millis,
        code::{self, Found},
    },
    intake::{
        self, Door, Intake, Wish,
        command::Command,
        ear::{Ear, Heard, Kind},
    },
    store::Write,
    telegram::poller::Update,
    wording::hand as wording,
};

/// By then a code is worthless, and the same digits may be an amount.
const SPENT_MEMORY: Millis = 15 * MINUTE;
const DOTS: &str = "••••";

impl Daemon {
    /// `None` if the update has been used up here. Otherwise it comes back with no such secret quoted in it.
    pub(super) fn screen(&mut self, door: &Door, update: Update) -> rusqlite::Result<Option<Update>> {
        self.hands.spent.retain(|(.., until)| now() < *until);
        let mut value: Value = serde_json::from_str(&update.json).unwrap_or_default();
        let Intake::Allowed { id, mut wish } = door.read(&value, now()) else { return Ok(Some(update)) };
        // A held code that has been corrected is read anew.
        if let Wish::Edit(edited) = &wish
            && self.take_early(id.chat, edited.id).is_some()
        {
            wish = Wish::Errand(edited.clone());
            value["message"] = value.as_object_mut().and_then(|all| all.remove("edited_message")).unwrap_or_default();
        }
        let field = if matches!(wish, Wish::Edit(_)) { "edited_message" } else { "message" };
        let Some(message) = value.get_mut(field) else { return Ok(Some(update)) };
        // A password may begin with a slash.
        if matches!(wish, Wish::Errand(_) | Wish::Command(Command::Unknown)) && self.take_private(id, message) {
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
        for (_, code, _) in self.hands.spent.iter().filter(|(typed_in, ..)| typed_in.chat == id.chat) {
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
        let listens =
            |(id, ear): &(&ConversationId, &Ear)| (id.chat, id.topic, ear.user) == (here.chat, here.topic, sent.sender);
        let hearing = self
            .hands
            .ears
            .iter()
            .filter(listens)
            .filter_map(|(id, ear)| Some((*id, ear.clone(), ear.hears(text, sent.sent_at, forwarded)?)));
        // The one that asked last is the one being answered.
        let Some((id, ear, heard)) = hearing.max_by_key(|(_, ear, _)| ear.open) else {
            let is_spent =
                |code: &str| self.hands.spent.iter().any(|(id, spent, _)| id.chat == here.chat && spent == code);
            let repeated = matches!(code::find(text), Some(Found::Code(code)) if is_spent(&code));
            if repeated {
                self.delete_private(here.chat, sent.id);
                self.say(here, wording::REPEATED.to_owned());
            }
            return repeated || self.hold_early(here, text, sent);
        };
        // Too late for the last try, it may be early for this one.
        let tries_again = heard == Heard::Late && self.scheduler.errand(id).is_some();
        if tries_again && matches!(ear.kind, Kind::Code { .. }) && self.hold_early(here, text, sent.clone()) {
            return true;
        }
        if ear.kind != Kind::Wait {
            self.delete_private(id.chat, sent.id);
        }
        match (heard, ear.card()) {
            (Heard::Input(input), Some(card)) => self.pass_on(id, card, input),
            (Heard::Unclear, _) => self.say(id, wording::UNCLEAR.to_owned()),
            (Heard::WrongLength { wanted }, _) => self.say(id, wording::wrong_length(wanted)),
            (Heard::Late | Heard::Input(_), _) => {
                // So that sending it again gets through.
                self.set_ear(id, Some(Ear { until: ear.until.min(now()), ..ear }));
                self.say(id, wording::LATE.to_owned());
            }
        }
        true
    }

    pub(super) fn spend(&mut self, id: ConversationId, code: &str) {
        self.hands.spent.push((id, code.to_owned(), now() + SPENT_MEMORY));
        self.delete_early_copies(id.chat, code);
    }

    /// It is on record as a status message until Telegram has answered, so a restart finishes the job.
    pub(super) fn delete_private(&mut self, chat: i64, message_id: i64) {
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
