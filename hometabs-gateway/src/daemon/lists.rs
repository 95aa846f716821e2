//! Shows lists, turns their pages in place, and hands a press on an item to the list's owner.

use super::{Daemon, logged};
use crate::{
    conversation::{ConversationId, Outcome, Tap},
    intake::lists::{List, ListPress, View},
    store::Write,
    telegram::{courier::AfterTap, outgoing::Text},
    wording::{
        self,
        lists::{self, Page},
    },
};

impl Daemon {
    /// Up to [`lists::FETCH`] items, after the first `skip`.
    fn page(&self, id: ConversationId, list: List, words: &str, skip: u32) -> rusqlite::Result<Page> {
        match list {
            List::Receipts => self.receipts_page(id, words, skip),
            List::Agenda(sort) => Ok(self.agenda_page(id, sort, skip)),
            List::Memory => self.memory_page(id, skip),
            List::Notes => self.notes_page(id, words, skip),
            List::History => self.history_page(id, skip),
            List::Personas => Ok(self.personas_page(id, skip)),
        }
    }

    /// Gives the toast, or `None` if the item is gone. `item` and `verb` come from outside: check whose item it is.
    fn on_item(&mut self, id: ConversationId, list: List, item: i64, verb: &str, tap: &Tap) -> Option<&'static str> {
        match list {
            List::Receipts => self.show_receipt(id, item),
            List::Agenda(_) => self.on_entry(id, item, verb, tap.user),
            List::Memory => self.on_memory_pressed(id, item),
            List::Notes => self.show_note(id, item),
            List::History => self.on_history_pressed(id, item, verb, tap.user),
            List::Personas => self.on_persona_pressed(id, item),
        }
    }

    /// `words`, if any, narrow the list.
    pub(super) fn show_list(&mut self, id: ConversationId, list: List, words: &str) {
        // They are too long for a button.
        self.round.writes.extend((!words.is_empty()).then(|| Write::Search { chat: id.chat, words: words.to_owned() }));
        self.stage();
        let search = logged(self.store.search_id(id.chat, words)).flatten().unwrap_or_default();
        let text = self.draw(id, View { list, skip: 0, search }, words);
        self.say(id, text);
    }

    pub(super) fn on_list_pressed(&mut self, id: ConversationId, ListPress { view, item }: ListPress, tap: Tap) {
        let stored = || logged(self.store.search_words(id.chat, view.search)).flatten();
        let Some(words) = (view.search == 0).then(String::new).or_else(stored) else {
            return self.settle(id.chat, tap, Outcome::Expired);
        };
        let toast = item.map_or(Some(""), |(item, verb)| self.on_item(id, view.list, item, &verb, &tap));
        self.stage();
        let mut text = self.scrubbed(self.draw(id, view, &words));
        crate::intake::buttons::address(&mut text.keyboard, id);
        let after = if text.plain == tap.message_text { AfterTap::Keep } else { AfterTap::Redraw(text) };
        let toast = toast.unwrap_or(wording::outcome(Outcome::Expired));
        self.answer_tap(id.chat, tap, toast, after);
    }

    fn draw(&self, id: ConversationId, view: View, words: &str) -> Text {
        // A page that has been emptied gives way to the one before, or else to the first.
        for view in [view, lists::earlier(view), View { skip: 0, ..view }] {
            match logged(self.page(id, view.list, words, view.skip)) {
                Some(page) if page.items.is_empty() && view.skip > 0 => {}
                Some(page) => return lists::draw(view, page),
                None => break,
            }
        }
        wording::UNREADABLE.to_owned().into()
    }
}
