//! The user's own hand: a code or a hand-over that an errand waits for, and `/browser` and `/screenshot`.
//!
//! What the user sends for the page passes through here to the worker, and is in no effect that is stored.

use hometabs_proto::{
    card::Reply,
    handover::{Need, PageRequest, ToHandover},
    worker::Secret,
};

use super::{
    CARD_LIFE, CardEffect, CardState, ConversationId, Effect, ErrandFailure, Event, Message, Millis, Notice, Prompt,
    Request, Scheduler, Stage,
    chat::{Conversation, Errand},
    one_time_code::{self, Found},
};

/// A page request waits its turn as a request with these words, which no message can have, as they are commands.
const BROWSER: &str = "/browser ";
const SCREENSHOT: &str = "/screenshot ";
/// The answer that the model gets in place of a code.
const CODE_HELD: &str = "(A one-time code, which is held back. The agent can have it typed with enter_code.)";

#[derive(Debug, Clone, PartialEq)]
pub enum HandoverEvent {
    Requested(PageRequest, Box<Message>),
    /// From the person whom that card waits for.
    Heard {
        card: i64,
        input: Input,
    },
    /// The open question's answer is a code, which the model must not get.
    CodeHeld,
    Finished,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    Done,
    Cancel,
    Code(Secret),
    Move(Secret),
}

#[derive(Debug, Clone, PartialEq)]
pub enum HandoverEffect {
    Tell(ToHandover),
    /// This message was stored as a request, and has turned out to be a code.
    Erase {
        message_id: i64,
    },
}

impl Prompt {
    /// Why the errand ends if this gets no answer.
    pub(super) fn silence(&self) -> ErrandFailure {
        match self {
            Self::Handover(Need::Code { .. }) => ErrandFailure::NoCode,
            Self::Handover(Need::Wait { .. } | Need::Page(_)) => ErrandFailure::NotDone,
            _ => ErrandFailure::Unanswered,
        }
    }
}

impl ErrandFailure {
    pub fn is_silence(&self) -> bool {
        matches!(self, Self::Unanswered | Self::NoCode | Self::NotDone)
    }
}

pub(super) fn page_request_in(request: &Request) -> Option<PageRequest> {
    match request.prompt.strip_prefix(BROWSER) {
        Some(address) => Some(PageRequest::Browser { address: address.lines().next().unwrap_or_default().to_owned() }),
        None => request.prompt.starts_with(SCREENSHOT).then_some(PageRequest::Screenshot),
    }
}

impl Scheduler {
    /// The conversation whose model would get a code from this person as the answer to its question. Either the
    /// question asks for one, or the answer `is_sms` and says so itself.
    pub fn asks_for_code(&self, home: ConversationId, user: i64, is_sms: bool) -> Option<ConversationId> {
        let asks = |chat: &Conversation| {
            let question = chat.question().filter(|(_, asker)| *asker == user).map(|(waiting, _)| &waiting.prompt);
            matches!(question, Some(Prompt::Question { text, .. }) if is_sms || one_time_code::is_named_in(text))
        };
        let mut here = self.conversations.iter().filter(|(id, _)| id.home() == home && id.project.is_none());
        here.find(|(_, chat)| asks(chat)).map(|(id, _)| *id)
    }

    /// Whether an errand of this person's may be about to ask for a code. What is not `usual` for one counts only
    /// once the errand has taken a step. The answer to a question does not, nor the rest of a long paste.
    pub fn may_ask_for_code(&self, home: ConversationId, user: i64, usual: bool, now: Millis) -> bool {
        let here = || self.conversations.iter().filter(|(id, _)| id.home() == home);
        let asks = |chat: &Conversation| chat.question().is_some_and(|(_, asker)| asker == user);
        !here().any(|(_, chat)| asks(chat) || chat.queue.open_until(now).is_some())
            && here().any(|(id, chat)| id.project.is_none() && chat.may_ask_for_code(user, usual, now))
    }
}

