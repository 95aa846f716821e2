//! Starts Chrome on Hometabs' own profile, with a debugging pipe and no debugging port.

use std::{io, os::fd::OwnedFd, path::PathBuf, process::Stdio, time::Duration};

use anyhow::Context;
use command_fds::{CommandFdExt, FdMapping};
use tokio::{
    net::UnixStream,
    process::{Child, Command},
    time::{Instant, sleep},
};

use super::Profile;

const LOCK_WAIT: Duration = Duration::from_secs(3);

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--window-size=1280,900",
    // Nobody is looking at these windows, and they must run at full speed all the same.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // A page is loaded only when a step asks for it, and is then a new document.
    "--disable-back-forward-cache",
    // The last four cost Chrome about a sixth of its work on an errand: a new frame for each page of a site, a held
    // picture of the old page, and a renderer for the address bar.
    "--disable-features=Prerender2,Translate,MediaRouter,OptimizationHints,\
     RenderDocument,PaintHolding,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--disable-background-networking",
];

/// Which Chrome to run, and where.
#[derive(Debug, Clone)]
pub struct Launch {
    pub program: PathBuf,
    /// Holds the profile and the downloads.
    pub folder: PathBuf,
    pub headless: bool,
}

pub struct Process {
    pub child: Child,
    pub to_chrome: UnixStream,
    pub from_chrome: UnixStream,
}

impl Launch {
    pub(super) async fn start(&self, proxy_flags: &[String]) -> anyhow::Result<Process> {
        let profile = Profile::create(&self.folder)?;
        let _turn = profile.take_turn()?;
        // The Chrome of a gateway that has just been killed may still be on its way out.
        let deadline = Instant::now() + LOCK_WAIT;
        while let Err(held) = profile.check_free() {
            if Instant::now() > deadline {
                return Err(held);
            }
            sleep(LOCK_WAIT / 30).await;
        }

        let ((to_chrome, its_input), (from_chrome, its_output)) = (pipe()?, pipe()?);
        let mut command = Command::new(&self.program);
        command.args(profile.prepare()).args(FLAGS).args(proxy_flags);
        // A service on Linux may have no locale, and Chrome then knows only files whose names are ASCII.
        command.env_remove("LC_ALL").env("LC_CTYPE", "C.UTF-8");
        if self.headless {
            command.args(["--headless", "--disable-gpu", "--mute-audio"]);
        }
        command.fd_mappings(vec![
            FdMapping { parent_fd: its_input, child_fd: 3 },
            FdMapping { parent_fd: its_output, child_fd: 4 },
        ])?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
        let child = command.spawn().with_context(|| format!("{} cannot be run", self.program.display()))?;
        Ok(Process { child, to_chrome, from_chrome })
    }
}

/// Our end, and Chrome's, which must block.
fn pipe() -> io::Result<(UnixStream, OwnedFd)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((UnixStream::from_std(ours)?, theirs.into()))
}
