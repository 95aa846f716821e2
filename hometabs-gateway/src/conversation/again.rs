//! Running an earlier request once more, or going on with it.

use super::{Effect, Millis, Request, Stage, chat::Conversation, hand::wish_in};

impl Conversation {
    /// Nothing is asked again meanwhile, so a second tap or a second `/retry` never runs a request twice.
    pub fn is_busy(&self) -> bool {
        self.is_running() || self.queue.len() > 0
    }

    /// As the button on its card would. Gives the request's first words, or `None` if it waits for no button.
    pub fn accept(&mut self, wanted: impl Fn(&Request) -> bool, now: Millis) -> Option<String> {
        let request = self.queue.unpark(wanted)?;
        let (continued, summary) = (request.continued || request.was_cut_off(), request.summary.clone());
        self.line_up(Request { continued, ..request }, now);
        Some(summary)
    }

    /// As a request of its own, with a new id.
    pub fn ask_again(&mut self, request: Request, now: Millis) {
        let id = self.queue.next_id(now);
        self.line_up(Request { id, ..request }, now);
    }

    fn line_up(&mut self, request: Request, now: Millis) {
        let request = Request { stage: Stage::Queued, asked_at: now, ..request };
        self.effects.push(Effect::SaveRequest(request.clone()));
        self.queue.insert(request);
    }
}

impl Request {
    /// `/browser` and `/screenshot` wait their turn as requests too.
    pub fn is_for_model(&self) -> bool {
        wish_in(self).is_none()
    }

    pub fn was_cut_off(&self) -> bool {
        matches!(self.stage, Stage::CutOff { .. })
    }
}
