//! `/reminders`, `/schedules` and `/watchers`, and the same for the model.

use hometabs_proto::watch::Finding;
use jiff::ZonedDateTime;

use super::{cards, subject, title};
use crate::{
    agenda::{Entry, Kind, Sort, State},
    times::{self, zone},
    wording::{
        lists::{Item, Page},
        sheet::Sheet,
    },
};

/// With the subject, an item stays within its share of a message.
const DETAIL_CHARS: usize = 200;

pub fn page<'a>(sort: Sort, entries: impl Iterator<Item = &'a Entry>, now: &ZonedDateTime) -> Page {
    let (title, example) = match sort {
        Sort::Reminder => ("Reminders", "/remind tomorrow 9am Call the dentist"),
        Sort::Schedule => ("Schedules", "“Every 1st at 9, fetch my statement”"),
        Sort::Watcher => ("Watchers", "“Tell me when this drops under 200”, with the page's address"),
    };
    let item = |entry: &Entry| {
        let mut body = Sheet::default();
        let details: String = details(entry, now).chars().take(DETAIL_CHARS).collect();
        body.foreign(&subject(entry), 170).ours("\n").ours(&details);
        let buttons = match (sort, entry.state) {
            (Sort::Reminder, _) => vec![("Cancel", "cancel")],
            (Sort::Schedule, State::Active) => vec![("Pause", "pause"), ("Run", "run"), ("Delete", "delete")],
            (Sort::Schedule, _) => vec![("Resume", "resume"), ("Run", "run"), ("Delete", "delete")],
            (Sort::Watcher, State::Active) => vec![("Pause", "pause"), ("Check", "check"), ("Delete", "delete")],
            (Sort::Watcher, _) => vec![("Resume", "resume"), ("Delete", "delete")],
        };
        Item { id: entry.id, number: Some(entry.id), body, buttons }
    };
    Page {
        title: format!("{title} ({})", zone::name(now)),
        empty: format!("No {}s. To set one up, send something like {example}", sort.name()),
        items: entries.map(item).collect(),
    }
}

pub fn for_model(entry: &Entry, now: &ZonedDateTime) -> String {
    let subject: String = subject(entry).chars().take(200).collect();
    format!("{} {subject:?}: {} ({})", title(entry), details(entry, now), zone::name(now))
}

fn details(entry: &Entry, now: &ZonedDateTime) -> String {
    let at = times::short(entry.at, now);
    let next = if entry.state == State::Paused { "Paused".to_owned() } else { format!("Next {at}") };
    match &entry.kind {
        Kind::Reminder => at,
        Kind::Schedule(schedule) if schedule.sites.is_empty() => format!("{next}. {}", cards::recurrence(schedule)),
        Kind::Schedule(schedule) => {
            format!("{next}. May browse {}. {}", schedule.sites.join(", "), cards::recurrence(schedule))
        }
        Kind::Watcher(watcher) => {
            let trouble = match watcher.told {
                Some(Finding::SignedOut) => ". Signed out",
                Some(Finding::Reshaped) => ". The page has changed shape",
                Some(Finding::Unreadable) => ". The page cannot be read",
                Some(Finding::NotYet | Finding::Met) | None => "",
            };
            format!("{next}. {}{trouble}", cards::checks(watcher, now))
        }
    }
}
