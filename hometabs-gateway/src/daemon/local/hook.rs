//! Cards for a Claude Code in a terminal. They belong to no errand: each waits as long as its hook stays connected.
//!
//! They go through the same outbox and journal as the others. Their numbers are negative, which no conversation's are.

use std::{collections::BTreeMap, future::poll_fn, task::Poll};

use hometabs_proto::{
    card::{Card, Outcome as ActionOutcome, Performed},
    control::ControlReply,
    terminal::{HookOrder, HookReply},
};
use tokio::sync::oneshot;

use crate::{
    conversation::{Button, CardEffect, CardEvent, CardState, ConversationId, Event, Outcome, Pick, Prompt},
    daemon::{Daemon, effects::Act, logged, now},
    store::{Preference, Write},
    wording::{cards, terminal as wording},
};

const MAX_WAITING: usize = 20;

#[derive(Default)]
pub struct Terminals {
    waiting: BTreeMap<i64, Waiting>,
    last_card: i64,
}

struct Waiting {
    user: i64,
    action: Box<Card>,
    hook: oneshot::Sender<ControlReply>,
}

impl Terminals {
    /// Gives a card whose hook has hung up.
    pub async fn abandoned(&mut self) -> i64 {
        poll_fn(|context| {
            let mut all = self.waiting.iter_mut();
            all.find_map(|(card, it)| it.hook.poll_closed(context).is_ready().then_some(*card))
                .map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

impl Daemon {
    pub fn on_hook(&mut self, order: HookOrder, hook: oneshot::Sender<ControlReply>) {
        let reply = match order {
            HookOrder::Ask { .. } if !self.asks_for_terminals() => HookReply::Off,
            HookOrder::Ask { user, card } => match self.addressee_of_hook(user) {
                Ok(user) => return self.open_terminal_card(Waiting { user, action: card, hook }),
                Err(why) => HookReply::Unanswered { why: why.to_owned() },
            },
            HookOrder::List => {
                let all = self.terminals.waiting.iter().rev();
                HookReply::Waiting(all.map(|(card, waiting)| (*card, cards::in_full(&waiting.action))).collect())
            }
            HookOrder::Answer { card, allow } => {
                let verdict = self.resolve_terminal_card(card, if allow { Pick::Approve } else { Pick::Deny });
                return self.round.acts.push(Act::Reply(hook, ControlReply::Hook(verdict)));
            }
        };
        let _ = hook.send(ControlReply::Hook(reply));
    }

    fn addressee_of_hook(&self, named: Option<i64>) -> Result<i64, &'static str> {
        match self.settings.addressee(named) {
            None => Err("it does not know whom to ask. Run: hometabs hook install --user ID"),
            Some(_) if self.storage_problem.is_some() => Err("it cannot write its database"),
            Some(_) if self.terminals.waiting.len() >= MAX_WAITING => Err("too many requests are waiting"),
            Some(_) if !self.health.borrow().healthy => Err("it cannot reach Telegram"),
            Some(user) => Ok(user),
        }
    }

    fn open_terminal_card(&mut self, mut waiting: Waiting) {
        // A terminal may be working on our own settings, and a card's file and receipt are kept as they are.
        for text in [&mut waiting.action.code, &mut waiting.action.intent] {
            *text = text.take().map(|text| self.settings.scrubber.scrub(text));
        }
        let card = (-now()).min(self.terminals.last_card - 1);
        self.terminals.last_card = card;
        let prompt = Prompt::Approval(waiting.action.clone());
        self.absorb_card(ConversationId::new(waiting.user, None), CardEffect::Open { card, prompt });
        self.terminals.waiting.insert(card, waiting);
    }

    /// Gives the event back unless it is about a terminal's card.
    pub fn follow_terminals(&mut self, id: ConversationId, event: Event) -> Option<Event> {
        match event {
            Event::Pressed(Button::Card { card: card @ ..0, pick }, tap) => {
                let outcome = match self.terminals.waiting.get(&card).map(|waiting| waiting.user == tap.user) {
                    None => Outcome::Closed,
                    Some(false) => Outcome::NotYours,
                    Some(true) => match self.resolve_terminal_card(card, pick) {
                        HookReply::Allowed => Outcome::Approved,
                        HookReply::Denied => Outcome::Denied,
                        _ => Outcome::Answered,
                    },
                };
                self.settle(id.chat, tap, outcome);
            }
            Event::Card(CardEvent::Undelivered { card: card @ ..0 }) => self.leave_to_terminal(card),
            Event::Card(CardEvent::LeftOpen { card: card @ ..0, .. }) => {
                self.mark_card(id, card, wording::left_to_terminal(), true);
            }
            event => return Some(event),
        }
        None
    }

    pub fn leave_to_terminal(&mut self, card: i64) {
        self.resolve_terminal_card(card, Pick::Grant);
    }

    /// Anything but Approve and Deny leaves the question to the terminal.
    fn resolve_terminal_card(&mut self, card: i64, pick: Pick) -> HookReply {
        let unanswered = HookReply::Unanswered { why: "the card was not answered".to_owned() };
        let Some(Waiting { user, action, hook }) = self.terminals.waiting.remove(&card) else { return unanswered };
        let id = ConversationId::new(user, None);
        let (verdict, footer) = match pick {
            _ if hook.is_closed() => (unanswered, wording::left_to_terminal()),
            Pick::Approve => {
                let outcome =
                    ActionOutcome { result: Performed::Done, detail: wording::TOLD.to_owned(), screenshot: None };
                self.absorb_card(id, CardEffect::Journal { card, user, action });
                self.absorb_card(id, CardEffect::Record { card, outcome });
                (HookReply::Allowed, cards::state(&CardState::Approved))
            }
            Pick::Deny => (HookReply::Denied, cards::state(&CardState::Denied)),
            _ => (unanswered, wording::left_to_terminal()),
        };
        self.mark_card(id, card, footer, true);
        self.round.acts.push(Act::Reply(hook, ControlReply::Hook(verdict.clone())));
        verdict
    }

    fn asks_for_terminals(&self) -> bool {
        logged(self.store.preference(Preference::Terminals)).flatten().is_none_or(|choice| choice != "off")
    }

    /// `/approval telegram` and `/approval terminal`. Gives whether the argument was one of those.
    pub fn switch_terminals(&mut self, id: ConversationId, argument: &str) -> bool {
        let on = match argument.to_lowercase().as_str() {
            "telegram" => false,
            "terminal" | "terminals" => true,
            _ => return false,
        };
        self.round.writes.push(Write::Preference(Preference::Terminals, if on { "on" } else { "off" }.to_owned()));
        self.stage();
        if !on {
            self.terminals
                .waiting
                .keys()
                .copied()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|it| self.leave_to_terminal(it));
        }
        self.say(id, wording::switched(on).to_owned());
        true
    }
}
