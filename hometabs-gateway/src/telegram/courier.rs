//! Runs everything that goes out to Telegram: one outbox message at a time for each chat, and the disposable rest.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use hometabs_proto::control::TelegramHealth;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio_util::task::TaskTracker;

use super::{
    api::Api,
    delivery::deliver,
    handover_screen::{self, Frame},
    lane::Lane,
    outgoing::{Body, Outgoing, Text, reply_markup},
    progress,
};
pub use super::{delivery::Delivery, progress::Status};
use crate::conversation::{ConversationId, Tap};

pub enum Report {
    /// `card` is the one that cannot be answered without this message.
    Delivery {
        to: ConversationId,
        id: i64,
        card: Option<i64>,
        outcome: Delivery,
    },
    StatusMessage {
        chat: i64,
        message_id: i64,
        shown: bool,
    },
    /// A hand-over's picture cannot be shown.
    ScreenLost {
        to: ConversationId,
        card: i64,
    },
}

/// What becomes of the message whose button was pressed.
pub enum AfterTap {
    Keep,
    RemoveButtons,
    Replace(String),
    /// New words and new buttons.
    Redraw(Text),
}

pub struct Courier {
    api: Api,
    health: watch::Receiver<TelegramHealth>,
    reports: mpsc::Sender<Report>,
    lanes: HashMap<i64, Arc<Lane>>,
    sending: BTreeSet<i64>,
    pub blocked: BTreeSet<i64>,
    progress: HashMap<ConversationId, (i64, watch::Sender<Status>)>,
    pub tasks: TaskTracker,
}

impl Courier {
    pub fn new(api: Api, health: watch::Receiver<TelegramHealth>, reports: mpsc::Sender<Report>) -> Self {
        Self {
            api,
            health,
            reports,
            lanes: HashMap::new(),
            sending: BTreeSet::new(),
            blocked: BTreeSet::new(),
            progress: HashMap::new(),
            tasks: TaskTracker::new(),
        }
    }

    pub fn can_send(&self, chat: i64) -> bool {
        !self.sending.contains(&chat) && !self.blocked.contains(&chat)
    }

    /// Ends in a `Report::Delivery`, which the caller hands to [`Self::finished`].
    pub fn send(&mut self, id: i64, outgoing: Outgoing) {
        let (to, chat) = (outgoing.to, outgoing.to.chat);
        let card = outgoing.card.filter(|_| !matches!(outgoing.body, Body::Edit { .. }));
        let (lane, health, reports) = (self.lane(chat), self.health.clone(), self.reports.clone());
        self.sending.insert(chat);
        lane.set_delivering(true);
        self.tasks.spawn(async move {
            let outcome = deliver(&lane, outgoing, health).await;
            let _ = reports.send(Report::Delivery { to, id, card, outcome }).await;
        });
    }

    pub fn finished(&mut self, chat: i64, outcome: Delivery) {
        self.sending.remove(&chat);
        self.lane(chat).set_delivering(false);
        if outcome == Delivery::Blocked {
            tracing::warn!(chat, "the bot is blocked in this chat; its messages are kept until someone writes there");
            self.blocked.insert(chat);
        }
    }

    pub fn heard_from(&mut self, chat: i64) {
        self.blocked.remove(&chat);
        self.lane(chat).credit();
    }

    pub fn show(&mut self, id: ConversationId, errand: i64, status: Status) {
        match self.progress.get(&id) {
            Some((shown, sender)) if *shown == errand => drop(sender.send_replace(status)),
            _ => {
                let (sender, receiver) = watch::channel(status);
                self.progress.insert(id, (errand, sender));
                let lane = self.lane(id.chat);
                self.tasks.spawn(progress::show(lane, id.topic, receiver, self.reports.clone()));
            }
        }
    }

    pub fn hide(&mut self, id: ConversationId) {
        self.progress.remove(&id);
    }

    pub fn hide_all(&mut self) {
        self.progress.clear();
    }

    /// The message follows what is sent through the result, and goes when that is dropped.
    pub fn show_screen(&mut self, id: ConversationId, card: i64, frame: Frame) -> watch::Sender<Frame> {
        let (sender, frames) = watch::channel(frame);
        let lane = self.lane(id.chat);
        self.tasks.spawn(handover_screen::show(lane, (id, card), frames, self.reports.clone()));
        sender
    }

    pub fn take_down(&mut self, chat: i64, message_id: i64) {
        let lane = self.lane(chat);
        self.tasks.spawn(progress::take_down(lane, message_id, self.reports.clone()));
    }

    pub fn settle(&mut self, chat: i64, tap: Tap, toast: &str, after: AfterTap) {
        self.answer_tap(tap.query_id, toast);
        let (method, body) = match after {
            AfterTap::Keep => return,
            AfterTap::RemoveButtons => ("editMessageReplyMarkup", json!({"message_id": tap.message_id})),
            AfterTap::Replace(text) => ("editMessageText", json!({"message_id": tap.message_id, "text": text})),
            AfterTap::Redraw(text) => {
                let (text, keys) = (text.to_html(), reply_markup(&text.keyboard));
                let body =
                    json!({"message_id": tap.message_id, "text": text, "parse_mode": "HTML", "reply_markup": keys});
                ("editMessageText", body)
            }
        };
        let lane = self.lane(chat);
        self.tasks.spawn(async move { lane.try_call(method, body).await });
    }

    pub fn name_topic(&mut self, chat: i64, topic: i64, name: &str) {
        let (lane, body) = (self.lane(chat), json!({"message_thread_id": topic, "name": name}));
        self.tasks.spawn(async move { lane.try_call("editForumTopic", body).await });
    }

    pub fn answer_tap(&self, query_id: String, toast: &str) {
        self.once("answerCallbackQuery", json!({"callback_query_id": query_id, "text": toast}));
    }

    /// For what must not or cannot be stored: a word to a stranger, or that the disk is full.
    pub fn say_once(&self, chat: i64, text: &str) {
        self.once("sendMessage", json!({"chat_id": chat, "text": text}));
    }

    fn once(&self, method: &'static str, body: Value) {
        let api = self.api.clone();
        self.tasks.spawn(async move {
            if let Err(error) = api.call::<Value>(method, body).await {
                tracing::warn!("{method} failed: {error}");
            }
        });
    }

    fn lane(&mut self, chat: i64) -> Arc<Lane> {
        self.lanes.entry(chat).or_insert_with(|| Arc::new(Lane::new(self.api.clone(), chat))).clone()
    }
}
