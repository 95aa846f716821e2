//! Between `hometabs hook` and the gateway, on the control socket.

use serde::{Deserialize, Serialize};

use crate::card::Card;

/// A larger card is left to the terminal.
pub const MAX_CARD_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum HookOrder {
    /// For that user, or the only one. Answered by any of the first four replies, once the user has. Closing the
    /// connection takes the card down.
    Ask { user: Option<i64>, card: Box<Card> },
    /// Answered by `Waiting`.
    List,
    /// Answered by `Allowed` or `Denied`, or by `Unanswered` if that card no longer waits.
    Answer { card: i64, allow: bool },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum HookReply {
    Allowed,
    Denied,
    /// Terminal sessions are to be left alone.
    Off,
    Unanswered {
        why: String,
    },
    /// Each card's number and words, oldest first.
    Waiting(Vec<(i64, String)>),
}
