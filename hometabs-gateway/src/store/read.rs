//! Every question that is asked of the database.

use std::collections::BTreeMap;

use hometabs_proto::worker::{Bookmark, BrowserKind, Model};
use rusqlite::{Params, Result, Row, params};

use super::{Preference, Store, from_columns, journal, write::INBOX_MEMORY};
use crate::{
    conversation::{CardEvent, ConversationId, Millis, Request, Stage, Thread},
    telegram::outgoing::{Body, File, Outgoing, Text},
};

impl Store {
    pub fn has_seen(&self, bot: &str, update_id: i64, now: Millis) -> Result<bool> {
        let sql = "SELECT 1 FROM inbox WHERE (bot, update_id) = (?, ?) AND seen_at >= ?";
        self.connection.prepare_cached(sql)?.exists(params![bot, update_id, now - INBOX_MEMORY])
    }

    pub fn pending_updates(&self, bot: &str) -> Result<Vec<String>> {
        self.all("SELECT pending FROM inbox WHERE bot = ? AND pending NOT NULL ORDER BY update_id", [bot], |row| {
            row.get(0)
        })
    }

    pub fn conversations(&self) -> Result<Vec<(ConversationId, Thread, Vec<Request>)>> {
        let mut found: BTreeMap<ConversationId, (Thread, Vec<Request>)> = BTreeMap::new();
        for (id, thread) in self.all("SELECT * FROM conversations", [], |row| Ok((owner(row)?, thread(row)?)))? {
            found.entry(id).or_default().0 = thread;
        }
        let sql = "SELECT * FROM requests ORDER BY id";
        for (id, request) in self.all(sql, [], |row| Ok((owner(row)?, request(row)?)))? {
            found.entry(id).or_default().1.push(request);
        }
        Ok(found.into_iter().map(|(id, (thread, requests))| (id, thread, requests)).collect())
    }

