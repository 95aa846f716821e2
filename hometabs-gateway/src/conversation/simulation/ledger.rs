//! The database as the committed effects make it, and what the user has said and been shown.
//! It checks every promise about requests, and knows nothing of the core's own state.

use std::collections::BTreeMap;

use hometabs_proto::worker::Bookmark;

use super::journal::Journal;
use crate::conversation::{
    Button, ConversationId, Effect, Effects, Event, MAX_QUEUED, Millis, Notice, Outcome, Request, STALE_AFTER,
    Scheduler, Stage, Tap, Thread,
};

/// What is counted. A run in which one of these never happens proves too little.
pub const MILESTONES: [&str; 15] = [
    "actions approved",
    "messages",
    "messages joined to a request",
    "messages refused at a full queue",
    "requests answered",
    "requests dropped at the user's word",
    "requests without words",
    "requests continued",
    "requests found stale",
    "cards",
    "taps that no longer apply",
    "waits for a free worker",
    "restarts and sleeps",
    "crashes before a commit",
    "crashes after a commit",
];

/// One call of the core, and what it decided.
#[derive(Debug)]
pub struct Entry {
    pub now: Millis,
    pub cause: Cause,
    pub effects: Effects,
}

#[derive(Debug)]
pub enum Cause {
    Event(ConversationId, Event),
    Polled {
        more: bool,
    },
    /// A restart or a sleep.
    Away,
    Time,
}

#[derive(Default)]
pub struct Ledger {
    pub journal: Journal,
    pub entries: Vec<Entry>,
    /// Every card ever shown. Its place here is its message id.
    pub cards: Vec<(ConversationId, i64)>,
    /// Every Stop button ever shown.
    pub stop_buttons: Vec<(ConversationId, i64)>,
    pub counts: BTreeMap<&'static str, u64>,
    chats: BTreeMap<ConversationId, Chat>,
    behind: bool,
    was_away: bool,
}

#[derive(Default)]
struct Chat {
    thread: Thread,
    rows: BTreeMap<i64, Row>,
    /// Messages that were not taken, of which the user has not been told.
    refused: usize,
}

struct Row {
    request: Request,
    arrival: usize,
    asked_at: Millis,
    stale: bool,
    runs: u32,
    continues: u32,
    answered: bool,
    /// The message id of the card that it waits on.
    card: Option<usize>,
}

impl Ledger {
    pub fn enter(&mut self, entry: Entry) {
        self.hear(&entry);
        for (id, effect) in &entry.effects {
            self.apply(*id, effect, &entry);
        }
        if let Cause::Event(id, event) = &entry.cause {
            self.check_obeyed(*id, event, &entry.effects);
        }
        self.entries.push(entry);
    }

    /// A crash may follow, so the database alone must now account for everything.
    pub fn close_round(&self, scheduler: &Scheduler) {
        for (id, chat) in &self.chats {
            assert_eq!(chat.refused, 0, "a message in {id} is confirmed, and neither stored nor refused aloud");
            let parked = chat.rows.values().filter(|row| row.card.is_some()).count();
            let running = chat.rows.values().filter(|row| row.request.stage == Stage::Running).count();
            assert!(running > 0 || !self.journal.has_open(*id), "a card outlives its errand in {id}");
            let snapshot = scheduler.snapshot(*id);
            let known = (snapshot.queued, snapshot.parked, usize::from(snapshot.errand.is_some()));
            assert_eq!(known, (chat.rows.len() - parked - running, parked, running), "{id} is not as stored");
        }
    }

    pub fn stored(&self) -> Vec<(ConversationId, Thread, Vec<Request>)> {
        let requests = |chat: &Chat| chat.rows.values().map(|row| row.request.clone()).collect();
        self.chats.iter().map(|(id, chat)| (*id, chat.thread.clone(), requests(chat))).collect()
    }

    /// The card of each request that has not ended, if it is on one.
    pub fn open_requests(&self) -> impl Iterator<Item = Option<usize>> {
        self.chats.values().flat_map(|chat| chat.rows.values().map(|row| row.card))
    }

    pub fn is_running(&self, id: ConversationId) -> bool {
        self.chats.get(&id).is_some_and(|chat| chat.rows.values().any(|row| row.request.stage == Stage::Running))
    }

