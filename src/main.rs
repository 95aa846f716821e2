//! The `hometabs` command.

mod commands;
mod programs;

use std::process::ExitCode;

use clap::Parser;

/// A personal agent in Telegram that runs errands in your logged-in browser.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Arguments::parse().command.run().unwrap_or_else(|error| {
        eprintln!("hometabs: {error:#}");
        ExitCode::FAILURE
    })
}
