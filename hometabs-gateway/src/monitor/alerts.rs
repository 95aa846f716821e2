//! Which changes are worth a message. Pure.
//!
//! Going down and coming back are each told at once. A third change within the hour is told as flapping, and then
//! nothing more until the service has kept one state for half an hour.

use std::collections::BTreeMap;

use super::State;
use crate::conversation::{HOUR, MINUTE, Millis};

const WINDOW: Millis = HOUR;
const FLAPS: usize = 3;
const SETTLED_AFTER: Millis = 30 * MINUTE;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Alert {
    Changed { from: State },
    Flapping,
    Settled,
}

#[derive(Default)]
pub struct Alerts(BTreeMap<String, Record>);

struct Record {
    state: State,
    /// When it changed, of late.
    changes: Vec<Millis>,
    flapping: bool,
}

impl Alerts {
    /// So that a restart neither repeats an alert nor misses a change.
    pub fn from_stored(stored: &str) -> Self {
        let record = |line: &str| {
            let (label, state) = line.split_once(' ')?;
            Some((label.to_owned(), Record::new(State::ALL.into_iter().find(|known| known.name() == state)?)))
        };
        Self(stored.lines().filter_map(record).collect())
    }

    pub fn to_stored(&self) -> String {
        self.0.iter().map(|(label, record)| format!("{label} {}\n", record.state.name())).collect()
    }

    pub fn observe(&mut self, label: &str, state: State, now: Millis) -> Option<Alert> {
        if state == State::Changing {
            return None;
        }
        let record = self.0.entry(label.to_owned()).or_insert_with(|| Record::new(state));
        let from = std::mem::replace(&mut record.state, state);
        if from == state {
            let settled = record.flapping && record.changes.last().is_none_or(|at| now - at >= SETTLED_AFTER);
            record.flapping &= !settled;
            return settled.then_some(Alert::Settled);
        }
        record.changes.retain(|at| now - at < WINDOW);
        record.changes.push(now);
        if record.flapping {
            return None;
        }
        record.flapping = record.changes.len() >= FLAPS;
        Some(if record.flapping { Alert::Flapping } else { Alert::Changed { from } })
    }
}

impl Record {
    fn new(state: State) -> Self {
        Self { state, changes: Vec::new(), flapping: false }
    }
}

#[cfg(test)]
mod tests {
    use super::{State::*, *};

    #[test]
    fn a_day_of_flapping_costs_four_messages() {
        let mut alerts = Alerts::default();
        let state = |minute| if minute < 1440 && minute % 2 == 1 { Failed } else { Running };
        let told: Vec<_> = (0..2000).filter_map(|minute| alerts.observe("a", state(minute), minute * MINUTE)).collect();
        let changed = |from| Alert::Changed { from };
        assert_eq!(told, [changed(Running), changed(Failed), Alert::Flapping, Alert::Settled]);
        assert_eq!(alerts.observe("a", Stopped, 2001 * MINUTE), Some(changed(Running)));
    }

    #[test]
    fn a_restart_of_the_service_is_no_news_and_one_of_ours_forgets_nothing() {
        let mut alerts = Alerts::default();
        assert!([Running, Changing, Running].into_iter().all(|state| alerts.observe("a", state, 0).is_none()));
        let mut alerts = Alerts::from_stored(&alerts.to_stored());
        assert_eq!(alerts.observe("a", Missing, 0), Some(Alert::Changed { from: Running }));
        assert_eq!(Alerts::from_stored(&alerts.to_stored()).observe("a", Missing, 0), None);
    }
}
