//! The gate's request side: judges each request and socket frame that the agent's tabs send, other than a GET.
//!
//! Chrome pauses requests, and `sockets.js` pauses frames. `senders` finds the tab, `shape` reads what is sent,
//! `policy` rules, and `ledger` keeps what is held. Events go in and commands come out, with no I/O here.

mod body;
mod graphql;
mod ledger;
mod outgoing;
mod policy;
mod senders;
mod shape;

use std::collections::HashMap;

use hometabs_proto::chrome::{Guard, Held, Notice};
use serde_json::Value;
use url::Url;

pub use self::outgoing::{guard_sockets, interception};
use self::{
    ledger::{Ledger, Waiting},
    outgoing::{BINDING, Channel, Handle, Outgoing},
    policy::{Case, History, Ruling, Source, Stage},
    senders::Senders,
    shape::Meaning,
};
use super::{
    cdp::{BROWSER, Message, text},
    tabs::{Command, auto_attach, command, resume},
};

const MAX_URL_BYTES: usize = 8 << 10;

#[derive(Default)]
pub struct Traffic {
    senders: Senders,
    ledgers: HashMap<String, Ledger>,
    /// The targets of shared and service workers, by session.
    worker_sessions: HashMap<String, String>,
}

impl Traffic {
    pub fn adopt(&mut self, owner: &str, tab: &str, session: &str, opener: Option<&str>) {
        self.senders.adopt(owner, tab, session, opener);
    }

    pub fn opened_by_script(&mut self, tab: &str, opener: &str) {
        self.senders.opened_by_script(tab, opener);
    }

    /// Whatever a tab sends because we close it is dropped, unless approvals are off.
    pub fn close(&mut self, tab: &str) -> Vec<Command> {
        self.senders.get(tab).into_iter().for_each(|sender| _ = sender.step.take_if(|step| step.guard != Guard::Off));
        self.closed(tab)
    }

    pub fn begin(&mut self, owner: &str, tab: &str, guard: Guard) -> Vec<Command> {
        self.senders.begin(tab, guard);
        self.ledger(owner).abort(|_| true)
    }

    /// The guard to begin again with, for input that comes with none while no step is running.
    pub fn resumed_guard(&mut self, tab: &str) -> Option<Guard> {
        match self.senders.get(tab)?.step {
            Some(step) => (step.stage == Stage::Ended).then_some(step.guard),
            None => Some(Guard::Judge),
        }
    }

    pub fn acts_in_frame(&mut self, tab: &str, in_frame: bool) {
        self.senders.get(tab).into_iter().for_each(|sender| sender.in_frame = in_frame);
    }

    pub fn end(&mut self, tab: &str) {
        self.senders.end(tab);
    }

    pub fn release(&mut self, owner: &str, allow: bool) -> Vec<Command> {
        let Some(ledger) = self.ledgers.get_mut(owner) else { return Vec::new() };
        // An approval is for a card, so it covers no tab that the card did not show.
        let shown: Vec<_> = ledger.waiting().iter().filter(|held| held.listed).map(|held| held.tab.clone()).collect();
        shown.iter().for_each(|tab| self.senders.answer(tab, allow));
        let mut commands = ledger.abort(|waiting| !self.senders.is_approved(&waiting.tab) && !waiting.listed);
        commands.extend(ledger.release(allow));
        commands
    }

    /// The conversation's worker is gone. Its tabs send nothing but GETs until the next one takes a step.
    pub fn seal(&mut self, owner: &str) -> Vec<Command> {
        self.senders.seal(owner);
        let commands = self.ledger(owner).abort(|_| true);
        // The next worker must not invite the model to repeat a step of another errand.
        self.ledger(owner).report();
        self.ledger(owner).end_errand();
        commands
    }

    pub fn end_errand(&mut self, owner: &str) {
        self.senders.revoke_grants(owner);
        self.ledger(owner).end_errand();
    }

