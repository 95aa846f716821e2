//! Writes styled text in Telegram's HTML, and knows what that costs.

use std::ops::Range;

use teloxide::utils::html::escape;

use super::{
    MESSAGE_LIMIT, Part, link,
    styled::{Kind, Style, Styled},
};

/// Telegram silently drops the entities after about the hundredth, and adds some of its own.
const ENTITY_LIMIT: usize = 90;
/// Telegram refuses a message with about 9,500 bytes of entities.
const ENTITY_BYTES_LIMIT: usize = 8500;
/// What an entity is taken to cost beside its opening tag. It exceeds the longest closing tag.
const ENTITY_OVERHEAD: usize = 32;

// Within the other limits, a message cannot reach the one on its raw size.
const _: () = assert!(MESSAGE_LIMIT * "&amp;".len() + ENTITY_BYTES_LIMIT <= 32_768);

#[derive(Clone, Copy, PartialEq)]
enum Tag<'a> {
    Quote,
    Link(&'a str),
    Bold,
    Italic,
    Strike,
    Code,
    CodeBlock(Option<&'a str>),
}

impl Tag<'_> {
    fn opening(self) -> String {
        match self {
            Self::Quote => "<blockquote>".into(),
            Self::Link(address) => format!("<a href=\"{}\">", escape_attribute(address)),
            Self::Bold => "<b>".into(),
            Self::Italic => "<i>".into(),
            Self::Strike => "<s>".into(),
            Self::Code => "<code>".into(),
            Self::CodeBlock(None) => "<pre>".into(),
            Self::CodeBlock(Some(language)) => format!("<pre><code class=\"language-{}\">", escape_attribute(language)),
        }
    }

    fn closing(self) -> &'static str {
        match self {
            Self::Quote => "</blockquote>",
            Self::Link(_) => "</a>",
            Self::Bold => "</b>",
            Self::Italic => "</i>",
            Self::Strike => "</s>",
            Self::Code => "</code>",
            Self::CodeBlock(None) => "</pre>",
            Self::CodeBlock(Some(_)) => "</code></pre>",
        }
    }
}

/// A style's tags, outermost first. Telegram allows no emphasis on code.
fn tags(style: &Style) -> Vec<Tag<'_>> {
    let (kind, takes_emphasis) = match &style.kind {
        Kind::Prose => (None, true),
        Kind::Link(address) => (Some(Tag::Link(address)), true),
        Kind::Code => (Some(Tag::Code), false),
        Kind::CodeBlock { language } => (Some(Tag::CodeBlock(language.as_deref())), false),
    };
    let emphasis = [(style.bold, Tag::Bold), (style.italic, Tag::Italic), (style.strike, Tag::Strike)];
    let emphasis = emphasis.map(|(is_on, tag)| (is_on && takes_emphasis).then_some(tag));
    [style.quote.then_some(Tag::Quote), kind].into_iter().chain(emphasis).flatten().collect()
}

/// How many of the open tags stay open.
fn shared(open: &[Tag<'_>], wanted: &[Tag<'_>]) -> usize {
    open.iter().zip(wanted).take_while(|(open, wanted)| open == wanted).count()
}

/// How far into `range` one message can reach before it has too many entities. The first run always fits.
pub fn end_within_entity_limits(styled: &Styled, range: Range<usize>) -> usize {
    let (mut count, mut bytes) = (0, 0);
    let mut open = Vec::new();
    for (run, style) in styled.runs_in(range.clone()) {
        let wanted = tags(style);
        for tag in &wanted[shared(&open, &wanted)..] {
            count += 1;
            bytes += tag.opening().len() + ENTITY_OVERHEAD;
        }
        if (count > ENTITY_LIMIT || bytes > ENTITY_BYTES_LIMIT) && run.start > range.start {
            return run.start;
        }
        open = wanted;
    }
    range.end
}

pub fn part(styled: &Styled, range: Range<usize>) -> Part {
    let mut part = Part { html: String::new(), plain: String::new() };
    let mut open = Vec::new();
    let mut label_start = 0;
    let runs = styled.runs_in(range).map(|(run, style)| (&styled.text()[run], tags(style)));
    // The last, empty run closes every tag.
    for (text, wanted) in runs.chain([("", Vec::new())]) {
        let kept = shared(&open, &wanted);
        for tag in open[kept..].iter().rev() {
            part.html.push_str(tag.closing());
            if let Tag::Link(address) = tag
                && !link::spells_out(&part.plain[label_start..], address)
            {
                part.plain.push_str(&format!(" ({address})"));
            }
        }
        for tag in &wanted[kept..] {
            part.html.push_str(&tag.opening());
            if let Tag::Link(_) = tag {
                label_start = part.plain.len();
            }
        }
        part.html.push_str(&escape(text));
        part.plain.push_str(text);
        open = wanted;
    }
    part
}

pub fn escape_attribute(text: &str) -> String {
    escape(text).replace('"', "&quot;")
}
