use hometabs_testkit::{Home, json};

use crate::answers;

#[tokio::test]
async fn notes_page_are_searched_and_go_only_after_a_tap() {
    let home = Home::start_with(|home| home.allow(&["ana", "ben"])).await;
    let (ana, ben) = (home.chat("ana"), home.chat("ben"));
    for number in 1..=11 {
        answers(&ana, &format!("/note Счёт <{number}>"), &["Noted"]).await;
    }
    let first = answers(&ana, "/search СЧЕТ", &["<11>", "<2>"]).await;
    home.restart().await;

    ana.taps_on(&first, "Next");
    let second = ana.hears("11. ").await;
    assert!(second.id == first.id && second.text.contains("<1>") && second.button("Next").is_none());
    let others = answers(&ben, "/notes", &["No notes"]).await;
    assert!(ben.taps_data(&others, "list:notes:0:0:1:show").answered().await.contains("no longer"));
    ana.taps_on(&second, "11");
    ana.taps("Delete").await;
    ana.hears("Deleted 1 note").await;
    answers(&ana, "/search", &["Form: /search <words>", "Example"]).await;

    ana.taps_on(&answers(&ana, "/clearnotes", &["Delete 10 notes"]).await, "Keep");
    ana.hears("kept").await;
    let question = answers(&ana, "/clearnotes", &["Delete 10 notes"]).await;
    // In one poll, so that the search must see a note that is not yet committed.
    home.telegram.push(["/note A later one", "/search later"].map(|text| ana.compose(text).update()));
    ana.hears_about(&["newest first", "A later one"]).await;
    ana.taps_on(&question, "Delete all");
    ana.hears("Deleted 10 notes").await;
    assert!(!answers(&ana, "/notes", &["A later one"]).await.text.contains("Счёт"));
    assert_eq!(home.model.request_count(), 0);
}

#[tokio::test]
async fn the_rest_of_a_long_paste_is_no_errand_and_long_notes_reach_the_model() {
    let home = Home::start().await;
    let ana = home.chat("ana");
    let long = "請".repeat(4000);
    let parts = [&format!("/note {long}"), &long, "Pay the plumber", &format!("/remind 5m {long}"), "Pay the vet"];
    home.telegram.push(parts.map(|text| ana.compose(text).update()));
    ana.hears_about(&["Noted", "Pay the plumber"]).await;
    ana.hears("rest of your long command").await;

    ana.says("What did I note?");
    let asked = home.model.is_asked("What did I note?").await;
    assert!(!asked.mentions("Pay the"));
    let found = asked.calls("notes", json!({})).await.tool_result().text;
    assert!(found.contains("> Pay the plumber") && found.contains(&long) && found.contains("Older notes match"));
}
