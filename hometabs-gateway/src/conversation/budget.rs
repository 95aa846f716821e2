//! The caps on spending. An errand that reaches one takes no further step, and waits for a button.

use hometabs_proto::worker::Failure;

use super::{ConversationId, Effect, ErrandFailure, Millis, Scheduler, chat::Conversation};

/// A cent, in the millionths of a dollar in which costs are counted.
pub const CENT: i64 = 10_000;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Budget {
    /// In cents. `None` is no cap.
    pub errand: Option<u32>,
    pub day: Option<u32>,
    /// By all chats, schedules and watchers.
    pub spent_today: i64,
}

impl Budget {
    fn day_is_spent(&self) -> Option<Failure> {
        reached(self.day, self.spent_today, true)
    }
}

fn reached(cap: Option<u32>, spent: i64, daily: bool) -> Option<Failure> {
    cap.filter(|cents| spent >= i64::from(*cents) * CENT).map(|cents| Failure::Cap { daily, cents })
}

impl Scheduler {
    pub fn is_past_cap(&self, id: ConversationId, request: i64) -> bool {
        self.conversations.get(&id).is_some_and(|conversation| conversation.past_cap.contains(&request))
    }
}

impl Conversation {
    pub fn spend(&mut self, cost: i64) {
        self.errand.iter_mut().for_each(|errand| errand.spent += cost);
    }

    pub(super) fn keep_to(&mut self, budget: &Budget, now: Millis) {
        if let Some(errand) = self.errand.as_mut().filter(|errand| !errand.halted) {
            let of_day = budget.day_is_spent().filter(|_| !self.past_cap.contains(&errand.request.id));
            let cap = of_day.or(reached(budget.errand, errand.spent, false));
            errand.halted = cap.is_some();
            self.effects.extend(cap.map(Effect::Halt));
        }
        while let Some(cap) = budget.day_is_spent()
            && self.waiting(now).is_some_and(|request| request.is_for_model() && !self.past_cap.contains(&request.id))
            && let Some(request) = self.queue.pop(now)
        {
            self.past_cap.insert(request.id);
            self.offer(request, ErrandFailure::Reported(cap), now);
        }
    }

    /// Call it as an errand fails. Whoever goes on from the card that names the day's cap means to pass it.
    pub(super) fn note_failure(&mut self, failure: &Failure) {
        if matches!(failure, Failure::Cap { daily: true, .. }) {
            self.past_cap.extend(self.errand.iter().map(|errand| errand.request.id));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conversation::{Event, Message, Notice, Shape};

    #[test]
    fn a_new_day_lifts_the_cap_but_starts_nothing_that_waits_for_a_button() {
        let mut conversation = Conversation::default();
        let ask = |conversation: &mut Conversation, id, spent_today| {
            let (prompt, summary, files) = ("Pay".to_owned(), "Pay".to_owned(), Vec::new());
            let message = Message { id, sender: 1, sent_at: id, prompt, summary, shape: Shape::Ordinary, files };
            conversation.handle(Event::Message(message), id);
            conversation.keep_to(&Budget { errand: None, day: Some(5), spent_today }, id);
            conversation.take_effects().iter().any(|effect| matches!(effect, Effect::Say(Notice::NotStarted { .. })))
        };
        assert!(ask(&mut conversation, 1, 5 * CENT));
        assert!(!ask(&mut conversation, 2, 0));
        assert_eq!((conversation.queue.parked(), conversation.waiting(2).map(|it| it.message_id)), (1, Some(2)));
    }
}
