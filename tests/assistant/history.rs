use std::time::Duration;

use hometabs_testkit::{Home, Reply, json};

use crate::answers;

#[tokio::test]
async fn earlier_requests_run_again_once_and_answers_to_questions_are_not_among_them() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    answers(&ana, "/retry", &["no earlier request"]).await;
    answers(&ana, "/continue", &["nothing to continue"]).await;
    home.exchange(&ana, "When is bin day?", "Tuesday.").await;
    ana.says("Find a plumber");
    let asked = home.model.is_asked("plumber").await;
    asked.replies(Reply::call("ask", json!({"question": "Which postcode?"})));
    ana.hears("Which postcode?").await;
    ana.says("90210");
    asked.follow_up().await;
    answers(&ana, "/retry", &["still working"]).await;
    answers(&ana, "/stop", &["Stopped"]).await;

    ana.says("/continue");
    home.model.is_asked("repeat nothing that is done.]\n\nFind a plumber").await.answers("Pipes Ltd.");
    ana.hears("Pipes Ltd.").await;
    ana.says("/continue");
    home.model.is_asked("Go on from where").await.answers("That was all.");
    ana.hears("That was all.").await;
    home.restart().await;

    let list = answers(&ana, "/history", &["Find a plumber", "bin day"]).await;
    assert!(!list.text.contains("90210") && list.button("Run 3").is_none(), "{list}");
    ana.taps_on(&list, "Run 2");
    ana.taps_on(&list, "Run 2");
    ana.hears("still working").await;
    home.model.is_asked("bin day").await.answers("Still Tuesday.");
    ana.hears("Still Tuesday.").await;
    ana.sends(ana.compose("/retry").aged(Duration::from_secs(3600)));
    let late = ana.hears_about(&["Do you still want it", "bin day"]).await;
    ana.says("/retry");
    let asked = home.model.is_asked("bin day").await;
    assert!(ana.taps_on(&late, "Run").answered().await.contains("no longer"));
    asked.answers("Tuesday again.");
    ana.hears("Tuesday again.").await;
    ana.taps_on(&list, "Delete 1").answered().await;
    ana.says("/history");
    let later = ana.hears_one("a new list", |it| it.id != list.id && it.text.contains("Earlier requests")).await;
    assert!(!later.text.contains("plumber"));
}

#[tokio::test]
async fn each_topic_has_its_own_errand_history_and_stop() {
    let home = Home::start().await;
    let (house, bins) = (home.chat("ana").in_topic(7), home.chat("ana").in_topic(8));
    let opened = json!({"name": "New Chat", "icon_color": 1, "is_name_implicit": true});
    house.sends(house.compose("").with("forum_topic_created", opened));
    house.says("Find a plumber");
    let plumber = home.model.is_asked("plumber").await;
    bins.says("When is bin day?");
    let bin_day = home.model.is_asked("bin day").await;

    let named = home.telegram.is_called("editForumTopic").await.params;
    assert_eq!((&named["message_thread_id"], &named["name"]), (&json!(7), &json!("Find a plumber")));
    let bot = json!({"id": 1, "is_bot": true, "first_name": "Bot"});
    house.sends(house.compose("").with("forum_topic_edited", json!({"name": "Find a plumber"})).with("from", bot));
    answers(&house.in_topic(9), "/stop", &["Still working", "2 other topics"]).await;

    house.says("In Leeds");
    house.taps("Add to the current errand").await.answered().await;
    let corrected = home.model.is_asked("In Leeds").await;
    assert_eq!(answers(&house, "/stop", &["Stopped"]).await.thread, Some(7));
    plumber.is_abandoned().await;
    corrected.is_abandoned().await;
    bin_day.answers("Tuesday.");
    assert_eq!(bins.hears("Tuesday.").await.thread, Some(8));
    answers(&house, "/new", &["New conversation"]).await;
    house.says("/retry");
    let again = home.model.is_asked("plumber").await;
    assert!(again.mentions("In Leeds") && !again.mentions("bin day"));
    assert_eq!((home.telegram.calls_to("editForumTopic").len(), house.count("This bot is private")), (1, 0));
}
