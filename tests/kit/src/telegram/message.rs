//! A message as its chat shows it.

use std::fmt;
use std::time::{Instant, SystemTime};

use bytes::Bytes;
use serde_json::{Value, json};

use super::html::Entity;

/// Ends a partial answer.
pub(super) const CURSOR: char = '▍';

#[derive(Clone, Debug)]
pub struct Message {
    pub id: i64,
    pub chat: i64,
    pub thread: Option<i64>,
    pub from_bot: bool,
    /// The text or caption, without markup.
    pub text: String,
    /// The source, if it was sent as HTML.
    pub html: Option<String>,
    pub entities: Vec<Entity>,
    pub buttons: Vec<Button>,
    pub attachment: Option<Attachment>,
    pub reply_to: Option<i64>,
    pub edits: usize,
    pub deleted: bool,
    /// When this version arrived.
    pub at: Instant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Button {
    pub label: String,
    pub data: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Attachment {
    /// Otherwise it is a document.
    pub is_photo: bool,
    pub name: String,
    pub bytes: Bytes,
}

impl Message {
    /// The first button whose label contains `label`.
    pub fn button(&self, label: &str) -> Option<&Button> {
        self.buttons.iter().find(|button| button.label.contains(label))
    }

    /// Whether this is a status message that shows an answer still being written.
    pub fn is_partial(&self) -> bool {
        self.text.contains(CURSOR) && self.button("Stop").is_some()
    }

    /// Whether exactly `text` is formatted as `kind`, such as `bold`.
    pub fn formats(&self, text: &str, kind: &str) -> bool {
        self.entities.iter().any(|entity| entity.kind == kind && entity.text == text)
    }

    pub(super) fn is_shown(&self) -> bool {
        self.from_bot && !self.deleted && !self.is_partial()
    }

    pub(super) fn blank(chat: i64, id: i64) -> Self {
        Self {
            id,
            chat,
            thread: None,
            from_bot: true,
            text: String::new(),
            html: None,
            entities: Vec::new(),
            buttons: Vec::new(),
            attachment: None,
            reply_to: None,
            edits: 0,
            deleted: false,
            at: Instant::now(),
        }
    }

    pub(super) fn from_user(message: &Value) -> Option<Self> {
        Some(Self {
            from_bot: false,
            thread: message["message_thread_id"].as_i64(),
            text: message["text"].as_str().or(message["caption"].as_str()).unwrap_or_default().to_owned(),
            ..Self::blank(message["chat"]["id"].as_i64()?, message["message_id"].as_i64()?)
        })
    }

    /// The Bot API's `Message` object.
    pub(super) fn to_json(&self, from: &Value) -> Value {
        let chat = match self.chat > 0 {
            true => json!({"id": self.chat, "type": "private", "first_name": "User"}),
            false => json!({"id": self.chat, "type": "supergroup", "title": "Family"}),
        };
        let mut message = json!({"message_id": self.id, "date": unix_now(), "chat": chat, "from": from});
        if let Some(thread) = self.thread {
            message["message_thread_id"] = thread.into();
            message["is_topic_message"] = true.into();
        }
        if !self.text.is_empty() {
            message[if self.attachment.is_some() { "caption" } else { "text" }] = self.text.as_str().into();
        }
        if let Some(attachment) = &self.attachment {
            let id = format!("sent-{}", self.id);
            let mut file = json!({"file_id": id, "file_unique_id": id, "file_size": attachment.bytes.len()});
            if attachment.is_photo {
                (file["width"], file["height"]) = (1280.into(), 800.into());
                message["photo"] = json!([file]);
            } else {
                file["file_name"] = attachment.name.as_str().into();
                message["document"] = file;
            }
        }
        message
    }
}

pub(crate) fn unix_now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().expect("a clock past 1970").as_secs()
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text: String = self.text.chars().take(600).collect();
        write!(out, "{:>3} {} {text:?}", self.id, if self.from_bot { "bot: " } else { "user:" })?;
        self.attachment.iter().try_for_each(|attachment| write!(out, " <{}>", attachment.name))?;
        self.buttons.iter().try_for_each(|button| write!(out, " [{}]", button.label))?;
        if self.edits > 0 {
            write!(out, " (edits: {})", self.edits)?;
        }
        out.write_str(if self.deleted { " (deleted)" } else { "" })
    }
}
