//! The full-text index of a table that has `id`, `chat` and `words`. Its name is the table's, with `_index`.

use rusqlite::{Connection, Result, Row, params};

use super::{Store, write::run};
use crate::search;

impl Store {
    /// Newest first. Each of `words` must be somewhere in a row.
    pub(super) fn search<T>(
        &self,
        table: &'static str,
        chat: Option<i64>,
        words: &str,
        (skip, limit): (u32, u32),
        map: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let sql = format!(
            "SELECT {table}.* FROM {table}_index CROSS JOIN {table} ON {table}.id = {table}_index.rowid
             WHERE {table}_index MATCH ?1 AND (?2 IS NULL OR chat = ?2)
             AND NOT EXISTS (SELECT 1 FROM json_each(?3) WHERE instr(words, value) = 0)
             ORDER BY {table}_index.rowid DESC LIMIT ?4 OFFSET ?5"
        );
        let folded = search::fold(words);
        let words = serde_json::json!(folded.split_whitespace().collect::<Vec<_>>()).to_string();
        self.all(&sql, params![search::query(chat, &folded), chat, words, limit, skip], map)
    }
}

/// Call it whenever a row's `words` have been written.
pub fn update(db: &Connection, table: &'static str, id: i64, chat: i64, words: &str) -> Result<()> {
    run(
        db,
        &format!("REPLACE INTO {table}_index (rowid, tokens) VALUES (?, ?)"),
        params![id, search::tokens(chat, words)],
    )
}
