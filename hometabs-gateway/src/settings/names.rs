//! Explains a name that is not ours but was meant for us, since the setting would otherwise be ignored in silence.

use super::Sources;

/// What other bots call our settings.
const FOREIGN: &[(&str, &str)] = &[
    ("TELEGRAM_USER_ID", "ALLOWED_USER_IDS"),
    ("TELEGRAM_USER_IDS", "ALLOWED_USER_IDS"),
    ("ALLOWED_USERS", "ALLOWED_USER_IDS"),
    ("TELEGRAM_TOKEN", "TELEGRAM_BOT_TOKEN"),
    ("BOT_TOKEN", "TELEGRAM_BOT_TOKEN"),
];
const MAX_TYPOS: usize = 2;
/// Only these are held against our names, since the environment is full of other programs' variables.
const PREFIXES: [&str; 5] = ["HOME", "ALLOWED_", "TELEGRAM_", "ANTHROPIC_", "CLAUDE_"];

pub struct Stray {
    pub explanation: String,
    /// The setting that was meant has no value, so going on would do what the user did not ask for.
    pub is_fatal: bool,
}

/// Call it once every setting has been looked up.
pub fn strays(sources: &Sources) -> Vec<Stray> {
    let known = sources.asked();
    let stray = |name: &str| {
        let foreign = FOREIGN.iter().find(|(theirs, _)| *theirs == name).map(|(_, ours)| *ours);
        let distances = known.iter().map(|ours| (strsim::osa_distance(&name.to_uppercase(), ours), ours.as_str()));
        let nearest = distances.min().filter(|(typos, _)| *typos <= MAX_TYPOS).map(|(_, ours)| ours);
        // As in `ANTHROPIC_API_KEY_2`, a spare.
        let nearest = nearest.filter(|_| !name.ends_with(|last: char| last.is_ascii_digit()));
        match foreign.or(nearest.filter(|_| PREFIXES.iter().any(|prefix| name.to_uppercase().starts_with(prefix)))) {
            Some(ours) => Some(Stray {
                explanation: format!("{name} is not read: Hometabs calls this setting {ours}. Rename it"),
                is_fatal: sources.get(ours).is_none(),
            }),
            None => name.starts_with("HOMETABS_").then(|| Stray {
                explanation: format!("{name} is not a setting, and is ignored. docs/settings.md lists them"),
                is_fatal: false,
            }),
        }
    };
    sources.given().filter(|name| !known.contains(*name)).filter_map(stray).collect()
}
