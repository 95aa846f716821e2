//! The event loop. It decides nothing: it hands events to the pure core, stores what that decided, and then acts.
//!
//! A round is: take what has arrived, let the core advance, commit one transaction, and only then confirm the updates,
//! start errands and send messages. Killing a worker alone never waits for the commit.

mod agenda;
mod approval_mode;
mod assistant;
mod cards;
mod choices;
mod commands;
mod effects;
mod files;
mod handover;
mod lists;
mod live_status;
mod local;
mod monitor;
mod projects;
mod receipts;
mod reports;
mod tools;
mod updates;

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::Context;
use hometabs_proto::{card::Approval, control::TelegramHealth, worker::Model};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::{Notify, mpsc, watch},
    time::{Instant, sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use self::{choices::Deferred, effects::Round, files::Transfers};
pub use self::{choices::stored_models, tools::offered as offered_tools};
use crate::{
    approval,
    children::{Children, choose_browser},
    control::server,
    conversation::{ConversationId, Event, MINUTE, Millis, SECOND, Scheduler},
    intake::strangers::Strangers,
    live_status::{LiveStatus, Verbosity},
    model_choice::Models,
    settings::Settings,
    store::{Preference, Store},
    telegram::{
        api::Api,
        courier::{Courier, Report},
        poller::Poller,
    },
    transcription::Transcriber,
};

const CHANNEL: usize = 64;
const STORAGE_RETRY: Millis = SECOND;
/// At shutdown, for sends that are under way: one that is cut off would be repeated.
const LAST_SENDS: Duration = Duration::from_secs(1);

struct Daemon {
    settings: Arc<Settings>,
    store: Store,
    scheduler: Scheduler,
    agenda: crate::agenda::Agenda,
    check: Option<agenda::Check>,
    children: Children,
    courier: Courier,
    transfers: Transfers,
    live: HashMap<ConversationId, LiveStatus>,
    verbosity: Verbosity,
    health: watch::Receiver<TelegramHealth>,
    models: Models,
    fetched_models: mpsc::Sender<anyhow::Result<Vec<Model>>>,
    deferred: Vec<Deferred>,
    approval: Approval,
    assistant: assistant::Assistant,
    /// When the user was last asked whether to turn approvals off.
    off_asked_at: Option<Millis>,
    handovers: handover::Handovers,
    strangers: Strangers,
    asks: local::ask::Asks,
    projects: projects::ChosenProjects,
    terminals: local::hook::Terminals,
    page: local::web_page::Page,
    monitor: monitor::Monitor,
    round: Round,
    /// Why the last commit failed. Until one succeeds, the round stays open and nothing new is taken.
    storage_problem: Option<String>,
    /// When the disk took writes again. No errand starts until a later poll has shown that no `/stop` came meanwhile.
    recovered_at: Option<Instant>,
    hurry_poll: Arc<Notify>,
    started: Instant,
    /// `None` until the first poll of this run has been handled.
    inbox_pruned_at: Option<Millis>,
}

pub async fn run(mut settings: Settings) -> anyhow::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    // Unheeded, a limit on file size would kill us. Now the write fails, as on a full disk.
    let _ = signal(SignalKind::from_raw(nix::libc::SIGXFSZ))?;
    let _lock = settings.home.claim()?;
    std::env::set_current_dir(&settings.home.0)?;
    tracing::info!("Hometabs {} in {}", env!("CARGO_PKG_VERSION"), settings.home.0.display());
    tracing::info!("Claude credential: {}", settings.credential_mode());
    if !settings.sandbox {
        tracing::warn!("HOMETABS_SANDBOX is off: workers can read and write all of this user's files");
    }

    let mut store = Store::open(&settings.home.database())?;
    settings.browser = Some(choose_browser(&settings, &mut store)?);
    let settings = Arc::new(settings);
    let (batch_sender, mut batches) = mpsc::channel(1);
    let (worker_sender, mut worker_reports) = mpsc::channel(CHANNEL);
    let (courier_sender, mut courier_reports) = mpsc::channel(CHANNEL);
    let (question_sender, mut questions) = mpsc::channel(CHANNEL);
    let (transfer_sender, mut transfers) = mpsc::channel(CHANNEL);
    let (fetched_models, mut model_lists) = mpsc::channel(1);
    let (health_sender, health) = watch::channel(TelegramHealth::default());
    let _control = server::listen(&settings.home, question_sender).context("cannot open the control socket")?;
    let children = Children::new(settings.clone(), tools::offered(), worker_sender)?;
    let transcriber = Transcriber::new(settings.clone(), children.decoders.clone());
    let mut daemon = Daemon {
        scheduler: restore(&store, &settings)?,
        agenda: agenda::restore(&store, &settings)?,
        check: None,
        children,
        courier: Courier::new(Api::new(&settings)?, health.clone(), courier_sender),
        transfers: Transfers::new(&settings, transcriber, transfer_sender)?,
        live: HashMap::new(),
        verbosity: live_status::stored_verbosity(&store)?,
        models: choices::stored_models(&store, &settings)?,
        approval: approval::from_stored(store.preference(Preference::Approval)?.as_deref(), settings.approval),
        handovers: handover::Handovers::restore(&store)?,
        assistant: assistant::Assistant::default(),
        off_asked_at: None,
        projects: store.chosen_projects()?.into_iter().collect(),
        terminals: local::hook::Terminals::default(),
        page: local::web_page::Page::new(),
        monitor: monitor::Monitor::start(&settings, &store)?,
        round: Round { mail: store.outbox_counts()?.into_iter().map(|(chat, _)| chat).collect(), ..Round::default() },
        settings,
        store,
        health,
        fetched_models,
        deferred: Vec::new(),
        strangers: Strangers::default(),
        asks: local::ask::Asks::default(),
        storage_problem: None,
        recovered_at: None,
        hurry_poll: Arc::default(),
        started: Instant::now(),
        inbox_pruned_at: None,
    };
    daemon.restore_assistant()?;
    tracing::info!("approval mode: {}", approval::name(daemon.approval));
    for (id, left_open) in daemon.store.open_cards()? {
        daemon.handle(id, Event::Card(left_open));
    }
    for (chat, message_id) in daemon.store.status_messages()? {
        daemon.courier.take_down(chat, message_id);
    }
    let poller = Poller {
        api: Api::new(&daemon.settings)?,
        health: health_sender,
        batches: batch_sender,
        hurry: daemon.hurry_poll.clone(),
    };
    let poller = AbortOnDropHandle::new(tokio::spawn(poller.run(commands::menu())));

    let outcome = loop {
        if let Err(error) = daemon.finish_round() {
            break Err(error);
        }
        let (open, time_to_wake) = (daemon.storage_problem.is_none(), daemon.time_to_wake());
        tokio::select! {
            biased;
            _ = terminate.recv() => break Ok(()),
            _ = interrupt.recv() => break Ok(()),
            Some((order, reply)) = questions.recv() => daemon.answer(order, reply),
            Some(report) = courier_reports.recv(), if open => daemon.on_courier(report),
            Some(batch) = batches.recv(), if open => {
                if let Err(error) = daemon.on_batch(batch) {
                    break Err(error);
                }
            }
            Some((id, transferred)) = transfers.recv(), if open => daemon.on_transferred(id, transferred),
            card = daemon.terminals.abandoned(), if open => daemon.leave_to_terminal(card),
            Some(pressed) = daemon.page.presses.recv(), if open => daemon.on_page_press(pressed),
            Some(look) = daemon.monitor.looks.recv(), if open => daemon.on_services(look),
            Some(list) = model_lists.recv(), if open => daemon.on_model_list(list),
            Some(report) = worker_reports.recv(), if open => daemon.on_worker(report),
            () = sleep(time_to_wake) => {}
        }
        // What is there already shares the commit, and a flood of polls cannot keep it out.
        for _ in 0..if open { worker_reports.len() } else { 0 } {
            worker_reports.try_recv().into_iter().for_each(|report| daemon.on_worker(report));
        }
    };
    drop(poller);
    daemon.shut_down(courier_reports).await;
    outcome.context("cannot read the database; it may be damaged")
}

