//! Finds a one-time code in a message: by itself, grouped, or inside a pasted SMS.

use std::ops::RangeInclusive;

const LENGTH: RangeInclusive<usize> = 4..=10;
/// Three joined SMS.
const MAX_MESSAGE_CHARS: usize = 480;

const CODE: &str = "code otp passcode pin tan mtan smstan 2fa código codigo codice kod kode koodi код رمز کد קוד";
/// In an SMS these mean a code. In a question they need not.
const SIGN_IN: &str = "password passwort token verification verify login log sign пароль";
/// How a question asks for a code without the word.
const SENT: &str = "sms texted authenticator verification";
/// Also the end of a longer word, or somewhere in a script without spaces.
const CODE_PARTS: &str = "code 验证码 驗證碼 校验码 コード 認証番号 ワンタイム 인증번호";
/// Words of an SMS that never says "code". People use them too, so they vouch only for a usual one.
const HINTS: &str = "approve authenticate authentication authorise authorize confirm security secure share expires \
                     clave senha mobiletan şifre şifreniz kodunuz hasło koden engångskod";
const OTHER_CODE: &str = "zip post postal postcode sort promo discount coupon voucher area country swift tracking door \
                          booking reference gift customer product airport";
/// What names the number after it as something else.
const LABELS: &str =
    "order invoice ref reference account card ending in call on phone no number id pay of bill amount total booking";
const BEFORE: &str = "is use enter ist lautet est es è é";
const AFTER: &str = "is ist est es è é";
const FILLERS: &str = "it s its is here you go the my ok okay sorry try that this new one got thanks";

#[derive(Debug, PartialEq)]
pub enum Found {
    Code(String),
    /// An SMS in which several numbers could be it. A wrong guess would cost a try.
    Unclear,
}

impl Found {
    /// Unlike a year, an amount or a flight's number, it is seldom anything else.
    pub fn is_usual(&self) -> bool {
        match self {
            Self::Code(code) => is_usual(code),
            Self::Unclear => true,
        }
    }
}

fn is_usual(code: &str) -> bool {
    is_number(code) && (6..=8).contains(&code.len())
}

pub fn find(text: &str) -> Option<Found> {
    if text.chars().count() > MAX_MESSAGE_CHARS {
        return None;
    }
    let text: String = text.chars().filter_map(plain).collect();
    bare(text.trim_matches(|sign: char| !sign.is_alphanumeric() && !"$€£+/".contains(sign)))
        .map(Found::Code)
        .or_else(|| in_prose(&text))
}

/// Whether a question or its answer speaks of what is likely a one-time code.
pub fn is_named_in(text: &str) -> bool {
    let lower: Vec<_> = words(text).iter().map(|word| word.to_lowercase()).collect();
    (0..lower.len()).any(|index| names_code(&lower, index, SENT))
}

fn names_code(lower: &[String], index: usize, also: &str) -> bool {
    let word = &lower[index];
    (is_in(CODE, word) || is_in(also, word) || CODE_PARTS.split(' ').any(|part| word.contains(part)))
        && !lower[index.saturating_sub(1)..=index].iter().any(|word| is_in(OTHER_CODE, word))
}

/// Phones type digits in their own script, and copy invisible marks along.
fn plain(sign: char) -> Option<char> {
    let zero =
        ['٠', '۰', '०', '０'].into_iter().find(|zero| (*zero as u32..*zero as u32 + 10).contains(&(sign as u32)));
    match (sign, zero) {
        (_, Some(zero)) => char::from_digit(sign as u32 - zero as u32, 10),
        ('\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}', _) => None,
        ('\u{2010}'..='\u{2015}' | '\u{2212}', _) => Some('-'),
        ('：', _) => Some(':'),
        _ => Some(if sign.is_whitespace() && sign != '\n' { ' ' } else { sign }),
    }
}

