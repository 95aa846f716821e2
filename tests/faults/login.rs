//! The local Claude Code login is missing, expires or changes. On macOS it is in the real Keychain, so not there.

use hometabs_testkit::{Home, Reply, home::paths, json};

use crate::anthropic::{explains, unauthorized};
use crate::support::*;

const LOGIN: &str = "sk-ant-oat01-made-up-login";

#[tokio::test]
async fn an_expired_login() {
    explains(Home::start_with(|home| with_login(home, LOGIN)).await, unauthorized(), 3, &["expired", "/login"]).await;
}

#[tokio::test]
async fn no_login_until_the_user_signs_in() {
    let home = Home::start_with(|home| home.unset("ANTHROPIC_API_KEY")).await;
    let ana = home.chat("ana");
    ana.says("When is bin day?");
    cut_off(&ana, &["/login"]).await;
    // A CLI that started now would never see the login.
    assert_eq!(home.status().await["workers"], json!([]));

    with_login(&home, LOGIN);
    ana.taps("Continue").await;
    home.model.is_asked("When is bin day?").await.answers("Tuesday.");
    ana.hears("Tuesday.").await;
}

#[tokio::test]
async fn a_login_that_the_users_own_cli_renews_mid_errand_is_picked_up() {
    let home = Home::start_with(|home| with_login(home, LOGIN)).await;
    let ana = home.chat("ana");
    let asked = begin(&home, &ana, "When is bin day?").await;
    with_login(&home, "sk-ant-oat01-renewed");
    home.model.respond(|request| {
        let renewed = request.header("authorization") == Some("Bearer sk-ant-oat01-renewed");
        Some(if renewed { Reply::text("Tuesday.") } else { unauthorized() })
    });
    asked.replies(unauthorized());
    let outcome = ana.hears_one("the outcome", |message| message.button("Stop").is_none()).await;
    assert_eq!(outcome.text, "Tuesday.");
}

/// The real CLI would ask Anthropic itself for the new token, so a launcher takes that one run in its place.
#[tokio::test]
async fn a_login_that_has_run_out_or_is_refused_is_renewed_outside_the_worker() {
    let home = Home::prepare();
    let login = |token: &str, ends: u64| {
        json!({"claudeAiOauth": {"accessToken": token, "refreshToken": "made-up", "expiresAt": ends}}).to_string()
    };
    let renews_to = |token| home.write("user/next.json", login(token, 4_000_000_000_000));
    let renewal = r#"[ "$2" = OK ] && { cp "$HOME/next.json" "$HOME/.claude/.credentials.json"; exit; }"#;
    let launcher = format!("#!/bin/sh\n{renewal}\nexec {} \"$@\"\n", paths::quoted(paths::claude()));
    renews_to("second").write("user/.claude/.credentials.json", login("first", 1)).unset("ANTHROPIC_API_KEY");
    home.set("CLAUDE_COMMAND", home.script("programs/claude", &launcher)).launch().await;
    let ana = home.chat("ana");
    let asked = begin(&home, &ana, "When is bin day?").await;
    assert_eq!(asked.header("authorization"), Some("Bearer second"));

    renews_to("third");
    home.model.respond(|request| {
        let goes_on = request.header("authorization") == Some("Bearer third") && request.mentions("When is bin day?");
        Some(if goes_on { Reply::text("Tuesday.") } else { unauthorized() })
    });
    asked.replies(unauthorized());
    ana.hears("Tuesday.").await;
}
