//! One tap releases one action, and nothing else releases any.

use hometabs_testkit::{Fault, Home, Reply, json};

use crate::{marked, next_card, raise_card, runs};

const PAY: &str = "console.log('paid')";

#[tokio::test]
async fn a_double_tap_and_an_old_card_release_nothing_more() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let (asked, card) = raise_card(&home, &ana, "Pay the bill", PAY).await;
    assert!(card.formats(PAY, "pre") && card.text.contains("The agent says"), "{card:?}");
    assert_eq!(runs(&home, PAY), 0);

    ana.taps_on(&card, "Approve");
    assert!(ana.taps_on(&card, "Approve").answered().await.contains("no longer applies"));
    let asked = asked.follow_up().await;
    marked(&ana, &card, "Approved and done").await;

    let second = next_card(&ana, &asked, PAY).await;
    assert!(ana.taps_on(&card, "Approve").answered().await.contains("no longer applies"));
    ana.taps_on(&second, "Deny");
    assert!(asked.follow_up().await.tool_result().text.to_lowercase().contains("denied"));
    marked(&ana, &second, "Denied").await;
    assert!(ana.taps_on(&second, "Approve").answered().await.contains("no longer applies"));
    assert_eq!(runs(&home, PAY), 1);
}

#[tokio::test]
async fn only_the_person_who_asked_can_approve() {
    let home = Home::start_with(|home| home.allow(&["ana", "ben"]).set("ALLOWED_CHAT_IDS", "-100")).await;
    let [ana, ben, eve] = ["ana", "ben", "eve"].map(|member| home.telegram.group(-100, member));
    let (asked, card) = raise_card(&home, &ana, "Pay the bill", PAY).await;

    assert!(eve.taps_on(&card, "Approve").answered().await.contains("not allowed"));
    assert!(ben.taps_on(&card, "Approve").answered().await.contains("Only the person who asked"));
    assert_eq!(runs(&home, PAY), 0);

    ana.taps_on(&card, "Approve");
    assert_eq!(asked.follow_up().await.tool_result().text, "paid");
}

#[tokio::test]
async fn typing_yes_approves_nothing_and_is_not_lost() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let (asked, card) = raise_card(&home, &ana, "Pay the bill", PAY).await;

    ana.says("yes");
    ana.hears("use the buttons").await;
    ana.taps_on(&card, "Deny");
    asked.follow_up().await.answers("I left it.");

    home.model.is_asked("yes").await;
    assert_eq!(runs(&home, PAY), 0);
}

#[tokio::test]
async fn a_stop_and_a_restart_both_mean_no() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let (_, stopped) = raise_card(&home, &ana, "Pay the gas", PAY).await;
    ana.says("/stop");
    marked(&ana, &stopped, "Cancelled").await;

    let (_, killed) = raise_card(&home, &ana, "Pay the water", PAY).await;
    // Its answer comes after the card in the outbox, so the card is on record as sent.
    ana.says("/status");
    ana.hears("Queue").await;
    home.kill().await;
    let tap = ana.taps_on(&killed, "Approve");
    home.launch().await;

    assert!(tap.answered().await.contains("no longer applies"));
    marked(&ana, &killed, "Cancelled").await;
    assert_eq!(runs(&home, PAY), 0);
}

#[tokio::test]
async fn long_code_comes_whole_as_a_file_and_without_that_file_the_answer_is_no() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let code = format!("{}{PAY}", "// padding\n".repeat(1000));
    let (asked, card) = raise_card(&home, &ana, "Pay the bill", &code).await;
    let file = ana.messages().into_iter().find_map(|message| message.attachment).unwrap();
    assert!(String::from_utf8_lossy(&file.bytes).contains(&code));
    ana.taps_on(&card, "Deny");
    let asked = asked.follow_up().await;

    home.telegram.inject(Fault::BadRequest("no files today").on("sendDocument"));
    asked.replies(Reply::call("repl", json!({"title": "Paying", "code": format!("{code};")})));
    assert!(asked.follow_up().await.tool_result().is_error);
    assert!(home.aside.calls().is_empty());
}

#[tokio::test]
async fn waiting_for_a_tap_does_not_use_up_the_time_limit() {
    let home = Home::start_with(|home| home.set("HOMETABS_ERRAND_SECONDS", "10")).await;
    let ana = home.chat("ana");
    let (asked, card) = raise_card(&home, &ana, "Pay the bill", PAY).await;

    // Time itself is what is tested. It is also longer than any silence that counts as a freeze.
    tokio::time::sleep(std::time::Duration::from_secs(18)).await;
    assert_eq!(home.status().await["workers"][0]["state"], "asking");
    ana.taps_on(&card, "Approve");
    asked.follow_up().await.answers("Paid.");
    ana.hears("Paid.").await;
}
