//! Moves files between the chats and their folders, off the event loop.

use std::collections::HashMap;

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::Daemon;
use crate::{
    conversation::{ConversationId, Event, Fetch, Fetched},
    settings::Settings,
    telegram::{api::Api, fetch::fetch},
};

pub struct Transfers {
    api: Api,
    fetches: HashMap<ConversationId, AbortOnDropHandle<()>>,
    reports: mpsc::Sender<(ConversationId, Transferred)>,
}

pub enum Transferred {
    In(Fetched),
}

impl Transfers {
    pub fn new(settings: &Settings, reports: mpsc::Sender<(ConversationId, Transferred)>) -> reqwest::Result<Self> {
        Ok(Self { api: Api::new(settings)?, fetches: HashMap::new(), reports })
    }
}

impl Daemon {
    /// Ends the conversation's last fetch.
    pub(super) fn fetch(&mut self, id: ConversationId, order: Option<Fetch>) {
        let Transfers { api, fetches, reports } = &mut self.transfers;
        fetches.remove(&id);
        let Some(Fetch { request, files }) = order else { return };
        let (api, reports, folder) = (api.clone(), reports.clone(), self.settings.home.conversation(id));
        let task = tokio::spawn(async move {
            let arrivals = fetch(&api, folder, files).await;
            let _ = reports.send((id, Transferred::In(Fetched { request, arrivals }))).await;
        });
        fetches.insert(id, AbortOnDropHandle::new(task));
    }

    pub(super) fn on_transferred(&mut self, id: ConversationId, transferred: Transferred) {
        match transferred {
            Transferred::In(fetched) => self.handle(id, Event::Fetched(fetched)),
        }
    }
}