fn restore(store: &Store, settings: &Settings) -> anyhow::Result<Scheduler> {
    let mut stored = store.conversations()?;
    // Taking someone off the allowlist also stops what they had queued.
    stored.retain(|(id, ..)| settings.allowed_users.contains(&id.chat) || settings.allowed_groups.contains(&id.chat));
    for (.., requests) in &mut stored {
        requests.retain(|request| settings.allowed_users.contains(&request.sender));
    }
    // A private chat has its user's id.
    let private: Vec<_> = settings.allowed_users.iter().map(|user| ConversationId::new(*user, None)).collect();
    Ok(Scheduler::restore(stored, &private, i64::from(settings.errand_seconds) * SECOND, now()))
}

impl Daemon {
    /// The timer stands still during sleep, so the wall clock is read often while there is work, and never rarely.
    /// Each poll ends a round, so the minute runs out only while Telegram cannot be reached.
    fn time_to_wake(&self) -> Duration {
        let longest = match self.storage_problem {
            Some(_) => STORAGE_RETRY,
            None if self.scheduler.is_working() => 2 * SECOND,
            None => MINUTE,
        };
        let due = self
            .scheduler
            .wake_at()
            .into_iter()
            .chain(self.next_due())
            .chain(self.next_redraw())
            .min()
            .filter(|_| self.storage_problem.is_none());
        Duration::from_millis(due.map_or(longest, |at| (at - now()).clamp(0, longest)).unsigned_abs())
    }

    /// Running errands stay marked as running, so the next start offers to continue them.
    async fn shut_down(mut self, mut courier_reports: mpsc::Receiver<Report>) {
        tracing::info!("shutting down");
        self.give_up_downloads(None);
        self.handovers.screens.clear();
        self.courier.hide_all();
        self.courier.tasks.close();
        let _ = tokio::join!(self.children.end_all(), timeout(LAST_SENDS, self.courier.tasks.wait()));
        while let Ok(report) = courier_reports.try_recv() {
            self.on_courier(report);
        }
        if let Err(error) = self.store.commit(&self.round.writes) {
            tracing::error!("cannot write the database: {error}");
        }
    }
}

fn logged<T>(read: rusqlite::Result<T>) -> Option<T> {
    read.inspect_err(|error| tracing::error!("cannot read the database: {error}")).ok()
}

fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}
