//! What is kept about codes and hand-overs, which is never their text.

use rusqlite::{Connection, Result, params};

use super::{Store, from_columns, topic_column, write::run};
use crate::{
    conversation::{ConversationId, Millis},
    intake::ear::{Ear, Kind},
};

pub fn save_ear(db: &Connection, id: ConversationId, ear: Option<&Ear>) -> Result<()> {
    match ear.filter(|ear| ear.kind != Kind::Wait) {
        Some(Ear { user, kind, until, .. }) => run(
            db,
            "REPLACE INTO ears VALUES (?, ?, ?, ?, ?)",
            params![id.chat, topic_column(id), user, matches!(kind, Kind::Code { .. }), until],
        ),
        None => run(db, "DELETE FROM ears WHERE (chat, topic) = (?, ?)", [id.chat, topic_column(id)]),
    }
}

impl Store {
    /// Closed, as a restart ends every errand. A hand-over's picture goes now, so later messages are not for its page.
    pub fn ears(&self, now: Millis) -> Result<Vec<(ConversationId, Ear)>> {
        self.all("SELECT chat, topic, user, is_code, until FROM ears", [], |row| {
            let until: Millis = row.get(4)?;
            let (kind, until) = if row.get(3)? {
                (Kind::Code { length: None }, until)
            } else {
                (Kind::Page { typing: true }, until.min(now))
            };
            Ok((from_columns(row.get(0)?, row.get(1)?), Ear { user: row.get(2)?, kind, open: None, until }))
        })
    }

    pub fn is_private(&self, chat: i64, message_id: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM private_messages WHERE (chat, message_id) = (?, ?)";
        self.connection.prepare_cached(sql)?.exists([chat, message_id])
    }

    /// A deleted row stays in the write-ahead log until that is emptied.
    pub fn empty_log(&self) {
        if let Err(error) = self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)") {
            tracing::warn!("cannot empty the database's log: {error}");
        }
    }
}
