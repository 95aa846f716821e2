//! Reminders, schedules and watchers, through the real binaries, with the gateway's clock moved ahead.
#![cfg(target_os = "linux")]

mod bank;
mod reminders;
mod schedules;
mod support;
mod watchers;

use hometabs_testkit::{Home, wait::eventually};
use jiff::civil::{Weekday, date};

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;

/// In New York at noon, on the Saturday before next year's clocks go forward. Gives that moment too.
fn before_a_clock_change() -> (Home, u64) {
    let march = date(jiff::ZonedDateTime::now().year() + 1, 3, 1);
    let saturday = march.nth_weekday_of_month(2, Weekday::Sunday).and_then(|sunday| sunday.yesterday());
    let noon = saturday.and_then(|day| day.at(12, 0, 0, 0).in_tz("America/New_York")).expect("a real time");
    let (home, noon) = (Home::prepare(), noon.timestamp().as_second().cast_unsigned());
    home.with_clock().set("TZ", "America/New_York").set_clock(noon);
    (home, noon)
}

/// Moves on to a watcher's next check, and waits for its end.
async fn check(home: &Home) {
    let checks = || home.log.text().matches("watcher checked").count();
    let before = checks();
    support::wake_at(home, home.clock() + HOUR);
    eventually("a check", async || (checks() > before).then_some(())).await;
}

#[track_caller]
fn assert_has(text: &str, wanted: &[&str]) {
    wanted.iter().for_each(|words| assert!(text.contains(words), "no {words:?} in:\n{text}"));
}
