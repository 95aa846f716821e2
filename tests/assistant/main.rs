//! Memory, notes, spending, topics, earlier requests and personas, with the real gateway, worker and CLI.

mod errand_options;
mod history;
mod memory;
mod notes;
mod spending;

use hometabs_testkit::{Chat, Message};

/// Sends a command and waits for the answer that has all of `words`.
async fn answers(chat: &Chat, command: &str, words: &[&str]) -> Message {
    chat.says(command);
    chat.hears_about(words).await
}
