//! The page in the user's hands: no card, no model, and nothing that they type kept.

use hometabs_testkit::{Fault, json};

use super::{Board, assert_nowhere};
use crate::agent::{Agent, Browser, DENY, steps};
use crate::site::Site;

pub async fn cases(agent: &mut Agent) {
    let site = Site::of_pages().await;
    the_model_hands_a_form_over(agent, &site).await;
    the_user_takes_the_page_in_an_errand(agent, &site).await;
    the_user_opens_a_page_with_no_model(agent, &site).await;
}

async fn asks_for_a_screenshot(agent: &Agent) {
    agent.ana.says("/screenshot");
    agent.ana.hears_about(&["Now at", "/seats"]).await;
    agent.ana.hears_one("its picture", |message| message.attachment.is_some() && message.text.is_empty()).await;
}

async fn the_model_hands_a_form_over(agent: &mut Agent, site: &Site) {
    agent.begin_at(&site.url("seats")).await;
    agent.send("hand_over", json!({ "reason": "Pick a <b>seat</b>" }));
    let mut board = Board::comes(agent).await;
    assert!(board.message.formats("Pick a <b>seat</b>", "code"));
    board.reply("hunter2-by-mistake").await;
    board.says("did not understand").await;
    board.press("1").await;
    board.says("typed into “First pet”").await;
    board.reply("Rosebud").await;
    board.reply("2").await;
    board.press("Vegan").await;
    asks_for_a_screenshot(agent).await;
    // The button in the other site's frame, then a seat that is only drawn.
    board.reply("6").await;
    board.press("Zoom").await;
    board.press("F1").await;
    board.says("to tap its middle").await;
    board.press("D1").await;
    board.done().await;
    let said = agent.result(|card| panic!("the user's own input asks: {card}")).await.ok();
    said.has("The user is done").has("= (hidden)").has("= \"Vegan\"");
    assert_eq!(agent.ana.taps_on(&board.message, "Enter").answered().await, "That button no longer applies.");

    // The agent's own steps ask again, and the page can be seen while they do.
    let card = agent.raise(steps(&[["click", "Pay now", ""]])).await;
    asks_for_a_screenshot(agent).await;
    agent.ana.says("/browser");
    agent.ana.hears("Answer that first").await;
    agent.tap(&card, DENY);
    assert!(agent.result(|_| DENY).await.failed);
    assert_eq!(site.posts(), [""; 0]);
}

async fn the_user_takes_the_page_in_an_errand(agent: &mut Agent, site: &Site) {
    agent.ana.says("/browser");
    let mut board = Board::comes(agent).await;
    agent.send("act", steps(&[["click", "Pay now", ""]]));
    board.press("3").await;
    board.says("Book this seat?").await;
    board.press("OK").await;
    site.received(&["pet=Rosebud&meal=Vegan&seat=window&tile=human"]).await;
    agent.ana.says("Done");
    assert!(
        agent
            .result(|card| panic!("a stale step asks: {card}"))
            .await
            .has("nothing of this call")
            .has("Received")
            .failed
    );
    agent.finish().await;
    assert_nowhere(agent, "Rosebud").await;
    assert_nowhere(agent, "hunter2").await;
}

async fn the_user_opens_a_page_with_no_model(agent: &mut Agent, site: &Site) {
    let requests = agent.home.model.requests().len();
    agent.ana.says("/browser file:///nowhere");
    agent.ana.hears("Only http and https").await;
    agent.ana.says(&format!("/browser {}", site.url("seats")));
    let mut board = Board::comes(agent).await;
    board.reply("G3").await;
    agent.ana.says("drag E4 to H4");
    site.is_asked_for("dragged").await;
    board.press("↓").await;
    site.is_asked_for("scrolled").await;
    board.done().await;
    agent
        .ana
        .hears_one("the download", |message| message.attachment.as_ref().is_some_and(|file| file.name == "ticket.txt"))
        .await;
    asks_for_a_screenshot(agent).await;
    assert_eq!(agent.home.model.requests().len(), requests);
    agent.begin("And now?").await;
    agent.freely("look", json!({})).await.has("Choose a seat");
}

#[tokio::test]
async fn in_a_group_the_page_is_one_persons_and_a_crash_leaves_no_picture() {
    let Some(mut agent) = Agent::start(Browser::Chrome).await else { return };
    agent.home.allow(&["ana", "ben"]).set("ALLOWED_CHAT_IDS", "-100").restart().await;
    let [ana, ben] = ["ana", "ben"].map(|member| agent.home.telegram.group(-100, member));
    agent.ana = ana.clone();
    let site = Site::of_pages().await;
    ana.says("/screenshot");
    ana.hears("No page is open").await;
    agent.home.telegram.inject(Fault::BadRequest("not enough rights to send photos").on("sendPhoto").once());
    ana.says(&format!("/browser {}", site.url("seats")));
    ana.hears("did not take its picture").await;

    ana.says("/browser");
    let mut board = Board::comes(&agent).await;
    assert!(ben.taps_on(&board.message, "Done").answered().await.contains("Only the person"));
    ben.says("3");
    ana.hears("Queued").await;
    board.reply("1").await;
    board.says("typed into").await;

    agent.home.kill().await;
    ana.says("Rosebud");
    agent.home.launch().await;
    ana.hears("no longer waiting").await;
    ana.sees_closed(&board.message).await;
    assert_nowhere(&agent, "Rosebud").await;
    assert_eq!(site.posts(), [""; 0]);
}
