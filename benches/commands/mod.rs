//! Times every command, from Telegram having it to Telegram having the answer, with a well-filled database.
//!
//! `BENCH_ROWS` sets how many notes, receipts and requests there are of each.

pub mod fill;

use std::time::{Duration, Instant};

use hometabs_testkit::{Chat, Home, Message, Reply};

use crate::samples::{Samples, median, ms};
use crate::table::{Goal, Report, Row};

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

pub async fn measure() -> Report {
    let (rows, rounds) = if cfg!(debug_assertions) { (200, 1) } else { (100_000, 5) };
    let rows = crate::setting("BENCH_ROWS", rows);
    let home = Home::prepare();
    let (ana, state) = (home.chat("ana"), home.path("state"));
    home.model.respond(|_| Some(Reply::text("Here you are.")));
    home.launch().await;
    home.terminate().await;
    fill::fill(&state.join("hometabs.db"), ana.id, rows as i64).expect("the database takes the rows");
    let launched = Instant::now();
    home.launch().await;
    let launch = launched.elapsed();

    let all = ask(&home, &ana, "/commands").await.1.text;
    let bare = all.lines().filter_map(|line| line.split(' ').next()).filter(|name| !ELSEWHERE.contains(name));
    let commands: Vec<_> = bare.chain(WITH_ARGUMENTS.iter().copied()).collect();
    let mut samples = Samples::default();
    for _ in 0..rounds {
        for &command in &commands {
            samples.add(command, ms(ask(&home, &ana, command).await.0));
        }
    }
    samples.medians().for_each(|(command, time)| eprintln!("{time:6.1} ms  {command}"));
    let (slowest, longest) = samples.medians().max_by(|one, other| one.1.total_cmp(&other.1)).expect("a command");
    let middle = median(samples.medians().map(|(_, time)| time));

    let question = ask(&home, &ana, "/clearnotes").await.1;
    let tapped = Instant::now();
    ana.taps_on(&question, "Delete all");
    let deleting = ana.hears("Deleted").await.at - tapped;

    let goal = Goal::AtMost(ms(GOAL));
    Report {
        title: "Commands",
        rows: vec![
            Row::new(format!("The middle one of {} commands and searches", commands.len()), middle, "ms").goal(goal),
            Row::new(format!("The slowest, `{slowest}`"), longest, "ms").goal(goal),
            Row::new("Confirming `/clearnotes`", ms(deleting), "ms"),
            Row::new("Launch to first poll", ms(launch), "ms"),
        ],
        method: format!(
            "Medians of {rounds} rounds, with {rows} each of notes, receipts and requests. `{}` wait for another \
             program, and are left out.",
            ELSEWHERE.join("`, `")
        ),
    }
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
