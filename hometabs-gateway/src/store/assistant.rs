//! Memory, notes, earlier requests, spending and personas.

use hometabs_proto::worker::Spent;
use rusqlite::{Connection, Result, Row, params};

use super::{Store, from_columns, index, topic_column, write::run};
use crate::{
    conversation::{ConversationId, Files, Millis, Request, Stage},
    search,
};

#[derive(Debug)]
pub enum Change {
    Remember { chat: i64, number: i64, fact: String },
    Forget { id: i64 },
    Note { chat: i64, at: Millis, text: String },
    DeleteNotes { chat: i64, first: i64, last: i64 },
    Asked(ConversationId, Box<Request>),
    Amended { id: ConversationId, request: i64, added: String, files: Files },
    DeleteAsked(ConversationId, i64),
    Spent { day: String, spent: Spent },
    PastCap(ConversationId, i64),
    Persona { chat: i64, name: String },
}

pub struct Memory {
    pub id: i64,
    pub number: i64,
    pub fact: String,
}

pub struct Note {
    pub id: i64,
    pub at: Millis,
    pub text: String,
}

pub struct Day {
    /// As `2027-01-31`.
    pub date: String,
    pub input: i64,
    pub cached: i64,
    pub output: i64,
    pub cost: i64,
}

impl Store {
    pub fn memories(&self, chat: i64) -> Result<Vec<Memory>> {
        self.all("SELECT id, number, fact FROM memories WHERE chat = ? ORDER BY number", [chat], |row| {
            Ok(Memory { id: row.get(0)?, number: row.get(1)?, fact: row.get(2)? })
        })
    }

    pub fn notes(&self, chat: i64, words: &str, skip: u32, limit: u32) -> Result<Vec<Note>> {
        self.search("notes", Some(chat), words, (skip, limit), note)
    }

    pub fn note(&self, chat: i64, id: i64) -> Result<Option<Note>> {
        Ok(self.all("SELECT * FROM notes WHERE (chat, id) = (?, ?)", [chat, id], note)?.pop())
    }

    pub fn count_notes(&self, chat: i64, first: i64, last: i64) -> Result<u32> {
        let sql = "SELECT count(*) FROM notes WHERE chat = ? AND id BETWEEN ? AND ?";
        self.connection.prepare_cached(sql)?.query_row([chat, first, last], |row| row.get(0))
    }

    /// Newest first, from the id `from` down. They have no sender: whoever asks again is that.
    pub fn history(&self, id: ConversationId, from: i64, skip: u32, limit: u32) -> Result<Vec<Request>> {
        let sql = "SELECT * FROM history WHERE (chat, topic) = (?, ?) AND id <= ? ORDER BY id DESC LIMIT ? OFFSET ?";
        self.all(sql, params![id.chat, topic_column(id), from, limit, skip], |row| {
            Ok(Request {
                id: row.get("id")?,
                sender: 0,
                message_id: row.get("message_id")?,
                asked_at: row.get("asked_at")?,
                prompt: row.get("prompt")?,
                summary: row.get("summary")?,
                continued: false,
                stage: Stage::Queued,
                parts: Vec::new(),
                files: serde_json::from_str(row.get_ref("files")?.as_str()?).unwrap_or_default(),
            })
        })
    }

    /// Newest first.
    pub fn spending(&self, since: &str) -> Result<Vec<Day>> {
        self.all("SELECT * FROM spending WHERE day >= ? ORDER BY day DESC", [since], |row| {
            Ok(Day {
                date: row.get(0)?,
                input: row.get(1)?,
                cached: row.get(2)?,
                output: row.get(3)?,
                cost: row.get(4)?,
            })
        })
    }

    pub fn past_cap(&self) -> Result<Vec<(ConversationId, i64)>> {
        self.all("SELECT * FROM past_cap", [], |row| Ok((from_columns(row.get(0)?, row.get(1)?), row.get(2)?)))
    }

    pub fn persona(&self, chat: i64) -> Result<Option<String>> {
        Ok(self.all("SELECT name FROM personas WHERE chat = ?", [chat], |row| row.get(0))?.pop())
    }
}

fn note(row: &Row) -> Result<Note> {
    Ok(Note { id: row.get("id")?, at: row.get("noted_at")?, text: row.get("text")? })
}

