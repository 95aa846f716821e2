//! What `hometabs login` needs of the gateway: its Chrome, started as the gateway starts it, and the profile set free.

use std::{path::PathBuf, process::Command};

use anyhow::{Context, ensure};
use hometabs_proto::{
    control::{ControlReply, Order},
    worker::BrowserKind,
};

use super::{browser::desktop_command, chrome::has_display, programs};
use crate::{
    control::client,
    settings::{Settings, Sources},
};

pub struct Desktop(Settings);

impl Desktop {
    pub fn find() -> anyhow::Result<Self> {
        Ok(Self(Settings::read(&Sources::load()?)?))
    }

    /// Holds the profile.
    pub fn folder(&self) -> PathBuf {
        self.0.home.chrome()
    }

    pub fn uses_aside(&self) -> bool {
        crate::diagnostics::browser(&self.0).0 == BrowserKind::Aside
    }

    /// With the gateway's own environment, since that decides which keyring guards the cookies.
    pub fn chrome(&self) -> anyhow::Result<Command> {
        let chrome = programs::chrome(&self.0)
            .context("Chrome was not found. Install Chrome, Chromium, Brave or Edge, or set CHROME_COMMAND")?;
        ensure!(
            has_display(),
            "there is no display to show Chrome on (DISPLAY and WAYLAND_DISPLAY are not set). Run this on the \
             computer's desktop or over `ssh -X`, or sign in from your phone with /browser"
        );
        let mut command = desktop_command(&chrome, &self.0).into_std();
        command.envs(self.0.proxy_variables.iter().map(|(name, value)| (name, &value.0)));
        Ok(command)
    }

    /// Asks a running gateway to quit its Chrome. Returns whether it put that off because an errand is running.
    pub fn ask_to_quit(&self) -> bool {
        matches!(client::ask(Order::QuitChrome), Ok(ControlReply::Busy))
    }
}
