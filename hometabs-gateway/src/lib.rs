//! The daemon that owns Telegram, the queues, the database and every child process.
//!
//! It never decodes media, parses a page or talks to the model. docs/architecture.md follows a message through it.

mod agenda;
mod approval;
mod children;
pub mod control;
mod conversation;
mod daemon;
pub mod diagnostics;
mod folder;
mod home;
mod intake;
mod live_status;
mod logging;
pub mod markup;
mod model_choice;
mod monitor;
mod personas;
mod projects;
pub mod search;
mod secrets;
pub mod settings;
mod store;
mod telegram;
mod times;
mod transcription;
mod web;
mod wording;

use std::{path::Path, process::ExitCode};

use nix::sys::stat::{Mode, umask};

pub use crate::children::login::Desktop;
pub use crate::logging::create_log;
use crate::settings::{Settings, Sources};

/// `EX_CONFIG`: starting again will not help.
const BAD_SETTINGS: u8 = 78;

/// With `stay_down`, bad settings end it as a success, which is the only way to tell launchd not to try again.
pub fn main(log_file: Option<&Path>, stay_down: bool) -> ExitCode {
    let refusal = ExitCode::from(if stay_down { 0 } else { BAD_SETTINGS });
    let output = match logging::Output::open(log_file) {
        Ok(output) => output,
        Err(error) => {
            eprintln!("Hometabs cannot write its log: {error}");
            return refusal;
        }
    };
    let settings = match Sources::adopt().and_then(|sources| Settings::read(&sources)) {
        Ok(settings) => settings,
        Err(error) => {
            eprintln!("Hometabs cannot start.\n{error}");
            return refusal;
        }
    };
    logging::start(settings.log_level, settings.scrubber.clone(), move |line| output.write(line));
    settings.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    umask(Mode::S_IRWXG | Mode::S_IRWXO);
    // One thread is plenty, and on macOS it keeps a new descriptor from leaking into a child started meanwhile.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome = runtime.block_on(daemon::run(settings));
        // A name look-up that hangs must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}
