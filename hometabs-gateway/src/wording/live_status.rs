//! The status message at each verbosity, and the answers to `/verbose`.

use super::{sheet::Sheet, step_line};
use crate::{
    conversation::Progress,
    intake::buttons::{self, Press},
    live_status::{LiveStatus, Verbosity},
    markup::{self, MESSAGE_LIMIT},
    telegram::{courier::Status, outgoing::Text},
};

/// Tells a partial answer from a finished one.
const CURSOR: char = '▍';

pub fn status(live: &LiveStatus, verbosity: Verbosity) -> Status {
    let shows = verbosity != Verbosity::Quiet;
    let progress = Progress { step: live.progress.step.clone().filter(|_| shows), ..live.progress.clone() };
    let mut text = super::progress(&progress);
    let written =
        Some(live.partial.markdown().trim_end()).filter(|it| shows && !progress.waits_for_user && !it.is_empty());
    let words = written.and_then(|markdown| markup::render(&format!("{markdown} {CURSOR}")).pop());
    let listed = live.steps.iter().filter(|_| verbosity == Verbosity::Steps);
    let steps = listed.map(step_line).collect::<Vec<_>>().join("\n");
    match &words {
        Some(words) => {
            let mut above = Sheet::default();
            if !steps.is_empty() && (steps.clone() + &words.plain).encode_utf16().count() + 2 <= MESSAGE_LIMIT {
                above.ours(&steps).ours("\n\n");
            }
            (text.plain, text.html) = (above.plain + &words.plain, Some(above.html + &words.html));
        }
        None if steps.is_empty() => {}
        None if progress.waits_for_user => text.plain = format!("{steps}\n\n{}", text.plain),
        None => text.plain = steps,
    }
    let has_words = words.is_some();
    Status { text, has_step: progress.step.is_some(), has_words, typing: !progress.waits_for_user && !has_words }
}

pub fn current(verbosity: Verbosity) -> String {
    let meaning = match verbosity {
        Verbosity::Quiet => "only the finished answer",
        Verbosity::Normal => "the current step, and the answer as it is written",
        Verbosity::Steps => "a list of the steps, and the answer as it is written",
    };
    format!("Verbose: {} (I show {meaning}).", verbosity.number())
}

pub fn picker(verbosity: Verbosity) -> Text {
    let key = |(option, name): (Verbosity, &str)| {
        buttons::option(&format!("{} {name}", option.number()), option == verbosity, &Press::Verbose(option))
    };
    let keys = Verbosity::ALL.into_iter().zip(["quiet", "normal", "steps"]).map(key).collect();
    Text { keyboard: vec![keys], ..current(verbosity).into() }
}
