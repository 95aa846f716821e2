//! The model's typed browser tools, the same over Chrome and Aside.
//!
//! From the top: `tools` takes a call, `act` runs its steps, `target` resolves each to a live element,
//! `consent` takes it through the gate, and `view` and `render` answer. The scripts in `page` read and aim inside documents. Only `backend` differs by browser.

pub mod address;
mod approval;
mod backend;
mod downloads;
mod failure;
mod handover;
mod observe;
pub(crate) mod page;
mod schema;
mod session;
pub(crate) mod steps;
mod tools;
pub(crate) mod views;

use std::{path::Path, time::Duration};

use hometabs_proto::watch::{Sighting, Watch};
use rmcp::{
    Peer, RoleClient,
    model::{CallToolResult, JsonObject},
};
use tokio::{net::UnixStream, sync::Mutex};
use tokio_util::sync::CancellationToken;

pub use self::schema::{INSTRUCTIONS, has_tool, tools};
use self::{
    backend::{Aside, Backend, Chrome},
    session::Session,
    views::refs::Refs,
};
use crate::{folder::Folder, gate::Gate};

/// Hears each step in words as it begins: "Opening example.com", "Clicking Save".
pub type OnStep<'a> = &'a (dyn Fn(String) + Sync);

pub struct Browser {
    /// Calls made side by side run one after another, as they share a current tab.
    session: Mutex<Session>,
    screenshot_requests: handover::ScreenshotRequests,
    lost: CancellationToken,
}

impl Browser {
    /// Over a connection to the Chrome host. `folder` is the conversation's, where the count of refs outlives a worker.
    pub fn chrome(stream: UnixStream, folder: &Path, gate: Gate) -> Self {
        let lost = CancellationToken::new();
        Self::new(Backend::Chrome(Box::new(Chrome::new(stream, lost.clone()))), folder, gate, lost)
    }

    pub fn aside(peer: Peer<RoleClient>, folder: &Path, gate: Gate) -> Self {
        Self::new(Backend::Aside(Aside::new(peer)), folder, gate, CancellationToken::new())
    }

    fn new(backend: Backend, folder: &Path, gate: Gate, lost: CancellationToken) -> Self {
        let session = Session::new(backend, Refs::new(folder.join(".refs")), Folder::of(folder), gate);
        Self { screenshot_requests: session.handover.screenshot_requests.clone(), session: Mutex::new(session), lost }
    }

    /// Runs one of [`tools`]. Dropping the future stops it before its next step.
    pub async fn call(&self, name: &str, arguments: JsonObject, on_step: OnStep<'_>) -> CallToolResult {
        // The future is too large for a caller to keep on its stack.
        Box::pin(self.session.lock().await.call(name, arguments, on_step)).await
    }

    /// Reads a watcher's page in a tab of its own.
    pub async fn observe(&self, watch: &mut Watch, trial: bool) -> Sighting {
        Box::pin(self.session.lock().await.observe(watch, trial)).await
    }

    /// Sends the user what has been downloaded, and waits up to `limit` for each that is still running.
    pub async fn finish_downloads(&self, limit: Duration) {
        Box::pin(self.session.lock().await.finish_downloads(limit)).await;
    }

    pub async fn is_downloading(&self) -> bool {
        self.session.lock().await.transfers.has_slow()
    }

    pub async fn end_errand(&self) {
        if let Backend::Chrome(chrome) = &mut self.session.lock().await.backend {
            // If the host is gone, so is all that it allowed.
            let _ = chrome.run("", vec![hometabs_proto::chrome::Op::EndErrand]).await;
        }
    }

    /// Returns when the Chrome host has gone. Whoever holds Aside's connection watches that one.
    pub async fn lost(&self) {
        self.lost.cancelled().await;
    }
}
