//! `hometabs install-claude`.

use std::{path::Path, process::Command};

use anyhow::{Context, anyhow, ensure};
use hometabs_gateway::{
    diagnostics,
    settings::{Settings, Sources},
};
use hometabs_worker::TESTED_VERSION;

use crate::programs::output;

const PACKAGE: &str = "@anthropic-ai/claude-code";
const INSTALLER: &str = "https://claude.ai/install.sh";

/// Install the Claude CLI, unless there is one.
///
/// It is the version that Hometabs was tested with, and becomes ~/.local/bin/claude.
#[derive(clap::Args)]
pub struct InstallClaude {}

impl InstallClaude {
    pub fn run(self) -> anyhow::Result<()> {
        let settings = Settings::draft(&Sources::load()?).0;
        if is_wanted(&settings) { install(&settings) } else { Ok(()) }
    }
}

/// Where `CLAUDE_COMMAND` is set, another CLI would not be used.
pub fn is_wanted(settings: &Settings) -> bool {
    settings.claude_command.is_none() && diagnostics::claude(settings).is_err()
}

pub fn install(settings: &Settings) -> anyhow::Result<()> {
    println!("Installing the Claude CLI {TESTED_VERSION} as ~/.local/bin/claude…");
    let installed = match output(Command::new("npm").arg("--version")) {
        Ok(_) => with_npm(&settings.user_home.join(".local")),
        Err(_) => with_installer(),
    };
    installed.context("cannot install the Claude CLI. Install it yourself, or set CLAUDE_COMMAND")?;
    diagnostics::claude(settings).map(drop).map_err(|problem| anyhow!(problem))
}

fn with_npm(prefix: &Path) -> anyhow::Result<()> {
    let flags =
        ["install", "--global", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--prefix"];
    output(Command::new("npm").args(flags).arg(prefix).arg(format!("{PACKAGE}@{TESTED_VERSION}")))?;
    // npm may be set to block install scripts, so the package's one is run by hand.
    let package = prefix.join("lib/node_modules").join(PACKAGE);
    output(Command::new("node").arg(package.join("install.cjs")))?;
    // That script also succeeds when it leaves its placeholder there.
    let version = output(Command::new(package.join("bin/claude.exe")).arg("--version"));
    ensure!(version.is_ok_and(|it| it.contains(TESTED_VERSION)), "npm gave no program for this platform");
    Ok(())
}

fn with_installer() -> anyhow::Result<()> {
    // Fetched whole first, so that half a script never runs.
    let script = output(Command::new("curl").args(["-fsSL", INSTALLER]))?;
    output(Command::new("bash").args(["-c", &script, "install.sh", TESTED_VERSION])).map(drop)
}
