//! The browser that tests run.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::or_skip;
use crate::home::paths;

/// Writes a command that runs Chromium with no way off this machine, and that notes its process id in `chromium.pid`.
/// Telegram's name leads to loopback, where a test can stand in for it.
pub fn offline_chromium(folder: &Path) -> Option<PathBuf> {
    let names = [
        "chromium",
        "chromium-browser",
        "google-chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ];
    let chromium = or_skip("Chromium", names.into_iter().find_map(|name| which::which(name).ok()))?;
    offline(&chromium, folder)
}

/// The same engine without a browser's windows, extensions and PDF viewer, which halves its work. It is for Aside's
/// stand-in in tests that are about pages alone. Chromium serves where it is not installed.
pub fn offline_headless_shell(folder: &Path) -> Option<PathBuf> {
    which::which("chromium-headless-shell").map_or_else(|_| offline_chromium(folder), |shell| offline(&shell, folder))
}

fn offline(chromium: &Path, folder: &Path) -> Option<PathBuf> {
    let hosts = "MAP web.telegram.org 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";
    // The Chrome host's proxy knows nothing of those rules, so it is given loopback only.
    let direct = "--proxy-bypass-list='*;<-loopback>;169.254.0.0/16;fe80::/10'";
    let flags = format!("--host-resolver-rules='{hosts}' {direct} --disable-component-update --use-mock-keychain");
    let (command, pid) = (folder.join("chromium"), paths::quoted(folder.join("chromium.pid")));
    let script =
        format!("#!/bin/sh\necho $$ >{pid}\nTMPDIR=$(dirname {pid}) exec {} \"$@\" {flags}\n", paths::quoted(chromium));
    fs::write(&command, script).and_then(|()| fs::set_permissions(&command, PermissionsExt::from_mode(0o755))).ok()?;
    Some(command)
}
