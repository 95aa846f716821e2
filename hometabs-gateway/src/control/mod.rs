//! The control socket, through which `hometabs ctl` asks the running gateway.

mod backup;
pub(crate) mod client;
mod receipts;
pub(crate) mod server;

pub use self::{
    backup::backup,
    client::{ask, running_pid},
    receipts::{Receipt, receipts},
};
