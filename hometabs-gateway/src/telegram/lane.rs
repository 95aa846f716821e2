//! One chat's share of Telegram's rate limits, which its replies and its progress both observe.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tokio::time::{Instant, sleep_until};

use super::{
    api::{Api, ApiError},
    pace::Pace,
};

pub struct Lane {
    pub api: Api,
    pub chat: i64,
    state: Mutex<State>,
}

struct State {
    pace: Pace,
    /// Counts what has come into the chat or gone out through the outbox.
    traffic: u64,
}

impl Lane {
    pub fn new(api: Api, chat: i64) -> Self {
        Self { api, chat, state: Mutex::new(State { pace: Pace::new(chat > 0, Instant::now()), traffic: 0 }) }
    }

    pub fn credit(&self) {
        let mut state = self.state();
        state.pace.credit();
        state.traffic += 1;
    }

    pub fn set_delivering(&self, delivering: bool) {
        let mut state = self.state();
        state.pace.delivering = delivering;
        state.traffic += 1;
    }

    /// While this stays the same, a message that was the chat's last still is.
    pub fn traffic(&self) -> u64 {
        self.state().traffic
    }

    pub fn is_free(&self) -> bool {
        self.state().pace.is_free(Instant::now())
    }

    pub fn take_spare(&self, urgent: bool) -> bool {
        self.state().pace.take_spare(urgent, Instant::now())
    }

    pub async fn wait_for_turn(&self) {
        let now = Instant::now();
        let wait = self.state().pace.take_turn(now);
        if !wait.is_zero() {
            sleep_until(now + wait).await;
        }
        self.wait_out_ban().await;
    }

    async fn wait_out_ban(&self) {
        loop {
            let until = self.state().pace.quiet_until;
            if until <= Instant::now() {
                return;
            }
            sleep_until(until).await;
        }
    }

    pub fn note<T>(&self, result: Result<T, ApiError>) -> Result<T, ApiError> {
        if let Err(ApiError::RetryAfter(wait)) = &result {
            self.state().pace.ban(Instant::now() + *wait);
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
