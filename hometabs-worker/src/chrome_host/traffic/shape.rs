//! What a request is, apart from its values: its address, its field names and the operation named in it.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use hometabs_proto::chrome::Field;

use super::{
    body::{Body, Format},
    graphql::{self, Document},
    outgoing::{Channel, Outgoing},
};
use crate::gate::keywords::{COLLECTIONS, DOING, FINAL, ROUTINE, Words};

/// Fields whose value says what is to be done, in lower case and without `_` or `-`.
const OPERATIONS: &str = "action operationname operation op eventtarget eventargument method methodname cmd command do \
                          task intent verb mode fn func function handler rpcids docid queryid sha256hash descriptor \
                          fbapireqfriendlyname";
/// These do so only at the top of a body. Further down they describe its data.
const TOP_OPERATIONS: &str = "type event kind t";
const OPERATION_HEADERS: &str = "soapaction x-http-method-override x-http-method x-method-override x-amz-target \
                                 next-action hx-trigger hx-trigger-name x-action x-operation";
/// Parts of a path where pages report on their visitors.
const TELEMETRY_PATHS: &str = "analytics telemetry beacon collect metrics rum track tracking stats log logs logging \
                               pixel heartbeat ping keepalive keep-alive";
const TELEMETRY_EVENTS: &str = "click view pageview impression scroll hover focus blur visible activity typing \
                                telemetry analytics track ping heartbeat";
/// The numbers are Socket.IO's.
const KEEP_ALIVES: &str = "ping pong heartbeat keepalive ka 2 3 2probe 5 40";
/// As labels these would commit. On a socket they ask for news, or for no more.
const LISTENING: &str = "subscribe unsubscribe complete register";
const CREDENTIALS: [&str; 7] = ["cookie", "auth", "token", "key", "csrf", "xsrf", "session"];
/// No operation's name is longer, and reading words takes time.
const MAX_OPERATION_CHARS: usize = 200;
const MAX_OPERATIONS: usize = 100;
const MAX_SEGMENT_WORDS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape(u64);

/// What a request says of itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Meaning {
    /// A GraphQL query, or a frame that keeps its socket alive.
    Reads,
    Telemetry,
    Unknown,
    /// PUT, PATCH, a mutation, or a POST to a collection such as `/orders`. Pages also do these by themselves.
    Writes,
    /// DELETE, or an address or operation that reads as a commit.
    Commits,
}

