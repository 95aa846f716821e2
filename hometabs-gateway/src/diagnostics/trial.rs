//! Starts the real children in a scratch home inside the real one, so that no chat, profile or socket is touched.

use std::{fs, os::unix::fs::DirBuilderExt, path::Path, sync::Arc, time::Duration};

use anyhow::{Context, anyhow};
use hometabs_proto::{
    card::Approval,
    worker::{BrowserKind, Choice, Errand, ErrandOptions, Failure, ToWorker},
};
use tokio::{net::UnixStream, sync::mpsc, time::timeout};

use super::block_on;
use crate::{
    children::{Children, News, WorkerReport},
    conversation::{ConversationId, ErrandFailure, Event},
    daemon::{offered_tools, stored_models},
    home::Home,
    settings::Settings,
    store::Store,
    wording::explain,
};

const CHAT: ConversationId = ConversationId::new(0, None);
const PROMPT: &str = "This is a connection test. Use no tool, and answer with the one word: ready";
const LIMIT: Duration = Duration::from_secs(120);

pub struct Turn {
    pub model: String,
    /// The worker proved its sandbox, and the CLI greeted it.
    pub started: bool,
    pub answer: Result<String, Trouble>,
}

pub struct Trouble {
    pub part: Part,
    /// As the chat would be told: what happened, and then what to do.
    pub explanation: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    Sandbox,
    Lockdown,
    Credential,
    Browser,
    Other,
}

struct Stage {
    settings: Arc<Settings>,
    choice: Choice,
    children: Children,
    reports: mpsc::Receiver<WorkerReport>,
}

/// One turn of the model, in a sandboxed worker that has this browser's tools.
pub fn model_turn(settings: Settings, browser: BrowserKind) -> anyhow::Result<Turn> {
    staged(settings, browser, async |stage| {
        let mut started = false;
        let ending = timeout(LIMIT, stage.converse(&mut started)).await.unwrap_or(Err(ErrandFailure::WorkerFrozen));
        let trouble = |failure| Trouble { part: part(&failure), explanation: explain(&failure, &stage.settings) };
        Ok(Turn { model: stage.choice.model.clone(), started, answer: ending.map_err(trouble) })
    })
}

/// `check` is given what a worker would be: a connection to the browser's server, and a folder.
pub fn with_browser<T>(
    settings: Settings,
    browser: BrowserKind,
    check: impl AsyncFnOnce(UnixStream, &Path) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    staged(settings, browser, async |stage| {
        let server = stage.children.browser(CHAT, None).map_err(|problem| anyhow!(problem))?;
        let stream = std::os::unix::net::UnixStream::from(server.connection);
        stream.set_nonblocking(true)?;
        let checking = check(UnixStream::from_std(stream)?, &stage.settings.home.0);
        timeout(LIMIT, checking).await.context("it stopped responding")?
    })
}

fn staged<T>(
    mut settings: Settings,
    browser: BrowserKind,
    work: impl AsyncFnOnce(&mut Stage) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let home = settings.home.clone();
    let unusable = || format!("cannot write in {}", home.0.display());
    fs::DirBuilder::new().recursive(true).mode(0o700).create(&home.0).with_context(unusable)?;
    let scratch = tempfile::Builder::new().prefix("trial-").tempdir_in(&home.0).with_context(unusable)?;
    (settings.home, settings.browser) = (Home(scratch.path().to_owned()), Some(browser));
    settings.files.push(home.0.clone());
    // The sandbox's self-test tries to read it.
    fs::write(settings.home.control_token(), "")?;
    let store = Store::open_to_read(&home.database()).or_else(|_| Store::open(&settings.home.database()))?;
    let choice = stored_models(&store, &settings)?.choice();

    let _return = settings.home.enter()?;
    block_on(async {
        let (settings, (sender, reports)) = (Arc::new(settings), mpsc::channel(1));
        let children = Children::new(settings.clone(), offered_tools(), sender)?;
        let mut stage = Stage { children, settings, choice, reports };
        let outcome = work(&mut stage).await;
        stage.children.end_all().await;
        outcome
    })
}

impl Stage {
    async fn converse(&mut self, started: &mut bool) -> Result<String, ErrandFailure> {
        // Nobody answers a card here, so with `All` the model can do nothing in the browser.
        self.children.start(CHAT, None, self.choice.clone(), ErrandOptions::default(), Approval::All, None)?;
        loop {
            let report = self.reports.recv().await.ok_or(ErrandFailure::WorkerCrashed)?;
            let News::Event(event) = report.news else { continue };
            match event {
                Event::WorkerReady { .. } => {
                    *started = true;
                    self.children.tell(
                        CHAT,
                        ToWorker::Errand(Errand {
                            prompt: PROMPT.to_owned(),
                            attachments: Vec::new(),
                            errand_options: ErrandOptions::default(),
                        }),
                    );
                }
                Event::Answered { markdown, .. } => return Ok(markdown),
                Event::Failed(failure) => return Err(ErrandFailure::Reported(failure)),
                Event::WorkerLost(failure) => return Err(failure),
                _ => {}
            }
        }
    }
}

fn part(failure: &ErrandFailure) -> Part {
    match failure {
        ErrandFailure::Reported(Failure::Sandbox { .. }) => Part::Sandbox,
        ErrandFailure::Reported(Failure::CliTooOld { .. } | Failure::CliExtraTools { .. }) => Part::Lockdown,
        ErrandFailure::Reported(Failure::Unauthorized) => Part::Credential,
        ErrandFailure::Reported(Failure::BrowserLost) => Part::Browser,
        _ => Part::Other,
    }
}
