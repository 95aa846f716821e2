//! The approval mode: its names, and how the setting and `/approval` combine. Pure.

use hometabs_proto::card::Approval;

pub const MODES: [Approval; 3] = [Approval::All, Approval::Commits, Approval::Off];

pub fn name(mode: Approval) -> &'static str {
    match mode {
        Approval::All => "all",
        Approval::Commits => "commits",
        Approval::Off => "off",
    }
}

pub fn parse(text: &str) -> Option<Approval> {
    match text.trim().to_lowercase().as_str() {
        "commit" | "on" => Some(Approval::Commits),
        text => MODES.into_iter().find(|mode| name(*mode) == text),
    }
}

/// A choice is stored with the setting that it overrode.
pub fn to_stored(chosen: Approval, setting: Approval) -> String {
    format!("{} {}", name(chosen), name(setting))
}

/// Whoever changes the setting means it, so an older choice from the chat does not outlast that.
pub fn from_stored(stored: Option<&str>, setting: Approval) -> Approval {
    let chosen = stored.and_then(|stored| stored.split_once(' ')).filter(|(_, overrode)| *overrode == name(setting));
    chosen.and_then(|(chosen, _)| parse(chosen)).unwrap_or(setting)
}

/// With approvals off the model asks in words, and nobody may be there to read that. So a schedule keeps its cards.
/// So does a project, which has Approve all instead.
pub fn in_force(mode: Approval, id: crate::conversation::ConversationId) -> Approval {
    if mode == Approval::Off && id != id.home() { Approval::Commits } else { mode }
}
