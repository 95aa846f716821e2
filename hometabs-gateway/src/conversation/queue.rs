//! A conversation's requests that are not running: in line, or parked behind a card.

use std::collections::VecDeque;

use super::{
    Correction, Effect, Files, Message, Millis, Notice, Outcome, Part, Request, SECOND, STALE_AFTER, Shape, Stage,
};

pub const MAX_QUEUED: usize = 100;
/// With those that wait for a button.
pub const MAX_KEPT: usize = 1000;
/// Past this size a further part begins a request of its own.
const MAX_JOINED_BYTES: usize = 1 << 20;
/// How far apart the dates of one thing's parts may be. Telegram's dates are in whole seconds.
pub const SAME_MOMENT: Millis = 3 * SECOND;

#[derive(Debug, Default)]
pub struct Queue {
    line: VecDeque<Request>,
    parked: Vec<Request>,
    /// The newest message, for telling whether the next one belongs with it.
    tail: Option<Tail>,
    last_id: i64,
    /// The user knows where the requests up to this id stand.
    told: i64,
    refused: Option<(usize, String)>,
}

#[derive(Debug)]
struct Tail {
    request: i64,
    sender: i64,
    sent_at: Millis,
    shape: Shape,
    /// Until then the request waits for more parts.
    open_until: Millis,
}

impl Queue {
    pub fn after(last_id: i64) -> Self {
        Self { last_id, told: last_id, ..Self::default() }
    }

    pub fn restore(&mut self, request: Request) {
        match request.stage {
            Stage::Queued | Stage::Running | Stage::Late => self.line.push_back(request),
            Stage::Offered { .. } | Stage::CutOff { .. } => self.parked.push(request),
        }
    }

    pub fn last_id(&self) -> i64 {
        self.last_id
    }

    /// Ids follow the clock, so that they compare across chats and outlast even a new database.
    pub fn next_id(&mut self, now: Millis) -> i64 {
        self.last_id = now.max(self.last_id + 1);
        self.last_id
    }

    pub fn len(&self) -> usize {
        self.line.len()
    }

    pub fn parked(&self) -> usize {
        self.parked.len()
    }

    pub fn push(&mut self, message: Message, now: Millis, effects: &mut Vec<Effect>) {
        let mut part = Part::of(&message);
        let Message { id: message_id, sender, sent_at, prompt, summary, shape, files } = message;
        let tail = self.tail.take().filter(|tail| tail.sender == sender && tail.is_followed_by(&shape, sent_at, now));
        let joined = tail.as_ref().zip(self.line.back_mut());
        let request =
            match joined.filter(|(tail, last)| last.id == tail.request && last.prompt.len() < MAX_JOINED_BYTES) {
                Some((tail, request)) => {
                    let gap = match tail.shape {
                        Shape::NearLimit { full: true } if !is_forward(&shape) => "",
                        Shape::NearLimit { .. } => "\n",
                        Shape::Ordinary | Shape::Forward | Shape::Album { .. } => "\n\n",
                    };
                    part.text.insert_str(0, gap);
                    request.prompt += &part.text;
                    request.parts.push(part);
                    request.message_id = message_id;
                    request.files.add(files);
                    if request.summary.is_empty() {
                        request.summary = summary;
                    }
                    request.clone()
                }
                None => {
                    let stage = if now - sent_at > STALE_AFTER { Stage::Late } else { Stage::Queued };
                    if self.is_full(stage) {
                        self.refused.get_or_insert((0, summary)).0 += 1;
                        return;
                    }
                    let id = self.next_id(now);
                    let files = Files { pending: files, kept: Vec::new() };
                    let request = Request {
                        id,
                        sender,
                        message_id,
                        asked_at: sent_at,
                        prompt,
                        summary,
                        continued: false,
                        stage,
                        files,
                        parts: vec![part],
                    };
                    self.line.push_back(request.clone());
                    request
                }
            };
        let open_until = now + wait_after(&shape);
        self.tail = Some(Tail { request: request.id, sender, sent_at, shape, open_until });
        effects.push(Effect::SaveRequest(request));
    }

