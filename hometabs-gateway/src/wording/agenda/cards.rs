//! The cards on which the user approves a schedule or a watcher. They show all that it will do unasked.

use hometabs_proto::card::{Card, Field};
use jiff::ZonedDateTime;

use super::watchers::{condition, steps};
use crate::{
    agenda::{Schedule, Watcher},
    conversation::{MINUTE, Millis},
    times::{self, recurrence::Recurrence, zone},
};

const STILL_GUARDED: &str =
    "What reads as paying, posting or deleting is still stopped; a change behind a harmless-looking button is not";

pub fn schedule(task: &str, schedule: &Schedule, runs: &[Millis], now: &ZonedDateTime) -> Card {
    let runs: Vec<_> = runs.iter().map(|at| times::short(*at, now)).collect();
    let mut facts =
        vec![field("When", recurrence(schedule)), field("Next", runs.join("; ")), field("Zone", zone::name(now))];
    facts.extend(schedule.sites.iter().map(|site| field("May browse the whole site of", site.clone())));
    let grant = if schedule.sites.is_empty() {
        "None. Each run asks as any errand does"
    } else {
        &format!("Until you delete the schedule, its runs sign in and click around there unasked. {STILL_GUARDED}")
    };
    facts.push(field("Grant", grant.to_owned()));
    Card { facts, ..change("New schedule", "Run", task) }
}

pub fn watcher(action: &str, watcher: &Watcher, now: &ZonedDateTime) -> Card {
    let watch = &watcher.watch;
    let mut facts = vec![field("Page", watch.url.clone())];
    facts.extend(steps(watch).map(|step| field("Step", step)));
    let grant = format!("Each check takes these steps unasked, and sends what they send. {STILL_GUARDED}");
    facts.extend(watch.browses.then(|| field("Grant", grant)));
    facts.extend([
        field("Now", watch.seen.chars().take(150).collect()),
        field("Checks", format!("{} ({})", checks(watcher, now), zone::name(now))),
        field("Then offers to", action.to_owned()),
    ]);
    Card { facts, ..change(&format!("New watcher on {}", watcher.host()), "Tell you when", &condition(watch)) }
}

pub fn change(title: &str, verb: &str, object: &str) -> Card {
    Card { site: title.to_owned(), verb: verb.to_owned(), object: object.to_owned(), ..Card::default() }
}

pub fn recurrence(schedule: &Schedule) -> String {
    schedule.recurrence.as_ref().map_or_else(|| "Once".to_owned(), Recurrence::describe)
}

pub fn checks(watcher: &Watcher, now: &ZonedDateTime) -> String {
    format!("Every {} min until {}", watcher.every / MINUTE, times::short(watcher.ends_at, now))
}

fn field(name: &str, value: String) -> Field {
    Field { name: name.to_owned(), value }
}
