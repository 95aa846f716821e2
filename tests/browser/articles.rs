//! An article's main text, and a video's transcript. The video's page is built from YouTube's public format.

use std::collections::HashMap;

use axum::{Router, extract::Query, response::Html, routing::get};
use hometabs_testkit::json;

use crate::{driver::Driver, site::Site};

type Parameters = Query<HashMap<String, String>>;

crate::on_both_browsers!(links_are_read_for_their_text);

async fn links_are_read_for_their_text(browser: &Driver, site: &Site) {
    let read = async |path: &str| browser.call("open", json!({ "url": site.url(path), "article": true })).await.ok();
    let article = read("article").await;
    assert_eq!(
        article.text.lines().skip(1).collect::<Vec<_>>(),
        [
            "# The last ferry",
            "The ferry has crossed the sound for ninety years, and the council has now voted to end it in May.",
            "# What comes next",
            "A bridge is to open in the autumn, which leaves the islanders a summer without any crossing at all.",
            "| Year | Passengers |",
            "| 2026 | 41,000 |",
            "# the timetable",
            "The captain paid for the farewell party with his own card, •••• 1111, and made no speech.",
            "A correction: it has been eighty-nine years so far.",
        ]
    );
    browser.call("look", json!({ "article": true, "find": "mattress" })).await.ok().has("Nothing matches");
    read("links").await.has("link \"");

    read("watch?v=silent").await.has("All about } and \"silent\"").has("has no captions");
    let guarded = read("watch?v=guarded").await.has("(00:00) guarded de 0 guarded de 1").has("Page 1 of 2");
    assert!(guarded.text.len() < 32_000);
    browser.call("look", json!({ "article": true, "page": 2 })).await.ok().has("(01:").has("guarded de 2999");
    browser.look("Subtitles").await.lacks("pressed");
    browser.act(&[["click", "Next video", ""]]).await;
    browser.call("look", json!({ "article": true, "find": "en 2999" })).await.ok().has("open en 2999").lacks("en 7 ");
}

pub fn routes<State: Clone + Send + Sync + 'static>() -> Router<State> {
    Router::new().route("/watch", get(watch)).route("/api/timedtext", get(captions))
}

async fn watch(Query(query): Parameters) -> Html<String> {
    let video = &query["v"];
    let track = |language, kind| {
        let address = format!("/api/timedtext?v={video}&lang={language}&kind={kind}");
        json!({ "baseUrl": address, "languageCode": language, "kind": kind })
    };
    let description = format!("All about }} and \"{video}\"");
    let details = json!({ "videoId": video, "title": "Ferries", "author": "Harbour", "shortDescription": description });
    let mut data = json!({ "videoDetails": details });
    if video != "silent" {
        let tracks = [track("de", ""), track("en", "asr"), track("en", "")];
        data["captions"] = json!({ "playerCaptionsTracklistRenderer": { "captionTracks": tracks } });
    }
    Html(include_str!("pages/watch.html").replace("PLAYER_DATA", &data.to_string()))
}

/// Like YouTube, it answers a request that lacks the player's token with 200 and nothing.
async fn captions(Query(query): Parameters) -> String {
    if query["fmt"] != "json3" || (query["v"] == "guarded" && !query.contains_key("pot")) {
        return String::new();
    }
    let words = format!("{} {}{}", query["v"], query["lang"], query["kind"]);
    let event = |at| json!({ "tStartMs": at * 2000, "segs": [{ "utf8": words }, { "utf8": format!("\n{at}") }] });
    json!({ "events": Vec::from_iter([json!({ "tStartMs": 0 })].into_iter().chain((0..3000).map(event))) }).to_string()
}
