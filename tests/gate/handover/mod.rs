//! One-time codes, the hand-over, `/browser`, `/screenshot` and `hometabs login`.

mod codes;
mod login;
mod over;

use std::path::Path;

use hometabs_testkit::wait::eventually;
use hometabs_testkit::{Chat, Message};

use crate::agent::Agent;

crate::on_both_browsers!(by_hand);

async fn by_hand(agent: &mut Agent) {
    codes::cases(agent).await;
    over::cases(agent).await;
}

/// A hand-over's one message, as it was last seen.
pub struct Board {
    ana: Chat,
    pub message: Message,
    name: String,
}

impl Board {
    pub async fn comes(agent: &Agent) -> Self {
        let message = agent.ana.hears("The page is yours").await;
        let board = Self { ana: agent.ana.clone(), name: format!("{:?}-{}", agent.browser, message.id), message };
        board.keep();
        board
    }

    pub async fn reply(&mut self, words: &str) {
        self.ana.says(words);
        self.changes().await;
    }

    /// By its exact label.
    pub async fn press(&mut self, label: &str) {
        self.shows(|message| message.buttons.iter().any(|button| button.label == label)).await;
        let button = self.message.buttons.iter().find(|button| button.label == label);
        self.ana.taps_data(&self.message, button.and_then(|button| button.data.as_ref()).expect("its data"));
        self.changes().await;
    }

    pub async fn says(&mut self, words: &str) {
        self.shows(|message| message.text.contains(words)).await;
    }

    pub async fn done(&self) {
        self.ana.taps_on(&self.message, "Done");
        self.ana.sees_closed(&self.message).await;
    }

    async fn changes(&mut self) {
        let edits = self.message.edits;
        self.shows(|message| message.edits > edits).await;
    }

    async fn shows(&mut self, wanted: impl Fn(&Message) -> bool) {
        self.message = self.ana.sees("the hand-over to change", |now| now.id == self.message.id && wanted(now)).await;
        self.keep();
    }

    /// For a person to look at, in target/tmp.
    fn keep(&self) {
        let picture = self.message.attachment.as_ref().filter(|file| file.is_photo).expect("a photo");
        let name = format!("hand-over-{}-{:02}.jpg", self.name, self.message.edits);
        std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), &picture.bytes).expect("a writable folder");
        println!("{}\n", self.message);
    }
}

/// For a person to look at, in target/tmp: each message as HTML, with its picture and buttons, at a phone's width.
pub fn keep_chat(agent: &Agent) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mut page = "<meta charset=utf-8><body style='columns:320px;column-fill:auto;height:900px;font:16px sans-serif;background:#cdd'>".to_owned();
    for message in agent.ana.versions().iter().filter(|message| message.edits == 0) {
        page +=
            "<p style='background:white;padding:8px;white-space:pre-wrap;overflow-wrap:anywhere;break-inside:avoid'>";
        if let Some(picture) = message.attachment.as_ref().filter(|file| file.is_photo) {
            let name = format!("chat-{:?}-{}.jpg", agent.browser, message.id);
            std::fs::write(folder.join(&name), &picture.bytes).expect("a writable folder");
            page += &format!("<img src={name} width=100%>");
        }
        page += &format!("{}\n", message.html.as_ref().unwrap_or(&message.text));
        page.extend(message.buttons.iter().map(|button| format!("<button>{}</button> ", button.label)));
    }
    std::fs::write(folder.join(format!("chat-{:?}.html", agent.browser)), page).expect("a writable folder");
}

/// Chrome's own profile is the browser's business, and is left out.
pub async fn assert_nowhere(agent: &Agent, secret: &str) {
    let has = |message: &Message| message.text.contains(secret);
    eventually("the user's message to go", async || (!agent.ana.own_messages().iter().any(has)).then_some(())).await;
    assert!(!agent.ana.versions().iter().any(has), "the bot has said {secret}");
    assert!(!agent.home.log.text().contains(secret), "{secret} is in the log");
    assert!(!agent.home.model.requests().iter().any(|request| request.mentions(secret)), "the model has {secret}");
    let mut waiting = vec![agent.home.path("state")];
    while let Some(path) = waiting.pop() {
        let inside = std::fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path());
        waiting.extend(inside.filter(|path| !path.ends_with("chrome")));
        let bytes = if path.is_file() { std::fs::read(&path).unwrap_or_default() } else { Vec::new() };
        assert!(!String::from_utf8_lossy(&bytes).contains(secret), "{secret} is in {}", path.display());
    }
}
