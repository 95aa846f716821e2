//! What a watcher reads on which page, and what one check of it finds.

use serde::{Deserialize, Serialize};

use crate::worker::Picture;

/// The model's tool. The worker tries the watch out, and hands it to the gateway as the argument of the same name.
pub const TOOL: &str = "watch";

/// The gateway stores it as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub url: String,
    #[serde(default)]
    pub steps: Vec<Step>,
    /// The watched part is the page's text after these words, and before `to` if that is not empty.
    pub from: String,
    #[serde(default)]
    pub to: String,
    pub until: Until,
    /// The words, or the number.
    #[serde(default)]
    pub value: String,
    /// What the part said at first, or when a change was last reported.
    #[serde(default)]
    pub seen: String,
    /// The page looked like a sign-in even when all was well, so that look means nothing.
    #[serde(default)]
    pub offers_sign_in: bool,
    /// It had no Sign in link then, so one that appears means that the login has lapsed.
    #[serde(default)]
    pub signed_in: bool,
    /// Its steps run under Browse this site, as its card said.
    #[serde(default)]
    pub browses: bool,
    /// The signs of a fault that the page had even when all was well.
    #[serde(default)]
    pub usual_faults: Vec<String>,
}

/// As in the `act` tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    #[serde(rename = "do")]
    pub verb: String,
    #[serde(rename = "ref", default)]
    pub target: String,
    #[serde(default)]
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Until {
    Appears,
    Disappears,
    Below,
    Above,
    Changes,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub finding: Finding,
    /// What the part says, or what is wrong. Foreign text.
    pub text: String,
    pub screenshot: Option<Picture>,
}

impl Sighting {
    pub fn unreadable(text: String) -> Self {
        Self { finding: Finding::Unreadable, text, screenshot: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    NotYet,
    Met,
    SignedOut,
    /// The words that mark the part, its number or a step's control are gone, or a step would now need a tap.
    Reshaped,
    /// The page or the browser did not answer.
    Unreadable,
}
