//! The one Chrome host. It starts with the first worker, and again with the next one after it has died.
//!
//! It is given a listening socket that only it holds, so a refused connection means that it is gone. The gateway
//! connects, says whose connection it is, and only then hands it to the worker.

use std::{
    fs, io,
    os::{
        fd::OwnedFd,
        unix::net::{UnixListener, UnixStream},
    },
    path::{Path, PathBuf},
    time::Duration,
};

use futures_util::{SinkExt, StreamExt};
use hometabs_proto::{
    chrome::{Admit, Pong, ROLE, ToHost},
    worker::Secret,
};
use tokio::{sync::mpsc, time::timeout};
use tokio_util::task::TaskTracker;
use uuid::Uuid;

use super::{
    browser::{BrowserServer, desktop_command},
    group::Group,
    programs,
    socket::{self, Link},
};
use crate::{home::Home, settings::Settings};

/// When its link closes it lets Chrome save the profile.
const GRACE: Duration = Duration::from_secs(3);
const PING_LIMIT: Duration = Duration::from_secs(20);

/// Dropping it ends the host and its Chrome.
pub struct ChromeHost {
    token: Secret,
    orders: mpsc::Sender<ToHost>,
}

/// The error completes "Chrome is not available (…)".
pub fn connect(
    host: &mut Option<ChromeHost>,
    worker_program: &Path,
    settings: &Settings,
    owner: &str,
    reapers: &TaskTracker,
) -> Result<BrowserServer, String> {
    if let Some(Ok(server)) = host.as_ref().map(|host| host.admit(owner)) {
        return Ok(server);
    }
    let chrome = programs::chrome(settings).ok_or("it was not found")?;
    let started = ChromeHost::start(worker_program, chrome, settings, reapers);
    started
        .and_then(|started| host.insert(started).admit(owner))
        .map_err(|error| format!("it could not be started: {error}"))
}

impl ChromeHost {
    fn start(worker_program: &Path, chrome: PathBuf, settings: &Settings, reapers: &TaskTracker) -> io::Result<Self> {
        let _ = fs::remove_file(Home::CHROME_SOCKET);
        let listener = UnixListener::bind(Home::CHROME_SOCKET)?;
        let (mut link, theirs) = socket::link::<Pong, ToHost>()?;
        let mut command = desktop_command(worker_program, settings);
        command.envs(settings.proxy_variables.iter().map(|(name, value)| (name, &value.0)));
        command.arg(ROLE).stdin(theirs).stdout(OwnedFd::from(listener));
        let group = Group::spawn(command, "Chrome host".to_owned(), GRACE, reapers)?;
        tracing::info!(pid = group.pid, "Chrome host started");

        let token = Secret(Uuid::new_v4().simple().to_string());
        let start =
            ToHost::Start { chrome, folder: settings.home.chrome(), headless: !has_display(), token: token.clone() };
        let (orders, mut wanted) = mpsc::channel(1);
        tokio::spawn(async move {
            let _group = group;
            let mut sound = link.send(start).await.is_ok();
            while sound {
                sound = tokio::select! {
                    _ = link.next() => false,
                    order = wanted.recv() => match order {
                        Some(order) => answers(&mut link, order).await,
                        None => false,
                    },
                };
            }
        });
        Ok(Self { token, orders })
    }

    pub fn quit_chrome(&self) {
        let _ = self.orders.try_send(ToHost::QuitChrome);
    }

    fn admit(&self, owner: &str) -> io::Result<BrowserServer> {
        if self.orders.is_closed() {
            return Err(io::ErrorKind::NotConnected.into());
        }

        let admit = Admit { conversation: owner.to_owned(), token: self.token.clone() };
        let connection = socket::introduce(UnixStream::connect(Home::CHROME_SOCKET)?, admit)?;
        // A frozen host ends in `/stop` or a timeout, and so in a new worker. That is the time to check on it.
        let _ = self.orders.try_send(ToHost::Ping);
        Ok(BrowserServer { group: None, connection })
    }
}

async fn answers(link: &mut Link<Pong, ToHost>, order: ToHost) -> bool {
    let answered =
        link.send(order).await.is_ok() && matches!(timeout(PING_LIMIT, link.next()).await, Ok(Some(Ok(Pong))));
    if !answered {
        tracing::warn!("the Chrome host does not answer, and is ended");
    }
    answered
}

pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
