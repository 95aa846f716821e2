//! Memory, notes and earlier requests. The model may have written them, so they are shown as foreign text.

use hometabs_proto::text::quote_lines;
use jiff::ZonedDateTime;
use teloxide::utils::html::escape;

use super::{
    counted,
    lists::{FETCH, Item, Page},
    sheet::Sheet,
};
use crate::{
    conversation::{Millis, Request},
    intake::buttons::{self, Press},
    store::assistant::{Memory, Note},
    telegram::outgoing::Text,
    times,
};

/// In UTF-16 units. A card and a list show this much, so no part of a fact is ever hidden.
pub const FACT_UNITS: usize = 300;
const EXCERPT_UNITS: usize = 250;
/// The CLI withholds a tool's result of over 25,000 tokens. The longest note fits.
const RESULT_BYTES: usize = 20_000;
pub const BUSY: &str = "I am still working here. Wait for that, or /stop it, and then ask again.";

/// Our words around foreign ones.
pub fn around(before: &str, foreign: &str, after: &str) -> Text {
    let mut sheet = Sheet::default();
    sheet.ours(before).foreign(foreign, FACT_UNITS).ours(after);
    sheet.text()
}

pub fn memory<'a>(memories: impl Iterator<Item = &'a Memory>) -> Page {
    let item = |memory: &Memory| {
        let mut body = Sheet::default();
        body.foreign(&memory.fact, FACT_UNITS);
        Item { id: memory.id, number: Some(memory.number), body, buttons: vec![("Forget", "forget")] }
    };
    Page {
        title: "What I keep in mind in this chat".to_owned(),
        empty: "My memory of this chat is empty. Add to it with /remember, or just tell me.".to_owned(),
        items: memories.map(item).collect(),
    }
}

pub fn notes(notes: &[Note], searched: bool, now: &ZonedDateTime) -> Page {
    let item = |note: &Note| Item {
        id: note.id,
        number: None,
        body: dated(note.at, &note.text, now),
        buttons: vec![("", "show")],
    };
    let empty = if searched { "No note has all of those words." } else { "No notes yet. Save one with /note." };
    Page {
        title: "Notes, newest first. Tap a number to see all of one, or to delete it.".to_owned(),
        empty: empty.to_owned(),
        items: notes.iter().map(item).collect(),
    }
}

pub fn whole_note(note: &Note) -> Text {
    let delete = buttons::key("Delete", &Press::DeleteNotes { first: note.id, last: note.id });
    let html = Some(format!("<pre>{}</pre>", escape(&note.text)));
    Text { html, keyboard: vec![vec![delete]], ..note.text.clone().into() }
}

/// The button names the newest note, so that none which comes after the question goes with the rest.
pub fn confirm_clearing(count: u32, last: i64) -> Text {
    let keys = [("Delete all", Press::DeleteNotes { first: 0, last }), ("Keep", Press::KeepNotes)];
    let keyboard = vec![keys.map(|(label, press)| buttons::key(label, &press)).into()];
    Text { keyboard, ..format!("Delete {} for good?", counted(count as usize, "note")).into() }
}

pub fn deleted_notes(count: u32) -> String {
    format!("Deleted {}.", counted(count as usize, "note"))
}

pub fn notes_for_model(notes: &[Note], now: &ZonedDateTime) -> String {
    let mut room = RESULT_BYTES;
    let fits = |text: &String| room.checked_sub(text.len()).inspect(|left| room = *left).is_some();
    let note = |note: &Note| format!("Note of {}:\n{}", times::short(note.at, now), quote_lines(&note.text));
    let mut shown: Vec<_> = notes.iter().take(FETCH as usize - 1).map(note).take_while(fits).collect();
    shown.extend(notes.is_empty().then(|| "No note matches.".to_owned()));
    shown.extend((shown.len() < notes.len()).then(|| "Older notes match too. Give more words.".to_owned()));
    shown.join("\n\n")
}

pub fn history(requests: &[Request], now: &ZonedDateTime) -> Page {
    let item = |request: &Request| {
        // What was quoted or attached comes first, in brackets.
        let words = if request.prompt.starts_with('[') { &request.summary } else { &request.prompt };
        let buttons = vec![("Run", "run"), ("Delete", "delete")];
        Item { id: request.id, number: None, body: dated(request.asked_at, words, now), buttons }
    };
    Page {
        title: "Earlier requests, newest first".to_owned(),
        empty: "No requests here yet.".to_owned(),
        items: requests.iter().map(item).collect(),
    }
}

fn dated(at: Millis, text: &str, now: &ZonedDateTime) -> Sheet {
    let beginning: String = text.chars().take(4 * EXCERPT_UNITS).collect();
    let mut sheet = Sheet::default();
    sheet.ours(&times::short(at, now)).ours("\n").foreign(&beginning, EXCERPT_UNITS);
    sheet
}

pub fn other_topics(working: usize) -> String {
    format!(
        "Still working in this chat: {}. /stop applies to the topic in which you send it.",
        counted(working, "other topic")
    )
}