    fn is_full(&self, stage: Stage) -> bool {
        let queued = self.line.iter().filter(|request| request.stage == Stage::Queued).count();
        (stage == Stage::Queued && queued >= MAX_QUEUED) || self.line.len() + self.parked.len() >= MAX_KEPT
    }

    /// When the newest request stops waiting for more parts, if it still is.
    pub fn open_until(&self, now: Millis) -> Option<Millis> {
        self.tail.as_ref().map(|tail| tail.open_until).filter(|until| *until > now)
    }

    fn is_open(&self, request: &Request, now: Millis) -> bool {
        self.open_until(now).is_some() && self.tail.as_ref().is_some_and(|tail| tail.request == request.id)
    }

    pub fn close(&mut self) {
        self.tail = None;
    }

    /// The request that runs next, if it is whole.
    pub fn head(&self, now: Millis) -> Option<&Request> {
        self.line.front().filter(|request| request.stage == Stage::Queued && self.is_whole(request, now))
    }

    pub fn is_whole(&self, request: &Request, now: Millis) -> bool {
        request.files.pending.is_empty() && !self.is_open(request, now)
    }

    /// The first request that lacks only its files.
    pub fn unfetched(&self, now: Millis) -> Option<&Request> {
        let lacks = |request: &&Request| request.stage == Stage::Queued && !request.files.pending.is_empty();
        self.line.iter().find(lacks).filter(|request| !self.is_open(request, now))
    }

    pub fn remove(&mut self, id: i64) -> Option<Request> {
        self.line.remove(self.line.iter().position(|request| request.id == id)?)
    }

    /// In the order of arrival.
    pub fn insert(&mut self, request: Request) {
        self.line.insert(self.line.partition_point(|queued| queued.id < request.id), request);
    }

    pub fn pop(&mut self, now: Millis) -> Option<Request> {
        self.head(now)?;
        self.line.pop_front()
    }

    /// Removes the first request that is `wanted`, once it is whole.
    pub fn take(
        &mut self,
        wanted: impl Fn(&Request) -> bool,
        now: Millis,
        effects: &mut Vec<Effect>,
    ) -> Option<Request> {
        let index = self.line.iter().position(wanted).filter(|index| self.is_whole(&self.line[*index], now))?;
        self.line.remove(index).inspect(|request| effects.push(Effect::ForgetRequest { id: request.id }))
    }

    pub fn park(&mut self, request: Request, effects: &mut Vec<Effect>) {
        effects.push(Effect::SaveRequest(request.clone()));
        self.parked.push(request);
    }

    pub fn all(&self) -> impl Iterator<Item = &Request> {
        self.line.iter().chain(&self.parked)
    }

    pub fn requests(&mut self) -> impl Iterator<Item = &mut Request> {
        self.line.iter_mut().chain(&mut self.parked)
    }

    pub fn unpark(&mut self, id: i64) -> Option<Request> {
        Some(self.parked.remove(self.parked.iter().position(|request| request.id == id)?))
    }

    pub fn last_cut_off(&self) -> Option<&Request> {
        self.parked.iter().rfind(|request| request.was_cut_off())
    }

    /// After a restart or a sleep, what has waited too long needs a button.
    pub fn age(&mut self, now: Millis) {
        for request in self.line.iter_mut().filter(|request| now - request.asked_at > STALE_AFTER) {
            request.stage = Stage::Late;
        }
    }

    /// A refused message is stored nowhere, so this must be committed in the round that confirms it.
    pub fn tell_refusals(&mut self, effects: &mut Vec<Effect>) {
        if let Some((count, first)) = self.refused.take() {
            effects.push(Effect::Say(Notice::QueueFull { count, first }));
        }
    }

