//! One request or socket frame that a page wants to send, and the command that lets it out or aborts it.

use base64::{Engine, prelude::BASE64_STANDARD};
use hometabs_proto::chrome::Held;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::body::{self, Body};
use crate::chrome_host::{
    cdp::{BROWSER, text},
    tabs::{Command, command},
};

/// How `sockets.js` reaches the host.
pub const BINDING: &str = "hometabsSocket";
const SOCKETS: &str = include_str!("sockets.js");

pub struct Outgoing {
    /// An HTTP method, or [`Held::SOCKET_FRAME`].
    pub method: String,
    pub url: Url,
    /// Their names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Body,
    pub channel: Channel,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Channel {
    /// A form that loads another document.
    Navigation,
    Script,
    /// Nobody waits for its answer.
    Beacon,
    Socket,
}

/// Where it waits.
pub enum Handle {
    Request { id: String },
    Frame { session: String, context: Value, id: u64 },
}

/// What `sockets.js` says of a frame. A data channel has no address, and a binary frame no text.
#[derive(Deserialize)]
struct Frame {
    id: u64,
    url: Option<String>,
    origin: String,
    size: usize,
    text: Option<String>,
}

impl Outgoing {
    /// From `Fetch.requestPaused`.
    pub fn request(paused: &Value) -> Option<Self> {
        let request = &paused["request"];
        let headers = request["headers"].as_object().into_iter().flatten();
        let mut outgoing = Self {
            method: text(&request["method"]).to_uppercase(),
            url: Url::parse(text(&request["url"])).ok()?,
            headers: headers.map(|(name, value)| (name.to_lowercase(), text(value).to_owned())).collect(),
            body: Body::default(),
            channel: match text(&paused["resourceType"]) {
                "Document" => Channel::Navigation,
                "Ping" | "CSPViolationReport" => Channel::Beacon,
                _ => Channel::Script,
            },
        };
        // A form that a service worker passes on keeps this header, which only navigations have.
        if outgoing.header("upgrade-insecure-requests").is_some() {
            outgoing.channel = Channel::Navigation;
        }
        outgoing.body = read_body(request, outgoing.header("content-type").unwrap_or_default());
        Some(outgoing)
    }

    /// From `Runtime.bindingCalled`.
    pub fn frame(session: &str, called: &Value) -> Option<(Self, Handle)> {
        let Frame { id, url, origin, size, text: content } = serde_json::from_str(text(&called["payload"])).ok()?;
        let outgoing = Self {
            method: Held::SOCKET_FRAME.to_owned(),
            url: Url::parse(url.as_ref().unwrap_or(&origin)).ok()?,
            headers: vec![("origin".to_owned(), origin)],
            body: content.map_or_else(|| Body::binary(size), |content| Body::read("", content.as_bytes())),
            channel: Channel::Socket,
        };
        Some((
            outgoing,
            Handle::Frame { session: session.to_owned(), context: called["executionContextId"].clone(), id },
        ))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    /// The origin of the document or worker that sends it, unless that hides it.
    pub fn initiator(&self) -> Option<Url> {
        ["origin", "referer"].into_iter().find_map(|name| Url::parse(self.header(name)?).ok())
    }
}

fn read_body(request: &Value, content_type: &str) -> Body {
    let entries = request["postDataEntries"].as_array().map_or(&[][..], Vec::as_slice);
    let parts: Vec<_> = entries.iter().filter_map(|entry| entry["bytes"].as_str()).collect();
    let too_large = parts.iter().map(|part| part.len() / 4 * 3).sum::<usize>() > body::MAX_BYTES;
    if too_large || (parts.is_empty() && request["hasPostData"] == true) {
        return Body::unread();
    }
    let bytes: Vec<_> = parts.iter().flat_map(|part| BASE64_STANDARD.decode(part).unwrap_or_default()).collect();
    let mut body = Body::read(content_type, &bytes);
    if parts.len() < entries.len() {
        body.format = body::Format::Unread;
    }
    body
}

impl Handle {
    pub fn decide(&self, allow: bool) -> Command {
        match self {
            Self::Request { id } if allow => command(BROWSER, "Fetch.continueRequest", json!({ "requestId": id })),
            // Any other reason replaces a form with an error page, and loses what was typed.
            Self::Request { id } => {
                command(BROWSER, "Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }))
            }
            Self::Frame { session, context, id } => {
                let expression = format!("globalThis[Symbol.for('{BINDING}')]({id}, {allow})");
                command(session, "Runtime.evaluate", json!({ "expression": expression, "contextId": context }))
            }
        }
    }
}

/// Pauses, in the whole browser, each kind of request that can have a body. Images, scripts and styles cannot, and
/// pausing them would slow every page.
pub fn interception() -> Value {
    let kinds = ["Document", "XHR", "Fetch", "Ping", "CSPViolationReport", "Other"];
    let mut patterns = Vec::from(kinds.map(|kind| json!({ "resourceType": kind })));
    // For `files`, which looks for PDFs.
    patterns.push(json!({ "resourceType": "Document", "requestStage": "Response" }));
    json!({ "patterns": patterns, "handleAuthRequests": true })
}

/// Installs `sockets.js` in a worker, or in every document of a tab or a frame.
pub fn guard_sockets(session: &str, worker: bool) -> Vec<Command> {
    let source = format!("({SOCKETS})('{BINDING}')");
    let (method, params) = if worker {
        ("Runtime.evaluate", json!({ "expression": source }))
    } else {
        ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source, "runImmediately": true }))
    };
    vec![
        // Without it, a binding reaches no later document.
        command(session, "Runtime.enable", json!({})),
        command(session, "Runtime.addBinding", json!({ "name": BINDING })),
        command(session, method, params),
    ]
}
