//! Everything that the stand-in remembers.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use bytes::Bytes;
use serde_json::{Value, json};

use super::Call;
use super::fault::Faults;
use super::message::Message;
use super::updates::Updates;

#[derive(Default)]
pub(super) struct State {
    pub token: String,
    pub revoked_tokens: Vec<String>,
    pub webhook: Option<String>,
    pub commands: Vec<String>,
    pub updates: Updates,
    pub chats: BTreeMap<i64, History>,
    /// Each button press by its id, with the bot's answer once there is one.
    pub taps: HashMap<String, Option<String>>,
    pub files: HashMap<String, Bytes>,
    pub calls: Vec<Call>,
    pub faults: Faults,
    /// The bot missed an answer, so it may rightly repeat something that already took effect.
    pub answer_was_lost: bool,
    pub violations: Vec<String>,
    pub tolerated: Vec<String>,
}

/// One chat.
#[derive(Default)]
pub(super) struct History {
    pub messages: BTreeMap<i64, Message>,
    /// Each version of each of the bot's messages, in the order in which they appeared.
    pub versions: Vec<Message>,
    /// The same for partial answers, which are not among the versions.
    pub partials: Vec<Message>,
    /// How many of the versions the test has read.
    pub heard: usize,
    last_id: i64,
}

impl History {
    pub fn next_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn show(&mut self, message: Message) {
        self.last_id = self.last_id.max(message.id);
        if message.is_partial() {
            self.partials.push(message.clone());
        } else if message.from_bot {
            self.versions.push(message.clone());
        }
        self.messages.insert(message.id, message);
    }

    pub fn visible(&self, id: i64) -> Option<&Message> {
        self.messages.get(&id).filter(|message| !message.deleted)
    }
}

impl State {
    pub fn new(token: &str) -> Self {
        Self { token: token.to_owned(), ..Self::default() }
    }

    fn bot_id(&self) -> i64 {
        self.token.split(':').next().and_then(|id| id.parse().ok()).expect("a token starts with the bot's id")
    }

    pub fn bot(&self) -> Value {
        json!({"id": self.bot_id(), "is_bot": true, "first_name": "Test", "username": "TestBot"})
    }

    pub fn change_token(&mut self, token: &str) {
        let old_bot = self.bot_id();
        self.revoked_tokens.push(std::mem::replace(&mut self.token, token.to_owned()));
        self.updates.end_open_poll();
        if self.bot_id() != old_bot {
            self.updates.start_over();
        }
    }

    pub fn push(&mut self, update: Value) -> i64 {
        if let Some(message) = Message::from_user(&update["message"]) {
            self.chats.entry(message.chat).or_default().show(message);
        }
        if let Some(id) = update["callback_query"]["id"].as_str() {
            self.taps.insert(id.to_owned(), None);
        }
        self.updates.push(update)
    }

    pub fn violations(&self) -> Vec<String> {
        let counts = |violation: &&String| !self.tolerated.iter().any(|text| violation.contains(text));
        self.violations.iter().filter(counts).cloned().collect()
    }

    pub fn transcript(&self) -> String {
        let mut text = String::new();
        for (id, history) in self.chats.iter().take(10) {
            let _ = writeln!(text, "chat {id}:");
            for message in history.messages.values().skip(history.messages.len().saturating_sub(40)) {
                let _ = writeln!(text, "  {message}");
            }
        }
        text
    }
}
