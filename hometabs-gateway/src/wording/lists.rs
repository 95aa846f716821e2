//! Draws one page of a list, with its items' buttons and the arrows.

use super::sheet::Sheet;
use crate::{
    intake::{
        buttons::{self, Press},
        lists::{ListPress, View},
    },
    telegram::outgoing::{Keyboard, Text},
};

const PAGE: u32 = 10;
/// The `LIMIT` for a page: one more than is shown, which tells that another follows.
pub const FETCH: u32 = PAGE + 1;
const KEYS_IN_A_ROW: usize = 5;

pub struct Page {
    pub title: String,
    /// Said instead when there is no item.
    pub empty: String,
    /// Up to [`FETCH`].
    pub items: Vec<Item>,
}

pub struct Item {
    /// Comes back with a press. It must never be given to another item, since buttons stay in the chat.
    pub id: i64,
    /// The number by which commands know it. Without one, it shows its place in the list.
    pub number: Option<i64>,
    /// At most 380 UTF-16 units, so that a page fits a message.
    pub body: Sheet,
    /// Each a label, which gets the item's number, and a short verb that comes back with a press.
    pub buttons: Vec<(&'static str, &'static str)>,
}

pub fn draw(view: View, page: Page) -> Text {
    if page.items.is_empty() {
        return page.empty.into();
    }
    let key = |label: &str, view, item| buttons::key(label.trim(), &Press::List(ListPress { view, item }));
    let more = page.items.len() > PAGE as usize;
    let mut sheet = Sheet::default();
    let mut rows = Keyboard::new();
    sheet.bold(&page.title);
    for (item, place) in page.items.into_iter().take(PAGE as usize).zip(i64::from(view.skip) + 1..) {
        let number = item.number.unwrap_or(place);
        sheet.ours("\n\n").bold(&format!("{number}.")).ours(" ");
        sheet.plain += &item.body.plain;
        sheet.html += &item.body.html;
        let keys = item.buttons.iter();
        let keys =
            keys.map(|(label, verb)| key(&format!("{label} {number}"), view, Some((item.id, (*verb).to_owned()))));
        rows.push(keys.collect());
    }
    if rows.iter().all(|row| row.len() <= 1) {
        let keys = rows.concat();
        let wordy = keys.iter().any(|(label, _)| label.chars().count() > 5);
        rows = keys.chunks(if wordy { 3 } else { KEYS_IN_A_ROW }).map(<[_]>::to_vec).collect();
    }
    let back = (view.skip > 0).then(|| key("‹ Back", earlier(view), None));
    let next = more.then(|| key("Next ›", View { skip: view.skip.saturating_add(PAGE), ..view }, None));
    rows.push(back.into_iter().chain(next).collect());
    rows.retain(|row| !row.is_empty());
    Text { keyboard: rows, ..sheet.text() }
}

pub fn earlier(view: View) -> View {
    View { skip: view.skip.saturating_sub(PAGE), ..view }
}
