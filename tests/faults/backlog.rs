//! Requests that are over five minutes old when the gateway sees them.

use std::time::Duration;

use hometabs_testkit::{Chat, Home};

use crate::support::*;

fn said_minutes_ago(chat: &Chat, minutes: u64, text: &str) {
    chat.sends(chat.compose(text).aged(Duration::from_secs(minutes * 60)));
}

fn cards(chat: &Chat) -> usize {
    chat.versions().iter().filter(|message| message.button("Skip").is_some()).count()
}

#[tokio::test]
async fn old_requests_wait_for_run_and_a_younger_one_does_not() {
    let home = Home::prepare();
    let ana = home.chat("ana");
    said_minutes_ago(&ana, 600, "Pay the gas bill");
    said_minutes_ago(&ana, 6, "Find a plumber");
    said_minutes_ago(&ana, 3, "When is bin day?");
    home.launch().await;

    let card = offered(&ana, &["Pay the gas bill", "Find a plumber"]).await;
    home.model.is_asked("When is bin day?").await.answers("Tuesday.");
    ana.hears("Tuesday.").await;
    assert_eq!(home.model.request_count(), 1);

    home.telegram.tolerate("message is not modified");
    ana.taps_on(&card, "Run");
    ana.taps_on(&card, "Run");
    for request in ["Pay the gas bill", "Find a plumber"] {
        let asked = home.model.is_asked_anything().await;
        assert!(asked.last_user_text().contains(request));
        asked.answers(&format!("Done: {request}"));
    }
    ana.hears("Done: Find a plumber").await;
    works_and_ran_nothing_else(&home, &ana).await;
    assert_eq!(home.model.request_count(), 4);
}

#[tokio::test]
async fn a_backlog_of_several_polls_makes_one_card_for_each_chat() {
    let home = Home::prepare();
    let (ana, ben) = (home.chat("ana"), home.chat("ben"));
    said_minutes_ago(&ben, 60, "Find a plumber");
    (0..250).for_each(|number| said_minutes_ago(&ana, 60, &format!("Check order {number}")));
    home.allow(&["ana", "ben"]).launch().await;

    offered(&ben, &["Find a plumber"]).await;
    let card = offered(&ana, &["250 requests", "Check order 0"]).await;
    assert_eq!(ana.taps_on(&card, "Skip").answered().await, "Skipped.");
    works_and_ran_nothing_else(&home, &ana).await;
    assert_eq!((cards(&ana), cards(&ben), home.model.request_count()), (1, 1, 1));
}

#[tokio::test]
async fn a_stop_at_the_end_of_a_long_backlog_cancels_all_before_it() {
    let home = Home::prepare();
    let ana = home.chat("ana");
    (0..80).for_each(|number| said_minutes_ago(&ana, 60, &format!("Check order {number}")));
    (0..80).for_each(|number| said_minutes_ago(&ana, 2, &format!("Pay bill {number}")));
    said_minutes_ago(&ana, 1, "/stop");
    home.launch().await;

    ana.hears("Stopped.").await;
    works_and_ran_nothing_else(&home, &ana).await;
    assert_eq!((cards(&ana), home.model.request_count()), (0, 1));
}

async fn killed_with_a_request_queued(home: &Home) -> Chat {
    let ana = home.chat("ana");
    begin(home, &ana, "Find a plumber").await;
    ana.says("Pay the gas bill");
    home.telegram.all_acknowledged().await;
    kill(home).await;
    ana
}

#[tokio::test]
async fn a_stop_sent_while_the_gateway_was_down_cancels_the_stored_queue() {
    let home = Home::start().await;
    let ana = killed_with_a_request_queued(&home).await;
    ana.says("/stop");
    home.launch().await;

    ana.hears("Stopped.").await;
    works_and_ran_nothing_else(&home, &ana).await;
    assert!(home.model.requests().iter().all(|request| !request.mentions("Pay the gas bill")));
}

#[tokio::test]
async fn a_stored_request_that_grew_old_while_the_gateway_was_down_is_offered() {
    let home = Home::start().await;
    let ana = killed_with_a_request_queued(&home).await;
    let an_hour_passes = "UPDATE requests SET asked_at = asked_at - 3600000";
    assert_eq!(rusqlite::Connection::open(database(&home)).unwrap().execute(an_hour_passes, []).unwrap(), 2);
    home.launch().await;

    cut_off(&ana, &["Find a plumber"]).await;
    offered(&ana, &["Pay the gas bill"]).await;
    assert!(!works_and_ran_nothing_else(&home, &ana).await.mentions("Pay the gas bill"));
}

#[tokio::test]
async fn a_request_that_grew_old_during_an_outage_is_offered() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    home.telegram.refuse_connections().await;
    said_minutes_ago(&ana, 20, "Pay the gas bill");
    home.telegram.lift_faults();

    offered(&ana, &["Pay the gas bill"]).await;
    assert!(!works_and_ran_nothing_else(&home, &ana).await.mentions("Pay the gas bill"));
}
