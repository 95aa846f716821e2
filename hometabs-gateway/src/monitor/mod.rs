//! Looks at the services in `HOMETABS_MONITOR`, at intervals and for `/monitor`. With none named, nothing runs.

mod alerts;
mod service;

use std::{process::Stdio, sync::Arc, time::Duration};

use futures_util::future::join_all;
use tokio::{sync::mpsc, time::timeout};

pub use self::{
    alerts::{Alert, Alerts},
    service::{Service, State, services},
};
use crate::{children::desktop_command, conversation::ConversationId, settings::Settings};

const ANSWER_LIMIT: Duration = Duration::from_secs(10);

pub struct Look {
    pub states: Vec<(String, State)>,
    pub asked_by: Option<ConversationId>,
}

/// One look at a time, so that an older one never arrives after a newer.
pub async fn run(settings: Arc<Settings>, mut askers: mpsc::Receiver<ConversationId>, looks: mpsc::Sender<Look>) {
    let mut asked_by = None;
    while !settings.monitor.is_empty() {
        let states =
            settings.monitor.iter().map(async |service| (service.label.clone(), ask(service, &settings).await));
        if looks.send(Look { states: join_all(states).await, asked_by }).await.is_err() {
            break;
        }
        asked_by = timeout(Duration::from_secs(settings.monitor_seconds.into()), askers.recv()).await.ok().flatten();
    }
}

async fn ask(service: &Service, settings: &Settings) -> State {
    for (program, arguments) in service.questions(nix::unistd::getuid().as_raw()) {
        let mut command = desktop_command(program.as_ref(), settings);
        command.args(arguments).stdin(Stdio::null()).kill_on_drop(true);
        let Ok(Ok(output)) = timeout(ANSWER_LIMIT, command.output()).await else { return State::Unknown };
        match service.read(output.status.code(), &String::from_utf8_lossy(&output.stdout)) {
            State::Missing => {}
            state => return state,
        }
    }
    State::Missing
}
