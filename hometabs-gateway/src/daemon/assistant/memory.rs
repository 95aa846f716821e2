//! What a chat has the model keep in mind. It goes into the instructions, so every change is shown in the chat.

use hometabs_proto::{
    card::{Approval, Card, Reply},
    text::one_line,
};

use super::Done;
use crate::{
    approval,
    conversation::ConversationId,
    daemon::{
        Daemon,
        commands::Invocation,
        logged,
        tools::{Answer, Call},
    },
    intake::assistant::numbers,
    search::fold,
    store::assistant::{Change, Memory},
    wording::{
        assistant::{self, FACT_UNITS, around},
        lists::{FETCH, Page},
        sheet::visible,
    },
};

const MAX_FACTS: usize = 50;

impl Daemon {
    pub fn on_remember(&mut self, &Invocation { id, argument, .. }: &Invocation) {
        let done = self.remember(id, argument);
        if let Some(Err(why)) = self.or_say_unreadable(id, done) {
            self.say_usage(id, "remember", &why);
        }
    }

    pub fn on_forget(&mut self, &Invocation { id, argument, .. }: &Invocation) {
        let done = self.forget_typed(id, argument);
        if let Some(Err(why)) = self.or_say_unreadable(id, done) {
            self.say_usage(id, "forget", &why);
        }
    }

    fn remember(&mut self, id: ConversationId, typed: &str) -> Done<i64> {
        let admitted = admit(&self.store.memories(id.chat)?, typed);
        Ok(admitted.map(|(number, fact)| {
            self.say(id, around("Remembered: ", &fact, &format!("\n/forget {number} undoes that.")));
            self.change(Change::Remember { chat: id.chat, number, fact });
            number
        }))
    }

    /// All of them or none.
    fn forget_typed(&mut self, id: ConversationId, typed: &str) -> Done {
        let memories = self.store.memories(id.chat)?;
        let Some(numbers) = numbers(typed) else { return Ok(Err("Give the number that /memory shows.".to_owned())) };
        if let Some(problem) = numbers.iter().find_map(|number| find(&memories, *number).err()) {
            return Ok(Err(problem));
        }
        memories.iter().filter(|memory| numbers.contains(&memory.number)).for_each(|memory| self.forget(id, memory));
        Ok(Ok(()))
    }

    fn forget(&mut self, id: ConversationId, memory: &Memory) {
        self.say(id, around("Forgotten: ", &memory.fact, ""));
        self.change(Change::Forget { id: memory.id });
    }

    pub fn memory_page(&self, id: ConversationId, skip: u32) -> rusqlite::Result<Page> {
        Ok(assistant::memory(self.store.memories(id.chat)?.iter().skip(skip as usize).take(FETCH as usize)))
    }

    pub fn on_memory_pressed(&mut self, id: ConversationId, item: i64) -> Option<&'static str> {
        let memories = logged(self.store.memories(id.chat))?;
        self.forget(id, memories.iter().find(|memory| memory.id == item)?);
        Some("Forgotten.")
    }

    pub fn memory_tool(&mut self, call: &Call) -> Answer {
        let memories = self.store.memories(call.id.chat)?;
        let number = call.arguments["forget"].as_i64().or(call.text("forget").parse().ok());
        let wanted = match (call.text("remember"), number) {
            ("", Some(number)) => find(&memories, number).map(|memory| ("Forget", memory.fact.clone())),
            (fact, None) => admit(&memories, fact).map(|(_, fact)| ("Remember", fact)),
            (_, Some(_)) => Err("Give remember or forget, one to a call.".to_owned()),
        };
        let (verb, object) = match wanted {
            Ok(wanted) => wanted,
            Err(why) => return Ok(Reply::Refused(why)),
        };
        let mode = approval::in_force(self.approval, call.id);
        if !call.approved && (mode == Approval::All || (mode == Approval::Commits && call.has_read)) {
            let card = Card { site: "Memory".to_owned(), verb: verb.to_owned(), object, ..Card::default() };
            return Ok(Reply::Confirm(Box::new(card)));
        }
        let done = match number {
            Some(number) => self.forget_typed(call.id, &number.to_string())?.map(|()| "Forgotten.".to_owned()),
            None => self.remember(call.id, &object)?.map(|number| format!("Remembered as number {number}.")),
        };
        Ok(done.map_or_else(Reply::Refused, Reply::Text))
    }
}

/// The new fact's number, and the fact on one line with nothing invisible in it.
fn admit(memories: &[Memory], typed: &str) -> Result<(i64, String), String> {
    let fact = visible(&one_line(typed));
    if !(1..=FACT_UNITS).contains(&fact.encode_utf16().count()) {
        return Err(format!("A fact has 1 to {FACT_UNITS} characters. Anything longer belongs in a note."));
    }
    if let Some(same) = memories.iter().find(|memory| fold(&memory.fact) == fold(&fact)) {
        return Err(format!("That is in my memory already, as number {}.", same.number));
    }
    if memories.len() >= MAX_FACTS {
        return Err(format!("My memory is full, with {MAX_FACTS} facts. Forget one first; /memory lists them."));
    }
    Ok((memories.last().map_or(1, |last| last.number + 1), fact))
}

fn find(memories: &[Memory], number: i64) -> Result<&Memory, String> {
    let found = memories.iter().find(|memory| memory.number == number);
    found.ok_or_else(|| format!("My memory has no number {number}; /memory lists them."))
}
