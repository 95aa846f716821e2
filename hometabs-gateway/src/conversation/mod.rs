//! The pure core: what each chat does next, from events and the time alone.
//!
//! A request moves `Queued` → `Running` → answered. One that is too old, or whose worker would not start, is
//! `Offered`; one that began and did not finish is `CutOff`. Only a button moves either back to the queue.
//!
//! [`Scheduler::handle`] takes an event and never starts anything. [`Scheduler::advance`] does that, once a whole
//! round of events is in, so that a later `/stop` in the same backlog cancels what came before it.

mod briefing;
mod budget;
mod cards;
mod chat;
mod corrections;
mod edits;
mod files;
pub mod handover;
mod jobs;
pub mod one_time_code;
mod queue;
mod recordings;
mod retry;
mod scheduler;
#[cfg(test)]
mod simulation;
mod types;
mod worker;

pub use self::{
    budget::{Budget, CENT},
    cards::{CARD_LIFE, CardEffect, CardEvent, CardState, Pick, Prompt, action_name},
    chat::Snapshot,
    corrections::Correction,
    edits::Part,
    files::{Arrival, Fetch, Fetched, Files, Incoming, Missed},
    queue::{MAX_KEPT, MAX_QUEUED, SAME_MOMENT},
    recordings::Heard,
    retry::Asker,
    scheduler::{Effects, MAX_WORKERS, Scheduler},
    types::*,
};

pub const SECOND: Millis = 1000;
pub const MINUTE: Millis = 60 * SECOND;
pub const HOUR: Millis = 60 * MINUTE;
pub const DAY: Millis = 24 * HOUR;

/// Past this age the user may have done the errand themselves, so it waits for a button.
pub const STALE_AFTER: Millis = 5 * MINUTE;
