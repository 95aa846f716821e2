//! `hometabs run`.

use std::{os::unix::process::CommandExt, process::Command};

use anyhow::bail;
use hometabs_gateway::{
    control,
    settings::{Settings, Sources},
};

use super::setup::{Setup, has_terminal};
use crate::programs;

/// Run the gateway in this terminal, after `setup` if need be.
#[derive(clap::Args)]
pub struct Run {}

impl Run {
    pub fn run(self) -> anyhow::Result<()> {
        if has_terminal() && Settings::read(&Sources::adopt()?).is_err() {
            Setup::default().configure()?;
            if control::running_pid().is_some() {
                return Ok(());
            }
            println!("Starting it here. Ctrl-C stops it.\n");
        }
        let sources = Sources::adopt().ok().filter(|sources| Settings::read(sources).is_ok());
        if let Some(Err(error)) = sources.map(|sources| sources.remember()) {
            eprintln!("hometabs: {error:#}, so other commands find these settings only from this folder");
        }
        bail!(Command::new(programs::gateway()?).exec())
    }
}
