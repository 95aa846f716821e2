//! A code goes into the page, and nowhere else.

use std::sync::Arc;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use hometabs_testkit::{Message, json};
use tokio::sync::Notify;

use super::assert_nowhere;
use crate::agent::{APPROVE, Agent, Browser, DENY, assert_has};
use crate::site::{Site, page};

const CODE: &str = "730418";
const EARLY: &str = "558209";
const LATE: &str = "927364";

pub async fn cases(agent: &mut Agent) {
    let remembered = include_str!("../pages/refused.html").replace("localStorage.digits", &format!("'{CODE}'"));
    let site = Site::start(Router::new().route("/remembered", get(Html(remembered))).fallback(page)).await;
    // When a code comes is the gateway's matter, the same on both browsers.
    if agent.browser == Browser::Chrome {
        a_code_that_comes_across_a_restart_is_not_passed_on(agent, &site).await;
        a_code_that_comes_early_waits_for_a_tap(agent).await;
    }
    a_request_for_a_passkey_is_told(agent, &site).await;
    a_code_does_not_follow_the_tab_to_another_site(agent, &site).await;
    a_code_fills_its_boxes_and_is_seen_nowhere(agent, &site).await;
    // Chrome's tabs outlive their worker, and Aside's do not.
    if agent.browser == Browser::Chrome {
        an_echo_stays_covered_for_later_workers(agent, &site).await;
    }
}

/// The pages draw their echoes in one place.
#[track_caller]
fn assert_last_picture_has_no_echo(agent: &Agent) {
    let shown = agent.ana.messages().into_iter().rev().find_map(|message| message.attachment).expect("a picture");
    let picture = image::load_from_memory(&shown.bytes).expect("a JPEG").into_luma8();
    let is_inked = |y| (100..300).any(|x| picture[(x, y)][0] < 70);
    assert!(!(300..450).any(is_inked), "an echo of the code can be read");
}

async fn hears_a_picture(agent: &Agent, after: &Message) {
    agent.ana.sees("a picture", |message| message.id > after.id && message.attachment.is_some()).await;
}

async fn a_code_that_comes_early_waits_for_a_tap(agent: &mut Agent) {
    let site = Site::of_pages().await;
    agent.begin_at(&site.url("boxes?form")).await;
    agent.ana.says("2031");
    let held = agent.ana.hears("looks like a one-time code").await;
    agent.ana.taps_on(&held, "Not a code");
    agent.ana.hears("Queued").await;
    let sms = agent.ana.compose("Your code is 558200");
    agent.ana.sends(sms.clone());
    agent.ana.hears("looks like a one-time code").await;
    agent.ana.edits(&sms, &format!("Your code is {EARLY}"));
    let held = agent.ana.hears("looks like a one-time code").await;
    // Nobody asks for this one.
    agent.ana.says("64-29-03-11");
    agent.ana.hears("looks like a one-time code").await;

    let request = ask(agent).await;
    agent.ana.taps_on(&request, "Use the code I sent");
    agent.result(|_| APPROVE).await.ok().card();
    site.received(&[""]).await;
    assert_last_picture_has_no_echo(agent);
    assert_ne!(agent.ana.taps_on(&held, "Not a code").answered().await, "", "a code that is typed can be passed on");
    agent.open(&site.url("refused")).await.has("••••");
    agent.finish().await;
    agent.home.model.is_asked("2031").await.answers("A good year.");
    agent.ana.hears("A good year.").await;
    assert_nowhere(agent, EARLY).await;
    assert!(!agent.home.model.requests().iter().any(|request| request.mentions("64-29-03-11")));
}

async fn an_echo_stays_covered_for_later_workers(agent: &mut Agent, site: &Site) {
    agent.ana.says("/new");
    agent.ana.hears("New conversation").await;
    agent.ana.says("/screenshot");
    hears_a_picture(agent, &agent.ana.hears("Now at").await).await;
    assert_last_picture_has_no_echo(agent);
    agent.begin("What does the page say?").await;
    let view = agent.freely("look", json!({})).await.has("?last=••••").has("\nTook ••••").text;
    assert_eq!(view.matches("(hidden)").count(), 6);

    // The tabs go with the gateway, but this site's server remembers the code.
    agent.finish().await;
    agent.home.restart().await;
    let view = agent.begin_at(&site.url("remembered")).await.has("••••").text;
    assert_eq!(view.matches("(hidden)").count(), 6, "{view}");
    assert_has(&agent.act(&[["click", "More", ""]], DENY).await.card().text, &["POST /remembered"]);
    assert_last_picture_has_no_echo(agent);
    assert!(!agent.home.model.requests().iter().any(|request| request.mentions(CODE)));
}

async fn asides_own_tools_show_no_code(agent: &mut Agent) {
    let code = "console.log((await snapshot(page)).tree); display(await page.screenshot())";
    let said = agent.call("repl", json!({ "title": "Look", "code": code }), |_| APPROVE).await.ok();
    let shown = said.has("Took ••••").has("Use the screenshot tool").text;
    let mut words = shown.split(|sign: char| !sign.is_alphanumeric());
    assert!(!words.any(|word| word.len() == 1 && CODE.contains(word)), "the digits are listed:\n{shown}");
    assert_eq!(agent.home.model.requests().last().expect("the result").tool_result().images, 0);
}

