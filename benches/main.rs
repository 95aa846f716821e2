//! The benchmark. Arguments name the parts to run, and with none all of them run, one after another.
//!
//! The table goes to standard output, and everything else to standard error.

mod agenda;
mod browser;
mod chat;
mod commands;
mod media;
mod requests;
mod samples;
mod scale;
mod table;

use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use tokio::runtime::Builder;

use self::table::Report;

type Part = (&'static str, fn() -> Option<Report>);

const PARTS: &[Part] = &[
    ("chat", || run(Builder::new_current_thread(), chat::measure())),
    // Hometabs' tools run in this process, and would otherwise share a thread with the pages' server.
    ("browser", || run(Builder::new_multi_thread(), browser::measure())),
    ("media", || run(Builder::new_current_thread(), media::measure())),
    ("requests", || run(Builder::new_current_thread(), requests::measure())),
    ("commands", || run(Builder::new_current_thread(), commands::measure())),
    ("agenda", || run(Builder::new_current_thread(), agenda::measure())),
    ("scale", || run(Builder::new_current_thread(), scale::measure())),
];

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let names: Vec<_> = PARTS.iter().map(|part| part.0).collect();
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("There is no part named {unknown}. The parts are: {}.", names.join(", "));
        return ExitCode::FAILURE;
    }
    let (mut reports, mut failed) = (Vec::new(), Vec::new());
    for &(name, part) in PARTS.iter().filter(|part| chosen.is_empty() || chosen.iter().any(|name| name == part.0)) {
        // On a thread of its own, so that neither a panic nor a blocked call costs the other parts' rows.
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(part()));
        match receiver.recv_timeout(limit() + Duration::from_secs(30)) {
            Ok(Some(report)) => {
                eprintln!("\n{}\n", table::markdown(std::slice::from_ref(&report)));
                reports.push(report);
            }
            Ok(None) | Err(RecvTimeoutError::Timeout) => failed.push(format!("The part {name} ran out of time.")),
            Err(RecvTimeoutError::Disconnected) => failed.push(format!("The part {name} failed. See above.")),
        }
    }
    println!("{}", table::markdown(&reports));
    if cfg!(debug_assertions) {
        println!("\nThis is a debug build, so the figures say little.");
    }
    failed.iter().for_each(|failure| println!("\n{failure}"));
    if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A part that is out of time is dropped, which ends its processes.
fn run(mut runtime: Builder, part: impl Future<Output = Report>) -> Option<Report> {
    let runtime = runtime.enable_all().build().expect("a runtime");
    runtime.block_on(async { tokio::time::timeout(limit(), Box::pin(part)).await.ok() })
}

fn limit() -> Duration {
    Duration::from_secs(60 * setting("BENCH_MINUTES", 20) as u64)
}

fn setting(name: &str, usual: usize) -> usize {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}
