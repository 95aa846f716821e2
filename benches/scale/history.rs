//! A new home, and one that has been in heavy use for a year.

use std::path::Path;
use std::time::Instant;

use hometabs_testkit::{Home, apps::offline_chromium};

use super::{QUESTION, Rows, ask, at_rest, local, start};
use crate::commands::fill::fill;

/// Of requests, and as many of notes and of receipts.
const A_DAY: i64 = 20;
/// One receipt in this many has its two screenshots.
const PICTURED: i64 = 7;
const PICTURE_BYTES: i64 = 60_000;

pub async fn measure(rows: &mut Rows) {
    for (days, label) in [(1, "A day's history"), (365, "A year's history")] {
        let home = Home::prepare();
        let chromium = offline_chromium(&home.path("work")).expect("Chromium");
        home.set("CHROME_COMMAND", chromium).set("HOMETABS_BROWSER", "chrome");
        home.launch().await;
        home.terminate().await;
        live_for(days, &home.path("state/hometabs.db"), home.chat("ana").id).expect("the database takes the rows");
        let launched = Instant::now();
        home.launch().await;
        rows.time(format!("{label}: launch to first poll"), launched.elapsed());
        home.terminate().await;

        let ana = start(&home).await;
        at_rest(&home).await;
        rows.repeat(format!("{label}: a message"), async || ask(&ana, QUESTION).await).await;
        local::measure(&home, &ana, label, rows).await;
    }
}

fn live_for(days: i64, database: &Path, chat: i64) -> rusqlite::Result<()> {
    fill(database, chat, days * A_DAY)?;
    rusqlite::Connection::open(database)?.execute_batch(&format!(
        "INSERT INTO receipt_pictures (receipt, name, bytes)
         SELECT receipts.id, value, randomblob({PICTURE_BYTES}) FROM receipts, json_each('[\"before.jpg\", \"after.jpg\"]')
         WHERE receipts.id % {PICTURED} = 0;
         INSERT INTO spending (day, input, cached, output, cost)
         SELECT date('now', -id || ' days'), 50000, 900000, 8000, 700000 FROM receipts WHERE id <= {days};"
    ))
}
