//! `hometabs web`: switches the local page on or off.

use std::io::{Write, stdout};

use anyhow::bail;
use hometabs_gateway::control;
use hometabs_proto::control::{ControlReply, Order};

/// Print the link to a page on this computer with waiting cards, workers and receipts.
#[derive(clap::Args)]
pub struct Web {
    /// The page stays on until it is switched off or the gateway restarts.
    #[arg(default_value = "on", ignore_case = true)]
    switch: Switch,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
}

impl Web {
    pub fn run(self) -> anyhow::Result<()> {
        match control::ask(Order::Page { on: self.switch == Switch::On })? {
            ControlReply::Page(Ok(Some(link))) => {
                writeln!(stdout(), "{link}")?;
                eprintln!("Whoever has this link can answer cards. `hometabs web off` closes the page.");
            }
            ControlReply::Page(Ok(None)) => writeln!(stdout(), "The page is off, and its link is void.")?,
            ControlReply::Page(Err(problem)) => bail!("the gateway cannot open a port: {problem}"),
            _ => bail!("the gateway refused the control token"),
        }
        Ok(())
    }
}