    /// Takes out of the line what will not run by itself, and says so. All late requests share one card.
    pub fn sift(&mut self, now: Millis, effects: &mut Vec<Effect>) {
        let (mut late, mut wordless) = (Vec::new(), false);
        for mut request in std::mem::take(&mut self.line) {
            if request.summary.is_empty() && !self.is_open(&request, now) {
                request.summary = request.files.summary();
            }
            if request.summary.is_empty() && !self.is_open(&request, now) {
                effects.push(Effect::ForgetRequest { id: request.id });
                wordless = true;
            } else if request.stage == Stage::Late && !request.summary.is_empty() {
                late.push(request);
            } else {
                self.line.push_back(request);
            }
        }
        if wordless {
            effects.push(Effect::Say(Notice::NoWords));
        }
        if !late.is_empty() {
            let card = self.next_id(now);
            let summaries = late.iter().map(|request| request.summary.clone()).collect();
            effects.push(Effect::Say(Notice::Backlog { card, summaries }));
            for request in late {
                self.park(Request { stage: Stage::Offered { card }, ..request }, effects);
            }
        }
    }

    /// Tells the user once about new requests that wait behind another.
    pub fn announce(&mut self, running: Option<&Request>, effects: &mut Vec<Effect>) {
        let behind =
            || self.line.iter().skip(usize::from(running.is_none())).filter(|request| !request.summary.is_empty());
        let count = behind().filter(|request| request.id > self.told).count();
        if count > 0 {
            let new = behind().filter(|request| request.id > self.told);
            let offer = running.or(self.line.front()).and_then(|errand| Correction::offer(errand, new));
            effects.push(Effect::Say(Notice::Queued { count, waiting: behind().count(), offer }));
            self.told = self.last_id;
        }
    }

    /// Answers a card. Its requests leave it, so a second press finds none.
    pub fn decide(&mut self, card: i64, accept: bool, now: Millis, effects: &mut Vec<Effect>) -> Outcome {
        let on_card =
            |request: &mut Request| [Stage::Offered { card }, Stage::CutOff { card }].contains(&request.stage);
        let mut outcome = Outcome::Expired;
        for request in self.parked.extract_if(.., on_card).collect::<Vec<_>>() {
            let cut_off = request.stage == Stage::CutOff { card };
            if accept {
                outcome = if cut_off { Outcome::Continuing } else { Outcome::Running };
                let continued = request.continued || cut_off;
                let request = Request { stage: Stage::Queued, asked_at: now, continued, ..request };
                effects.push(Effect::SaveRequest(request.clone()));
                self.told = self.told.max(request.id);
                self.insert(request);
            } else {
                outcome = if cut_off { Outcome::Dropped } else { Outcome::Skipped };
                effects.push(Effect::ForgetRequest { id: request.id });
            }
        }
        outcome
    }

    /// Gives the number of requests dropped.
    pub fn clear(&mut self, effects: &mut Vec<Effect>) -> usize {
        let dropped = self.line.len() + self.parked.len();
        let all = self.line.drain(..).chain(self.parked.drain(..));
        effects.extend(all.map(|request| Effect::ForgetRequest { id: request.id }));
        (self.tail, self.refused) = (None, None);
        dropped
    }
}

impl Tail {
    fn is_followed_by(&self, next: &Shape, sent_at: Millis, now: Millis) -> bool {
        let gap = (sent_at - self.sent_at).abs();
        match (&self.shape, next) {
            (Shape::Album { group, .. }, Shape::Album { group: next, .. }) if group == next => true,
            // A comment is sent just ahead of its forward, and a batch of forwards all at once.
            (_, next) if is_forward(next) => gap <= SECOND || (is_forward(&self.shape) && gap <= SAME_MOMENT),
            (
                Shape::NearLimit { .. } | Shape::Forward | Shape::Album { forwarded: true, .. },
                Shape::Ordinary | Shape::NearLimit { .. },
            ) => now < self.open_until && gap <= SAME_MOMENT,
            _ => false,
        }
    }
}

fn is_forward(shape: &Shape) -> bool {
    matches!(shape, Shape::Forward | Shape::Album { forwarded: true, .. })
}

fn wait_after(shape: &Shape) -> Millis {
    match shape {
        Shape::Ordinary => 0,
        Shape::NearLimit { .. } => 2 * SECOND,
        Shape::Forward | Shape::Album { .. } => 3 * SECOND / 2,
    }
}
