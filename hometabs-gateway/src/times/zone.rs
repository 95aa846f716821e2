//! Time zones by the names that people know them by.

use jiff::{
    ZonedDateTime,
    tz::{self, Offset, TimeZone},
};

/// People say EST all year round, and mean the place. Abbreviations with several meanings, such as IST, are left out.
const ABBREVIATIONS: [(&str, &str); 7] = [
    ("est edt", "America/New_York"),
    ("cst cdt", "America/Chicago"),
    ("mst mdt", "America/Denver"),
    ("pst pdt", "America/Los_Angeles"),
    ("cet cest", "Europe/Berlin"),
    ("bst", "Europe/London"),
    ("utc gmt", "UTC"),
];

/// `Europe/Berlin`, `new york`, `PST` or `UTC+5:30`, in any case.
pub fn find(typed: &str) -> Option<TimeZone> {
    let typed = typed.to_lowercase().replace('−', "-");
    let words: Vec<_> = typed.split_whitespace().collect();
    let (joined, name) = (words.concat(), words.join("_"));
    offset(&joined).or_else(|| exact(&joined)).or_else(|| exact(&name)).or_else(|| {
        let ends_so = |known: &str| {
            !known.starts_with("Etc/") && known.rsplit('/').next().is_some_and(|city| city.eq_ignore_ascii_case(&name))
        };
        let known = tz::db().available().find(|known| ends_so(known.as_str()))?;
        TimeZone::get(known.as_str()).ok()
    })
}

/// Only what can be nothing but a zone, for the word after a time. It must be in lower case.
pub fn exact(word: &str) -> Option<TimeZone> {
    match ABBREVIATIONS.iter().find(|(short, _)| short.split(' ').any(|short| short == word)) {
        Some((_, name)) => TimeZone::get(name).ok(),
        None if word.contains('/') => TimeZone::get(word).ok(),
        None => word.strip_prefix("utc").or(word.strip_prefix("gmt")).and_then(offset),
    }
}

fn offset(word: &str) -> Option<TimeZone> {
    let word = word.strip_prefix("utc").or(word.strip_prefix("gmt")).unwrap_or(word);
    let (sign, digits) = word.strip_prefix('+').map(|it| (1, it)).or(word.strip_prefix('-').map(|it| (-1, it)))?;
    let packed = digits.split_at_checked(2).filter(|_| digits.len() == 4);
    let (hours, minutes) = digits.split_once(':').or(packed).unwrap_or((digits, "0"));
    let below = |text: &str, limit| text.parse::<u8>().ok().filter(|number| *number < limit).map(i32::from);
    Offset::from_seconds(sign * (below(hours, 15)? * 3600 + below(minutes, 60)? * 60)).ok().map(TimeZone::fixed)
}

/// As [`find`] reads it back.
pub fn name(now: &ZonedDateTime) -> String {
    now.time_zone().iana_name().map_or_else(|| now.strftime("UTC%:z").to_string(), str::to_owned)
}
