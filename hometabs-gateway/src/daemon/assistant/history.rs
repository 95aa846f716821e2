//! `/history`, `/retry` and `/continue`.

use crate::{
    conversation::{ConversationId, Request},
    daemon::{Daemon, logged, now},
    store::assistant::Change,
    wording::{
        assistant::{self, BUSY, around},
        lists::{FETCH, Page},
    },
};

const GO_ON: &str = "Go on from where you left off, and repeat nothing that is done.";

impl Daemon {
    /// A message that comes during an errand may yet prove to be an answer, a code or a correction. It is recorded
    /// only if it runs.
    pub fn record_waiting(&mut self, id: ConversationId, request: &Request) {
        if self.scheduler.errand(id).is_none() && !request.was_cut_off() {
            self.record(id, request.clone());
        }
    }

    /// Call it as the errand begins, before any answer has been added to its prompt.
    pub fn record_errand(&mut self, id: ConversationId) {
        if let Some(request) = self.scheduler.errand(id).map(|errand| errand.request.clone()) {
            self.record(id, request);
        }
    }

    fn record(&mut self, id: ConversationId, request: Request) {
        let is_new = !request.continued && request.prompt != GO_ON;
        if id.job.is_none() && is_new && request.is_for_model() && !request.summary.is_empty() {
            self.change(Change::Asked(id, Box::new(request)));
        }
    }

    pub fn history_page(&self, id: ConversationId, skip: u32) -> rusqlite::Result<Page> {
        Ok(assistant::history(&self.store.history(id, i64::MAX, skip, FETCH)?, &self.local(id)))
    }

    pub fn on_history_pressed(
        &mut self,
        id: ConversationId,
        item: i64,
        verb: &str,
        sender: i64,
    ) -> Option<&'static str> {
        let request = logged(self.store.history(id, item, 0, 1))?.pop().filter(|request| request.id == item)?;
        match verb {
            "run" => self.run_again(id, Request { sender, ..request }),
            "delete" => self.change(Change::DeleteAsked(id, item)),
            _ => return None,
        }
        Some("")
    }

    pub(super) fn retry(&mut self, id: ConversationId, sender: i64) -> rusqlite::Result<()> {
        match self.store.history(id, i64::MAX, 0, 1)?.pop() {
            Some(last) => self.run_again(id, Request { sender, ..last }),
            None => self.say(id, "There is no earlier request here to run again.".to_owned()),
        }
        Ok(())
    }

    fn run_again(&mut self, id: ConversationId, request: Request) {
        let conversation = self.scheduler.conversation(id, now());
        if conversation.is_busy() {
            return self.say(id, BUSY.to_owned());
        }
        let said = around("Running again: ", &request.summary, "");
        // One that waits on a card leaves it, or the card would run it a second time.
        if conversation.accept(|parked| parked.id == request.id, now()).is_none() {
            conversation.ask_again(request, now());
        }
        self.say(id, said);
    }

    /// With what was cut off, else with what was stopped, else from the last answer.
    pub(super) fn go_on(&mut self, id: ConversationId, more: &str, sender: i64) -> rusqlite::Result<()> {
        let last = self.store.history(id, i64::MAX, 0, 1)?.pop();
        let conversation = self.scheduler.conversation(id, now());
        let continuing = |summary: &str| around("Continuing: ", summary, "");
        let said = if !more.is_empty() {
            "/continue takes nothing after it. To add something, send it as a message.".to_owned().into()
        } else if conversation.is_busy() {
            BUSY.to_owned().into()
        } else if let Some(summary) = conversation.accept(Request::was_cut_off, now()) {
            continuing(&summary)
        } else if let Some(last) = last.filter(|_| conversation.thread.bookmark.is_some()) {
            let said = continuing(&last.summary);
            if conversation.accept(|parked| parked.id == last.id, now()).is_none() {
                let request = if conversation.thread.unfinished {
                    Request { sender, continued: true, ..last }
                } else {
                    Request { sender, prompt: GO_ON.to_owned(), files: Default::default(), ..last }
                };
                conversation.ask_again(request, now());
            }
            said
        } else {
            "There is nothing to continue in this conversation.".to_owned().into()
        };
        self.say(id, said);
        Ok(())
    }
}
