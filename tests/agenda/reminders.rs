use hometabs_testkit::{Home, json};

use crate::{support::*, *};

#[tokio::test]
async fn a_reminder_outlives_a_crash_fires_once_snoozes_and_says_when_it_is_late() {
    let (home, noon) = before_a_clock_change();
    home.launch().await;
    let ana = home.chat("ana");
    for (command, answer) in [
        ("/remind in 30 minutes Tea <b>", &["Reminder 1", "12:30 (America/New_York)", "Tea <b>"][..]),
        ("/remind tomorrow 9am Bins", &["Reminder 2", "Sun", "09:00"]),
        ("/remind 1h Never", &["Reminder 3"]),
        ("/cancelreminder #3", &["Never", "Cancelled"]),
        ("/cancelreminder 3", &["No waiting reminder", "Example"]),
        ("/remind soon Tea", &["can't tell when", "/remind <when> <text>", "Example"]),
        ("/remind 5m", &["no text", "Example"]),
        ("/timezone Atlantis", &["don't know", "Example"]),
        ("/timezone tokyo", &["02:00 (Asia/Tokyo)"]),
    ] {
        home.says_now(&ana, command);
        ana.hears_about(answer).await;
    }
    home.kill().await;
    home.launch().await;
    home.says_now(&ana, "/reminders");
    let list = ana.hears("Reminders (Asia/Tokyo)").await;
    assert_has(&list.text, &["Tea <b>", "02:30", "Bins"]);
    assert!(!list.text.contains("Never"));

    wake_at(&home, noon + 30 * MINUTE + 30);
    let fired = ana.hears("⏰ Reminder: Tea").await;
    assert!(!fired.text.contains("late"));
    assert_eq!(ana.taps_on(&fired, "Snooze").answered().await, "Snoozed.");
    assert_has(&ana.taps_on(&fired, "1 day").answered().await, &["no longer applies"]);
    ana.hears_about(&["Snoozed until", "02:40"]).await;

    wake_at(&home, noon + 30 * HOUR);
    ana.hears_about(&["⏰", "Tea", "late", "02:40"]).await;
    ana.hears_about(&["⏰", "Bins", "late"]).await;
    home.restart().await;
    home.says_now(&ana, "/remind 1h Last");
    ana.hears("Reminder 4").await;
    assert_eq!((ana.count("⏰"), home.model.request_count()), (2, 0));
}

#[tokio::test]
async fn the_model_knows_the_time_and_keeps_the_same_agenda() {
    let (home, _) = before_a_clock_change();
    home.allow(&["ana", "ben"]).launch().await;
    let (ana, ben) = (home.chat("ana"), home.chat("ben"));
    let asked = begin(&home, &ana, "Remind me of tea in half an hour").await;
    assert_has(&asked.last_user_text(), &["it is now Sat", " 12:0", "(America/New_York)"]);
    assert!(!asked.system_prompt().contains("it is now Sat"));
    let asked = asked.calls("remind", json!({"when": "yesterday", "text": "Tea"})).await;
    assert!(asked.tool_result().is_error);
    let asked = asked.calls("remind", json!({"when": "30m", "text": "Tea"})).await;
    let confirmation = ana.hears("Reminder 1 is set").await;

    home.says_now(&ben, "/cancelreminder 1");
    let refusal = ben.hears("No waiting reminder").await;
    let cancel = confirmation.button("Cancel").and_then(|button| button.data.clone()).unwrap();
    assert_has(&ben.taps_data(&refusal, &cancel).answered().await, &["no longer applies"]);

    let asked = asked.calls("agenda", json!({})).await;
    assert_has(&asked.tool_result().text, &["Reminder 1", "Tea", "12:3"]);
    let asked = asked.calls("agenda", json!({"do": "delete", "id": 1})).await;
    ana.hears_about(&["Reminder 1", "Cancelled"]).await;
    asked.calls("agenda", json!({"do": "timezone", "zone": "Berlin"})).await;
    ana.hears("(Europe/Berlin)").await;
}

#[tokio::test]
async fn a_reminder_counts_from_when_it_was_typed_and_needs_nothing_to_wake_the_gateway() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    ana.sends(ana.compose("/remind 1h Oven").aged(std::time::Duration::from_secs(2 * HOUR)));
    ana.hears_about(&["⏰", "Oven", "late"]).await;
    ana.says("/remind 1s Tea");
    ana.hears("⏰ Reminder: Tea").await;
}
