//! Keeps secrets off cards, where they come from a request, an address or the model. The page script masks fields.

use super::{
    echo,
    keywords::{CODE, NOT_A_CODE, SECRET, Words},
};

pub const DOTS: &str = "••••";

pub fn masked(name: &str, value: &str) -> String {
    let name = Words::of(name);
    let is_code = name.has(CODE) && !name.has(NOT_A_CODE) && value.len() >= 4 && value.contains(char::is_numeric);
    if name.has(SECRET) || is_code { DOTS.to_owned() } else { without_card_numbers(value) }
}

/// Masks card numbers, and each of these texts where it is not part of a longer word.
pub fn without<'a>(text: &str, secrets: impl Iterator<Item = &'a String>) -> String {
    // A code may be typed a digit at a time, and masking those would hide every number.
    let mut secrets: Vec<_> = secrets.map(|secret| secret.trim()).filter(|secret| secret.len() > 2).collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets.into_iter().fold(without_card_numbers(text), |text, secret| echo::without(&text, secret))
}

/// For what no page script sees: titles, dialogs, addresses and requests. `secrets.js` does the same to a page's own
/// text, so that a number there never leaves the page.
pub fn without_card_numbers(text: &str) -> String {
    let mut shown = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(|sign: char| sign.is_ascii_digit()) {
        let (before, from) = rest.split_at(start);
        let run = from.split(|sign: char| !sign.is_ascii_digit() && sign != ' ' && sign != '-').next().unwrap_or(from);
        let run = run.trim_end_matches([' ', '-']);
        shown += before;
        // After letters it is part of something else, such as an IBAN.
        shown += &if before.ends_with(char::is_alphabetic) { run.to_owned() } else { mask_run(run) };
        rest = &from[run.len()..];
    }
    shown + rest
}

/// A card's number may stand between other numbers, such as a row's and its security code.
fn mask_run(run: &str) -> String {
    let groups: Vec<_> = run.split_inclusive([' ', '-']).collect();
    let (mut shown, mut next) = (String::new(), 0);
    while next < groups.len() {
        let digits_of = |count: usize| groups[next..next + count].concat().replace([' ', '-'], "");
        let card = (1..=4.min(groups.len() - next)).find(|count| is_card_number(&digits_of(*count)));
        match card.map(|count| (digits_of(count), groups[next + count - 1])) {
            Some((digits, last)) => {
                let separator = last.trim_start_matches(|sign: char| sign.is_ascii_digit());
                shown += &format!("{DOTS} {}{separator}", &digits[digits.len() - 4..]);
            }
            None => shown += groups[next],
        }
        next += card.unwrap_or(1);
    }
    shown
}

fn is_card_number(digits: &str) -> bool {
    let digits: Vec<_> = digits.chars().filter_map(|sign| sign.to_digit(10)).collect();
    let weighed = |(place, digit): (usize, &u32)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit };
    matches!(digits.len(), 15 | 16)
        && (2..=6).contains(&digits[0])
        && digits.iter().rev().enumerate().map(weighed).sum::<u32>() % 10 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_secrets_are_taken_out_of_prose() {
        let typed = ["123", "tide", "tide-pool", "4"].map(String::from);
        let shown = without("Pay 1234 for 4 by 4111111111111111, code 123, password tide-pool.", typed.iter());
        assert_eq!(shown, "Pay 1234 for 4 by •••• 1111, code ••••, password ••••.");
        assert_eq!(without("Code 481 516", ["481516".to_owned()].iter()), "Code ••••");
    }

    #[test]
    fn secrets_are_known_by_name_or_by_checksum() {
        for (name, value, shown) in [
            ("user.newPassword", "hunter2", "••••"),
            ("cvc", "123", "••••"),
            ("smsCode", "123456", "••••"),
            ("sort_code", "123456", "123456"),
            ("currencyCode", "EUR", "EUR"),
            ("note", "use 4111 1111 1111 1111 today", "use •••• 1111 today"),
            ("row", "1 4111 1111 1111 1111 123", "1 •••• 1111 123"),
            ("iban", "DE89 4111 1111 1111 1111 00", "DE89 4111 1111 1111 1111 00"),
            ("order", "4111111111111112", "4111111111111112"),
            ("passengers", "2", "2"),
        ] {
            assert_eq!(masked(name, value), shown);
        }
    }
}
