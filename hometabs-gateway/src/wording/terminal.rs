//! What is said about a Claude Code in a terminal.

use super::sheet::Sheet;
use crate::telegram::outgoing::Text;

/// We never learn what came of it.
pub const TOLD: &str = "Claude Code was told to go ahead";

pub fn left_to_terminal() -> Text {
    let mut sheet = Sheet::default();
    sheet.ours("\n\n").bold("Not answered here. It is left to the terminal.");
    sheet.text()
}

pub fn switched(on: bool) -> &'static str {
    if on {
        "Claude Code in a terminal asks here, once `hometabs hook install` has been run. /approval telegram stops that."
    } else {
        "I leave terminal sessions alone, and ask only about what you start in Telegram. /approval terminal undoes that."
    }
}
