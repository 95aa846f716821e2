//! Lends workers the access token of the Claude Code login on this computer.
//!
//! The login lies beside the user's own hooks and settings, or in the Keychain, and renewing it means writing there.
//! So no worker reaches it: they get the token that lasts hours, and never the one that renews it.

use std::{process::Stdio, sync::Arc, time::Duration};

use anyhow::Context;
use hometabs_proto::worker::Secret;
use serde::Deserialize;
use tokio::{process::Command, sync::Mutex, time::timeout};
use tokio_util::task::TaskTracker;

use super::{desktop_command, group::Group, network_environment, programs};
use crate::{conversation::Millis, settings::Settings};

const KEYCHAIN_LIMIT: Duration = Duration::from_secs(10);
const RENEWAL_LIMIT: Duration = Duration::from_secs(60);
/// The CLI renews a login when it needs one, so it is asked for a word. Nothing that a chat said goes in.
const RENEWAL: &[&str] = &[
    "-p",
    "OK",
    "--model=haiku",
    "--system-prompt=Answer OK.",
    "--tools=",
    "--restricted",
    "--setting-sources=",
    "--strict-mcp-config",
    "--no-session-persistence",
];

#[derive(Clone)]
pub struct ClaudeLogin {
    settings: Arc<Settings>,
    /// One renewal serves all the workers that wait for it.
    turn: Arc<Mutex<()>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tokens {
    access_token: Secret,
    refresh_token: Option<Secret>,
    expires_at: Option<Millis>,
}

impl Tokens {
    fn need_renewal(&self, refused: Option<&Secret>, now: Millis) -> bool {
        let is_spent = refused == Some(&self.access_token) || self.expires_at.is_some_and(|end| end <= now);
        is_spent && self.refresh_token.is_some()
    }
}

impl ClaudeLogin {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self { settings, turn: Arc::default() }
    }

    /// `refused` is a token that Anthropic has just turned down. `None` if nobody is signed in.
    pub async fn token(self, refused: Option<Secret>) -> Option<Secret> {
        // A task of its own, since a renewal that a `/stop` cut short could sign the user out.
        let lending = tokio::spawn(async move {
            let _turn = self.turn.lock().await;
            let mut tokens = self.read().await?;
            if tokens.need_renewal(refused.as_ref(), jiff::Timestamp::now().as_millisecond()) {
                if let Err(error) = self.renew().await {
                    tracing::warn!("cannot renew the Claude login: {error:#}");
                }
                tokens = self.read().await?;
            }
            Some(tokens.access_token)
        });
        lending.await.ok()?
    }

    async fn read(&self) -> Option<Tokens> {
        let parse = |bytes: Vec<u8>| {
            Tokens::deserialize(serde_json::from_slice::<serde_json::Value>(&bytes).ok()?.get("claudeAiOauth")?).ok()
        };
        let Settings { claude_config_dir, user_home, .. } = &*self.settings;
        let file = claude_config_dir.clone().unwrap_or_else(|| user_home.join(".claude")).join(".credentials.json");
        let in_keychain = if cfg!(target_os = "macos") { self.keychain_entry().await } else { None };
        in_keychain.and_then(parse).or_else(|| parse(std::fs::read(file).ok()?))
    }

    /// A login that was moved has the start of its folder's hash in its name.
    async fn keychain_entry(&self) -> Option<Vec<u8>> {
        let mut name = "Claude Code-credentials".to_owned();
        if let Some(folder) = &self.settings.claude_config_dir {
            let hash = ring::digest::digest(&ring::digest::SHA256, folder.as_os_str().as_encoded_bytes());
            name += &format!("-{:08x}", u32::from_be_bytes(*hash.as_ref().first_chunk()?));
        }
        let mut command = Command::new("/usr/bin/security");
        command.args(["find-generic-password", "-w", "-s", &name]).stdin(Stdio::null()).kill_on_drop(true);
        command.args(std::env::var_os("USER").into_iter().flat_map(|user| ["-a".into(), user]));
        Some(timeout(KEYCHAIN_LIMIT, command.output()).await.ok()?.ok()?.stdout)
    }

    async fn renew(&self) -> anyhow::Result<()> {
        let settings = &*self.settings;
        let claude = programs::claude(settings).map_err(anyhow::Error::msg)?;
        let folder = tempfile::tempdir_in(&settings.home.0)?;
        let (ended, held_open) = std::io::pipe()?;
        let mut command = desktop_command(&claude.path, settings);
        command
            .args(RENEWAL)
            .envs(network_environment(settings).into_iter().map(|(name, value)| (name, value.0)))
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .env("CLAUDE_CODE_MAX_RETRIES", "2")
            // A config folder of its own hides the login. The second variable finds it; empty means the usual place.
            .env("CLAUDE_CONFIG_DIR", folder.path())
            .env("CLAUDE_SECURESTORAGE_CONFIG_DIR", settings.claude_config_dir.clone().unwrap_or_default())
            .current_dir(folder.path())
            .stdin(Stdio::null())
            .stdout(held_open);
        let _group = Group::spawn(command, "login renewal".to_owned(), Duration::ZERO, &TaskTracker::new())?;
        let mut ended = tokio::net::unix::pipe::Receiver::from_owned_fd(ended.into())?;
        timeout(RENEWAL_LIMIT, tokio::io::copy(&mut ended, &mut tokio::io::sink()))
            .await
            .context("the CLI hangs")??;
        Ok(())
    }
}
