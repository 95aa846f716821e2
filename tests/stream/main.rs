//! What the chat shows of a running errand, and what the user can still change about it.

mod corrections;
mod words;

use hometabs_testkit::{Asked, Chat, Home};

/// Starts an errand and leaves the model thinking about it.
async fn begin(home: &Home, chat: &Chat, text: &str) -> Asked {
    chat.says(text);
    home.model.is_asked(text).await
}
