use hometabs_testkit::Home;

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
