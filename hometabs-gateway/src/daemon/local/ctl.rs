//! Answers `hometabs ctl`.

use hometabs_proto::control::{ControlReply, Order, Status, TelegramHealth, WorkerStatus};
use tokio::sync::oneshot;

use crate::{
    conversation::{ConversationId, Event},
    daemon::{Daemon, effects::Act},
};

impl Daemon {
    pub fn answer(&mut self, order: Order, client: oneshot::Sender<ControlReply>) {
        match order {
            Order::Status => drop(client.send(ControlReply::Status(self.status()))),
            Order::QuitChrome if self.scheduler.is_working() => drop(client.send(ControlReply::Busy)),
            Order::QuitChrome => {
                self.children.quit_chrome();
                drop(client.send(ControlReply::Quitting));
            }
            Order::Ask { user, text } => {
                let reply = self.on_ask(user, text);
                self.round.acts.push(Act::Reply(client, reply));
            }
            Order::Follow { ticket } => self.asks.follow(ticket, client),
            Order::Page { on } => drop(client.send(self.switch_page(on))),
            Order::Hook(order) => self.on_hook(order, client),
            Order::Stop { chat_id } => {
                let reply = self.stop_chat(chat_id);
                self.round.acts.push(Act::Reply(client, reply));
            }
        }
    }

    /// Every topic of the chat.
    fn stop_chat(&mut self, chat: i64) -> ControlReply {
        let ids: Vec<_> = self.scheduler.ids().filter(|id| id.chat == chat).collect();
        if ids.is_empty() {
            return ControlReply::UnknownChat;
        }
        let (mut was_running, mut dropped) = (false, 0);
        for id in ids {
            let snapshot = self.scheduler.snapshot(id);
            if snapshot.errand.is_some() || snapshot.queued + snapshot.parked > 0 {
                was_running |= snapshot.errand.is_some();
                dropped += snapshot.queued + snapshot.parked;
                self.handle(id, Event::Stop);
            }
        }
        ControlReply::Stopped { was_running, dropped }
    }

    fn status(&self) -> Status {
        let health = self.health.borrow().clone();
        let outbox = self.store.outbox_counts().unwrap_or_default();
        Status {
            pid: std::process::id(),
            uptime_seconds: self.started.elapsed().as_secs(),
            telegram: TelegramHealth {
                problem: health.problem.map(|problem| self.settings.scrubber.scrub(problem)),
                blocked_chats: self.courier.blocked.iter().copied().collect(),
                ..health
            },
            outbox: outbox.iter().map(|(_, count)| *count as usize).sum(),
            storage_problem: self.storage_problem.clone(),
            workers: self.scheduler.ids().filter_map(|id| self.worker_status(id)).collect(),
        }
    }

    fn worker_status(&self, id: ConversationId) -> Option<WorkerStatus> {
        let (snapshot, pid) = (self.scheduler.snapshot(id), self.children.pid(id));
        let (step, doing) = snapshot.step.map(|step| (step.number, self.settings.scrubber.scrub(step.what))).unzip();
        (pid.is_some() || snapshot.queued > 0).then(|| WorkerStatus {
            chat_id: id.chat,
            topic: id.topic,
            project: crate::projects::of(id, &self.settings).map(|project| project.name.clone()),
            pid,
            state: snapshot.state.to_owned(),
            step,
            doing,
            queue: snapshot.queued,
            memory_bytes: 0,
        })
    }
}