fn bare(text: &str) -> Option<String> {
    let mut groups: Vec<_> = text.split([' ', '-']).filter(|group| !group.is_empty()).collect();
    // Google writes G-123456, and its field takes the digits.
    if matches!(groups[..], [prefix, rest] if prefix.len() == 1 && !is_number(prefix) && is_number(rest))
        && text.contains('-')
    {
        groups.remove(0);
    }
    let code = groups.concat();
    let sizes: Vec<_> = groups.iter().map(|group| group.len()).collect();
    let digits = code.matches(|sign: char| sign.is_ascii_digit()).count();
    let capitals = !code.contains(|sign: char| sign.is_ascii_lowercase());
    let fits = match groups[..] {
        _ if is_number(&code) => !matches!(sizes[..], [4, 2, 2] | [2, 2, 4]),
        // 10am and 100eur are quantities.
        [word] => {
            let unit = word.trim_start_matches(|sign: char| sign.is_ascii_digit());
            let quantity = (2..=4).contains(&unit.len()) && unit.bytes().all(|byte| byte.is_ascii_alphabetic());
            !quantity && (digits >= 2 || (digits == 1 && capitals))
        }
        _ => {
            let mixed = groups.iter().any(|group| !is_number(group) && group.contains(char::is_numeric));
            let even = sizes.iter().all(|size| *size == sizes[0] && *size >= 3);
            even && (mixed || (capitals && !text.contains(' ')))
        }
    };
    (fits && LENGTH.contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(code)
}

fn in_prose(text: &str) -> Option<Found> {
    let words = words(text);
    let lower: Vec<_> = words.iter().map(|word| word.to_lowercase()).collect();
    let at = |index: Option<usize>| index.and_then(|index| lower.get(index)).map_or("", String::as_str);
    let names_code = |index: usize| names_code(&lower, index, SIGN_IN);
    let speaks_of_code = (0..words.len()).any(names_code);
    let has_only_a_sender = words.len() == 2 && text.trim_start().starts_with(&format!("{}:", words[0]));
    let hints = has_only_a_sender || lower.iter().any(|word| is_in(HINTS, word));
    let candidates = words.iter().enumerate().filter_map(|(index, word)| {
        let before = index.checked_sub(1);
        let named = before.is_some_and(names_code);
        let introduced = named || is_in(BEFORE, at(before)) || is_in(AFTER, at(Some(index + 1)));
        let shouted = named && word.len() >= 5 && word.len() <= 8 && word.bytes().all(|byte| byte.is_ascii_uppercase());
        let code = bare(word).or_else(|| shouted.then(|| (*word).to_owned()))?;
        let usual = is_usual(&code) && !is_in(LABELS, at(before));
        let alone = lower.iter().enumerate().all(|(other, word)| other == index || is_in(FILLERS, word));
        let rank = (introduced, usual);
        (alone || (hints && usual) || (speaks_of_code && (introduced || usual || index == 0))).then_some((rank, code))
    });
    let candidates: Vec<_> = candidates.collect();
    let (best, code) = candidates.iter().max()?;
    let rivals = candidates.iter().any(|(rank, other)| rank == best && other != code);
    Some(if rivals { Found::Unclear } else { Found::Code(code.clone()) })
}

/// An amount, a date, a time and a number in groups each stay one word.
fn words(text: &str) -> Vec<&str> {
    let signs: Vec<_> = text.char_indices().collect();
    let sign = |index: usize| signs.get(index).map_or(' ', |(_, sign)| *sign);
    let (mut words, mut start) = (Vec::new(), 0);
    for (index, &(at, here)) in signs.iter().enumerate() {
        let (before, after) = (sign(index.wrapping_sub(1)), sign(index + 1));
        let group = |count| (1..=count).all(|step| sign(index + step).is_ascii_digit());
        let so_far = text[start..at].rsplit(' ').next().unwrap_or_default();
        let joins = match here {
            '.' | ',' | ':' | '/' => before.is_ascii_digit() && after.is_ascii_digit(),
            ' ' => is_number(so_far) && so_far.len() <= 4 && group(2),
            '-' => before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric() && !after.is_lowercase(),
            '$' | '€' | '£' | '¥' | '₹' | '*' | '+' => true,
            _ => here.is_alphanumeric(),
        };
        // Chinese and Japanese put no space before a number.
        let is_wide = |sign: char| sign >= '\u{2e80}';
        if !joins || is_wide(here) != is_wide(before) {
            words.push(&text[start..at]);
            start = if joins { at } else { at + here.len_utf8() };
        }
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_taken_as_people_send_it() {
        for text in [
            "481516",
            " 481 516\n",
            "481-516.",
            "481\u{a0}–\u{a0}516",
            "4 8 1 5 1 6",
            "48 15 16",
            "\u{202a}４８１５１６\u{202c}",
            "٤٨١٥١٦",
            "it's 481516",
            "Code: 481 516",
            "G-481516",
            "G-481516 is your Google verification code.",
            "Harbour: 481516",
            "Enter 481516 to approve your payment of £84.20",
            "Your security number is 481516",
            "Tu clave de firma es 481516",
            "Use 481516 to sign in to Harbour Bank",
            "Harbour Bank: 481-516 is your code. It expires in 10 minutes. Not you? Call 0800 123 4567.",
            "Your one-time passcode for £1500.00 to card ending 4242 on 02/01/2027 at 14:05 is 481516. Ref 99887766",
            "Your code is 481516.\n\n@bank.example #481516",
            "Ihr Bestätigungscode lautet: 481516",
            "Код: 481516. Никому не сообщайте",
            "【银行】您的验证码是481516，5分钟内有效",
        ] {
            assert_eq!(find(text), Some(Found::Code("481516".to_owned())), "{text}");
        }
        for (text, code) in [
            ("0042", "0042"),
            ("1234 5678", "12345678"),
            ("F7K2M", "F7K2M"),
            ("x7k-2mq", "x7k2mq"),
            ("QRS-TUV", "QRSTUV"),
            ("code BCDFG", "BCDFG"),
            ("Your PIN is 7301, valid until 2027", "7301"),
        ] {
            assert_eq!(find(text), Some(Found::Code(code.to_owned())), "{text}");
        }
        assert_eq!(find("Your codes: 481516, 234200"), Some(Found::Code("481516".to_owned())));
        assert_eq!(find("The code is 481516 and the other code is 234200"), Some(Found::Unclear));
    }

    #[test]
    fn a_question_asks_for_a_code_only_if_it_says_so() {
        for question in ["What code did you get?", "Which number is in the SMS?", "Wie lautet der Bestätigungscode?"] {
            assert!(is_named_in(question), "{question}");
        }
        for question in ["Which account do I sign in to?", "Your postcode?", "What is the sort code?", "How much?"] {
            assert!(!is_named_in(question), "{question}");
        }
    }

    #[test]
    fn anything_else_is_no_code() {
        for text in [
            "",
            "wait",
            "STOP",
            "123",
            "84.20",
            "£1500",
            "pay 50",
            "pay 500",
            "10am",
            "100eur",
            "2027-01-02",
            "+44 7700 900123",
            "check order 481516",
            "Order: 481516",
            "confirm booking 481516",
            "confirm that it is 2026",
            "No code yet, pay invoice 471100 instead",
            "the code has not come, try 0171 2345678",
            "my zip code is 90210",
            "get the statement for 2026 too",
            "https://example.com/481516",
        ] {
            assert_eq!(find(text), None, "{text}");
        }
    }
}
