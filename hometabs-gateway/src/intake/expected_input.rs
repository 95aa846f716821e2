//! Tells which messages are meant for the page and not for the model: a code, or a move in a hand-over.

use hometabs_proto::{handover::Need, worker::Secret};

use crate::conversation::{
    CARD_LIFE, CardState, MINUTE, Millis,
    handover::Input,
    one_time_code::{self, Found},
};

/// Listens for one person, from when something is asked of them until a little after.
#[derive(Debug, Clone, PartialEq)]
pub struct ExpectedInput {
    pub user: i64,
    pub kind: Kind,
    /// The card and when it opened, while it waits.
    pub open: Option<(i64, Millis)>,
    /// What was sent before this was meant for the page, even if it comes too late.
    pub until: Millis,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Code { length: Option<usize> },
    Wait,
    Page { typing: bool },
}

#[derive(Debug, PartialEq)]
pub enum Heard {
    Input(Input),
    Unclear,
    WrongLength { wanted: usize },
    Late,
}

impl ExpectedInput {
    pub fn new(need: &Need, card: i64, user: i64, now: Millis) -> Self {
        let kind = match need {
            Need::Code { length, .. } => Kind::Code { length: *length },
            Need::Wait { .. } => Kind::Wait,
            Need::Page(screen) => Kind::Page { typing: screen.typing.is_some() },
        };
        let late = if matches!(kind, Kind::Code { .. }) { CARD_LIFE } else { 0 };
        Self { user, kind, open: Some((card, now)), until: now + CARD_LIFE + late }
    }

    pub fn card(&self) -> Option<i64> {
        self.open.map(|(card, _)| card)
    }

    /// What goes on listening once the card has closed.
    pub fn closed(self, state: &CardState, now: Millis) -> Option<Self> {
        let grace = match (self.kind, state) {
            (Kind::Wait, _) | (_, CardState::Answered(_)) | (Kind::Page { .. }, CardState::Denied) => return None,
            (Kind::Code { .. }, _) => CARD_LIFE,
            (Kind::Page { .. }, _) => MINUTE,
        };
        Some(Self { open: None, until: now + grace, ..self })
    }

    /// A button's words.
    pub fn pressed(&self, words: &str) -> Option<Input> {
        match (words.trim().trim_end_matches(['.', '!']).to_lowercase().as_str(), self.kind) {
            ("cancel", _) => Some(Input::Cancel),
            ("done", Kind::Wait | Kind::Page { .. }) => Some(Input::Done),
            (_, Kind::Page { .. }) => Some(Input::Move(Secret(words.to_owned()))),
            (_, Kind::Code { .. } | Kind::Wait) => None,
        }
    }

    /// `None` for an ordinary message.
    pub fn hears(&self, text: &str, sent_at: Millis, forwarded: bool) -> Option<Heard> {
        let Some((_, since)) = self.open else {
            let is_private = match self.kind {
                Kind::Code { .. } => one_time_code::find(text).is_some(),
                Kind::Page { typing } => typing || text.to_lowercase().starts_with("type "),
                Kind::Wait => false,
            };
            return (is_private && sent_at <= self.until).then_some(Heard::Late);
        };
        match self.kind {
            // Telegram's clock is not ours.
            _ if sent_at + MINUTE < since => None,
            Kind::Code { length } => match (one_time_code::find(text), length) {
                (None, _) => self.pressed(text).map(Heard::Input),
                (Some(Found::Unclear), _) => Some(Heard::Unclear),
                (Some(Found::Code(code)), Some(wanted)) if code.len() != wanted => Some(Heard::WrongLength { wanted }),
                (Some(Found::Code(code)), _) => Some(Heard::Input(Input::Code(Secret(code)))),
            },
            Kind::Page { .. } | Kind::Wait => self.pressed(text).filter(|_| !forwarded).map(Heard::Input),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Millis = 100 * MINUTE;

    fn expected(kind: Kind) -> ExpectedInput {
        ExpectedInput { user: 1, kind, open: Some((7, NOW)), until: NOW + CARD_LIFE }
    }

    #[test]
    fn only_a_fitting_code_sent_after_the_question_is_typed() {
        let expected = expected(Kind::Code { length: Some(6) });
        assert_eq!(expected.hears("481 516", NOW, true), Some(Heard::Input(Input::Code(Secret("481516".to_owned())))));
        assert_eq!(expected.hears("48151", NOW, false), Some(Heard::WrongLength { wanted: 6 }));
        assert_eq!(expected.hears("Cancel!", NOW, false), Some(Heard::Input(Input::Cancel)));
        assert_eq!(
            [expected.hears("done", NOW, false), expected.hears("481516", NOW - 2 * MINUTE, false)],
            [None, None]
        );
    }

    #[test]
    fn what_comes_too_late_is_still_kept_from_the_model() {
        let expired = expected(Kind::Code { length: None }).closed(&CardState::Expired, NOW).unwrap();
        assert_eq!(expired.hears("481516", NOW + MINUTE, false), Some(Heard::Late));
        assert_eq!(
            [expired.hears("hello", NOW, false), expired.hears("481516", NOW + 11 * MINUTE, false)],
            [None, None]
        );

        let crashed = |typing| expected(Kind::Page { typing }).closed(&CardState::Cancelled, NOW).unwrap();
        assert_eq!(crashed(true).hears("Rosebud", NOW, false), Some(Heard::Late));
        assert_eq!(crashed(false).hears("Type Rosebud", NOW, false), Some(Heard::Late));
        assert_eq!(crashed(false).hears("What happened?", NOW, false), None);
        assert_eq!(expected(Kind::Page { typing: true }).closed(&CardState::Answered(String::new()), NOW), None);
    }
}
