//! The arguments of the assistant's commands, as people type them.

use jiff::SignedDuration;

const MAX_CAP_CENTS: u32 = 10_000_000;
const MAX_TIMEOUT_SECONDS: i64 = 24 * 60 * 60;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cap {
    Errand,
    Day,
}

/// `3`, `#3`, or several, as `1, 2 and 5`.
pub fn numbers(typed: &str) -> Option<Vec<i64>> {
    let words = typed.split(|sign: char| sign.is_whitespace() || sign == ',');
    let words = words.filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("and"));
    let numbers: Vec<_> = words.map(|word| word.trim_matches(['#', '.']).parse().ok()).collect::<Option<_>>()?;
    Some(numbers).filter(|numbers| !numbers.is_empty())
}

/// Nothing means the opposite of what it is.
pub fn switch(typed: &str, is_on: bool) -> Option<bool> {
    if typed.is_empty() { Some(!is_on) } else { crate::settings::switch(typed).ok() }
}

/// `90`, `90 s`, `5m` or `1h 30min`.
pub fn seconds(typed: &str) -> Option<i64> {
    let with_unit = || typed.to_lowercase().parse::<SignedDuration>().ok().map(|duration| duration.as_secs());
    typed.parse().ok().or_else(with_unit).filter(|seconds| (1..=MAX_TIMEOUT_SECONDS).contains(seconds))
}

/// `day 20`, `$2.50 per errand`, `errand 2 day off`, or two amounts: the errand's and the day's. `None` is no cap.
pub fn caps(typed: &str) -> Option<Vec<(Cap, Option<u32>)>> {
    let typed = typed.to_lowercase().replace(", ", " ").replace(['$', '=', ':', '/'], " ");
    let (mut caps, mut amounts) = (Vec::new(), Vec::new());
    for word in typed.split_whitespace() {
        match word {
            "errand" | "errands" | "task" => caps.push(Cap::Errand),
            "day" | "daily" => caps.push(Cap::Day),
            "per" | "a" | "an" | "and" | "usd" | "dollar" | "dollars" => {}
            "off" | "none" => amounts.push(None),
            amount => amounts.push(Some(cents(amount)?)),
        }
    }
    if caps.is_empty() {
        caps = vec![Cap::Errand, Cap::Day];
    }
    (caps.len() == amounts.len()).then(|| caps.into_iter().zip(amounts).collect())
}

/// `1,000` could be one dollar or a thousand, so three decimals are refused.
fn cents(amount: &str) -> Option<u32> {
    let (dollars, fraction) = amount.split_once(['.', ',']).unwrap_or((amount, ""));
    let cents = format!("0{dollars}{fraction:0<2}").parse().ok().filter(|_| fraction.len() <= 2)?;
    (1..=MAX_CAP_CENTS).contains(&cents).then_some(cents)
}

#[cfg(test)]
mod tests {
    use super::{Cap::*, *};

    #[test]
    fn reads_caps() {
        assert_eq!(caps("Day $20"), Some(vec![(Day, Some(2000))]));
        assert_eq!(caps("2,5 USD per errand"), Some(vec![(Errand, Some(250))]));
        assert_eq!(caps("day=off, errand: .05"), Some(vec![(Day, None), (Errand, Some(5))]));
        assert_eq!(caps("3 30"), Some(vec![(Errand, Some(300)), (Day, Some(3000))]));
        for wrong in ["5", "day", "day 0", "day -1", "day 1,000", "day 1e9", "day NaN", "day €5", "day 99999999999"] {
            assert_eq!(caps(wrong), None, "{wrong}");
        }
    }

    #[test]
    fn reads_times_and_numbers() {
        let typed = ["90", "90 Seconds", "5m", "1h 30min", "0", "-5", "25h", "soon"];
        assert_eq!(typed.map(seconds), [Some(90), Some(90), Some(300), Some(5400), None, None, None, None]);
        assert_eq!(["#3.", "1, 2 and 5", "x", ","].map(numbers), [Some(vec![3]), Some(vec![1, 2, 5]), None, None]);
    }
}
