//! The figures and their goals.

use super::{CONTENDERS, Contender};
use crate::samples;
use crate::table::{self, Goal};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Row {
    Time,
    Calls,
    Text,
    Memory,
    Click,
    View(usize),
    OpenHeavy,
    ViewHeavy,
    /// In percent, and for Hometabs alone.
    Gate,
    /// The errands' time with no tool, kept with Hometabs' figures.
    Floor,
}

/// Each row's label and unit, and how many times better than the better peer we aim to be.
const ROWS: [(Row, &str, &str, Option<f64>); 9] = [
    (Row::Time, "Errands: wall time", "ms", Some(2.0)),
    (Row::Calls, "Errands: tool calls", "", Some(2.0)),
    (Row::Text, "Errands: text for the model", "KB", Some(2.0)),
    (Row::Memory, "Memory without Chrome", "MB", Some(4.0)),
    (Row::Click, "One click and its effect", "ms", Some(5.0)),
    (Row::View(1_000), "View of 1,000 rows", "ms", None),
    (Row::View(10_000), "View of 10,000 rows", "ms", None),
    (Row::OpenHeavy, "Gitea's page with the most script, its API reference: open it and find a line", "ms", None),
    (Row::ViewHeavy, "View of that page", "ms", None),
];
/// The most that ten times the rows may cost.
const GROWTH_GOAL: f64 = 12.0;
/// The most that the gate may add, in percent.
const GATE_GOAL: f64 = 5.0;

#[derive(Default)]
pub struct Samples(samples::Samples<(Contender, Row)>);

impl Samples {
    pub fn add(&mut self, contender: Contender, row: Row, value: f64) {
        self.0.add((contender, row), value);
    }

    pub fn rows(&self) -> Vec<table::Row> {
        let median = |contender, row| self.0.median(&(contender, row)).expect("every row is measured");
        let mut rows = Vec::from(ROWS.map(|(row, label, unit, goal)| {
            let [ours, playwright, devtools] = CONTENDERS.map(|contender| median(contender, row));
            table::Row::new(label, ours, unit)
                .floor((row == Row::Time).then(|| median(Contender::Hometabs, Row::Floor)))
                .peer("Playwright MCP", playwright)
                .peer("chrome-devtools-mcp", devtools)
                .goal(goal.map(Goal::Times))
        }));
        let [large, small, gate] =
            [Row::View(10_000), Row::View(1_000), Row::Gate].map(|row| median(Contender::Hometabs, row));
        rows.extend([
            table::Row::new("10,000 rows against 1,000", large / small, "times").goal(Goal::AtMost(GROWTH_GOAL)),
            table::Row::new("The gate adds to an errand that asks nothing", gate, "%").goal(Goal::AtMost(GATE_GOAL)),
        ]);
        rows
    }
}
