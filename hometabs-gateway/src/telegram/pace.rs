//! When a chat may be sent something, as far as Telegram's rate limits go. Pure.
//!
//! Status messages make way for replies, and replies take no account of status messages.

use std::time::Duration;

use tokio::time::Instant;

/// Telegram tolerates short bursts above its steady rate.
const BURST: u32 = 4;
/// Telegram publishes no limit for edits, and bans bots that stream at its limit for messages. So after a short run,
/// a chat's status messages together keep to twenty updates a minute.
const UPDATE_EVERY: Duration = Duration::from_secs(3);
const UPDATE_RUN: u32 = 6;

pub struct Pace {
    interval: Duration,
    /// When the replies sent so far will have been paid for at the steady rate.
    replies_paid_at: Instant,
    /// The same for updates of status messages, at their own rate, and for both together.
    updates_paid_at: Instant,
    all_paid_at: Instant,
    /// A 429 bans the whole chat until then.
    pub quiet_until: Instant,
    pub delivering: bool,
}

impl Pace {
    pub fn new(is_private: bool, now: Instant) -> Self {
        Self {
            // One message a second in private, and twenty a minute in a group.
            interval: Duration::from_secs(if is_private { 1 } else { 3 }),
            replies_paid_at: now,
            updates_paid_at: now,
            all_paid_at: now,
            quiet_until: now,
            delivering: false,
        }
    }

    /// Pacing is for what we send on our own. A person's message earns a prompt notice and a prompt answer.
    pub fn credit(&mut self) {
        for paid_at in [&mut self.replies_paid_at, &mut self.all_paid_at] {
            *paid_at = paid_at.checked_sub(self.interval * 2).unwrap_or(*paid_at);
        }
    }

    pub fn is_free(&self, now: Instant) -> bool {
        !self.delivering && self.quiet_until <= now
    }

    /// An edit counts as a message, so a status message takes only what is spare, and never all of that.
    /// An `urgent` update may be part of a burst, beside a reply that is on its way, and those after it wait the longer.
    pub fn take_spare(&mut self, urgent: bool, now: Instant) -> bool {
        let (burst, run) = if urgent { (BURST - 1, UPDATE_RUN * 2) } else { (0, UPDATE_RUN) };
        let spare = (self.is_free(now) || (urgent && self.quiet_until + self.interval <= now))
            && self.all_paid_at <= now + self.interval * burst
            && self.updates_paid_at <= now + UPDATE_EVERY * run;
        if spare {
            self.all_paid_at = self.all_paid_at.max(now) + self.interval * 4 / 3;
            self.updates_paid_at = self.updates_paid_at.max(now) + UPDATE_EVERY;
        }
        spare
    }

    /// Gives how long the reply must wait.
    pub fn take_turn(&mut self, now: Instant) -> Duration {
        for paid_at in [&mut self.replies_paid_at, &mut self.all_paid_at] {
            *paid_at = now.max(*paid_at) + self.interval;
        }
        (self.replies_paid_at - now).saturating_sub(self.interval * BURST)
    }

    pub fn ban(&mut self, until: Instant) {
        self.quiet_until = self.quiet_until.max(until);
        // When the ban ends, the first turn is a reply's, and no run of updates follows.
        self.updates_paid_at = self.quiet_until + UPDATE_EVERY * (UPDATE_RUN + 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: Duration = Duration::from_millis(100);

    #[test]
    fn however_many_updates_went_before_first_words_go_at_once_and_no_reply_waits() {
        for (is_private, ticks) in [true, false].into_iter().flat_map(|it| (1..1200).map(move |ticks| (it, ticks))) {
            let start = Instant::now();
            let (mut pace, now) = (Pace::new(is_private, start), start + TICK * ticks);
            let updates = (1..=ticks).filter(|tick| pace.take_spare(false, start + TICK * *tick)).count();
            assert!(updates <= 7 + ticks as usize / 30);
            pace.delivering = ticks > 30;
            assert!(pace.take_spare(true, now) && !pace.take_spare(false, now));
            assert!((0..BURST).all(|_| pace.take_turn(now).is_zero()));
            assert!(!pace.take_turn(now).is_zero() && !pace.take_spare(true, now));
        }
    }

    #[test]
    fn a_reply_has_the_first_turn_after_a_ban() {
        let start = Instant::now();
        let (mut pace, end) = (Pace::new(true, start), start + TICK * 400);
        pace.ban(end);
        assert!(!pace.take_spare(true, end - TICK));
        pace.delivering = true;
        assert!(!pace.take_spare(true, end));
    }
}
