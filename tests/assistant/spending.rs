use hometabs_testkit::{Chat, Home, Reply, json};

use crate::answers;

/// With the ten tokens of output, 10.01 cents.
const TEN_CENTS: u64 = 50_000;

async fn spend(home: &Home, chat: &Chat, errand: &str) {
    chat.says(errand);
    home.model.is_asked(errand).await.replies(Reply::text("That is all.").input_tokens(TEN_CENTS));
    chat.hears("That is all.").await;
}

#[tokio::test]
async fn each_turn_counts_once_and_so_does_what_a_stopped_errand_had_spent() {
    let home =
        Home::start_with(|home| home.unset("ANTHROPIC_API_KEY").set("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token")).await;
    let ana = home.chat("ana");
    spend(&home, &ana, "One").await;
    spend(&home, &ana, "Two").await;
    home.restart().await;
    spend(&home, &ana, "Three").await;
    let words = ["Uptime", "Live workers: 1", "Approval", "Spent today: $0.30", "150k in", "30 out", "$3.00", "$20.00"];
    answers(&ana, "/usage", &words).await;

    ana.says("Four");
    let asked = home.model.is_asked("Four").await;
    asked.replies(Reply::call("receipts", json!({})).input_tokens(TEN_CENTS));
    let asked = asked.follow_up().await.calls("command", json!({"line": "/usage"})).await;
    assert!(asked.tool_result().text.contains("Cap per day: $20.00"));
    answers(&ana, "/stop", &["Stopped"]).await;
    answers(&ana, "/usage", &["Spent today: $0.40"]).await;
    // These two are never on the same date.
    let mut spent_today = Vec::new();
    for zone in ["Pacific/Kiritimati", "Pacific/Pago_Pago"] {
        answers(&ana, &format!("/timezone {zone}"), &[zone]).await;
        spent_today.push(answers(&ana, "/budget", &["Spent today", zone]).await.text.contains("$0.40"));
    }
    assert!(spent_today.contains(&false));
}

#[tokio::test]
async fn at_a_cap_the_errand_stops_and_a_tap_lets_it_go_on() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    answers(&ana, "/budget lots", &["Form: /budget", "Example"]).await;
    answers(&ana, "/budget errand $0.25", &["Cap per errand: $0.25"]).await;
    home.restart().await;
    home.model.respond(|_| Some(Reply::call("receipts", json!({})).input_tokens(TEN_CENTS)));

    let card = answers(&ana, "Find a plumber", &["spending cap of $0.25", "Find a plumber"]).await;
    let first = home.model.request_count();
    assert!((3..=5).contains(&first), "{first} requests");
    ana.taps_on(&card, "Continue");
    ana.hears_one("a second card", |it| it.id != card.id && it.text.contains("spending cap")).await;
    assert!((3..=5).contains(&(home.model.request_count() - first)));

    answers(&ana, "/budget errand off day 1.25", &["Cap per errand: none"]).await;
    answers(&ana, "/continue", &["Today's spending has reached its cap of $1.25"]).await;
    home.model.stop_responding();
    home.restart().await;
    let before = home.model.request_count();
    let card = answers(&ana, "When is bin day?", &["cap of $1.25", "has not been started"]).await;
    home.restart().await;
    assert_eq!(home.model.request_count(), before);
    ana.taps_on(&card, "Run");
    let asked = home.model.is_asked("bin day").await;
    let schedule = json!({"when": "0 9 1 1 *", "task": "Put the bins out"});
    tokio::join!(asked.calls("schedule", schedule), ana.taps("Approve")).0.answers("Tuesday.");
    ana.hears("Tuesday.").await;
    answers(&ana.in_topic(7), "And paper?", &["has not been started"]).await;
    ana.says("/schedules");
    ana.taps("Run 1").await;
    ana.hears_about(&["cap of $1.25", "Put the bins out", "has not been started"]).await;
}
