//! A chat from the side of one user.

use bytes::Bytes;
use serde_json::json;

use super::incoming::{Incoming, User};
use super::message::Message;
use super::state::{History, State};
use crate::wait::{Watched, scan, within};

#[derive(Clone)]
pub struct Chat {
    pub id: i64,
    pub user: User,
    thread: Option<i64>,
    state: Watched<State>,
}

impl Chat {
    pub(super) fn new(state: Watched<State>, id: i64, user: User) -> Self {
        state.change(|state| {
            state.chats.entry(id).or_default();
        });
        Self { id, user, thread: None, state }
    }

    /// The same chat, writing in a topic. What it hears is still the whole chat; see [`Message::thread`].
    pub fn in_topic(&self, thread: i64) -> Self {
        Self { thread: Some(thread), ..self.clone() }
    }

    pub fn says(&self, text: &str) {
        self.sends(self.compose(text));
    }

    /// Starts a message for [`Self::sends`]. With empty text it has no `text` field.
    pub fn compose(&self, text: &str) -> Incoming {
        let (id, bot) = self.state.change(|state| (self.history(state).next_id(), state.bot()));
        let message = Message { text: text.to_owned(), thread: self.thread, ..Message::blank(self.id, id) };
        Incoming::new(&message, &self.user, bot)
    }

    /// Starts a message with a file. `kind` is its field, such as `document` or `voice`. Name and caption may be empty.
    pub fn compose_file(&self, kind: &str, name: &str, bytes: impl Into<Bytes>, caption: &str) -> Incoming {
        let (id, bytes) = (format!("sent-{}", fastrand::u64(..)), bytes.into());
        let mut file = json!({"file_id": id, "file_unique_id": id, "file_size": bytes.len()});
        self.state.change(|state| state.files.insert(id, bytes));
        if kind == "photo" {
            (file["width"], file["height"]) = (1280.into(), 800.into());
            file = json!([file]);
        } else if !name.is_empty() {
            file["file_name"] = name.into();
        }
        let message = self.compose("").with(kind, file);
        if caption.is_empty() { message } else { message.with("caption", caption.into()) }
    }

    pub fn sends(&self, incoming: Incoming) {
        self.state.change(|state| state.push(incoming.update()));
    }

    /// Changes the text or caption of a message that has been sent.
    pub fn edits(&self, sent: &Incoming, text: &str) {
        let mut message = sent.clone().update()["message"].take();
        let field = if message["text"].is_string() { "text" } else { "caption" };
        message[field] = text.into();
        self.state.change(|state| state.push(json!({"edited_message": message})));
    }

    /// Waits for a new or edited message that contains `text` and comes after the last one heard.
    pub async fn hears(&self, text: &str) -> Message {
        self.hears_one(&format!("{text:?}"), |message| message.text.contains(text)).await
    }

    /// Like [`Self::hears`], for a message that has all of `words` in any letter case.
    pub async fn hears_about(&self, words: &[&str]) -> Message {
        let has = |message: &Message, word: &str| message.text.to_lowercase().contains(&word.to_lowercase());
        self.hears_one(&format!("about {words:?}"), |message| words.iter().all(|word| has(message, word))).await
    }

    /// Like [`Self::hears`], with any test of the message.
    pub async fn hears_one(&self, what: &str, mut wanted: impl FnMut(&Message) -> bool) -> Message {
        let mut cursor = self.state.read(|state| state.chats[&self.id].heard);
        let found = self.state.until(|state| {
            let history = self.history(state);
            let message = scan(&history.versions, &mut cursor, &mut wanted)?.clone();
            history.heard = history.heard.max(cursor);
            Some(message)
        });
        within(&format!("{} to hear {what}", self.user.name), found).await
    }

    /// Waits until the chat shows a wanted message from the bot, heard or not, and returns the newest.
    pub async fn sees(&self, what: &str, mut wanted: impl FnMut(&Message) -> bool) -> Message {
        let found = self.state.until(|state| {
            let mut newest_first = self.history(state).messages.values().rev();
            newest_first.find(|message| message.is_shown() && wanted(message)).cloned()
        });
        within(&format!("{} to see {what}", self.user.name), found).await
    }

    /// Waits for a partial answer, past or future, that contains `text`. The other helpers pass over those.
    pub async fn glimpses(&self, text: &str) -> Message {
        let found =
            self.state.until(|state| self.history(state).partials.iter().find(|it| it.text.contains(text)).cloned());
        within(&format!("{} to glimpse {text:?}", self.user.name), found).await
    }

    /// Every partial answer so far.
    pub fn partials(&self) -> Vec<Message> {
        self.state.read(|state| state.chats[&self.id].partials.clone())
    }

    /// Waits until this message is deleted or has lost its buttons.
    pub async fn sees_closed(&self, message: &Message) {
        let closed = |state: &mut State| {
            self.history(state).visible(message.id).is_none_or(|now| now.buttons.is_empty()).then_some(())
        };
        within(&format!("the buttons to go from: {message}"), self.state.until(closed)).await;
    }

    /// The user's own messages that have not been deleted.
    pub fn own_messages(&self) -> Vec<Message> {
        let shown = |message: &&Message| !message.from_bot && !message.deleted;
        self.state.read(|state| state.chats[&self.id].messages.values().filter(shown).cloned().collect())
    }

    /// Waits for a button whose label contains `label`, and presses the newest.
    pub async fn taps(&self, label: &str) -> Tap {
        let message = self.sees(&format!("a {label:?} button"), |message| message.button(label).is_some()).await;
        self.taps_on(&message, label)
    }

    /// Presses a button of this version of a message, even if the chat no longer shows it.
    pub fn taps_on(&self, message: &Message, label: &str) -> Tap {
        let data = message.button(label).and_then(|button| button.data.as_ref());
        self.taps_data(message, data.unwrap_or_else(|| panic!("no {label:?} button on: {message}")))
    }

    /// Sends any callback data, as an old or modified client can.
    pub fn taps_data(&self, message: &Message, data: &str) -> Tap {
        let id = self.state.change(|state| {
            let id = (4_000_000_000 + state.taps.len()).to_string();
            state.push(json!({"callback_query": {
                "id": id,
                "from": self.user.to_json(),
                "message": message.to_json(&state.bot()),
                "chat_instance": self.id.to_string(),
                "data": data,
            }}));
            id
        });
        Tap { id, state: self.state.clone() }
    }

    /// The bot's messages that the chat shows now, oldest first.
    pub fn messages(&self) -> Vec<Message> {
        let shown = |message: &&Message| message.is_shown();
        self.state.read(|state| state.chats[&self.id].messages.values().filter(shown).cloned().collect())
    }

    /// Every version of every message from the bot, deleted ones too, in the order in which they arrived.
    pub fn versions(&self) -> Vec<Message> {
        self.state.read(|state| state.chats[&self.id].versions.clone())
    }

    /// How many of the bot's messages now contain `text`.
    pub fn count(&self, text: &str) -> usize {
        self.messages().iter().filter(|message| message.text.contains(text)).count()
    }

    fn history<'a>(&self, state: &'a mut State) -> &'a mut History {
        state.chats.entry(self.id).or_default()
    }
}

/// A button press.
pub struct Tap {
    id: String,
    state: Watched<State>,
}

impl Tap {
    /// Waits until the bot answers the press, and returns the toast's text, which may be empty.
    pub async fn answered(&self) -> String {
        within("a button press to be answered", self.state.until(|state| state.taps[&self.id].clone())).await
    }
}