    pub fn held(&self, owner: &str) -> impl Iterator<Item = &Held> {
        self.ledgers.get(owner).into_iter().flat_map(Ledger::waiting).map(|waiting| &waiting.held)
    }

    pub fn owner_of(&self, frame: &str) -> Option<&str> {
        self.senders.of_frame(frame).map(|sender| sender.owner.as_str())
    }

    pub fn holds_navigation(&self, tab: &str) -> bool {
        self.ledgers.values().flat_map(Ledger::waiting).any(|waiting| waiting.tab == tab && waiting.held.navigation)
    }

    pub fn report(&mut self, owner: &str) -> (Vec<Held>, Vec<Notice>) {
        self.ledger(owner).report()
    }

    /// What is not the agent's passes only while the user has a tab open that it may come from.
    pub fn apply(&mut self, Message { session, method, params, .. }: &Message, user_has_tabs: bool) -> Vec<Command> {
        let (child, target) = (text(&params["sessionId"]), &params["targetInfo"]);
        match (method.as_str(), text(&target["type"])) {
            ("Fetch.requestPaused", _) => return self.request(params, user_has_tabs).into_iter().collect(),
            ("Runtime.bindingCalled", _) if params["name"] == BINDING => {
                return self.frame(session, params, user_has_tabs).into_iter().collect();
            }
            ("Target.attachedToTarget", "shared_worker" | "service_worker") => {
                let url = Url::parse(text(&target["url"])).ok().filter(|url| url.scheme() != "chrome-extension");
                let Some(url) = url else { return leave_alone(child) };
                self.senders.workers.insert(text(&target["targetId"]).to_owned(), url.origin());
                self.worker_sessions.insert(child.to_owned(), text(&target["targetId"]).to_owned());
                return start_worker(child);
            }
            // A worker that has stopped starts again under the same session.
            ("Inspector.targetReloadedAfterCrash", _) if self.worker_sessions.contains_key(session) => {
                return start_worker(session);
            }
            ("Target.detachedFromTarget", _) if session == BROWSER => {
                self.worker_sessions.remove(child).and_then(|target| self.senders.workers.remove(&target));
                return self.closed(text(&params["targetId"]));
            }
            _ => {}
        }
        let sender = self.senders.in_session(session);
        let replaced = sender.and_then(|sender| sender.follow(method, params).then(|| sender.id.clone()));
        match (replaced, method.as_str(), text(&target["type"])) {
            (Some(tab), ..) => self.abort(&tab),
            (None, "Target.attachedToTarget", "worker") => start_worker(child),
            _ => Vec::new(),
        }
    }

    fn request(&mut self, paused: &Value, user_has_tabs: bool) -> Option<Command> {
        let handle = Handle::Request { id: text(&paused["requestId"]).to_owned() };
        if matches!(text(&paused["request"]["method"]), "GET" | "HEAD" | "OPTIONS") {
            return Some(handle.decide(true));
        }
        let frame = text(&paused["frameId"]);
        if user_has_tabs && self.senders.of_frame(frame).is_none() && !self.senders.workers.contains_key(frame) {
            // The user's own requests are not even read.
            return Some(handle.decide(true));
        }
        match Outgoing::request(paused) {
            Some(outgoing) => self.rule(frame, &outgoing, handle, user_has_tabs),
            None => Some(handle.decide(false)),
        }
    }

    fn frame(&mut self, session: &str, called: &Value, user_has_tabs: bool) -> Option<Command> {
        let (outgoing, handle) = Outgoing::frame(session, called)?;
        let tab = self.senders.in_session(session).map(|sender| sender.id.clone());
        let frame = tab.or_else(|| self.worker_sessions.get(session).cloned()).unwrap_or_default();
        self.rule(&frame, &outgoing, handle, user_has_tabs)
    }

