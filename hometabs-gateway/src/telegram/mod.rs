//! Talking to Telegram: the poll that brings updates, and the two ways out. Replies go through the outbox and are
//! sent until they arrive. Progress is disposable, and gives way to them.

pub mod api;
pub mod courier;
mod delivery;
pub mod fetch;
pub mod handover_screen;
mod lane;
pub mod outgoing;
mod pace;
pub mod poller;
mod progress;

use std::time::Duration;

/// The wait after so many failures in a row: half a second, doubling up to `longest`.
fn backoff(failures: u32, longest: Duration) -> Duration {
    Duration::from_millis(250 << failures.min(12)).min(longest)
}
