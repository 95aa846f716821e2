//! The answer as it is written, and `/verbose`.

use std::time::Duration;

use hometabs_testkit::home::API_KEY;
use hometabs_testkit::telegram::BOT_TOKEN;
use hometabs_testkit::wait::eventually;
use hometabs_testkit::{Asked, Fault, Home, Reply, json};

use crate::begin;

async fn step(asked: &Asked, title: &str) -> Asked {
    asked.calls("repl", json!({"title": title, "code": "1"})).await
}

#[tokio::test]
async fn a_flood_ban_on_the_third_edit_silences_the_chat_and_then_the_whole_reply_comes_once() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    // A slow start would show "Working…", and the first words would then be an edit of that.
    home.log.shows("worker ready").await;
    home.telegram.inject(Fault::Flood(40).on("editMessageText").after(2).once());
    let fragments = (0..300).map(|at| if at % 10 == 0 { format!("**{at}** ") } else { format!("{at} ") });
    begin(&home, &ana, "Count").await.replies(Reply::fragments(fragments, Duration::from_millis(100)));

    let first = ana.glimpses("0").await;
    assert!(first.formats("0", "bold"), "{first:?}");
    let reply = ana.hears("298 299").await;
    ana.sees_closed(&first).await;

    assert!((0..300).step_by(10).all(|number| reply.formats(&number.to_string(), "bold")));
    assert_eq!((reply.edits, ana.count("0 1 2"), ana.partials().len()), (0, 1, 3));
    assert!(home.telegram.calls().iter().all(|call| !call.early));
    assert!(ana.partials().windows(2).all(|pair| pair[1].at - pair[0].at >= Duration::from_secs(1)));
}

#[tokio::test]
async fn neither_first_words_nor_the_answer_wait_for_an_edit_that_hangs() {
    let home = Home::start_with(|home| home.set("HOMETABS_APPROVAL", "off")).await;
    let ana = home.chat("ana");
    let asked = step(&begin(&home, &ana, "Find a plumber").await, "Searching").await;
    ana.hears("Step 1").await;
    home.telegram.inject(Fault::Hang.on("editMessageText"));
    let asked = step(&asked, "Comparing").await;
    let hung = || home.telegram.calls().into_iter().find(|call| call.fault == Some(Fault::Hang));
    let hung = eventually("an edit", async || hung()).await;

    asked.replies(Reply::fragments(["Drip", " Ltd", " is", " near."], Duration::from_secs(1)));
    ana.glimpses("Drip").await;
    // An unanswered call is given up after 20 s.
    assert!(ana.hears("Drip Ltd is near.").await.at - hung.at < Duration::from_secs(19));
}

#[tokio::test]
async fn a_scheduled_run_shows_its_steps_and_words_and_leaves_messages_to_the_chat() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let asked = begin(&home, &ana, "Every morning").await;
    asked.replies(Reply::call("schedule", json!({"when": "0 9 1 1 *", "task": "Read the meter"})));
    ana.taps("Approve").await;
    asked.follow_up().await.answers("It is set.");
    ana.hears("It is set.").await;
    ana.says("/verbose 2");
    ana.says("/schedules");
    ana.taps("Run 1").await;
    let run = home.model.is_asked("a run of a schedule").await.calls("receipts", json!({})).await;
    run.replies(Reply::text("It reads 42").then_stall());
    let partial = ana.glimpses("It reads 42").await;
    assert!(partial.text.starts_with("Step 1: "), "{partial:?}");

    assert!(!home.exchange(&ana, "When is bin day?", "Tuesday.").await.mentions("a run of a schedule"));
    ana.taps_on(&partial, "Stop");
    run.is_abandoned().await;
}

#[tokio::test]
async fn a_partial_answer_shows_no_secret_and_no_markup_and_can_be_stopped() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    for (number, secret) in [API_KEY, BOT_TOKEN].into_iter().enumerate() {
        let (start, end) = secret.split_at(20);
        let fragments = [format!("Key {number} <b>is {start}"), format!("{end}, and so on")];
        let asked = begin(&home, &ana, "Tell me the key").await;
        asked.replies(Reply::fragments(fragments, Duration::from_millis(1500)).then_stall());

        let partial = ana.glimpses(&format!("Key {number} <b>is [secret], and so on")).await;
        assert!(ana.partials().iter().all(|partial| !partial.text.contains(&secret[..4])));
        ana.taps_on(&partial, "Stop");
        ana.hears("Stopped").await;
        ana.sees_closed(&partial).await;
    }
}

#[tokio::test]
async fn verbose_sets_how_much_shows_while_an_errand_runs() {
    let home = Home::start_with(|home| home.set("HOMETABS_APPROVAL", "off")).await;
    let ana = home.chat("ana");
    ana.says("/verbose 3");
    ana.hears("/verbose [0|1|2]").await;
    ana.says("/verbose");
    ana.taps("0 quiet").await;
    ana.hears("Verbose: 0").await;

    home.restart().await;
    let asked = begin(&home, &ana, "Find a plumber").await;
    let asked = step(&step(&asked, "Searching").await, "Comparing").await;
    asked.replies(Reply::text("Drip Ltd is near").then_stall());
    let status = ana.hears("Working").await;
    assert!(ana.partials().is_empty() && ana.versions().iter().all(|it| !it.text.contains("Step")));

    ana.says("/Verbose  2");
    let partial = ana.glimpses("Step 1: Searching\nStep 2: Comparing\n\nDrip Ltd is near").await;
    assert!(partial.id > status.id, "the answer begins below what has been said since");
    ana.sees_closed(&status).await;
    ana.says("/verbose 1");
    eventually("the list to go", async || ana.partials().pop().filter(|it| it.text.starts_with("Drip"))).await;
}

#[tokio::test]
async fn a_table_goes_as_a_rich_message_if_that_is_on_and_telegram_takes_it() {
    let home = Home::start_with(|home| home.set("HOMETABS_RICH_MESSAGES", "on")).await;
    let ana = home.chat("ana");
    let table = "|Item|Cost|\n|-|-|\n|Tea <3|12|";
    begin(&home, &ana, "List it").await.answers(table);
    assert!(ana.hears("Tea <3").await.html.unwrap().starts_with("<table>"));

    home.telegram.inject(Fault::BadRequest("RICH_MESSAGE_INVALID").on("sendRichMessage"));
    begin(&home, &ana, "Once more").await.answers(table);
    assert!(ana.hears("Tea <3").await.html.unwrap().starts_with("<pre>"));
}
