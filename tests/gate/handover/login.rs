//! `hometabs login` beside a running gateway, with a real Chromium whose window is drawn nowhere.

use axum::Router;
use axum::http::{HeaderMap, header};
use axum::response::Html;
use axum::routing::get;
use hometabs_testkit::Process;
use hometabs_testkit::apps::offline_chromium;
use hometabs_testkit::home::paths::{binary, quoted, repository};
use hometabs_testkit::wait::within;
use nix::sys::signal::Signal;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::agent::{Agent, Browser, DENY, assert_has};
use crate::site::Site;

const FORM: &str = "<title>Sign in</title><form method=post><label>User <input name=user autocomplete=username></label>
    <label>Password <input name=password type=password></label><button>Sign in</button></form>";

#[tokio::test]
async fn a_login_made_in_the_window_serves_the_next_errand() {
    let Some(mut agent) = Agent::start(Browser::Chrome).await else { return };
    let sign_in = ([(header::SET_COOKIE, "session=ana; HttpOnly")], Html("<img src=/arrived>"));
    let who = async |headers: HeaderMap| Html(format!("Cookie {:?}", headers.get(header::COOKIE)));
    let site = Site::start(
        Router::new()
            .route("/in", get(sign_in))
            .route("/who", get(who))
            .route("/form", get(Html(FORM)).post(Html("Welcome"))),
    )
    .await;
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
    #[cfg(target_os = "linux")]
    signs_in_with_a_saved_password(&mut agent, &site).await;
    agent.open(&site.url("who")).await.has("session=ana");

    agent.finish().await;
    agent.home.restart().await;
    agent.begin_at(&site.url("who")).await.has("session=ana");
}

/// The sign-in skill's steps, with Chromium's own password manager.
#[cfg(target_os = "linux")]
async fn signs_in_with_a_saved_password(agent: &mut Agent, site: &Site) {
    use crate::agent::APPROVE;

    const PASSWORD: &str = "tide-pool-88";
    /// That password as Chromium stores it on Linux without a keyring, where its key is a constant.
    const STORED: &str = "763130f690e1c9e05699412604c026051aea9e";

    // As Chromium's Save button stores it, which no test can press.
    let saved =
        rusqlite::Connection::open(agent.home.path("state/chrome/profile/Default/Login Data")).expect("its file");
    let insert = "INSERT INTO logins (origin_url, action_url, signon_realm, username_element, username_value,
                  password_element, password_value, date_created, blacklisted_by_user, scheme)
                  VALUES (?1, ?1, ?2, 'user', 'ana.home', 'password', unhex(?3), 13400000000000000, 0, 0)";
    saved.execute(insert, [&site.url("form"), &site.url(""), STORED]).expect("Chromium's table");
    drop(saved);

    agent.open(&site.url("form")).await;
    let filled = agent.act(&[["wait", "", "1"], ["click", "User", ""], ["wait", "", "ana.home"]], DENY).await.ok();
    assert!(filled.has("(hidden)").cards.is_empty());
    agent.act(&[["click", "Sign in", ""]], APPROVE).await.ok().has("Welcome").card();
    site.received(&[&format!("user=ana.home&password={PASSWORD}")]).await;
    super::assert_nowhere(agent, PASSWORD).await;
}

/// A made-up password manager, which puts its menu where 1Password does: in its own frame, in a closed shadow root.
#[tokio::test]
async fn a_locked_vault_and_a_missing_login_show_in_the_view() {
    let flag = format!("--load-extension={}", quoted(repository().join("tests/gate/handover/vault")));
    let Some(mut agent) = Agent::start_with(Browser::Chrome, offline_chromium, &flag).await else { return };
    let site = Site::start(Router::new().route("/form", get(Html(FORM)))).await;
    for (state, words) in [("locked", "Unlock the vault"), ("empty", "No items to show")] {
        agent.begin_at(&site.url(&format!("form?{state}"))).await;
        agent.act(&[["click", "User", ""], ["wait", "", words]], DENY).await.ok();
        let view = agent.freely("look", hometabs_testkit::json!({})).await.has(words).text;
        assert!(!view.contains("(hidden)"), "an empty password reads as filled: {view}");
    }
}
