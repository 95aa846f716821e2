//! From a step of `act` to input on the page. `step` checks it, `target` finds its element, and `act` runs it.

pub mod act;
pub mod fill;
pub mod keys;
pub mod press;
pub mod step;
pub mod target;
pub mod upload;
