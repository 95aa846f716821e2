//! Tells a command from other text. What each command does is in `daemon/commands.rs`.

#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    /// In lower case. There may be no such command.
    pub name: String,
    pub argument: String,
}

#[derive(Debug, PartialEq)]
pub enum Parsed {
    Ours(Command),
    AnotherBots,
}

/// `None` for ordinary text, which may begin with a slash too, as a path does.
pub fn parse(text: &str, bot_name: &str) -> Option<Parsed> {
    let text = text.trim().strip_prefix('/')?;
    let (word, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let word = word.trim_end_matches(['.', ',', '!', '?']);
    let (name, bot) = word.split_once('@').unwrap_or((word, bot_name));
    if name.is_empty() || name.contains('/') {
        return None;
    }
    if !bot.eq_ignore_ascii_case(bot_name) {
        return Some(Parsed::AnotherBots);
    }
    Some(Parsed::Ours(Command { name: name.to_ascii_lowercase(), argument: argument.trim().to_owned() }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_commands_as_people_type_them() {
        for (typed, name, argument) in [
            ("/STOP", "stop", ""),
            (" /Stop@testbot ", "stop", ""),
            ("/stop!", "stop", ""),
            ("/stop\nplease", "stop", "please"),
            ("/stop@TestBot now", "stop", "now"),
            ("/Model\u{a0} Opus 5 ", "model", "Opus 5"),
        ] {
            let command = Command { name: name.to_owned(), argument: argument.to_owned() };
            assert_eq!(parse(typed, "TestBot"), Some(Parsed::Ours(command)), "{typed}");
        }
        assert_eq!(parse("/stop@OtherBot", "TestBot"), Some(Parsed::AnotherBots));
        for text in ["stop", "/", "/ stop", "/etc/hosts is what?", "please /stop"] {
            assert_eq!(parse(text, "TestBot"), None, "{text}");
        }
    }
}
