//! `hometabs completions` and `hometabs man`, both made from the definition of the command line.

use std::{
    fs,
    io::{Write, stdout},
    path::PathBuf,
};

use anyhow::Context;
use clap::CommandFactory;

use crate::Arguments;

/// Print the completion script for a shell.
#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<()> {
        // The library panics when it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "hometabs", &mut script);
        Ok(stdout().write_all(&script)?)
    }
}

/// Write the man pages into a folder.
#[derive(clap::Args)]
pub struct Man {
    /// Such as ~/.local/share/man/man1.
    folder: PathBuf,
}

impl Man {
    pub fn run(self) -> anyhow::Result<()> {
        fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &self.folder))
            .with_context(|| format!("cannot write to {}", self.folder.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `hometabs ctl status` and so on.
    fn spellings(command: &clap::Command, before: &str) -> Vec<String> {
        let own = format!("{before}{}", command.get_name());
        let below = command.get_subcommands().filter(|command| !command.is_hide_set());
        below.flat_map(|command| spellings(command, &format!("{own} "))).chain([own.clone()]).collect()
    }

    #[test]
    fn the_docs_have_every_subcommand() {
        let mut missing = spellings(&Arguments::command(), "");
        assert!(missing.iter().any(|spelling| spelling == "hometabs ctl status"));
        missing.retain(|spelling| !include_str!("../../docs/commands.md").contains(&format!("`{spelling}")));
        assert!(missing.is_empty(), "docs/commands.md lacks {missing:?}");
    }
}
