//! Passes jobs to the bench, and sees to it that nothing outlasts the errand: no process, and no file that would run
//! by itself. The end of the worker's connection, which is how `/stop` and every crash arrive, ends the errand too.

use std::{os::fd::OwnedFd, process::Stdio};

use futures_util::{SinkExt, StreamExt};
use hometabs_proto::{
    Codec,
    card::Performed,
    workshop::{Job, Plan, ROLE, Report, Task},
};
use tokio::{
    net::UnixStream,
    process::Command,
    signal::unix::{SignalKind, signal},
};
use tokio_util::codec::Framed;

use super::{BENCH, Jobs, report, sweep::Family, watch::Watch};

/// One errand's bench.
struct Shift {
    bench: Framed<UnixStream, Codec<Report, Job>>,
    watch: Watch,
    /// The job that the bench has yet to report.
    owed: Option<u32>,
}

pub async fn serve(plan: &Plan, mut worker: Jobs) -> anyhow::Result<()> {
    let family = Family::found()?;
    let mut exits = signal(SignalKind::child())?;
    let mut shift: Option<Shift> = None;
    loop {
        let answer = tokio::select! {
            _ = exits.recv() => {
                family.reap();
                None
            }
            job = worker.next() => match job {
                Some(Ok(Job { number, task: Task::Finish })) => {
                    Some(Report { set_aside: end(shift.take(), &family), ..report(number, Performed::Done, None) })
                }
                Some(Ok(job)) => {
                    let number = job.number;
                    let failure = hand_on(job, &mut shift, plan, &family).await.err();
                    failure.map(|error| report(number, Performed::NotDone, Some(format!("{error:#}"))))
                }
                None | Some(Err(_)) => break,
            },
            heard = listen(&mut shift) => match (heard, &mut shift) {
                (Some(done), Some(shift)) => {
                    shift.owed.take_if(|owed| *owed == done.number);
                    Some(Report { set_aside: shift.watch.check(), ..done })
                }
                _ => {
                    let owed = shift.as_ref().and_then(|shift| shift.owed);
                    let set_aside = end(shift.take(), &family);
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
    end(shift, &family);
    Ok(())
}

async fn hand_on(job: Job, shift: &mut Option<Shift>, plan: &Plan, family: &Family) -> anyhow::Result<()> {
    let shift = match shift {
        Some(shift) => shift,
        None => shift.insert(begin(plan, family).await?),
    };
    shift.owed = Some(job.number);
    // Written by `listen`, so that a bench which a command has frozen cannot hold up a `/stop`.
    Ok(shift.bench.start_send_unpin(job)?)
}

async fn listen(shift: &mut Option<Shift>) -> Option<Report> {
    let Some(Shift { bench, .. }) = shift else { return std::future::pending().await };
    bench.flush().await.ok()?;
    bench.next().await?.ok()
}

async fn begin(plan: &Plan, family: &Family) -> anyhow::Result<Shift> {
    let watch = Watch::begin(&plan.folder)?;
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Command::new(std::env::current_exe()?)
        .args([ROLE, BENCH])
        .envs([family.mark()])
        .process_group(0)
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .spawn()?;
    let mut bench = Framed::new(UnixStream::from_std(ours)?, Codec::<(), Plan>::default());
    bench.send(plan.clone()).await?;
    Ok(Shift { bench: bench.map_codec(|_| Codec::default()), watch, owed: None })
}

/// Gives the files that were set aside.
fn end(shift: Option<Shift>, family: &Family) -> Vec<String> {
    let Some(shift) = shift else { return Vec::new() };
    family.kill();
    shift.watch.end()
}
