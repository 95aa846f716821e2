//! One random history: users, Telegram, workers and the clock misbehave for a while, and then all must come to rest.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use hometabs_proto::{
    card::{Outcome, Performed},
    worker::{Bookmark, Failure, Repair},
};
use uuid::Uuid;

use super::gateway::{Gateway, Phase};
use crate::conversation::{
    Button, CardEvent, ConversationId, ErrandFailure, Event, MAX_QUEUED, MAX_WORKERS, MINUTE, Message, Millis, Pick,
    Prompt, SECOND, STALE_AFTER, Shape, Step, Tap,
};

const CHATS: usize = MAX_WORKERS + 3;
const MAX_MOVES: usize = 300;
/// Far more than the longest queues need.
const MAX_CALM_MOVES: usize = 20_000;

pub struct History {
    seed: u64,
    rng: Rng,
    gateway: Gateway,
    chats: Vec<ConversationId>,
    /// What Telegram holds. It delivers these again until a round that has them is committed.
    updates: VecDeque<(ConversationId, Event)>,
    messages: i64,
}

impl History {
    /// Gives the ledger's counts.
    pub fn play(seed: u64) -> BTreeMap<&'static str, u64> {
        let mut rng = Rng::with_seed(seed);
        let count = if rng.bool() { CHATS } else { rng.usize(1..CHATS) };
        let chat = |index: i64| ConversationId::new(index / 2, (index % 2 == 1).then_some(7));
        let chats: Vec<_> = (0..).map(chat).take(count).collect();
        let gateway = Gateway::start(&chats[..rng.usize(..=count)]);
        let mut history = Self { seed, rng, gateway, chats, updates: VecDeque::new(), messages: 0 };
        for _ in 0..history.rng.usize(1..MAX_MOVES) {
            history.make_move();
        }
        history.come_to_rest();
        std::mem::take(&mut history.gateway.ledger.counts)
    }

    fn make_move(&mut self) {
        let chat = self.chats[self.rng.usize(..self.chats.len())];
        match self.rng.u32(..1000) {
            0..200 => self.write(chat),
            200 => (0..MAX_QUEUED + 20).for_each(|_| self.send(chat, Shape::Ordinary, 0)),
            201..215 => self.updates.push_back((chat, Event::Stop)),
            215..230 => self.updates.push_back((chat, Event::New)),
            230..280 => self.tap(),
            280..300 => self.tap_approval(),
            300..500 => self.poll(),
            500..830 => {
                (0..self.rng.usize(1..4)).for_each(|_| self.report());
                self.end_round();
            }
            830..940 => {
                let span = self.span();
                self.gateway.wait(span);
            }
            940..970 => {
                self.gateway.now += if self.rng.bool() { self.span() } else { -self.span() };
                // Any kind of event may be the first to meet the new time.
                match self.rng.u8(..3) {
                    0 => self.poll(),
                    1 => self.report(),
                    _ => {}
                }
                self.end_round();
            }
            970..980 => self.crash(),
            980..990 => {
                self.gateway.change_choice();
                self.end_round();
            }
            _ => {
                (self.gateway.hold, self.gateway.cannot_start) = (self.rng.u8(..4) == 0, self.rng.u8(..4) == 0);
                self.end_round();
            }
        }
    }

    /// From a moment to hours, and often just at the age at which a request is stale.
    fn span(&mut self) -> Millis {
        match self.rng.u8(..20) {
            0..6 => self.rng.i64(1..100),
            6..14 => self.rng.i64(1..4 * SECOND),
            14..17 => self.rng.i64(1..2 * MINUTE),
            17 => STALE_AFTER + self.rng.i64(-1..=1),
            18 => self.rng.i64(1..20 * MINUTE),
            _ => self.rng.i64(1..120 * MINUTE),
        }
    }

    /// One thing, which may come in several parts.
    fn write(&mut self, chat: ConversationId) {
        let age = if self.rng.u8(..5) == 0 { self.span() } else { 0 };
        let shape = match self.rng.u8(..10) {
            0 => Shape::NearLimit { full: self.rng.bool() },
            1 => Shape::Forward,
            2 => Shape::Album { group: self.rng.u8(..2).to_string(), forwarded: self.rng.bool() },
            _ => Shape::Ordinary,
        };
        let parts = if self.rng.u8(..4) == 0 { self.rng.usize(2..5) } else { 1 };
        (0..parts).for_each(|_| self.send(chat, shape.clone(), age));
    }

    fn send(&mut self, chat: ConversationId, shape: Shape, age: Millis) {
        self.messages += 1;
        let prompt = format!("<{}>", self.messages);
        let summary = if self.rng.u8(..12) == 0 { String::new() } else { prompt.clone() };
        let (sender, sent_at) = (i64::from(self.rng.u8(..20) == 0), self.gateway.now - age);
        let message = Message { id: self.messages, sender, sent_at, prompt, summary, shape, files: Vec::new() };
        self.updates.push_back((chat, Event::Message(message)));
    }

    /// On a live card, on any card ever shown or on a Stop button, and now and then twice.
    fn tap(&mut self) {
        let ledger = &self.gateway.ledger;
        let card = match self.rng.u8(..6) {
            0 => {
                let recent = &ledger.stop_buttons[ledger.stop_buttons.len().saturating_sub(10)..];
                let press = |errand| Event::Pressed(Button::Stop { errand }, Tap::default());
                return self.updates.extend(self.rng.choice(recent).map(|(chat, errand)| (*chat, press(*errand))));
            }
            1 | 2 => self.rng.choice(0..ledger.cards.len()),
            _ => self.rng.choice(ledger.open_requests().flatten().collect::<Vec<_>>()),
        };
        for _ in 0..if self.rng.u8(..4) == 0 { 2 } else { 1 } {
            card.into_iter().for_each(|card| self.tap_on(card));
        }
    }

    /// On one of the last cards, mostly by the usual sender, and now and then twice.
    fn tap_approval(&mut self) {
        let cards = &self.gateway.ledger.journal.cards;
        let Some(&(chat, card)) = self.rng.choice(&cards[cards.len().saturating_sub(3)..]) else { return };
        for _ in 0..self.rng.usize(1..3) {
            let pick = [Pick::Approve, Pick::Approve, Pick::Deny, Pick::Grant, Pick::Option(0)][self.rng.usize(..5)];
            let tap = Tap { user: i64::from(self.rng.u8(..5) == 0), ..Tap::default() };
            self.updates.push_back((chat, Event::Pressed(Button::Card { card, pick }, tap)));
        }
    }

    fn tap_on(&mut self, message: usize) {
        let (chat, card) = self.gateway.ledger.cards[message];
        let button = if self.rng.u8(..4) == 0 { Button::Decline { card } } else { Button::Accept { card } };
        let tap = Tap { message_id: message.try_into().unwrap(), ..Tap::default() };
        self.updates.push_back((chat, Event::Pressed(button, tap)));
    }

    fn poll(&mut self) {
        let count = if self.rng.u8(..4) == 0 { self.rng.usize(..=self.updates.len()) } else { self.updates.len() };
        self.deliver(count);
        if self.end_round() {
            self.updates.drain(..count);
        }
    }

    fn deliver(&mut self, count: usize) {
        self.updates.iter().take(count).for_each(|(chat, event)| self.gateway.handle(*chat, event.clone()));
        self.gateway.polled(count < self.updates.len());
    }

    /// Some worker says something, mostly what it should.
    fn report(&mut self) {
        let Some((&chat, worker)) = self.rng.choice(&self.gateway.workers) else { return };
        let event = match (worker.phase, self.rng.u8(..40)) {
            (_, 0) => Event::WorkerLost(ErrandFailure::WorkerCrashed),
            (_, 1) => Event::WorkerLost(ErrandFailure::Reported(Failure::CliCrashed)),
            (Phase::Starting | Phase::Busy, 2) => Event::WorkerLost(ErrandFailure::Reported(Failure::Unauthorized)),
            (Phase::Starting, 3) => Event::WorkerReady { browser_problem: Some("it is closed".to_owned()) },
            (Phase::Busy, 20..27) => {
                Event::Card(CardEvent::Asked { number: 1, prompt: Prompt::Approval(Box::default()) })
            }
            (Phase::Busy, 27) => Event::Card(CardEvent::Withdrawn { number: 1 }),
            (Phase::Busy, 28) => {
                let outcome = Outcome { result: Performed::Done, detail: String::new(), screenshot: None };
                Event::Card(CardEvent::Finished { number: 1, outcome })
            }
            (Phase::Starting | Phase::Ready, 4) | (Phase::Busy, 29..) => answered(),
            (Phase::Starting, _) | (_, 5) => Event::WorkerReady { browser_problem: None },
            (Phase::Ready, _) => return,
            (Phase::Busy, 6..9) => Event::Failed(Failure::Overloaded),
            (Phase::Busy, 9) => Event::Repaired(Repair::Rewound),
            (Phase::Busy, 10..15) => {
                let session = Uuid::from_u128(self.rng.u128(..));
                Event::Bookmark(Bookmark { session, last_good: None, rewind: false, weight: 1 })
            }
            (Phase::Busy, number) => Event::Step(Step { number: number.into(), what: String::new() }),
        };
        self.gateway.handle(chat, event);
    }

    /// Tells whether the round was committed.
    fn end_round(&mut self) -> bool {
        self.gateway.advance();
        let luck = self.rng.u8(..200);
        if luck < 2 {
            self.crash();
            return false;
        }
        if luck == 2 {
            self.gateway.stall();
        }
        self.gateway.commit();
        self.gateway.finish_round();
        if luck == 3 {
            self.crash();
        }
        true
    }

    fn crash(&mut self) {
        // The clock may be set back meanwhile.
        let downtime = if self.rng.u8(..8) == 0 { -self.span() } else { self.span() };
        self.gateway.crash(downtime);
        self.end_round();
    }

    /// With nothing going wrong any more, every request ends, every worker exits and no timer is left.
    fn come_to_rest(&mut self) {
        (self.gateway.hold, self.gateway.cannot_start) = (false, false);
        for _ in 0..MAX_CALM_MOVES {
            self.deliver(self.updates.len());
            self.updates.clear();
            self.gateway.finish_round();
            let working = self.gateway.workers.iter().find(|(_, worker)| worker.phase != Phase::Ready);
            let cards: BTreeSet<_> = self.gateway.ledger.open_requests().collect();
            match (working.map(|(chat, worker)| (*chat, worker.phase)), self.gateway.wake_at()) {
                (Some((chat, Phase::Busy)), _) => self.gateway.handle(chat, answered()),
                (Some((chat, _)), _) => self.gateway.handle(chat, Event::WorkerReady { browser_problem: None }),
                (None, due) if cards.contains(&None) => {
                    let wait = due.map(|at| at - self.gateway.now).filter(|wait| *wait <= MINUTE);
                    self.gateway.wait(wait.expect("a request in line is not left waiting"));
                }
                (None, _) if !cards.is_empty() => cards.into_iter().flatten().for_each(|card| self.tap_on(card)),
                (None, Some(due)) => self.gateway.wait(due - self.gateway.now),
                (None, None) => return assert!(self.gateway.workers.is_empty(), "a worker stays for ever"),
            }
        }
        panic!("the history does not come to rest");
    }
}

pub fn answered() -> Event {
    Event::Answered { markdown: "Done.".to_owned(), screenshots: Vec::new() }
}

impl Drop for History {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("To repeat this: SIMULATION_SEED={} SIMULATION_HISTORIES=1", self.seed);
        }
    }
}
