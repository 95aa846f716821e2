//! Moves files between the chats and their folders, off the event loop.

use std::{
    collections::{BTreeSet, HashMap},
    io,
};

use hometabs_proto::{
    card::Reply,
    files::{Download, MAX_OUT, Size, Transfer},
    worker::{BrowserKind, ToWorker},
};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{Daemon, effects::Act};
use crate::{
    conversation::{ConversationId, Event, Fetch, Fetched, Millis},
    folder::{self, Folder, KEPT_FOR, MAX_SENT, Sending, Sent},
    settings::Settings,
    telegram::{
        api::Api,
        fetch::fetch,
        outgoing::{Body, File, Outgoing},
    },
    transcription::{Doing, Transcriber},
    wording,
};

pub struct Transfers {
    api: Api,
    transcriber: Transcriber,
    fetches: HashMap<ConversationId, AbortOnDropHandle<()>>,
    sent: HashMap<ConversationId, Sent>,
    /// The downloads that each worker is waiting for.
    running: HashMap<ConversationId, BTreeSet<String>>,
    reports: mpsc::Sender<(ConversationId, Transferred)>,
}

pub enum Transferred {
    In(Fetched),
    Hearing { request: i64, doing: Doing },
    Out(Handed, io::Result<String>),
    Evicted(Vec<String>),
}

/// A file from a worker.
pub struct Handed {
    errand: Option<i64>,
    worker: Option<u32>,
    number: u32,
    file: File,
    send: bool,
}

impl Transfers {
    pub fn new(
        settings: &Settings,
        transcriber: Transcriber,
        reports: mpsc::Sender<(ConversationId, Transferred)>,
    ) -> reqwest::Result<Self> {
        Ok(Self {
            api: Api::new(settings)?,
            transcriber,
            fetches: HashMap::new(),
            sent: HashMap::new(),
            running: HashMap::new(),
            reports,
        })
    }
}

impl Daemon {
    /// Ends the conversation's last fetch.
    pub(super) fn fetch(&mut self, id: ConversationId, order: Option<Fetch>) {
        let Transfers { api, transcriber, fetches, reports, .. } = &mut self.transfers;
        fetches.remove(&id);
        let Some(Fetch { request, files }) = order else { return };
        let (api, reports, folder) = (api.clone(), reports.clone(), self.settings.home.conversation(id));
        let transcriber = transcriber.clone();
        let task = tokio::spawn(async move {
            let arrivals = fetch(&api, folder.clone(), files, on_evicted(id, reports.clone())).await;
            let report = |doing| drop(reports.try_send((id, Transferred::Hearing { request, doing })));
            let (arrivals, heard) =
                match transcriber.hear_all(&folder, arrivals.as_deref().unwrap_or_default(), report).await {
                    Ok(heard) => (arrivals, heard),
                    Err(problem) => (Err(problem), Vec::new()),
                };
            let _ = reports.send((id, Transferred::In(Fetched { request, arrivals, heard }))).await;
        });
        fetches.insert(id, AbortOnDropHandle::new(task));
    }

    pub(super) fn on_transferred(&mut self, id: ConversationId, transferred: Transferred) {
        match transferred {
            Transferred::Hearing { doing: doing @ Doing::BeginningDownload { .. }, .. } => {
                self.say(id, wording::media::doing(doing))
            }
            Transferred::Hearing { request, doing } => {
                self.handle(id, Event::Preparing { request, what: wording::media::doing(doing) })
            }
            Transferred::Evicted(names) => self.say(id, wording::files::evicted(&names)),
            Transferred::In(fetched) => self.handle(id, Event::Fetched(fetched)),
            Transferred::Out(handed, kept) => {
                let Handed { worker, number, .. } = handed;
                let reply = self.on_kept(id, handed, kept);
                // A file is sent even if its errand has been stopped meanwhile, but the next worker never asked.
                if self.children.pid(id) == worker {
                    self.round.acts.push(Act::Tell(id, ToWorker::Reply { number, reply }));
                }
            }
        }
    }

