//! What topics need beyond being conversations: a name, and word of what is running next door.

use std::collections::BTreeSet;

use crate::{
    conversation::{ConversationId, Request},
    daemon::Daemon,
    wording,
};

/// Telegram's limit.
const NAME_CHARS: usize = 128;

impl Daemon {
    pub fn on_topic(&mut self, id: ConversationId, unnamed: bool) {
        self.assistant.unnamed.remove(&id);
        self.assistant.unnamed.extend(unnamed.then_some(id));
    }

    /// As an errand begins, when a voice note has its words.
    pub(super) fn name_topic(&mut self, id: ConversationId, request: &Request) {
        if let Some(topic) = id.topic.filter(|_| self.assistant.unnamed.remove(&id.home())) {
            self.courier.name_topic(id.chat, topic, &request.summary.chars().take(NAME_CHARS).collect::<String>());
        }
    }

    pub fn is_working_in(&self, home: ConversationId) -> bool {
        self.working_topics(home.chat).contains(&home.topic)
    }

    /// What is typed outside any topic opens a new one, where "Nothing is running" alone would mislead.
    pub fn other_topics(&self, home: ConversationId) -> Option<String> {
        let others = self.working_topics(home.chat).into_iter().filter(|topic| *topic != home.topic).count();
        (others > 0).then(|| wording::assistant::other_topics(others))
    }

    fn working_topics(&self, chat: i64) -> BTreeSet<Option<i64>> {
        self.scheduler
            .ids()
            .filter(|id| id.chat == chat && self.scheduler.errand(*id).is_some())
            .map(|id| id.topic)
            .collect()
    }
}
