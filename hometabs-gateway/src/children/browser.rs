//! Which browser is used, and what the two have in common.

use std::{
    ffi::OsStr,
    os::fd::OwnedFd,
    path::{Path, PathBuf},
};

use hometabs_proto::worker::BrowserKind;
use tokio::process::Command;

use super::{group::Group, programs};
use crate::{
    settings::Settings,
    store::{Preference, Store, Write},
};

/// What a desktop program needs from our environment. None of our secrets is among it.
const DESKTOP_VARIABLES: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "TMPDIR",
    "LANG",
    "TZ",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "DBUS_SESSION_BUS_ADDRESS",
];
const DESKTOP_PREFIXES: &[&str] = &["LC_", "XDG_", "ASIDE_"];

/// The worker's end of its connection to a browser server, and the server if it is that worker's alone.
pub struct BrowserServer {
    pub group: Option<Group>,
    pub connection: OwnedFd,
}

/// The logins are in one browser, so installing or losing the other never changes which is used. Only the setting does.
pub fn preferred_browser(settings: &Settings, remembered: Option<BrowserKind>) -> (BrowserKind, Option<PathBuf>) {
    let has_aside = || settings.aside_command.is_some() || programs::aside(settings).is_some();
    let at_hand = || if has_aside() { BrowserKind::Aside } else { BrowserKind::Chrome };
    let kind = settings.browser.or(remembered).unwrap_or_else(at_hand);
    (kind, programs::browser(kind, settings))
}

/// Logs the choice, and remembers it.
pub fn choose_browser(settings: &Settings, store: &mut Store) -> anyhow::Result<BrowserKind> {
    let remembered = store.browser()?;
    let (kind, program) = preferred_browser(settings, remembered);
    let (name, setting) = match kind {
        BrowserKind::Aside => ("Aside", "ASIDE_COMMAND"),
        BrowserKind::Chrome => ("Chrome", "CHROME_COMMAND"),
    };
    match &program {
        Some(program) => tracing::info!("browser: {name}, {} (HOMETABS_BROWSER changes it)", program.display()),
        None => tracing::warn!(
            "{name} was not found, so there is no browser. Install it, or set {setting} or HOMETABS_BROWSER"
        ),
    }
    // With neither installed, nothing has been chosen yet.
    if remembered != Some(kind) && (program.is_some() || settings.browser.is_some()) {
        store.commit(&[Write::Preference(Preference::Browser, name.to_lowercase())])?;
    }
    Ok(kind)
}

/// A browser server runs outside the sandbox, as the user's desktop programs do.
pub fn desktop_command(program: &Path, settings: &Settings) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| is_desktop_variable(name)))
        .env("PATH", programs::search_path(&settings.user_home))
        .current_dir(if settings.user_home.is_dir() { &settings.user_home } else { Path::new("/") });
    command
}

fn is_desktop_variable(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    DESKTOP_VARIABLES.contains(&&*name) || DESKTOP_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}