pub fn read(outgoing: &Outgoing) -> (Shape, Meaning) {
    let Outgoing { method, url, body, channel, .. } = outgoing;
    let query = Body::form(url.query().unwrap_or_default().as_bytes());
    let fields = || query.fields.iter().chain(&body.fields);
    let mutations: Vec<_> = fields().filter_map(mutation).collect();
    let headers = outgoing.headers.iter().filter(|(name, _)| listed(OPERATION_HEADERS, name));
    let reports = url.path().split(['/', '.']).any(|part| listed(TELEMETRY_PATHS, part));
    // There, an event named "purchase" is only the report of one.
    let (events, others): (Vec<_>, Vec<_>) = fields().partition(|field| reports && listed(TOP_OPERATIONS, &field.name));
    let named = |fields: Vec<&Field>| fields.into_iter().filter_map(|field| operation(field, body)).collect::<Vec<_>>();
    let operations: BTreeSet<String> = named(others)
        .into_iter()
        .chain(headers.map(|(_, value)| value.clone()))
        .chain(mutations.iter().flatten().cloned())
        .map(|operation| operation.chars().take(MAX_OPERATION_CHARS).collect())
        .collect();

    let names: BTreeSet<_> = fields().map(|field| &field.name).collect();
    let size = body.fields.first().filter(|_| body.format == Format::Binary).map(|size| &size.value);
    let mut hasher = DefaultHasher::new();
    (method, url.origin(), url.path(), names, &operations, named(events), size).hash(&mut hasher);

    let socket = *channel == Channel::Socket;
    // A socket's address is the same for all that is sent on it.
    let path = if socket { "" } else { &url.path()[url.path().len().saturating_sub(MAX_OPERATION_CHARS)..] };
    let all_in = |list| !operations.is_empty() && operations.iter().all(|operation| listed(list, &plain(operation)));
    let keeps_alive = body.fields.len() <= 3 && all_in(KEEP_ALIVES)
        || body.format == Format::Text && body.fields.iter().all(|field| listed(KEEP_ALIVES, &field.value));
    // A long segment is an article's title, not an operation.
    let segments: Vec<_> = path.split('/').filter(|segment| segment.matches('-').count() < MAX_SEGMENT_WORDS).collect();
    let path = segments.join("/");
    let named: Vec<_> =
        operations.iter().filter(|name| !(socket && listed(LISTENING, name))).map(|name| Words::of(name)).collect();
    // "OrderSummary" is a common name for a query, so among operations only a verb counts.
    let commits = |name: &Words| name.has(FINAL) || name.has(DOING);
    let collection = path.trim_end_matches('/').rsplit('/').next().is_some_and(|last| Words::of(last).has(COLLECTIONS));
    let queries = body.graphql_query && mutations.is_empty();
    let meaning = if socket && (queries || keeps_alive) {
        Meaning::Reads
    } else if method == "DELETE" || Words::of(&path).without(ROUTINE).commit() {
        Meaning::Commits
    } else if method == "POST" && queries {
        Meaning::Reads
    } else if operations.len() > MAX_OPERATIONS || named.iter().any(commits) {
        Meaning::Commits
    } else if !mutations.is_empty()
        || listed("PUT PATCH", method)
        || (collection && !reports)
        || named.iter().any(Words::commit)
        || Words::of(path.trim_end_matches(['/', 's'])).commit()
    {
        Meaning::Writes
    } else if *channel != Channel::Navigation && (reports || all_in(TELEMETRY_EVENTS)) {
        Meaning::Telemetry
    } else {
        Meaning::Unknown
    };
    (Shape(hasher.finish()), meaning)
}

/// What a field says is to be done, if it is one that does.
fn operation(Field { name, value }: &Field, body: &Body) -> Option<String> {
    let last = name.rsplit(['.', '$', ':']).next().unwrap_or_default();
    let key = plain(last.split('[').next().unwrap_or_default());
    let is_hub_call =
        || name == "target" && body.fields.iter().take(50).any(|other| other.name.starts_with("arguments"));
    if name.is_empty() || (body.format == Format::Text && name == "text") {
        // Text and the items of a bare list have no names, so their words stand in. Numbers are counters and times.
        let words: String = value.chars().filter(|letter| !letter.is_ascii_digit()).collect();
        Some(words).filter(|words| !["", "null"].contains(&words.as_str()))
    } else if listed(OPERATIONS, &key) || is_hub_call() {
        // As in `do[save]=1`.
        Some(last.split_once('[').map_or(value.clone(), |(_, inner)| format!("{inner} {value}")))
    } else if listed(TOP_OPERATIONS, name) {
        Some(value.clone()).filter(|value| value.contains(char::is_alphabetic))
    } else if key == "submit" || key == "commit" {
        Some(value.clone())
    } else {
        // A form sends the button that was pressed as a field.
        (key.starts_with("btn") || key.ends_with("button")).then(|| format!("{last} {value}"))
    }
}

fn mutation(Field { name, value }: &Field) -> Option<Vec<String>> {
    match (name.rsplit('.').next() == Some("query")).then(|| graphql::read(value))?? {
        Document::Mutates(names) => Some(names),
        Document::Reads => None,
    }
}

/// A socket does not show its cookies, so it counts as having none.
pub fn has_credentials(outgoing: &Outgoing) -> bool {
    outgoing.headers.iter().any(|(name, _)| CREDENTIALS.iter().any(|word| name.contains(word)))
}

