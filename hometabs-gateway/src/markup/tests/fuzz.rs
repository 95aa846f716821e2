//! Seeded random input. `FUZZ_ROUNDS` sets how much.

use fastrand::Rng;

use super::{checked, validator};
use crate::markup::split_plain;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    " ", " ", " ", "\n", "\n", "\n\n", "\r\n", "\r", "\t", "    ", "*", "**", "***", "_", "__", "~", "~~", "`", "``",
    "\n```", "\n```\n", "\n~~~\n", "\n> ", "> ", "\n- ", "\n  - ", "\n1. ", "\n7) ", "\n- [x] ", "\n# ", "\n---\n",
    "\n===\n", "[", "]", "![", "](", ")", "(", "]: ", "\n[", "[r]", "\n[r]: ", "](https://example.com/", "](tg:",
    " \"", "\"", "'", "<", ">", "<b>", "</b>", "<br>", "\n<div>", "<!--", "-->", "&", "&amp;", "&#0;", "&#10;", "\\",
    "|", " | ", "\\|", "\n|", "\n|-|\n", "\n-|-\n", "\n\na|b\n:-|-:\n", "$", "https://example.com/", "www.", "@", ".",
    "😀", "👩‍👩‍👧", "\u{301}", "語", "：", "\u{200b}", "\u{a0}", "\u{feff}", "\0",
];

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().expect("FUZZ_ROUNDS is a number"))
}

/// Random markup around the words `q0z`, `q1z` and so on, and how many of them there are.
fn document(rng: &mut Rng) -> (String, usize) {
    // A few kinds of fragment at a time meet each other far more often than all of them would.
    let fragments: Vec<_> = (0..rng.usize(2..30)).map(|_| FRAGMENTS[rng.usize(..FRAGMENTS.len())]).collect();
    let length = if rng.u8(..20) == 0 { 4000 } else { 40 };
    let (mut text, mut words) = (String::new(), 0);
    for _ in 0..rng.usize(..length) {
        if rng.u8(..3) == 0 {
            text += &format!("q{words}z");
            words += 1;
        } else {
            text += fragments[rng.usize(..fragments.len())];
        }
    }
    (text, words)
}

/// Everything that the messages tell: text, addresses and code languages.
fn told(markdown: &str) -> (String, String) {
    let (mut text, mut attributes) = (String::new(), String::new());
    for part in checked(markdown) {
        let message = validator::read(&part.html).unwrap();
        let mut plain = part.plain.chars();
        assert!(message.text.chars().all(|c| plain.any(|other| other == c)), "plain lacks text: {markdown:?}");
        for address in &message.links {
            assert!(part.plain.contains(address.split_once("//").unwrap().1), "plain lacks {address}: {markdown:?}");
            attributes += address;
        }
        attributes.extend(part.html.split("class=\"").skip(1).filter_map(|rest| rest.split('"').next()));
        text += &message.text;
    }
    (text, attributes)
}

#[test]
fn fuzz_every_part_is_valid_and_every_word_is_kept_in_order() {
    for seed in seeds() {
        let (markdown, words) = document(&mut Rng::with_seed(seed));
        let (text, attributes) = told(&markdown);
        let has_definitions = markdown.contains("]:");
        // Definitions move to their links, and headings to their cells.
        let may_move = has_definitions || markdown.contains("-|");
        let mut rest = text.as_str();
        for word in (0..words).map(|number| format!("q{number}z")) {
            match rest.split_once(&word) {
                Some((_, after)) if !may_move => rest = after,
                _ => {
                    let is_kept = attributes.contains(&word) || (may_move && text.contains(&word));
                    assert!(is_kept, "seed {seed} loses {word}\nmarkdown: {markdown:?}\ntext: {text:?}");
                }
            }
        }
    }
}

#[test]
fn fuzz_plain_pieces_fit_and_keep_every_visible_character() {
    let visible =
        |text: &str| text.replace(|c: char| c.is_whitespace() || "\0\u{200b}\u{200d}\u{feff}".contains(c), "");
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let ((text, _), limit) = (document(&mut rng), rng.usize(2..200));
        let pieces = split_plain(&text, limit);
        assert!(pieces.iter().all(|piece| piece.encode_utf16().count() <= limit), "seed {seed}");
        assert!(pieces.iter().all(|piece| !visible(piece).is_empty()), "seed {seed}");
        assert_eq!(visible(&pieces.concat()), visible(&text), "seed {seed}");
    }
}
