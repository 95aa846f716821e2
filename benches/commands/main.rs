//! Times every command, from Telegram having it to Telegram having the answer, with a well-filled database.
//!
//! `BENCH_ROWS` sets how many notes, receipts and requests there are of each.

mod fill;

use std::time::{Duration, Instant};

use comfy_table::{CellAlignment, Table, presets};
use hometabs_testkit::{Chat, Home, Message, Reply};

const GOAL: Duration = Duration::from_millis(20);
/// Beside the bare commands, which are read from `/commands`.
const WITH_ARGUMENTS: &[&str] = &[
    "/note The gas meter shows 4711",
    "/search water",
    "/search e",
    "/search 水道",
    "/search ж",
    "/search invoice 77777",
    "/search water nowhere",
    "/search statemet",
    "/search water bank gas school plumber",
    "/receipts water",
    "/receipts q",
    "/receipts invoice 77777",
    "/receipts nowhere",
    "/remember I like window seats",
    "/forget 1",
    "/budget day 10",
    "/agent brief",
    "/timeout 900",
    "/remind 2h Call Ana",
];
/// These answer with the browser or a server of their own, and not from the database.
const ELSEWHERE: &[&str] = &["/browser", "/screenshot", "/monitor"];

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (rows, rounds) = if cfg!(debug_assertions) { (200, 1) } else { (100_000, 5) };
    let rows = std::env::var("BENCH_ROWS").map_or(rows, |rows| rows.parse().expect("BENCH_ROWS is a number"));
    let home = Home::prepare();
    let (ana, state) = (home.chat("ana"), home.path("state"));
    home.model.respond(|_| Some(Reply::text("Here you are.")));
    home.launch().await;
    home.terminate().await;
    fill::fill(&state.join("hometabs.db"), ana.id, rows).expect("the database takes the rows");
    let launched = Instant::now();
    home.launch().await;
    let launch = launched.elapsed();

    let all = ask(&home, &ana, "/commands").await.1.text;
    let bare = all.lines().filter_map(|line| line.split(' ').next()).filter(|name| !ELSEWHERE.contains(name));
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_header(["Command", "Median", "Slowest", "Under 20 ms"]);
    let commands: Vec<_> = bare.chain(WITH_ARGUMENTS.iter().copied()).collect();
    let mut samples = vec![Vec::new(); commands.len()];
    for _ in 0..rounds {
        for (command, times) in commands.iter().zip(&mut samples) {
            times.push(ask(&home, &ana, command).await.0);
        }
    }
    for (command, mut times) in commands.into_iter().zip(samples) {
        times.sort();
        let (median, shown) = (times[rounds / 2], |time: Duration| format!("{:.1} ms", time.as_secs_f64() * 1e3));
        table.add_row([command, &shown(median), &shown(times[rounds - 1]), if median < GOAL { "yes" } else { "no" }]);
    }
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    println!("{table}\n\n{rows} notes, receipts and requests of each, {rounds} rounds. Launch took {launch:.0?}.");

    let question = ask(&home, &ana, "/clearnotes").await.1;
    let tapped = Instant::now();
    ana.taps_on(&question, "Delete all");
    println!("Deleting all notes took {:.0?}.", ana.hears("Deleted").await.at - tapped);
}

async fn ask(home: &Home, chat: &Chat, command: &str) -> (Duration, Message) {
    let incoming = chat.compose(command);
    let sent = Instant::now();
    chat.sends(incoming);
    let answer = chat.hears_one(command, |message| message.at > sent).await;
    if answer.text.starts_with("Running again") || answer.text.starts_with("Continuing") {
        chat.hears("Here you are.").await;
    }
    // A worker that is starting would take the next command's core.
    let is_busy = |worker: &serde_json::Value| worker["state"] != "idle";
    while home.status().await["workers"].as_array().is_some_and(|workers| workers.iter().any(is_busy)) {
        tokio::time::sleep(GOAL).await;
    }
    (answer.at - sent, answer)
}
