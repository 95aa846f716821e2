//! What the user sends.

use std::fs;

use hometabs_testkit::{Fault, Home, json, telegram::BOT_TOKEN};

use crate::folder;

#[tokio::test]
async fn files_are_part_of_their_request() {
    let home = Home::start().await;
    let ana = home.chat("ana");

    let parts = [("", "one"), ("File these", "two")].map(|(caption, text)| {
        ana.compose_file("document", "Счёт.txt", text, caption).with("media_group_id", json!("1")).update()
    });
    home.telegram.push(parts);
    let asked = home.model.is_asked("File these").await;
    let prompt = asked.last_user_text();
    let places = ["\"Счёт.txt\", 3 bytes", "\"Счёт (2).txt\"", "File these"].map(|it| prompt.rfind(it).expect(&prompt));
    assert!(places.is_sorted());
    assert_eq!(fs::read(folder(&home, &ana).join("Счёт (2).txt")).unwrap(), b"two");

    asked.replies(hometabs_testkit::Reply::call("ask", json!({"question": "And the third?"})));
    ana.hears("And the third?").await;
    ana.sends(ana.compose_file("document", "third.txt", "three", ""));
    let asked = asked.follow_up().await;
    assert!(asked.tool_result().text.contains("\"third.txt\""));
    asked.answers("Filed.");
    ana.hears("Filed.").await;

    let huge = json!({"file_id": "huge", "file_name": "film.mov", "file_size": 25 << 20});
    ana.sends(ana.compose("").with("video", huge));
    ana.hears_about(&["film.mov", "25 MB", "20 MB"]).await;

    let earlier = ana.compose_file("document", "old.txt", "old", "").update()["message"].take();
    ana.sends(ana.compose("What is this?").with("reply_to_message", earlier));
    assert!(home.model.is_asked("What is this?").await.last_user_text().contains("> [Attached document: \"old.txt\""));
    assert_eq!(home.model.request_count(), 3);
}

#[tokio::test]
async fn a_download_can_be_stopped_outlasts_a_crash_and_fails_without_the_token() {
    let home = Home::start_with(|home| home.set("LOG_LEVEL", "DEBUG")).await;
    let ana = home.chat("ana");
    home.telegram.inject(Fault::Hang.on("download"));
    ana.sends(ana.compose_file("document", "dropped.txt", "no", "Never mind this"));
    home.telegram.is_called("download").await;
    ana.says("/stop");
    ana.hears("Stopped.").await;

    let calls = home.telegram.call_count();
    ana.sends(ana.compose_file("document", "kept.txt", "yes", ""));
    home.telegram.call_after(calls, "the download", |call| call.is("download")).await;
    home.kill().await;
    home.telegram.lift_faults();
    home.telegram.inject(Fault::ResetBefore.on("download").once());
    home.telegram.inject(Fault::HtmlBadGateway.on("download").once());
    home.launch().await;

    let asked = home.model.is_asked("kept.txt").await;
    assert!(!asked.mentions("Never mind"));
    assert_eq!(fs::read_dir(folder(&home, &ana)).unwrap().count(), 1);
    home.log.shows_all(&["download", "reset"]).await;
    home.log.shows_all(&["download", "502"]).await;
    let secret = BOT_TOKEN.split_once(':').unwrap().1;
    assert!(
        [home.log.text(), home.telegram.transcript(), asked.body.to_string()].iter().all(|it| !it.contains(secret))
    );
}
