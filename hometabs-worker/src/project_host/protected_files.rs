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

use super::{
    git_config, read_bytes,
    repositories::{Repositories, is_hook_name, moved_hooks},
};

/// Each may be replaced by a link or, for Git, by a file that names another folder.
const FOLDERS: [&str; 2] = [".git", ".claude"];
const FILES: [&str; 3] = [".claude/settings.json", ".claude/settings.local.json", ".mcp.json"];
/// In each of Git's stores.
const GIT_FILES: [&str; 3] = ["config", "config.worktree", "commondir"];
const SET_ASIDE: &str = ".set-aside-";

#[derive(PartialEq)]
enum Entry {
    File { bytes: Vec<u8>, mode: u32 },
    Link(PathBuf),
    Unreadable { length: u64 },
}

pub struct Watch {
    root: PathBuf,
    project: Dir,
    repositories: Repositories,
    /// As the settings named them when the errand began. A change to those is undone.
    moved_hooks: Vec<PathBuf>,
    known: BTreeMap<PathBuf, Entry>,
}

/// Whether a change to this file of the project at `root` would be undone. macOS ignores letter case.
pub fn is_watched(project: &Dir, root: &Path, path: &Path) -> bool {
    let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let path = lower(path);
    let is_hook = path.file_name().is_some_and(|name| is_hook_name(&name.to_string_lossy()))
        && moved_hooks(project, root, ".git".as_ref()).iter().any(|folder| path.parent() == Some(&lower(folder)));
    is_hook || path.iter().any(|part| part == ".git") || FILES.iter().chain(&FOLDERS).any(|it| path == Path::new(it))
}

impl Watch {
    /// `root` has its links resolved.
    pub fn begin(root: &Path) -> io::Result<Self> {
        let (project, mut repositories) = (Dir::open_ambient_dir(root, ambient_authority())?, Repositories::default());
        repositories.search(root);
        let moved_hooks = repositories.stores.iter().flat_map(|store| moved_hooks(&project, root, store)).collect();
        let mut watch = Self { root: root.to_owned(), project, repositories, moved_hooks, known: BTreeMap::new() };
        let paths = watch.folders().into_iter().chain(watch.files());
        watch.known = paths.filter_map(|path| Some((watch.entry(&path)?, path))).map(|(it, path)| (path, it)).collect();
        Ok(watch)
    }

    /// Gives the new names of what it set aside.
    pub fn check(&mut self) -> Vec<String> {
        let mut set_aside = Vec::new();
        for folder in self.folders() {
            self.unlock(&folder);
            set_aside.extend(self.check_one(folder));
        }
        set_aside.extend(self.files().into_iter().filter_map(|path| self.check_one(path)));
        set_aside
    }

    /// The last check, which also looks for new repositories.
    pub fn end(mut self) -> Vec<String> {
        // First, since a gateway that is stopping waits only so long.
        let known = self.check();
        self.repositories.search(&self.root);
        [known, self.check()].concat()
    }

    fn check_one(&mut self, path: PathBuf) -> Option<String> {
        let (now, before) = (self.entry(&path)?, self.known.get(&path));
        if before == Some(&now) {
            return None;
        }
        if self.is_harmless(&path, before, &now) {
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

    /// What `git clone`, `git submodule` and `git worktree` write: plain settings, and paths that stay in the project.
    fn is_harmless(&self, path: &Path, before: Option<&Entry>, now: &Entry) -> bool {
        let folder = path.parent().unwrap_or(path);
        let find = |to: &Path| {
            Some(self.root.join(folder).join(to).canonicalize().ok()?.strip_prefix(&self.root).ok()?.to_owned())
        };
        let is_store = |to: &Path| find(to).is_some_and(|found| self.repositories.stores.contains(&found));
        let (in_store, is_nested) = (self.repositories.stores.contains(folder), folder != Path::new(".git"));
        let is_signpost =
            self.repositories.signposts.contains(path) || (in_store && is_nested && path.ends_with("commondir"));
        match (now, now.text()) {
            (Entry::Link(target), _) => is_signpost && is_store(target),
            (_, Some(text)) if is_signpost => is_store(text.trim_start_matches("gitdir: ").trim_end().as_ref()),
            (_, Some(text)) if in_store && path.ends_with("config") => {
                let mut old = before.and_then(Entry::text).unwrap_or_default();
                if let Some(tree) = git_config::core(&text, "worktree").filter(|tree| find(tree.as_ref()).is_some()) {
                    old += &format!("\n[core]\nworktree = {tree}");
                }
                !git_config::gains_risk(&old, &text)
            }
            _ => false,
        }
    }

    /// A folder that cannot be listed or written would hide a hook, or keep it in place.
    fn unlock(&self, folder: &Path) {
        let mode = self.project.metadata(folder).ok().filter(|it| it.is_dir()).map(|it| it.permissions().mode());
        if let Some(mode) = mode.filter(|mode| mode & 0o700 != 0o700) {
            let _ = self.project.set_permissions(folder, Permissions::from_mode(mode | 0o700));
        }
    }

    /// Outer ones first.
    fn folders(&self) -> Vec<PathBuf> {
        let stores = self.repositories.stores.iter().flat_map(|store| [store.clone(), store.join("hooks")]);
        FOLDERS.into_iter().map(PathBuf::from).chain(stores).chain(self.moved_hooks.clone()).collect()
    }

    fn files(&self) -> Vec<PathBuf> {
        let Repositories { stores, signposts } = &self.repositories;
        let is_live = |name: &str| !name.ends_with(".sample") && !name.contains(SET_ASIDE);
        let mut files: Vec<_> = FILES.into_iter().map(PathBuf::from).chain(signposts.iter().cloned()).collect();
        files.extend(stores.iter().flat_map(|store| GIT_FILES.map(|name| store.join(name))));
        files.extend(stores.iter().flat_map(|store| self.list(&store.join("hooks"), is_live)));
        files.extend(self.moved_hooks.iter().flat_map(|folder| self.list(folder, is_hook_name)));
        files
    }

    fn list(&self, folder: &Path, wanted: fn(&str) -> bool) -> Vec<PathBuf> {
        let entries = self.project.read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name()).filter(|name| name.to_str().is_some_and(wanted));
        names.map(|name| folder.join(name)).collect()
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

impl Entry {
    fn text(&self) -> Option<String> {
        match self {
            Self::File { bytes, .. } => Some(String::from_utf8_lossy(bytes).into_owned()),
            Self::Link(_) | Self::Unreadable { .. } => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;

    const HOOKS: &str = ".git/hooks";
    const GIT_CONFIG: &str = ".git/config";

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
