//! The one picture message of a hand-over. It shows what a person types, so it is never stored, and is deleted after.

use std::{sync::Arc, time::Duration};

use reqwest::multipart::Form;
use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, watch},
    time::timeout,
};

use super::{
    api::ApiError,
    backoff,
    courier::Report,
    lane::Lane,
    outgoing::{File, Text, reply_markup},
    progress::take_down,
};
use crate::conversation::ConversationId;

const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// Each of these tries may add a copy to the chat.
const MAX_UNCERTAIN: u32 = 3;

#[derive(Clone, PartialEq)]
pub struct Frame {
    pub picture: File,
    pub caption: Text,
}

/// Shows the newest frame until `frames` is dropped, and then takes the message down.
pub async fn show(
    lane: Arc<Lane>,
    (to, card): (ConversationId, i64),
    mut frames: watch::Receiver<Frame>,
    reports: mpsc::Sender<Report>,
) {
    let (mut message_id, mut failures, mut uncertain) = (None, 0, 0);
    loop {
        lane.wait_for_turn().await;
        if frames.has_changed().is_err() {
            break;
        }
        let frame = frames.borrow_and_update().clone();
        let sent = lane.note(send(&lane, to.topic, message_id, frame).await);
        failures = if sent.is_ok() { 0 } else { failures + 1 };
        match sent.inspect_err(|error| tracing::warn!(chat = lane.chat, "a hand-over's picture failed: {error}")) {
            Ok(message) => {
                if let (None, Some(sent)) = (message_id, message["message_id"].as_i64()) {
                    message_id = Some(sent);
                    let _ =
                        reports.send(Report::StatusMessage { chat: lane.chat, message_id: sent, shown: true }).await;
                }
            }
            Err(error) if error.says("not modified") => failures = 0,
            Err(error) if error.says("message to edit not found") => message_id = None,
            Err(ApiError::Unreached(_) | ApiError::RetryAfter(_)) => {}
            Err(ApiError::Uncertain(_)) if message_id.is_some() => {}
            Err(ApiError::Uncertain(_)) if uncertain < MAX_UNCERTAIN => uncertain += 1,
            Err(ApiError::Uncertain(_) | ApiError::Refused { .. }) => {
                let _ = reports.send(Report::ScreenLost { to, card }).await;
                break;
            }
        }
        let wait = if failures == 0 { Duration::MAX } else { backoff(failures, LONGEST_WAIT) };
        if let Ok(Err(_)) = timeout(wait, frames.changed()).await {
            break;
        }
    }
    if let Some(message_id) = message_id {
        take_down(lane, message_id, reports).await;
    }
}

async fn send(lane: &Lane, topic: Option<i64>, message_id: Option<i64>, frame: Frame) -> Result<Value, ApiError> {
    let Frame { picture, caption: Text { html, keyboard, .. } } = frame;
    let caption = html.unwrap_or_default();
    let form = Form::new()
        .text("chat_id", lane.chat.to_string())
        .text("reply_markup", json!(reply_markup(&keyboard)).to_string());
    let files = vec![("photo".to_owned(), &picture)];
    let Some(message_id) = message_id else {
        let form = topic.into_iter().fold(form, |form, topic| form.text("message_thread_id", topic.to_string()));
        return lane.api.upload("sendPhoto", form.text("caption", caption).text("parse_mode", "HTML"), files).await;
    };
    let media = json!({"type": "photo", "media": "attach://photo", "caption": caption, "parse_mode": "HTML"});
    lane.api
        .upload(
            "editMessageMedia",
            form.text("message_id", message_id.to_string()).text("media", media.to_string()),
            files,
        )
        .await
}
