//! `/monitor` and its alerts.

use super::sheet::Sheet;
use crate::{
    monitor::{Alert, State},
    telegram::outgoing::Text,
};

pub const NONE: &str = "I watch no services. Name them in HOMETABS_MONITOR, such as HOMETABS_MONITOR=nginx,postgresql";

pub fn states(states: &[(String, State)]) -> Text {
    let mut sheet = Sheet::default();
    sheet.bold("Services");
    states.iter().for_each(|(label, state)| _ = line(&mut sheet, label, *state));
    sheet.text()
}

/// One message for all that one look found.
pub fn alerts(alerts: &[(&str, State, Alert)]) -> Text {
    let mut sheet = Sheet::default();
    sheet.bold("Service alert");
    for (label, state, alert) in alerts {
        line(&mut sheet, label, *state).ours(&match alert {
            Alert::Changed { from } => format!(". Before: {}.", from.name()),
            Alert::Flapping => ". It keeps changing, so I'll be quiet until it settles.".to_owned(),
            Alert::Settled => ". It has settled.".to_owned(),
        });
    }
    sheet.text()
}

fn line<'a>(sheet: &'a mut Sheet, label: &str, state: State) -> &'a mut Sheet {
    let mark = match state {
        State::Running => "🟢",
        State::Failed => "🔴",
        State::Stopped | State::Changing => "🟡",
        State::Missing | State::Unknown => "⚪",
    };
    sheet.ours(&format!("\n{mark} ")).foreign(label, 50).ours(&format!(": {}", state.name()))
}
