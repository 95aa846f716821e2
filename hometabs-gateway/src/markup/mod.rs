//! Turns the model's Markdown into Telegram messages.
//!
//! The Markdown is parsed (`source`), laid out as one text with flat runs of style (`blocks`, `inlines`, `table`), cut
//! into messages (`split`), and only then given its tags (`html`). So no cut falls inside a tag, and each message opens
//! the styles that it needs. Nothing here recurses, so nesting cannot overflow the stack.

mod blocks;
mod html;
mod inlines;
mod link;
pub mod rich;
mod source;
mod split;
mod styled;
mod table;
#[cfg(test)]
mod tests;

use source::Source;
use styled::{Style, Styled, is_blank};

/// The most UTF-16 units of text that one message holds.
pub const MESSAGE_LIMIT: usize = 4096;

/// One Telegram message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    /// For Telegram's HTML parse mode.
    pub html: String,
    /// The same without markup, for when Telegram refuses the HTML. Link addresses are written out, so it may be too
    /// long for one message: pass it through [`split_plain`].
    pub plain: String,
}

/// Renders Markdown as messages that are each valid alone. None is blank.
pub fn render(markdown: &str) -> Vec<Part> {
    let mut styled = blocks::lay_out(&Source::new(markdown));
    if is_blank(styled.text()) {
        // An answer such as "#" is all markup to the parser, but is still the answer.
        styled = Styled::new(markdown, &Style::default());
    }
    split::ranges(styled.text(), MESSAGE_LIMIT, |range| html::end_within_entity_limits(&styled, range))
        .into_iter()
        .map(|range| html::part(&styled, range))
        .collect()
}

/// Splits text into pieces of at most `limit` UTF-16 units. Only white space at the cuts is left out.
///
/// A character is never halved, so a `limit` below 2 can be exceeded.
pub fn split_plain(text: &str, limit: usize) -> Vec<String> {
    split::ranges(text, limit, |range| range.end).into_iter().map(|range| text[range].to_owned()).collect()
}
