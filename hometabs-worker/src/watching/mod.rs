//! Watchers. The model's `watch` tool tries one out. Each later check is a worker of its own, which starts no CLI.

mod condition;
mod number;
#[cfg(test)]
mod tests;

use hometabs_proto::watch::{self, Finding, Sighting, Until, Watch};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

pub use self::condition::{Page, judge, learn};
use crate::{
    browser::{address, views::refs},
    gate::site,
    mcp,
};

const MAX_STEPS: usize = 10;
const MAX_WORDS_CHARS: usize = 200;
const VERBS: [&str; 8] = ["click", "type", "select", "check", "uncheck", "press", "scroll", "wait"];
const OTHER_WAYS: &str = "If a step that only shows something needs approval, take it with act, and watch again once \
                          the user has chosen Browse this site. If no watch can read the page, offer a schedule.";

/// After the trial, adds the watch to the arguments for the gateway. Gives what was read.
pub fn accept(
    watch: &Watch,
    Sighting { finding, text, .. }: Sighting,
    arguments: &mut JsonObject,
) -> Result<String, String> {
    match finding {
        Finding::NotYet => {
            arguments.insert(watch::TOOL.to_owned(), json!(watch));
            Ok(format!("The page now says: {text:?}"))
        }
        Finding::Met => Err(format!("No watcher was set up, since that is so already. The page says: {text:?}")),
        Finding::SignedOut | Finding::Unreadable => Err(format!("No watcher was set up. {text}")),
        Finding::Reshaped => Err(format!("No watcher was set up. {text}\n{OTHER_WAYS}")),
    }
}

/// The model's arguments. The error is for the model.
pub fn given(mut arguments: JsonObject) -> Result<Watch, String> {
    arguments.retain(|_, value| !value.is_null());
    if let Some(value @ Value::Number(_)) = arguments.get_mut("value") {
        *value = value.to_string().into();
    }
    let watch: Watch = mcp::parse(arguments)?;
    let url = address::parse(&watch.url).map_err(|refusal| refusal.to_string())?;
    let Watch { steps, from, to, until, value, .. } = &watch;
    let texts = [from, to, value].into_iter().chain(steps.iter().flat_map(|step| [&step.target, &step.text]));
    let is_ref = |target: &str| refs::parse(target).is_some();
    let problem = match until {
        _ if !url.username().is_empty() || url.password().is_some() => "The address must not hold a login",
        _ if site::commits(&url) => "That address reads as an action, and a watcher only reads",
        _ if texts.into_iter().any(|text| text.chars().count() > MAX_WORDS_CHARS) => "Give a few words for each text",
        _ if from.trim().is_empty() => "from needs words that are always on the page",
        _ if steps.len() > MAX_STEPS || steps.iter().any(|step| !VERBS.contains(&&*step.verb)) => {
            &format!("A watcher takes at most {MAX_STEPS} steps, each one of {}", VERBS.join(", "))
        }
        _ if steps.iter().any(|step| is_ref(&step.target)) => "Refs do not last. Give each control's exact name",
        Until::Appears | Until::Disappears if value.replace('|', "").trim().is_empty() => "value needs the words",
        Until::Below | Until::Above if condition::limit(&watch).is_none() => {
            "value needs a plain number, such as 199.5"
        }
        Until::Changes if to.trim().is_empty() => "changes needs to, or any advertisement would count",
        _ => return Ok(Watch { url: url.into(), ..watch.clone() }),
    };
    Err(problem.to_owned())
}
