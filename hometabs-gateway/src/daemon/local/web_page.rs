//! What the local page shows, and what a press there does.

use std::collections::BTreeMap;

use bytes::Bytes;
use hometabs_proto::control::ControlReply;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::{
    conversation::{ConversationId, Event, Tap},
    daemon::{Daemon, logged},
    intake::buttons::{self, Press},
    projects,
    store::Write,
    telegram::outgoing::{Body, Outgoing, Text},
    web::{Pressed, Server, View},
};

const RECEIPTS: u32 = 15;
const MAX_CODE_CHARS: usize = 4000;

pub struct Page {
    server: Option<Server>,
    /// The cards that wait, by their number and so oldest first. They are followed even while the page is off.
    cards: BTreeMap<(u64, ConversationId), Shown>,
    sender: mpsc::Sender<Pressed>,
    pub presses: mpsc::Receiver<Pressed>,
}

struct Shown {
    key: String,
    text: Text,
    picture: Option<Bytes>,
    file: Option<Bytes>,
}

impl Page {
    pub fn new() -> Self {
        let (sender, presses) = mpsc::channel(crate::daemon::CHANNEL);
        Self { server: None, cards: BTreeMap::new(), sender, presses }
    }

    pub fn port(&self) -> Option<u16> {
        self.server.as_ref().map(|server| server.port)
    }

    /// Reads the cards off what was committed, so that the page shows just what Telegram is sent.
    fn follow(&mut self, writes: &[Write]) {
        let (mut picture, mut file) = (None, None);
        for write in writes {
            match write {
                Write::Enqueue(Outgoing { to, body: Body::Photos(photos), .. }) => {
                    picture =
                        photos.first().filter(|photo| photo.name.starts_with("page.")).map(|it| (to, it.bytes.clone()));
                }
                Write::Enqueue(Outgoing { card: Some(_), body: Body::Document(whole), .. }) => {
                    file = Some(whole.bytes.clone())
                }
                Write::Enqueue(Outgoing { to, card: Some(card), body: Body::Text(text), .. }) => {
                    let picture = picture.take().filter(|(owner, _)| *owner == to).map(|(_, bytes)| bytes);
                    let (key, text) = (format!("{to}.{card}"), text.clone());
                    self.cards.insert((card.unsigned_abs(), *to), Shown { key, text, picture, file: file.take() });
                }
                Write::MarkCard { id, card, .. } => _ = self.cards.remove(&(card.unsigned_abs(), *id)),
                _ => {}
            }
        }
    }
}

impl Daemon {
    pub fn switch_page(&mut self, on: bool) -> ControlReply {
        if !on {
            self.page.server = None;
        } else if self.page.server.is_none() {
            match Server::start(self.page.sender.clone()) {
                Ok(server) => self.page.server = Some(server),
                Err(error) => return ControlReply::Page(Err(error.to_string())),
            }
            tracing::info!("the local page is on, at port {}", self.page.port().unwrap_or_default());
            if !self.settings.projects.is_empty() {
                // A command's sandbox closes the page's port, which it learns as its worker starts.
                self.scheduler.choice_changed();
            }
        }
        self.children.page_port = self.page.port();
        ControlReply::Page(Ok(self.page.server.as_ref().map(|server| server.link.clone())))
    }

    /// Whoever has the link owns the computer, so the press counts as that of the person who was asked.
    pub fn on_page_press(&mut self, (press, taken): Pressed) {
        let offers = |shown: &Shown| shown.text.keyboard.iter().flatten().any(|(_, data)| *data == press.data);
        let card = self.page.cards.iter().find(|(_, shown)| shown.key == press.card && offers(shown));
        let id = card.filter(|_| self.page.server.is_some()).map(|((_, id), _)| *id);
        let Some((id, Press::Errand(button))) = id.zip(buttons::parse(buttons::addressed(&press.data).1)) else {
            return;
        };
        let asker = self.scheduler.errand(id).map(|errand| errand.request.sender);
        // A private chat has its user's id.
        let user = if id.chat > 0 { id.chat } else { asker.unwrap_or_default() };
        tracing::info!(chat = %id, "a card was answered on the local page");
        self.handle(id, Event::Pressed(button, Tap { user, ..Tap::default() }));
        let _ = taken.send(true);
    }

    pub fn update_page(&mut self, committed: &[Write]) {
        self.page.follow(committed);
        if let Some(server) = &self.page.server {
            let view = self.view();
            server.view.send_if_modified(|shown| std::mem::replace(shown, view) != *shown);
        }
    }

    fn view(&self) -> View {
        let mut parts = BTreeMap::new();
        let card = |((_, id), shown): (&(u64, ConversationId), &Shown)| {
            let [picture, file] = [("picture", &shown.picture), ("file", &shown.file)].map(|(kind, bytes)| {
                let name = format!("{}.{kind}", shown.key);
                parts.insert(name.clone(), bytes.clone()?);
                Some(name)
            });
            let html = shown.text.to_html();
            let buttons = shown.text.keyboard.concat();
            json!({"key": shown.key, "place": self.place(*id), "html": html, "buttons": buttons, "picture": picture, "file": file})
        };
        let cards: Value = self.page.cards.iter().map(card).collect();
        let workers: Value = self.scheduler.ids().filter_map(|id| self.worker_view(id)).collect();
        let mut receipts = logged(self.store.receipts(None, "", 0, RECEIPTS)).unwrap_or_default();
        for code in receipts.iter_mut().filter_map(|receipt| receipt.code.as_mut()) {
            code.truncate(code.floor_char_boundary(MAX_CODE_CHARS));
        }
        let json = json!({"cards": cards, "workers": workers, "receipts": receipts});
        View { json: self.settings.scrubber.scrub(format!("{json}\n")).into(), parts }
    }

    fn worker_view(&self, id: ConversationId) -> Option<Value> {
        let snapshot = self.scheduler.snapshot(id);
        let errand = snapshot.errand.map(|(summary, _)| format!("“{summary}”"));
        let queue = (snapshot.queued > 0).then(|| format!("{} queued", snapshot.queued));
        let doing: Vec<_> = [errand, snapshot.step.map(|step| step.what), queue].into_iter().flatten().collect();
        let worker = json!({"place": self.place(id), "state": snapshot.state, "doing": doing.join(" · ")});
        (self.children.pid(id).is_some() || snapshot.queued > 0).then_some(worker)
    }

    fn place(&self, id: ConversationId) -> String {
        let parts = [
            Some(format!("Chat {}", id.chat)),
            id.topic.map(|topic| format!("topic {topic}")),
            id.job.map(|job| format!("schedule {job}")),
            projects::of(id, &self.settings).map(|project| format!("project {}", project.name)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