    fn rule(&mut self, frame: &str, outgoing: &Outgoing, handle: Handle, user_has_tabs: bool) -> Option<Command> {
        let initiator = outgoing.initiator();
        // A password manager speaks to its own server.
        if initiator.as_ref().is_some_and(|url| url.scheme() == "chrome-extension") {
            return Some(handle.decide(true));
        }
        let origin = self.senders.workers.get(frame).cloned().or(initiator.map(|url| url.origin()));
        let Some(sender) = self.senders.of_frame(frame).or_else(|| self.senders.of_origin(&origin?)) else {
            // A worker that outlives the agent's tab may be retrying what was denied there.
            return Some(handle.decide(user_has_tabs));
        };
        let ledger = self.ledgers.entry(sender.owner.clone()).or_default();
        let (shape, meaning) = shape::read(outgoing);
        let by_itself = sender.step.is_none_or(|step| step.stage != Stage::Running);
        let case = Case {
            step: sender.step,
            source: sender.source(frame, outgoing),
            channel: outgoing.channel,
            meaning,
            history: match ledger.history(shape) {
                History::Own if outgoing.body.format == body::Format::Unread => History::New,
                History::Denied if ledger.is_retry(&describe(outgoing, meaning), by_itself) => History::Retried,
                history => history,
            },
            foreign: sender.is_foreign(frame, outgoing),
        };
        let ruling = policy::judge(case);
        tracing::debug!(?ruling, ?case, host = outgoing.url.host_str(), "judged a request");
        let late = case.step.is_some_and(|step| step.stage == Stage::Ended) && case.source == Source::Touched;
        if ruling == Ruling::Learn {
            ledger.remember(shape, History::Own);
        } else if late && case.history == History::New && meaning != Meaning::Commits {
            ledger.remember(shape, History::Stray);
        }
        match ruling {
            Ruling::Pass | Ruling::Learn => Some(handle.decide(true)),
            Ruling::Drop => {
                let noise = meaning != Meaning::Commits && (case.is_noise() || case.history == History::Stray);
                // What follows from a Deny or from a worker's death is no news.
                if case.step.is_some_and(|step| step.stage != Stage::Denied) {
                    ledger.tell(&outgoing.method, outgoing.url.as_str(), noise);
                }
                Some(handle.decide(false))
            }
            Ruling::Hold => {
                let held = describe(outgoing, meaning);
                ledger.hold(Waiting { held, tab: sender.id.clone(), shape, handle, listed: false })
            }
        }
    }

    fn closed(&mut self, tab: &str) -> Vec<Command> {
        let commands = self.abort(tab);
        self.senders.close(tab);
        commands
    }

    /// What a document held goes with it.
    fn abort(&mut self, tab: &str) -> Vec<Command> {
        let commands =
            self.ledgers.values_mut().flat_map(|ledger| ledger.abort(|waiting| waiting.tab == tab)).collect();
        self.ledgers.values_mut().for_each(|ledger| ledger.forget_refused(tab));
        commands
    }

    fn ledger(&mut self, owner: &str) -> &mut Ledger {
        self.ledgers.entry(owner.to_owned()).or_default()
    }
}

fn describe(outgoing: &Outgoing, meaning: Meaning) -> Held {
    let url = outgoing.url.as_str();
    Held {
        method: outgoing.method.clone(),
        url: url[..url.floor_char_boundary(MAX_URL_BYTES)].to_owned(),
        fields: outgoing.body.shown(),
        navigation: outgoing.channel == Channel::Navigation,
        commit: matches!(meaning, Meaning::Writes | Meaning::Commits),
    }
}

/// A worker waits for this, so none of its own code runs first. It may start workers of its own.
fn start_worker(session: &str) -> Vec<Command> {
    let mut commands = guard_sockets(session, true);
    commands.extend([command(session, "Target.setAutoAttach", auto_attach(&["worker"])), resume(session)]);
    commands
}

fn leave_alone(session: &str) -> Vec<Command> {
    vec![resume(session), command(BROWSER, "Target.detachFromTarget", serde_json::json!({ "sessionId": session }))]
}
