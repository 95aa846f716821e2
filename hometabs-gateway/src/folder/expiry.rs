//! Removes what ended conversations have left on the disk.

use std::{
    collections::HashMap,
    io,
    path::Path,
    time::{Duration, SystemTime},
};

use cap_std::{ambient_authority, fs::Dir};
use hometabs_proto::files::FOLDER;

use crate::{
    conversation::{DAY, Millis},
    home::Home,
};

pub const KEPT_FOR: Millis = 30 * DAY;
/// The files, and where the CLI keeps its transcripts and the screenshots in them.
const PARTS: [&str; 3] = [FOLDER, "claude", "tmp"];
/// A worker can nest folders without end.
const MAX_DEPTH: usize = 16;

/// What was written in a chat's folder before `until` belongs to conversations that ended long enough ago.
pub struct Expired {
    pub until: Millis,
    /// The present conversation's transcript, which may be an old one taken up again.
    pub spared: Option<String>,
}

/// `expired` goes by folder name. Each run of a schedule is a conversation, which ends when the run does.
pub fn sweep(home: &Home, expired: &HashMap<String, Expired>, now: Millis) {
    let by_age = Expired { until: now - KEPT_FOR, spared: None };
    clear(&home.chrome(), &["downloads"], &by_age);
    for folder in home.conversations().read_dir().into_iter().flatten().flatten() {
        let name = folder.file_name().to_string_lossy().into_owned();
        if let Some(expired) = expired.get(&name).or(name.contains("_job").then_some(&by_age)) {
            clear(&folder.path(), &PARTS, expired);
        }
    }
}

fn clear(root: &Path, parts: &[&str], expired: &Expired) {
    let Ok(root) = Dir::open_ambient_dir(root, ambient_authority()) else { return };
    for part in parts.iter().filter(|part| root.symlink_metadata(part).is_ok_and(|found| found.is_dir())) {
        if let Err(error) = root.open_dir(part).and_then(|folder| clear_inside(&folder, expired, MAX_DEPTH)) {
            tracing::warn!("cannot remove old files: {error}");
        }
    }
}

fn clear_inside(folder: &Dir, expired: &Expired, depth: usize) -> io::Result<()> {
    let until = SystemTime::UNIX_EPOCH + Duration::from_millis(expired.until.max(0).unsigned_abs());
    for entry in folder.entries()?.flatten() {
        let spared = expired.spared.as_ref().is_some_and(|id| entry.file_name().to_string_lossy().contains(id));
        let Some(found) = entry.metadata().ok().filter(|_| !spared) else { continue };
        let is_old = found.modified()?.into_std() <= until;
        if found.is_dir() && depth > 0 {
            clear_inside(&entry.open_dir()?, expired, depth - 1)?;
            // Only an empty one goes.
            let _ = is_old.then(|| entry.remove_dir());
        } else if is_old && !found.is_dir() {
            entry.remove_file()?;
        }
    }
    Ok(())
}
