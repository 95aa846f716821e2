//! The commands that the model may run for a user who asks in words. A change needs a tap, in every approval mode.

use hometabs_proto::card::{Card, Reply};

use crate::{
    conversation::Message,
    daemon::{
        Daemon,
        commands::Invocation,
        now,
        tools::{Answer, Call},
    },
    intake::{
        assistant::{caps, seconds, switch},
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
        match self.changes_a_setting(&command) {
            None => return refused,
            Some(_) if command.name == "usage" => return self.usage().map(Reply::Text),
            Some(true) if !call.approved => {
                let site = "Settings".to_owned();
                let card = Card { site, verb: "Run".to_owned(), object: line, ..Card::default() };
                return Ok(Reply::Confirm(Box::new(card)));
            }
            Some(_) => {}
        }
        let (id, message) = (call.id.home(), &Message::untyped(call.sender, line, "", now()));
        self.invoke(&command.name, &Invocation { id, argument: &command.argument, message, update: None });
        Ok(Reply::Text("Its answer is in the chat, with any buttons. You cannot see it.".to_owned()))
    }

    /// `None` if the model may not run it, or its argument is wrong.
    fn changes_a_setting(&self, command: &Command) -> Option<bool> {
        let is_right = match (&*command.name, &*command.argument) {
            ("usage" | "history" | "notes" | "search" | "clearnotes", _)
            | ("budget" | "agent" | "timeout" | "verbose", "") => {
                return Some(false);
            }
            ("budget", typed) => caps(typed).is_some(),
            ("agent", typed) => self.find_persona(typed).is_some(),
            ("fast", typed) => !typed.is_empty() && switch(typed, false).is_some(),
            ("timeout", typed) => seconds(typed).is_some(),
            ("verbose", typed) => Verbosity::parse(typed).is_some(),
            _ => false,
        };
        is_right.then_some(true)
    }
}
