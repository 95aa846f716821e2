//! The journal, from the chat, the terminal and the model.

use hometabs_testkit::{Home, Value, json};

use crate::{marked, raise_card, runs};

async fn approve(home: &Home, name: &str, errand: &str, code: &str) {
    let chat = home.chat(name);
    let (asked, card) = raise_card(home, &chat, errand, code).await;
    chat.taps_on(&card, "Approve");
    asked.follow_up().await.answers("That is done.");
    chat.hears("That is done.").await;
}

async fn exported(home: &Home, words: &[&str]) -> Value {
    serde_json::from_str(&home.ctl(&[&["receipts"], words].concat()).await.stdout).expect("JSON")
}

#[tokio::test]
async fn receipts_are_listed_searched_exported_and_kept_to_their_chat() {
    let home = Home::start_with(|home| home.allow(&["ana", "ben"])).await;
    let (ana, ben) = (home.chat("ana"), home.chat("ben"));
    approve(&home, "ana", "Pay the water", "console.log('Вода 100%')").await;
    approve(&home, "ana", "Pay the gas", "console.log('gas')").await;
    home.restart().await;

    ana.says("/timezone Tokyo");
    ana.says("/receipts");
    assert!(ana.hears_about(&["Receipts", "JST"]).await.button("2").is_some());
    ana.says("/Receipts вода 100%");
    let found = ana.hears("Receipts").await;
    assert_eq!(found.buttons.len(), 1);
    ana.taps_on(&found, "1");
    ana.hears_about(&["Receipt of", "Вода", "done"]).await;
    ana.says("/receipts ' OR 1=1 --");
    ana.hears("No receipt has").await;
    ben.says("/receipts");
    home.telegram.tolerate("not modified");
    let none = ben.hears("No receipts yet").await;
    assert!(ben.taps_data(&none, "list:receipts:0:0:1:show").answered().await.contains("no longer applies"));

    ana.says("Did you pay it?");
    let told = home.model.is_asked("Did you pay it?").await.calls("receipts", json!({"words": "GAS"})).await;
    assert!(told.tool_result().text.contains("gas") && !told.tool_result().text.contains("Вода"));

    home.terminate().await;
    let all = exported(&home, &[]).await;
    assert_eq!((&all[0]["approved_by"], &all[0]["outcome"]), (&json!(ana.user.id), &json!("done")));
    assert_eq!((all.as_array().unwrap().len(), exported(&home, &["gas"]).await.as_array().unwrap().len()), (2, 1));
}

#[tokio::test]
async fn a_card_that_matches_a_receipt_says_so() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    approve(&home, "ana", "Pay the gas", "console.log(30)").await;

    let (_, same) = raise_card(&home, &ana, "Pay it again", "console.log(30)").await;
    assert!(same.text.contains("You approved the same on"), "{}", same.text);
    ana.says("/stop");
    let (_, other) = raise_card(&home, &ana, "Pay more", "console.log(31)").await;
    assert!(!other.text.contains("You approved the same"));
}

#[tokio::test]
async fn an_action_cut_off_after_approval_is_unknown_to_everyone_and_not_repeated() {
    const SLOW: &str = "await sleep(100000)";
    let home = Home::start().await;
    let ana = home.chat("ana");
    let (_, card) = raise_card(&home, &ana, "Pay the bill", SLOW).await;
    ana.taps_on(&card, "Approve");
    home.aside.records("call", SLOW).await;
    marked(&ana, &card, "Approved").await;
    home.kill().await;
    home.launch().await;

    marked(&ana, &card, "outcome is unknown").await;
    ana.sees("a warning", |message| message.text.contains("check before you repeat it")).await;
    assert_eq!(exported(&home, &[]).await[0]["outcome"], "unknown");
    ana.taps("Continue").await;
    let asked = home.model.is_asked("its outcome is unknown").await;

    let again = crate::next_card(&ana, &asked, SLOW).await;
    assert!(again.text.contains("and its outcome is unknown"), "{}", again.text);
    assert_eq!(runs(&home, SLOW), 1);
}
