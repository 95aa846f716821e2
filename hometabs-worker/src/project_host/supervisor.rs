//! Passes jobs to the executor, and sees to it that nothing outlasts the errand: no process, and no file that would run
//! by itself. The end of the worker's connection, which is how `/stop` and every crash arrive, ends the errand too.

use std::{os::fd::OwnedFd, process::Stdio};

use futures_util::{SinkExt, StreamExt};
use hometabs_proto::{
    Codec,
    card::Performed,
    project_host::{Job, Plan, ROLE, Report, Task},
};
use tokio::{
    net::UnixStream,
    process::Command,
    signal::unix::{SignalKind, signal},
};
use tokio_util::codec::Framed;

use super::{EXECUTOR, Jobs, protected_files::Watch, report, sweep::Family};

/// One errand's executor.
struct Executor {
    executor: Framed<UnixStream, Codec<Report, Job>>,
    watch: Watch,
    /// The job that the executor has yet to report.
    owed: Option<u32>,
}

pub async fn serve(plan: &Plan, mut worker: Jobs) -> anyhow::Result<()> {
    let family = Family::found()?;
    let mut exits = signal(SignalKind::child())?;
    let mut running: Option<Executor> = None;
    loop {
        let answer = tokio::select! {
            _ = exits.recv() => {
                family.reap();
                None
            }
            job = worker.next() => match job {
                Some(Ok(Job { number, task: Task::Finish })) => {
                    Some(Report { set_aside: end(running.take(), &family), ..report(number, Performed::Done, None) })
                }
                Some(Ok(job)) => {
                    let number = job.number;
                    let failure = hand_on(job, &mut running, plan, &family).await.err();
                    failure.map(|error| report(number, Performed::NotDone, Some(format!("{error:#}"))))
                }
                None | Some(Err(_)) => break,
            },
            heard = listen(&mut running) => match (heard, &mut running) {
                (Some(done), Some(running)) => {
                    running.owed.take_if(|owed| *owed == done.number);
                    Some(Report { set_aside: running.watch.check(), ..done })
                }
                _ => {
                    let owed = running.as_ref().and_then(|running| running.owed);
                    let set_aside = end(running.take(), &family);
                    let problem = Some("The process that runs commands was killed".to_owned());
                    owed.map(|number| Report { set_aside, ..report(number, Performed::Unknown, problem) })
                }
            },
        };
        if let Some(answer) = answer
            && worker.send(answer).await.is_err()
        {
            break;
        }
    }
    end(running, &family);
    Ok(())
}

async fn hand_on(job: Job, running: &mut Option<Executor>, plan: &Plan, family: &Family) -> anyhow::Result<()> {
    let running = match running {
        Some(running) => running,
        None => running.insert(begin(plan, family).await?),
    };
    running.owed = Some(job.number);
    // Written by `listen`, so that an executor which a command has frozen cannot hold up a `/stop`.
    Ok(running.executor.start_send_unpin(job)?)
}

async fn listen(running: &mut Option<Executor>) -> Option<Report> {
    let Some(Executor { executor, .. }) = running else { return std::future::pending().await };
    executor.flush().await.ok()?;
    executor.next().await?.ok()
}

async fn begin(plan: &Plan, family: &Family) -> anyhow::Result<Executor> {
    let watch = Watch::begin(&plan.folder)?;
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Command::new(std::env::current_exe()?)
        .args([ROLE, EXECUTOR])
        .envs([family.mark()])
        .process_group(0)
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .spawn()?;
    let mut executor = Framed::new(UnixStream::from_std(ours)?, Codec::<(), Plan>::default());
    executor.send(plan.clone()).await?;
    Ok(Executor { executor: executor.map_codec(|_| Codec::default()), watch, owed: None })
}

/// Gives the files that were set aside.
fn end(running: Option<Executor>, family: &Family) -> Vec<String> {
    let Some(running) = running else { return Vec::new() };
    family.kill();
    running.watch.end()
}