    pub fn bookmark(&self, id: ConversationId) -> Option<Bookmark> {
        self.chats.get(&id)?.thread.bookmark
    }

    pub fn count(&mut self, what: &'static str) {
        *self.counts.entry(what).or_default() += 1;
    }

    fn hear(&mut self, entry: &Entry) {
        match entry.cause {
            Cause::Away => {
                (self.behind, self.was_away) = (true, true);
                self.count("restarts and sleeps");
            }
            Cause::Polled { more } => {
                self.behind = more;
                if !more && std::mem::take(&mut self.was_away) {
                    let rows = self.chats.values_mut().flat_map(|chat| chat.rows.values_mut());
                    rows.for_each(|row| row.stale |= entry.now - row.asked_at > STALE_AFTER);
                }
            }
            Cause::Event(..) | Cause::Time => {}
        }
    }

    fn apply(&mut self, id: ConversationId, effect: &Effect, entry: &Entry) {
        let event = match &entry.cause {
            Cause::Event(chat, event) if *chat == id => Some(event),
            _ => None,
        };
        let chat = self.chats.entry(id).or_default();
        match effect {
            Effect::SaveRequest(request) => self.save(id, request, event, entry.now),
            Effect::ForgetRequest { id: request } => {
                let row = chat.rows.remove(request).expect("a request that is forgotten was stored");
                let said = |notice| entry.effects.contains(&(id, Effect::Say(notice)));
                let is_dropped = match event {
                    Some(Event::Pressed(Button::Decline { .. }, tap)) => row.is_on(tap),
                    Some(event) => stops(event, &entry.effects),
                    None => false,
                };
                self.count(match row.request.summary.is_empty() {
                    _ if row.answered => "requests answered",
                    _ if is_dropped => "requests dropped at the user's word",
                    true if said(Notice::NoWords) => "requests without words",
                    _ => panic!("{:?} is lost", row.request),
                });
            }
            Effect::SaveThread(thread) => chat.thread = thread.clone(),
            Effect::Run { prompt, .. } => {
                assert!(!self.behind, "an errand starts before the backlog is read");
                if chat.run(prompt) > 1 {
                    self.count("requests continued");
                }
            }
            Effect::Answer { .. } => {
                assert!(matches!(event, Some(Event::Answered { .. })), "an answer that no worker gave");
                assert!(!std::mem::replace(&mut chat.running().answered, true), "a second answer");
            }
            Effect::Say(
                Notice::Backlog { card, .. } | Notice::CutOff { card, .. } | Notice::NotStarted { card, .. },
            ) => {
                self.cards.push((id, *card));
                self.count("cards");
            }
            Effect::Card(effect) => {
                let running = chat.rows.values().find(|row| row.request.stage == Stage::Running);
                let what = self.journal.apply(id, effect, entry, running.map(|row| row.request.sender));
                self.count(what);
            }
            Effect::Say(Notice::QueueFull { count, .. }) => chat.refused -= count,
            Effect::Say(Notice::WaitingForWorker) => self.count("waits for a free worker"),
            Effect::Show(Some(progress)) => self.stop_buttons.push((id, progress.errand)),
            Effect::Settle(_, Outcome::Expired) => self.count("taps that no longer apply"),
            Effect::Halt(_) => panic!("a halt, though there is no cap"),
            Effect::Fetch(_) => panic!("a fetch, though no message had a file"),
            Effect::Correct { .. } => panic!("a correction that nobody asked for"),
            Effect::Say(_) | Effect::Show(None) | Effect::Settle(..) | Effect::StartWorker(_) | Effect::KillWorker => {}
        }
    }

