use hometabs_testkit::json;

use crate::{support::*, *};

#[tokio::test]
async fn on_chrome() {
    a_price_is_watched_without_the_model("chrome").await;
}

#[tokio::test]
async fn on_aside() {
    a_price_is_watched_without_the_model("aside").await;
}

fn offer(price: &str) -> String {
    format!(
        "<h1>Kettle</h1><details><summary>Offer</summary><p>Price: {price}</p></details><p>3 reviews</p>\
         <form method=post><button>Refresh</button></form>"
    )
}

async fn a_price_is_watched_without_the_model(browser: &str) {
    let (home, _) = before_a_clock_change();
    let Some(()) = use_browser(&home, browser) else { return };
    home.set("HOMETABS_APPROVAL", "off").launch().await;
    let (ana, site) = (home.chat("ana"), Site::showing(&offer("$249.00")).await);
    let watch = |control, limit, minutes| {
        json!({"url": site.url, "steps": [{"do": "click", "ref": control}], "from": "Price", "until": "below",
               "value": limit, "minutes": minutes, "ends": "2d", "then": "Buy one"})
    };

    let mut asked = begin(&home, &ana, &format!("Tell me when {} drops under 200", site.url)).await;
    for (arguments, reason) in [(watch("Refresh", 200, 5), "only reads"), (watch("Offer", 200, 1), "polite")] {
        asked = asked.calls("watch", arguments).await;
        assert!(asked.tool_result().is_error && asked.tool_result().text.contains(reason), "{:?}", asked.tool_result());
    }
    let (card, asked) = call_and_tap(&ana, &asked, ("watch", watch("Offer", 200, 5)), "Approve").await;
    assert_has(&card.text, &["under 200", &site.url, "click Offer", "$249.00", "Every 5 min until Mon", "Buy one"]);
    assert_has(&asked.tool_result().text, &["Watcher 1", "read as 249"]);
    let asked = asked.calls("tabs", json!({})).await;
    assert_has(&asked.tool_result().text, &["No tab is open"]);
    asked.answers("I am watching.");
    ana.hears("I am watching.").await;

    // From here on there is no CLI to start.
    let requests = home.model.request_count();
    home.set("CLAUDE_COMMAND", home.path("nowhere")).restart().await;
    check(&home).await;
    site.served().page = "<h1>Kettle</h1><label>Password <input type=password></label>".to_owned();
    check(&home).await;
    assert!(ana.hears("the login has lapsed").await.button("Sign in").is_some());
    site.served().page = offer("sold out");
    check(&home).await;
    ana.hears("changed shape").await;
    site.served().page = offer("<s>$249.00</s> $199.00");
    check(&home).await;
    ana.hears_one("a screenshot", |message| message.attachment.is_some()).await;
    let met = ana.hears_about(&["it has happened", "$199.00"]).await;
    assert_eq!((ana.count("🔔"), site.served().posts, home.model.request_count()), (3, 0, requests));

    home.set("CLAUDE_COMMAND", hometabs_testkit::home::paths::claude()).restart().await;
    assert_eq!(ana.taps_on(&met, "Act on it").answered().await, "Running.");
    assert_has(&ana.taps_on(&met, "Act on it").answered().await, &["no longer applies"]);
    assert_has(&home.model.is_asked("Buy one").await.last_user_text(), &[&site.url]);
}
