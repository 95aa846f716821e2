//! The tools as the model meets them: through the real gateway, worker, Chrome host and Claude CLI.

use std::{fs, os::unix::fs::symlink};

use futures_util::{SinkExt, StreamExt};
use hometabs_proto::{Codec, chrome::Admit, worker::Secret};
use hometabs_testkit::{Asked, Chat, Home, Process, Reply, Role, apps::offline_chromium, json, wait::within};
use nix::sys::signal::Signal;
use tokio::net::UnixStream;
use tokio_util::codec::Framed;

use crate::{
    driver::{Kind, Said},
    site::Site,
};

/// Not yet launched. Nothing if Chromium is not installed.
fn prepare(kind: Kind) -> Option<Home> {
    let home = Home::prepare();
    let chromium = offline_chromium(&home.path("work"))?;
    home.aside.set_options(&["--chromium", chromium.to_str()?]);
    home.set("CHROME_COMMAND", chromium).set("HOMETABS_APPROVAL", "off");
    if kind == Kind::Chrome {
        home.unset("ASIDE_COMMAND").set("HOMETABS_BROWSER", "chrome");
    }
    Some(home)
}

async fn ask(home: &Home, chat: &Chat, text: &str) -> Asked {
    chat.says(text);
    home.model.is_asked(text).await
}

fn said(asked: &Asked) -> Said {
    let result = asked.tool_result();
    Said { text: result.text, failed: result.is_error, ..Said::default() }
}

/// A whole errand of one call.
async fn errand(home: &Home, chat: &Chat, tool: &str, input: hometabs_testkit::Value) -> Said {
    let number = home.model.request_count();
    let asked = ask(home, chat, &format!("Errand {number}.")).await.calls(tool, input).await;
    asked.answers(&format!("Done with {number}."));
    chat.hears(&format!("Done with {number}.")).await;
    said(&asked)
}

async fn open(home: &Home, chat: &Chat, url: String) -> Said {
    errand(home, chat, "open", json!({ "url": url })).await.ok()
}

fn chromium(home: &Home) -> Process {
    let pid = fs::read_to_string(home.path("work/chromium.pid")).expect("Chromium has started");
    Process::with_pid(pid.trim().parse().expect("a process id"))
}

async fn a_form_is_filled_in(kind: Kind) {
    let Some(home) = prepare(kind) else { return };
    home.launch().await;
    let (site, ana) = (Site::start().await, home.chat("ana"));

    let asked = ask(&home, &ana, "File my claim").await;
    assert_eq!(asked.tool("repl").is_some(), kind == Kind::Aside);
    assert!(asked.system_prompt().contains("look with find"));
    let asked = asked.calls("open", json!({ "url": site.url("form") })).await;
    ana.sees("the status", |message| message.text.contains("Opening 127.0.0.1")).await;
    let view = said(&asked).ok();
    let steps = json!([
        { "do": "type", "ref": view.reference("textbox \"Name\""), "text": "Ana" },
        { "do": "click", "ref": view.reference("button \"Save\"") },
    ]);
    let asked = asked.calls("act", json!({ "steps": steps, "intent": "File the claim" })).await;
    said(&asked).ok().has("Received");
    ana.sees("the status", |message| message.text.contains("Clicking Save")).await;
    let asked = asked.calls("screenshot", json!({})).await;
    assert_eq!(asked.tool_result().images, 1);
    asked.answers("It is filed.");
    ana.hears("It is filed.").await;
    ana.sees("the screenshot", |message| message.attachment.is_some()).await;
    site.received(&["name=Ana&notes=&country=France&day=&news=on&pay=card"]).await;

    home.terminate().await;
    home.has_no_processes().await;
}

#[tokio::test]
async fn a_form_is_filled_in_on_chrome() {
    a_form_is_filled_in(Kind::Chrome).await;
}

#[tokio::test]
async fn a_form_is_filled_in_on_aside() {
    a_form_is_filled_in(Kind::Aside).await;
}

#[tokio::test]
async fn when_the_tools_fail_their_check_on_aside_the_errand_goes_on_with_repl() {
    let Some(home) = prepare(Kind::Aside) else { return };
    home.aside.set_faults(json!({ "dropApis": ["page.evaluate"] }));
    home.launch().await;
    let site = Site::start().await;

    let asked =
        ask(&home, &home.chat("ana"), "Open my claim").await.calls("open", json!({ "url": site.url("form") })).await;
    said(&asked).fails("`page.evaluate` failed").has("repl");
    let code = format!("console.log(await (await openTab({:?})).title())", site.url("form"));
    said(&asked.calls("repl", json!({ "title": "Opening", "code": code })).await).ok().has("Claim");
}

