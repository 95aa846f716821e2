//! What the chat is shown of an errand while it runs: its steps, and the answer as it is written. Pure.
//!
//! None of it is stored or decides anything, so it goes round the conversation's core.

mod partial;

use std::collections::VecDeque;

pub use self::partial::Partial;
use crate::conversation::{Progress, Step};

const STEPS_KEPT: usize = 8;

/// Set by `/verbose`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Verbosity {
    Quiet,
    #[default]
    Normal,
    Steps,
}

impl Verbosity {
    pub const ALL: [Self; 3] = [Self::Quiet, Self::Normal, Self::Steps];

    pub fn number(self) -> u8 {
        self as u8
    }

    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().to_lowercase().as_str() {
            "0" | "off" | "quiet" => Some(Self::Quiet),
            "1" | "normal" => Some(Self::Normal),
            "2" | "on" | "steps" => Some(Self::Steps),
            _ => None,
        }
    }
}

pub struct LiveStatus {
    pub progress: Progress,
    /// The last few, oldest first.
    pub steps: VecDeque<Step>,
    pub partial: Partial,
}

impl LiveStatus {
    pub fn new(progress: Progress) -> Self {
        Self { progress, steps: VecDeque::new(), partial: Partial::default() }
    }

    pub fn add_step(&mut self, step: Step) {
        if self.steps.back() != Some(&step) {
            self.steps.push_back(step);
        }
        if self.steps.len() > STEPS_KEPT {
            self.steps.pop_front();
        }
    }
}
