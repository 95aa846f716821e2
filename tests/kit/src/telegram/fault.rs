//! Faults that a test injects.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use super::Call;
use super::message::CURSOR;

/// How long a refusal may take to reach the bot on a busy machine.
const CROSSING: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The request has no effect and is never answered.
    Hang,
    /// The connection is reset, and the request has no effect.
    ResetBefore,
    /// The request takes effect, and then the connection is reset unanswered.
    ResetAfter,
    /// 409, as when another program polls with the same token.
    Conflict,
    /// 429 with this `retry_after`. The chat is refused until then, and calls meanwhile are marked `early`.
    Flood(u64),
    /// This 5xx status, with a JSON body.
    ServerError(u16),
    /// A proxy's HTML page with status 502, which echoes the path and so the token.
    HtmlBadGateway,
    /// 403: the user has blocked the bot.
    Blocked,
    /// 400, with this after `Bad Request: `.
    BadRequest(&'static str),
}

impl Fault {
    /// Applies to each call of `method` until lifted. `*` is every method, and `download` is fetching a file.
    pub fn on(self, method: &'static str) -> Injection {
        Injection { fault: self, method, chat: None, containing: String::new(), skip: 0, times: usize::MAX }
    }
}

/// A fault, and the calls that it applies to.
#[derive(Clone, Debug)]
pub struct Injection {
    fault: Fault,
    method: &'static str,
    chat: Option<i64>,
    containing: String,
    skip: usize,
    times: usize,
}

impl Injection {
    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    pub fn once(self) -> Self {
        self.times(1)
    }

    /// Lets this many matching calls through first.
    pub fn after(self, skip: usize) -> Self {
        Self { skip, ..self }
    }

    pub fn in_chat(self, chat: i64) -> Self {
        Self { chat: Some(chat), ..self }
    }

    /// Only calls whose parameters, written as JSON, contain `text`. It names a message, so partial answers are spared.
    pub fn containing(self, text: &str) -> Self {
        Self { containing: text.to_owned(), ..self }
    }

    pub(super) fn covers(&self, method: &str) -> bool {
        self.method == "*" || self.method.eq_ignore_ascii_case(method)
    }

    fn strikes(&mut self, call: &Call) -> bool {
        let params = call.params.to_string();
        let matches = self.covers(&call.method)
            && self.chat.is_none_or(|chat| call.chat() == Some(chat))
            && (self.containing.is_empty() || (params.contains(&self.containing) && !params.contains(CURSOR)));
        match (matches, self.skip) {
            (false, _) => return false,
            (true, 0) => self.times -= 1,
            (true, _) => {
                self.skip -= 1;
                return false;
            }
        }
        true
    }
}

#[derive(Default)]
pub(super) struct Faults {
    injections: Vec<Injection>,
    /// Each flood wait, by chat; or by method, for calls without a chat.
    waits: HashMap<String, Wait>,
}

struct Wait {
    began: Instant,
    until: Instant,
    /// The methods called since, the refused one included.
    methods: HashSet<String>,
}

impl Wait {
    /// A bot makes calls of different kinds side by side, so one of each may cross the refusal on its way.
    fn could_be_known(&mut self, call: &Call) -> bool {
        !self.methods.insert(call.method.clone()) || call.at > self.began + CROSSING
    }
}

impl Faults {
    pub fn add(&mut self, injection: Injection) {
        self.injections.push(injection);
    }

    /// Marks the call with the fault that it meets, if any.
    pub fn judge(&mut self, call: &mut Call) {
        let scope = call.chat().map_or_else(|| call.method.to_lowercase(), |chat| chat.to_string());
        if let Some(wait) = self.waits.get_mut(&scope).filter(|wait| call.at < wait.until) {
            call.early = wait.could_be_known(call);
            call.fault = Some(Fault::Flood((wait.until - call.at).as_secs_f64().ceil() as u64));
            return;
        }
        self.injections.retain(|injection| injection.times > 0);
        call.fault = self.injections.iter_mut().find_map(|it| it.strikes(call).then(|| it.fault.clone()));
        if let Some(Fault::Flood(seconds)) = call.fault {
            let until = call.at + Duration::from_secs(seconds);
            self.waits.insert(scope, Wait { began: call.at, until, methods: [call.method.clone()].into() });
        }
    }
}
