//! What the chat is shown of an errand while it runs: its steps, and the answer as it is written. Pure.
//!
//! None of it is stored or decides anything, so it goes round the conversation's core.

mod partial;

use std::collections::VecDeque;

pub use self::partial::Partial;
use crate::conversation::{Millis, Progress, Step};

const STEPS_KEPT: usize = 8;
/// Drawing parses the Markdown, which is too much for each token when the chat sees one update a second.
const REDRAW_EVERY: Millis = 100;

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
    /// When the status was last drawn, if it had words then.
    pub words_drawn_at: Option<Millis>,
    /// More words have come since.
    pub is_stale: bool,
}

impl LiveStatus {
    pub fn new(progress: Progress) -> Self {
        Self { progress, steps: VecDeque::new(), partial: Partial::default(), words_drawn_at: None, is_stale: false }
    }

    /// The first words of a text are due at once.
    pub fn redraw_at(&self, now: Millis) -> Option<Millis> {
        let drawn_at = self.words_drawn_at.filter(|at| *at <= now);
        self.is_stale.then(|| drawn_at.map_or(now, |at| at + REDRAW_EVERY))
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
