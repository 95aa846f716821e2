//! Running an earlier request once more, or going on with it.

use super::{Effect, Millis, Request, STALE_AFTER, Stage, chat::Conversation, handover::page_request_in};

/// Who asks again, and when they did.
#[derive(Debug, Clone, Copy)]
pub struct Asker {
    pub user: i64,
    pub at: Millis,
}

impl Conversation {
    /// Nothing is asked again meanwhile, so a second tap or a second `/retry` never runs a request twice.
    pub fn is_busy(&self) -> bool {
        self.is_running() || self.queue.len() > 0
    }

    /// One that waits on a card leaves it, or the card would run it a second time. Any other gets a new id.
    pub fn ask_again(&mut self, request: Request, asker: Asker, now: Millis) {
        let request = match self.queue.unpark(request.id) {
            Some(parked) => Request { continued: parked.continued || parked.was_cut_off(), ..parked },
            None => Request { id: self.queue.next_id(now), sender: asker.user, ..request },
        };
        let stage = if asker.is_late(now) { Stage::Late } else { Stage::Queued };
        let request = Request { stage, asked_at: asker.at, ..request };
        self.effects.push(Effect::SaveRequest(request.clone()));
        self.queue.insert(request);
    }
}

impl Asker {
    pub fn is_late(self, now: Millis) -> bool {
        now - self.at > STALE_AFTER
    }
}

impl Request {
    /// `/browser` and `/screenshot` wait their turn as requests too.
    pub fn is_for_model(&self) -> bool {
        page_request_in(self).is_none()
    }

    pub fn was_cut_off(&self) -> bool {
        matches!(self.stage, Stage::CutOff { .. })
    }
}
