//! The journal of approved actions, and the receipts that are read from it.

use hometabs_proto::card::{Card, Field, Outcome, Performed};
use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use serde::Serialize;

use super::{Store, index, topic_column, write::run};
use crate::{
    conversation::{ConversationId, Millis, action_name},
    search,
    telegram::outgoing::File,
};

/// Also the form in which `hometabs ctl receipts` exports it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Receipt {
    pub id: i64,
    pub chat_id: i64,
    pub approved_by: i64,
    #[serde(serialize_with = "as_timestamp")]
    pub approved_at: Millis,
    pub site: String,
    pub action: String,
    pub facts: Vec<(String, String)>,
    pub values: Vec<(String, String)>,
    pub code: Option<String>,
    pub agent_said: Option<String>,
    /// `done`, `not_done` or `unknown`.
    pub outcome: String,
    pub detail: String,
}

fn as_timestamp<S: serde::Serializer>(at: &Millis, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(&jiff::Timestamp::from_millisecond(*at).unwrap_or_default())
}

impl Store {
    /// Newest first. Each of `words` must be somewhere in a receipt, in any letter case.
    pub fn receipts(&self, chat: Option<i64>, words: &str, skip: u32, limit: u32) -> Result<Vec<Receipt>> {
        self.search("receipts", chat, words, (skip, limit), receipt)
    }

    pub fn receipt(&self, chat: i64, id: i64) -> Result<Option<Receipt>> {
        Ok(self.all("SELECT * FROM receipts WHERE chat = ? AND id = ?", [chat, id], receipt)?.pop())
    }

    /// The last time that this very action was approved and may have happened.
    pub fn same_receipt(&self, chat: i64, card: &Card) -> Result<Option<Receipt>> {
        let sql = "SELECT * FROM receipts WHERE (chat, site, object, verb, facts, fields) = (?, ?, ?, ?, ?, ?)
                   AND code IS ? AND outcome != 'not_done' ORDER BY id DESC LIMIT 1";
        let same = params![chat, card.site, card.object, card.verb, pairs(&card.facts), pairs(&card.values), card.code];
        Ok(self.all(sql, same, receipt)?.pop())
    }

    pub fn receipt_pictures(&self, id: i64) -> Result<Vec<File>> {
        self.files("SELECT name, bytes FROM receipt_pictures WHERE receipt = ? ORDER BY rowid", id)
    }
}

pub fn approve(db: &Connection, id: ConversationId, card: i64, user: i64, at: Millis, action: &Card) -> Result<()> {
    let Card { site, verb, object, facts, values, code, intent, screenshot, .. } = action;
    let fields = facts.iter().chain(values).flat_map(|field| [&field.name, &field.value]);
    let words: Vec<&str> =
        [site, verb, object].into_iter().chain(fields).chain(code).chain(intent).map(|word| &**word).collect();
    run(
        db,
        "INSERT INTO receipts (chat, topic, card, user, approved_at, site, verb, object, facts, fields, code, intent, words)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![id.chat, topic_column(id), card, user, at, site, verb, object, pairs(facts), pairs(values), code, intent, search::fold(&words.join("\n"))],
    )?;
    reindex(db, id, card)?;
    screenshot.iter().try_for_each(|picture| add_picture(db, id, card, &File::picture("before", picture)))
}

pub fn record(db: &Connection, id: ConversationId, card: i64, outcome: &Outcome) -> Result<()> {
    let result = match outcome.result {
        Performed::Done => "done",
        Performed::NotDone => "not_done",
        Performed::Unknown => "unknown",
    };
    run(
        db,
        "UPDATE receipts SET outcome = ?, detail = ?, words = words || char(10) || ? WHERE (chat, topic, card) = (?, ?, ?)",
        params![result, outcome.detail, search::fold(&outcome.detail), id.chat, topic_column(id), card],
    )?;
    reindex(db, id, card)?;
    outcome.screenshot.iter().try_for_each(|picture| add_picture(db, id, card, &File::picture("after", picture)))
}

fn reindex(db: &Connection, id: ConversationId, card: i64) -> Result<()> {
    let mut find = db.prepare_cached("SELECT id, words FROM receipts WHERE (chat, topic, card) = (?, ?, ?)")?;
    let found = find.query_row([id.chat, topic_column(id), card], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)));
    found.optional()?.map_or(Ok(()), |(receipt, words)| index::update(db, "receipts", receipt, id.chat, &words))
}

fn add_picture(db: &Connection, id: ConversationId, card: i64, file: &File) -> Result<()> {
    run(
        db,
        "INSERT INTO receipt_pictures SELECT id, ?, ? FROM receipts WHERE (chat, topic, card) = (?, ?, ?)",
        params![file.name, &file.bytes[..], id.chat, topic_column(id), card],
    )
}

fn pairs(fields: &[Field]) -> String {
    serde_json::json!(fields.iter().map(|field| (&field.name, &field.value)).collect::<Vec<_>>()).to_string()
}

pub fn action_of(row: &Row) -> Result<String> {
    Ok(action_name(row.get_ref("site")?.as_str()?, row.get_ref("verb")?.as_str()?, row.get_ref("object")?.as_str()?))
}

fn receipt(row: &Row) -> Result<Receipt> {
    Ok(Receipt {
        id: row.get("id")?,
        chat_id: row.get("chat")?,
        approved_by: row.get("user")?,
        approved_at: row.get("approved_at")?,
        site: row.get("site")?,
        action: action_of(row)?,
        facts: serde_json::from_str(row.get_ref("facts")?.as_str()?).unwrap_or_default(),
        values: serde_json::from_str(row.get_ref("fields")?.as_str()?).unwrap_or_default(),
        code: row.get("code")?,
        agent_said: row.get("intent")?,
        outcome: row.get("outcome")?,
        detail: row.get("detail")?,
    })
}
