//! Finds a secret where a page shows it again, in any letter case and however it is grouped. Pure.

use super::secrets::DOTS;

/// From this length on, a number is itself even beside letters, as in `code%3D481516`.
const UNMISTAKABLE: usize = 6;
const GAPS: [&str; 6] = [" ", "-", "+", "\n", "\u{a0}", "%20"];
/// About a thousand codes of six digits share each sum.
const SUM_BITS: u32 = 10;
const BOX_CHARS: usize = 4;
/// In bytes, from one box to the next in a listing.
const BOX_DISTANCE: usize = 400;

pub fn without(text: &str, secret: &str) -> String {
    let is_number = secret.len() >= UNMISTAKABLE && is_number(secret);
    let joins = |sign: char| if is_number { sign.is_ascii_digit() } else { sign.is_ascii_alphanumeric() };
    let (mut shown, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        match after(rest, secret).filter(|after| !shown.ends_with(joins) && !after.starts_with(joins)) {
            Some(after) => (shown, rest) = (shown + DOTS, after),
            None => {
                shown.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
    }
    shown
}

/// A listing of a form with a box for each digit has names and refs between them. Every word of a box's size near
/// them goes too, or those left would tell which had gone.
pub fn without_boxes(text: &str, secret: &str) -> String {
    let sizes =
        (1..=BOX_CHARS).filter(|size| secret.is_ascii() && secret.len() > *size && secret.len().is_multiple_of(*size));
    sizes.fold(text.to_owned(), |text, size| {
        let words = text.split(|sign: char| !sign.is_ascii_alphanumeric());
        let could_be = |word: &&str| word.len() == size && (is_number(word) || !is_number(secret));
        let places: Vec<_> = words.filter(could_be).map(|word| word.as_ptr().addr() - text.as_ptr().addr()).collect();
        let spells = |row: &&[usize]| {
            let mut words = row.iter().map(|at| &text.as_bytes()[*at..at + size]);
            secret.as_bytes().chunks(size).all(|part| words.any(|word| word.eq_ignore_ascii_case(part)))
        };
        let (mut shown, mut copied) = (String::new(), 0);
        for at in places.chunk_by(|at, next| next - at <= BOX_DISTANCE).filter(spells).flatten() {
            (shown, copied) = (shown + &text[copied..*at] + "•", at + size);
        }
        shown + &text[copied..]
    })
}

/// What follows the secret, if the text begins with it.
fn after<'a>(text: &'a str, secret: &str) -> Option<&'a str> {
    secret.char_indices().try_fold(text, |rest, (index, wanted)| {
        let is_wanted = |sign: char| sign.eq_ignore_ascii_case(&wanted);
        rest.strip_prefix(is_wanted).or_else(|| past_gap(rest).filter(|_| index > 0)?.strip_prefix(is_wanted))
    })
}

/// A form with a box for each digit puts the next box's name between them.
fn past_gap(text: &str) -> Option<&str> {
    let in_name = |sign: char| sign.is_ascii_alphanumeric() || "_-%[].".contains(sign);
    let past_name = || text.strip_prefix('&')?.trim_start_matches(in_name).strip_prefix('=');
    GAPS.into_iter().find_map(|gap| text.strip_prefix(gap)).or_else(past_name)
}

/// The code's length, whether it is a number, and a short sum. It is stored, so it must not vary between versions.
pub fn trace(code: &str) -> u16 {
    let mix = |sum: u32, byte: u8| (sum ^ u32::from(byte.to_ascii_lowercase())).wrapping_mul(0x9e37_79b1);
    let sum = code.bytes().fold(0, mix) >> (u32::BITS - SUM_BITS);
    (((code.len() as u16) << 1 | u16::from(is_number(code))) << SUM_BITS) | sum as u16
}

/// What in the text could be the code that left this trace.
pub fn fitting(text: &str, wanted: u16) -> Vec<String> {
    let (length, numeric) = (usize::from(wanted >> (SUM_BITS + 1)), wanted >> SUM_BITS & 1 == 1);
    let belongs = |sign: char| if numeric { sign.is_ascii_digit() } else { sign.is_ascii_alphanumeric() };
    let begins = |at: &usize| !text[..*at].ends_with(belongs);
    let read = |at: usize| {
        let (mut code, mut rest) = (String::new(), &text[at..]);
        while code.len() < length {
            rest = past_gap(rest).unwrap_or(rest);
            code.push(rest.chars().next().filter(|sign| belongs(*sign))?);
            rest = &rest[1..];
        }
        // Ordinary words are too many for so short a sum.
        let is_words = code.contains(char::is_lowercase) && !code.contains(char::is_numeric);
        (!rest.starts_with(belongs) && !is_words && trace(&code) == wanted).then_some(code)
    };
    text.match_indices(belongs).map(|(at, _)| at).filter(begins).filter_map(read).collect()
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_echo_is_found_however_it_is_grouped_and_other_numbers_stay() {
        for (secret, text, shown) in [
            ("481516", "“481 516” is wrong, and so is 4-8-1-5-1-6", "“••••” is wrong, and so is ••••"),
            ("481516", "/next?to=code%3D481516&n=94815160", "/next?to=code%3D••••&n=94815160"),
            ("481516", "/in?d1=4&d2=8&d3=1&d4=5&d5=1&d%5B6%5D=6&go=1", "/in?d1=••••&go=1"),
            ("481516", "?said=481%20516", "?said=••••"),
            ("1204", "button \"Go\" [e1204] 1204", "button \"Go\" [e1204] ••••"),
            ("x7k2mq", "X7K-2MQ", "••••"),
        ] {
            assert_eq!(without(text, secret), shown);
            let found = fitting(text, trace(secret));
            assert!(!found.is_empty() && found.iter().all(|code| code.eq_ignore_ascii_case(secret)), "{text}");
        }
    }

    #[test]
    fn a_code_listed_box_by_box_is_found() {
        let listing = |values: &[&str]| {
            let line = |(value, number)| format!("- textbox \"Digit {number}\" [ref=e{number}]: \"{value}\"\n");
            values.iter().zip(1..).map(line).collect::<String>()
        };
        let shown = without_boxes(&listing(&["4", "8", "1", "5"]), "4815");
        assert_eq!(shown.lines().nth(2), Some("- textbox \"Digit •\" [ref=e3]: \"•\""));
        assert_eq!(without_boxes(&listing(&["X7K", "2MQ"]), "x7k2mq").matches(": \"•\"").count(), 2);
        let other = listing(&["4", "8", "9", "9"]);
        assert_eq!(without_boxes(&other, "4815"), other);
    }

    #[test]
    fn a_trace_is_shared_by_one_code_in_a_thousand() {
        let alike = (400_000..500_000).filter(|code| trace(&code.to_string()) == trace("481516")).count();
        assert!((50..200).contains(&alike), "{alike}");
    }
}
