//! The API charges a tenth for the part of a request that begins as an earlier one did.

use base64::{Engine, prelude::BASE64_STANDARD};
use hometabs_testkit::{Home, json, samples};

use crate::support::start_errand;

#[tokio::test]
async fn each_request_begins_with_the_whole_of_the_one_before() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let picture = BASE64_STANDARD.decode(samples::picture(40, 30)).unwrap();
    ana.sends(ana.compose_file("document", "bill.png", picture, "Pay this"));
    let asked = home.model.is_asked("Pay this").await.calls("read_file", json!({"name": "bill.png"})).await;
    assert_eq!(asked.tool_result().images, 1);
    asked.calls("Skill", json!({"skill": "hometabs:sign-in"})).await.answers("Paid.");
    ana.hears("Paid.").await;
    home.exchange(&ana, "When is bin day?", "Tuesday.").await;
    home.restart().await;
    start_errand(&home, &ana, "Find a plumber").await;
    ana.says("/stop");
    ana.hears_about(&["stopped"]).await;
    home.exchange(&ana, "And the glass?", "Friday.").await;

    let prompts: Vec<_> = home.model.requests().iter().map(|request| request.prompt()).collect();
    assert_eq!(prompts.len(), 6);
    for pair in prompts.windows(2) {
        assert!(pair[0].len() < pair[1].len());
        pair[0].iter().zip(&pair[1]).for_each(|(earlier, later)| assert_eq!(earlier, later));
    }

    ana.says("/new");
    let afresh = start_errand(&home, &ana, "Hello").await;
    assert!(!afresh.mentions("plumber"));
    let before_messages = |prompt: &[String]| prompt.split(|block| block.starts_with("user")).next().unwrap().to_vec();
    assert_eq!(before_messages(&afresh.prompt()), before_messages(&prompts[0]));
}
