//! `hometabs ctl backup`: a consistent copy of the database, whether or not the gateway is running.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::{home::Home, settings::Sources, store::Store};

/// `target` is a new file, or a folder in which the copy is named by the time. Gives the file.
pub fn backup(target: &Path) -> anyhow::Result<PathBuf> {
    let store = Store::look_at(&Home(Sources::load()?.home).database())?;
    let mut target = std::path::absolute(target)?;
    if target.is_dir() {
        target.push(jiff::Timestamp::now().strftime("hometabs-%Y%m%dT%H%M%SZ.db").to_string());
    }
    ensure!(!target.exists(), "{} exists already, and has been left as it is", target.display());
    let write = || {
        // Private from the start, and under its name only when whole.
        let copy = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        store.copy_to(copy.path())?;
        copy.as_file().sync_all()?;
        anyhow::Ok(copy.persist_noclobber(&target)?)
    };
    write().with_context(|| format!("cannot write {}", target.display()))?;
    Ok(target)
}
