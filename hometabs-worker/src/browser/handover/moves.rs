//! Reads a short reply, or a button's words, as moves on the page. Pure.

const MAX_SPOTS: usize = 20;
const KEYS: [(&str, &str); 6] = [
    ("enter", "Enter"),
    ("tab", "Tab"),
    ("escape", "Escape"),
    ("esc", "Escape"),
    ("backspace", "Backspace"),
    ("space", " "),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spot {
    Number(u8),
    /// Counted from zero.
    Cell {
        column: u8,
        row: u8,
    },
}

/// What the buttons under the picture are.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Buttons {
    #[default]
    Numbers,
    Grid,
    Zoom,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Move {
    Tap(Spot),
    Drag(Spot, Spot),
    Zoom(Spot),
    ZoomOut,
    Type(String),
    /// Counted from one.
    Option(usize),
    Key(&'static str),
    Scroll(&'static str),
    Back,
    Open(String),
    Answer {
        accept: bool,
    },
    Show(Buttons),
    Refresh,
}

/// While `typing`, a field has been tapped, and whatever is not plainly a command is its text.
pub fn parse(reply: &str, typing: bool) -> Option<Vec<Move>> {
    let reply = reply.trim();
    let (verb, rest) = reply.split_once(char::is_whitespace).map_or((reply, ""), |(verb, rest)| (verb, rest.trim()));
    let verb = verb.trim_end_matches([':', '.']).to_lowercase();
    let taps = |spots: Vec<Spot>| Some(spots.into_iter().map(Move::Tap).collect());
    let one = match (&*verb, rest, spots(rest).as_deref()) {
        (_, "", _) if let Some(word) = word(&verb) => word,
        ("type", text, _) if !text.is_empty() => Move::Type(text.to_owned()),
        ("tap" | "click", _, Some(spots)) => return taps(spots.to_vec()),
        ("zoom", _, Some(&[spot])) => Move::Zoom(spot),
        ("drag", _, Some(&[from, to])) => Move::Drag(from, to),
        ("option", _, Some(&[Spot::Number(number)])) => Move::Option(number.into()),
        _ if typing => Move::Type(reply.to_owned()),
        ("zoom" | "scroll" | "press" | "go", rest, _) => word(&rest.to_lowercase())?,
        ("open", address, _) if !address.is_empty() && !address.contains(' ') => Move::Open(address.to_owned()),
        _ => return taps(spots(reply)?),
    };
    Some(vec![one])
}

fn word(word: &str) -> Option<Move> {
    let scroll = ["up", "down", "top", "bottom"].into_iter().find(|way| *way == word).map(Move::Scroll);
    let key = KEYS.into_iter().find(|(name, _)| *name == word).map(|(_, key)| Move::Key(key));
    scroll.or(key).or(match word {
        "back" => Some(Move::Back),
        "refresh" => Some(Move::Refresh),
        "numbers" => Some(Move::Show(Buttons::Numbers)),
        "grid" => Some(Move::Show(Buttons::Grid)),
        "zoom" => Some(Move::Show(Buttons::Zoom)),
        "out" => Some(Move::ZoomOut),
        "ok" => Some(Move::Answer { accept: true }),
        "dismiss" => Some(Move::Answer { accept: false }),
        _ => None,
    })
}

fn spots(text: &str) -> Option<Vec<Spot>> {
    let text = text.to_lowercase();
    let words = text.split(|sign: char| sign.is_whitespace() || ",;.".contains(sign));
    let spots: Vec<_> = words.filter(|word| !["", "to", "and"].contains(word)).map(spot).collect::<Option<_>>()?;
    (1..=MAX_SPOTS).contains(&spots.len()).then_some(spots)
}

fn spot(word: &str) -> Option<Spot> {
    match *word.as_bytes() {
        [column @ b'a'..=b'h', row @ b'1'..=b'8'] | [row @ b'1'..=b'8', column @ b'a'..=b'h'] => {
            Some(Spot::Cell { column: column - b'a', row: row - b'1' })
        }
        _ => word.parse().ok().map(Spot::Number),
    }
}

#[cfg(test)]
mod tests {
    use super::{Move::*, Spot::Number, *};

    const C2: Spot = Spot::Cell { column: 2, row: 1 };

    #[test]
    fn replies_are_taken_as_people_write_them() {
        for (reply, moves) in [
            (" 3 ", vec![Tap(Number(3))]),
            ("1, 4 and c2.", vec![Tap(Number(1)), Tap(Number(4)), Tap(C2)]),
            ("Tap 2C", vec![Tap(C2)]),
            ("Zoom C2", vec![Zoom(C2)]),
            ("zoom Out", vec![ZoomOut]),
            ("drag 7 to C2", vec![Drag(Number(7), C2)]),
            ("Type:  Two  words", vec![Type("Two  words".to_owned())]),
            ("Scroll down", vec![Scroll("down")]),
            ("Enter", vec![Key("Enter")]),
            ("open Example.com/A", vec![Open("Example.com/A".to_owned())]),
        ] {
            assert_eq!(parse(reply, false), Some(moves), "{reply}");
        }
        for reply in ["", "hunter2", "481516", "z9", "drag 3", "open the door", "type"] {
            assert_eq!(parse(reply, false), None, "{reply}");
        }
    }

    #[test]
    fn after_a_field_is_tapped_a_reply_is_its_text_and_buttons_still_work() {
        for text in ["12", "C2", "open sesame", "tap water", "/x"] {
            assert_eq!(parse(text, true), Some(vec![Type(text.to_owned())]));
        }
        assert_eq!(parse("tap 12", true), Some(vec![Tap(Number(12))]));
        assert_eq!(parse("type enter", true), Some(vec![Type("enter".to_owned())]));
    }
}
