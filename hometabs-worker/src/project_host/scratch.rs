//! The commands' `HOME`. Tools write their caches there, and find the user's toolchains in their usual places.

use std::{fs, io, os::unix::fs::symlink, path::Path};

use hometabs_proto::project_host::Plan;
use nix::sys::stat::{Mode, umask};

use super::git_config;

pub const TEMP: &str = "tmp";

/// The name and address for commits, without the rest of the user's settings, which may hold tokens.
pub fn git_identity(user_home: &Path) -> String {
    let files = [".config/git/config", ".gitconfig"].map(|file| fs::read_to_string(user_home.join(file)));
    files.iter().flatten().map(|text| git_config::identity(text)).collect()
}

pub fn furnish(plan: &Plan, git_identity: &str) -> io::Result<()> {
    // The gateway's mask is for its own secrets. A project's files get the usual one.
    umask(Mode::S_IWGRP | Mode::S_IWOTH);
    let _ = fs::remove_dir_all(plan.scratch.join(TEMP));
    fs::create_dir_all(plan.scratch.join(TEMP))?;
    // An earlier command may have put something else in these places, which is then its own affair.
    let _ = fs::write(plan.scratch.join(".gitconfig"), git_identity);
    for toolchain in &plan.toolchains {
        if let Ok(relative) = toolchain.strip_prefix(&plan.user_home) {
            let link = plan.scratch.join(relative);
            let _ = fs::create_dir_all(link.parent().unwrap_or(&link)).and_then(|()| symlink(toolchain, &link));
        }
    }
    Ok(())
}
