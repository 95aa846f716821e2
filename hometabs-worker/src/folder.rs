//! The conversation's files, by the names that the model knows. No name and no link leads to anything else.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use cap_std::{ambient_authority, fs::Dir};
use hometabs_proto::{
    files::{FOLDER, MAX_OUT, Size, Upload},
    text::clip,
};
use unicode_normalization::UnicodeNormalization;

use crate::browser::views::render::quoted;

const LISTED: usize = 40;

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn of(conversation: &Path) -> Self {
        Self(conversation.join(FOLDER))
    }

    /// The name as it is on the disk. The error is worded for the model.
    pub fn find(&self, given: &str) -> Result<String, String> {
        let files = self.files();
        let wanted = given.trim().trim_matches('"');
        let loosely = || files.iter().find(|(name, _)| plain(name) == plain(wanted));
        match files.iter().find(|(name, _)| name == wanted).or_else(loosely) {
            Some((name, size)) if *size > MAX_OUT => {
                Err(format!("{} is {size}, and the limit is {MAX_OUT}", quoted(name)))
            }
            Some((name, _)) => Ok(name.clone()),
            None => Err(format!("There is no file {}. {}", quoted(&clip(wanted, 100)), self.list())),
        }
    }

    pub async fn read(&self, given: &str) -> Result<Upload, String> {
        let name = self.find(given)?;
        let (folder, path) = (self.clone(), name.clone());
        let read = tokio::task::spawn_blocking(move || {
            let mut bytes = Vec::new();
            folder.open()?.open(path)?.take(MAX_OUT.0).read_to_end(&mut bytes).map(|_| bytes)
        });
        match read.await.unwrap_or_else(|error| Err(error.into())) {
            Ok(bytes) => Ok(Upload { name, bytes: bytes.into() }),
            Err(error) => Err(format!("{} cannot be read: {error}", quoted(&name))),
        }
    }

    pub fn list(&self) -> String {
        let files = self.files();
        let lines: String = files.iter().take(LISTED).map(|(name, size)| format!("\n\"{name}\", {size}")).collect();
        match files.len() {
            0 => "This conversation has no files.".to_owned(),
            1..=LISTED => format!("The files, newest first:{lines}"),
            count => format!("The newest {LISTED} of {count} files:{lines}"),
        }
    }

    fn open(&self) -> io::Result<Dir> {
        Dir::open_ambient_dir(&self.0, ambient_authority())
    }

    /// Newest first, without links and without those that are still being written.
    fn files(&self) -> Vec<(String, Size)> {
        let entries = self.open().and_then(|folder| folder.entries()).into_iter().flatten().flatten();
        let described = entries.filter_map(|entry| {
            let metadata = entry.metadata().ok().filter(cap_std::fs::Metadata::is_file)?;
            let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
            Some((metadata.modified().ok()?, name, Size(metadata.len())))
        });
        let mut files: Vec<_> = described.collect();
        files.sort();
        files.into_iter().rev().map(|(_, name, size)| (name, size)).collect()
    }
}

/// A Mac spells `é` as two signs, and a model as one.
fn plain(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;

    #[tokio::test]
    async fn a_name_finds_its_file_however_it_is_spelled_and_nothing_else() {
        let conversation = tempfile::tempdir().unwrap();
        let (files, outside) = (conversation.path().join(FOLDER), conversation.path().join("transcript"));
        fs::create_dir(&files).unwrap();
        fs::write(files.join("Re\u{301}sume\u{301}.pdf"), "mine").unwrap();
        fs::write(&outside, "private").unwrap();
        symlink(&outside, files.join("link")).unwrap();
        let folder = Folder::of(conversation.path());

        assert_eq!(folder.read(" résumé.PDF").await.unwrap().bytes, "mine");
        for name in ["link", "../transcript", outside.to_str().unwrap(), ""] {
            assert!(folder.read(name).await.unwrap_err().starts_with("There is no file"), "{name}");
        }
    }
}