    pub(super) fn on_file(&mut self, id: ConversationId, number: u32, download: Download, send: bool) {
        // A slow download, or one made by hand with /browser, comes outside any errand.
        let errand = self.scheduler.errand(id).map(|errand| errand.request.id);
        let name = folder::safe_name(&self.settings.scrubber.scrub(download.name));
        let running = self.transfers.running.entry(id).or_default();
        // A schedule's run says so itself when it gives up on one.
        if download.state == Transfer::Running && !(send && id.job.is_some()) && running.len() < MAX_SENT {
            running.insert(name.clone());
        } else {
            running.remove(&name);
        }
        match download.state {
            Transfer::Running if !send => {
                self.round.acts.push(Act::Tell(id, ToWorker::Reply { number, reply: Reply::Text(name) }));
            }
            Transfer::Whole(bytes) if Size::of(&bytes) <= MAX_OUT => {
                let (reports, folder) = (self.transfers.reports.clone(), self.settings.home.conversation(id));
                let handed = Handed { errand, worker: self.children.pid(id), number, file: File { name, bytes }, send };
                tokio::spawn(async move {
                    let kept = Folder::keep_in(
                        folder,
                        handed.file.name.clone(),
                        handed.file.bytes.clone(),
                        on_evicted(id, reports.clone()),
                    )
                    .await;
                    let _ = reports.send((id, Transferred::Out(handed, kept))).await;
                });
            }
            state => {
                let why = wording::files::unsent(&name, &state, id.job.is_some());
                self.say(id, why.clone());
                self.round.acts.push(Act::Tell(id, ToWorker::Reply { number, reply: Reply::Refused(why) }));
            }
        }
    }

    /// For when a worker has ended, or with `None` all of them.
    pub(super) fn give_up_downloads(&mut self, ended: Option<ConversationId>) {
        let is_chrome = self.settings.browser == Some(BrowserKind::Chrome);
        let folder = is_chrome.then(|| self.settings.home.chrome().join("downloads"));
        let left = self.transfers.running.extract_if(|id, _| ended.is_none_or(|ended| ended == *id));
        for (id, names) in left.collect::<Vec<_>>() {
            names.iter().for_each(|name| self.say(id, wording::files::left_running(name, folder.as_deref())));
        }
    }

    fn on_kept(
        &mut self,
        id: ConversationId,
        Handed { errand, file, send, .. }: Handed,
        kept: io::Result<String>,
    ) -> Reply {
        let name = match kept {
            Ok(kept) => kept,
            Err(error) => {
                self.say(id, wording::files::unsaved(&file.name, &error));
                return Reply::Refused(format!("it could not be saved ({error})"));
            }
        };
        if !send {
            return Reply::Text(name);
        }
        if file.bytes.is_empty() {
            return Reply::Refused("it is empty, and Telegram takes no empty file".to_owned());
        }
        match self.transfers.sent.entry(id).or_default().admit(errand, &name) {
            Sending::Due => self.enqueue(Outgoing::new(id, Body::Document(file))),
            Sending::Repeat => {}
            Sending::TooMany { first } => {
                if first {
                    self.say(id, wording::files::too_many(&name));
                }
                return Reply::Refused(format!("one errand sends at most {MAX_SENT} files. It is kept as \"{name}\""));
            }
        }
        Reply::Text(name)
    }

    /// It rides on a poll, so nothing wakes for it.
    pub(super) fn remove_old_files(&self, now: Millis) -> rusqlite::Result<()> {
        let (home, expired) = (self.settings.home.clone(), self.store.ended_before(now - KEPT_FOR)?);
        tokio::task::spawn_blocking(move || folder::sweep(&home, &expired, now));
        Ok(())
    }
}

fn on_evicted(
    id: ConversationId,
    reports: mpsc::Sender<(ConversationId, Transferred)>,
) -> impl Fn(Vec<String>) + Clone {
    move |names| drop(reports.blocking_send((id, Transferred::Evicted(names))))
}
