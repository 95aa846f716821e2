//! Handing a queued message to the running errand, and editing one.

use hometabs_testkit::apps::offline_chromium;
use hometabs_testkit::wait::eventually;
use hometabs_testkit::{Chat, Home, Message, Reply, json};

use crate::begin;

const ADD: &str = "Add to the current errand";

async fn add(chat: &Chat, words: &str) -> Message {
    chat.says(words);
    let notice = chat.hears("Queued").await;
    assert!(chat.taps_on(&notice, ADD).answered().await.contains("Added"));
    notice
}

#[tokio::test]
async fn a_correction_reaches_the_model_at_once_or_after_the_step_that_has_begun() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let thinking = begin(&home, &ana, "Order the usual").await;
    add(&ana, "no milk").await;
    let asked = home.model.is_asked("no milk").await;
    assert!(asked.mentions("Order the usual"));
    thinking.is_abandoned().await;

    asked.replies(Reply::call("repl", json!({"title": "Ordering", "code": "console.log(6 * 7, 'ordered')"})));
    let card = ana.hears_one("a card", |message| message.button("Approve").is_some()).await;
    add(&ana, "and tell me the total").await;
    ana.taps_on(&card, "Approve");
    let asked = home.model.is_asked("tell me the total").await;
    assert!(asked.history_text().contains("42 ordered"));
    asked.answers("It comes to 42.");
    ana.hears("It comes to 42.").await;

    let history = home.exchange(&ana, "Thanks", "Any time.").await.history_text();
    assert_eq!((history.matches("no milk").count(), history.matches("tell me the total").count()), (1, 1));
    assert_eq!((home.aside.calls().len(), ana.count("unknown")), (1, 0));
}

#[tokio::test]
async fn a_correction_is_read_once_when_the_errand_ends_as_the_button_is_pressed() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    home.model.respond(|request| request.last_user_text().contains("Change").then(|| Reply::text("Noted.")));
    // From a press that is well ahead of the answer to one that is well behind it.
    for (round, lead) in [-40_i64, -8, -3, 0, 3, 40].into_iter().enumerate() {
        let asked = begin(&home, &ana, &format!("Errand {round}")).await;
        ana.says(&format!("Change {round}"));
        let notice = ana.hears("Queued").await;
        let after = |millis: i64| tokio::time::sleep(std::time::Duration::from_millis(millis.max(0).unsigned_abs()));
        let press = async {
            after(lead).await;
            ana.taps_on(&notice, ADD).answered().await
        };
        let answer = async {
            after(-lead).await;
            asked.answers("Done.");
        };
        tokio::join!(press, answer);
        ana.hears("Noted.").await;
    }
    let history = home.exchange(&ana, "Thanks", "Any time.").await.history_text();
    assert!((0..6).all(|round| history.matches(&format!("Change {round}")).count() == 1), "{history}");
}

#[tokio::test]
async fn editing_a_queued_message_changes_it() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let (running, queued) = (ana.compose("Find a plumber"), ana.compose("When is gin day?"));
    ana.sends(running.clone());
    let plumber = home.model.is_asked("Find a plumber").await;
    ana.sends(queued.clone());
    ana.edits(&queued, "/new");
    ana.edits(&queued, "When is bin day?");
    ana.hears("Changed to “When is bin day?”").await;
    home.telegram.store_file("list", "milk");
    let document = json!({"file_id": "list", "file_name": "list.txt", "file_size": 4});
    let file = ana.compose("").with("document", document).with("caption", "Print it".into());
    ana.sends(file.clone());
    assert!(ana.hears("2 requests are waiting").await.buttons.is_empty(), "a file cannot be added to an errand");
    eventually("the file", async || {
        home.path(&format!("state/chats/{}/files/list.txt", ana.id)).exists().then_some(())
    })
    .await;
    ana.edits(&file, "Order it");
    ana.hears("Changed to “Order it”").await;
    ana.edits(&running, "Find a roofer");
    ana.hears("can't change that request").await;

    plumber.answers("Drip Ltd.");
    let asked = home.model.is_asked("When is bin day?").await;
    assert!(!asked.mentions("gin day") && !asked.mentions("roofer"));
    asked.answers("Tuesday.");
    let asked = home.model.is_asked("Order it").await;
    assert!(asked.mentions("list.txt") && !asked.mentions("Print it"));
}

#[tokio::test]
async fn an_address_in_a_correction_is_one_that_the_user_gave() {
    let home = Home::prepare();
    let Some(chromium) = offline_chromium(&home.path("work")) else { return };
    home.set("CHROME_COMMAND", chromium).set("HOMETABS_BROWSER", "chrome").launch().await;
    let ana = home.chat("ana");
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(async || "Toner is low")).into_future());

    // A private host asks unless the user has named it.
    begin(&home, &ana, "Check the printer").await.replies(Reply::call("open", json!({"url": url})));
    ana.taps("Deny").await;
    home.model.is_asked_one("after the denial", |it| it.steps() == 1).await.answers("Not allowed.");
    ana.hears("Not allowed.").await;

    begin(&home, &ana, "Check it again").await;
    add(&ana, &format!("It is at {url}")).await;
    let opened = home.model.is_asked("It is at").await.calls("open", json!({"url": url})).await;
    assert!(opened.tool_result().text.contains("Toner is low"));
}
