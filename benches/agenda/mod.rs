//! What waiting costs: the gateway's idle CPU with 1,000 reminders set, and 1,000 checks of watchers on Chrome.
//!
//! `BENCH_COUNT` sets that number, and `BENCH_IDLE_SECONDS` how long the idle CPU is measured. It needs Linux.

#[path = "../../tests/agenda/support.rs"]
mod support;

use std::time::{Duration, Instant};

use hometabs_testkit::{Home, Process, Role, json, wait::eventually};

use self::support::*;
use crate::samples::{mb, ms};
use crate::setting;
use crate::table::{Goal, Report, Row};

/// Each on a host of its own, so that all are checked in each five minutes of the moved clock.
const WATCHERS: usize = 10;

pub async fn measure() -> Report {
    let title = "Reminders and watchers";
    if !cfg!(target_os = "linux") {
        return Report {
            title,
            rows: Vec::new(),
            method: "This part moves the clock and reads /proc, so it needs Linux.".into(),
        };
    }
    let (count, seconds) = if cfg!(debug_assertions) { (20, 1) } else { (1000, 15) };
    let count = setting("BENCH_COUNT", count);
    // Each has a gateway of its own, and what one uses while idle does not depend on the other.
    let idle = Duration::from_secs(setting("BENCH_IDLE_SECONDS", seconds) as u64);
    let rows = <[_; 2]>::from(tokio::join!(reminders(count, idle), watchers(count))).into_iter().flatten().collect();
    Report { title, rows, method: format!("{WATCHERS} watchers on Chrome, with the clock moved. Memory is PSS.") }
}

async fn reminders(count: usize, idle: Duration) -> Vec<Row> {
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
    let row = |what, time| Row::new(format!("The gateway's CPU time in {idle:?}, with {what} waiting"), ms(time), "ms");
    vec![row("one reminder".to_owned(), with_one), row(format!("{count} reminders"), with_all)]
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

async fn watchers(count: usize) -> Vec<Row> {
    let home = Home::prepare();
    let Some(()) = use_browser(home.with_clock(), "chrome") else { return Vec::new() };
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
    let mut memory = Vec::new();
    for round in 1..=rounds {
        wake_at(&home, home.clock() + 6 * 60);
        eventually("a round of checks", async || (checks() >= round * WATCHERS).then_some(())).await;
        if round == rounds.div_ceil(2) || round == rounds {
            for (name, role) in [("Gateway", Role::Gateway), ("Chrome host", Role::ChromeHost), ("Chrome", Role::Other)]
            {
                let bytes = home.processes_in(role).iter().map(Process::memory).sum();
                memory.push(Row::new(format!("{name} memory after {} checks", checks()), mb(bytes), "MB"));
            }
        }
    }
    let (requests, messages) = (home.model.request_count() - requests, ana.messages().len().saturating_sub(messages));
    let posts: usize = sites.iter().map(|site| site.served().posts).sum();
    let strays = (requests + messages + posts) as f64;
    let mut rows = vec![
        Row::new("One check", ms(began.elapsed() / checks() as u32), "ms"),
        Row::new(format!("Model requests, messages and POSTs in {} checks", checks()), strays, "")
            .goal(Goal::AtMost(0.0)),
    ];
    assert_eq!((requests, messages, posts), (0, 0, 0));
    rows.extend(memory);
    rows
}
