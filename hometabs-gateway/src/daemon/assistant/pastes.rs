//! Telegram cuts a long command into several messages. The rest of one is no request, and must not run as an errand.

use crate::{
    conversation::{Asker, ConversationId, Message, SAME_MOMENT, Shape},
    daemon::Daemon,
    intake::{NEAR_LIMIT, assistant::Order},
};

pub struct Paste {
    id: ConversationId,
    order: Order,
    asker: Asker,
}

impl Daemon {
    pub fn expect_rest(&mut self, id: ConversationId, order: Order, argument: &str, asker: Asker) {
        if argument.encode_utf16().count() >= NEAR_LIMIT {
            self.assistant.paste = Some(Paste { id, order, asker });
        }
    }

    /// Whether the message was such a rest.
    pub fn take_rest(&mut self, id: ConversationId, message: &Message) -> bool {
        let is_text = message.files.is_empty() && matches!(message.shape, Shape::Ordinary | Shape::NearLimit { .. });
        let is_theirs = |paste: &mut Paste| (paste.id, paste.asker.user) == (id, message.sender);
        let paste = self.assistant.paste.take_if(is_theirs);
        let Some(Paste { order, asker, .. }) =
            paste.filter(|it| is_text && message.sent_at - it.asker.at <= SAME_MOMENT)
        else {
            return false;
        };
        let asker = Asker { at: message.sent_at, ..asker };
        self.expect_rest(id, order, &message.prompt, asker);
        if order == Order::Note {
            self.on_order(id, order, &message.prompt, asker);
        } else {
            self.say(id, "That was the rest of your long command, so I have not run it.".to_owned());
        }
        true
    }
}
