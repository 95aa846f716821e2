//! Plays both ends of an errand: the model, which calls tools, and the user, who answers the cards.

use std::path::{Path, PathBuf};

pub use hometabs_testkit::Said;
use hometabs_testkit::apps::offline_chromium;
use hometabs_testkit::home::paths::quoted;
use hometabs_testkit::{Asked, Chat, Home, Message, Reply, Value, json};

pub const APPROVE: &str = "Approve";
pub const DENY: &str = "Deny";
pub const BROWSE: &str = "Browse this site";
pub const CONFIRM_TOO: &str = "Confirm it too";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Browser {
    Chrome,
    Aside,
}

pub struct Agent {
    pub home: Home,
    pub ana: Chat,
    pub browser: Browser,
    /// The request to the model that awaits its next move.
    asked: Option<Asked>,
    errands: usize,
    newest_card: i64,
}

enum Event {
    Card(Message),
    Result(Said),
}

impl Agent {
    /// Nothing if Chromium is not installed.
    pub async fn start(browser: Browser) -> Option<Self> {
        Self::start_with(browser, offline_chromium, "").await
    }

    /// `program` writes the browser's command into a folder. `flags` are for it, as a shell reads them.
    pub async fn start_with(browser: Browser, program: fn(&Path) -> Option<PathBuf>, flags: &str) -> Option<Self> {
        let home = Home::prepare();
        let offline = quoted(program(&home.path("work"))?);
        // The HTTPS site signs its own certificate.
        let chromium =
            home.script("chromium", &format!("#!/bin/sh\nexec {offline} \"$@\" --ignore-certificate-errors {flags}\n"));
        home.aside.set_options(&["--chromium", chromium.to_str()?]);
        home.set("CHROME_COMMAND", chromium).set("HOMETABS_BROWSER", format!("{browser:?}")).launch().await;
        Some(Self { ana: home.chat("ana"), home, browser, asked: None, errands: 0, newest_card: 0 })
    }

    /// Ends the errand under way, and asks for the next.
    pub async fn begin(&mut self, request: &str) {
        self.finish().await;
        self.errands += 1;
        let request = format!("{request} (errand {})", self.errands);
        println!("\n# {request}");
        self.ana.says(&request);
        self.asked = Some(self.home.model.is_asked(&request).await);
    }

    /// Begins an errand in which the user names this address, and opens it.
    pub async fn begin_at(&mut self, url: &str) -> Said {
        self.begin(&format!("Have a look at {url}")).await;
        self.open(url).await
    }

    pub async fn finish(&mut self) {
        if let Some(asked) = self.asked.take() {
            let reply = format!("That was errand {}.", self.errands);
            asked.answers(&reply);
            self.ana.hears(&reply).await;
        }
    }

    /// For an errand that has been cut off.
    pub fn forget_errand(&mut self) {
        self.asked = None;
    }

    /// Must succeed with no card.
    pub async fn open(&mut self, url: &str) -> Said {
        self.freely("open", json!({ "url": url })).await
    }

    /// Must succeed with no card.
    pub async fn freely(&mut self, tool: &str, arguments: Value) -> Said {
        self.call(tool, arguments, |card| panic!("this should not ask: {}", card.text)).await.ok()
    }

    /// Each step is `[do, ref, text]`. Every card gets the same `button`.
    pub async fn act(&mut self, given: &[[&str; 3]], button: &'static str) -> Said {
        self.call("act", steps(given), |_| button).await
    }

    pub async fn call(&mut self, tool: &str, arguments: Value, choose: impl FnMut(&Message) -> &'static str) -> Said {
        self.send(tool, arguments);
        self.result(choose).await
    }

    /// Starts an `act` that must raise a card, and leaves the card waiting.
    pub async fn raise(&mut self, arguments: Value) -> Message {
        self.send("act", arguments);
        match self.next().await {
            Event::Card(card) => card,
            Event::Result(said) => panic!("no card came: {}", said.text),
        }
    }

    /// Calls a tool, and waits for nothing.
    pub fn send(&self, tool: &str, arguments: Value) {
        println!("> {tool} {arguments}");
        self.asked().replies(Reply::call(tool, arguments));
    }

    /// Waits for the call under way, and presses the chosen button of each further card.
    pub async fn result(&mut self, mut choose: impl FnMut(&Message) -> &'static str) -> Said {
        let mut cards = Vec::new();
        loop {
            match self.next().await {
                Event::Result(said) => return Said { cards, ..said },
                Event::Card(card) => {
                    self.tap(&card, choose(&card));
                    cards.push(card);
                }
            }
        }
    }

    /// Every tap is a double tap, whose second half must release nothing. It also spares the tests the chat's pacing.
    pub fn tap(&self, card: &Message, button: &str) {
        println!("[{button}]");
        self.ana.taps_on(card, button);
        self.ana.taps_on(card, button);
    }

    async fn next(&mut self) -> Event {
        let is_new_card = |message: &Message| message.id > self.newest_card && message.button(APPROVE).is_some();
        let asked = tokio::select! {
            biased;
            card = self.ana.sees("a card or a result", is_new_card) => {
                println!("{}\n", card.text);
                self.newest_card = card.id;
                return Event::Card(card);
            }
            asked = self.asked().follow_up() => asked,
        };
        let result = self.asked.insert(asked).tool_result();
        println!("{:.1500}\n", result.text);
        Event::Result(Said { text: result.text, failed: result.is_error, ..Said::default() })
    }

    fn asked(&self) -> &Asked {
        self.asked.as_ref().expect("an errand under way")
    }
}

/// The arguments of an `act`. Each step is `[do, ref, text]`, with "" for no ref.
pub fn steps(steps: &[[&str; 3]]) -> Value {
    let steps = steps.iter().map(|[verb, target, text]| json!({ "do": verb, "ref": target, "text": text }));
    json!({ "steps": steps.collect::<Value>() })
}

pub fn with_intent(given: &[[&str; 3]], intent: &str) -> Value {
    json!({ "steps": steps(given)["steps"], "intent": intent })
}

/// A user who wants the errand done with the fewest taps.
pub fn generously(card: &Message) -> &'static str {
    [BROWSE, CONFIRM_TOO].into_iter().find(|grant| card.button(grant).is_some()).unwrap_or(APPROVE)
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &[&str]) {
    wanted.iter().for_each(|words| assert!(text.contains(words), "no {words:?} in:\n{text}"));
}
