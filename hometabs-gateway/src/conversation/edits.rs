//! Changes a request that has not begun when its message is edited.

use std::collections::HashSet;

use super::{Effect, Message, Notice, Request, Stage, chat::Conversation};

/// A request may have been joined from several messages. Its prompt is their `text`, one after another.
#[derive(Debug)]
pub struct Part {
    pub request: i64,
    message: Message,
    pub text: String,
}

impl Part {
    /// What an edit can change: all after the last file's mark, which gives way to its name when it is fetched.
    fn words(message: &Message) -> &str {
        let after_mark = message.files.last().and_then(|file| message.prompt.split_once(&file.mark()));
        after_mark.map_or(&message.prompt, |(_, words)| words)
    }

    fn edited(&self, edited: &Message) -> Option<String> {
        let sizes = |message: &Message| Vec::from_iter(message.files.iter().map(|file| (file.message, file.size)));
        let kept = self.text.strip_suffix(Self::words(&self.message))?;
        (sizes(&self.message) == sizes(edited)).then(|| kept.to_owned() + Self::words(edited))
    }
}

impl Conversation {
    /// Call it when the queue has been given the message.
    pub(super) fn note_part(&mut self, message: Message) {
        let running = self.errand.iter().flat_map(|errand| errand.unread.iter().chain([&errand.request]));
        let held: HashSet<_> = self.queue.requests().map(|it| it.id).chain(running.map(|it| it.id)).collect();
        self.parts.retain(|part| held.contains(&part.request));
        if let Some(request) = self.queue.requests().find(|request| request.message_id == message.id) {
            let start = self.parts.iter().filter(|part| part.request == request.id).map(|part| part.text.len()).sum();
            let text = request.prompt.get(start..).unwrap_or_default().to_owned();
            self.parts.push(Part { request: request.id, message, text });
        }
    }

    /// An edit of a message that was dealt with long ago is only tidying, and gets no answer.
    pub(super) fn edit(&mut self, edited: Message) {
        let notice = match self.parts.iter().position(|part| part.message.id == edited.id) {
            // Telegram also reports edits that leave the words alone.
            Some(index) if self.parts[index].edited(&edited).as_ref() == Some(&self.parts[index].text) => return,
            Some(index) => self.rewrite(index, edited).unwrap_or(Notice::EditRefused),
            // Parts are not stored, so this one is from before a restart.
            None if self.queue.requests().any(|request| request.message_id == edited.id) => Notice::EditRefused,
            None => return,
        };
        self.say(notice);
    }

    fn rewrite(&mut self, index: usize, edited: Message) -> Option<Notice> {
        let id = self.parts[index].request;
        let joined = |parts: &[Part]| -> String {
            parts.iter().filter(|part| part.request == id).map(|part| part.text.as_str()).collect()
        };
        let has_begun = |request: &Request| request.continued || matches!(request.stage, Stage::CutOff { .. });
        let request = self.queue.requests().find(|request| request.id == id && !has_begun(request))?;
        let text = self.parts[index].edited(&edited).filter(|_| joined(&self.parts) == request.prompt)?;
        let notice = Notice::Edited { summary: edited.summary.clone() };
        self.parts[index] = Part { request: id, message: edited, text };
        request.prompt = joined(&self.parts);
        let first = self.parts.iter().find(|part| part.request == id && !part.message.summary.is_empty());
        first.inspect(|first| request.summary.clone_from(&first.message.summary));
        self.effects.push(Effect::SaveRequest(request.clone()));
        Some(notice)
    }
}
