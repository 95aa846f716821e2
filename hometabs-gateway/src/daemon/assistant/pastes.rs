//! Telegram cuts a long command into several messages. The rest of one is no request, and must not run as an errand.

use crate::{
    conversation::{Asker, ConversationId, Message, SAME_MOMENT, Shape},
    daemon::{Daemon, commands::Invocation},
    intake::NEAR_LIMIT,
};

pub struct Paste {
    id: ConversationId,
    command: &'static str,
    asker: Asker,
}

impl Daemon {
    pub fn expect_rest(&mut self, command: &'static str, invocation: &Invocation) {
        if invocation.argument.encode_utf16().count() >= NEAR_LIMIT {
            self.assistant.paste = Some(Paste { id: invocation.id, command, asker: invocation.asker() });
        }
    }

    /// Whether the message was such a rest.
    pub fn take_rest(&mut self, id: ConversationId, message: &Message) -> bool {
        let is_text = message.files.is_empty() && matches!(message.shape, Shape::Ordinary | Shape::NearLimit { .. });
        let is_theirs = |paste: &mut Paste| (paste.id, paste.asker.user) == (id, message.sender);
        let paste = self.assistant.paste.take_if(is_theirs);
        let Some(Paste { command, .. }) = paste.filter(|it| is_text && message.sent_at - it.asker.at <= SAME_MOMENT)
        else {
            return false;
        };
        let rest = Invocation { id, argument: &message.prompt, message, update: None };
        if command == "note" {
            self.invoke(command, &rest);
        } else {
            self.expect_rest(command, &rest);
            self.say(id, "That was the rest of your long command, so I have not run it.".to_owned());
        }
        true
    }
}
