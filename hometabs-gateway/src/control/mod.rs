//! The control socket, through which `hometabs ctl` asks the running gateway.

pub(crate) mod client;
mod receipts;
pub(crate) mod server;

pub use self::{
    client::ask,
    receipts::{Receipt, receipts},
};
