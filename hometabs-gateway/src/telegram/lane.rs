//! One chat's share of Telegram's rate limits, which its replies and its progress both observe.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::api::{Api, ApiError};

/// Telegram tolerates short bursts above its steady rate.
const BURST: u32 = 4;
/// Telegram publishes no limit for edits, and bans bots that stream at its limit for messages. So after a short run,
/// a chat's status messages together keep to twenty updates a minute.
const UPDATE_EVERY: Duration = Duration::from_secs(3);
const UPDATE_RUN: u32 = 6;

pub struct Lane {
    pub api: Api,
    pub chat: i64,
    interval: Duration,
    state: Mutex<State>,
}

struct State {
    /// When the messages sent so far will have been paid for at the steady rate.
    paid_at: Instant,
    /// A 429 bans the whole chat until then.
    quiet_until: Instant,
    delivering: bool,
    /// Like `paid_at`, for updates of status messages alone.
    updates_paid_at: Instant,
    /// Counts what has come into the chat or gone out through the outbox.
    traffic: u64,
}

impl Lane {
    pub fn new(api: Api, chat: i64) -> Self {
        // One message a second in private, and twenty a minute in a group.
        let interval = Duration::from_secs(if chat > 0 { 1 } else { 3 });
        let now = Instant::now();
        let state = State { paid_at: now, quiet_until: now, delivering: false, updates_paid_at: now, traffic: 0 };
        Self { api, chat, interval, state: Mutex::new(state) }
    }

    /// Pacing is for what we send on our own. A person's message earns a prompt notice and a prompt answer.
    pub fn credit(&self) {
        let mut state = self.state();
        state.paid_at = state.paid_at.checked_sub(self.interval * 2).unwrap_or(state.paid_at);
        state.traffic += 1;
    }

    pub fn set_delivering(&self, delivering: bool) {
        let mut state = self.state();
        state.delivering = delivering;
        state.traffic += 1;
    }

    /// While this stays the same, a message that was the chat's last still is.
    pub fn traffic(&self) -> u64 {
        self.state().traffic
    }

    /// Whether progress may be sent now.
    pub fn is_free(&self) -> bool {
        let state = self.state();
        !state.delivering && state.quiet_until <= Instant::now()
    }

    /// An edit counts as a message, so a status message takes only what is spare, and never all of that.
    /// An `urgent` update may use half of a burst, and those after it wait the longer.
    pub fn take_spare(&self, urgent: bool) -> bool {
        let (mut state, now) = (self.state(), Instant::now());
        let (burst, run) = if urgent { (BURST / 2, UPDATE_RUN * 2) } else { (0, UPDATE_RUN) };
        let spare = state.paid_at <= now + self.interval * burst && state.updates_paid_at <= now + UPDATE_EVERY * run;
        if spare {
            state.paid_at = state.paid_at.max(now) + self.interval * 4 / 3;
            state.updates_paid_at = state.updates_paid_at.max(now) + UPDATE_EVERY;
        }
        spare
    }

    pub async fn wait_for_turn(&self) {
        let now = Instant::now();
        let wait = {
            let mut state = self.state();
            state.paid_at = state.paid_at.max(now) + self.interval;
            (state.paid_at - now).saturating_sub(self.interval * BURST)
        };
        if !wait.is_zero() {
            sleep_until(now + wait).await;
        }
        self.wait_out_ban().await;
    }

    async fn wait_out_ban(&self) {
        loop {
            let until = self.state().quiet_until;
            if until <= Instant::now() {
                return;
            }
            sleep_until(until).await;
        }
    }

    pub fn note<T>(&self, result: Result<T, ApiError>) -> Result<T, ApiError> {
        if let Err(ApiError::RetryAfter(wait)) = &result {
            let mut state = self.state();
            state.quiet_until = state.quiet_until.max(Instant::now() + *wait);
            // When the ban ends, the first turn is a reply's, and no run of updates follows.
            state.updates_paid_at = state.quiet_until + UPDATE_EVERY * (UPDATE_RUN + 1);
        }
        result
    }

    /// One try at something that may be lost.
    pub async fn try_call(&self, method: &str, mut body: Value) -> Result<Value, ApiError> {
        self.wait_out_ban().await;
        body["chat_id"] = self.chat.into();
        let result = self.note(self.api.call(method, body).await);
        result.inspect_err(|error| tracing::debug!(chat = self.chat, "{method} failed: {error}"))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
