//! A database that cannot be used: a clear error, nothing acknowledged that was not stored, nothing overwritten.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use hometabs_testkit::home::paths;
use hometabs_testkit::{Home, Value};
use rusqlite::Connection;

use crate::support::*;

/// A home whose gateway has run and been shut down.
async fn used_home() -> Home {
    let home = Home::start().await;
    home.exchange(&home.chat("ana"), "My meter is 4711", "Noted.").await;
    all_delivered(&home).await;
    home.terminate().await;
    home
}

async fn refuses_to_start(home: &Home, words: &[&str]) {
    let (before, unacknowledged) = (fs::read(database(home)).ok(), home.telegram.unacknowledged());
    home.chat("ana").says("When is bin day?");
    // Root may write any file, unless it gives that up.
    let mut command = home.command("/usr/bin/env");
    if nix::unistd::geteuid().is_root() {
        command.args(["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]);
    }
    command.arg(paths::binary("hometabs-gateway"));
    home.spawn_instead(command);

    assert!(!home.exit_status().await.success());
    home.log.shows_all(&[words, &["hometabs.db"]].concat()).await;
    assert!(fs::read(database(home)).ok() == before, "the database was changed");
    assert_eq!(home.telegram.unacknowledged(), unacknowledged + 1);
}

/// The request that waited at Telegram is answered, with the history from before.
async fn starts_again(home: &Home) {
    home.launch().await;
    assert!(home.model.is_asked("When is bin day?").await.mentions("My meter is 4711"));
}

#[tokio::test]
async fn a_damaged_database_is_left_as_it_is() {
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes[..100].fill(b'x'), |bytes| bytes[4096..].fill(0xa5), |bytes| bytes.truncate(6000)];
    for damage in damages {
        let home = used_home().await;
        let backup = fs::read(database(&home)).unwrap();
        let mut damaged = backup.clone();
        damage(&mut damaged);
        fs::write(database(&home), damaged).unwrap();
        refuses_to_start(&home, &["damaged", "backup"]).await;

        fs::write(database(&home), backup).unwrap();
        starts_again(&home).await;
    }
}

#[tokio::test]
async fn a_newer_database_is_left_as_it_is() {
    let home = used_home().await;
    Connection::open(database(&home)).unwrap().pragma_update(None, "user_version", 999).unwrap();
    refuses_to_start(&home, &["newer Hometabs", "Upgrade"]).await;
}

#[tokio::test]
async fn a_read_only_database_is_named() {
    let home = used_home().await;
    fs::set_permissions(database(&home), Permissions::from_mode(0o400)).unwrap();
    refuses_to_start(&home, &["read-only"]).await;

    fs::set_permissions(database(&home), Permissions::from_mode(0o600)).unwrap();
    starts_again(&home).await;
}

/// While nothing can be written: says so, confirms nothing, and lets no errand act.
async fn stalls_until_mended(home: &Home, break_it: impl AsyncFnOnce(), mend_it: impl AsyncFnOnce()) {
    let ana = home.chat("ana");
    let asked = begin(home, &ana, "Pay the gas bill").await;
    ana.hears("Working").await;
    ana.says("/status");
    ana.hears("Working on").await;
    all_delivered(home).await;
    home.telegram.all_acknowledged().await;

    break_it().await;
    ana.says("When is bin day?");
    ana.hears("can't save anything").await;
    asked.is_abandoned().await;
    status_when(home, "the problem", |status: &Value| status["storage_problem"].is_string()).await;
    assert!(home.ctl(&["status"]).await.stdout.contains("cannot write the database"));
    assert_eq!((home.telegram.unacknowledged(), home.model.request_count(), ana.count("Queued")), (1, 1, 0));

    mend_it().await;
    cut_off(&ana, &["disk", "Pay the gas bill"]).await;
    home.model.is_asked("When is bin day?").await.answers("Tuesday.");
    ana.hears("Tuesday.").await;
    works_and_ran_nothing_else(home, &ana).await;
    assert_eq!((home.status().await["storage_problem"].take(), ana.count("can't save")), (Value::Null, 1));
}

#[tokio::test]
async fn a_database_that_another_program_has_locked() {
    let home = Home::start().await;
    let other = Connection::open(database(&home)).unwrap();
    let run = |sql| other.execute_batch(sql).unwrap();
    stalls_until_mended(&home, async || run("BEGIN IMMEDIATE"), async || run("ROLLBACK")).await;
}

#[tokio::test]
async fn a_request_that_was_held_up_by_the_disk_waits_for_what_was_sent_after_it() {
    let home = Home::start().await;
    let (ana, other) = (home.chat("ana"), Connection::open(database(&home)).unwrap());
    for stops in [false, true] {
        home.exchange(&ana, "Are you there?", "Yes.").await;
        all_delivered(&home).await;
        let before = home.model.request_count();
        other.execute_batch("BEGIN IMMEDIATE").unwrap();
        ana.says("Pay the gas bill");
        ana.hears("can't save anything").await;
        if stops {
            ana.says("/stop");
        }
        other.execute_batch("ROLLBACK").unwrap();
        if stops {
            ana.hears("Stopped").await;
            assert_eq!(
                (home.model.request_count(), home.log.text().matches("errand started").count()),
                (before, before)
            );
        } else {
            home.model.is_asked("Pay the gas bill").await.answers("Paid.");
            ana.hears("Paid.").await;
        }
    }
}

#[tokio::test]
async fn an_answer_that_cannot_be_stored_is_held_and_the_chat_is_told() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let asked = begin(&home, &ana, "When is bin day?").await;
    ana.hears("Working").await;
    ana.says("/status");
    ana.hears("Working on").await;
    all_delivered(&home).await;
    let other = Connection::open(database(&home)).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    asked.answers("Tuesday.");
    ana.hears("can't save anything").await;

    other.execute_batch("ROLLBACK").unwrap();
    // The errand is cut off if the write that failed came just before its answer.
    ana.hears_one("the outcome", |message| message.text == "Tuesday." || message.button("Continue").is_some()).await;
    works_and_ran_nothing_else(&home, &ana).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_limit_on_file_size() {
    let home = Home::start().await;
    let limit = async |bytes: &str| {
        let arguments = [format!("--pid={}", home.gateway().pid), format!("--fsize={bytes}:")];
        assert!(home.command("prlimit").args(arguments).status().await.unwrap().success());
    };
    stalls_until_mended(&home, async || limit("1").await, async || limit("unlimited").await).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk() {
    let home = Home::prepare();
    let state = home.path("state");
    fs::create_dir(&state).unwrap();
    let on_small_disk = |program: &std::path::Path| {
        let mut command = home.command("unshare");
        let script = r#"mount -t tmpfs -o size=8m,mode=700 tmpfs "$HOMETABS_HOME" && exec "$0""#;
        command.args(["--user", "--map-root-user", "--mount", "sh", "-c", script]).arg(program);
        command
    };
    if !on_small_disk("true".as_ref()).status().await.is_ok_and(|status| status.success()) {
        return eprintln!("skipped: this system allows no private mount; `a_limit_on_file_size` covers the same path");
    }
    let gateway = home.spawn_instead(on_small_disk(&paths::binary("hometabs-gateway")));
    home.telegram.is_called("getUpdates").await;
    let seen_from_outside = format!("/proc/{}/root{}", gateway.pid, state.display());
    let filler = format!("{seen_from_outside}/filler");
    home.set("HOMETABS_HOME", seen_from_outside);

    let fill =
        async || assert_eq!(fs::write(&filler, vec![0; 9 << 20]).unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    stalls_until_mended(&home, fill, async || fs::remove_file(&filler).unwrap()).await;
}
