//! From nothing to a first errand: set-up, the doctor, the service, `ask`, backups, the demo and an installed copy.

mod ask;
mod doctor;
mod installed;
#[path = "../demo/play.rs"]
mod play;
mod service;
mod wizard;

use std::{os::unix::fs::PermissionsExt, path::Path};

use hometabs_testkit::{
    Home, Reply,
    home::{API_KEY, Finished},
    telegram::BOT_TOKEN,
};

#[tokio::test]
async fn the_demo_pays_once_after_approve() {
    let picture = tempfile::NamedTempFile::new().unwrap();
    let Some(payments) = play::play(picture.path(), async || true).await else { return };
    assert_eq!(payments, ["amount=84.20"]);
    assert!(image::load_from_memory(&std::fs::read(picture).unwrap()).is_ok());
}

/// The model answers the connection test, for the kit's key alone.
fn answer_trials(home: &Home) {
    home.model.respond(|request| match request.header("x-api-key") {
        Some(API_KEY) => request.last_user_text().contains("connection test").then(|| Reply::text("ready")),
        _ => Some(Reply::error(401, "authentication_error", "invalid x-api-key").header("x-should-retry", "false")),
    });
}

fn mode(path: impl AsRef<Path>) -> u32 {
    path.as_ref().metadata().expect("a file").permissions().mode() & 0o777
}

#[track_caller]
fn assert_no_secret(text: &str) {
    assert!(!text.contains(API_KEY) && !text.contains(&BOT_TOKEN[11..]), "{text}");
}

/// Gives all that it printed.
#[track_caller]
fn exits(finished: Finished, code: i32, words: &str) -> String {
    let text = format!("{}{}", finished.stdout, finished.stderr);
    assert!(finished.status.code() == Some(code) && text.contains(words), "{}, no {words:?}:\n{text}", finished.status);
    assert_no_secret(&text);
    text
}
