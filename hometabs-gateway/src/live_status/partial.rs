//! The end of an answer that is still being written, free of secrets wherever its fragments were cut.

use crate::secrets::Scrubber;

/// Leaves room in one message for the steps above it.
const KEPT_BYTES: usize = 2400;
const FENCE: &str = "```";

#[derive(Debug, Default)]
pub struct Partial {
    markdown: String,
    /// Not shown until it is known not to be the start of a secret.
    doubtful: String,
}

impl Partial {
    pub fn markdown(&self) -> &str {
        &self.markdown
    }

    pub fn push(&mut self, fragment: &str, scrubber: &Scrubber) {
        let mut text = scrubber.scrub(std::mem::take(&mut self.doubtful) + fragment);
        self.doubtful = text.split_off(scrubber.doubtful_from(&text));
        self.markdown += &text;
        if self.markdown.len() > KEPT_BYTES {
            self.drop_start();
        }
    }

    /// A third goes at once, so that the text stands still for a while and can be read.
    fn drop_start(&mut self) {
        let least = self.markdown.ceil_char_boundary(self.markdown.len() - KEPT_BYTES * 2 / 3);
        let near = &self.markdown[least..self.markdown.ceil_char_boundary(least + KEPT_BYTES / 6)];
        let (dropped, kept) = self.markdown.split_at(least + near.find('\n').or(near.find(' ')).map_or(0, |at| at + 1));
        let in_code = dropped.lines().filter(|line| line.trim_start().starts_with(FENCE)).count() % 2 == 1;
        self.markdown = format!("…\n{}\n{kept}", if in_code { FENCE } else { "" });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_secret_shows_wherever_it_is_cut() {
        let scrubber = Scrubber::new(["123456:ABCDEFGHIJ", "KEY-KEY-KLMNOP"]);
        let text = "é 123456:ABCDEFGHIJ, 123456%3AABCDEFGHIJ, ABCDEFGHIJKEY-KEY-KLMNOP é 12 KE.";
        let whole = "é [secret], [secret], [secret][secret] é 12 KE.";
        let characters: Vec<_> = text.chars().collect();
        for size in 1..=characters.len() {
            let mut partial = Partial::default();
            for fragment in characters.chunks(size) {
                partial.push(&String::from_iter(fragment), &scrubber);
                assert!(whole.starts_with(partial.markdown()), "{partial:?}");
            }
            assert_eq!(partial.markdown(), whole);
        }
    }

    #[test]
    fn a_long_answer_keeps_its_end_and_stays_in_its_code_block() {
        let (mut partial, scrubber) = (Partial::default(), Scrubber::new([]));
        partial.push("Here:\n```js\n", &scrubber);
        (0..2000).for_each(|number| partial.push(&format!("строка {number}\n"), &scrubber));
        assert!(partial.markdown().starts_with("…\n```\nстрока ") && partial.markdown().ends_with("строка 1999\n"));
        partial.push(&format!("```\n{}", "語".repeat(100_000)), &scrubber);
        assert!(partial.markdown().starts_with("…\n\n語") && partial.markdown().len() <= KEPT_BYTES);
    }
}
