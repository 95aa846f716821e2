//! One conversation: its queue, its running errand and its worker.

use std::collections::BTreeSet;

use hometabs_proto::worker::Failure;

use super::{
    Button, Effect, ErrandFailure, Event, Millis, Notice, Outcome, Progress, Request, Stage, Step, Thread,
    briefing::briefing,
    cards::{CARD_LIFE, CardState, Released, Waiting},
    queue::Queue,
    worker::{Phase, Worker, is_crash},
};

/// After this many crashes in a row a worker is started only for a request.
const MAX_WARM_CRASHES: u32 = 2;

#[derive(Debug, Default)]
pub struct Conversation {
    pub thread: Thread,
    pub worker: Worker,
    pub queue: Queue,
    pub errand: Option<Errand>,
    /// The request whose files are on their way.
    pub fetching: Option<i64>,
    pub preparing: Option<Step>,
    /// Requests that the day's cap has stopped. Only a button starts one again, and it may then pass that cap.
    pub past_cap: BTreeSet<i64>,
    last_message_id: i64,
    shown: Option<Progress>,
    /// The request that was last told to wait for a free worker.
    told_to_wait: i64,
    pub effects: Vec<Effect>,
}

#[derive(Debug)]
pub struct Errand {
    pub request: Request,
    /// Moved on by each wait for the user.
    pub began_at: Millis,
    step: Option<Step>,
    pub waiting: Option<Waiting>,
    pub released: Option<Released>,
    pub spent: i64,
    /// The worker has been told to take no further step.
    pub halted: bool,
    /// Corrections that the worker has been sent and the model has not read, oldest first.
    pub unread: Vec<Request>,
}

impl Errand {
    pub(super) fn new(request: Request, now: Millis) -> Self {
        Self {
            request,
            began_at: now,
            step: None,
            waiting: None,
            released: None,
            spent: 0,
            halted: false,
            unread: Vec::new(),
        }
    }

