//! A site behind a login: a scheduled run signs in and fetches a statement, and a watcher then lives on that session.

use std::sync::{Arc, Mutex};

use axum::{
    Router,
    extract::{Path, State},
    http::{HeaderMap, Method, StatusCode, header},
    response::{Html, IntoResponse, Redirect, Response},
    routing::any,
};
use hometabs_testkit::{Chat, Message, Reply, Value, json};

use crate::{support::*, *};

const CODE: &str = "481516";
const STATEMENT: &str = "date,amount\n1 March,12";
const FULL: &str = "<h2>Advisers</h2>No slots";

type Shared = Arc<Mutex<Bank>>;

#[derive(Default)]
struct Bank {
    lapsed: bool,
    status: StatusCode,
    slots: &'static str,
}

async fn serve(
    State(bank): State<Shared>,
    Path(page): Path<String>,
    method: Method,
    headers: HeaderMap,
    body: String,
) -> Response {
    let bank = bank.lock().expect("no panic");
    let form = |inside| format!("<form method=post>{inside}</form>");
    let html = match &*page {
        "door" if body.contains(CODE) => {
            return ([(header::SET_COOKIE, "signed=in; HttpOnly")], Redirect::to("/account")).into_response();
        }
        "door" if method == Method::POST => {
            form("<label>Code <input name=otp autocomplete=one-time-code></label><button>Continue</button>")
        }
        "door" => form("<label>Password <input type=password name=password></label><button>Sign in</button>"),
        _ if bank.lapsed || !headers.contains_key(header::COOKIE) => {
            "<a href=/door>Sign in</a><h2>Advisers</h2>They are for our customers".to_owned()
        }
        "march.csv" => return ([(header::CONTENT_DISPOSITION, "attachment")], STATEMENT).into_response(),
        _ if method == Method::POST => return (bank.status, Html(bank.slots)).into_response(),
        _ => format!("<a href=/march.csv>March</a>{}", form("<button>Show times</button>")),
    };
    Html(html).into_response()
}

fn click(name: &str) -> Value {
    json!({"steps": [{"do": "click", "ref": name}]})
}

#[tokio::test]
async fn a_statement_is_fetched_on_the_first_and_a_slot_is_watched_for() {
    let (home, _) = before_a_clock_change();
    let Some(()) = use_browser(&home, "chrome") else { return };
    home.launch().await;
    let bank = Arc::new(Mutex::new(Bank { slots: FULL, ..Bank::default() }));
    let url = host(Router::new().route("/{page}", any(serve)).with_state(bank.clone())).await + "/account";
    let ana = home.chat("ana");
    fetch_the_statement(&home, &ana, &url).await;
    watch_for_a_slot(&home, &ana, &url, &bank).await;
}

async fn fetch_the_statement(home: &Home, ana: &Chat, url: &str) {
    let asked = begin(home, ana, "Every 1st at 9").await;
    let schedule = json!({"when": "0 9 1 * *", "task": "Fetch my statement", "sites": [url]});
    let (card, asked) = call_and_tap(ana, &asked, ("schedule", schedule), "Approve").await;
    assert_has(&card.text, &["1 Apr, 09:00", "1 May, 09:00", "1 Jun, 09:00"]);
    asked.answers("It is set.");
    ana.hears("It is set.").await;

    wake_at(home, home.clock() + 25 * 24 * HOUR);
    let sign_in = async |request| {
        let run = home.model.is_asked(request).await;
        let run = run.calls("open", json!({"url": url})).await.calls("act", click("Sign in")).await;
        let steps = json!([{"do": "type", "ref": "Password", "text": "tide-pool"}, {"do": "click", "ref": "Sign in"}]);
        let run = run.calls("act", json!({"steps": steps})).await;
        run.replies(Reply::call("enter_code", json!({"ref": "Code"})));
        ana.hears_one("a request for a code", |it| it.text.contains("one-time code") && it.button("Cancel").is_some())
            .await;
        run
    };
    sign_in("Fetch my statement").await;
    for _ in 0..3 {
        wake_at(home, home.clock() + 4 * MINUTE);
        home.status().await;
    }
    ana.taps_on(&ana.hears("No one-time code came").await, "Try again");
    let run = sign_in("asked to continue").await;
    begin(home, ana, "When is bin day?").await.answers("Tuesday.");
    ana.hears("Tuesday.").await;
    home.says_now(ana, &format!("{CODE} is your code"));
    let run = run.follow_up().await.calls("act", click("Continue")).await;
    assert_has(&run.tool_result().text, &["March"]);

    run.replies(Reply::call("hand_over", json!({"reason": "Is this the account?"})));
    ana.taps_on(&ana.hears("The page is yours").await, "Done");
    run.follow_up().await.calls("act", click("March")).await.answers("Here it is.");
    let is_statement = |file: &Message| file.attachment.as_ref().is_some_and(|it| it.name == "march.csv");
    let sent = ana.hears_one("the statement", is_statement).await;
    assert_eq!(sent.attachment.expect("a file").bytes, STATEMENT.as_bytes());
    ana.hears("Here it is.").await;
    assert!(home.model.requests().iter().all(|request| !request.mentions(CODE)));
}

