//! `/remind`, `/cancelreminder` and `/timezone`.

use crate::{
    agenda::{Kind, Sort, State},
    conversation::{ConversationId, DAY, MINUTE, Millis},
    daemon::{Daemon, commands::Invocation, now},
    store::{AgendaWrite, Write},
    times::{when, zone},
    wording::agenda as words,
};

impl Daemon {
    pub fn on_remind(&mut self, &Invocation { id, argument, message, .. }: &Invocation) {
        // "In an hour" counts from when it was typed, though we were asleep. Telegram keeps a message for a day.
        let typed_at = Some(message.sent_at).filter(|at| (MINUTE..DAY).contains(&(now() - at)));
        let read = when::split(argument, &self.agenda.local(id.chat, typed_at.unwrap_or_else(now)));
        let set = read
            .map_err(|unclear| unclear.to_string())
            .and_then(|(at, text)| self.remind(id, message.sender, at, text));
        if let Err(problem) = set {
            self.say_usage(id, "remind", &problem);
        }
    }

    /// Gives what the chat has been told.
    pub(super) fn remind(&mut self, id: ConversationId, owner: i64, at: Millis, text: &str) -> Result<String, String> {
        self.check_new(id, Sort::Reminder, text)?;
        let entry = self.agenda.add(id, owner, text, at, Kind::Reminder);
        let confirmation = words::reminder_set(&entry, &self.local(id));
        self.say(id, confirmation.clone());
        Ok(confirmation.plain)
    }

    pub fn on_cancel_reminder(&mut self, &Invocation { id, argument, .. }: &Invocation) {
        let number = argument.trim_matches(['#', '.', '<', '>', ' ']).parse().ok();
        let entry = number.and_then(|number| self.agenda.get(id.chat, number));
        match entry.filter(|entry| entry.sort() == Sort::Reminder && entry.state == State::Active).cloned() {
            Some(entry) => {
                self.agenda.remove(entry.id);
                self.say(id, words::changed(&entry, "Cancelled."));
            }
            None => self.say_usage(id, "cancelreminder", "No waiting reminder has that number. /reminders lists them."),
        }
    }

    pub fn on_timezone(&mut self, &Invocation { id, argument, .. }: &Invocation) {
        if argument.is_empty() {
            self.say_usage(id, "timezone", &words::zone(&self.local(id)));
        } else if let Err(problem) = self.set_zone(id, argument) {
            self.say_usage(id, "timezone", &problem);
        }
    }

    /// Gives what the chat has been told.
    pub(super) fn set_zone(&mut self, id: ConversationId, typed: &str) -> Result<String, String> {
        let follows = typed.eq_ignore_ascii_case("auto");
        let zone = if follows { None } else { Some(zone::find(typed).ok_or(words::UNKNOWN_ZONE)?) };
        self.agenda.set_zone(id.chat, zone, now());
        let now = self.local(id);
        let name = (!follows).then(|| zone::name(&now));
        self.round.writes.push(Write::Agenda(AgendaWrite::Zone { chat: id.chat, name }));
        let told = format!("{} {}", words::zone(&now), words::AFTER_ZONE_CHANGE);
        self.say(id, told.clone());
        Ok(told)
    }
}
