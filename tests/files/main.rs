//! Files from the chat to the folder and to sites, and back.

#[allow(dead_code, reason = "the gate's tests use the rest")]
#[path = "../gate/agent.rs"]
mod agent;
mod downloads;
mod incoming;
mod kept;
mod site;
mod uploads;

use std::path::PathBuf;

use hometabs_testkit::{Chat, Home};

use self::agent::{Agent, Browser};

macro_rules! on {
    ($($test:ident: $browser:ident $cases:ident),*) => {$(
        #[tokio::test]
        async fn $test() {
            let Some(mut agent) = Agent::start(Browser::$browser).await else { return };
            $cases::cases(&mut agent).await;
        }
    )*};
}
on!(chrome_downloads: Chrome downloads, aside_downloads: Aside downloads);
on!(chrome_uploads: Chrome uploads, aside_uploads: Aside uploads);

fn folder(home: &Home, chat: &Chat) -> PathBuf {
    home.path(&format!("state/chats/{}/files", chat.id))
}

/// Waits for the document of this name, and gives its bytes.
async fn gets(chat: &Chat, name: &str) -> Vec<u8> {
    let message = chat.sees(name, |message| message.attachment.as_ref().is_some_and(|file| file.name == name)).await;
    message.attachment.expect("a document").bytes.to_vec()
}
