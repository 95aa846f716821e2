//! A child in a process group of its own, which ends when its handle is dropped or the gateway dies.
//!
//! macOS has no signal for a parent's death, and a frozen child would not notice a closed socket. So each group holds
//! a guard: a shell that waits on a pipe from the gateway, and kills the group soon after the pipe closes.

use std::{io, process::Stdio, time::Duration};

use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use tokio::{process::Command, sync::oneshot};
use tokio_util::task::TaskTracker;

use super::stderr_log;

/// The kernel sends SIGHUP to a group that loses its parent while a member is stopped.
const GUARD: &str = "trap '' HUP INT TERM; read _; sleep $1; kill -s KILL 0";

pub struct Group {
    pub pid: u32,
    /// How long the child gets to end by itself.
    grace: Duration,
    _dropped: oneshot::Sender<()>,
}

impl Group {
    /// Takes the command by value: it holds the child's ends of sockets, which must close here.
    pub fn spawn(mut command: Command, label: String, grace: Duration, reapers: &TaskTracker) -> io::Result<Self> {
        let mut child = command.process_group(0).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
        let pid = child.id().ok_or(io::ErrorKind::NotFound)?;
        let guard = Command::new("/bin/sh")
            // Nothing may outlive the gateway by two seconds, whatever its grace.
            .args(["-c", GUARD, "hometabs-guard", if grace.is_zero() { "0" } else { "1" }])
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .process_group(pid.cast_signed())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let mut guard = guard?;
        if let Some(stderr) = child.stderr.take() {
            tokio::spawn(stderr_log::log_lines(stderr, label));
        }
        let (handle, dropped) = oneshot::channel();
        reapers.spawn(async move {
            let _ = dropped.await;
            if !grace.is_zero() {
                let _ = tokio::time::timeout(grace, child.wait()).await;
            }
            // The guard is not reaped yet, so the group's id cannot have been given to another.
            kill(pid);
            let _ = tokio::join!(child.wait(), guard.wait());
        });
        Ok(Self { pid, grace, _dropped: handle })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // At once, not when the reaper next runs: a `/stop` must not wait behind anything.
        if self.grace.is_zero() {
            kill(self.pid);
        }
    }
}

fn kill(group: u32) {
    let _ = killpg(Pid::from_raw(group.cast_signed()), Signal::SIGKILL);
}
