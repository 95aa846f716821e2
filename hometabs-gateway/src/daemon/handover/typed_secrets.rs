//! Remembers what the user has had typed, as its page and the site's session outlive the worker that typed it.

use hometabs_proto::{
    handover::{Hidden, ToHandover},
    worker::ToWorker,
};

use crate::{
    conversation::{ConversationId, HOUR, Millis},
    daemon::{Daemon, now},
    store::Write,
};

/// Longer than an idle worker and then its tabs last.
const MEMORY: Millis = HOUR;
const KEPT: usize = 16;
/// More than a message holds.
const MAX_BYTES: usize = 1 << 16;

impl Daemon {
    pub fn note_typed(&mut self, id: ConversationId, hidden: Hidden) {
        if hidden.site.len() + hidden.text.as_ref().map_or(0, |text| text.0.len()) > MAX_BYTES {
            return;
        }
        let typed = self.handovers.typed.entry(id).or_default();
        typed.push((hidden, now() + MEMORY));
        typed.drain(..typed.len().saturating_sub(KEPT));
        let traces = typed.iter().filter_map(|(hidden, until)| Some((hidden.site.clone(), hidden.trace?, *until)));
        self.round.writes.push(Write::Traces(id, traces.collect()));
    }

    pub fn tell_typed(&mut self, id: ConversationId) {
        let Some(typed) = self.handovers.typed.get_mut(&id) else { return };
        typed.retain(|(_, until)| now() < *until);
        let all = typed.iter().map(|(hidden, _)| hidden.clone()).collect();
        self.children.tell(id, ToWorker::Handover(ToHandover::Hide(all)));
    }
}
