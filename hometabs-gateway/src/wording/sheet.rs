//! A message that mixes our words with foreign ones.
//!
//! Our own words are plain or bold. Every word from a page is in monospace, on one line, with nothing invisible in it,
//! so a page can neither write a line of its own nor make a link or a command that can be tapped.

use hometabs_proto::text::one_line;
use teloxide::utils::html::escape;
use unicode_general_category::{GeneralCategory, get_general_category};

use crate::telegram::outgoing::Text;

/// Leaves room for the outcome, and stays under Telegram's hundred entities.
const MAX_FIELDS: usize = 24;
const FIELDS_BUDGET: usize = 2200;
pub const VALUE_CHARS: usize = 300;
const NAME_CHARS: usize = 60;
const BRIEF_CHARS: usize = 300;

/// The same words with and without markup.
#[derive(Default)]
pub struct Sheet {
    pub plain: String,
    pub html: String,
    /// Something has been cut short.
    pub(super) clipped: bool,
}

impl Sheet {
    pub(super) fn tagged(&mut self, tag: &str, text: &str) -> &mut Self {
        self.plain += text;
        self.html += &format!("<{tag}>{}</{tag}>", escape(text));
        self
    }

    pub fn ours(&mut self, text: &str) -> &mut Self {
        self.plain += text;
        self.html += &escape(text);
        self
    }

    pub fn bold(&mut self, text: &str) -> &mut Self {
        self.tagged("b", text)
    }

    /// The end of a host is what says whose it is.
    pub fn site(&mut self, host: &str) -> &mut Self {
        let site: Vec<char> = visible(host).replace(char::is_whitespace, " ").chars().collect();
        let tail: String = site[site.len().saturating_sub(100)..].iter().collect();
        self.bold(&format!("{}{tail}", if site.len() > 100 { "…" } else { "" }))
    }

    /// `limit` is in UTF-16 units, as Telegram counts.
    pub fn foreign(&mut self, text: &str, limit: usize) -> &mut Self {
        let line = visible(&one_line(text));
        let mut units = 0;
        let fits = |character: &char| {
            units += character.len_utf16();
            units <= limit
        };
        let shown: String = line.chars().take_while(fits).collect();
        self.clipped |= shown.len() < line.len();
        let mark = if shown.len() < line.len() { "…" } else { "" };
        self.ours("“").tagged("code", &format!("{}{mark}", if shown.is_empty() { " " } else { &shown })).ours("”")
    }

    pub fn fields<'a>(&mut self, fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> &mut Self {
        for (name, value) in fields {
            if self.html.matches("<code>").count() > 2 * MAX_FIELDS || self.plain.encode_utf16().count() > FIELDS_BUDGET
            {
                self.clipped = true;
                break;
            }
            self.ours("\n• ");
            if !name.trim().is_empty() {
                self.foreign(name, NAME_CHARS).ours(": ");
            }
            self.foreign(value, VALUE_CHARS);
        }
        self
    }

    pub fn text(self) -> Text {
        Text { plain: self.plain, html: Some(self.html), keyboard: Vec::new() }
    }
}

/// Characters that draw nothing, or reorder their neighbours, are spelt out.
pub fn visible(text: &str) -> String {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    let hides = |character: char| {
        // The two joiners are part of ordinary Persian, Hindi and emoji.
        !"\n\t\u{200c}\u{200d}".contains(character)
            && matches!(get_general_category(character), Control | Format | LineSeparator | ParagraphSeparator)
    };
    text.chars().map(|it| if hides(it) { it.escape_unicode().to_string() } else { it.to_string() }).collect()
}

/// Foreign text, on one short line.
pub fn brief(text: &str) -> String {
    text.split_whitespace()
        .flat_map(|word| std::iter::once(' ').chain(word.chars()))
        .skip(1)
        .take(BRIEF_CHARS)
        .collect()
}
