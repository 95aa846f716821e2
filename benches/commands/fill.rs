//! Writes rows straight into a stopped gateway's database, which Telegram's pace would take a day to do.

use std::path::Path;

use hometabs_gateway::search;
use rusqlite::{Connection, params};

const WORDS: &str = "water bank invoice pay the gas meter order parcel Friday dentist school счёт 水道の請求書 café tickets \
                     renew insurance statement plumber €42.50 for and call landlord";

pub fn fill(database: &Path, chat: i64, rows: i64) -> rusqlite::Result<()> {
    let (words, mut rng): (Vec<_>, _) = (WORDS.split(' ').collect(), fastrand::Rng::with_seed(1));
    let mut connection = Connection::open(database)?;
    let db = connection.transaction()?;
    for id in 1..=rows {
        let sentence: Vec<_> = (0..10).map(|_| words[rng.usize(..words.len())]).collect();
        let text = format!("{} {id}", sentence.join(" "));
        let folded = search::fold(&text);
        for sql in [
            "INSERT INTO notes (id, chat, noted_at, text, words) VALUES (?1, ?2, ?1, ?3, ?4)",
            "INSERT INTO receipts (id, chat, topic, card, user, approved_at, site, verb, object, facts, fields, words)
             VALUES (?1, ?2, 0, ?1, ?2, ?1, 'bank.example', 'Click', ?3, '[]', '[]', ?4)",
            "INSERT INTO history (id, chat, topic, message_id, asked_at, files, prompt, summary)
             VALUES (?1, ?2, 0, ?1, ?1, '{}', ?3, ?4)",
        ] {
            db.prepare_cached(sql)?.execute(params![id, chat, text, folded])?;
        }
        let tokens = search::tokens(chat, &folded);
        for table in ["notes", "receipts"] {
            let sql = format!("INSERT INTO {table}_index (rowid, tokens) VALUES (?, ?)");
            db.prepare_cached(&sql)?.execute(params![id, tokens])?;
        }
    }
    db.commit()
}
