//! The control socket, through which `hometabs ctl` asks the running gateway.

mod backup;
pub(crate) mod client;
mod receipts;
pub(crate) mod server;

pub use self::{
    backup::backup,
    client::{ask, ask_and_wait, running_pid},
    receipts::{Receipt, receipts},
};
