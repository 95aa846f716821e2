//! Counts what workers spend, and sets the caps that `conversation/budget.rs` keeps.

use hometabs_proto::worker::Spent;
use jiff::{ToSpan, ZonedDateTime};

use crate::{
    conversation::ConversationId,
    daemon::{Daemon, commands::Invocation, logged, now},
    intake::assistant::{Cap, caps},
    store::{Preference, Write, assistant::Change},
    times::zone,
    wording::{
        self,
        spending::{self, DAYS_SHOWN},
    },
};

const ERRAND_CENTS: u32 = 300;
const DAY_CENTS: u32 = 2000;
const NO_CAP: &str = "off";

impl Daemon {
    pub(super) fn restore_caps(&mut self) -> rusqlite::Result<()> {
        let stored = |cap, default| {
            self.store.preference(cap).map(|stored| match stored.as_deref() {
                Some(NO_CAP) => None,
                stored => Some(stored.and_then(|cents| cents.parse().ok()).unwrap_or(default)),
            })
        };
        self.scheduler.budget.errand = stored(Preference::ErrandCap, ERRAND_CENTS)?;
        self.scheduler.budget.day = stored(Preference::DayCap, DAY_CENTS)?;
        for (id, request) in self.store.past_cap()? {
            self.scheduler.conversation(id, now()).past_cap.insert(request);
        }
        Ok(())
    }

    /// Call it after each write of a request, which drops the mark.
    pub fn mark_past_cap(&mut self, id: ConversationId, request: i64) {
        if self.scheduler.is_past_cap(id, request) {
            self.change(Change::PastCap(id, request));
        }
    }

    /// Brings the budget up to the present day, and gives that day. No timer is needed: each round calls it.
    pub fn turn_day(&mut self) -> String {
        let today = self.spending_clock().date();
        let date = today.to_string();
        if self.assistant.day != Some(today)
            && let Some(days) = logged(self.store.spending(&date))
        {
            self.scheduler.budget.spent_today = days.iter().find(|day| day.date == date).map_or(0, |day| day.cost);
            self.assistant.day = Some(today);
        }
        date
    }

    pub fn on_spent(&mut self, id: ConversationId, spent: Spent) {
        let day = self.turn_day();
        self.change(Change::Spent { day, spent });
        self.scheduler.budget.spent_today += i64::from(spent.cost);
        self.scheduler.conversation(id, now()).spend(spent.cost.into());
    }

    pub fn on_budget(&mut self, &Invocation { id, argument: typed, .. }: &Invocation) {
        self.turn_day();
        if typed.is_empty() {
            return self.say_usage(id, "budget", &self.budget());
        }
        let Some(caps) = caps(typed) else { return self.say_usage(id, "budget", spending::WRONG_CAP) };
        for (cap, cents) in caps {
            let (preference, in_force) = match cap {
                Cap::Errand => (Preference::ErrandCap, &mut self.scheduler.budget.errand),
                Cap::Day => (Preference::DayCap, &mut self.scheduler.budget.day),
            };
            *in_force = cents;
            let stored = cents.map_or_else(|| NO_CAP.to_owned(), |cents| cents.to_string());
            self.round.writes.push(Write::Preference(preference, stored));
        }
        self.say(id, self.budget());
    }

    pub fn on_usage(&mut self, &Invocation { id, .. }: &Invocation) {
        let usage = self.usage();
        if let Some(usage) = self.or_say_unreadable(id, usage) {
            self.say(id, usage);
        }
    }

    pub(super) fn usage(&mut self) -> rusqlite::Result<String> {
        self.turn_day();
        let workers = self.scheduler.ids().filter_map(|id| self.children.pid(id)).count();
        let since = self.spending_clock().date().saturating_sub((DAYS_SHOWN - 1).days());
        Ok(format!(
            "{}\n{}\n\n{}\n\n{}",
            spending::gateway(self.started.elapsed(), workers),
            wording::approval::current(self.approval),
            self.budget(),
            spending::days(&self.store.spending(&since.to_string())?)
        ))
    }

    fn budget(&self) -> String {
        spending::budget(&self.scheduler.budget, &zone::name(&self.spending_clock()))
    }

    /// The day is one for the whole bot, so it can follow `/timezone` only where there is one user.
    fn spending_clock(&self) -> ZonedDateTime {
        let only = self.settings.addressee(None);
        only.map_or_else(ZonedDateTime::now, |user| self.local(ConversationId::new(user, None)))
    }
}
