//! The user's own hand: a code or a hand-over that an errand waits for, and `/browser` and `/screenshot`.
//!
//! What the user sends for the page passes through here to the worker, and is in no effect that is stored.

use hometabs_proto::{
    card::Reply,
    hand::{Need, ToHand, Wish},
    worker::Secret,
};

use super::{
    CARD_LIFE, CardEffect, CardState, ConversationId, Effect, Event, Message, Millis, Mishap, Notice, Prompt, Request,
    Scheduler, Stage,
    chat::{Conversation, Errand},
    code::{self, Found},
};

/// A wish waits its turn as a request with these words, which no message can have, as they are commands.
const BROWSER: &str = "/browser ";
const SCREENSHOT: &str = "/screenshot ";

#[derive(Debug, Clone, PartialEq)]
pub enum HandEvent {
    Wished(Wish, Box<Message>),
    /// From the person whom that card waits for.
    Heard {
        card: i64,
        input: Input,
    },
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
pub enum HandEffect {
    Tell(ToHand),
    /// This message was stored as a request, and has turned out to be a code.
    Erase {
        message_id: i64,
    },
}

impl Prompt {
    /// Why the errand ends if this gets no answer.
    pub(super) fn silence(&self) -> Mishap {
        match self {
            Self::Hand(Need::Code { .. }) => Mishap::NoCode,
            Self::Hand(Need::Wait { .. } | Need::Page(_)) => Mishap::NotDone,
            _ => Mishap::Unanswered,
        }
    }
}

impl Mishap {
    pub fn is_silence(&self) -> bool {
        matches!(self, Self::Unanswered | Self::NoCode | Self::NotDone)
    }
}

pub(super) fn wish_in(request: &Request) -> Option<Wish> {
    match request.prompt.strip_prefix(BROWSER) {
        Some(address) => Some(Wish::Browser { address: address.lines().next().unwrap_or_default().to_owned() }),
        None => request.prompt.starts_with(SCREENSHOT).then_some(Wish::Screenshot),
    }
}

impl Scheduler {
    /// Whether an errand of this person's may be about to ask for a code. What is not `usual` for one counts only
    /// once the errand has taken a step. The answer to a question never does, nor the rest of a long paste.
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

    pub(super) fn on_hand(&mut self, event: HandEvent, now: Millis) {
        match event {
            HandEvent::Wished(wish, message) => self.on_wish(wish, *message, now),
            HandEvent::Heard { card, input } => self.on_input(card, input, now),
            // The model has heard nothing, so what it has yet to be told stays in the thread.
            HandEvent::Finished if self.errand.as_ref().is_some_and(|errand| wish_in(&errand.request).is_some()) => {
                self.requeue_unread();
                self.drop_errand();
                self.release_worker(now);
            }
            HandEvent::Finished => self.lose_worker(Mishap::WorkerGarbled, now),
        }
    }

    fn on_wish(&mut self, wish: Wish, message: Message, now: Millis) {
        let own = self.errand.as_ref().filter(|errand| errand.request.sender == message.sender);
        let is_fresh = now - message.sent_at <= super::STALE_AFTER;
        let prompt = match (&wish, own) {
            (Wish::Screenshot, _) if self.errand.is_some() => return self.tell_hand(ToHand::Interject(wish)),
            (Wish::Browser { .. }, Some(errand)) if errand.waiting.is_some() => return self.say(Notice::AnswerFirst),
            (Wish::Browser { .. }, Some(errand)) if is_fresh && wish_in(&errand.request).is_none() => {
                return self.tell_hand(ToHand::Interject(wish));
            }
            (Wish::Browser { address }, _) => format!("{BROWSER}{address}"),
            (Wish::Screenshot, _) => SCREENSHOT.to_owned(),
        };
        let summary = prompt.split(' ').next().unwrap_or_default().to_owned();
        self.queue.close();
        self.handle(Event::Message(Message { prompt, summary, ..message }), now);
        self.queue.close();
    }

    pub(super) fn run_wish(&mut self, request: Request, wish: Wish, now: Millis) {
        self.effects.push(Effect::SaveRequest(request.clone()));
        self.tell_hand(ToHand::Run(wish));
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
                let is_copy = |request: &Request| code::find(&request.prompt) == found;
                while let Some(Request { message_id, .. }) = self.queue.take(is_copy, now, &mut self.effects) {
                    self.effects.push(Effect::Card(CardEffect::Hand(HandEffect::Erase { message_id })));
                }
                self.resolve(&waiting, answered, Reply::Code(code));
            }
            Input::Move(words) => {
                waiting.since = now;
                if let Some(errand) = &mut self.errand {
                    errand.waiting = Some(waiting);
                }
                self.tell_hand(ToHand::Move(words));
            }
        }
    }

    fn tell_hand(&mut self, order: ToHand) {
        self.effects.push(Effect::Card(CardEffect::Hand(HandEffect::Tell(order))));
    }
}
