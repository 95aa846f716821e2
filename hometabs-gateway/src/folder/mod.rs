//! A conversation's files on the disk.
//!
//! Its worker can write there too, so nothing found there is trusted: every path is resolved inside an open folder,
//! a link is never followed, and nothing is written through a name that exists.

mod expiry;
mod name;
mod sent;
#[cfg(test)]
mod tests;

use std::{
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use bytes::Bytes;
use cap_std::{
    ambient_authority,
    fs::{Dir, OpenOptions, OpenOptionsExt},
};
use hometabs_proto::files::{FOLDER, Size};
use nix::libc::{O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK};

pub use self::{
    expiry::{Expired, KEPT_FOR, sweep},
    name::safe_name,
    sent::{MAX_SENT, Sending, Sent},
};

pub const QUOTA: Size = Size(500 << 20);

pub struct Folder {
    files: Dir,
    quota: Size,
}

#[derive(Debug, PartialEq)]
struct Kept {
    name: String,
    /// The oldest files, which went to keep the folder within its quota.
    evicted: Vec<String>,
}

impl Folder {
    /// Gives the file's name. `on_evicted` may block, and is called even if the caller has stopped waiting.
    pub async fn keep_in(
        conversation: PathBuf,
        name: String,
        bytes: Bytes,
        on_evicted: impl Fn(Vec<String>) + Send + 'static,
    ) -> io::Result<String> {
        let keep = move || {
            let Kept { name, evicted } = Self::open(&conversation)?.keep(&name, &bytes)?;
            if !evicted.is_empty() {
                on_evicted(evicted);
            }
            Ok(name)
        };
        tokio::task::spawn_blocking(keep).await?
    }

    /// `conversation` itself is in a folder that no worker can write.
    fn open(conversation: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(conversation)?;
        let root = Dir::open_ambient_dir(conversation, ambient_authority())?;
        if root.symlink_metadata(FOLDER).is_ok_and(|found| !found.is_dir()) {
            root.remove_file(FOLDER)?;
        }
        root.create_dir_all(FOLDER)?;
        let files = root.open_with(FOLDER, OpenOptions::new().read(true).custom_flags(O_DIRECTORY | O_NOFOLLOW))?;
        Ok(Self { files: Dir::from_std_file(files.into_std()), quota: QUOTA })
    }

    /// Saves under the first variant of the name that is free or has these bytes, so a repeat makes no copy.
    fn keep(&self, name: &str, bytes: &[u8]) -> io::Result<Kept> {
        // A file gets its name only when it is whole.
        let part = format!(".{}", uuid::Uuid::new_v4());
        let named = self.write(&part, bytes).and_then(|()| self.name(&part, &safe_name(name), bytes));
        let _ = self.files.remove_file(&part);
        let name = named?;
        Ok(Kept { evicted: self.make_room(&name)?, name })
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.files.open_with(name, OpenOptions::new().write(true).create_new(true))?;
        file.write_all(bytes)?;
        file.sync_all()
    }

    fn name(&self, part: &str, wanted: &str, bytes: &[u8]) -> io::Result<String> {
        for name in name::variants(wanted) {
            match self.files.hard_link(part, &self.files, &name) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
                Err(_) if !self.holds(&name, bytes).unwrap_or(false) => continue,
                // The copy takes its place, and so it counts as new.
                Err(_) => self.files.rename(part, &self.files, &name)?,
                Ok(()) => {}
            }
            return Ok(name);
        }
        Err(ErrorKind::AlreadyExists.into())
    }

    fn holds(&self, name: &str, bytes: &[u8]) -> io::Result<bool> {
        // Opening a pipe would wait for a writer.
        let file = self.files.open_with(name, OpenOptions::new().read(true).custom_flags(O_NOFOLLOW | O_NONBLOCK))?;
        let (metadata, mut found) = (file.metadata()?, Vec::new());
        if !metadata.is_file() || Size(metadata.len()) != Size::of(bytes) {
            return Ok(false);
        }
        file.take(metadata.len() + 1).read_to_end(&mut found)?;
        Ok(found == bytes)
    }

    fn make_room(&self, spared: &str) -> io::Result<Vec<String>> {
        let described = self.files.entries()?.flatten().filter_map(|entry| {
            let metadata = entry.metadata().ok().filter(cap_std::fs::Metadata::is_file)?;
            Some((metadata.modified().ok()?, entry.file_name(), metadata.len()))
        });
        let mut files: Vec<_> = described.collect();
        files.sort();
        let mut total = files.iter().fold(0, |total: u64, (.., size)| total.saturating_add(*size));
        let mut evicted = Vec::new();
        for (_, name, size) in files {
            if total > self.quota.0 && name != spared && self.files.remove_file(&name).is_ok() {
                total = total.saturating_sub(size);
                evicted.push(safe_name(&name.to_string_lossy()));
            }
        }
        Ok(evicted)
    }
}
