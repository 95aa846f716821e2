//! The daemon that owns Telegram, the queues, the database and every child process.
//!
//! It never decodes media, parses a page or talks to the model. docs/architecture.md follows a message through it.

mod agenda;
mod approval;
mod children;
mod clock;
pub mod control;
mod conversation;
mod daemon;
mod folder;
mod home;
mod intake;
mod live;
mod logging;
pub mod markup;
mod models;
mod personas;
pub mod search;
mod secrets;
mod settings;
mod store;
mod telegram;
mod wording;

use std::process::ExitCode;

use nix::sys::stat::{Mode, umask};

pub use crate::children::login::Desktop;
use crate::settings::{Settings, Sources};

/// `EX_CONFIG`: starting again will not help.
const BAD_SETTINGS: u8 = 78;

pub fn main() -> ExitCode {
    let settings = match Sources::load().and_then(|sources| Settings::read(&sources)) {
        Ok(settings) => settings,
        Err(error) => {
            eprintln!("Hometabs cannot start.\n{error}");
            return ExitCode::from(BAD_SETTINGS);
        }
    };
    logging::start(settings.log_level, settings.scrubber.clone());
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
