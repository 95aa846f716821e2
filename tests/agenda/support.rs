//! A site whose page a test sets, and the steps that all the tests and the benchmark take.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::{Router, http::Method, response::Html, routing::any};
use hometabs_testkit::{Asked, Chat, Home, Message, Reply, Value, apps::offline_chromium, json};

#[derive(Default)]
pub struct Served {
    pub page: String,
    pub posts: usize,
}

pub struct Site {
    pub url: String,
    served: Arc<Mutex<Served>>,
}

impl Site {
    pub async fn showing(page: &str) -> Self {
        let served = Arc::new(Mutex::new(Served { page: page.to_owned(), posts: 0 }));
        let shared = served.clone();
        let serve = move |method: Method| {
            let mut served = shared.lock().expect("no panic");
            served.posts += usize::from(method != Method::GET);
            std::future::ready(Html(format!("<!doctype html><title>Shop</title>{}", served.page)))
        };
        Self { url: host(Router::new().route("/kettle", any(serve))).await + "/kettle", served }
    }

    pub fn served(&self) -> MutexGuard<'_, Served> {
        self.served.lock().expect("no panic")
    }
}

/// Gives the origin.
pub async fn host(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.expect("a free port");
    let origin = format!("http://{}", listener.local_addr().expect("a bound socket"));
    tokio::spawn(axum::serve(listener, router).into_future());
    origin
}

/// Nothing if Chromium is not installed.
pub fn use_browser(home: &Home, browser: &str) -> Option<()> {
    let chromium = offline_chromium(&home.path("work"))?;
    home.aside.set_options(&["--chromium", chromium.to_str()?]);
    home.set("CHROME_COMMAND", chromium).set("HOMETABS_BROWSER", browser);
    Some(())
}

/// Sets the gateway's clock, and ends its poll, as a computer's waking does.
pub fn wake_at(home: &Home, time: u64) {
    home.set_clock(time);
    home.telegram.push([json!({"edited_message": {}})]);
}

pub async fn begin(home: &Home, chat: &Chat, request: &str) -> Asked {
    home.says_now(chat, request);
    home.model.is_asked(request).await
}

pub async fn next_card(chat: &Chat) -> Message {
    chat.hears_one("a card", |message| message.button("Approve").is_some()).await
}

/// Calls a tool, and presses this button on its card.
pub async fn call_and_tap(
    chat: &Chat,
    asked: &Asked,
    (tool, arguments): (&str, Value),
    button: &str,
) -> (Message, Asked) {
    asked.replies(Reply::call(tool, arguments));
    let card = next_card(chat).await;
    chat.taps_on(&card, button);
    (card, asked.follow_up().await)
}
