//! Which project each chat or topic is working in.

use rusqlite::{Connection, Result, params};

use super::{Store, from_columns, topic_column, write::run};
use crate::conversation::ConversationId;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Chosen {
    pub project: i64,
    /// Who tapped Approve all. It covers only their own requests.
    pub approves_all: Option<i64>,
}

impl Store {
    pub fn chosen_projects(&self) -> Result<Vec<(ConversationId, Chosen)>> {
        self.all("SELECT chat, topic, project, approves_all FROM chosen_projects", [], |row| {
            Ok((from_columns(row.get(0)?, row.get(1)?), Chosen { project: row.get(2)?, approves_all: row.get(3)? }))
        })
    }
}

pub fn choose(db: &Connection, id: ConversationId, chosen: Option<Chosen>) -> Result<()> {
    let (chat, topic) = (id.chat, topic_column(id));
    match chosen {
        Some(Chosen { project, approves_all }) => {
            run(db, "REPLACE INTO chosen_projects VALUES (?, ?, ?, ?)", params![chat, topic, project, approves_all])
        }
        None => run(db, "DELETE FROM chosen_projects WHERE (chat, topic) = (?, ?)", [chat, topic]),
    }
}
