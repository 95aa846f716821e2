//! What a tool answered.

use crate::Message;

#[derive(Debug, Default)]
pub struct Said {
    pub text: String,
    pub failed: bool,
    /// In base64.
    pub images: Vec<String>,
    /// Those that came before the answer.
    pub cards: Vec<Message>,
}

impl Said {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(!self.failed, "the tool failed: {}", self.text);
        self
    }

    #[track_caller]
    pub fn fails(self, words: &str) -> Self {
        assert!(self.failed, "the tool succeeded: {}", self.text);
        self.has(words)
    }

    #[track_caller]
    pub fn has(self, words: &str) -> Self {
        assert!(self.text.contains(words), "no {words:?} in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn lacks(self, words: &str) -> Self {
        assert!(!self.text.contains(words), "{words:?} is in:\n{}", self.text);
        self
    }

    /// The first ref after these words, such as `button "Save"`.
    #[track_caller]
    pub fn reference(&self, words: &str) -> String {
        let after = self.text.split_once(words).and_then(|(_, after)| after.split_once("[e")?.1.split_once(']'));
        format!("e{}", after.unwrap_or_else(|| panic!("no ref after {words:?} in:\n{}", self.text)).0)
    }

    /// The call raised exactly one card.
    #[track_caller]
    pub fn card(&self) -> &Message {
        assert_eq!(self.cards.len(), 1, "cards before: {}", self.text);
        &self.cards[0]
    }
}
