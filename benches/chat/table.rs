//! The figures, their goals, and the table that shows them.

use std::collections::HashMap;
use std::time::Duration;

use comfy_table::{CellAlignment, Table, presets};

use crate::session::Bot;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Row {
    FirstPoll,
    FirstMessage,
    WarmMessage,
    AfterNew,
    AfterStop,
    FirstWords,
    ToolCalls,
    GatewayMemory,
    AllMemory,
    IdleMemory,
}

/// Each row's label and unit, and how many times better than the baseline we aim to be.
const ROWS: [(Row, &str, &str, f64); 10] = [
    (Row::FirstPoll, "Launch to first poll", "ms", 10.0),
    (Row::FirstMessage, "First message, 3 s after launch", "ms", 3.0),
    (Row::WarmMessage, "Warm message", "ms", 1.0),
    (Row::AfterNew, "Message after /new", "ms", 3.0),
    (Row::AfterStop, "Message after /stop", "ms", 1.0),
    (Row::FirstWords, "First words of a 3 s reply", "ms", 40.0),
    (Row::ToolCalls, "Errand of 20 tool calls", "ms", 1.0),
    (Row::GatewayMemory, "Gateway memory", "MB", 5.0),
    (Row::AllMemory, "All processes during a reply", "MB", 1.4),
    (Row::IdleMemory, "All processes after 15 idle minutes", "MB", 10.0),
];

/// Those of no bot are the bare CLI's.
#[derive(Default)]
pub struct Samples(HashMap<(Option<Bot>, Row), Vec<f64>>);

impl Samples {
    pub fn time(&mut self, bot: impl Into<Option<Bot>>, row: Row, time: Duration) {
        self.0.entry((bot.into(), row)).or_default().push(time.as_secs_f64() * 1e3);
    }

    pub fn memory(&mut self, bot: impl Into<Option<Bot>>, row: Row, bytes: u64) {
        self.0.entry((bot.into(), row)).or_default().push(bytes as f64 / 1e6);
    }

    /// In Markdown, ready for the docs.
    pub fn table(&self) -> Table {
        let mut table = Table::new();
        table
            .load_preset(presets::ASCII_MARKDOWN)
            .set_header(["", "Bare CLI", "Hometabs", "Baseline", "Ratio", "Goal", "Met"]);
        for (row, label, unit, goal) in ROWS {
            let Some((ours, baseline)) = self.median(Bot::Hometabs, row).zip(self.median(Bot::Baseline, row)) else {
                continue;
            };
            let ratio = baseline / ours;
            table.add_row([
                label.to_owned(),
                self.median(None, row).map(|floor| format!("{floor:.1} {unit}")).unwrap_or_default(),
                format!("{ours:.1} {unit}"),
                format!("{baseline:.1} {unit}"),
                format!("{ratio:.2}x"),
                format!("{goal}x"),
                if ratio >= goal { "yes" } else { "no" }.to_owned(),
            ]);
        }
        table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        table
    }

    fn median(&self, bot: impl Into<Option<Bot>>, row: Row) -> Option<f64> {
        let mut values = self.0.get(&(bot.into(), row))?.clone();
        values.sort_by(f64::total_cmp);
        Some(values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]))
    }
}