fn plain(word: &str) -> String {
    word.to_lowercase().replace(['_', '-'], "")
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

#[cfg(test)]
mod tests {
    use url::Url;

    use super::*;

    /// A method or `frame`, a path, and a body.
    fn read_line(line: &str) -> (Shape, Meaning) {
        let [method, path, body] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        read(&Outgoing {
            method: method.to_owned(),
            url: Url::parse(&format!("https://shop.example{path}")).unwrap(),
            headers: Vec::new(),
            body: Body::read("", body.as_bytes()),
            channel: if method == "frame" { Channel::Socket } else { Channel::Script },
        })
    }

    #[test]
    fn values_do_not_change_a_shape_and_names_and_operations_do() {
        for (first, second, same) in [
            ("POST /a?t=1 page=1&size=9", "POST /a?t=2 size=5&page=2", true),
            (r#"POST /a {"rows":[{"id":1}]}"#, r#"POST /a {"rows":[{"id":2},{"id":3}]}"#, true),
            ("frame /s seen 12", "frame /s seen 345", true),
            ("POST /a page=1", "POST /b page=1", false),
            ("POST /a page=1", "PUT /a page=1", false),
            ("POST /a page=1", "POST /a page=1&to=b", false),
            ("POST /a page=1", "POST /a?go page=1", false),
            ("POST /a action=poll", "POST /a action=go", false),
            ("POST /a?op=1 id=1", "POST /a?op=2 id=1", false),
            ("POST /a __EVENTTARGET=ctl01", "POST /a __EVENTTARGET=ctl02", false),
            (r#"POST /a [{"call":{"method":"a"}}]"#, r#"POST /a [{"call":{"method":"b"}}]"#, false),
            (r#"POST /a {"query":"mutation{a}"}"#, r#"POST /a {"query":"mutation{b}"}"#, false),
            (r#"frame /s {"type":"a","id":1}"#, r#"frame /s {"type":"b","id":1}"#, false),
            (r#"frame /s 42["a",{"id":1}]"#, r#"frame /s 42["b",{"id":1}]"#, false),
            (r#"frame /s {"data":"{\"action\":\"a\"}"}"#, r#"frame /s {"data":"{\"action\":\"b\"}"}"#, false),
            (r#"frame /s {"target":"A","arguments":[]}"#, r#"frame /s {"target":"B","arguments":[]}"#, false),
            ("frame /s hello", "frame /s go on", false),
            ("frame /s \0\0", "frame /s \0\0\0", false),
        ] {
            assert_eq!(read_line(first).0 == read_line(second).0, same, "{first} and {second}");
        }
    }

    #[test]
    fn a_request_means_what_its_method_address_and_operation_say() {
        use Meaning::*;
        for (line, expected) in [
            (r#"POST /graphql {"operationName":"DeleteDialog","query":"query DeleteDialog { a }"}"#, Reads),
            ("frame /s 2", Reads),
            (r#"frame /s {"type":"ping","at":5}"#, Reads),
            (r#"frame /s {"type":"subscribe","topic":"news"}"#, Unknown),
            ("POST /g/collect id=1", Telemetry),
            (r#"POST /e {"event":"click","label":"Pay now"}"#, Telemetry),
            ("POST /collect event=purchase", Telemetry),
            ("POST /search q=delete", Unknown),
            ("POST /Default.aspx ctl00$btnNext=Next", Unknown),
            ("POST /doku.php do[preview]=1", Unknown),
            ("POST /api/orders/ id=1", Writes),
            ("PATCH /a id=1", Writes),
            ("POST /api/messages to=1", Writes),
            ("POST /session/update at=1", Writes),
            (r#"POST /graphql {"operationName":"OrderSummary","variables":{}}"#, Writes),
            ("POST /blog/how-to-buy-a-house at=1", Unknown),
            (r#"POST /graphql {"operationName":"GetRows","query":"mutation GetRows { step }"}"#, Writes),
            (r#"POST /graphql?query=mutation{step} {"query":"{ a }"}"#, Writes),
            (r#"POST /graphql {"query":"mutation { placeOrder }"}"#, Commits),
            ("DELETE /a ", Commits),
            ("POST /a _method=delete", Commits),
            ("POST /logs/delete id=1", Commits),
            ("POST /collect action=pay", Commits),
            ("POST /Default.aspx ctl00$btnPay=Go", Commits),
            ("POST /doku.php do[save]=1", Commits),
            (r#"frame /s 42["sendMessage","hi"]"#, Commits),
        ] {
            assert_eq!(read_line(line).1, expected, "{line}");
        }
    }
}
