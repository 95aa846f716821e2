//! A chat's notes. The model sees one only when it searches, and cannot delete any.

use hometabs_proto::card::Reply;

use crate::{
    conversation::{ConversationId, Outcome, Tap},
    daemon::{
        Daemon,
        commands::Invocation,
        logged, now,
        tools::{Answer, Call},
    },
    markup::MESSAGE_LIMIT,
    store::assistant::Change,
    telegram::courier::AfterTap,
    wording::{
        assistant::{self, around},
        lists::{FETCH, Page},
    },
};

impl Daemon {
    pub fn on_note(&mut self, &Invocation { id, argument, .. }: &Invocation) {
        self.note(id, argument).unwrap_or_else(|why| self.say_usage(id, "note", &why));
    }

    fn note(&mut self, id: ConversationId, text: &str) -> Result<(), String> {
        if text.encode_utf16().count() > MESSAGE_LIMIT {
            return Err(format!("A note has at most {MESSAGE_LIMIT} characters."));
        }
        self.change(Change::Note { chat: id.chat, at: now(), text: text.to_owned() });
        self.say(id, around("Noted: ", text, ""));
        Ok(())
    }

    pub fn notes_page(&self, id: ConversationId, words: &str, skip: u32) -> rusqlite::Result<Page> {
        Ok(assistant::notes(&self.store.notes(id.chat, words, skip, FETCH)?, !words.is_empty(), &self.local(id)))
    }

    pub fn show_note(&mut self, id: ConversationId, note: i64) -> Option<&'static str> {
        self.say(id, assistant::whole_note(&logged(self.store.note(id.chat, note))??));
        Some("")
    }

    pub fn on_clear_notes(&mut self, &Invocation { id, .. }: &Invocation) {
        let asked = self.ask_to_clear_notes(id);
        self.or_say_unreadable(id, asked);
    }

    fn ask_to_clear_notes(&mut self, id: ConversationId) -> rusqlite::Result<()> {
        let text = match self.store.notes(id.chat, "", 0, 1)?.pop() {
            Some(newest) => assistant::confirm_clearing(self.store.count_notes(id.chat, 0, newest.id)?, newest.id),
            None => "There are no notes to delete.".to_owned().into(),
        };
        self.say(id, text);
        Ok(())
    }

    pub fn delete_notes(&mut self, id: ConversationId, first: i64, last: i64, tap: Tap) {
        let Some(count) = logged(self.store.count_notes(id.chat, first, last)).filter(|count| *count > 0) else {
            return self.settle(id.chat, tap, Outcome::Expired);
        };
        self.change(Change::DeleteNotes { chat: id.chat, first, last });
        let after = AfterTap::Replace(assistant::deleted_notes(count));
        self.answer_tap(id.chat, tap, "", after);
    }

    pub fn keep_notes(&mut self, id: ConversationId, tap: Tap) {
        let after = AfterTap::Replace("I have kept your notes.".to_owned());
        self.answer_tap(id.chat, tap, "", after);
    }

    pub fn notes_tool(&mut self, call: &Call) -> Answer {
        if call.text("add").is_empty() {
            let found = self.store.notes(call.id.chat, call.text("words"), 0, FETCH)?;
            return Ok(Reply::Text(assistant::notes_for_model(&found, &self.local(call.id))));
        }
        Ok(self.note(call.id, call.text("add")).map_or_else(Reply::Refused, |()| Reply::Text("Noted.".to_owned())))
    }
}