    fn deadline(&self, time_limit: Millis) -> (Millis, ErrandFailure) {
        match &self.waiting {
            Some(waiting) => (waiting.since + CARD_LIFE, waiting.prompt.silence()),
            None => (self.began_at + time_limit, ErrandFailure::TimeLimit(time_limit)),
        }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Snapshot {
    pub state: &'static str,
    /// The running errand's first words, and when it began.
    pub errand: Option<(String, Millis)>,
    pub step: Option<Step>,
    pub queued: usize,
    pub parked: usize,
}

impl Conversation {
    pub fn restore(thread: Thread, requests: Vec<Request>, now: Millis) -> Self {
        let mut conversation = Self { queue: Queue::after(thread.last_id), thread, ..Self::default() };
        for request in requests {
            if request.stage == Stage::Running {
                conversation.errand = Some(Errand::new(request, now));
            } else {
                conversation.queue.restore(request);
            }
        }
        conversation.cut_off(ErrandFailure::GatewayRestarted, now);
        conversation
    }

    pub fn handle(&mut self, event: Event, now: Millis) {
        match event {
            Event::Message(message) => {
                self.last_message_id = message.id;
                self.remind_of_buttons();
                self.queue.push(message, now, &mut self.effects);
            }
            Event::Edited(message) => self.edit(&message),
            Event::Corrected => self.correction_read(now),
            Event::Stop => self.stop(now),
            Event::New => {
                let was_running = self.drop_errand();
                let dropped = self.queue.clear(&mut self.effects);
                // A worker that has not been used yet is as good as a new one.
                if was_running || self.thread.bookmark.is_some() {
                    self.replace_worker(now);
                }
                self.save(Thread { bookmark: None, unfinished: false, used_at: now, ..self.thread.clone() });
                self.say(Notice::NewConversation { was_running, dropped });
            }
            Event::Pressed(button, tap) => {
                let outcome = self.press(button, tap.user, now);
                self.effects.push(Effect::Settle(tap, outcome));
            }
            Event::WorkerReady { browser_problem } if self.worker.phase == Phase::Starting => {
                self.worker.enter(Phase::Ready { browser_problem }, now);
            }
            Event::Card(event) => self.on_card(event, now),
            Event::Preparing { request, what } => self.on_preparing(request, what),
            Event::Fetched(fetched) => self.on_fetched(fetched, now),
            Event::WorkerLost(failure) => self.lose_worker(failure, now),
            Event::WorkerReady { .. } => self.lose_worker(ErrandFailure::WorkerGarbled, now),
            Event::Step(_)
            | Event::Bookmark(_)
            | Event::Repaired(_)
            | Event::BrowserClosed
            | Event::Answered { .. }
            | Event::Failed(_)
                if self.errand.is_none() =>
            {
                self.lose_worker(ErrandFailure::WorkerGarbled, now);
            }
            Event::Step(step) => self.errand.iter_mut().for_each(|errand| errand.step = Some(step.clone())),
            Event::Bookmark(bookmark) => self.save(Thread { bookmark: Some(bookmark), ..self.thread.clone() }),
            Event::BrowserClosed => self.say(Notice::BrowserClosed),
            Event::Repaired(repair) => self.say(Notice::Repaired(repair)),
            Event::Answered { markdown, screenshots } => {
                let asked_in = self.errand.as_ref().map(|errand| errand.request.message_id);
                let reply_to = asked_in.filter(|id| *id > 0 && *id != self.last_message_id);
                self.effects.push(Effect::Answer { reply_to, markdown, screenshots });
                self.save(Thread { unfinished: false, unknown: None, ..self.thread.clone() });
                self.requeue_unread();
                self.drop_errand();
                self.worker.crashes = 0;
                self.release_worker(now);
            }
            Event::Failed(failure) => {
                self.note_failure(&failure);
                self.cut_off(ErrandFailure::Reported(failure), now);
                self.release_worker(now);
            }
        }
    }

    fn press(&mut self, button: Button, user: i64, now: Millis) -> Outcome {
        match button {
            Button::Stop { errand } if self.progress(now).is_some_and(|progress| progress.errand == errand) => {
                self.stop(now);
                Outcome::Stopped
            }
            Button::Stop { .. } => Outcome::Expired,
            Button::Card { card, pick } => self.pick(card, pick, user, now),
            Button::Correct(correction) => self.correct(correction, user, now),
            Button::Accept { card } => self.queue.decide(card, true, now, &mut self.effects),
            Button::Decline { card } => self.queue.decide(card, false, now, &mut self.effects),
        }
    }

    fn stop(&mut self, now: Millis) {
        let starting = self.waiting(now).is_some();
        let was_running = self.drop_errand();
        let dropped = self.queue.clear(&mut self.effects) - usize::from(starting);
        if was_running {
            self.replace_worker(now);
        }
        self.say(Notice::Stopped { was_running: was_running || starting, dropped });
    }

    pub(super) fn drop_errand(&mut self) -> bool {
        self.close_cards(CardState::Cancelled);
        let errand = self.errand.take();
        self.effects.extend(errand.iter().map(|errand| Effect::ForgetRequest { id: errand.request.id }));
        errand.is_some()
    }

    fn cut_off(&mut self, failure: ErrandFailure, now: Millis) {
        self.close_cards(if failure.is_silence() { CardState::Expired } else { CardState::Cancelled });
        let Some(Errand { request, .. }) = self.errand.take() else { return };
        let card = self.queue.next_id(now);
        self.say(Notice::CutOff { card, summary: request.summary.clone(), failure });
        self.queue.park(Request { stage: Stage::CutOff { card }, ..request }, &mut self.effects);
    }

    /// The one recovery path: a crash, a freeze and a time limit all end here.
    pub fn lose_worker(&mut self, failure: ErrandFailure, now: Millis) {
        let was_starting = self.worker.phase == Phase::Starting;
        let crashed = is_crash(&failure);
        if crashed {
            self.worker.count_crash(now);
        }
        self.end_worker(now);
        self.worker.wanted = match failure {
            // The CLI reads the login as it starts, and the user has yet to renew it.
            ErrandFailure::Reported(Failure::Unauthorized) => false,
            _ if crashed => self.worker.crashes <= MAX_WARM_CRASHES,
            _ => self.errand.is_some(),
        };
        // Nothing has run yet, so a single crash at start-up is simply tried again.
        self.worker.failed_starts += u32::from(was_starting);
        let gives_up = was_starting && !(crashed && self.worker.failed_starts == 1);
        if gives_up && let Some(request) = self.queue.pop(now) {
            self.offer(request, failure, now);
        } else {
            self.cut_off(failure, now);
        }
    }

    /// Puts a request that has not begun on a card.
    pub fn offer(&mut self, request: Request, failure: ErrandFailure, now: Millis) {
        let card = self.queue.next_id(now);
        self.say(Notice::NotStarted { card, summary: request.summary.clone(), failure });
        self.queue.park(Request { stage: Stage::Offered { card }, ..request }, &mut self.effects);
    }

    pub(super) fn release_worker(&mut self, now: Millis) {
        self.worker.since = now;
        if self.lacks_browser() {
            self.end_worker(now);
        }
    }

    fn lacks_browser(&self) -> bool {
        matches!(self.worker.phase, Phase::Ready { browser_problem: Some(_) })
    }

    pub fn end_worker(&mut self, now: Millis) {
        if self.worker.is_live() {
            self.worker.enter(Phase::Absent, now);
            self.effects.push(Effect::KillWorker);
        }
    }

    fn replace_worker(&mut self, now: Millis) {
        self.end_worker(now);
        self.worker.wanted = true;
    }

    pub fn start_worker(&mut self, now: Millis) {
        self.worker.enter(Phase::Starting, now);
        (self.worker.wanted, self.worker.outdated) = (false, false);
        self.effects.push(Effect::StartWorker(self.thread.bookmark));
    }

    /// Ends what has run out of time, and workers that the next errand should not get.
    pub fn expire(&mut self, time_limit: Millis, now: Millis) {
        let expired = self.worker.expires_at().is_some_and(|at| now >= at);
        match self.errand.as_ref().map(|errand| errand.deadline(time_limit)) {
            Some((at, failure)) if now >= at => self.lose_worker(failure, now),
            Some(_) => {}
            None if expired && self.worker.phase == Phase::Starting => {
                self.lose_worker(ErrandFailure::WorkerFrozen, now)
            }
            // A worker without a browser is not kept, so that each errand looks for the browser again.
            None if expired || (self.lacks_browser() && self.queue.len() == 0) => self.end_worker(now),
            None if self.worker.outdated && self.worker.is_live() => self.replace_worker(now),
            None => {}
        }
    }

    /// The request that would run now if its worker were ready.
    pub fn waiting(&self, now: Millis) -> Option<&Request> {
        self.queue.head(now).filter(|_| self.errand.is_none())
    }

    pub fn is_running(&self) -> bool {
        self.errand.is_some()
    }

    pub fn run_next(&mut self, now: Millis) {
        let Phase::Ready { browser_problem } = self.worker.phase.clone() else { return };
        let Some(request) = self.queue.pop(now) else { return };
        let request = Request { stage: Stage::Running, ..request };
        if let Some(asked) = super::handover::page_request_in(&request) {
            return self.run_page_request(request, asked, now);
        }
        let prompt = briefing(&request, &self.thread, browser_problem.is_some());
        self.effects.extend(browser_problem.map(|problem| Effect::Say(Notice::NoBrowser { problem })));
        self.save(Thread { unfinished: true, used_at: now, ..self.thread.clone() });
        let attachments = request.files.kept.clone();
        self.effects.extend([Effect::SaveRequest(request.clone()), Effect::Run { prompt, attachments }]);
        self.errand = Some(Errand::new(request, now));
    }

    pub fn tell_to_wait(&mut self, request: i64) {
        if std::mem::replace(&mut self.told_to_wait, request) != request {
            self.say(Notice::WaitingForWorker);
        }
    }

    pub fn tell_refusals(&mut self) {
        self.queue.tell_refusals(&mut self.effects);
    }

    pub fn sift(&mut self, now: Millis) {
        self.queue.sift(now, &mut self.effects);
        self.fetch_next(now);
        self.take_typed_answer(now);
    }

    pub fn age(&mut self, now: Millis) {
        self.queue.age(now);
    }

    /// Keeps each timer's remaining time when the clock is set back.
    pub fn shift(&mut self, by: Millis) {
        self.worker.since += by;
        self.worker.crashed_at += by;
        if let Some(errand) = &mut self.errand {
            errand.began_at += by;
            errand.waiting.iter_mut().for_each(|waiting| waiting.since += by);
        }
        self.queue.close();
    }

    /// Tells the user what this round changed.
    pub fn report(&mut self, now: Millis) {
        // What is still arriving may be the answer to a question.
        if self.question().is_none() || (self.queue.open_until(now).is_none() && self.fetching.is_none()) {
            self.queue.announce(self.errand.as_ref().map(|errand| &errand.request), &mut self.effects);
        }
        let progress = self.progress(now);
        if progress != self.shown {
            self.shown.clone_from(&progress);
            self.effects.push(Effect::Show(progress));
        }
    }

    fn progress(&self, now: Millis) -> Option<Progress> {
        match &self.errand {
            Some(errand) => Some(Progress {
                errand: errand.request.id,
                step: errand.step.clone(),
                waits_for_user: errand.waiting.is_some(),
            }),
            None => {
                let next = self.waiting(now).map(|request| request.id).or(self.fetching);
                let step = self.preparing.clone().filter(|_| next == self.fetching);
                next.map(|errand| Progress { errand, step, waits_for_user: false })
            }
        }
    }

    pub fn wake_at(&self, time_limit: Millis, now: Millis) -> Option<Millis> {
        let limit = self.errand.as_ref().map(|errand| errand.deadline(time_limit).0).or(self.worker.expires_at());
        let backoff = Some(self.worker.may_start_at()).filter(|at| *at > now);
        [limit, backoff, self.queue.open_until(now)].into_iter().flatten().min()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            state: match (&self.errand, &self.worker.phase) {
                (Some(errand), _) if errand.waiting.is_some() => "asking",
                (Some(_), _) => "running",
                (None, Phase::Ready { .. }) => "idle",
                (None, Phase::Starting) => "starting",
                (None, Phase::Absent) => "waiting",
            },
            errand: self.errand.as_ref().map(|errand| (errand.request.summary.clone(), errand.began_at)),
            step: self.errand.as_ref().and_then(|errand| errand.step.clone()),
            queued: self.queue.len(),
            parked: self.queue.parked(),
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        if self.queue.last_id() > self.thread.last_id {
            self.save(Thread { last_id: self.queue.last_id(), ..self.thread.clone() });
        }
        std::mem::take(&mut self.effects)
    }

    pub fn save(&mut self, thread: Thread) {
        self.thread = thread.clone();
        self.effects.push(Effect::SaveThread(thread));
    }

    pub fn say(&mut self, notice: Notice) {
        self.effects.push(Effect::Say(notice));
    }
}
