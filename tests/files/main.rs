//! Files from the chat to the folder and to sites, and back.

mod incoming;

use std::path::PathBuf;

use hometabs_testkit::{Chat, Home};

fn folder(home: &Home, chat: &Chat) -> PathBuf {
    home.path(&format!("state/chats/{}/files", chat.id))
}
