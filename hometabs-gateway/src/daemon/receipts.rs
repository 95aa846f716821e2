//! `/receipts`, and the same for the model.

use hometabs_proto::card::Reply;

use super::{
    Daemon, logged,
    tools::{Answer, Call},
};
use crate::{
    conversation::ConversationId,
    telegram::outgoing::{Body, Outgoing},
    wording::{
        lists::{FETCH, Page},
        receipts,
    },
};

impl Daemon {
    pub(super) fn receipts_page(&self, id: ConversationId, words: &str, skip: u32) -> rusqlite::Result<Page> {
        Ok(receipts::page(&self.store.receipts(Some(id.chat), words, skip, FETCH)?, !words.is_empty(), &self.local(id)))
    }

    pub(super) fn show_receipt(&mut self, id: ConversationId, receipt: i64) -> Option<&'static str> {
        let receipt = logged(self.store.receipt(id.chat, receipt))??;
        self.say(id, receipts::whole(&receipt, &self.local(id)));
        if let Some(pictures) = logged(self.store.receipt_pictures(receipt.id)).filter(|found| !found.is_empty()) {
            self.enqueue(Outgoing::new(id, Body::Photos(pictures)));
        }
        Some("")
    }

    pub(super) fn receipts_tool(&mut self, call: &Call) -> Answer {
        let found = self.store.receipts(Some(call.id.chat), call.text("words"), 0, FETCH)?;
        Ok(Reply::Text(receipts::for_model(&found, &self.local(call.id))))
    }
}
