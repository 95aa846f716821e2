//! Receipts, for the chat and for the model.

use hometabs_proto::text::quote_lines;
use jiff::ZonedDateTime;

use super::{
    lists::{Item, Page},
    sheet::Sheet,
};
use crate::{conversation::Millis, store::Receipt, telegram::outgoing::Text, times};

/// "3 January", with the year if it is another.
pub fn day(at: Millis, now: &ZonedDateTime) -> String {
    let then = times::local(at, now.time_zone());
    then.strftime(if then.year() == now.year() { "%-d %B" } else { "%-d %B %Y" }).to_string()
}

fn when(receipt: &Receipt, now: &ZonedDateTime) -> String {
    times::local(receipt.approved_at, now.time_zone()).strftime("%-d %b %Y, %H:%M %Z").to_string()
}

fn outcome(receipt: &Receipt) -> &'static str {
    match receipt.outcome.as_str() {
        "done" => "done",
        "not_done" => "not done",
        _ => "outcome unknown",
    }
}

fn pairs(fields: &[(String, String)]) -> impl Iterator<Item = (&str, &str)> {
    fields.iter().map(|(name, value)| (name.as_str(), value.as_str()))
}

pub fn page(found: &[Receipt], searched: bool, now: &ZonedDateTime) -> Page {
    let empty = if searched {
        "No receipt has all of those words."
    } else {
        "No receipts yet. Each action that you approve gets one."
    };
    let item = |receipt: &Receipt| {
        let mut body = Sheet::default();
        body.bold(&when(receipt, now)).ours(&format!(", {}\n", outcome(receipt))).foreign(&receipt.action, 120);
        let shown = if receipt.facts.is_empty() { &receipt.values } else { &receipt.facts };
        for (_, value) in pairs(shown).take(3) {
            body.ours(" ").foreign(value, 40);
        }
        receipt.code.iter().for_each(|code| _ = body.ours(" ").foreign(code, 60));
        Item { id: receipt.id, number: None, body, buttons: vec![("", "show")] }
    };
    Page {
        title: "Receipts, newest first. Tap a number for its values and screenshots.".to_owned(),
        empty: empty.to_owned(),
        items: found.iter().map(item).collect(),
    }
}

pub fn whole(receipt: &Receipt, now: &ZonedDateTime) -> Text {
    let mut sheet = Sheet::default();
    sheet.bold(&format!("Receipt of {}", when(receipt, now))).ours("\n").foreign(&receipt.action, 300);
    sheet.fields(pairs(&receipt.facts).chain(pairs(&receipt.values)));
    for (label, text) in [("Code", &receipt.code), ("The agent said", &receipt.agent_said)] {
        text.iter().for_each(|text| _ = sheet.ours(&format!("\n{label}: ")).foreign(text, 400));
    }
    sheet.ours(&format!("\n\nApproved by user {}: ", receipt.approved_by)).bold(outcome(receipt));
    if !receipt.detail.is_empty() {
        sheet.ours(" ").foreign(&receipt.detail, 300);
    }
    sheet.text()
}

pub fn for_model(found: &[Receipt], now: &ZonedDateTime) -> String {
    if found.is_empty() {
        return "No receipt matches. Only actions that the user approved in this chat have one.".to_owned();
    }
    found.iter().map(|receipt| quote_lines(&whole(receipt, now).plain)).collect::<Vec<_>>().join("\n\n")
}
