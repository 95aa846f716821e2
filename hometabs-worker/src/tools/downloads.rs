//! Follows the downloads that outlast their errand.

use std::time::Duration;

use super::{Connection, Toolbox};

/// Under the two minutes that Aside gives a call.
const JOB_LIMIT: Duration = Duration::from_secs(100);
/// A wait in the browser could lose its file when an errand cut it short, so the browser is asked instead.
const LOOK_EVERY: Duration = Duration::from_secs(3);

impl Toolbox {
    /// A chat's answer waits for no download. A schedule's does, since its worker does not stay.
    pub async fn finish_downloads(&self) {
        let limit = if self.is_job { JOB_LIMIT } else { Duration::ZERO };
        if let Ok(connection) = self.connection().await {
            connection.watched(connection.browser.finish_downloads(limit)).await;
        }
    }

    /// Never returns while nothing is downloading.
    pub async fn download_due(&self) {
        match self.connection().await {
            Ok(Connection { browser, .. }) if browser.is_downloading().await => tokio::time::sleep(LOOK_EVERY).await,
            _ => std::future::pending().await,
        }
    }
}
