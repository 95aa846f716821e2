//! The Chrome host: one Chrome on Hometabs' own profile, shared by every conversation, each with its own tabs.
//!
//! It speaks CDP over a pipe and offers workers only the operations of [`hometabs_proto::chrome`]. One task follows
//! Chrome's events into [`tabs::Tabs`], and every wait is a wait for a condition on that. [`traffic`] judges what
//! the tabs send, and [`proxy`] sees to it that what is held stays unsent when the host dies.

mod cdp;
mod chrome;
mod files;
mod holding;
mod host;
mod input;
mod launch;
mod page;
mod process;
mod profile;
mod proxy;
mod scripts;
mod settle;
mod tabs;
mod traffic;
mod upstream;

pub use host::Host;
pub use launch::Launch;
pub(crate) use process::run;
pub use profile::Profile;
