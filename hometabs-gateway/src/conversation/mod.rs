//! The pure core: what each chat does next, from events and the time alone.
//!
//! A request moves `Queued` → `Running` → answered. One that is too old, or whose worker would not start, is
//! `Offered`; one that began and did not finish is `CutOff`. Only a button moves either back to the queue.
//!
//! [`Scheduler::handle`] takes an event and never starts anything. [`Scheduler::advance`] does that, once a whole
//! round of events is in, so that a later `/stop` in the same backlog cancels what came before it.

mod again;
mod briefing;
mod budget;
mod cards;
mod chat;
pub mod code;
mod corrections;
mod edits;
mod files;
pub mod hand;
mod jobs;
mod queue;
mod recordings;
mod scheduler;
#[cfg(test)]
mod simulation;
mod vocabulary;
mod worker;

pub use self::{
    again::Asker,
    budget::{Budget, CENT},
    cards::{CARD_LIFE, CardEffect, CardEvent, CardState, Pick, Prompt, action_name},
    chat::Snapshot,
    corrections::Correction,
    edits::Part,
    files::{Arrival, Fetch, Fetched, Files, Incoming},
    queue::{MAX_KEPT, MAX_QUEUED, SAME_MOMENT},
    recordings::Heard,
    scheduler::{Effects, MAX_WORKERS, Scheduler},
    vocabulary::*,
};

pub const SECOND: Millis = 1000;
pub const MINUTE: Millis = 60 * SECOND;

/// Past this age the user may have done the errand themselves, so it waits for a button.
pub const STALE_AFTER: Millis = 5 * MINUTE;
