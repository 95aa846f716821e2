//! Brings a request's files from Telegram into its conversation's folder.

use std::{path::PathBuf, time::Duration};

use hometabs_proto::files::{Attachment, MAX_IN, Size};
use serde_json::{Value, json};

use super::{
    api::{Api, ApiError},
    backoff,
};
use crate::{
    conversation::{Arrival, Incoming, Missed},
    folder::Folder,
    wording,
};

const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// About a minute of tries, after which the request waits for a button and lets the next one run.
const MAX_TRIES: u32 = 10;

/// The error is worded for the chat. Files that make room are reported at once, as the rest may fail or be stopped.
pub async fn fetch(
    api: &Api,
    folder: PathBuf,
    files: Vec<Incoming>,
    on_evicted: impl Fn(Vec<String>) + Clone + Send + 'static,
) -> Result<Vec<(Incoming, Arrival)>, String> {
    let mut arrivals = Vec::new();
    for file in files {
        let arrival = match download(api, &file).await {
            Ok(Some(bytes)) => Ok(keep(folder.clone(), &file, bytes, on_evicted.clone()).await?),
            Ok(None) => Err(Missed::TooLarge),
            Err(error) if error.says("too big") => Err(Missed::TooLarge),
            Err(ApiError::Refused { code: 400, description }) => Err(Missed::Refused { reason: description }),
            Err(error) => return Err(wording::files::unfetched(&file.name, &error.to_string())),
        };
        arrivals.push((file, arrival));
    }
    Ok(arrivals)
}

async fn keep(
    folder: PathBuf,
    file: &Incoming,
    bytes: Vec<u8>,
    on_evicted: impl Fn(Vec<String>) + Send + 'static,
) -> Result<Attachment, String> {
    let size = Size::of(&bytes);
    let kept = Folder::keep_in(folder, file.name.clone(), bytes.into(), on_evicted).await;
    let name = kept.map_err(|error| wording::files::unsaved(&file.name, &error))?;
    Ok(Attachment { name, kind: file.kind, size, quoted: file.quoted })
}

/// `None` for a file over the limit.
async fn download(api: &Api, file: &Incoming) -> Result<Option<Vec<u8>>, ApiError> {
    if file.size > MAX_IN {
        return Ok(None);
    }
    let mut tries = 0;
    loop {
        let (method, result) = match api.call::<Value>("getFile", json!({"file_id": file.file_id})).await {
            Ok(found) => ("file download", api.download(found["file_path"].as_str().unwrap_or_default(), MAX_IN).await),
            Err(error) => ("getFile", Err(error)),
        };
        let Err(error) = result else { return result };
        tracing::warn!("{method} failed: {error}");
        tries += 1;
        let lasting = matches!(error, ApiError::Refused { code: 400, .. }) && !error.says("temporarily");
        if lasting || tries == MAX_TRIES {
            return Err(error);
        }
        let wait = if let ApiError::RetryAfter(wait) = error { wait } else { backoff(tries, LONGEST_WAIT) };
        tokio::time::sleep(wait).await;
    }
}