async fn watch_for_a_slot(home: &Home, ana: &Chat, url: &str, bank: &Shared) {
    let show = |status, slots| *bank.lock().expect("no panic") = Bank { lapsed: false, status, slots };
    let mut watch = click("Show times");
    let condition = [("url", url), ("from", "Advisers"), ("until", "disappears"), ("value", "No slots")];
    condition.into_iter().chain([("then", "Take the first")]).for_each(|(name, value)| watch[name] = value.into());
    watch["minutes"] = 5.into();

    // The times come only after a POST, for which the checks need the user's grant.
    let asked = begin(home, ana, &format!("Tell me when {url} has a slot")).await.calls("watch", watch.clone()).await;
    assert_has(&asked.tool_result().text, &["No watcher", "Browse this site"]);
    let asked = asked.calls("open", json!({"url": url})).await;
    let (_, asked) = call_and_tap(ana, &asked, ("act", click("Show times")), "Browse this site").await;
    let (card, asked) = call_and_tap(ana, &asked, ("watch", watch), "Approve").await;
    assert_has(&card.text, &["Grant", "No slots"]);
    asked.answers("I am watching.");
    ana.hears("I am watching.").await;
    show(StatusCode::SERVICE_UNAVAILABLE, "<h2>Advisers</h2>Please come back later");
    check(home).await;
    home.log.shows("watcher checked: Unreadable").await;

    bank.lock().expect("no panic").lapsed = true;
    check(home).await;
    let lapsed = ana.hears("the login has lapsed").await;
    ana.taps_on(&lapsed, "Sign in");
    assert_has(&ana.taps_on(&lapsed, "Sign in").answered().await, &["no longer applies"]);
    home.model.is_asked("Sign in again").await.answers("I could not.");
    ana.hears("I could not.").await;
    check(home).await;
    ana.hears("the login has lapsed").await;

    show(StatusCode::OK, "<h2>Our people</h2>No slots");
    check(home).await;
    ana.taps_on(&ana.hears("changed shape").await, "Set it up again");
    let asked = home.model.is_asked("Set up a new one").await;
    assert_has(&asked.last_user_text(), &[url, "click Show times", "Every 5 min", "Take the first"]);
    asked.answers("It will do as it is.");
    ana.hears("It will do as it is.").await;

    show(StatusCode::OK, "<h2>Advisers</h2>Monday 9:30");
    check(home).await;
    let met = ana.hears_about(&["it has happened", "Monday 9:30"]).await;
    assert_eq!(ana.taps_on(&met, "Keep watching").answered().await, "Resumed.");
    for slots in ["<h2>Advisers</h2>Monday 9:30", FULL, "<h2>Advisers</h2>Friday 14:00"] {
        show(StatusCode::OK, slots);
        check(home).await;
    }
    ana.hears_about(&["it has happened", "Friday 14:00"]).await;
    assert_eq!(ana.count("it has happened"), 2);
}
