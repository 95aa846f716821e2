//! Which of a folder's files go to the chat. Pure.

use std::collections::HashSet;

/// For one errand, so that a page which downloads in a loop cannot flood the chat.
pub const MAX_SENT: usize = 100;

#[derive(Default)]
pub struct Sent {
    errand: Option<i64>,
    /// As in the folder, where they differ whenever the bytes do.
    names: HashSet<String>,
    count: usize,
}

#[derive(Debug, PartialEq)]
pub enum Sending {
    Due,
    Repeat,
    TooMany { first: bool },
}

impl Sent {
    /// Outside an errand nothing is a repeat, since the user may fetch a file by hand again days later.
    pub fn admit(&mut self, errand: Option<i64>, name: &str) -> Sending {
        if self.errand != errand {
            *self = Self { errand, ..Self::default() };
        }
        if errand.is_some() && self.names.contains(name) {
            return Sending::Repeat;
        }
        self.count += 1;
        if self.count > MAX_SENT {
            return Sending::TooMany { first: self.count == MAX_SENT + 1 };
        }
        self.names.insert(name.to_owned());
        Sending::Due
    }
}

#[cfg(test)]
mod tests {
    use super::{Sending::*, *};

    #[test]
    fn an_errand_sends_a_file_once_and_a_hundred_at_most() {
        let mut sent = Sent::default();
        assert!((0..MAX_SENT).all(|number| sent.admit(Some(1), &number.to_string()) == Due));
        let more = ["0", "a", "a"].map(|name| sent.admit(Some(1), name));
        assert_eq!(more, [Repeat, TooMany { first: true }, TooMany { first: false }]);
        assert_eq!([Some(2), None, None].map(|errand| sent.admit(errand, "0")), [Due, Due, Due]);
    }
}
