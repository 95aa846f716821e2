//! Errands from `hometabs ask`. Each is an ordinary request in its user's chat, which a terminal watches.
//!
//! The terminal waits for each piece of news on a new connection, so the errand depends on none.

use std::collections::BTreeMap;

use hometabs_proto::control::{ControlReply, Ending};
use tokio::sync::oneshot;

use crate::{
    conversation::{ConversationId, Effect, Event, MINUTE, Message, Millis, Notice, Stage},
    daemon::{Daemon, effects::Act, now},
    intake::first_words,
    settings::Settings,
    wording::{self, sheet::Sheet},
};

/// A terminal that has not asked for this long has gone.
const ABANDONED_AFTER: Millis = 10 * MINUTE;
const MAX_LINES: usize = 200;
const SHOWN_CHARS: usize = 1000;

/// By ticket. A request's message id is its ticket, negated, since it has no message in Telegram.
#[derive(Default)]
pub struct Asks(BTreeMap<i64, Watch>);

struct Watch {
    id: ConversationId,
    request: Option<i64>,
    is_running: bool,
    /// A notice comes just before the request that it explains is set aside.
    last_notice: String,
    lines: Vec<String>,
    ending: Option<Ending>,
    followed_at: Millis,
    terminal: Option<oneshot::Sender<ControlReply>>,
}

impl Daemon {
    pub fn on_ask(&mut self, user: Option<i64>, text: String) -> ControlReply {
        let Some(sender) = self.settings.addressee(user) else {
            return ControlReply::WhichUser { allowed: self.settings.allowed_users.iter().copied().collect() };
        };
        let (id, now, prompt) = (ConversationId::new(sender, None), now(), self.settings.scrubber.scrub(text));
        // From the clock, so that a ticket from before a restart is not taken for a new one.
        let ticket = self.asks.0.last_key_value().map_or(now, |(last, _)| now.max(last + 1));
        self.asks.0.retain(|_, watch| !watch.is_abandoned(now));
        self.asks.0.insert(ticket, Watch::new(id, now));

        // Otherwise its cards would come out of nowhere.
        let mut sheet = Sheet::default();
        sheet.ours("From the terminal: ").foreign(&prompt, SHOWN_CHARS);
        self.say(id, sheet.text());
        let summary = first_words(&prompt);
        let message = Message { id: -ticket, ..Message::untyped(sender, prompt, &summary, now) };
        self.handle(id, Event::Message(message));
        if let Some(watch) = self.asks.0.get_mut(&ticket).filter(|watch| watch.request.is_none()) {
            watch.ending = Some(Ending::Failed { why: "The chat's queue is full.".to_owned() });
        }
        ControlReply::Asked { ticket }
    }
}

impl Asks {
    pub fn follow(&mut self, ticket: i64, terminal: oneshot::Sender<ControlReply>) {
        match self.0.get_mut(&ticket) {
            Some(watch) => watch.terminal = Some(terminal),
            None => drop(terminal.send(ControlReply::UnknownChat)),
        }
    }

    /// For each waiting terminal that has any.
    pub fn take_news(&mut self) -> Vec<Act> {
        let mut replies = Vec::new();
        self.0.retain(|_, watch| {
            let has_news = !watch.lines.is_empty() || watch.ending.is_some();
            let Some(terminal) = watch.terminal.take_if(|_| has_news) else { return true };
            let (lines, ending) = (std::mem::take(&mut watch.lines), watch.ending.take());
            let goes_on = ending.is_none();
            watch.followed_at = now();
            replies.push(Act::Reply(terminal, ControlReply::News { lines, ending }));
            goes_on
        });
        replies
    }

    pub fn observe(&mut self, id: ConversationId, effect: &Effect, settings: &Settings) {
        for (ticket, watch) in self.0.iter_mut().filter(|(_, watch)| watch.id == id && watch.ending.is_none()) {
            watch.observe(*ticket, effect, settings);
        }
    }
}

impl Watch {
    fn new(id: ConversationId, followed_at: Millis) -> Self {
        let (last_notice, lines) = Default::default();
        Self { id, request: None, is_running: false, last_notice, lines, ending: None, followed_at, terminal: None }
    }

    fn is_abandoned(&self, now: Millis) -> bool {
        self.terminal.as_ref().is_none_or(oneshot::Sender::is_closed) && now - self.followed_at >= ABANDONED_AFTER
    }

    fn observe(&mut self, ticket: i64, effect: &Effect, settings: &Settings) {
        let scrub = |text| settings.scrubber.scrub(text);
        match effect {
            Effect::SaveRequest(request) if request.message_id == -ticket || Some(request.id) == self.request => {
                (self.request, self.is_running) = (Some(request.id), request.stage == Stage::Running);
                if !matches!(request.stage, Stage::Queued | Stage::Late | Stage::Running) {
                    self.ending = Some(Ending::Failed { why: std::mem::take(&mut self.last_notice) });
                }
            }
            Effect::ForgetRequest { id } if Some(*id) == self.request => self.ending = Some(Ending::Stopped),
            Effect::Answer { markdown, .. } if self.is_running => {
                self.ending = Some(Ending::Answered { markdown: scrub(markdown.clone()) });
            }
            Effect::Show(Some(progress)) if Some(progress.errand) == self.request => {
                let step = scrub(wording::progress(progress).plain);
                self.note(if progress.waits_for_user { "Waiting for you in Telegram.".to_owned() } else { step });
            }
            Effect::Say(notice) => {
                self.last_notice = scrub(wording::notice(notice.clone(), settings).plain);
                let concerns_it = match notice {
                    Notice::Queued { .. } | Notice::WaitingForWorker => !self.is_running,
                    Notice::NoBrowser { .. } | Notice::BrowserClosed | Notice::OutcomeUnknown { .. } => true,
                    _ => false,
                };
                if concerns_it {
                    self.note(self.last_notice.clone());
                }
            }
            _ => {}
        }
    }

    fn note(&mut self, line: String) {
        if self.lines.len() < MAX_LINES {
            self.lines.push(line);
        }
    }
}
