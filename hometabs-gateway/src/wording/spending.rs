//! `/usage`, `/budget`, and what is said at a cap.

use std::time::Duration;

use crate::{
    conversation::{Budget, CENT, MAX_WORKERS},
    store::assistant::Day,
};

pub const DAYS_SHOWN: i64 = 30;
pub const WRONG_CAP: &str =
    "Say which cap, and give US dollars from 0.01 to 100000 with at most two decimals, or “off”.";

pub fn reached(daily: bool, cents: u32) -> String {
    let cap = cap(Some(cents));
    if daily {
        format!(
            "Today's spending has reached its cap of {cap}. A tap lets this one errand pass it; /budget changes it."
        )
    } else {
        format!("This errand has reached its spending cap of {cap}. A tap allows as much again; /budget changes it.")
    }
}

pub fn budget(budget: &Budget, zone: &str) -> String {
    let Budget { errand, day, spent_today } = *budget;
    let (errand, day, spent) = (cap(errand), cap(day), dollars(spent_today));
    format!("Cap per errand: {errand}\nCap per day: {day}\nSpent today: {spent}, since midnight ({zone})")
}

pub fn gateway(uptime: Duration, workers: usize) -> String {
    let minutes = uptime.as_secs() / 60;
    let (days, hours) = (minutes / 60 / 24, minutes / 60 % 24);
    let days = if days > 0 { format!("{days} d ") } else { String::new() };
    format!("Uptime: {days}{hours} h {} min\nLive workers: {workers} of {MAX_WORKERS}", minutes % 60)
}

pub fn days(days: &[Day]) -> String {
    let line = |day: &Day| {
        let [input, cached, output] = [day.input, day.cached, day.output].map(tokens);
        format!("\n{}: {}, tokens: {input} in, {cached} cached, {output} out", day.date, dollars(day.cost))
    };
    let total = dollars(days.iter().map(|day| day.cost).sum());
    format!(
        "Last {DAYS_SHOWN} days, all chats, at API list prices: {total}{}",
        days.iter().map(line).collect::<String>()
    )
}

fn cap(cents: Option<u32>) -> String {
    cents.map_or_else(|| "none".to_owned(), |cents| dollars(i64::from(cents) * CENT))
}

fn dollars(cost: i64) -> String {
    let decimals = if (1..CENT).contains(&cost) { 4 } else { 2 };
    format!("${:.decimals$}", cost as f64 / (100 * CENT) as f64)
}

fn tokens(count: i64) -> String {
    match count {
        ..10_000 => count.to_string(),
        10_000..1_000_000 => format!("{}k", count / 1000),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}
