//! `hometabs login` beside a running gateway, with a real Chromium whose window is drawn nowhere.

use axum::Router;
use axum::http::{HeaderMap, header};
use axum::response::Html;
use axum::routing::get;
use hometabs_testkit::Process;
use hometabs_testkit::home::paths::{binary, quoted};
use hometabs_testkit::wait::within;
use nix::sys::signal::Signal;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::agent::{Agent, Browser, DENY, assert_has};
use crate::site::Site;

#[tokio::test]
async fn a_login_made_in_the_window_serves_the_next_errand() {
    let Some(mut agent) = Agent::start(Browser::Chrome).await else { return };
    let sign_in = ([(header::SET_COOKIE, "session=ana; HttpOnly")], Html("<img src=/arrived>"));
    let who = async |headers: HeaderMap| Html(format!("Cookie {:?}", headers.get(header::COOKIE)));
    let site = Site::start(Router::new().route("/in", get(sign_in)).route("/who", get(who))).await;
    for (arguments, cause) in [(&["login"][..], "no display"), (&["login", "file:///nowhere"], "Only http")] {
        let refused = agent.home.run("hometabs", arguments).await;
        assert!(!refused.status.success() && refused.stderr.contains(cause), "{refused:?}");
    }

    agent.begin_at(&site.url("who")).await.has("None");
    let (flags, chromium) = (agent.home.path("flags"), quoted(agent.home.path("chromium")));
    let script =
        format!("#!/bin/sh\necho \"$@\" >{}\nexec {chromium} \"$@\" --ozone-platform=headless\n", quoted(&flags));
    let mut login = agent.home.command(binary("hometabs"));
    login
        .args(["login", &site.url("in")])
        .env("DISPLAY", ":unused")
        .env("CHROME_COMMAND", agent.home.script("window", &script));
    let mut login = login.spawn().expect("the command starts");
    let mut lines = BufReader::new(login.stdout.take().expect("a piped output")).lines();
    let mut says =
        async |words| assert_has(&within(words, lines.next_line()).await.ok().flatten().unwrap_or_default(), &[words]);
    says("Waiting for the running errand").await;
    agent.finish().await;
    says("is open").await;
    site.is_asked_for("arrived").await;
    let flags = std::fs::read_to_string(flags).expect("the flags");
    assert!(!flags.contains("debugging") && !flags.contains("headless") && !flags.contains("proxy"), "{flags}");

    agent.begin(&format!("Look at {}", site.url("who"))).await;
    let open = hometabs_testkit::json!({ "url": site.url("who") });
    assert!(agent.call("open", open, |_| DENY).await.has("hometabs login").failed);
    let pid = std::fs::read_to_string(agent.home.path("work/chromium.pid")).expect("its process id");
    Process::with_pid(pid.trim().parse().expect("a number")).signal(Signal::SIGINT);
    assert!(within("the command to end", login.wait()).await.expect("our own child").success());
    agent.open(&site.url("who")).await.has("session=ana");

    agent.finish().await;
    agent.home.restart().await;
    agent.begin_at(&site.url("who")).await.has("session=ana");
}
