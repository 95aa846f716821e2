//! Each failure of the API becomes one plain message with its remedy, and the conversation goes on afterwards.

use std::time::Duration;

use hometabs_testkit::home::OAUTH_TOKEN;
use hometabs_testkit::{Home, Reply};

use crate::support::*;

pub fn unauthorized() -> Reply {
    Reply::error(401, "authentication_error", "Invalid authentication credentials")
}

fn with_token(home: &Home) -> &Home {
    home.unset("ANTHROPIC_API_KEY").set("CLAUDE_CODE_OAUTH_TOKEN", OAUTH_TOKEN)
}

/// After one good turn every request gets `failure`, which may cost `most_tries` of them.
pub async fn explains(home: Home, failure: Reply, most_tries: usize, words: &[&str]) {
    let ana = home.chat("ana");
    home.exchange(&ana, "My meter is 4711", "Noted.").await;
    home.model.respond(move |_| Some(failure.clone()));
    ana.says("When is bin day?");

    let card = cut_off(&ana, words).await;
    assert!(!card.text.contains('{'), "{card}");
    let tries = home.model.request_count() - 1;
    assert!((1..=most_tries).contains(&tries), "{tries} requests");

    home.model.stop_responding();
    assert!(works_and_ran_nothing_else(&home, &ana).await.mentions("My meter is 4711"));
    assert_eq!(ana.count("cut off"), 1);
}

#[tokio::test]
async fn a_bad_key() {
    explains(Home::start().await, unauthorized(), 3, &["API key", "ANTHROPIC_API_KEY"]).await;
}

#[tokio::test]
async fn an_expired_token() {
    let words = ["expired", "claude setup-token", "CLAUDE_CODE_OAUTH_TOKEN"];
    explains(Home::start_with(with_token).await, unauthorized(), 3, &words).await;
}

#[tokio::test]
async fn a_rate_limit() {
    let limited = Reply::error(429, "rate_limit_error", "This request would exceed your rate limit");
    let words = ["rate limit", "Try again"];
    tokio::join!(
        explains(Home::start().await, limited.clone(), 5, &words),
        explains(Home::start().await, limited.clone().header("retry-after", "50"), 1, &words),
        explains(Home::start().await, limited.header("retry-after", "300"), 1, &words),
    );
}

#[tokio::test]
async fn a_plan_limit_with_its_reset_in_local_time() {
    let zone = "America/New_York";
    let resets_at = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(3);
    let limited = Reply::error(429, "rate_limit_error", "This request would exceed your account's rate limit")
        .header("anthropic-ratelimit-unified-status", "rejected")
        .header("anthropic-ratelimit-unified-representative-claim", "five_hour")
        .header("anthropic-ratelimit-unified-reset", &resets_at.as_second().to_string());
    let local = resets_at.to_zoned_datetime(jiff::tz::TimeZone::get(zone).unwrap()).strftime("%H:%M %Z").to_string();
    let home = Home::start_with(|home| with_token(home).set("TZ", zone)).await;
    let ana = home.chat("ana");
    home.model.respond(move |_| Some(limited.clone()));
    // The CLI announces a limit only when it changes, and the user may well try twice.
    for request in ["When is bin day?", "Find a plumber"] {
        ana.says(request);
        cut_off(&ana, &["plan", &local, request]).await;
    }
    home.model.stop_responding();
    works_and_ran_nothing_else(&home, &ana).await;
}

#[tokio::test]
async fn overloaded_or_failing_servers() {
    let overloaded = Reply::error(529, "overloaded_error", "Overloaded");
    let opus = Home::start_with(|home| home.set("HOMETABS_MODEL", "claude-opus-5-6")).await;
    let words = ["overloaded", "Try again"];
    tokio::join!(
        explains(Home::start().await, overloaded.clone(), 5, &words),
        explains(opus, overloaded, 5, &words),
        explains(Home::start().await, Reply::error(500, "api_error", "Internal server error"), 5, &words),
    );
}

#[tokio::test]
async fn low_credit() {
    let text = "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing.";
    explains(Home::start().await, Reply::error(400, "invalid_request_error", text), 1, &["credit", "Billing"]).await;
}

#[tokio::test]
async fn an_unknown_model() {
    for model in ["claude-sonnet-5-5", "claude-opus-5-6"] {
        let home = Home::start_with(|home| home.set("HOMETABS_MODEL", model)).await;
        explains(home, Reply::error(404, "not_found_error", &format!("model: {model}")), 4, &["/model"]).await;
    }
}

#[tokio::test]
async fn no_connection() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    home.model.refuse_connections().await;
    ana.says("When is bin day?");
    cut_off(&ana, &["can't reach Anthropic", "connection"]).await;

    home.model.accept_connections();
    ana.taps("Continue").await;
    home.model.is_asked("When is bin day?").await.answers("Tuesday.");
    ana.hears("Tuesday.").await;
}

#[tokio::test]
async fn a_passing_failure_or_a_cut_stream_costs_nothing() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let asked = take_step(&begin(&home, &ana, "When is bin day?").await, "bins").await;
    asked.replies(Reply::error(429, "rate_limit_error", "Slow down").header("retry-after", "1"));
    let asked = home.model.is_asked_anything().await;
    asked.replies(Reply::text("It is Mon").then_stall());
    ana.glimpses("It is").await;
    asked.is_cut();
    home.model.is_asked_anything().await.answers("Tuesday.");

    assert_eq!(ana.hears("Tuesday.").await.text, "Tuesday.");
    assert_eq!((ana.count("It is Mon"), ana.count("cut off"), home.aside.calls().len()), (0, 0, 1));
}

/// The request is given up long before the CLI's own five minutes, and the chat gets an answer or a card.
async fn outlasts_silence(reply: Option<Reply>) {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let asked = begin(&home, &ana, "When is bin day?").await;
    home.model.respond(|_| Some(Reply::text("Tuesday.")));
    reply.into_iter().for_each(|reply| asked.replies(reply));
    asked.is_abandoned().await;
    let outcome = ana.hears_one("the outcome", |message| message.button("Stop").is_none()).await;
    assert_eq!(outcome.text, "Tuesday.");
    home.model.stop_responding();
    works_and_ran_nothing_else(&home, &ana).await;
}

/// It takes longer than any of the limits on silence.
async fn waits_for_a_slow_answer() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let words = Reply::fragments(["One, ", "two, ", "three."], Duration::from_secs(21));
    begin(&home, &ana, "Count slowly").await.replies(words);
    ana.hears("One, two, three.").await;
    assert_eq!(home.model.request_count(), 1);
}

#[tokio::test]
async fn a_stalled_stream_and_a_silent_server_are_given_up_but_a_slow_answer_is_not() {
    let stalled = Reply::text("It is Mon").then_stall();
    tokio::join!(outlasts_silence(Some(stalled)), outlasts_silence(None), waits_for_a_slow_answer());
}
