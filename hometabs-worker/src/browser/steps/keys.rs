//! Keys by name, as on a US keyboard, and the key presses that enter a text.

use hometabs_proto::chrome::Input;

/// In the order of CDP's modifier bits.
pub const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];

/// Dates, phone numbers, amounts and codes are this short, and their fields often rewrite each key.
const KEY_BY_KEY: usize = 24;
const MAX_PRESSES: usize = 100;

const NAMED: [(&str, u32); 13] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Delete", 46),
];
const ALIASES: [(&str, &str); 11] = [
    ("ctrl", "Control"),
    ("cmd", "Meta"),
    ("command", "Meta"),
    ("option", "Alt"),
    ("return", "Enter"),
    ("esc", "Escape"),
    ("space", " "),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
];
const SIGNS: [(&str, &str, u32); 12] = [
    (" ", "Space", 32),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];

pub struct Key {
    pub code: String,
    /// The legacy `keyCode`, which many pages still read.
    pub number: u32,
    pub text: String,
}

pub fn describe(name: &str) -> Key {
    let key = |code: String, number, text: &str| Key { code, number, text: text.to_owned() };
    if let Some(&(_, number)) = NAMED.iter().find(|(known, _)| *known == name) {
        return key(name.to_owned(), number, if name == "Enter" { "\r" } else { "" });
    }
    let shifted_digit = ")!@#$%^&*(".find(name).and_then(|digit| char::from_digit(digit as u32, 10));
    match shifted_digit.or(name.chars().next()).unwrap_or_default().to_ascii_uppercase() {
        digit @ '0'..='9' => key(format!("Digit{digit}"), digit.into(), name),
        letter @ 'A'..='Z' => key(format!("Key{letter}"), letter.into(), name),
        sign => match SIGNS.iter().find(|(signs, ..)| signs.contains(sign)) {
            Some(&(_, code, number)) => key(code.to_owned(), number, name),
            None => key(String::new(), 0, name),
        },
    }
}

/// `Enter`, `Control+a`, or several parted by spaces.
pub fn parse(text: &str) -> Result<Vec<Input>, String> {
    let chords: Vec<_> = if text == " " { vec!["Space"] } else { text.split_whitespace().collect() };
    if chords.is_empty() || chords.len() > MAX_PRESSES {
        return Err(format!("press needs 1 to {MAX_PRESSES} keys in text, such as \"Enter\" or \"Control+a Delete\""));
    }
    chords.into_iter().map(chord).collect()
}

fn chord(text: &str) -> Result<Input, String> {
    let unknown = || format!("{text:?} is not a key. Use one character or {}", NAMED.map(|(name, _)| name).join(", "));
    let canonical = |name: &str| {
        let mut known =
            NAMED.iter().map(|(name, _)| (*name, *name)).chain(MODIFIERS.map(|name| (name, name))).chain(ALIASES);
        known.find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map(|(_, name)| name.to_owned())
    };
    // The last character may be the plus key itself.
    let last = text.char_indices().last().map_or(0, |(index, _)| index);
    let (held, key) = text[..last].rfind('+').map_or(("", text), |plus| (&text[..plus], &text[plus + 1..]));
    let held = held.split_terminator('+').map(|name| canonical(name).filter(|name| MODIFIERS.contains(&name.as_str())));
    let held: Vec<_> = held.collect::<Option<_>>().ok_or_else(unknown)?;
    let shortcut = held.iter().any(|name| name != "Shift");
    let key = match canonical(key).filter(|name| !MODIFIERS.contains(&name.as_str())) {
        Some(name) => name,
        None if key.len() != 1 => return Err(unknown()),
        None if shortcut => key.to_ascii_lowercase(),
        None => key.to_owned(),
    };
    if shortcut && key == "v" {
        return Err("The clipboard is the user's own and cannot be pasted. Use type".to_owned());
    }
    Ok(Input::Key { key, held })
}

pub fn press(key: &str) -> Input {
    Input::Key { key: key.to_owned(), held: Vec::new() }
}

/// A long text goes in at once but for its last key, which wakes whatever listens for keys. After several
/// lines an editor leaves the caret short of the end, so those get no key.
pub fn typing(text: &str) -> Vec<Input> {
    let is_key = |c: char| c == ' ' || c.is_ascii_graphic();
    let keys = if text.len() <= KEY_BY_KEY && text.chars().all(is_key) {
        text.len()
    } else {
        usize::from(text.ends_with(is_key) && !text.contains('\n'))
    };
    let (at_once, one_by_one) = text.split_at(text.len() - keys);
    let at_once = (!at_once.is_empty()).then(|| Input::Text(at_once.to_owned()));
    at_once.into_iter().chain(one_by_one.chars().map(|key| press(&key.to_string()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_taken_under_their_common_names() {
        let control = |key: &str| Input::Key { key: key.into(), held: vec!["Control".into()] };
        assert_eq!(
            parse("ctrl+A down + Control++").unwrap(),
            [control("a"), press("ArrowDown"), press("+"), control("+")]
        );
        for wrong in ["", "Hello", "Enter+a", "Shift", "é", "Meta+V"] {
            assert!(parse(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_line_break_is_never_typed_as_enter() {
        assert_eq!(typing("a\n"), [Input::Text("a\n".into())]);
        assert_eq!(typing("née 1"), [Input::Text("née ".into()), press("1")]);
        assert_eq!(typing("12"), [press("1"), press("2")]);
    }
}
