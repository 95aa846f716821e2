//! Answers `/monitor`, and sends its alerts.

use std::sync::Arc;

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{Daemon, commands::Invocation, now};
use crate::{
    conversation::ConversationId,
    monitor::{self, Alerts, Look},
    settings::Settings,
    store::{Preference, Store, Write},
    wording::monitor as wording,
};

pub struct Monitor {
    alerts: Alerts,
    askers: mpsc::Sender<ConversationId>,
    pub looks: mpsc::Receiver<Look>,
    _task: AbortOnDropHandle<()>,
}

impl Monitor {
    pub fn start(settings: &Arc<Settings>, store: &Store) -> rusqlite::Result<Self> {
        let ((askers, asked), (looked, looks)) = (mpsc::channel(super::CHANNEL), mpsc::channel(1));
        let alerts = Alerts::from_stored(&store.preference(Preference::Services)?.unwrap_or_default());
        let _task = AbortOnDropHandle::new(tokio::spawn(monitor::run(settings.clone(), asked, looked)));
        Ok(Self { alerts, askers, looks, _task })
    }
}

impl Daemon {
    pub fn on_monitor_command(&mut self, &Invocation { id, .. }: &Invocation) {
        if self.settings.monitor.is_empty() {
            return self.say(id, wording::NONE.to_owned());
        }
        // A full line means that many answers are on their way already.
        let _ = self.monitor.askers.try_send(id);
    }

    pub(super) fn on_services(&mut self, Look { states, asked_by }: Look) {
        let alerts = &mut self.monitor.alerts;
        let before = alerts.to_stored();
        let news =
            states.iter().filter_map(|(label, state)| Some((&**label, *state, alerts.observe(label, *state, now())?)));
        let news: Vec<_> = news.collect();
        let after = Some(alerts.to_stored()).filter(|after| *after != before);
        self.round.writes.extend(after.map(|after| Write::Preference(Preference::Services, after)));
        if !news.is_empty() {
            for user in self.settings.allowed_users.clone() {
                self.say(ConversationId::new(user, None), wording::alerts(&news));
            }
        }
        if let Some(id) = asked_by {
            self.say(id, wording::states(&states));
        }
    }
}
