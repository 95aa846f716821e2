//! Hometabs' tools over Chrome.
//!
//! They are timed as the peers are, at the tool call, without the Claude CLI in front. So the worker's half and the
//! Chrome host run in this process, over the socket and frames that part them in use. Memory is that of the real
//! processes, after the same errands.

use std::path::Path;

use hometabs_testkit::apps::App;
use hometabs_testkit::{Process, Role, Value, json};
use hometabs_worker::browser::Browser;
use hometabs_worker::chrome_host::{Host, Launch};
use hometabs_worker::gate::Gate;
use tokio::net::UnixStream;

use super::Measured;
use super::meter::{Metered, Tally};
use super::scripts::ahead::Ahead;
use super::scripts::conversation::Conversation;
use super::scripts::typed::Typed;
use super::scripts::{self, Agent, Tools};

pub struct Ours {
    browser: Browser,
    pub host: Host,
}

impl Ours {
    pub fn start(chromium: &Path, folder: &Path) -> Self {
        let host = Host::new(Launch { program: chromium.to_owned(), folder: folder.join("chrome"), headless: true });
        let (ours, theirs) = UnixStream::pair().expect("a socket pair");
        host.admit("bench".to_owned(), theirs);
        Self { browser: Browser::chrome(ours, folder, Gate::off()), host }
    }
}

impl Tools for Ours {
    async fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        super::meter::text_of(self.browser.call(tool, arguments, &drop).await)
    }
}

impl Measured for Typed<Metered<Ours>> {
    fn tally(&mut self) -> &mut Tally {
        &mut self.tools.tally
    }

    async fn view(&mut self) {
        self.call("look", json!({})).await;
    }

    async fn open_until(&mut self, url: &str, words: &str) {
        let steps = json!([{"do": "open", "text": url}, {"do": "wait", "text": words}]);
        self.call("act", json!({"steps": steps, "find": words})).await;
        self.read(words).await;
    }
}

impl Measured for Ahead<Metered<Ours>> {
    fn tally(&mut self) -> &mut Tally {
        self.typed.tally()
    }

    async fn view(&mut self) {
        self.send("").await;
    }
}

/// Of the whole worker, which does more than serve these tools, and the Chrome host.
pub async fn memory(chromium: &Path) -> u64 {
    let mut agent = Typed::new(Conversation::start("chrome", chromium).await);
    for name in super::APPLICATIONS {
        scripts::run(name, &mut agent, &App::start(name).await.expect("the applications")).await;
    }
    agent.tools.finish().await;
    let processes = [Role::Worker, Role::ChromeHost].map(|role| agent.tools.home.processes_in(role)).concat();
    assert_eq!(processes.len(), 2, "a worker and the Chrome host");
    processes.iter().map(Process::memory).sum()
}
