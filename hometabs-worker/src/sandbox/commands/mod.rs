//! The second profile, for a project's commands: the project, the toolchains and the network, and nothing of the user's.

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "macos")]
mod seatbelt;

use std::path::{Path, PathBuf};

use hometabs_proto::project_host::Plan;

#[cfg(target_os = "linux")]
use self::landlock::restrict;
#[cfg(target_os = "macos")]
use self::seatbelt::restrict;

pub fn enter(plan: &Plan) -> anyhow::Result<()> {
    let Some(limits) = &plan.limits else { return Ok(()) };
    super::prove(&limits.canary, &plan.folder, || restrict(plan, limits))
}

/// All that is in `roots` but not in `private`. A root that holds something private gives way to its other entries.
fn without(roots: impl IntoIterator<Item: AsRef<Path>>, private: &[PathBuf]) -> Vec<PathBuf> {
    let private: Vec<_> = private.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut left: Vec<_> = roots.into_iter().filter_map(|root| root.as_ref().canonicalize().ok()).collect();
    let mut open = Vec::new();
    while let Some(path) = left.pop() {
        if !private.iter().any(|private| private.starts_with(&path)) {
            open.push(path);
        } else if !private.contains(&path) {
            // A rule for a link would be one for its target.
            let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            left.extend(entries.filter(|entry| !entry.is_symlink()));
        }
    }
    open
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_private_is_cut_out_of_a_readable_folder() {
        let folder = tempfile::tempdir().unwrap();
        let path = |relative: &str| folder.path().canonicalize().unwrap().join(relative);
        for made in ["opt/tool", "opt/app/state", "opt/app/bin", "user/.rustup"] {
            std::fs::create_dir_all(path(made)).unwrap();
        }
        std::os::unix::fs::symlink(path("opt/app/state"), path("opt/link")).unwrap();
        let mut open = without(["opt", "user", "user/.rustup", "gone"].map(path), &["opt/app/state", "user"].map(path));
        open.sort();
        assert_eq!(open, ["opt/app/bin", "opt/tool", "user/.rustup"].map(path));
    }
}
