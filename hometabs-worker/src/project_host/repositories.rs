//! Where Git finds settings and hooks in a project. `git status` also enters submodules and other nested repositories.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use cap_std::fs::Dir;

use super::{git_config, read_text};

/// Beside `pre-*` and `post-*`. The last two are husky's, which each of its hooks reads.
const HOOK_NAMES: &str = "applypatch-msg prepare-commit-msg commit-msg reference-transaction fsmonitor-watchman \
                          sendemail-validate update proc-receive push-to-checkout h husky.sh";

/// Relative to the project.
#[derive(Default)]
pub struct Repositories {
    /// Git's own folders, whatever their names.
    pub stores: BTreeSet<PathBuf>,
    /// Each `.git` below the top that is a file or a link, and so names a store.
    pub signposts: BTreeSet<PathBuf>,
}

impl Repositories {
    /// Adds what is there now. It lists every folder, so it is too slow to follow each command.
    pub fn search(&mut self, project: &Path) {
        self.stores.insert(".git".into());
        let mut left = vec![PathBuf::new()];
        while let Some(folder) = left.pop() {
            let mut names = Vec::new();
            for entry in fs::read_dir(project.join(&folder)).into_iter().flatten().flatten() {
                let name = entry.file_name();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    left.push(folder.join(&name));
                } else if name.eq_ignore_ascii_case(".git") && folder != Path::new("") {
                    self.signposts.insert(folder.join(&name));
                }
                names.push(name);
            }
            let has = |wanted| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
            if has("HEAD") && (has("objects") || has("commondir")) {
                self.stores.insert(folder);
            }
        }
    }
}

/// The folders of the project, at `root`, from which a store's `core.hooksPath` runs hooks.
pub fn moved_hooks(project: &Dir, root: &Path, store: &Path) -> Vec<PathBuf> {
    let config = read_text(project, &store.join("config")).ok().flatten().unwrap_or_default();
    let tree = root.join(store).join(git_config::core(&config, "worktree").unwrap_or(".."));
    let tree = tree.canonicalize().unwrap_or(tree);
    let named = git_config::core(&config, "hookspath").map(|path| tree.join(path));
    let Some(folder) = named.as_ref().and_then(|path| path.strip_prefix(root).ok()) else { return Vec::new() };
    // Husky's, in `.husky/_`, run their namesakes in `.husky`.
    folder.parent().filter(|_| folder.ends_with("_")).into_iter().chain([folder]).map(PathBuf::from).collect()
}

/// Such a folder may hold other files too.
pub fn is_hook_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let staged = (name.starts_with("pre-") || name.starts_with("post-")) && !name.contains('.');
    staged || HOOK_NAMES.split(' ').any(|known| known == name)
}