#[tokio::test]
async fn each_chat_has_its_own_tabs_and_keeps_them_over_a_stop() {
    let Some(home) = prepare(Kind::Chrome) else { return };
    home.allow(&["ana", "ben"]).launch().await;
    let (site, ana, ben) = (Site::start().await, home.chat("ana"), home.chat("ben"));
    let host = home.has_processes(Role::ChromeHost, 1).await.remove(0);
    assert!(!home.path("work/chromium.pid").exists(), "Chrome starts at first need");

    let pay = open(&home, &ana, site.url("stale")).await.reference("Pay");
    errand(&home, &ben, "tabs", json!({})).await.has("No tab is open");
    open(&home, &ben, site.url("form")).await;
    assert!(!chromium(&home).arguments().concat().contains("debugging-port"));
    assert!(host.environment().keys().all(|name| !name.contains("TOKEN") && !name.contains("KEY")));

    let steps = json!([{ "do": "wait", "text": "Never shown" }, { "do": "click", "ref": pay }]);
    ask(&home, &ana, "Pay when it is ready").await.replies(Reply::call("act", json!({ "steps": steps })));
    ana.sees("the status", |message| message.text.contains("Waiting for the page")).await;
    ana.says("/stop");
    ana.hears("Stopped").await;

    errand(&home, &ana, "look", json!({})).await.ok().has("button \"Pay\"").lacks(&format!("[{pay}]"));
    errand(&home, &ana, "act", json!({ "steps": [{ "do": "click", "ref": pay }] }))
        .await
        .fails("no longer on the page");
    assert_eq!(site.posts(), [""; 0]);

    let stream = UnixStream::connect(home.path("state/chrome.sock")).await.expect("the host listens");
    let mut stranger = Framed::new(stream, Codec::<(), Admit>::default());
    stranger.send(Admit { conversation: ana.id.to_string(), token: Secret("wrong".into()) }).await.expect("it reads");
    assert!(within("the host to hang up", stranger.next()).await.is_none());
    errand(&home, &ana, "look", json!({})).await.ok().has("button \"Pay\"");
}

#[tokio::test]
async fn a_login_survives_a_restart_a_kill_and_a_stale_lock() {
    let Some(home) = prepare(Kind::Chrome) else { return };
    home.launch().await;
    let (site, ana) = (Site::start().await, home.chat("ana"));

    let asked = ask(&home, &ana, "Sign in").await.calls("open", json!({ "url": site.url("sign-in") })).await;
    said(&asked).ok();
    home.kill().await;
    home.has_no_processes().await;

    let lock = home.path("state/chrome/profile/SingletonLock");
    let _ = fs::remove_file(&lock);
    symlink("another-computer-1", &lock).expect("the profile exists");
    home.launch().await;
    ana.taps("Drop").await;
    open(&home, &ana, site.url("account")).await.has("Signed in");

    home.restart().await;
    open(&home, &ana, site.url("account")).await.has("Signed in");
    assert_eq!(errand(&home, &ana, "tabs", json!({})).await.text.lines().count(), 1);
}

#[tokio::test]
async fn a_crashed_chrome_or_host_is_reported_and_started_again() {
    let Some(home) = prepare(Kind::Chrome) else { return };
    home.launch().await;
    let (site, ana) = (Site::start().await, home.chat("ana"));
    open(&home, &ana, site.url("sign-in")).await;

    let first = chromium(&home);
    first.signal(Signal::SIGKILL);
    first.has_exited().await;
    open(&home, &ana, site.url("account")).await.has("The browser crashed").has("Signed in");

    let second = chromium(&home);
    let _thinking = ask(&home, &ana, "Pay the bill").await;
    home.has_processes(Role::ChromeHost, 1).await[0].signal(Signal::SIGKILL);
    ana.hears("I lost the browser: Chrome").await;
    second.has_exited().await;
    open(&home, &ana, site.url("account")).await.has("Signed in");
}

#[tokio::test]
async fn a_frozen_host_is_replaced_after_a_stop() {
    let Some(home) = prepare(Kind::Chrome) else { return };
    home.launch().await;
    let (site, ana) = (Site::start().await, home.chat("ana"));
    let _thinking = ask(&home, &ana, "Pay the bill").await;
    let frozen = home.has_processes(Role::ChromeHost, 1).await.remove(0);
    frozen.signal(Signal::SIGSTOP);
    ana.says("/stop");
    frozen.has_exited().await;
    home.has_processes(Role::ChromeHost, 1).await;
    open(&home, &ana, site.url("form")).await.has("New claim");
}

#[tokio::test]
async fn the_browser_is_remembered_and_changes_only_by_its_setting() {
    let Some(home) = prepare(Kind::Aside) else { return };
    let ana = home.chat("ana");
    let uses_aside =
        async |question: &str| home.exchange(&ana, question, &format!("{question} Yes.")).await.tool("repl").is_some();

    home.unset("ASIDE_COMMAND").launch().await;
    assert!(!uses_aside("With Chrome alone?").await);
    home.set("ASIDE_COMMAND", home.aside.command()).restart().await;
    assert!(!uses_aside("With Aside installed?").await);
    home.set("HOMETABS_BROWSER", "Aside").restart().await;
    assert!(uses_aside("With Aside chosen?").await);

    home.unset("HOMETABS_BROWSER").unset("ASIDE_COMMAND").restart().await;
    ana.says("With Aside gone?");
    ana.hears("Aside is not available").await;
}

#[tokio::test]
async fn a_chrome_that_is_missing_or_broken_is_explained() {
    let home = Home::prepare();
    home.set("HOMETABS_APPROVAL", "off");
    home.set("HOMETABS_BROWSER", "chrome").set("CHROME_COMMAND", home.path("Some Browser.app")).launch().await;
    let (site, ana) = (Site::start().await, home.chat("ana"));

    home.exchange(&ana, "Open the bank", "I cannot.").await;
    assert_eq!(ana.count("CHROME_COMMAND"), 1);

    home.script("Some Browser.app/Contents/MacOS/Some Browser", "#!/bin/sh\nexit 1\n");
    errand(&home, &ana, "open", json!({ "url": site.url("form") }))
        .await
        .fails("Chrome did not start: it exited at once");
}
