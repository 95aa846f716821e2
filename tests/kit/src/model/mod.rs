//! A scripted stand-in for Anthropic's Messages API, which the real CLI talks to.
//!
//! A request waits until the test answers it ([`Model::is_asked`]), unless a responder does ([`Model::respond`]).

mod catalog;
mod http;
mod reply;
mod request;

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Arc;

use serde_json::Value;

pub use self::catalog::Listing;
pub use self::reply::Reply;
pub use self::request::{Request, ToolResult};
use crate::server::Server;
use crate::wait::{Watched, within};

/// Each request holds the whole conversation, so keeping them all would make a soak's memory quadratic.
const REQUESTS_KEPT: usize = 200;

type Responder = Arc<dyn Fn(&Request) -> Option<Reply> + Send + Sync>;

pub struct Model {
    state: Watched<State>,
    server: Server,
}

#[derive(Default)]
struct State {
    responder: Option<Responder>,
    recent: VecDeque<Arc<Request>>,
    count: usize,
    unclaimed: Vec<Arc<Request>>,
    /// `None` makes the list of models fail.
    catalog: Option<Vec<Listing>>,
    catalog_requests: Vec<Arc<Request>>,
}

impl Model {
    pub fn start() -> Self {
        let state = Watched::new(State { catalog: Some(catalog::usual()), ..State::default() });
        Self { server: Server::start(http::router(state.clone())), state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// Waits for an unanswered request whose newest user text contains `text`.
    pub async fn is_asked(&self, text: &str) -> Asked {
        self.is_asked_one(&format!("{text:?}"), |request| request.last_user_text().contains(text)).await
    }

    /// Waits for the oldest unanswered request.
    pub async fn is_asked_anything(&self) -> Asked {
        self.is_asked_one("anything", |_| true).await
    }

    pub async fn is_asked_one(&self, what: &str, wanted: impl Fn(&Request) -> bool) -> Asked {
        claim(&self.state, what, wanted).await
    }

    /// Answers each later request with `responder`. One for which it returns `None` waits for the test.
    pub fn respond(&self, responder: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) {
        self.state.change(|state| state.responder = Some(Arc::new(responder)));
    }

    pub fn stop_responding(&self) {
        self.state.change(|state| state.responder = None);
    }

    /// The latest 200 requests for a message, oldest first.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.state.read(|state| state.recent.iter().cloned().collect())
    }

    pub fn request_count(&self) -> usize {
        self.state.read(|state| state.count)
    }

    /// Sets what `GET /v1/models` lists. With `None` it fails.
    pub fn list_models(&self, catalog: Option<Vec<Listing>>) {
        self.state.change(|state| state.catalog = catalog);
    }

    /// The requests for pages of that list. Their query is their body.
    pub fn catalog_requests(&self) -> Vec<Arc<Request>> {
        self.state.read(|state| state.catalog_requests.clone())
    }

    /// Resets open connections and refuses new ones, until [`Self::accept_connections`].
    pub async fn refuse_connections(&self) {
        self.server.close().await;
    }

    pub fn accept_connections(&self) {
        self.server.open();
    }
}

async fn claim(state: &Watched<State>, what: &str, wanted: impl Fn(&Request) -> bool) -> Asked {
    let found = state.until(|state| {
        let index = state.unclaimed.iter().position(|request| wanted(request))?;
        Some(state.unclaimed.remove(index))
    });
    let request = within(&format!("the model to be asked {what}"), found).await;
    Asked { request, state: state.clone() }
}

/// A request that is the test's to answer. Left unanswered, it gets no response at all.
pub struct Asked {
    request: Arc<Request>,
    state: Watched<State>,
}

impl Asked {
    pub fn answers(&self, text: &str) {
        self.replies(Reply::text(text));
    }

    pub fn replies(&self, reply: Reply) {
        self.request.reply.change(|slot| *slot = Some(reply));
    }

    /// Calls a tool by its short name, and waits for the request that carries the result.
    pub async fn calls(&self, tool: &str, input: Value) -> Asked {
        self.replies(Reply::call(tool, input));
        self.follow_up().await
    }

    /// Waits for the request that carries the results of the tools that this one's reply called.
    pub async fn follow_up(&self) -> Asked {
        let prefix = self.tool_use_prefix();
        let follows = |request: &Request| request.tool_results().iter().any(|result| result.id.starts_with(&prefix));
        claim(&self.state, "again, with a tool's result", follows).await
    }

    /// Resets the connection, which discards what the client has not read yet.
    pub fn is_cut(&self) {
        self.request.connection.reset();
    }

    /// Waits until the client hangs up without a whole reply.
    pub async fn is_abandoned(&self) {
        within("the CLI to abandon its request", self.request.abandoned.cancelled()).await;
    }
}

impl Deref for Asked {
    type Target = Request;

    fn deref(&self) -> &Request {
        &self.request
    }
}
