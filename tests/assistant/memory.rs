use hometabs_testkit::{Home, json};

use crate::answers;

#[tokio::test]
async fn memory_reaches_the_running_conversation_and_each_new_one_of_its_own_chat() {
    let home = Home::start_with(|home| home.allow(&["ana", "ben"])).await;
    let (ana, ben) = (home.chat("ana"), home.chat("ben"));
    home.exchange(&ana, "My order is number 17", "So it is.").await;

    answers(&ana, "/remember I like <b>window</b>\nseats", &["<b>window</b> seats", "/forget 1"]).await;
    answers(&ana, "/remember The dog is Rex", &["/forget 2"]).await;
    let asked = home.exchange(&ana, "Book a flight", "Booked.").await;
    assert!(asked.system_prompt().contains("1. I like <b>window</b> seats") && asked.mentions("So it is."));
    assert!(!home.exchange(&ben, "Hello", "Hi.").await.mentions("window</b>"));

    answers(&ana, "/forget 1 7", &["no number 7", "Form: /forget <n>", "Example"]).await;
    answers(&ana, "/forget #1", &["Forgotten", "window"]).await;
    assert!(!home.exchange(&ana, "And a train", "Done.").await.mentions("window</b>"));
    home.kill().await;
    home.launch().await;
    assert!(home.exchange(&ana.in_topic(7), "Who?", "Him.").await.system_prompt().contains("2. The dog is Rex"));

    let list = answers(&ana, "/memory", &["2.", "Rex"]).await;
    ana.taps_on(&list, "Forget 2");
    ana.sees("an empty list", |message| message.id == list.id && message.text.contains("empty")).await;
}

#[tokio::test]
async fn the_model_needs_a_tap_to_change_memory_once_it_has_read_something() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    ana.says("Remember my dog");
    let asked = home.model.is_asked("my dog").await.calls("memory", json!({"remember": "The dog is Rex"})).await;
    ana.hears_about(&["Remembered", "Rex"]).await;
    let asked = asked.calls("memory", json!({"remember": "the dog is REX"})).await;
    assert!(asked.tool_result().is_error);
    let asked = asked.calls("memory", json!({"remember": "x".repeat(301)})).await;
    assert!(asked.tool_result().text.contains("1 to 300"));
    let asked = asked.calls("notes", json!({"add": "The vet is on Friday"})).await;
    let asked = asked.calls("notes", json!({"words": "VET"})).await;
    assert!(asked.tool_result().text.contains("> The vet is on Friday"));

    let (asked, _) = tokio::join!(asked.calls("memory", json!({"forget": 1})), ana.taps("Deny"));
    assert!(asked.tool_result().text.contains("denied"));
    let approve = async {
        let card = ana.sees("a card", |it| it.text.contains("Fridays") && it.button("Approve").is_some()).await;
        ana.taps_on(&card, "Approve");
    };
    let (asked, ()) = tokio::join!(asked.calls("memory", json!({"remember": "Vet on Fridays"})), approve);
    // The next errand starts the CLI anew at once, which must not cost this answer its place in the history.
    ana.says("What now?");
    home.telegram.all_acknowledged().await;
    asked.answers("I have kept that.");
    let next = home.model.is_asked("What now?").await;
    assert!(
        next.system_prompt().contains("1. The dog is Rex\n2. Vet on Fridays") && next.mentions("I have kept that.")
    );
}

#[tokio::test]
async fn a_full_memory_refuses_more() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    home.telegram.push((1..=51).map(|n| ana.compose(&format!("/remember Fact {n}")).update()).collect::<Vec<_>>());
    home.telegram.all_acknowledged().await;
    ana.says("Hello");
    let instructions = home.model.is_asked("Hello").await.system_prompt();
    assert!(instructions.contains("50. Fact 50") && !instructions.contains("Fact 51"));
}
