//! Some files in a project run outside the sandbox as soon as the user types `git status` or `claude` there, and a
//! diff would not show them all. Landlock cannot protect a file inside a writable folder, so they are compared
//! instead: what a command added or changed is renamed, and what was there is put back.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

use cap_std::{
    ambient_authority,
    fs::{Dir, Permissions, PermissionsExt},
};
use uuid::Uuid;

use super::{git_config, read_bytes};

const HOOKS: &str = ".git/hooks";
const GIT_CONFIG: &str = ".git/config";
/// Outer ones first. Each may be replaced by a link or, for Git, by a file that names another folder.
const FOLDERS: [&str; 3] = [".git", HOOKS, ".claude"];
const FILES: [&str; 6] = [
    GIT_CONFIG,
    ".git/config.worktree",
    ".git/commondir",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".mcp.json",
];
const SET_ASIDE: &str = ".set-aside-";

#[derive(PartialEq)]
enum Entry {
    File { bytes: Vec<u8>, mode: u32 },
    Link(PathBuf),
    Unreadable { length: u64 },
}

pub struct Watch {
    project: Dir,
    known: BTreeMap<PathBuf, Entry>,
}

/// Whether a change to this file of a project would be undone. macOS ignores letter case.
pub fn is_watched(path: &Path) -> bool {
    let path = PathBuf::from(path.to_string_lossy().to_lowercase());
    path.iter().any(|part| part == ".git") || FILES.iter().chain(&FOLDERS).any(|file| path == Path::new(file))
}

impl Watch {
    pub fn begin(folder: &Path) -> io::Result<Self> {
        let mut watch = Self { project: Dir::open_ambient_dir(folder, ambient_authority())?, known: BTreeMap::new() };
        let paths = FOLDERS.into_iter().map(PathBuf::from).chain(watch.files());
        watch.known = paths.filter_map(|path| Some((watch.entry(&path)?, path))).map(|(it, path)| (path, it)).collect();
        Ok(watch)
    }

    /// Gives the new names of what it set aside.
    pub fn check(&mut self) -> Vec<String> {
        let mut set_aside = Vec::new();
        for folder in FOLDERS {
            self.unlock(folder);
            set_aside.extend(self.check_one(folder.into()));
        }
        set_aside.extend(self.files().into_iter().filter_map(|path| self.check_one(path)));
        set_aside
    }

    fn check_one(&mut self, path: PathBuf) -> Option<String> {
        let (now, before) = (self.entry(&path)?, self.known.get(&path));
        if before == Some(&now) {
            return None;
        }
        if path == Path::new(GIT_CONFIG) && is_harmless_config(before, &now) {
            self.known.insert(path, now);
            return None;
        }
        let name = format!("{}{SET_ASIDE}{:08x}", path.display(), Uuid::new_v4().as_fields().0);
        let undone = self.project.rename(&path, &self.project, &name).and_then(|()| match before {
            Some(Entry::File { bytes, mode }) => {
                self.project.write(&path, bytes)?;
                self.project.set_permissions(&path, Permissions::from_mode(*mode))
            }
            Some(Entry::Link(target)) => self.project.symlink_contents(target, &path),
            Some(Entry::Unreadable { .. }) | None => Ok(()),
        });
        match undone {
            Ok(()) => tracing::warn!("a command changed {path:?}, which is now {name:?}"),
            Err(error) => tracing::error!("a command changed {path:?}, and it cannot be put back: {error}"),
        }
        Some(name)
    }

    /// A folder that cannot be listed or written would hide a hook, or keep it in place.
    fn unlock(&self, folder: &str) {
        let mode = self.project.metadata(folder).ok().filter(|it| it.is_dir()).map(|it| it.permissions().mode());
        if let Some(mode) = mode.filter(|mode| mode & 0o700 != 0o700) {
            let _ = self.project.set_permissions(folder, Permissions::from_mode(mode | 0o700));
        }
    }

    fn files(&self) -> Vec<PathBuf> {
        let hooks = self.project.read_dir(HOOKS).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let live =
            hooks.filter(|name| name.to_str().is_some_and(|it| !it.ends_with(".sample") && !it.contains(SET_ASIDE)));
        FILES.into_iter().map(PathBuf::from).chain(live.map(|name| Path::new(HOOKS).join(name))).collect()
    }

    /// `None` for a folder, and where there is nothing.
    fn entry(&self, path: &Path) -> Option<Entry> {
        let metadata = self.project.symlink_metadata(path).ok().filter(|metadata| !metadata.is_dir())?;
        let entry = match metadata.is_symlink() {
            true => self.project.read_link_contents(path).map(Entry::Link),
            false => {
                read_bytes(&self.project, path).map(|bytes| Entry::File { bytes, mode: metadata.permissions().mode() })
            }
        };
        Some(entry.unwrap_or(Entry::Unreadable { length: metadata.len() }))
    }
}

fn is_harmless_config(before: Option<&Entry>, now: &Entry) -> bool {
    let text = |entry: &Entry| match entry {
        Entry::File { bytes, .. } => Some(String::from_utf8_lossy(bytes).into_owned()),
        Entry::Link(_) | Entry::Unreadable { .. } => None,
    };
    text(now).is_some_and(|now| !git_config::gains_risk(&before.and_then(text).unwrap_or_default(), &now))
}

#[cfg(test)]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;

    #[test]
    fn what_would_run_by_itself_is_set_aside_and_the_rest_stays() {
        let folder = tempfile::tempdir().unwrap();
        let path = |relative: &str| folder.path().join(relative);
        let write = |relative, text: &str| fs::write(path(relative), text).unwrap();
        fs::create_dir_all(path(HOOKS)).unwrap();
        write(".git/hooks/pre-push", "mine");
        let mut watch = Watch::begin(folder.path()).unwrap();

        write(GIT_CONFIG, "[user]\nname = Ana\n");
        write(".git/hooks/update.sample", "inert");
        assert!(watch.check().is_empty());

        write(GIT_CONFIG, "[core]\nfsmonitor = ./x\n");
        write(".git/hooks/pre-push", "theirs");
        symlink("../../x", path(".git/hooks/post-merge")).unwrap();
        symlink("elsewhere", path(".claude")).unwrap();
        fs::set_permissions(path(HOOKS), std::os::unix::fs::PermissionsExt::from_mode(0o100)).unwrap();
        let set_aside = watch.check();
        assert_eq!(set_aside.len(), 4, "{set_aside:?}");
        assert!(set_aside.iter().all(|name| path(name).symlink_metadata().is_ok()));
        assert_eq!(fs::read_to_string(path(GIT_CONFIG)).unwrap(), "[user]\nname = Ana\n");
        assert_eq!(fs::read_to_string(path(".git/hooks/pre-push")).unwrap(), "mine");
        assert!(!path(".claude").is_symlink() && !path(".git/hooks/post-merge").is_symlink());
        assert!(watch.check().is_empty());
    }
}
