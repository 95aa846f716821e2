//! Stand-ins and a harness for Hometabs' end-to-end tests and benchmarks.
//!
//! A [`Home`] runs the real binaries and the real Claude CLI against [`Telegram`], [`Model`] and Aside's stand-in:
//!
//! ```text
//! let home = Home::start().await;
//! let ana = home.chat("ana");
//! ana.says("When is bin day?");
//! home.model.is_asked("When is bin day?").await.answers("Tuesday.");
//! ana.hears("Tuesday.").await;
//! ```
//!
//! Every wait has a deadline and panics with what it waited for. A failing test prints the log and the chats.

pub mod apps;
pub mod fuzz;
pub mod home;
pub mod media;
pub mod model;
mod said;
pub mod samples;
mod server;
pub mod telegram;
pub mod wait;

pub use home::{Home, Process, Role};
pub use model::{Asked, Model, Reply, Request};
pub use said::Said;
pub use serde_json::{Value, json};
pub use telegram::{Chat, Fault, Message, Telegram, User};
