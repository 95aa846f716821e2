//! Memory, notes, spending, earlier requests and the manner of working, as commands and as the model's tools.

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

use super::{Daemon, logged};
use crate::{
    conversation::{Asker, ConversationId},
    intake::{assistant::Order, lists::List},
    store::{Write, assistant::Change},
    wording,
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

    pub(super) fn on_order(&mut self, id: ConversationId, order: Order, argument: &str, asker: Asker) {
        if logged(self.obey(id, order, argument, asker)).is_none() {
            self.say(id, wording::UNREADABLE.to_owned());
        }
    }

    fn obey(&mut self, id: ConversationId, order: Order, argument: &str, asker: Asker) -> rusqlite::Result<()> {
        match order {
            Order::Remember => {
                self.remember(id, argument)?.map(drop).unwrap_or_else(|why| self.misused(id, "remember", &why))
            }
            Order::Memory => self.show_list(id, List::Memory, ""),
            Order::Forget => self.forget_typed(id, argument)?.unwrap_or_else(|why| self.misused(id, "forget", &why)),
            Order::Note => self.note(id, argument).unwrap_or_else(|why| self.misused(id, "note", &why)),
            Order::Notes => self.show_list(id, List::Notes, argument),
            Order::ClearNotes => self.ask_to_clear_notes(id)?,
            Order::Usage => self.show_usage(id)?,
            Order::Budget => self.set_caps(id, argument),
            Order::Retry => self.retry(self.current(id), asker)?,
            Order::Continue => self.go_on(self.current(id), argument, asker)?,
            Order::History => self.show_list(self.current(id), List::History, ""),
            Order::Agent => self.on_agent_command(id, argument),
            Order::Fast => self.set_fast(id, argument),
            Order::Timeout => self.set_timeout(id, argument),
        }
        Ok(())
    }

    fn change(&mut self, change: Change) {
        self.round.writes.push(Write::Assistant(change));
    }
}
