//! Timers follow the wall clock, which alone runs on while the computer sleeps.

use hometabs_testkit::{Home, Role};

use crate::support::*;

async fn home_with_clock() -> Home {
    Home::start_with(Home::with_clock).await
}

/// Sets how far the gateway's clock is ahead, and wakes the gateway.
async fn minutes_ahead(home: &Home, minutes: u64) {
    home.set_clock_ahead(minutes * 60);
    // The second answer comes after the round that the first question began.
    home.status().await;
    home.status().await;
}

#[tokio::test]
async fn after_a_long_sleep_nothing_goes_on_unasked() {
    let home = home_with_clock().await;
    let ana = home.chat("ana");
    let asked = begin(&home, &ana, "Pay the gas bill").await;
    ana.says("Find a plumber");
    ana.hears("Queued").await;

    minutes_ahead(&home, 8 * 60).await;
    cut_off(&ana, &["sleep", "Pay the gas bill"]).await;
    asked.is_abandoned().await;
    ana.says("When is bin day?");
    offered(&ana, &["Find a plumber", "When is bin day?"]).await;
    assert_eq!(home.model.request_count(), 1);
}

#[tokio::test]
async fn short_naps_count_towards_an_errands_ten_minutes() {
    let home = home_with_clock().await;
    let ana = home.chat("ana");
    let asked = begin(&home, &ana, "Pay the gas bill").await;
    minutes_ahead(&home, 4).await;
    minutes_ahead(&home, 8).await;
    take_step(&asked, "gas").await;

    minutes_ahead(&home, 10).await;
    cut_off(&ana, &["time limit", "10 min"]).await;
}

#[tokio::test]
async fn a_worker_leaves_after_fifteen_idle_minutes() {
    let home = home_with_clock().await;
    let worker = worker_of(&home, &home.chat("ana")).await;
    minutes_ahead(&home, 13).await;
    assert_eq!(home.status().await["workers"][0]["pid"], worker.pid);

    minutes_ahead(&home, 15).await;
    worker.has_exited().await;
    home.has_processes(Role::Aside, 0).await;
}

#[tokio::test]
async fn a_request_that_grows_old_while_nothing_can_be_stored_does_not_run_unasked() {
    let home = home_with_clock().await;
    let ana = home.chat("ana");
    let worker = worker_of(&home, &ana).await;
    let other = rusqlite::Connection::open(database(&home)).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    ana.says("Pay the gas bill");
    ana.hears("can't save anything").await;

    minutes_ahead(&home, 6).await;
    other.execute_batch("ROLLBACK").unwrap();
    cut_off(&ana, &["disk", "Pay the gas bill"]).await;
    worker.has_exited().await;
    assert!(!home.log.text().contains("errand started"));
}

#[tokio::test]
async fn a_card_that_nobody_answers_expires_and_offers_to_try_again() {
    let home = home_with_clock().await;
    let ana = home.chat("ana");
    ana.says("/approval commits");
    let pay = hometabs_testkit::json!({"title": "Paying", "code": "console.log('paid')"});
    begin(&home, &ana, "Pay the gas bill").await.replies(hometabs_testkit::Reply::call("repl", pay));
    let card = ana.hears_one("a card", |message| message.button("Approve").is_some()).await;

    // In stages, since one long jump is a sleep.
    for minutes in [4, 8, 11] {
        minutes_ahead(&home, minutes).await;
    }

    ana.sees("the expiry", |shown| shown.id == card.id && shown.text.contains("Expired") && shown.buttons.is_empty())
        .await;
    ana.taps_on(&card, "Approve").answered().await;
    ana.taps("Try again").await;
    home.model.is_asked("asked to continue").await;
    assert!(home.aside.calls().is_empty());
}
