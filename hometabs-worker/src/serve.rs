//! A worker's life: take the configuration, enter the sandbox, start the CLI, run errands until something breaks.

use std::{convert::Infallible, sync::Arc};

use anyhow::{Context, bail};
use futures_util::StreamExt;
use hometabs_proto::{
    FrameError,
    worker::{Config, Errand, Failure, FromWorker, HEARTBEAT, Job, ToWorker},
};
use tokio::sync::mpsc;
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::{
    errand::Runner,
    link::{self, Orders, Reporter},
    sandbox,
    tools::Toolbox,
    user::User,
};

pub async fn run() -> anyhow::Result<()> {
    let (mut orders, reporter, writer) = link::open().context("this program is started by hometabs-gateway")?;
    let config = match orders.next().await {
        Some(Ok(ToWorker::Start(config))) => *config,
        Some(Err(error @ FrameError::Version { .. })) => {
            // Any frame shows the gateway our version, so that it can name the mismatch too.
            reporter.send(FromWorker::Fatal(Failure::CliUnusable { detail: error.to_string() }));
            writer.await?;
            bail!(error)
        }
        Some(Err(error)) => bail!(error),
        Some(Ok(_)) | None => bail!("the gateway sent no configuration"),
    };
    start_log(config.debug_log);

    let user = User::new(reporter.clone(), config.approval);
    let (prompts, queue) = mpsc::channel(1);
    tokio::select! {
        ended = read_orders(orders, prompts, &user) => ended,
        Err(failure) = work(config, &reporter, user.clone(), queue) => {
            reporter.send(FromWorker::Fatal(failure));
            Ok(writer.await?)
        }
    }
}

/// Returns when the gateway is gone, which must be noticed in the middle of an errand too.
async fn read_orders(mut orders: Orders, prompts: mpsc::Sender<Errand>, user: &User) -> anyhow::Result<()> {
    while let Some(Ok(order)) = orders.next().await {
        if matches!(order, ToWorker::Errand(_)) {
            user.corrections.take();
            user.set_barred(None);
        }
        match order {
            ToWorker::Errand(errand) => prompts.send(errand).await?,
            ToWorker::Reply { number, reply } => user.hear(number, reply),
            ToWorker::Approval(approval) => user.set_approval(approval),
            ToWorker::Correction { prompt, attachments } => user.corrections.add(prompt, attachments),
            ToWorker::Handover(order) => user.user_input.hear(order),
            ToWorker::Halt(failure) => user.set_barred(Some(failure)),
            ToWorker::Decoded { number, decoded } => user.decoder.hear(number, decoded),
            ToWorker::Login(token) => user.hear_login(token),
            ToWorker::Start(_) => bail!("the gateway sent a second configuration"),
        }
    }
    Ok(())
}

async fn work(
    config: Config,
    reporter: &Reporter,
    user: User,
    mut prompts: mpsc::Receiver<Errand>,
) -> Result<Infallible, Failure> {
    sandbox::enter(&config)?;
    let toolbox = Arc::new(Toolbox::new(&config, reporter.clone(), user));
    if let Some(Job::Check(watch)) = config.job {
        tokio::select! {
            () = toolbox.lost() => return Err(Failure::BrowserLost),
            sighting = with_heartbeat(reporter, toolbox.check(*watch)) => reporter.send(FromWorker::Sighted(sighting)),
        }
        // The gateway ends this worker.
        return std::future::pending().await;
    }
    let start = async { tokio::join!(Runner::start(config, toolbox.clone(), reporter.clone()), toolbox.problem()) };
    let errands = async {
        let (runner, browser_problem) = with_heartbeat(reporter, start).await;
        let mut runner = runner?;
        reporter.send(FromWorker::Ready { models: runner.models(), browser_problem });
        loop {
            let errand = tokio::select! {
                biased;
                Some(errand) = prompts.recv() => errand,
                request = toolbox.next_page_request() => {
                    with_heartbeat(reporter, toolbox.run_page_request(request)).await;
                    continue;
                }
                () = toolbox.download_due() => {
                    with_heartbeat(reporter, toolbox.finish_downloads()).await;
                    continue;
                }
                failure = runner.idle() => return Err(failure),
            };
            reporter.send(with_heartbeat(reporter, toolbox.beside_user(runner.run(errand))).await?);
        }
    };
    // From the start: a worker that was handed a dying browser must fail before it is given an errand.
    tokio::select! {
        biased;
        () = toolbox.lost() => Err(Failure::BrowserLost),
        Some(failure) = async { Some(toolbox.project.as_ref()?.lost().await) } => Err(failure),
        never = toolbox.show_screenshots() => Ok(never),
        failed = errands => failed,
    }
}

async fn with_heartbeat<T>(reporter: &Reporter, work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        match tokio::time::timeout(HEARTBEAT, &mut work).await {
            Ok(done) => return done,
            Err(_) => reporter.send(FromWorker::Alive),
        }
    }
}

/// The gateway reads standard error, scrubs it and adds the time. Libraries stay out: they log whole messages.
pub fn start_log(debug: bool) {
    let ours = Targets::new().with_target("hometabs", if debug { Level::DEBUG } else { Level::INFO });
    let format = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).without_time().with_target(false);
    tracing_subscriber::registry().with(format).with(ours).init();
}
