//! The typing indicator and the status message of one errand, which also shows the answer as it is written.

use std::{convert::Infallible, sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, watch},
    task::JoinSet,
    time::{Instant, sleep, sleep_until},
};

use super::{
    api::ApiError,
    courier::Report,
    lane::Lane,
    outgoing::{Text, reply_markup},
};

/// Telegram shows it for five seconds.
const TYPING_EVERY: Duration = Duration::from_secs(4);
const STEPS_EVERY: Duration = Duration::from_secs(2);
const WORDS_EVERY: Duration = Duration::from_secs(1);
/// An errand that has taken no step by then gets its status message anyway, for the Stop button.
const THINKING_GRACE: Duration = Duration::from_secs(3);
const WHILE_BUSY: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, PartialEq)]
pub struct Status {
    pub text: Text,
    pub has_step: bool,
    /// The text holds a partial answer.
    pub has_words: bool,
    /// Not while it is the user who should be typing.
    pub typing: bool,
}

#[derive(Clone)]
struct StatusMessage {
    lane: Arc<Lane>,
    topic: Option<i64>,
    reports: mpsc::Sender<Report>,
    /// Once it is in the chat: its id, and the chat's traffic until then.
    posted: Option<(i64, u64)>,
    shown: Option<Status>,
    updated_at: Option<Instant>,
    words_at: Option<Instant>,
    /// The text that the model is writing has had its first update.
    has_begun: bool,
}

/// Runs until `status` is dropped, and then takes the message down.
pub async fn show(lane: Arc<Lane>, topic: Option<i64>, status: watch::Receiver<Status>, reports: mpsc::Sender<Report>) {
    let typing = keep_typing(lane.clone(), topic, status.clone());
    let message = StatusMessage {
        lane,
        topic,
        reports,
        posted: None,
        shown: None,
        updated_at: None,
        words_at: None,
        has_begun: false,
    };
    let mut overtaken = JoinSet::new();
    let mut last = tokio::select! {
        biased;
        last = message.follow(status, &mut overtaken) => last,
        never = typing => match never {},
    };
    last.remove().await;
    overtaken.join_all().await;
}

/// Beside the message, so that first words never wait for it.
async fn keep_typing(lane: Arc<Lane>, topic: Option<i64>, status: watch::Receiver<Status>) -> Infallible {
    loop {
        let is_free = lane.is_free();
        if is_free && status.borrow().typing {
            let _ = lane.try_call("sendChatAction", in_topic(topic, json!({"action": "typing"}))).await;
        }
        sleep(if is_free { TYPING_EVERY } else { WHILE_BUSY }).await;
    }
}

fn in_topic(topic: Option<i64>, mut body: Value) -> Value {
    if let Some(topic) = topic {
        body["message_thread_id"] = topic.into();
    }
    body
}

impl StatusMessage {
    async fn follow(mut self, mut statuses: watch::Receiver<Status>, overtaken: &mut JoinSet<()>) -> Self {
        let began = Instant::now();
        // An errand that has ended may have left a last change behind.
        while statuses.has_changed().is_ok() {
            let status = statuses.borrow_and_update().clone();
            self.has_begun &= status.has_words;
            let mut due = self.due(&status, began);
            if due.is_some_and(|due| due <= Instant::now()) {
                if self.lane.take_spare(status.has_words && !self.has_begun) {
                    self = self.update_or_make_way(status, &mut statuses, overtaken).await;
                    continue;
                }
                due = Some(Instant::now() + WHILE_BUSY);
            }
            tokio::select! {
                biased;
                _ = statuses.changed() => {}
                () = sleep_until(due.unwrap_or(began)), if due.is_some() => {}
            }
        }
        self
    }

    /// First words do not wait for Telegram to confirm a step. They get a new message, and this one is taken down.
    async fn update_or_make_way(
        self,
        status: Status,
        statuses: &mut watch::Receiver<Status>,
        overtaken: &mut JoinSet<()>,
    ) -> Self {
        let (successor, is_step) = (Self { posted: None, shown: None, ..self.clone() }, !status.has_words);
        let mut update = Box::pin(self.update(status));
        tokio::select! {
            biased;
            updated = &mut update => return updated,
            true = async { statuses.wait_for(|status| status.has_words).await.is_ok() }, if is_step => {}
        }
        overtaken.spawn(async move { update.await.remove().await });
        successor
    }

    fn due(&self, status: &Status, began: Instant) -> Option<Instant> {
        let after = |pause| self.updated_at.map_or(began, |at| at + pause);
        Some(match status {
            _ if self.shown.as_ref().is_some_and(|shown| shown.text == status.text) => return None,
            Status { has_words: true, .. } => self.words_at.map_or(began, |at| at + WORDS_EVERY),
            Status { has_step: true, .. } => after(STEPS_EVERY),
            _ => after(STEPS_EVERY).max(began + THINKING_GRACE),
        })
    }

    async fn update(mut self, status: Status) -> Self {
        let Text { plain, html, keyboard, .. } = &status.text;
        let mut body = json!({"text": html.as_ref().unwrap_or(plain), "reply_markup": reply_markup(keyboard)});
        if html.is_some() {
            body["parse_mode"] = "HTML".into();
        }
        // Cards may have pushed the message out of sight, and an answer should begin where the user is looking.
        let words_begin = status.has_words && !self.has_begun;
        let result = match self.posted {
            Some((message_id, traffic)) if !words_begin || traffic == self.lane.traffic() => {
                body["message_id"] = message_id.into();
                self.lane.try_call("editMessageText", body).await.map(drop)
            }
            _ => self.post(body).await,
        };
        self.updated_at = Some(Instant::now());
        if status.has_words {
            (self.words_at, self.has_begun) = (self.updated_at, true);
        }
        match result {
            Err(error) if error.says("not found") => self.posted = None,
            Err(ApiError::Unreached(_) | ApiError::RetryAfter(_)) => {}
            _ => self.shown = Some(status),
        }
        self
    }

    async fn post(&mut self, mut body: Value) -> Result<(), ApiError> {
        body["disable_notification"] = true.into();
        let traffic = self.lane.traffic();
        let sent = self.lane.try_call("sendMessage", in_topic(self.topic, body)).await?;
        if let Some(message_id) = sent["message_id"].as_i64() {
            let _ = self.reports.send(Report::StatusMessage { chat: self.lane.chat, message_id, shown: true }).await;
            self.remove().await;
            self.posted = Some((message_id, traffic));
        }
        Ok(())
    }

    async fn remove(&mut self) {
        if let Some((message_id, _)) = self.posted.take() {
            take_down(self.lane.clone(), message_id, self.reports.clone()).await;
        }
    }
}

pub async fn take_down(lane: Arc<Lane>, message_id: i64, reports: mpsc::Sender<Report>) {
    // If it cannot be reached now, it stays on record and goes at the next start.
    if let Ok(_) | Err(ApiError::Refused { .. }) =
        lane.try_call("deleteMessage", json!({"message_id": message_id})).await
    {
        let _ = reports.send(Report::StatusMessage { chat: lane.chat, message_id, shown: false }).await;
    }
}
