//! The browser's side of the gate: cards for steps (`consent`) and for the requests that they send (`held`).

pub mod consent;
pub mod held;
pub mod marking;
