//! The figures and their goals.

use std::time::Duration;

use super::session::Bot;
use crate::samples::{self, mb, ms};
use crate::table::{self, Goal};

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
pub struct Samples(samples::Samples<(Option<Bot>, Row)>);

impl Samples {
    pub fn time(&mut self, bot: impl Into<Option<Bot>>, row: Row, time: Duration) {
        self.0.add((bot.into(), row), ms(time));
    }

    pub fn memory(&mut self, bot: impl Into<Option<Bot>>, row: Row, bytes: u64) {
        self.0.add((bot.into(), row), mb(bytes));
    }

    pub fn rows(&self) -> Vec<table::Row> {
        let rows = ROWS.into_iter().filter_map(|(row, label, unit, goal)| {
            let [floor, ours, baseline] =
                [None, Some(Bot::Hometabs), Some(Bot::Baseline)].map(|bot| self.0.median(&(bot, row)));
            Some(table::Row::new(label, ours?, unit).floor(floor).peer("Baseline", baseline).goal(Goal::Times(goal)))
        });
        rows.collect()
    }
}
