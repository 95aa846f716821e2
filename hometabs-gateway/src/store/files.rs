//! When each chat's conversations ended, which decides when their files go.

use std::collections::HashMap;

use rusqlite::{Connection, Result, Row, params};

use super::{Store, from_columns, topic_column, write::run};
use crate::{
    conversation::{ConversationId, DAY, Millis},
    folder::Expired,
};

const TOPIC_LIFE: Millis = 60 * DAY;

/// Call it before the chat's new session is saved.
pub(super) fn note_ending(db: &Connection, id: ConversationId, session: Option<&str>) -> Result<()> {
    let sql = "INSERT INTO endings SELECT chat, topic, CAST(unixepoch('subsec') * 1000 AS INTEGER) FROM conversations
               WHERE (chat, topic) = (?, ?) AND session NOT NULL AND session IS NOT ?";
    if id.job.is_some() { Ok(()) } else { run(db, sql, params![id.chat, topic_column(id), session]) }
}

impl Store {
    /// By the name of the chat's folder. Telegram does not say when a topic is deleted, so one ends when it is long idle.
    pub fn ended_before(&self, time: Millis) -> Result<HashMap<String, Expired>> {
        let expired = |row: &Row| {
            Ok((from_columns(row.get(0)?, row.get(1)?), Expired { until: row.get(2)?, spared: row.get(3)? }))
        };
        let ended =
            "SELECT chat, topic, max(ended_at), session FROM endings LEFT JOIN conversations USING (chat, topic)
                     WHERE ended_at <= ? GROUP BY chat, topic";
        let idle = "SELECT chat, topic, ?1, NULL FROM conversations WHERE used_at BETWEEN 1 AND ?2
                    AND (chat, topic) NOT IN (SELECT chat, topic FROM requests)";
        let mut abandoned = self.all(idle, [time, time - TOPIC_LIFE], expired)?;
        abandoned.retain(|(id, _)| id.topic.is_some() && id.job.is_none());
        let found = self.all(ended, [time], expired)?.into_iter().chain(abandoned);
        Ok(found.map(|(id, expired)| (id.to_string(), expired)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{conversation::Thread, store::Write};

    #[test]
    fn a_topic_ends_when_it_is_long_idle_and_a_chat_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("hometabs.db")).unwrap();
        let used =
            |topic, used_at| Write::Thread(ConversationId::new(1, topic), Thread { used_at, ..Thread::default() });
        store.commit(&[used(None, 5), used(Some(7), 5), used(Some(8), 20)]).unwrap();

        let expired = store.ended_before(TOPIC_LIFE + 10).unwrap();

        assert_eq!(expired.into_keys().collect::<Vec<_>>(), [ConversationId::new(1, Some(7)).to_string()]);
    }
}