    /// Each chat with undelivered messages, and how many.
    pub fn outbox_counts(&self) -> Result<Vec<(i64, u32)>> {
        self.all("SELECT chat, count(*) FROM outbox GROUP BY chat", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn next_outgoing(&self, chat: i64) -> Result<Option<(i64, Outgoing)>> {
        const FILES: &str = "SELECT name, bytes FROM outbox_files WHERE outbox_id = ? ORDER BY rowid";
        let sql = "SELECT outbox.*, message_id, concat(cards.plain, outbox.plain) AS marked_plain,
                          concat(cards.html, outbox.html) AS marked_html
                   FROM outbox LEFT JOIN cards ON (cards.chat, cards.topic, cards.id) = (outbox.chat, outbox.topic, card)
                   WHERE outbox.chat = ? ORDER BY outbox.id LIMIT 1";
        let mut next = self.all(sql, [chat], |row| {
            let id = row.get("id")?;
            let body = match row.get_ref("kind")?.as_str()? {
                "photos" => Body::Photos(self.files(FILES, id)?),
                "document" => Body::Document(self.files(FILES, id)?.pop().unwrap_or_default()),
                _ if row.get("marks_card")? => Body::Edit {
                    message_id: row.get("message_id")?,
                    text: Text { plain: row.get("marked_plain")?, html: row.get("marked_html")?, keyboard: Vec::new() },
                },
                _ => Body::Text(Text {
                    plain: row.get("plain")?,
                    html: row.get("html")?,
                    keyboard: serde_json::from_str(row.get_ref("keyboard")?.as_str()?).unwrap_or_default(),
                }),
            };
            Ok((
                id,
                Outgoing {
                    to: owner(row)?,
                    reply_to: row.get("reply_to")?,
                    card: row.get("card")?,
                    rich: row.get("rich")?,
                    body,
                },
            ))
        })?;
        Ok(next.pop())
    }

    /// The cards that the last run did not close.
    pub fn open_cards(&self) -> Result<Vec<(ConversationId, CardEvent)>> {
        let sql = "SELECT cards.chat, cards.topic, cards.id, site, verb, object FROM cards LEFT JOIN receipts
                   ON (receipts.chat, receipts.topic, card) = (cards.chat, cards.topic, cards.id) WHERE NOT closed";
        self.all(sql, [], |row| {
            Ok((owner(row)?, CardEvent::LeftOpen { card: row.get("id")?, released: journal::action_of(row).ok() }))
        })
    }

    pub(super) fn files(&self, sql: &str, owner: i64) -> Result<Vec<File>> {
        self.all(sql, [owner], |row| Ok(File { name: row.get(0)?, bytes: row.get::<_, Vec<u8>>(1)?.into() }))
    }

    /// As chat and message id.
    pub fn status_messages(&self) -> Result<Vec<(i64, i64)>> {
        self.all("SELECT chat, message_id FROM status_messages", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn models(&self) -> Result<Vec<Model>> {
        self.all("SELECT id, name, efforts FROM models ORDER BY position", [], |row| {
            let efforts = row.get_ref(2)?.as_str_or_null()?;
            let efforts = efforts.map(|efforts| efforts.split_whitespace().map(str::to_owned).collect());
            Ok(Model { id: row.get(0)?, name: row.get(1)?, efforts })
        })
    }

    pub fn search_id(&self, chat: i64, words: &str) -> Result<Option<i64>> {
        Ok(self
            .all("SELECT id FROM searches WHERE (chat, words) = (?, ?)", params![chat, words], |row| row.get(0))?
            .pop())
    }

    pub fn search_words(&self, chat: i64, id: i64) -> Result<Option<String>> {
        Ok(self.all("SELECT words FROM searches WHERE (chat, id) = (?, ?)", [chat, id], |row| row.get(0))?.pop())
    }

    /// The one that the gateway last chose.
    pub fn browser(&self) -> Result<Option<BrowserKind>> {
        Ok(self.preference(Preference::Browser)?.and_then(|name| crate::settings::browser_kind(&name).ok()))
    }

    pub fn preference(&self, preference: Preference) -> Result<Option<String>> {
        Ok(self.all("SELECT value FROM preferences WHERE name = ?", [preference.name()], |row| row.get(0))?.pop())
    }

    pub(super) fn all<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        map: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.connection.prepare_cached(sql)?.query_map(parameters, map)?.collect()
    }
}

fn owner(row: &Row) -> Result<ConversationId> {
    Ok(from_columns(row.get("chat")?, row.get("topic")?))
}

fn thread(row: &Row) -> Result<Thread> {
    let uuid =
        |column| Ok::<_, rusqlite::Error>(row.get_ref(column)?.as_str_or_null()?.and_then(|text| text.parse().ok()));
    let (last_good, rewind, weight) = (uuid("last_good")?, row.get("rewind")?, row.get::<_, i64>("weight")?);
    let bookmark =
        uuid("session")?.map(|session| Bookmark { session, last_good, rewind, weight: weight.cast_unsigned() });
    Ok(Thread {
        bookmark,
        unfinished: row.get("unfinished")?,
        used_at: row.get("used_at")?,
        unknown: row.get("unknown")?,
        last_id: row.get("last_id")?,
    })
}

fn request(row: &Row) -> Result<Request> {
    let card = row.get("card")?;
    Ok(Request {
        id: row.get("id")?,
        sender: row.get("sender")?,
        message_id: row.get("message_id")?,
        asked_at: row.get("asked_at")?,
        prompt: row.get("prompt")?,
        summary: row.get("summary")?,
        continued: row.get("continued")?,
        files: serde_json::from_str(row.get_ref("files")?.as_str()?).unwrap_or_default(),
        parts: serde_json::from_str(row.get_ref("parts")?.as_str()?).unwrap_or_default(),
        stage: match row.get_ref("stage")?.as_str()? {
            "queued" => Stage::Queued,
            "late" => Stage::Late,
            "offered" => Stage::Offered { card },
            "cut_off" => Stage::CutOff { card },
            _ => Stage::Running,
        },
    })
}
