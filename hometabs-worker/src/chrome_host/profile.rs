//! Hometabs' own Chrome profile, which the host and `hometabs login` open in turn.

use std::{
    fs::{self, File, TryLockError},
    io::Write,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use nix::{
    sys::signal::kill,
    unistd::{Pid, geteuid, gethostname},
};

const FLAGS: [&str; 6] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    // Keeps session cookies over a restart. `prepare` removes the tabs that it would also bring back.
    "--restore-last-session",
    "--disable-sync",
    // A distribution's Chromium otherwise runs all of Google's experiments, which adds a tenth to an errand.
    "--disable-field-trial-config",
];

pub struct Profile(PathBuf);

impl Profile {
    pub fn create(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join("profile");
        let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(path.join("Default"));
        made.context("its profile cannot be made")?;
        Ok(Self(path))
    }

    /// While the file is held, nothing else of ours starts Chrome. A second Chrome on one profile hands its address
    /// to the first, and the user would sign in to a browser that is being driven.
    pub fn take_turn(&self) -> anyhow::Result<File> {
        let turn = File::create(self.0.with_extension("lock")).context("its profile cannot be locked")?;
        match turn.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("its profile is open in `hometabs login`, whose Chrome the user must quit first")
            }
            locked => Ok(locked.map(|()| turn)?),
        }
    }

    /// Fails if a Chrome has it open.
    pub fn check_free(&self) -> anyhow::Result<()> {
        clear_stale_lock(&self.0)
    }

    /// Readies a free profile, and gives the flags that open it.
    pub fn prepare(&self) -> Vec<String> {
        let default = self.0.join("Default");
        // Reopening an old tab could repeat what its address does.
        for sessions in ["Sessions", "Sessions_Encrypted"] {
            let _ = fs::remove_dir_all(default.join(sessions));
        }
        // Without this file, which Chrome writes only after a while, it takes the profile for new and drops its session cookies.
        let _ = File::create_new(default.join("Preferences")).and_then(|mut file| file.write_all(b"{}"));
        // Chrome refuses to run as root with its sandbox.
        let as_root = geteuid().is_root().then_some("--no-sandbox");
        let flags = FLAGS.into_iter().chain(as_root).map(str::to_owned);
        flags.chain([format!("--user-data-dir={}", self.0.display())]).collect()
    }
}

/// Chrome's lock is a link to `host-pid`. Chrome never clears one that names another host, and a laptop's name changes
/// with its network, so the lock counts only while its owner's socket answers or its process lives on this host.
fn clear_stale_lock(profile: &Path) -> anyhow::Result<()> {
    let Ok(lock) = fs::read_link(profile.join("SingletonLock")) else { return Ok(()) };
    let socket = fs::read_link(profile.join("SingletonSocket"));
    let lock = lock.to_string_lossy();
    let (host, pid) = lock.rsplit_once('-').unwrap_or_default();
    let live = match socket {
        Ok(socket) => std::os::unix::net::UnixStream::connect(socket).is_ok(),
        Err(_) => {
            gethostname().is_ok_and(|ours| ours == host)
                && pid.parse().is_ok_and(|pid| pid > 0 && kill(Pid::from_raw(pid), None).is_ok())
        }
    };
    if live {
        bail!("its profile is open in another Chrome (process {pid}), which the user must quit first");
    }
    for name in ["SingletonLock", "SingletonSocket", "SingletonCookie"] {
        let _ = fs::remove_file(profile.join(name));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::{fs::symlink, net::UnixListener};

    use super::*;

    #[test]
    fn a_lock_is_cleared_only_when_nothing_holds_it() {
        let profile = tempfile::tempdir().unwrap();
        let (lock, socket) = (profile.path().join("SingletonLock"), profile.path().join("socket"));
        symlink(format!("{}-{}", gethostname().unwrap().display(), std::process::id()), &lock).unwrap();
        assert!(clear_stale_lock(profile.path()).is_err());

        fs::remove_file(&lock).unwrap();
        symlink("another-name-1", &lock).unwrap();
        symlink(&socket, profile.path().join("SingletonSocket")).unwrap();
        let owner = UnixListener::bind(&socket).unwrap();
        assert!(clear_stale_lock(profile.path()).unwrap_err().to_string().contains("another Chrome (process 1)"));

        drop(owner);
        clear_stale_lock(profile.path()).unwrap();
        assert!(fs::read_link(&lock).is_err());
    }
}
