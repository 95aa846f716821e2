//! The ways in from this computer: `hometabs ask`, `ctl`, `hook` and the local page.

pub mod ask;
pub mod ctl;
pub mod hook;
pub mod web_page;
