//! Memory, notes, spending, earlier requests and how errands are run, as commands and as the model's tools.

mod errand_options;
mod history;
mod memory;
mod model_commands;
mod notes;
mod pastes;
mod spending;
mod topics;

use std::collections::HashSet;

use jiff::civil::Date;

use super::Daemon;
use crate::{
    conversation::ConversationId,
    store::{Write, assistant::Change},
};

#[derive(Default)]
pub struct Assistant {
    fast: bool,
    /// The model of which the user has been told that it has no fast mode.
    slow_model: Option<String>,
    /// The day that the budget's `spent_today` is of.
    day: Option<Date>,
    paste: Option<pastes::Paste>,
    /// Topics that Telegram has opened by itself, under a name that says nothing.
    unnamed: HashSet<ConversationId>,
}

/// Why nothing was done, in words for the user and the model alike.
type Done<T = ()> = rusqlite::Result<Result<T, String>>;

impl Daemon {
    pub(super) fn restore_assistant(&mut self) -> rusqlite::Result<()> {
        self.restore_caps()?;
        self.restore_errand_options()
    }

    fn change(&mut self, change: Change) {
        self.round.writes.push(Write::Assistant(change));
    }
}