async fn a_request_for_a_passkey_is_told(agent: &mut Agent, site: &Site) {
    agent.begin_at(&site.url("passkey")).await;
    let offered = agent.act(&[["click", "Offer", ""]], APPROVE).await.ok();
    assert!(!offered.text.contains("passkey or"), "{}", offered.text);
    agent.act(&[["click", "Next", ""]], APPROVE).await.ok().has("asked for a passkey");
}

async fn ask(agent: &mut Agent) -> Message {
    agent.send("enter_code", json!({ "ref": "First" }));
    agent.ana.hears_one("a request for a code", |message| message.button("Cancel").is_some()).await
}

async fn a_code_that_comes_across_a_restart_is_not_passed_on(agent: &mut Agent, site: &Site) {
    agent.begin_at(&site.url("boxes")).await;
    let refused = agent.call("enter_code", json!({ "ref": "Amount" }), |_| APPROVE).await;
    assert!(refused.has("not a field for a code").failed);
    let request = ask(agent).await;
    agent.ana.taps_on(&request, "Cancel");
    assert!(agent.result(|_| APPROVE).await.has("cancelled").failed);

    let request = ask(agent).await;
    agent.home.terminate().await;
    agent.forget_errand();
    agent.ana.says(LATE);
    agent.home.set("LOG_LEVEL", "DEBUG").launch().await;
    agent.ana.hears("no longer waiting").await;
    agent.ana.sees_closed(&request).await;
    assert_nowhere(agent, LATE).await;
    assert_eq!(site.posts(), [""; 0]);
}

async fn a_code_does_not_follow_the_tab_to_another_site(agent: &mut Agent, pages: &Site) {
    let elsewhere = pages.url("boxes?arrived").replace("127.0.0.1", "localhost");
    let page = format!("<input aria-label=First onfocus=\"fetch('/later').then(() => location = '{elsewhere}')\">");
    let leave = Arc::new(Notify::new());
    let later = leave.clone();
    let site = Site::start(
        Router::new().route("/", get(Html(page))).route("/later", get(async move || later.notified().await)),
    )
    .await;
    agent.begin_at(&site.url("")).await;
    ask(agent).await;
    leave.notify_one();
    pages.is_asked_for("arrived").await;
    agent.ana.says("615203");
    assert!(agent.result(|_| APPROVE).await.failed);
    let view = agent.act(&[["wait", "", "what we sent"]], APPROVE).await.ok().text;
    assert!(!view.contains("(hidden)") && !view.contains(" = ") && pages.posts().is_empty(), "{view}");
}

async fn a_code_fills_its_boxes_and_is_seen_nowhere(agent: &mut Agent, site: &Site) {
    agent.begin_at(&site.url("boxes")).await;
    // The SMS is quicker than the agent.
    agent.ana.says(CODE);
    agent.ana.hears("looks like a one-time code").await;
    let request = ask(agent).await;
    assert!(request.text.starts_with("127.0.0.1:"), "{request}");
    agent.ana.says("Also, is 2026 a leap year?");
    agent.ana.hears("Queued").await;
    agent.ana.says("73041");
    agent.ana.hears("6 characters").await;
    let sms = agent.ana.compose("Your code is 730-418. It expires in 10 minutes.");
    agent.ana.sends(sms.clone());

    // Outside a sign-in, Chrome asks about what the page sends at the last digit.
    let said = agent.result(|_| APPROVE).await.ok();
    site.received(&[&format!("digits={CODE}")]).await;
    assert_eq!(said.text.matches("(hidden)").count(), 6);
    let view = agent.freely("look", json!({})).await.text;
    assert_has(&view, &["\"Took ••••\"", "?last=••••", "\nTook ••••"]);
    assert!(!view.lines().any(|line| line.len() == 1 || line == "••••"), "the digits are listed:\n{view}");
    if agent.browser == Browser::Aside {
        asides_own_tools_show_no_code(agent).await;
    }
    agent.freely("screenshot", json!({})).await;
    agent.finish().await;
    hears_a_picture(agent, said.cards.last().unwrap_or(&request)).await;
    assert_last_picture_has_no_echo(agent);

    agent.home.model.is_asked("a leap year").await.answers("It is not.");
    agent.ana.hears("It is not.").await;
    assert_nowhere(agent, CODE).await;
    let again =
        agent.ana.compose(&format!("Did {CODE} work?")).with("reply_to_message", sms.update()["message"].take());
    agent.ana.sends(again.quoting("730-418"));
    let asked = agent.home.model.is_asked("Did •••• work?").await;
    assert!(!asked.mentions("730-418"));
    asked.answers("It did.");
    agent.ana.hears("It did.").await;
    assert_nowhere(agent, "730-418").await;
}
