//! What one CLI has spent. Pure.
//!
//! A turn's result gives its exact figures, but too late for a cap, and never if the worker is killed. So the CLI is
//! also asked for its total at each step. That total is rounded, and begins with what earlier runs have spent.

use hometabs_proto::worker::Spent;
use serde_json::Value;

use super::wire::Line;

/// In the order of [`Spent`]'s fields.
pub type Figures = [u64; 4];
const COST: usize = 3;

#[derive(Debug, Default)]
pub struct Meter {
    /// The CLI's total as the turn began.
    before: Option<u64>,
    ended_turns: Figures,
    /// `None` between turns.
    turn: Option<Figures>,
    last_message: String,
    reported: Figures,
    due: bool,
}

impl Meter {
    pub fn hear(&mut self, line: &Line) {
        match (line, &mut self.turn) {
            (Line::TurnOpened { .. }, turn) => *turn = turn.or(Some(Figures::default())),
            // Each block of a message repeats the message's figures.
            (Line::Assistant { usage: (message, tokens), .. }, Some(turn)) if *message != self.last_message => {
                self.last_message.clone_from(message);
                *turn = sum(*turn, *tokens);
            }
            (Line::Cost(total), turn) => {
                let cost = total.saturating_sub(*self.before.get_or_insert(*total));
                if let Some(turn) = turn.as_mut().filter(|turn| cost > turn[COST]) {
                    (turn[COST], self.due) = (cost, true);
                }
            }
            (Line::Result(result), turn) => {
                *turn = None;
                self.ended_turns = sum(self.ended_turns, result.spent);
                (self.before, self.due) = (Some(result.total_cost), true);
            }
            _ => {}
        }
    }

    /// What has been added since the last call. An estimate that proves too high is made up for by the next turn.
    pub fn take(&mut self) -> Option<Spent> {
        if !std::mem::take(&mut self.due) {
            return None;
        }
        let known = sum(self.ended_turns, self.turn.unwrap_or_default());
        let new: Figures = std::array::from_fn(|index| known[index].saturating_sub(self.reported[index]));
        self.reported = sum(self.reported, new);
        let [input, cached, output, cost] = new.map(|figure| u32::try_from(figure).unwrap_or(u32::MAX));
        Some(Spent { input, cached, output, cost }).filter(|spent| *spent != Spent::default())
    }
}

fn sum(one: Figures, other: Figures) -> Figures {
    std::array::from_fn(|index| one[index].saturating_add(other[index]))
}

/// From a message's `usage`, which has no cost, and of the output only the beginning.
pub fn of_message(usage: &Value) -> Figures {
    let count = |name: &str| usage[name].as_u64().unwrap_or_default();
    let input = count("input_tokens").saturating_add(count("cache_creation_input_tokens"));
    [input, count("cache_read_input_tokens"), count("output_tokens"), 0]
}

/// From a result's `model_usage_since_last_result`.
pub fn of_turn(models: &Value) -> Figures {
    let of_model = |usage: &Value| {
        let count = |name: &str| usage[name].as_u64().unwrap_or_default();
        let input = count("inputTokens").saturating_add(count("cacheCreationInputTokens"));
        [input, count("cacheReadInputTokens"), count("outputTokens"), millionths(usage["costUSD"].as_f64())]
    };
    models.as_object().into_iter().flat_map(|models| models.values()).map(of_model).fold(Figures::default(), sum)
}

/// From the CLI's report, which begins "Estimated cost: $0.2100".
pub fn total_in(report: &str) -> Option<u64> {
    let amount = report.split_once('$')?.1.split_whitespace().next()?;
    amount.replace(',', "").parse().ok().map(|dollars| millionths(Some(dollars)))
}

pub fn millionths(dollars: Option<f64>) -> u64 {
    (dollars.unwrap_or_default() * 1e6).round() as u64
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::claude::wire;

    #[test]
    fn a_resumed_total_is_not_counted_and_estimates_give_way_to_the_result() {
        let total = |text: &str| json!({"type": "control_response", "response": {"request_id": "cost-1", "response": {"text": text}}});
        let opened = json!({"type": "system", "subtype": "init"});
        let block = json!({"type": "assistant", "message": {"id": "m", "usage": {"input_tokens": 7}}});
        let result = |cost: f64, total: f64| {
            let usage = json!({"model": {"inputTokens": 7, "outputTokens": 2, "costUSD": cost}});
            json!({"type": "result", "total_cost_usd": total, "model_usage_since_last_result": usage})
        };
        let mut meter = Meter::default();
        let mut hear = |lines: &[&Value]| {
            lines.iter().for_each(|line| meter.hear(&wire::parse(&line.to_string())));
            meter.take().map(|spent| (spent.input, spent.output, spent.cost))
        };
        assert_eq!(hear(&[&total("Estimated cost: $1,009.00\nMore"), &opened, &block, &block]), None);
        assert_eq!(hear(&[&total("Estimated cost: $1,009.25")]), Some((7, 0, 250_000)));
        assert_eq!(hear(&[&result(0.246, 1009.246), &total("Estimated cost: $1,009.25")]), Some((0, 2, 0)));
        assert_eq!(hear(&[&opened, &result(0.1, 1009.346)]), Some((7, 2, 96_000)));
    }
}
