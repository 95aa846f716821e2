//! Tries out the gateway's parts from a terminal, for `hometabs setup` and `hometabs doctor`.
//!
//! Each probe uses the gateway's own code, needs no gateway, and blocks until it is done.

mod pairing;
mod trial;

use std::{path::PathBuf, process::Stdio, time::Duration};

use anyhow::{Context, ensure};
use hometabs_proto::worker::BrowserKind;
use serde_json::{Value, json};

pub use self::{
    pairing::{Owner, pair},
    trial::{Part, Trouble, Turn, model_turn, with_browser},
};
pub use crate::children::programs::{browser as browser_program, claude, search_path};
use crate::{
    children::{desktop_command, preferred_browser},
    logging,
    settings::Settings,
    store::Store,
    telegram::api::{Api, ApiError},
};

const VERSION_LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum BotError {
    #[error("Telegram does not accept the bot token. Copy the current one from @BotFather")]
    Refused,
    #[error("Telegram does not answer ({0}). Check the connection, and TELEGRAM_API_URL or HTTPS_PROXY if you set one")]
    Unreached(String),
}

/// The bot's username. It does not poll, so a running gateway is not disturbed.
pub fn bot_name(settings: &Settings) -> Result<String, BotError> {
    let api = Api::new(settings).map_err(|error| BotError::Unreached(error.to_string()))?;
    match block_on(api.call::<Value>("getMe", json!({}))) {
        Ok(me) => Ok(me["username"].as_str().unwrap_or_default().to_owned()),
        Err(ApiError::Refused { code: 401 | 404, .. }) => Err(BotError::Refused),
        Err(error) => Err(BotError::Unreached(settings.scrubber.scrub(error.to_string()))),
    }
}

/// The first line that a program prints for `--version`.
pub fn version(program: &std::path::Path, settings: &Settings) -> anyhow::Result<String> {
    block_on(async {
        let mut command = desktop_command(program, settings);
        let output = command.arg("--version").stdin(Stdio::null()).kill_on_drop(true).output();
        let output = tokio::time::timeout(VERSION_LIMIT, output).await.context("it does not answer")??;
        ensure!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().trim().to_owned())
    })
}

/// The browser that the gateway would use, and its program if that is there.
pub fn browser(settings: &Settings) -> (BrowserKind, Option<PathBuf>) {
    let remembered = Store::look_at(&settings.home.database()).and_then(|store| Ok(store.browser()?));
    preferred_browser(settings, remembered.unwrap_or_default())
}

/// Its size in bytes, or `None` before the first start.
pub fn database(settings: &Settings) -> anyhow::Result<Option<u64>> {
    let path = settings.home.database();
    let Ok(metadata) = path.metadata() else { return Ok(None) };
    Store::look_at(&path)?.check()?;
    Ok(Some(metadata.len()))
}

/// Hands over the lines that the gateway would log, those of its children among them.
pub fn listen(settings: &Settings, sink: impl Fn(&str) + Clone + Send + Sync + 'static) {
    logging::start(settings.log_level.max(tracing::Level::INFO), settings.scrubber.clone(), sink);
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.expect("a runtime on this thread").block_on(future)
}
