//! Downloads a model's files. One that breaks off goes on from where it stopped, also after a restart.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::ensure;
use hometabs_proto::files::Size;
use reqwest::{Client, StatusCode, header::RANGE};
use ring::digest::{Context, SHA256};

use super::{
    Doing,
    catalog::{Pinned, Published},
};
use crate::settings::Settings;

const SILENCE_LIMIT: Duration = Duration::from_secs(30);
/// A connection that had delivered something is tried again this often.
const MAX_BREAKS: u32 = 5;

pub async fn download(
    settings: &Settings,
    model: &Published,
    folder: &Path,
    report: &impl Fn(Doing),
) -> anyhow::Result<()> {
    let client = Client::builder().connect_timeout(SILENCE_LIMIT).read_timeout(SILENCE_LIMIT);
    let hub = &settings.hub_url;
    let client = settings.client_for(hub, client)?;
    let (total, mut done) = (model.files.iter().map(|file| file.bytes).sum(), 0);
    report(Doing::BeginningDownload { size: Size(total) });
    fs::create_dir_all(folder)?;
    for pinned in &model.files {
        let (hub, path) = (hub.as_str().trim_end_matches('/'), folder.join(pinned.name));
        let url = format!("{hub}/openai/whisper-{}/resolve/{}/{}", model.name, model.revision, pinned.name);
        let mut file = File::options().create(true).append(true).open(&path)?;
        let progress = |bytes: u64| report(Doing::Downloading { percent: (done + bytes) * 100 / total });
        for breaks in 0.. {
            let before = file.metadata()?.len();
            match complete(&client, &url, pinned, &mut file, &progress).await {
                Ok(()) => break,
                Err(error) if breaks == MAX_BREAKS || file.metadata()?.len() <= before => return Err(error),
                Err(error) => tracing::warn!("the download of the speech model broke off: {error:#}"),
            }
        }
        if sha256(path.clone()).await? != pinned.sha256 {
            fs::remove_file(path)?;
            anyhow::bail!("its {} has the wrong checksum, so I threw it away", pinned.name);
        }
        done += pinned.bytes;
    }
    Ok(())
}

async fn complete(
    client: &Client,
    url: &str,
    pinned: &Pinned,
    file: &mut File,
    progress: &impl Fn(u64),
) -> anyhow::Result<()> {
    let mut bytes = file.metadata()?.len();
    if bytes >= pinned.bytes {
        return Ok(());
    }
    // The address may hold a mirror's password, or the signature of a redirect.
    let sent = client.get(url).header(RANGE, format!("bytes={bytes}-")).send().await;
    let mut response = sent.map_err(reqwest::Error::without_url)?;
    ensure!(response.status().is_success(), "the hub answers {}", response.status());
    if response.status() != StatusCode::PARTIAL_CONTENT {
        file.set_len(0)?;
        bytes = 0;
    }
    while bytes <= pinned.bytes
        && let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)?
    {
        file.write_all(&chunk)?;
        bytes += chunk.len() as u64;
        progress(bytes);
    }
    Ok(())
}

async fn sha256(path: PathBuf) -> anyhow::Result<String> {
    let hash = move || {
        let (mut file, mut digest, mut block) = (File::open(path)?, Context::new(&SHA256), vec![0; 1 << 16]);
        while let count @ 1.. = file.read(&mut block)? {
            digest.update(&block[..count]);
        }
        Ok(digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
    };
    tokio::task::spawn_blocking(hash).await?
}
