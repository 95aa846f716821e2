//! The files of a conversation. The gateway alone puts them in its folder, and the worker reads them there.

use std::fmt;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// Where they are, inside the conversation's folder.
pub const FOLDER: &str = "files";

const MEGABYTE: u64 = 1 << 20;
/// The most that Telegram lets a bot download.
pub const MAX_IN: Size = Size(20 * MEGABYTE);
/// The most that Telegram lets a bot send.
pub const MAX_OUT: Size = Size(50 * MEGABYTE);

/// A file from the chat, which is now in [`FOLDER`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    pub kind: Kind,
    pub size: Size,
    /// It was forwarded or replied to, so its words are not the user's own.
    pub quoted: bool,
}

/// How Telegram carried it, which proves nothing about its bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Photo,
    Animation,
    Document,
    Voice,
    Audio,
    Video,
    VideoNote,
    Sticker,
}

/// A file on its way from a browser to the folder and the chat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Download {
    /// As the site gave it.
    pub name: String,
    pub state: Transfer,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Transfer {
    Running,
    Failed,
    Whole(Bytes),
    /// Over [`MAX_OUT`], so it stays where the browser put it.
    TooLarge {
        size: Size,
        place: String,
    },
}

/// A file on its way from the folder to a page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Upload {
    pub name: String,
    pub bytes: Bytes,
}

/// In bytes. It is shown rounded up, so that what is over a limit never looks equal to it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Size(pub u64);

impl Size {
    pub fn of(bytes: &[u8]) -> Self {
        Self(bytes.len() as u64)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            bytes @ ..1024 => write!(formatter, "{bytes} bytes"),
            bytes @ ..MEGABYTE => write!(formatter, "{} KB", bytes.div_ceil(1024)),
            bytes => write!(formatter, "{} MB", (bytes as f64 * 10.0 / MEGABYTE as f64).ceil() / 10.0),
        }
    }
}
