//! The commands that the model may run for a user who asks in words. A change needs a tap, in every approval mode.

use hometabs_proto::card::{Card, Reply};

use crate::{
    conversation::Asker,
    daemon::{
        Daemon, now,
        tools::{Answer, Call},
    },
    intake::{
        assistant::{Order, caps, seconds, switch},
        command::{self, Command, Parsed},
    },
    live_status::Verbosity,
};

/// A card shows this much in full.
const MAX_LINE_BYTES: usize = 200;

impl Daemon {
    pub fn command_tool(&mut self, call: &Call) -> Answer {
        let line = format!("/{}", call.text("line").trim_start_matches('/'));
        let refused = Ok(Reply::Refused("That is not one of the listed commands, in the listed form.".to_owned()));
        let Some(Parsed::Ours(command)) = command::parse(&line, "").filter(|_| line.len() <= MAX_LINE_BYTES) else {
            return refused;
        };
        match (self.changes_a_setting(&command), command) {
            (None, _) => return refused,
            (_, Command::Assistant(Order::Usage, _)) => return self.usage().map(Reply::Text),
            (Some(true), _) if !call.approved => {
                let site = "Settings".to_owned();
                let card = Card { site, verb: "Run".to_owned(), object: line, ..Card::default() };
                return Ok(Reply::Confirm(Box::new(card)));
            }
            (_, Command::Assistant(order, typed)) => {
                self.obey(call.id.home(), order, &typed, Asker { user: call.sender, at: now() })?;
            }
            (_, Command::Verbose(typed)) => self.on_verbose_command(call.id.home(), &typed),
            _ => return refused,
        }
        Ok(Reply::Text("Its answer is in the chat, with any buttons. You cannot see it.".to_owned()))
    }

    /// `None` if the model may not run it, or its argument is wrong.
    fn changes_a_setting(&self, command: &Command) -> Option<bool> {
        let is_right = match command {
            Command::Assistant(Order::Usage | Order::History | Order::Notes | Order::ClearNotes, _) => {
                return Some(false);
            }
            Command::Assistant(Order::Budget | Order::Agent | Order::Timeout, typed) | Command::Verbose(typed)
                if typed.is_empty() =>
            {
                return Some(false);
            }
            Command::Assistant(Order::Budget, typed) => caps(typed).is_some(),
            Command::Assistant(Order::Agent, typed) => self.find_persona(typed).is_some(),
            Command::Assistant(Order::Fast, typed) => !typed.is_empty() && switch(typed, false).is_some(),
            Command::Assistant(Order::Timeout, typed) => seconds(typed).is_some(),
            Command::Verbose(typed) => Verbosity::parse(typed).is_some(),
            _ => false,
        };
        is_right.then_some(true)
    }
}
