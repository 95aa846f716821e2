//! Pictures, documents and speech, from the chat to the model.

mod decoder;
mod pictures;
mod voice;