impl Conversation {
    fn may_ask_for_code(&self, user: i64, usual: bool, now: Millis) -> bool {
        let is_own = |request: &Request| request.sender == user && request.is_for_model();
        // A card's id is the time at which it was made.
        let is_recent = |request: &Request| matches!(request.stage, Stage::CutOff { card } if now < card + CARD_LIFE);
        match &self.errand {
            Some(errand) => is_own(&errand.request) && (usual || self.snapshot().step.is_some()),
            None => {
                let cut_off = self.queue.last_cut_off().filter(|request| is_recent(request));
                usual && self.waiting(now).into_iter().chain(cut_off).any(is_own)
            }
        }
    }

    pub(super) fn on_handover(&mut self, event: HandoverEvent, now: Millis) {
        match event {
            HandoverEvent::Requested(asked, message) => self.on_page_request(asked, *message, now),
            HandoverEvent::Heard { card, input } => self.on_input(card, input, now),
            HandoverEvent::CodeHeld if self.question().is_some() => self.answer(CODE_HELD.to_owned(), Vec::new(), now),
            HandoverEvent::CodeHeld => {}
            // The model has heard nothing, so what it has yet to be told stays in the thread.
            HandoverEvent::Finished
                if self.errand.as_ref().is_some_and(|errand| page_request_in(&errand.request).is_some()) =>
            {
                self.requeue_unread();
                self.drop_errand();
                self.release_worker(now);
            }
            HandoverEvent::Finished => self.lose_worker(ErrandFailure::WorkerGarbled, now),
        }
    }

    fn on_page_request(&mut self, asked: PageRequest, message: Message, now: Millis) {
        let own = self.errand.as_ref().filter(|errand| errand.request.sender == message.sender);
        let is_fresh = now - message.sent_at <= super::STALE_AFTER;
        let prompt = match (&asked, own) {
            (PageRequest::Screenshot, _) if self.errand.is_some() => {
                return self.tell_handover(ToHandover::Interject(asked));
            }
            (PageRequest::Browser { .. }, Some(errand)) if errand.waiting.is_some() => {
                return self.say(Notice::AnswerFirst);
            }
            (PageRequest::Browser { .. }, Some(errand)) if is_fresh && page_request_in(&errand.request).is_none() => {
                return self.tell_handover(ToHandover::Interject(asked));
            }
            (PageRequest::Browser { address }, _) => format!("{BROWSER}{address}"),
            (PageRequest::Screenshot, _) => SCREENSHOT.to_owned(),
        };
        let summary = prompt.split(' ').next().unwrap_or_default().to_owned();
        self.queue.close();
        self.handle(Event::Message(Message { prompt, summary, ..message }), now);
        self.queue.close();
    }

    pub(super) fn run_page_request(&mut self, request: Request, asked: PageRequest, now: Millis) {
        self.effects.push(Effect::SaveRequest(request.clone()));
        self.tell_handover(ToHandover::Run(asked));
        self.errand = Some(Errand::new(request, now));
    }

    fn on_input(&mut self, card: i64, input: Input, now: Millis) {
        let Some(mut waiting) = self.stop_waiting(|waiting| waiting.card == card, now) else { return };
        let answered = CardState::Answered(String::new());
        match input {
            Input::Done => self.resolve(&waiting, answered, Reply::Done),
            Input::Cancel => self.resolve(&waiting, CardState::Denied, Reply::Denied),
            Input::Code(code) => {
                // An earlier copy may have been taken for a request.
                let found = Some(Found::Code(code.0.clone()));
                let is_copy = |request: &Request| one_time_code::find(&request.prompt) == found;
                while let Some(Request { message_id, .. }) = self.queue.take(is_copy, now, &mut self.effects) {
                    self.effects.push(Effect::Card(CardEffect::Handover(HandoverEffect::Erase { message_id })));
                }
                self.resolve(&waiting, answered, Reply::Code(code));
            }
            Input::Move(words) => {
                waiting.since = now;
                if let Some(errand) = &mut self.errand {
                    errand.waiting = Some(waiting);
                }
                self.tell_handover(ToHandover::Move(words));
            }
        }
    }

    fn tell_handover(&mut self, order: ToHandover) {
        self.effects.push(Effect::Card(CardEffect::Handover(HandoverEffect::Tell(order))));
    }
}
