use std::{path::PathBuf, process::ExitCode};

use clap::Parser;

/// Runs the Hometabs bot. Its settings come from the environment and from .env.
#[derive(Parser)]
#[command(name = "hometabs-gateway", version)]
struct Arguments {
    /// Log to this file, which is rotated at 5 MB, and not to standard error.
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Exit with 0 and not 78 on bad settings, so that launchd does not try again.
    #[arg(long)]
    stay_down: bool,
}

fn main() -> ExitCode {
    let Arguments { log, stay_down } = Arguments::parse();
    hometabs_gateway::main(log.as_deref(), stay_down)
}
