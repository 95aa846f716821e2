//! What a watcher makes of a check: when to speak, and when to look again.

use hometabs_proto::watch::{Finding, Sighting, Until, Watch};

use super::{Entry, Kind};
use crate::conversation::{MINUTE, Millis};

pub const MIN_INTERVAL: Millis = 5 * MINUTE;
/// Each failed check doubles the wait, so many times.
const MAX_DOUBLINGS: u32 = 3;
const REMEDY_TIME: Millis = 10 * MINUTE;

#[derive(Debug, Clone, PartialEq)]
pub struct Watcher {
    pub watch: Watch,
    pub every: Millis,
    pub ends_at: Millis,
    /// The last thing that the user was told, until a check finds the page in order and the condition not met.
    pub told: Option<Finding>,
}

impl Watcher {
    /// With its port. The address has been through a parser, so it has one form.
    pub fn host(&self) -> &str {
        self.watch.url.split('/').nth(2).unwrap_or_default()
    }
}

impl Entry {
    /// Returns whether the user is to be told. A watcher in trouble goes on checking, and so mends by itself.
    pub fn take_in(&mut self, sighting: &Sighting, now: Millis) -> bool {
        let Kind::Watcher(watcher) = &mut self.kind else { return false };
        let finding = sighting.finding;
        self.failures = if matches!(finding, Finding::NotYet | Finding::Met) { 0 } else { self.failures + 1 };
        self.at = now + (watcher.every << self.failures.saturating_sub(1).min(MAX_DOUBLINGS));
        // A site has its bad moments, and those are no news.
        let is_sure = match finding {
            Finding::NotYet | Finding::Met | Finding::SignedOut => true,
            Finding::Reshaped => self.failures >= 2,
            Finding::Unreadable => self.failures >= 3,
        };
        let is_news = is_sure && watcher.told.replace(finding) != Some(finding) && finding != Finding::NotYet;
        if is_news && finding == Finding::Met {
            if watcher.watch.until == Until::Changes {
                (watcher.watch.seen, watcher.told) = (sighting.text.clone(), None);
            }
            self.finish(now);
        }
        is_news
    }

    /// An errand sets out to end this trouble. If it fails, the trouble is news again, or the watcher would be silent
    /// and blind. `None` if that is not what the user was last told.
    pub fn await_remedy(&mut self, trouble: Finding, now: Millis) -> Option<()> {
        let Kind::Watcher(watcher) = &mut self.kind else { return None };
        watcher.told.take_if(|told| *told == trouble)?;
        (self.failures, self.at) = (0, now + REMEDY_TIME);
        Some(())
    }
}
