//! Between `hometabs ctl` and the gateway: one request and one reply per connection.

use serde::{Deserialize, Serialize};

use crate::{
    terminal::{HookOrder, HookReply},
    worker::Secret,
};

/// Everything of the local page's is under this path, by which the agent's browser knows it at any port.
pub const PAGE_PATH: &str = "/hometabs-page/";

pub const MAX_ASK_BYTES: usize = 60_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ControlRequest {
    /// Read from a file that no worker can open, since older kernels cannot fence the socket itself.
    pub token: Secret,
    pub order: Order,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Order {
    /// Answered by `Status`.
    Status,
    /// Answered by `Stopped` or `UnknownChat`.
    Stop { chat_id: i64 },
    /// Quits the gateway's Chrome, so that the user can open its profile. Answered by `Quitting` or `Busy`.
    QuitChrome,
    /// An errand in that user's chat, or in the only user's. Answered by `Asked` or `WhichUser`.
    Ask { user: Option<i64>, text: String },
    /// Answered by `News` once there is any, or by `UnknownChat` if the ticket is not this gateway's.
    Follow { ticket: i64 },
    /// Switches the local page. Answered by `Page`.
    Page { on: bool },
    /// Answered by `Hook`.
    Hook(HookOrder),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ControlReply {
    Status(Status),
    Stopped {
        was_running: bool,
        dropped: usize,
    },
    UnknownChat,
    WrongToken,
    Quitting,
    /// An errand is running.
    Busy,
    Asked {
        ticket: i64,
    },
    WhichUser {
        allowed: Vec<i64>,
    },
    /// Since the last time. After an ending the ticket is void.
    News {
        lines: Vec<String>,
        ending: Option<Ending>,
    },
    /// The link while it is on, or why no port could be opened.
    Page(Result<Option<String>, String>),
    Hook(HookReply),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Answered { markdown: String },
    Failed { why: String },
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub pid: u32,
    pub uptime_seconds: u64,
    pub telegram: TelegramHealth,
    /// Messages that are stored and not yet delivered.
    pub outbox: usize,
    pub storage_problem: Option<String>,
    pub workers: Vec<WorkerStatus>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TelegramHealth {
    pub healthy: bool,
    pub bot: Option<String>,
    /// Why the last poll failed.
    pub problem: Option<String>,
    pub failures: u32,
    pub blocked_chats: Vec<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkerStatus {
    pub chat_id: i64,
    pub topic: Option<i64>,
    pub project: Option<String>,
    pub pid: Option<u32>,
    pub state: String,
    pub step: Option<u32>,
    pub doing: Option<String>,
    pub queue: usize,
    /// Resident memory of the worker and its CLI.
    pub memory_bytes: u64,
}
