//! Hometabs' home: the private folder that holds all state, and the lock that keeps it to one gateway.

use std::{
    fs::{self, File, Permissions, TryLockError},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::PathBuf,
};

use anyhow::{Context, bail};

use crate::conversation::ConversationId;

#[derive(Debug, Clone)]
pub struct Home(pub PathBuf);

impl Home {
    /// Relative, because a socket's path is limited to 104 bytes: both ends first change to the home.
    pub const CONTROL_SOCKET: &str = "control.sock";

    pub const LOCK: &str = "gateway.lock";

    pub const CHROME_SOCKET: &str = "chrome.sock";

    /// Chrome's profile and downloads.
    pub fn chrome(&self) -> PathBuf {
        self.0.join("chrome")
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("hometabs.db")
    }

    pub fn control_token(&self) -> PathBuf {
        self.0.join("control.token")
    }

    /// The user's own personas.
    pub fn agents(&self) -> PathBuf {
        self.0.join("agents")
    }

    /// The speech model.
    pub fn whisper(&self) -> PathBuf {
        self.0.join("whisper")
    }

    /// The `HOME` of a project's commands.
    pub fn scratch(&self, id: ConversationId) -> PathBuf {
        self.0.join("scratch").join(id.to_string())
    }

    pub fn plugin(&self) -> PathBuf {
        self.0.join("plugin")
    }

    pub fn conversation(&self, id: ConversationId) -> PathBuf {
        self.conversations().join(id.to_string())
    }

    pub fn conversations(&self) -> PathBuf {
        self.0.join("chats")
    }

    /// Changes the working directory to the home, until the result is dropped.
    pub fn enter(&self) -> std::io::Result<Visit> {
        let visit = Visit(std::env::current_dir().ok());
        std::env::set_current_dir(&self.0).map(|()| visit)
    }

    /// Creates the home and takes its lock, which lasts as long as the returned file, however the process ends.
    pub fn claim(&self) -> anyhow::Result<File> {
        let unusable = || format!("cannot use {} as Hometabs' home (HOMETABS_HOME)", self.0.display());
        fs::create_dir_all(&self.0).with_context(unusable)?;
        fs::set_permissions(&self.0, Permissions::from_mode(0o700)).with_context(unusable)?;
        let path = self.0.join(Self::LOCK);
        let mut lock = File::options().create(true).append(true).open(&path).with_context(unusable)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!(
                "another gateway (pid {}) is already running on {}. Stop it first, or give this one its own \
                 HOMETABS_HOME and bot",
                fs::read_to_string(&path).unwrap_or_default().trim(),
                self.0.display()
            ),
            Err(TryLockError::Error(error)) => return Err(error).with_context(unusable),
        }
        lock.set_len(0).and_then(|()| write!(lock, "{}", std::process::id())).with_context(unusable)?;
        Ok(lock)
    }
}

/// Holds the directory to go back to.
pub struct Visit(Option<PathBuf>);

impl Drop for Visit {
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(std::env::set_current_dir);
    }
}
