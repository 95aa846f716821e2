//! Hands what workers and the courier report to the part that it is for.

use super::Daemon;
use crate::{
    children::{News, WorkerReport},
    conversation::{CardEvent, Event},
    store::Write,
    telegram::courier::{Delivery, Report},
};

impl Daemon {
    pub(super) fn on_worker(&mut self, report: WorkerReport) {
        if !self.children.is_current(&report) {
            return;
        }
        let Some(report) = self.follow_check(report) else { return };
        match report.news {
            News::Sighted(_) => {
                self.handle(report.id, Event::WorkerLost(crate::conversation::ErrandFailure::WorkerGarbled))
            }
            News::Handover(news) => self.on_handover_news(report.id, news),
            News::Remarks(remarks) => self.say(report.id, crate::wording::media::remarks(&remarks)),
            News::Models(list) => self.on_cli_models(list),
            News::Words { text, anew } => self.on_words(report.id, &text, anew),
            News::File { number, download, send } => self.on_file(report.id, number, download, send),
            News::Spent(spent) => self.on_spent(report.id, spent),
            News::NoFastMode => self.on_no_fast_mode(report.id),
            News::Tool { number, call } => self.on_tool(report.id, number, call),
            News::Event(event) => {
                match &event {
                    Event::Step(step) => self.list_step(report.id, step),
                    Event::WorkerLost(failure) => tracing::warn!(chat = %report.id, "worker lost: {failure:?}"),
                    Event::Failed(failure) => tracing::warn!(chat = %report.id, "errand failed: {failure:?}"),
                    Event::WorkerReady { .. } => {
                        tracing::info!(chat = %report.id, "worker ready");
                        self.tell_typed(report.id);
                    }
                    Event::Answered { .. } => tracing::info!(chat = %report.id, "errand answered"),
                    _ => {}
                }
                self.handle(report.id, event);
            }
        }
    }

    pub(super) fn on_courier(&mut self, report: Report) {
        match report {
            Report::Delivery { to, id, card, outcome } => {
                self.courier.finished(to.chat, outcome);
                self.round.writes.extend((outcome != Delivery::Blocked).then_some(Write::Dequeue { id }));
                self.round.mail.insert(to.chat);
                match (card, outcome) {
                    (Some(card), Delivery::Done { card_message: Some(message_id) }) => {
                        self.round.writes.push(Write::CardSent { id: to, card, message_id });
                    }
                    (Some(card), _) => self.handle(to, Event::Card(CardEvent::Undelivered { card })),
                    (None, _) => {}
                }
            }
            Report::ScreenLost { to, card } => self.handle(to, Event::Card(CardEvent::Undelivered { card })),
            Report::StatusMessage { chat, message_id, shown } => {
                self.round.writes.push(Write::StatusMessage { chat, message_id, shown });
            }
        }
    }
}
