//! The model's instructions in a project. The CLI loads nothing from there, so that none of its hooks can run.

use std::path::Path;

use cap_std::{ambient_authority, fs::Dir};

use crate::project_host::read_text;

const FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const MAX_BYTES: usize = 100_000;

pub fn instructions(folder: &Path) -> std::io::Result<String> {
    let project = Dir::open_ambient_dir(folder, ambient_authority())?;
    let mut text = format!(
        "{}\nThe folder is {}, on {}. Read the CLAUDE.md of a subfolder that you work in, and any @file named below.\n",
        include_str!("instructions.md"),
        folder.display(),
        std::env::consts::OS
    );
    for name in FILES {
        match read_text(&project, Path::new(name)) {
            Ok(Some(own)) if own.len() <= MAX_BYTES => text += &format!("\n# The project's {name}\n{own}\n"),
            Ok(None) => {}
            Ok(Some(_)) | Err(_) => text += &format!("\nThe project's {name} could not be included. Try to read it.\n"),
        }
    }
    Ok(text)
}
