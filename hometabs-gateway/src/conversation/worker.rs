//! What a conversation knows of its worker, and when it may start another.

use super::{ErrandFailure, MINUTE, Millis, SECOND};
use hometabs_proto::worker::Failure;

const START_LIMIT: Millis = MINUTE;
const IDLE_LIMIT: Millis = 15 * MINUTE;
const LONGEST_BACKOFF: Millis = 30 * SECOND;
/// Crashes further apart than this do not add up.
const CRASH_MEMORY: Millis = 10 * MINUTE;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Phase {
    #[default]
    Absent,
    Starting,
    Ready {
        browser_problem: Option<String>,
    },
}

#[derive(Debug, Default)]
pub struct Worker {
    pub phase: Phase,
    /// When the phase began, or the last errand ended.
    pub since: Millis,
    /// Started with a model or effort that is no longer the choice.
    pub outdated: bool,
    /// Start one ahead of need, if there is room.
    pub wanted: bool,
    pub crashes: u32,
    pub crashed_at: Millis,
    /// Since a worker was last ready.
    pub failed_starts: u32,
}

impl Worker {
    pub fn is_live(&self) -> bool {
        self.phase != Phase::Absent
    }

    pub fn enter(&mut self, phase: Phase, now: Millis) {
        if matches!(phase, Phase::Ready { .. }) {
            self.failed_starts = 0;
        }
        (self.phase, self.since) = (phase, now);
    }

    /// When the phase has lasted too long.
    pub fn expires_at(&self) -> Option<Millis> {
        match self.phase {
            Phase::Absent => None,
            Phase::Starting => Some(self.since + START_LIMIT),
            Phase::Ready { .. } => Some(self.since + IDLE_LIMIT),
        }
    }

    pub fn count_crash(&mut self, now: Millis) {
        self.crashes = if now - self.crashed_at > CRASH_MEMORY { 1 } else { self.crashes + 1 };
        self.crashed_at = now;
    }

    /// One crash costs no wait. Each further one doubles it.
    pub fn may_start_at(&self) -> Millis {
        match self.crashes {
            0 | 1 => Millis::MIN,
            crashes => self.crashed_at + (125_i64 << crashes.min(10)).min(LONGEST_BACKOFF),
        }
    }
}

/// Whether starting again at once could become a loop. Other failures repeat only when the user asks again.
pub fn is_crash(failure: &ErrandFailure) -> bool {
    use Failure::{BrowserLost, CliCrashed, CliFrozen, CliGarbled};
    matches!(
        failure,
        ErrandFailure::WorkerCrashed
            | ErrandFailure::WorkerFrozen
            | ErrandFailure::WorkerGarbled
            | ErrandFailure::Reported(CliCrashed | CliFrozen | CliGarbled | BrowserLost)
    )
}
