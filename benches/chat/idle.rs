//! How often a bot's threads wake while nothing happens. Linux only.

use std::fs;
use std::time::Duration;

use hometabs_testkit::{Home, Process, Role};
use tokio::time::sleep;

use super::session::{Bot, answered_once};
use crate::table::Row;

/// For the errand's last sends, and what the CLI does after a turn.
const SETTLING: Duration = Duration::from_secs(10);
const MINUTE: Duration = Duration::from_secs(60);

/// These are counts, so the two bots may idle side by side.
pub async fn rows() -> [Row; 2] {
    let (ours, baseline) = tokio::join!(in_a_minute(Bot::Hometabs), in_a_minute(Bot::Baseline));
    let row = |label, index: usize| Row::new(label, ours[index], "").peer("Baseline", baseline[index]);
    [row("Wake-ups in an idle minute, without the CLI", 0), row("Wake-ups of the CLI in that minute", 1)]
}

/// The bot's own, and its CLI's.
async fn in_a_minute(bot: Bot) -> [f64; 2] {
    let home = answered_once(bot, Home::prepare()).await;
    sleep(SETTLING).await;
    let (cli, own): (Vec<_>, Vec<_>) =
        home.processes().into_iter().filter(|it| it.role != Role::Aside).partition(|it| it.role == Role::Cli);
    let so_far = || [&own, &cli].map(|processes| processes.iter().map(wake_ups).sum::<f64>());
    let before = so_far();
    sleep(MINUTE).await;
    let after = so_far();
    [0, 1].map(|index| after[index] - before[index])
}

/// Each time that a thread goes to sleep, it has been awake.
fn wake_ups(process: &Process) -> f64 {
    let threads = fs::read_dir(format!("/proc/{}/task", process.pid)).expect("a running process").flatten();
    let sleeps = threads.filter_map(|thread| {
        let status = fs::read_to_string(thread.path().join("status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("voluntary_ctxt_switches:"))?.trim().parse::<f64>().ok()
    });
    sleeps.sum()
}
