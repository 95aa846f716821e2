//! What a watcher says when it breaks its silence, and the requests that its buttons make.

use hometabs_proto::{
    text::one_line,
    watch::{Finding, Sighting, Until, Watch},
};
use jiff::ZonedDateTime;

use super::{cards, changed, keys, subject, title};
use crate::{
    agenda::{Entry, Kind},
    telegram::outgoing::Text,
    wording::sheet::Sheet,
};

pub const USUAL_ACTION: &str = "Look at the page, and tell me what I can do there now";

pub fn condition(Watch { from, to, until, value, .. }: &Watch) -> String {
    let part =
        if to.is_empty() { format!("after ‘{from}’") } else { format!("between ‘{from}’ and ‘{to}’") };
    match until {
        Until::Appears => format!("‘{value}’ appears {part}"),
        Until::Disappears => format!("‘{value}’ is gone {part}"),
        Until::Below => format!("the number {part} is under {value}"),
        Until::Above => format!("the number {part} is over {value}"),
        Until::Changes => format!("the text {part} changes"),
    }
}

pub fn steps(watch: &Watch) -> impl Iterator<Item = String> {
    watch.steps.iter().map(|step| format!("{} {} {}", step.verb, step.target, step.text))
}

pub fn sighted(entry: &Entry, sighting: &Sighting) -> Text {
    let delete = ("Delete", "delete");
    let (news, buttons) = match sighting.finding {
        Finding::Met | Finding::NotYet => ("it has happened", vec![("Act on it", "act"), ("Keep watching", "again")]),
        Finding::SignedOut => ("the login has lapsed", vec![("Sign in", "signin"), delete]),
        Finding::Reshaped => ("the page has changed shape", vec![("Set it up again", "mend"), delete]),
        Finding::Unreadable => ("I can't read the page", vec![delete]),
    };
    let mut sheet = Sheet::default();
    sheet.bold(&format!("🔔 {}: {news}.", title(entry))).ours("\n").foreign(&subject(entry), 500);
    if sighting.finding == Finding::Met {
        sheet.ours("\n\nThe page says: ").foreign(&sighting.text, 500);
        sheet.ours("\n\nAct on it starts this errand: ").foreign(&entry.text, 2000);
    } else {
        sheet.ours("\n\n").foreign(&sighting.text, 300);
        sheet.ours("\n\nI'll keep trying, less often, and go on as before once it works again.");
    }
    Text { keyboard: vec![keys(entry.id, &buttons)], ..sheet.text() }
}

pub fn watcher_ended(entry: &Entry) -> Text {
    changed(entry, "It has reached its end date, and I no longer check.")
}

pub fn act_request(entry: &Entry, now: &ZonedDateTime) -> String {
    request(entry, &entry.text, "This has just happened", now)
}

pub fn sign_in_request(entry: &Entry, now: &ZonedDateTime) -> String {
    request(entry, "Sign in again, so that my watcher can read its page. Do nothing else", "It waits until", now)
}

pub fn mend_request(entry: &Entry, now: &ZonedDateTime) -> String {
    let task = format!("The page of watcher {} has changed. Set up a new one like it, and delete the old", entry.id);
    request(entry, &task, "It waited until", now)
}

/// The condition is in a page's words, so it is quoted.
fn request(entry: &Entry, task: &str, lead: &str, now: &ZonedDateTime) -> String {
    let Kind::Watcher(watcher) = &entry.kind else { return task.to_owned() };
    let steps: String = steps(&watcher.watch).map(|step| format!(" Step: {}.", step.trim())).collect();
    let (condition, checks) = (condition(&watcher.watch), cards::checks(watcher, now));
    let facts = format!("{lead}: {condition}.{steps} Checks: {checks}. Then it offers: {}", entry.text);
    format!("{task}\n\nThe page is {}\n\n> {}", watcher.watch.url, one_line(&facts))
}