pub fn apply(db: &Connection, change: &Change) -> Result<()> {
    match change {
        Change::Remember { chat, number, fact } => {
            run(db, "INSERT INTO memories VALUES (NULL, ?, ?, ?)", params![chat, number, fact])
        }
        Change::Forget { id } => run(db, "DELETE FROM memories WHERE id = ?", [id]),
        Change::Note { chat, at, text } => {
            let words = search::fold(text);
            run(db, "INSERT INTO notes VALUES (NULL, ?, ?, ?, ?)", params![chat, at, text, words])?;
            index::update(db, "notes", db.last_insert_rowid(), *chat, &words)
        }
        Change::DeleteNotes { chat, first, last } => {
            let notes = "FROM notes WHERE chat = ? AND id BETWEEN ? AND ?";
            let others = "SELECT 1 FROM notes WHERE NOT (chat = ? AND id BETWEEN ? AND ?)";
            if db.prepare_cached(others)?.exists([chat, first, last])? {
                run(db, &format!("DELETE FROM notes_index WHERE rowid IN (SELECT id {notes})"), [chat, first, last])?;
            } else {
                // Far quicker than marking each row as deleted.
                run(db, "INSERT INTO notes_index (notes_index) VALUES ('delete-all')", [])?;
            }
            run(db, &format!("DELETE {notes}"), [chat, first, last])?;
            run(db, "DELETE FROM searches WHERE chat = ?1 AND ?2 < ?3", [chat, first, last])
        }
        Change::Asked(id, request) => {
            let Request { id: number, message_id, asked_at, summary, files, prompt, .. } = &**request;
            let files = serde_json::json!(files).to_string();
            run(
                db,
                "REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                params![id.chat, topic_column(*id), number, message_id, asked_at, summary, files, prompt],
            )
        }
        Change::Amended { id, request, added, files } => run(
            db,
            "UPDATE history SET prompt = prompt || ?, files = ? WHERE (chat, topic, id) = (?, ?, ?)",
            params![added, serde_json::json!(files).to_string(), id.chat, topic_column(*id), request],
        ),
        Change::DeleteAsked(id, request) => {
            run(db, "DELETE FROM history WHERE (chat, topic, id) = (?, ?, ?)", [id.chat, topic_column(*id), *request])
        }
        Change::Spent { day, spent } => run(
            db,
            "INSERT INTO spending VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE
             SET (input, cached, output, cost) = (input + ?2, cached + ?3, output + ?4, cost + ?5)",
            params![day, spent.input, spent.cached, spent.output, spent.cost],
        ),
        Change::PastCap(id, request) => {
            run(db, "REPLACE INTO past_cap VALUES (?, ?, ?)", [id.chat, topic_column(*id), *request])
        }
        Change::Persona { chat, name } => run(db, "REPLACE INTO personas VALUES (?, ?)", params![chat, name]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Write;

    fn store_with(notes: &[&str]) -> Store {
        let mut store = Store::open(":memory:".as_ref()).unwrap();
        let note = |chat, text: &str| Write::Assistant(Change::Note { chat, at: 0, text: text.to_owned() });
        store.commit(&notes.iter().flat_map(|text| [note(-1, text), note(1, text)]).collect::<Vec<_>>()).unwrap();
        store
    }

    fn found(store: &Store, words: &str) -> Vec<String> {
        store.notes(-1, words, 0, 1000).unwrap().into_iter().map(|note| note.text).collect()
    }

    #[test]
    fn words_are_found_in_any_case_and_script_and_punctuation_is_text() {
        let cases: [(&str, &[&str]); 9] = [
            ("Счёт за ВОДУ", &["счет", "воду СЧЁТ"]),
            ("水道の請求書を払う", &["請求", "う", "請求書"]),
            ("Café in der Straße", &["CAFE", "cafe\u{301}", "strasse"]),
            ("ΟΔΟΣ İstanbul", &["οδός", "ISTANBUL"]),
            ("C++ is 100% \"OR\" NEAR(x*)", &["c++", "%", "\"or\"", "NEAR(", "*"]),
            ("Ana’s 🔑 under_mat", &["ana's", "🔑", "_"]),
            ("Łódź Tromsø Rech\u{ad}nung", &["lodz", "TROMSO", "rechnung"]),
            ("أَحْمَد שָׁלוֹם", &["احمد", "שלום"]),
            ("abcd bcde", &["bcd"]),
        ];
        let store = store_with(&cases.map(|(note, _)| note));
        for (note, queries) in cases {
            queries.iter().for_each(|words| assert_eq!(found(&store, words), [note], "{words}"));
        }
        for words in ["abcde", "c--", "счет cafe", "' OR 1=1 --", "\"\""] {
            assert_eq!(found(&store, words), [""; 0], "{words}");
        }
    }

    #[test]
    fn clearing_one_chats_notes_leaves_the_others_and_the_last_leaves_an_index_that_works() {
        let mut store = store_with(&["gas", "water"]);
        let clear = |chat| Write::Assistant(Change::DeleteNotes { chat, first: 0, last: 4 });
        store.commit(&[clear(1)]).unwrap();
        assert_eq!(found(&store, ""), ["water", "gas"]);
        store.commit(&[clear(-1), Write::Assistant(Change::Note { chat: -1, at: 0, text: "gasket".into() })]).unwrap();
        assert_eq!(found(&store, "gas"), ["gasket"]);
        store.check().unwrap();
    }

    #[test]
    fn the_index_finds_exactly_what_reading_every_note_would() {
        let mut rng = fastrand::Rng::with_seed(8);
        let letters: Vec<_> = "aAb1 \"*-ßİ水\u{301}\0\u{f0022}\u{f0100}".chars().collect();
        let mut text = |most| (0..rng.usize(1..most)).map(|_| letters[rng.usize(..letters.len())]).collect::<String>();
        let notes: Vec<_> = (0..60).map(|_| text(20)).collect();
        let store = store_with(&notes.iter().map(String::as_str).collect::<Vec<_>>());
        for words in (0..300).map(|_| text(6)) {
            let has_all =
                |note: &&String| search::fold(&words).split_whitespace().all(|word| search::fold(note).contains(word));
            assert_eq!(
                found(&store, &words),
                notes.iter().rev().filter(has_all).cloned().collect::<Vec<_>>(),
                "{words:?}"
            );
        }
    }
}
