//! Moves the real gateway's wall clock ahead, through a preloaded library. Linux only.

use super::{Home, paths};
use crate::{Chat, telegram::unix_now};

impl Home {
    /// Makes later launches follow [`Self::set_clock_ahead`].
    pub fn with_clock(&self) -> &Self {
        let (source, library) = (paths::repository().join("tests/kit/src/home/clock.c"), self.path("clock.so"));
        let built =
            std::process::Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).status();
        assert!(built.expect("a C compiler").success());
        self.write("clock", "").set("LD_PRELOAD", library).set("CLOCK_FILE", self.path("clock"))
    }

    /// The gateway notices when something next wakes it.
    pub fn set_clock_ahead(&self, seconds: u64) {
        let file = std::fs::File::options().append(true).open(self.path("clock"));
        file.and_then(|file| file.set_len(seconds)).expect("a home with a clock");
    }

    /// The gateway's time, in seconds since 1970.
    pub fn clock(&self) -> u64 {
        unix_now() + self.path("clock").metadata().expect("a home with a clock").len()
    }

    pub fn set_clock(&self, time: u64) {
        self.set_clock_ahead(time - unix_now());
    }

    /// Sends a message that is dated by the gateway's clock, and so is not stale.
    pub fn says_now(&self, chat: &Chat, text: &str) {
        chat.sends(chat.compose(text).with("date", self.clock().into()));
    }
}
