//! `/monitor`, against stand-ins for `systemctl` and `launchctl` that record how they are called.

use hometabs_testkit::{Home, home::paths::quoted};

use crate::read;

#[tokio::test]
async fn a_change_is_told_once_and_flapping_does_not_flood() {
    let home = Home::prepare();
    let folder = quoted(home.path("bin"));
    let record = format!("#!/bin/sh\ncd {folder}\necho \"${{0##*/}} $* $TELEGRAM_BOT_TOKEN\" >>calls\n");
    home.script("bin/systemctl", &format!("{record}case $5 in nginx) cat nginx;; *) echo LoadState=not-found;; esac"));
    home.script(
        "bin/launchctl",
        &format!("{record}[ $2 = system/com.example.backup ] || exit 113; echo 'state = running'"),
    );
    let becomes = |state: &str| {
        home.write("bin/next", format!("LoadState=loaded\nActiveState={state}\n"));
        std::fs::rename(home.path("bin/next"), home.path("bin/nginx")).unwrap();
    };
    becomes("active");
    home.set("PATH", format!("{}:/usr/bin:/bin", home.path("bin").display())).launch().await;
    let ana = home.chat("ana");
    ana.says("/monitor");
    ana.hears("HOMETABS_MONITOR").await;
    assert_eq!(read(&home, "bin/calls"), None);

    home.set("HOMETABS_MONITOR", "systemd:nginx, user:sync launchd:com.example.backup");
    home.set("HOMETABS_MONITOR_SECONDS", "1").restart().await;
    ana.says("/monitor");
    let states = ana.hears("Services").await.text;
    for line in ["nginx”: running", "sync”: not found", "backup”: running"] {
        assert!(states.contains(line), "{states}");
    }
    let calls = read(&home, "bin/calls").unwrap();
    assert!(calls.contains("systemctl --user show --property=LoadState,ActiveState,SubState -- sync \n"), "{calls}");
    assert!(calls.lines().all(|call| call.contains(" show ") || call.starts_with("launchctl print ")), "{calls}");

    becomes("failed");
    ana.hears("failed. Before: running").await;
    // Its answer comes after the alert in the outbox, so the alert is on record as sent.
    ana.says("/monitor");
    ana.hears("Services").await;
    home.restart().await;
    for (state, shown) in [("failed", "failed"), ("active", "running")].repeat(4) {
        becomes(state);
        ana.says("/monitor");
        ana.hears_one("the states", |it| {
            it.text.starts_with("Services") && it.text.contains(&format!("nginx”: {shown}"))
        })
        .await;
    }
    // The first failure, and after the restart two changes and the flapping.
    assert_eq!((ana.count("Service alert"), ana.count("keeps changing")), (4, 1));
}
