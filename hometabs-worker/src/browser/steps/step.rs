//! The steps of `act`, checked before any of them runs.

use std::time::Duration;

use hometabs_proto::chrome::{Input, Point};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::keys;
use crate::browser::address;

pub const MAX_STEPS: usize = 50;
const MAX_TEXT_BYTES: usize = 100_000;
const MAX_DRAG_POINTS: usize = 200;
const MAX_WAIT: Duration = Duration::from_secs(60);

pub const VERBS: [&str; 18] = [
    "click",
    "type",
    "select",
    "check",
    "uncheck",
    "press",
    "hover",
    "scroll",
    "open",
    "back",
    "wait",
    "accept",
    "dismiss",
    "double_click",
    "right_click",
    "drag",
    "upload",
    "save_pdf",
];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Given {
    #[serde(rename = "do")]
    verb: String,
    #[serde(rename = "ref")]
    target: Option<String>,
    /// Models write an amount or a year as a number.
    #[serde(default)]
    text: Value,
}

/// A target is a ref, or a control's exact name.
#[derive(Debug, PartialEq)]
pub enum Step {
    Click {
        spot: Spot,
        count: u8,
        right: bool,
    },
    Hover(Spot),
    Drag {
        from: Spot,
        /// The points in between, as distances from the first.
        via: Vec<Point>,
        to: Drop,
    },
    /// Without a target, at the caret.
    Type {
        target: Option<String>,
        text: String,
    },
    Select {
        target: String,
        text: String,
    },
    Check {
        target: String,
        checked: bool,
    },
    Press {
        target: Option<String>,
        keys: Vec<Input>,
    },
    Scroll {
        target: Option<String>,
        way: String,
    },
    Upload {
        target: Option<String>,
        names: String,
    },
    SavePdf {
        name: String,
    },
    Open(Url),
    Back,
    Wait(Until),
    Answer {
        accept: bool,
        text: String,
    },
}

#[derive(Debug, PartialEq)]
pub enum Spot {
    On { target: String, offset: Option<Point> },
    At(Point),
}

#[derive(Debug, PartialEq)]
pub enum Drop {
    On(Spot),
    By(Point),
}

#[derive(Debug, PartialEq)]
pub enum Until {
    Text(String),
    Elapsed(Duration),
    Change,
}

impl TryFrom<Given> for Step {
    type Error = String;

    fn try_from(Given { verb, target, text }: Given) -> Result<Self, String> {
        let target = target.filter(|target| !target.trim().is_empty());
        let given_text = match text {
            Value::Null => None,
            Value::String(text) => Some(text),
            other => Some(other.to_string()),
        };
        let text = given_text.clone().unwrap_or_default();
        if text.len() + target.as_ref().map_or(0, String::len) > MAX_TEXT_BYTES {
            return Err(format!(
                "text is over {MAX_TEXT_BYTES} bytes. Enter it in parts: type without a ref adds to it"
            ));
        }
        let needs_target = || target.clone().ok_or(format!("{verb} needs a ref"));
        let needs_text = || given_text.clone().ok_or(format!("{verb} needs text"));
        let spot = || match (target.clone(), point(&text)) {
            (Some(target), offset) => Ok(Spot::On { target, offset }),
            (None, Some(point)) => Ok(Spot::At(point)),
            (None, None) => Err(format!("{verb} needs a ref, or \"x,y\" in text")),
        };
        Ok(match verb.as_str() {
            "click" => Self::Click { spot: spot()?, count: 1, right: false },
            "double_click" => Self::Click { spot: spot()?, count: 2, right: false },
            "right_click" => Self::Click { spot: spot()?, count: 1, right: true },
            "hover" => Self::Hover(spot()?),
            "drag" => drag(target.clone(), &needs_text()?)?,
            "type" => Self::Type { text: needs_text()?, target },
            "select" => Self::Select { target: needs_target()?, text: needs_text()? },
            "check" | "uncheck" => Self::Check { target: needs_target()?, checked: verb == "check" },
            "press" => Self::Press { keys: keys::parse(&text)?, target },
            "scroll" if ["", "up", "down", "top", "bottom"].contains(&text.as_str()) => {
                Self::Scroll { target, way: text }
            }
            "scroll" => return Err("scroll takes up, down, top or bottom".to_owned()),
            "open" => Self::Open(address::parse(&needs_text()?).map_err(|refusal| refusal.to_string())?),
            "upload" => Self::Upload { names: needs_text()?, target },
            "save_pdf" => Self::SavePdf { name: text },
            "back" => Self::Back,
            "wait" => Self::Wait(until(text)),
            "accept" | "dismiss" => Self::Answer { accept: verb == "accept", text },
            _ => return Err(format!("there is no such step. Use {}", VERBS.join(", "))),
        })
    }
}

impl Step {
    pub fn typed(&self) -> Option<&str> {
        if let Self::Type { text, .. } = self { Some(text) } else { None }
    }

