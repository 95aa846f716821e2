//! Reads an update: who sent it, whether they may, and what they want. Pure.
//!
//! Updates are read as loose JSON, so that a field or an entity type newer than this code changes nothing.

pub mod assistant;
mod attachments;
pub mod buttons;
pub mod command;
pub mod expected_input;
pub mod lists;
mod places_and_contacts;
mod prompt;
mod rich_text;
pub mod strangers;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use self::command::{Command, Parsed};
pub use self::prompt::first_words;
use crate::conversation::{ConversationId, Message, Millis, SECOND, Shape, Tap};

/// Apps cut a long text at the last white space before the limit.
pub const NEAR_LIMIT: usize = 3500;

/// Telegram's own reports in a chat. They are nobody's request.
const SERVICE_FIELDS: &[&str] =
    &["pinned_message", "message_auto_delete_timer_changed", "chat_background_set", "write_access_allowed"];

pub struct UpdateReader<'a> {
    pub users: &'a BTreeSet<i64>,
    pub groups: &'a BTreeSet<i64>,
    pub bot_name: &'a str,
}

#[derive(Debug, PartialEq)]
pub enum Intake {
    Allowed { id: ConversationId, intent: Intent },
    Refused(Refusal),
    Ignored,
}

#[derive(Debug, PartialEq)]
pub enum Intent {
    Errand(Message),
    Edit(Message),
    Command(Command),
    /// It has been opened or renamed.
    Topic {
        unnamed: bool,
    },
    /// `None` for a button that this version does not know.
    Press(Option<buttons::Press>, Tap),
}

#[derive(Debug, PartialEq)]
pub struct Refusal {
    pub user: i64,
    pub chat: i64,
    pub private: bool,
    pub query_id: Option<String>,
}

impl UpdateReader<'_> {
    pub fn read(&self, update: &Value, now: Millis) -> Intake {
        if let Some(message) = update.get("edited_message") {
            return self.read_edit(message, now);
        }
        let query = &update["callback_query"];
        let (from, message) = match (&update["message"], query) {
            (message @ Value::Object(_), _) => (&message["from"], message),
            (_, Value::Object(_)) => (&query["from"], &query["message"]),
            _ => return Intake::Ignored,
        };
        let query_id = query["id"].as_str().map(str::to_owned);
        let user = from["id"].as_i64().unwrap_or_default();
        let chat = message["chat"]["id"].as_i64().unwrap_or_default();
        let private = message["chat"]["type"] == "private";
        // Telegram reports the bot's own renaming of a topic to it.
        if private && from["is_bot"] == true {
            return Intake::Ignored;
        }
        if !self.users.contains(&user) || !(private || self.groups.contains(&chat)) {
            return Intake::Refused(Refusal { user, chat, private, query_id });
        }
        // A reply in an ordinary group has a thread id too, but is in no topic.
        let topic = message["message_thread_id"].as_i64().filter(|_| message["is_topic_message"] == true);
        let (side, data) = buttons::addressed(text_of(&query["data"]));
        let intent = match query_id {
            Some(query_id) => {
                let tap = Tap {
                    user,
                    query_id,
                    message_id: id_of(message),
                    message_text: text_of(&message["text"]).to_owned(),
                };
                Some(Intent::Press(buttons::parse(data), tap))
            }
            None => self.intent(message, private, now),
        };
        intent.map_or(Intake::Ignored, |intent| Intake::Allowed {
            id: ConversationId::new(chat, topic).with_side(side),
            intent,
        })
    }

    /// Only new words for a request count. An edit runs no command, and a live location sends one at every move.
    fn read_edit(&self, message: &Value, now: Millis) -> Intake {
        match self.read(&json!({"message": message}), now) {
            Intake::Allowed { id, intent: Intent::Errand(edited) } if message.get("location").is_none() => {
                Intake::Allowed { id, intent: Intent::Edit(edited) }
            }
            _ => Intake::Ignored,
        }
    }

    fn intent(&self, message: &Value, private: bool, now: Millis) -> Option<Intent> {
        // A forwarded `/new` is somebody else's.
        let forwarded = message["forward_origin"].is_object();
        match command::parse(text_of(&message["text"]), self.bot_name).filter(|_| !forwarded) {
            Some(Parsed::Ours(command)) => return Some(Intent::Command(command)),
            Some(Parsed::AnotherBots) => return None,
            None => {}
        }
        if let Some(topic) = message.get("forum_topic_created").or(message.get("forum_topic_edited")) {
            return Some(Intent::Topic { unnamed: topic["is_name_implicit"] == true });
        }
        let words = prompt::words(message);
        let is_service = SERVICE_FIELDS.iter().any(|field| message.get(field).is_some());
        if words.trim().is_empty() && (is_service || !(private || prompt::attachment(message).is_some())) {
            return None;
        }
        Some(Intent::Errand(self::message(message, now)))
    }
}

pub fn message(message: &Value, now: Millis) -> Message {
    let words = prompt::words(message);
    Message {
        id: id_of(message),
        sender: message["from"]["id"].as_i64().unwrap_or_default(),
        sent_at: sent_at(message).unwrap_or(now),
        prompt: prompt::compose(message, &words),
        summary: prompt::first_words(&words),
        shape: shape(message, message["forward_origin"].is_object()),
        files: attachments::all(message),
    }
}

/// What was typed or pasted, if that is all that the message is.
pub fn typed(message: &Value) -> Option<String> {
    let pasted = || message.get("rich_message").map(rich_text::flatten);
    message["text"].as_str().map(str::to_owned).or_else(pasted)
}

pub fn sent_at(message: &Value) -> Option<Millis> {
    message["date"].as_u64().and_then(|seconds| u32::try_from(seconds).ok()).map(|seconds| i64::from(seconds) * SECOND)
}

fn shape(message: &Value, forwarded: bool) -> Shape {
    let length = text_of(&message["text"]).encode_utf16().count();
    match message["media_group_id"].as_str() {
        Some(group) => Shape::Album { group: group.to_owned(), forwarded },
        None if forwarded => Shape::Forward,
        None if length >= NEAR_LIMIT => Shape::NearLimit { full: length >= crate::markup::MESSAGE_LIMIT },
        None => Shape::Ordinary,
    }
}

fn id_of(message: &Value) -> i64 {
    message["message_id"].as_i64().unwrap_or_default()
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
