//! Times the features on a usual input and on a far larger one, through Telegram, `hometabs` and the local page.
//!
//! `BENCH_SCENE` picks one of the scenes below by its name.

mod chats;
mod distance;
mod files;
mod history;
mod local;
mod text;

use std::time::{Duration, Instant};

use hometabs_testkit::{Chat, Home, Message, Reply, Request, wait::eventually};

use crate::samples::{median, ms};
use crate::table::{Report, Row};

const ROUNDS: usize = 3;
const QUESTION: &str = "When is bin day?";
const ANSWER: &str = "Here you are.";

pub async fn measure() -> Report {
    let is_chosen = |scene| std::env::var("BENCH_SCENE").map_or(true, |chosen| chosen == scene);
    let mut rows = Rows::default();
    if is_chosen("text") {
        text::measure(&mut rows).await;
    }
    if is_chosen("chats") {
        chats::measure(&mut rows).await;
    }
    if is_chosen("history") {
        history::measure(&mut rows).await;
    }
    if is_chosen("files") {
        files::measure(&mut rows).await;
    }
    if is_chosen("distance") {
        distance::measure(&mut rows).await;
    }
    let method = format!(
        "Quick rows are medians of {ROUNDS} rounds, and the others are one run. Times in a chat run from Telegram \
         having the message or the tap to Telegram having the answer, so one round trip is the least."
    );
    Report { title: "Large inputs", rows: rows.0, method }
}

#[derive(Default)]
struct Rows(Vec<Row>);

impl Rows {
    fn time(&mut self, what: impl Into<String>, time: Duration) {
        self.0.push(Row::new(what, ms(time), "ms"));
    }

    async fn repeat(&mut self, what: impl Into<String>, once: impl AsyncFnMut() -> Duration) {
        self.0.push(Row::new(what, repeated(once).await, "ms"));
    }
}

/// In milliseconds.
async fn repeated(mut once: impl AsyncFnMut() -> Duration) -> f64 {
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        times.push(ms(once().await));
    }
    median(times)
}

fn answer_at_once(_: &Request) -> Option<Reply> {
    Some(Reply::text(ANSWER))
}

/// Starts the gateway, and gets its first answer out of the way.
async fn start(home: &Home) -> Chat {
    home.model.respond(answer_at_once);
    home.launch().await;
    ask(&home.chat("ana"), QUESTION).await;
    home.chat("ana")
}

async fn ask(chat: &Chat, text: &str) -> Duration {
    let sent = Instant::now();
    chat.says(text);
    answered(chat).await - sent
}

async fn answered(chat: &Chat) -> Instant {
    chat.hears_one("the answer", |message| message.text.starts_with(ANSWER) && message.buttons.is_empty()).await.at
}

async fn next_card(chat: &Chat) -> Message {
    chat.hears_one("a card", |message| message.button("Approve").is_some()).await
}

/// A worker that is starting would take the next measurement's core.
async fn at_rest(home: &Home) {
    let are_idle = async || {
        let status = home.status().await;
        let workers = status["workers"].as_array()?;
        workers.iter().all(|worker| worker["state"] == "idle" || worker["pid"].is_null()).then_some(())
    };
    eventually("idle workers", are_idle).await;
}
