//! Keeps the agenda across restarts.

use rusqlite::{Connection, Error, Result, Row, params, types::Type};
use serde_json::json;

use super::{Store, from_columns, topic_column, write::run};
use crate::{
    agenda::{Agenda, Entry, Kind, Schedule, State, Watcher},
    times::{recurrence::Recurrence, zone},
};

#[derive(Debug)]
pub enum AgendaWrite {
    Save(Entry),
    Delete(Entry),
    Zone { chat: i64, name: Option<String> },
}

impl Store {
    /// Entries that are not `allowed` stay on the disk, and do nothing.
    pub fn agenda(&self, allowed: impl Fn(&Entry) -> bool) -> Result<Agenda> {
        let mut entries = self.all("SELECT * FROM agenda", [], entry)?;
        entries.retain(allowed);
        let last_id = self.all("SELECT seq FROM sqlite_sequence WHERE name = 'agenda'", [], |row| row.get(0))?.pop();
        let zones = self.all("SELECT chat, name FROM zones", [], |row| {
            Ok(Some(row.get::<_, i64>(0)?).zip(zone::find(row.get_ref(1)?.as_str()?)))
        })?;
        Ok(Agenda::restore(entries, last_id.unwrap_or_default(), zones.into_iter().flatten().collect()))
    }
}

fn entry(row: &Row) -> Result<Entry> {
    let text = |column| row.get::<_, Option<String>>(column).map(Option::unwrap_or_default);
    let damaged = |error: String| Error::FromSqlConversionFailure(0, Type::Text, error.into());
    let kind = match &*text("kind")? {
        "reminder" => Kind::Reminder,
        "schedule" => Kind::Schedule(Schedule {
            recurrence: row.get_ref("cron")?.as_str_or_null()?.map(Recurrence::parse).transpose().map_err(damaged)?,
            sites: text("sites")?.split_whitespace().map(str::to_owned).collect(),
        }),
        _ => Kind::Watcher(Box::new(Watcher {
            watch: serde_json::from_str(&text("watch")?).map_err(|error| damaged(error.to_string()))?,
            every: row.get("every")?,
            ends_at: row.get("ends_at")?,
            told: serde_json::from_str(&text("told")?).unwrap_or_default(),
        })),
    };
    Ok(Entry {
        id: row.get("id")?,
        home: from_columns(row.get("chat")?, row.get("topic")?),
        owner: row.get("owner")?,
        text: text("text")?,
        state: match &*text("state")? {
            "active" => State::Active,
            "paused" => State::Paused,
            _ => State::Done,
        },
        at: row.get("at")?,
        failures: row.get("failures")?,
        kind,
    })
}

pub fn apply(db: &Connection, write: &AgendaWrite) -> Result<()> {
    match write {
        AgendaWrite::Save(entry) => save(db, entry),
        AgendaWrite::Delete(entry) => {
            let job = entry.job();
            run(db, "DELETE FROM conversations WHERE (chat, topic) = (?, ?)", [job.chat, topic_column(job)])?;
            run(db, "DELETE FROM agenda WHERE id = ?", [entry.id])
        }
        AgendaWrite::Zone { chat, name: Some(name) } => {
            run(db, "REPLACE INTO zones VALUES (?, ?)", params![chat, name])
        }
        AgendaWrite::Zone { chat, name: None } => run(db, "DELETE FROM zones WHERE chat = ?", [chat]),
    }
}

fn save(db: &Connection, entry: &Entry) -> Result<()> {
    let state = match entry.state {
        State::Active => "active",
        State::Paused => "paused",
        State::Done => "done",
    };
    let (schedule, watcher) = match &entry.kind {
        Kind::Reminder => (None, None),
        Kind::Schedule(schedule) => (Some(schedule), None),
        Kind::Watcher(watcher) => (None, Some(watcher)),
    };
    run(
        db,
        "REPLACE INTO agenda VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            entry.id,
            entry.home.chat,
            topic_column(entry.home),
            entry.owner,
            entry.sort().name(),
            entry.text,
            state,
            entry.at,
            entry.failures,
            schedule.and_then(|schedule| schedule.recurrence.as_ref()).map(Recurrence::as_str),
            schedule.map(|schedule| schedule.sites.join(" ")),
            watcher.map(|watcher| json!(watcher.watch).to_string()),
            watcher.map(|watcher| watcher.every),
            watcher.map(|watcher| watcher.ends_at),
            watcher.map(|watcher| json!(watcher.told).to_string()),
        ],
    )
}
