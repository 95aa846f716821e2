//! A strict stand-in for Telegram's Bot API.
//!
//! It keeps each chat as its user would see it, and every call. A request that Telegram would refuse or silently
//! mangle is a *violation*, which fails the test, unless the test injected the [`Fault`] that caused it.

mod chat;
mod fault;
pub mod html;
mod http;
mod incoming;
mod message;
mod methods;
mod params;
mod rules;
mod state;
mod updates;

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use serde_json::Value;

pub use self::chat::{Chat, Tap};
pub use self::fault::{Fault, Injection};
pub use self::incoming::{Incoming, User};
pub(crate) use self::message::unix_now;
pub use self::message::{Attachment, Button, Message};
use self::state::State;
use crate::server::Server;
use crate::wait::{Watched, scan, within};

/// The made-up token that the stand-in accepts at first.
pub const BOT_TOKEN: &str = "7000000001:AAmade-up_token_for_tests_0123456789";

#[derive(Clone)]
pub struct Telegram {
    state: Watched<State>,
    server: Arc<Server>,
}

/// One request from the bot, recorded as it arrives.
#[derive(Clone, Debug)]
pub struct Call {
    /// As in Telegram's docs, such as `sendMessage`; `download` for a file.
    pub method: String,
    pub params: Value,
    pub at: Instant,
    pub fault: Option<Fault>,
    /// It came while its chat had been told to wait, and the bot could know so.
    pub early: bool,
}

impl Call {
    pub fn is(&self, method: &str) -> bool {
        self.method.eq_ignore_ascii_case(method)
    }

    pub fn chat(&self) -> Option<i64> {
        self.params["chat_id"].as_i64()
    }
}

impl Telegram {
    pub fn start() -> Self {
        let state = Watched::new(State::new(BOT_TOKEN));
        Self { server: Arc::new(Server::start(http::router(state.clone()))), state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// The private chat of the user with this name.
    pub fn chat(&self, name: &str) -> Chat {
        let user = User::named(name);
        Chat::new(self.state.clone(), user.id, user)
    }

    /// A group, whose id is negative, as seen by one member.
    pub fn group(&self, id: i64, member: &str) -> Chat {
        Chat::new(self.state.clone(), id, User::named(member))
    }

    /// Queues raw updates so that one poll gets them all. Each is given an `update_id`; the last is returned.
    pub fn push(&self, updates: impl IntoIterator<Item = Value>) -> i64 {
        self.state.change(|state| updates.into_iter().map(|update| state.push(update)).last()).expect("an update")
    }

    /// Waits until the bot has confirmed every update, so that the next one comes in a later poll.
    pub async fn all_acknowledged(&self) {
        within("every update to be acknowledged", self.state.until(|state| state.updates.is_empty().then_some(())))
            .await;
    }

    pub fn unacknowledged(&self) -> usize {
        self.state.read(|state| state.updates.len())
    }

    /// Telegram picks a random id, perhaps a lower one, after a week without updates.
    pub fn restart_update_ids_at(&self, id: i64) {
        self.state.change(|state| state.updates.next_id = id);
    }

    /// Makes a file available to `getFile` under this id.
    pub fn store_file(&self, file_id: &str, bytes: impl Into<Bytes>) {
        self.state.change(|state| state.files.insert(file_id.to_owned(), bytes.into()));
    }

    /// The names in the bot's command menu.
    pub fn commands(&self) -> Vec<String> {
        self.state.read(|state| state.commands.clone())
    }

    pub fn calls(&self) -> Vec<Call> {
        self.state.read(|state| state.calls.clone())
    }

    pub fn calls_to(&self, method: &str) -> Vec<Call> {
        self.state.read(|state| state.calls.iter().filter(|call| call.is(method)).cloned().collect())
    }

    pub fn call_count(&self) -> usize {
        self.state.read(|state| state.calls.len())
    }

    /// Waits for a call to `method`, past or future.
    pub async fn is_called(&self, method: &str) -> Call {
        self.call_after(0, method, |call| call.is(method)).await
    }

    /// Waits for a wanted call, leaving out the first `skip` of all calls (see [`Self::call_count`]).
    pub async fn call_after(&self, mut skip: usize, what: &str, mut wanted: impl FnMut(&Call) -> bool) -> Call {
        let found = self.state.until(|state| scan(&state.calls, &mut skip, &mut wanted).cloned());
        within(&format!("a call to Telegram: {what}"), found).await
    }

    /// How many polls were ended with 409 by a newer one.
    pub fn poll_conflicts(&self) -> usize {
        self.state.read(|state| state.updates.conflicts)
    }

    /// Starts a fault. An open poll ends first, so that a fault on `getUpdates` takes hold at once.
    pub fn inject(&self, injection: Injection) {
        self.state.change(|state| {
            if injection.covers("getUpdates") {
                state.updates.end_open_poll();
            }
            state.faults.add(injection);
        });
    }

    /// Ends every injected fault, flood wait and refusal of connections. A request that already hangs stays hung.
    pub fn lift_faults(&self) {
        self.state.change(|state| state.faults = fault::Faults::default());
        self.server.open();
    }

    /// Resets open connections and refuses new ones, until [`Self::lift_faults`].
    pub async fn refuse_connections(&self) {
        self.server.close().await;
    }

    /// Polls get 409 until the bot calls `deleteWebhook`, or this is called with `None`.
    pub fn set_webhook(&self, url: Option<&str>) {
        self.state.change(|state| {
            state.webhook = url.map(str::to_owned);
            state.updates.end_open_poll();
        });
    }

    /// Revokes the token. If the number before the colon differs, this is another bot, with its own update ids.
    pub fn change_token(&self, token: &str) {
        self.state.change(|state| state.change_token(token));
    }

    /// Stops counting violations that contain `text`, such as a repeated deletion after a crash.
    pub fn tolerate(&self, text: &str) {
        self.state.change(|state| state.tolerated.push(text.to_owned()));
    }

    pub fn violations(&self) -> Vec<String> {
        self.state.read(State::violations)
    }

    /// The end of each chat, for a failing test's output.
    pub fn transcript(&self) -> String {
        self.state.read(State::transcript)
    }
}
