//! The conversations of scheduled runs. Each run begins with no history, and no worker is kept between runs.

use super::{
    ConversationId, Message, Millis, Scheduler, Shape, Thread,
    cards::{Waiting, may_answer},
};

impl Message {
    /// A request that nobody has typed, and that so has no message to reply to.
    pub fn untyped(sender: i64, prompt: String, summary: &str, now: Millis) -> Self {
        let summary = summary.chars().take(80).collect();
        Self { id: 0, sender, sent_at: now, prompt, summary, shape: Shape::Ordinary, files: Vec::new() }
    }
}

impl Scheduler {
    /// Silently drops the job's run, and an earlier one that waits for a button, so that runs never pile up.
    pub fn reset_job(&mut self, id: ConversationId, now: Millis) {
        let Some(conversation) = self.conversations.get_mut(&id) else { return };
        conversation.drop_errand();
        conversation.queue.clear(&mut conversation.effects);
        conversation.end_worker(now);
        conversation.save(Thread { bookmark: None, unfinished: false, ..conversation.thread.clone() });
    }

    pub(super) fn retire_jobs(&mut self, now: Millis) {
        for (_, job) in self.conversations.iter_mut().filter(|(id, job)| id.job.is_some() && !job.is_busy()) {
            job.end_worker(now);
            job.worker.wanted = false;
        }
    }

    pub fn busy_jobs(&self) -> impl Iterator<Item = ConversationId> {
        let busy = self.conversations.iter().filter(|(id, conversation)| id.job.is_some() && conversation.is_busy());
        busy.map(|(id, _)| *id)
    }

    /// Those that speak in this chat or topic.
    pub fn busy_jobs_in(&self, home: ConversationId) -> Vec<ConversationId> {
        self.busy_jobs().filter(|id| id.home() == home).collect()
    }

    /// Whose a typed message is: the current conversation's, unless only another in that chat or topic, such as a
    /// scheduled run, is waiting for this person's answer.
    pub fn addressee(&self, current: ConversationId, message: &Message) -> ConversationId {
        let waits = |id: &ConversationId| {
            self.conversations.get(id).is_some_and(|conversation| {
                // An album or a long paste is one answer. What is no answer must not run under the schedule's grant.
                let queue = &conversation.queue;
                let is_taken = id.job.is_some() && queue.len() > 0 && queue.open_until(self.clock).is_none();
                let answers = |(question, asker): (&Waiting, i64)| {
                    asker == message.sender && may_answer(message.sent_at, question.since)
                };
                !is_taken && conversation.question().is_some_and(answers)
            })
        };
        [current, current.home()].into_iter().chain(self.busy_jobs_in(current.home())).find(waits).unwrap_or(current)
    }

    /// `/stop` stops all that is working in the chat.
    pub fn to_stop(&self, home: ConversationId) -> Vec<ConversationId> {
        let mut ids = self.busy_jobs_in(home);
        let own = self.conversations.iter().filter(|(id, _)| id.home() == home && id.job.is_none());
        ids.extend(own.filter(|(_, own)| own.is_busy() || own.queue.parked() > 0).map(|(id, _)| *id));
        ids.extend(ids.is_empty().then_some(home));
        ids
    }

    pub fn is_behind(&self) -> bool {
        self.behind
    }
}
