//! Project folders, the terminal hook, the local page and `/monitor`.

// Seatbelt's profile has never been run.
#[cfg(target_os = "linux")]
mod fence;
mod monitor;
mod page;
mod terminal;
mod work;

use std::{fs, process::Command};

use hometabs_testkit::{Asked, Chat, Home, Message, Reply, Value, json, model::ToolResult};

/// A home with a small repository whose test fails, and no gateway yet.
fn with_shop() -> Home {
    let home = Home::prepare();
    home.write("user/code/shop/total.sh", "total() {\n  echo $(($1 - $2))\n}\n")
        .write(
            "user/code/shop/test.sh",
            ". ./total.sh\n[ \"$(total 2 3)\" = 5 ] && echo passed || { echo FAILED; exit 1; }\n",
        )
        .set("HOMETABS_PROJECTS", "~/code/shop");
    let mut git = Command::new("git");
    git.args(["init", "--quiet"]).env("HOME", home.path("user")).current_dir(home.path("user/code/shop"));
    assert!(git.status().is_ok_and(|status| status.success()));
    home
}

fn read(home: &Home, relative: &str) -> Option<String> {
    fs::read_to_string(home.path(relative)).ok()
}

async fn next_card(chat: &Chat) -> Message {
    chat.hears_one("a card", |message| message.button("Approve").is_some()).await
}

/// Has the model call a tool, and presses a button on its card.
async fn decide(chat: &Chat, asked: &Asked, tool: &str, input: Value, button: &str) -> (Message, Asked) {
    asked.replies(Reply::call(tool, input));
    let card = next_card(chat).await;
    chat.taps_on(&card, button);
    (card, asked.follow_up().await)
}

/// An errand in the shop, for which the user has approved all.
struct Trusted(Asked);

impl Trusted {
    async fn begin(home: &Home, chat: &Chat) -> Self {
        chat.says("/project shop");
        chat.says("Get to work");
        let asked = home.model.is_asked("Get to work").await;
        Self(decide(chat, &asked, "Bash", json!({"command": "true"}), "Approve all").await.1)
    }

    async fn call(&mut self, tool: &str, input: Value) -> ToolResult {
        self.0 = self.0.calls(tool, input).await;
        self.0.tool_result()
    }

    async fn run(&mut self, command: &str) -> ToolResult {
        self.call("Bash", json!({"command": command})).await
    }
}
