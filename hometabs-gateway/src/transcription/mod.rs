//! Has a request's recordings transcribed before it runs, so that from then on speech is text like any other.

mod catalog;
mod download;
mod ggml;
mod model;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use hometabs_proto::{
    files::{FOLDER, Kind, Size},
    media::{Content, Task, Unreadable},
};
use tokio::sync::Mutex;

pub use self::catalog::Whisper;
use crate::{
    children::Decoders,
    conversation::{Arrival, Heard, Incoming},
    intake::first_words,
    settings::Settings,
    wording,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Doing {
    BeginningDownload { size: Size },
    Downloading { percent: u64 },
    Converting,
    Transcribing { percent: u8 },
}

#[derive(Clone)]
pub struct Transcriber {
    settings: Arc<Settings>,
    decoders: Decoders,
    /// One recording takes all processors, and one download serves all chats.
    turn: Arc<Mutex<()>>,
}

impl Transcriber {
    pub fn new(settings: Arc<Settings>, decoders: Decoders) -> Self {
        Self { settings, decoders, turn: Arc::default() }
    }

    /// The error is worded for the chat, and is one that may pass.
    pub async fn hear_all(
        &self,
        folder: &Path,
        arrivals: &[(Incoming, Arrival)],
        report: impl Fn(Doing),
    ) -> Result<Vec<Heard>, String> {
        let last = std::sync::Mutex::new(None);
        let report = &|doing| {
            if last.lock().is_ok_and(|mut last| last.replace(doing) != Some(doing)) {
                report(doing);
            }
        };
        let mut heard = Vec::new();
        for (file, arrival) in arrivals {
            let Ok(attachment) = arrival else { continue };
            if matches!(file.kind, Kind::Photo | Kind::Animation | Kind::Sticker) {
                continue;
            }
            let words = match self.hear(folder, Path::new(FOLDER).join(&attachment.name), report).await {
                // It is the worker's to read.
                Err(Unreadable::NoRecording) if file.kind == Kind::Document => continue,
                // Any other file can still be uploaded, but a note is nothing without its words.
                Err(Unreadable::Trouble { detail }) if file.is_note() => return Err(wording::media::unheard(&detail)),
                words => words,
            };
            let summary = first_words(words.as_deref().unwrap_or_default());
            heard.push(Heard { file: Incoming { name: attachment.name.clone(), ..file.clone() }, words, summary });
        }
        Ok(heard)
    }

    async fn hear(&self, folder: &Path, file: PathBuf, report: &impl Fn(Doing)) -> Result<String, Unreadable> {
        // Silence and damage are found without a model, which may have yet to be downloaded.
        let mut content = self.decoders.run(folder, &file, Task::Listen, |_| {}).await?;
        if content == Content::Recording {
            report(Doing::Transcribing { percent: 0 });
            let _turn = self.turn.lock().await;
            let model = model::ready(&self.settings, report).await;
            let model = model.map_err(|error| Unreadable::Trouble { detail: format!("{error:#}") })?;
            let progress = |percent| report(Doing::Transcribing { percent });
            content = self.decoders.run(folder, &file, Task::Transcribe { model }, progress).await?;
        }
        if let Content::Text(words) = content { Ok(words) } else { Err(Unreadable::Crashed) }
    }
}