    pub fn is_input(&self) -> bool {
        !matches!(
            self,
            Self::Hover(_)
                | Self::Scroll { .. }
                | Self::Open(_)
                | Self::Back
                | Self::SavePdf { .. }
                | Self::Wait(_)
                | Self::Answer { accept: false, .. }
        )
    }

    /// Whether it says which page the steps after it are for.
    fn names_a_page(&self) -> bool {
        matches!(self, Self::Open(_) | Self::Wait(Until::Text(_)))
    }
}

/// Whether these steps may run although the one before them has left the page.
pub fn may_follow_leaving(rest: &[Step]) -> bool {
    rest.first().is_some_and(Step::names_a_page) || rest.iter().all(|step| matches!(step, Step::Wait(_)))
}

/// The steps that an intent may be about: the last input on each page, or else the last step that does anything.
pub fn meant_by_intent(steps: &[Step]) -> Vec<usize> {
    let ends_its_page = |index: &usize| {
        let next = steps[index + 1..].iter().find(|step| step.is_input() || step.names_a_page());
        steps[*index].is_input() && next.is_none_or(Step::names_a_page)
    };
    let mut meant: Vec<_> = (0..steps.len()).filter(ends_its_page).collect();
    if meant.is_empty() {
        let hover = steps.iter().position(|step| matches!(step, Step::Hover(_)));
        meant.extend(hover.or_else(|| steps.iter().rposition(|step| !matches!(step, Step::Wait(_)))));
    }
    meant
}

fn point(text: &str) -> Option<Point> {
    let (x, y) = text.split_once(',')?;
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e6);
    Some(Point { x: number(x)?, y: number(y)? })
}

fn drag(target: Option<String>, text: &str) -> Result<Step, String> {
    let path: Vec<_> = text.split(" to ").map(point).collect::<Option<_>>().unwrap_or_default();
    if path.len() > MAX_DRAG_POINTS {
        return Err(format!("a drag has at most {MAX_DRAG_POINTS} points"));
    }
    if let [from, via @ .., to] = &path[..] {
        let spot = |at: Point| target.clone().map_or(Spot::At(at), |target| Spot::On { target, offset: Some(at) });
        let via = via.iter().map(|at| Point { x: at.x - from.x, y: at.y - from.y }).collect();
        return Ok(Step::Drag { from: spot(*from), via, to: Drop::On(spot(*to)) });
    }
    let on = |target| Spot::On { target, offset: None };
    let from = on(target.ok_or("drag needs a ref, or \"x,y to x,y\" in text")?);
    Ok(Step::Drag { from, via: Vec::new(), to: point(text).map_or(Drop::On(on(text.to_owned())), Drop::By) })
}

/// A larger number is more likely a year or an order than a number of seconds.
fn until(text: String) -> Until {
    let seconds = text
        .trim()
        .trim_end_matches('s')
        .trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    match seconds.filter(|seconds| *seconds <= MAX_WAIT) {
        Some(seconds) => Until::Elapsed(seconds),
        None if text.trim().is_empty() => Until::Change,
        None => Until::Text(text),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn step(given: Value) -> Result<Step, String> {
        serde_json::from_value::<Given>(given).unwrap().try_into()
    }

    #[test]
    fn text_means_what_its_step_needs() {
        assert_eq!(step(json!({"do": "type", "text": 12.5})), Ok(Step::Type { target: None, text: "12.5".into() }));
        assert_eq!(step(json!({"do": "hover", "text": "3, 4"})), Ok(Step::Hover(Spot::At(Point { x: 3.0, y: 4.0 }))));
        assert_eq!(step(json!({"do": "wait", "text": "2s"})), Ok(Step::Wait(Until::Elapsed(Duration::from_secs(2)))));
        assert_eq!(step(json!({"do": "wait", "text": "2027"})), Ok(Step::Wait(Until::Text("2027".into()))));
    }

    #[test]
    fn an_intent_is_about_the_last_input_on_each_page() {
        let meant = |verbs: &str| {
            let given = |verb| step(json!({"do": verb, "ref": "e1", "text": "https://example.com"})).unwrap();
            meant_by_intent(&verbs.split(' ').map(given).collect::<Vec<_>>())
        };
        assert_eq!(meant("open type click hover wait type click wait"), [2, 6]);
        assert_eq!(meant("open wait"), [0]);
    }

    #[test]
    fn a_step_that_lacks_something_says_what() {
        for (given, advice) in [
            (json!({"do": "click"}), "needs a ref"),
            (json!({"do": "click", "text": "NaN,inf"}), "needs a ref"),
            (json!({"do": "type", "ref": "e1"}), "needs text"),
            (json!({"do": "type", "text": "x".repeat(MAX_TEXT_BYTES + 1)}), "in parts"),
            (json!({"do": "tap"}), "Use click, type"),
        ] {
            assert!(step(given).unwrap_err().contains(advice), "{advice}");
        }
    }
}
