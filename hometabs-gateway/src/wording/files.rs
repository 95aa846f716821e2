//! What the bot says about files.

use std::{io, path::Path};

use hometabs_proto::files::{MAX_IN, MAX_OUT, Size, Transfer};

use super::sheet::brief;
use crate::{
    conversation::{Incoming, Missed},
    folder::{MAX_SENT, QUOTA},
};

const NAMES_SHOWN: usize = 10;

pub fn missed(Incoming { name, size, .. }: &Incoming, missed: &Missed) -> String {
    match missed {
        Missed::TooLarge => format!(
            "“{name}” is {}, and Telegram lets a bot fetch only {MAX_IN}. It stays in this chat, out of my reach. \
             Send a smaller file, or a link to it.",
            if *size > MAX_IN { size.to_string() } else { "too large".to_owned() }
        ),
        Missed::Refused { reason } => {
            format!("Telegram would not give me “{name}” ({}). Please send it again.", brief(reason))
        }
    }
}

pub fn unsent(name: &str, state: &Transfer, scheduled: bool) -> String {
    let too_large = |size: Size| format!("“{name}” is {size}, and Telegram lets a bot send only {MAX_OUT}.");
    match state {
        Transfer::Whole(bytes) => too_large(Size::of(bytes)),
        Transfer::TooLarge { size, place } => format!("{} It is on your computer: {}", too_large(*size), brief(place)),
        Transfer::Running if scheduled => format!("“{name}” was still downloading when this run had to end."),
        Transfer::Running => {
            format!("“{name}” is still downloading, and I'll send it. If it isn't here in 15 minutes, ask me for it.")
        }
        Transfer::Failed => format!("The download of “{name}” failed."),
    }
}

/// `chrome` is the folder of Chrome's downloads, unless the browser is Aside.
pub fn left_running(name: &str, chrome: Option<&Path>) -> String {
    let fate = match chrome {
        Some(folder) => format!("it comes with my next errand in the browser, or else stays in {}", folder.display()),
        None => "it is in your Downloads folder".to_owned(),
    };
    format!("“{name}” was still downloading, and I no longer wait for it. If it finishes, {fate}.")
}

pub fn too_many(name: &str) -> String {
    format!("I send {MAX_SENT} files at a time. I have kept “{name}” and any after it, so ask me for the rest.")
}

pub fn evicted(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(NAMES_SHOWN).map(|name| format!("“{name}”")).collect();
    let more =
        if names.len() > NAMES_SHOWN { format!(" and {} more", names.len() - NAMES_SHOWN) } else { String::new() };
    format!(
        "I keep {QUOTA} of files for a chat, so the oldest made room: {}{more}. Reply to a file to give it to me again.",
        shown.join(", ")
    )
}

pub fn unfetched(name: &str, cause: &str) -> String {
    format!("I couldn't fetch “{name}” from Telegram: {}.", brief(cause))
}

pub fn unsaved(name: &str, error: &io::Error) -> String {
    format!("I couldn't save “{name}”: {error}. Is the disk full?")
}
