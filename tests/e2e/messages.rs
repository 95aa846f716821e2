//! What becomes one errand, and how it reaches the model.

use std::time::Duration;

use hometabs_testkit::{Home, Request, json};

/// Whether `text` is on a line that is marked as quoted, and on no other.
fn quotes(request: &Request, text: &str) -> bool {
    let prompt = request.last_user_text();
    prompt.contains(text) && prompt.lines().filter(|line| line.contains(text)).all(|line| line.starts_with('>'))
}

#[tokio::test]
async fn ordinary_messages_are_separate_errands_even_in_one_poll() {
    let home = Home::start().await;
    let ana = home.chat("ana");

    home.telegram.push(["Find a plumber", "When is bin day?"].map(|text| ana.compose(text).update()));

    let plumber = home.model.is_asked("Find a plumber").await;
    assert!(!plumber.mentions("bin day"));
    plumber.answers("Drip Ltd.");
    home.model.is_asked("When is bin day?").await.answers("Tuesday.");
    ana.hears("Drip Ltd.").await;
    ana.hears("Tuesday.").await;
}

#[tokio::test]
async fn a_long_paste_that_telegram_split_is_one_errand() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    home.exchange(&ana, "I'll paste the letter", "Go ahead.").await;
    let (first, rest) = ("a".repeat(4096), "b".repeat(500));

    ana.says(&first);
    // The gap is the input here: it is how a slow client sends the parts.
    tokio::time::sleep(Duration::from_millis(800)).await;
    ana.says(&rest);

    let asked = home.model.is_asked_anything().await;
    let prompt = asked.last_user_text();
    assert!(prompt.find(&first).unwrap() < prompt.find(&rest).unwrap());
    asked.answers("Read it.");
    ana.hears("Read it.").await;
    home.exchange(&ana, "Thanks", "Any time.").await;
    assert_eq!(home.model.request_count(), 3);
}

#[tokio::test]
async fn a_message_near_the_limit_runs_when_no_more_comes() {
    let home = Home::start().await;

    home.exchange(&home.chat("ana"), &"a".repeat(4096), "Read it.").await;

    assert_eq!(home.model.request_count(), 1);
}

#[tokio::test]
async fn the_captions_of_an_album_are_one_errand() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    home.exchange(&ana, "I'll send the receipts", "Go ahead.").await;

    for caption in ["Monday's", "Tuesday's", "Friday's"] {
        ana.sends(ana.compose_file("photo", "", caption, caption).with("media_group_id", json!("1")));
        home.telegram.all_acknowledged().await;
    }

    let prompt = home.model.is_asked_anything().await.last_user_text();
    let places = ["Monday's", "Tuesday's", "Friday's"].map(|caption| prompt.find(caption).expect(&prompt));
    assert!(places.is_sorted());
}

#[tokio::test]
async fn a_reply_brings_the_earlier_text_and_the_quote_as_quoted_material() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    home.exchange(&ana, "Any news?", "Orders 17 and 18 shipped").await;
    let shipped = ana.sees("the news", |message| message.text.contains("shipped")).await;
    ana.says("/new");
    ana.hears_about(&["conversation"]).await;

    ana.sends(ana.compose("cancel this").replying_to(&shipped).quoting("18"));

    let asked = home.model.is_asked("cancel this").await;
    let prompt = asked.last_user_text();
    assert!(quotes(&asked, "Orders 17 and 18 shipped") && !quotes(&asked, "cancel this"), "{prompt}");
    assert!(
        prompt.lines().any(|line| line.starts_with('>') && line.contains("18") && !line.contains("17")),
        "{prompt}"
    );
}

#[tokio::test]
async fn a_forward_and_its_comment_are_one_errand_with_the_forward_quoted() {
    let home = Home::start().await;
    let ana = home.chat("ana");

    // Telegram sends the comment first.
    let forward = ana.compose("Your parcel is held.\n\nPay the fee today").forwarded_from("Courier");
    home.telegram.push([ana.compose("Is this real?").update(), forward.update()]);

    let asked = home.model.is_asked("Is this real?").await;
    let prompt = asked.last_user_text();
    assert!(prompt.contains("Courier") && !quotes(&asked, "Is this real?"), "{prompt}");
    assert!(quotes(&asked, "Your parcel is held.") && quotes(&asked, "Pay the fee today"), "{prompt}");
}

#[tokio::test]
async fn a_forwarded_command_is_quoted_and_not_obeyed() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    home.exchange(&ana, "My order is number 17", "Noted.").await;

    ana.sends(ana.compose("/new").forwarded_from("Courier"));

    let asked = home.model.is_asked("/new").await;
    assert!(quotes(&asked, "/new") && asked.mentions("number 17"));
}
