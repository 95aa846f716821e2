//! A watcher's steps, for which nobody is there to tap: what would ask is refused instead.

use std::sync::atomic::Ordering;

use super::Gate;

/// Until it is dropped.
pub struct OnlyReading(Gate);

impl Gate {
    pub(crate) fn only_read(&self) -> OnlyReading {
        self.readers.fetch_add(1, Ordering::Relaxed);
        OnlyReading(self.clone())
    }

    pub(super) fn only_reads(&self) -> bool {
        self.readers.load(Ordering::Relaxed) > 0
    }
}

impl Drop for OnlyReading {
    fn drop(&mut self) {
        self.0.readers.fetch_sub(1, Ordering::Relaxed);
    }
}
