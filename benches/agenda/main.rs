//! What waiting costs: the gateway's idle CPU with 1,000 reminders set, and 1,000 checks of watchers on Chrome.
//!
//! `BENCH_COUNT` sets that number, and `BENCH_IDLE_SECONDS` how long the idle CPU is measured. It needs Linux.

#[path = "../../tests/agenda/support.rs"]
mod support;

use std::time::{Duration, Instant};

use hometabs_testkit::{Home, Process, Role, json, wait::eventually};
use support::*;

/// Each on a host of its own, so that all are checked in each five minutes of the moved clock.
const WATCHERS: usize = 10;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if !cfg!(target_os = "linux") {
        return println!("The agenda's benchmark moves the clock and reads /proc, so it needs Linux.");
    }
    let setting = |name, usual| std::env::var(name).map_or(usual, |value| value.parse().expect("a number"));
    let (count, seconds) = if cfg!(debug_assertions) { (20, 1) } else { (1000, 15) };
    let count = setting("BENCH_COUNT", count);
    // Each has a gateway of its own, and what one uses while idle does not depend on the other.
    tokio::join!(reminders(count, Duration::from_secs(setting("BENCH_IDLE_SECONDS", seconds) as u64)), watchers(count));
}

async fn reminders(count: usize, idle: Duration) {
    let home = Home::start().await;
    let ana = home.chat("ana");
    ana.says("/remind 1d Tea");
    ana.hears("Reminder 1").await;
    let with_one = idle_cpu(&home, idle).await;
    // Telegram's pacing would take a quarter of an hour over the confirmations.
    home.terminate().await;
    let copy = "INSERT INTO agenda (chat, topic, owner, kind, text, state, at, failures)
                SELECT chat, topic, owner, kind, text, state, at + ?, 0 FROM agenda WHERE id = 1";
    let mut database = rusqlite::Connection::open(home.path("state/hometabs.db")).expect("the database");
    let transaction = database.transaction().expect("an idle database");
    (1..count as i64).for_each(|later| _ = transaction.execute(copy, [later * 1000]).expect("a copy"));
    transaction.commit().expect("a writable database");
    home.launch().await;
    ana.says("/remind 2d Last");
    ana.hears(&format!("Reminder {} ", count + 1)).await;
    let with_all = idle_cpu(&home, idle).await;
    println!("Gateway's CPU in {idle:?} of waiting: {with_one:.2?} with one reminder, {with_all:.2?} with {count}");
}

async fn idle_cpu(home: &Home, idle: Duration) -> Duration {
    let ready = async || (home.status().await["workers"][0]["state"] == "idle").then_some(());
    eventually("the warm worker", ready).await;
    let used = || {
        let numbers = std::fs::read_to_string(format!("/proc/{}/schedstat", home.gateway().pid)).expect("Linux");
        Duration::from_nanos(numbers.split(' ').next().and_then(|first| first.parse().ok()).expect("nanoseconds"))
    };
    let before = used();
    tokio::time::sleep(idle).await;
    used() - before
}

async fn watchers(count: usize) {
    let home = Home::prepare();
    let Some(()) = use_browser(home.with_clock(), "chrome") else { return };
    home.launch().await;
    let (ana, mut sites) = (home.chat("ana"), Vec::new());
    for _ in 0..WATCHERS {
        let site = Site::showing("<h1>Kettle</h1><p>Price: $249.00</p>").await;
        let watch = json!({"url": site.url, "from": "Price", "until": "below", "value": "200", "minutes": 5});
        let asked = begin(&home, &ana, &format!("Watch {}", site.url)).await;
        call_and_tap(&ana, &asked, ("watch", watch), "Approve").await.1.answers("I am watching.");
        ana.hears("I am watching.").await;
        sites.push(site);
    }

    let (requests, messages, began) = (home.model.request_count(), ana.messages().len(), Instant::now());
    let checks = || home.log.text().matches("watcher checked: NotYet").count();
    let rounds = count.div_ceil(WATCHERS);
    let mut table = "\n| Checks | Gateway | Chrome host | Chrome |\n|---|---|---|---|\n".to_owned();
    for round in 1..=rounds {
        wake_at(&home, home.clock() + 6 * 60);
        eventually("a round of checks", async || (checks() >= round * WATCHERS).then_some(())).await;
        if round % rounds.div_ceil(5) == 0 || round == rounds {
            let megabytes = |role| home.processes_in(role).iter().map(Process::memory).sum::<u64>() as f64 / 1e6;
            let [gateway, host, chrome] = [Role::Gateway, Role::ChromeHost, Role::Other].map(megabytes);
            table += &format!("| {} | {gateway:.1} MB | {host:.1} MB | {chrome:.0} MB |\n", checks());
        }
    }
    let (requests, messages) = (home.model.request_count() - requests, ana.messages().len().saturating_sub(messages));
    let posts: usize = sites.iter().map(|site| site.served().posts).sum();
    let each = began.elapsed() / checks() as u32;
    println!(
        "{table}\n{requests} model requests, {messages} messages and {posts} POSTs; {each:.0?} a check. Memory is PSS."
    );
    assert_eq!((requests, messages, posts), (0, 0, 0));
}
