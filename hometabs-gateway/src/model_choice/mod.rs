//! The bot-wide choice of model and effort, and the list that it is made from. Pure, but for `fetch`.

pub mod fetch;

use hometabs_proto::worker::{Choice, Model};

use crate::conversation::{DAY, Millis};

/// From lowest to highest.
pub const EFFORTS: [&str; 5] = ["low", "medium", "high", "xhigh", "max"];
const FRESH_FOR: Millis = DAY;

#[derive(Debug)]
pub struct Models {
    /// Newest first. Empty when there is no list.
    pub list: Vec<Model>,
    pub fetched_at: Millis,
    pub model: String,
    /// What the user asked for. It comes back with a model that has it.
    pub wanted_effort: String,
    /// From the settings, so it may be chosen again even if the list lacks it.
    pub configured_model: String,
}

/// Which half of the choice a command or a button changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Setting {
    Model,
    Effort,
}

impl Models {
    pub fn is_fresh(&self, now: Millis) -> bool {
        !self.list.is_empty() && (0..FRESH_FOR).contains(&(now - self.fetched_at))
    }

    pub fn choice(&self) -> Choice {
        let efforts = self.efforts();
        let up_to_wanted = EFFORTS.iter().rev().skip_while(|effort| **effort != self.wanted_effort);
        let effort = up_to_wanted.copied().find(|effort| efforts.contains(effort));
        Choice { model: self.model.clone(), effort: effort.map(str::to_owned) }
    }

    /// The current model's levels, or all of them if nobody says.
    pub fn efforts(&self) -> Vec<&'static str> {
        let known = self.list.iter().find(|model| model.id == self.model).and_then(|model| model.efforts.as_ref());
        EFFORTS.into_iter().filter(|effort| known.is_none_or(|known| known.iter().any(|has| has == effort))).collect()
    }

    /// Takes an id, a name, or words from either, such as "opus" or "Sonnet 5.5", which mean the newest match.
    pub fn find(&self, typed: &str) -> Option<String> {
        let id = model_id(typed);
        if id.as_ref().is_some_and(|id| *id == self.configured_model || self.list.iter().any(|model| model.id == *id)) {
            return id;
        }
        if self.list.is_empty() {
            return id.filter(|id| id.len() > "claude-".len() && id.starts_with("claude-"));
        }
        let typed = words(typed);
        let matches = |text: &str| !typed.is_empty() && words(text).windows(typed.len()).any(|part| part == typed);
        let exact = self.list.iter().find(|model| words(&model.name).ends_with(&typed) && typed.len() > 1);
        let found = exact.or_else(|| self.list.iter().find(|model| matches(&model.id) || matches(&model.name)));
        found.map(|model| model.id.clone())
    }
}

fn words(text: &str) -> Vec<String> {
    text.split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// An id goes on the CLI's command line and into buttons, so only plain ones pass.
pub fn model_id(text: &str) -> Option<String> {
    let plain = |character: char| character.is_ascii_alphanumeric() || "-._:/@[]".contains(character);
    let starts_well = text.starts_with(|character: char| character.is_ascii_alphanumeric());
    (starts_well && text.len() <= 100 && text.chars().all(plain)).then(|| text.to_lowercase())
}

pub fn effort_level(text: &str) -> Option<&'static str> {
    let typed = words(text).concat();
    EFFORTS.into_iter().find(|effort| *effort == typed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn models(model: &str, wanted_effort: &str) -> Models {
        let entry = |id: &str, name: &str, efforts: Option<&str>| Model {
            id: id.to_owned(),
            name: name.to_owned(),
            efforts: efforts.map(|efforts| efforts.split_whitespace().map(str::to_owned).collect()),
        };
        Models {
            list: vec![
                entry("claude-opus-5-6", "Claude Opus 5.6", Some("medium high max")),
                entry("claude-opus-5-20260101", "Claude Opus 5", None),
                entry("claude-haiku-4-5", "Claude Haiku 4.5", Some("")),
            ],
            fetched_at: 0,
            model: model.to_owned(),
            wanted_effort: wanted_effort.to_owned(),
            configured_model: "claude-sonnet-5-5".to_owned(),
        }
    }

    #[test]
    fn a_missing_effort_becomes_the_nearest_lower_or_none() {
        for (model, wanted, taken) in [
            ("claude-opus-5-6", "max", Some("max")),
            ("claude-opus-5-6", "xhigh", Some("high")),
            ("claude-opus-5-6", "low", None),
            ("claude-haiku-4-5", "high", None),
            ("claude-opus-5-20260101", "xhigh", Some("xhigh")),
        ] {
            assert_eq!(models(model, wanted).choice().effort.as_deref(), taken, "{model} {wanted}");
        }
    }

    #[test]
    fn finds_a_model_as_people_name_it() {
        let mut models = models("claude-opus-5-6", "high");
        for (typed, found) in [
            ("OPUS", Some("claude-opus-5-6")),
            ("opus 5", Some("claude-opus-5-20260101")),
            ("Haiku 4.5", Some("claude-haiku-4-5")),
            ("claude-sonnet-5-5", Some("claude-sonnet-5-5")),
            ("claude-nothing-1", None),
            ("?", None),
        ] {
            assert_eq!(models.find(typed).as_deref(), found, "{typed}");
        }
        models.list.clear();
        assert_eq!(models.find("Claude-Nothing-1").as_deref(), Some("claude-nothing-1"));
        assert_eq!(models.find("gpt-5"), None);
        assert_eq!(models.find("claude-x --tools=Bash"), None);
    }

    #[test]
    fn a_list_is_fresh_for_a_day() {
        let models = models("claude-opus-5-6", "high");
        assert!(models.is_fresh(FRESH_FOR - 1) && !models.is_fresh(FRESH_FOR) && !models.is_fresh(-1));
    }
}