    fn save(&mut self, id: ConversationId, request: &Request, event: Option<&Event>, now: Millis) {
        let rows = &mut self.chats.entry(id).or_default().rows;
        let Some(row) = rows.get_mut(&request.id) else {
            let Some(Event::Message(message)) = event else { panic!("nobody asked for {request:?}") };
            assert_eq!(request.prompt, message.prompt);
            let (arrival, asked_at, stale) = (self.entries.len(), message.sent_at, now - message.sent_at > STALE_AFTER);
            let request = request.clone();
            let row = Row { request, arrival, asked_at, stale, runs: 0, continues: 0, answered: false, card: None };
            rows.insert(row.request.id, row);
            return;
        };
        let before = std::mem::replace(&mut row.request, request.clone());
        if let Some(Event::Message(message)) = event
            && request.prompt != before.prompt
        {
            let added = request.prompt.strip_prefix(&before.prompt).map(str::trim_start);
            assert_eq!(added, Some(&*message.prompt), "a part does not simply follow the others");
            assert!(matches!(before.stage, Stage::Queued | Stage::Late), "a part joins a request that left the line");
            return self.count("messages joined to a request");
        }
        assert_eq!(request.prompt, before.prompt);
        match (before.stage, request.stage) {
            (Stage::Queued, Stage::Running) => {}
            (Stage::Queued | Stage::Late, Stage::Offered { card }) | (Stage::Running, Stage::CutOff { card }) => {
                assert_eq!(self.cards.last(), Some(&(id, card)), "{request:?} is parked without a card");
                row.card = Some(self.cards.len() - 1);
                if row.stale && before.stage != Stage::Running {
                    self.count("requests found stale");
                }
            }
            (Stage::Offered { .. } | Stage::CutOff { .. }, Stage::Queued) => {
                let is_accepted = matches!(event, Some(Event::Pressed(Button::Accept { .. }, tap)) if row.is_on(tap));
                assert!(is_accepted, "{request:?} leaves its card without a tap on it");
                row.continues += u32::from(matches!(before.stage, Stage::CutOff { .. }));
                (row.card, row.stale, row.asked_at) = (None, false, now);
            }
            (from, _) => panic!("{request:?} comes from {from:?}"),
        }
    }

    fn check_obeyed(&mut self, id: ConversationId, event: &Event, effects: &Effects) {
        let chat = self.chats.entry(id).or_default();
        match event {
            Event::Message(message) => {
                let holds_it = |row: &Row| row.request.prompt.ends_with(&message.prompt);
                if !chat.rows.values().rev().any(holds_it) {
                    assert!(chat.rows.len() >= MAX_QUEUED, "{message:?} is not stored, though there is room");
                    chat.refused += 1;
                    self.count("messages refused at a full queue");
                }
                self.count("messages");
            }
            _ if stops(event, effects) => {
                assert!(chat.rows.is_empty(), "a request outlives {event:?}");
                chat.refused = 0;
            }
            Event::Pressed(Button::Accept { .. } | Button::Decline { .. }, tap) => {
                assert!(!chat.rows.values().any(|row| row.is_on(tap)), "a card is dead while a request waits on it");
            }
            _ => {}
        }
    }
}

impl Chat {
    fn running(&mut self) -> &mut Row {
        let mut running = self.rows.values_mut().filter(|row| row.request.stage == Stage::Running);
        let row = running.next().expect("an errand is stored as running");
        assert!(running.next().is_none(), "two errands run in one chat");
        row
    }

    /// Gives how often the request has run, with this time.
    fn run(&mut self, prompt: &str) -> u32 {
        let in_line = self.rows.values().filter(|row| row.request.stage == Stage::Queued);
        let next_in_line = in_line.map(|row| row.arrival).min();
        let row = self.running();
        let request = &row.request;
        assert!(prompt.ends_with(&request.prompt), "the worker gets another prompt than {request:?}");
        assert!(row.runs <= row.continues, "{request:?} runs again without a Continue");
        assert_eq!(prompt.contains("asked to continue"), row.runs > 0, "the model is misled about {request:?}");
        assert!(!row.stale, "{request:?} is stale, and runs unasked");
        assert!(next_in_line.is_none_or(|next| row.arrival < next), "{request:?} jumps the queue");
        row.runs += 1;
        row.runs
    }
}

impl Row {
    fn is_on(&self, tap: &Tap) -> bool {
        self.card == usize::try_from(tap.message_id).ok()
    }
}

/// Whether the user has asked to drop all that the chat holds.
fn stops(event: &Event, effects: &Effects) -> bool {
    match event {
        Event::Stop | Event::New => true,
        Event::Pressed(Button::Stop { .. }, _) => {
            effects.iter().any(|(_, effect)| matches!(effect, Effect::Settle(_, Outcome::Stopped)))
        }
        _ => false,
    }
}
