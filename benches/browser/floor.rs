//! The errands with no tool: what Chromium and the applications need by themselves.
//!
//! A script sets a form's values and clicks, all at once, as soon as the document is parsed. There is no real input, no
//! view, no check and no waiting for a page to rest, so this could not serve a model.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use hometabs_testkit::wait::within;
use hometabs_testkit::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::scripts::{Agent, Step};

const FLAGS: &str = "--remote-debugging-pipe --headless --disable-gpu --no-first-run --no-startup-window \
    --window-size=1280,900 --disable-background-networking --disable-back-forward-cache --disable-field-trial-config \
    --disable-features=Translate,MediaRouter,OptimizationHints,RenderDocument,PaintHolding,WebUIOmniboxPopup,WebUIOmniboxAimPopup";

pub struct Floor {
    /// Spent inside steps.
    pub time: Duration,
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    session: Option<Value>,
    sent: u64,
    /// How many documents have been parsed.
    parsed: u64,
}

impl Floor {
    pub async fn start(chromium: &Path, folder: &Path) -> Self {
        let mut command = Command::new("sh");
        // Chromium's pipe is its descriptors 3 and 4.
        command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 >/dev/null"#]).arg(chromium).args(FLAGS.split(' '));
        command.arg(format!("--user-data-dir={}", folder.join("profile").display()));
        command.args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
        let mut child = command.spawn().expect("Chromium");
        let (input, output) = child.stdin.take().zip(child.stdout.take().map(BufReader::new)).expect("piped");
        let mut floor = Self { time: Duration::ZERO, child, input, output, session: None, sent: 0, parsed: 0 };
        let tab = floor.call("Target.createTarget", json!({"url": "about:blank", "newWindow": true})).await;
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        floor.session = Some(floor.call("Target.attachToTarget", attach).await["sessionId"].take());
        floor.call("Page.enable", json!({})).await;
        floor
    }

    pub async fn stop(mut self) {
        drop(self.input);
        within("Chromium to exit", self.child.wait()).await.expect("our own child");
    }

    async fn hear(&mut self) -> Value {
        let mut bytes = Vec::new();
        within("Chromium to answer", self.output.read_until(0, &mut bytes)).await.expect("an open pipe");
        bytes.pop();
        let message: Value = serde_json::from_slice(&bytes).expect("JSON");
        self.parsed += u64::from(message["method"] == "Page.domContentEventFired");
        message
    }

    async fn call(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        let mut command = json!({"id": self.sent, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.input.write_all(format!("{command}\0").as_bytes()).await.expect("an open pipe");
        loop {
            let mut message = self.hear().await;
            if message["id"] == self.sent {
                return message["result"].take();
            }
        }
    }

    /// Every step of these errands ends in a new document.
    async fn leave(&mut self, method: &str, params: Value) {
        let (began, parsed) = (Instant::now(), self.parsed);
        let outcome = self.call(method, params).await;
        assert!(outcome.get("exceptionDetails").is_none(), "{outcome}");
        while self.parsed == parsed {
            self.hear().await;
        }
        self.time += began.elapsed();
    }
}

impl Agent for Floor {
    async fn begin(&mut self, _errand: &str) {}

    async fn open(&mut self, url: &str) {
        self.leave("Page.navigate", json!({"url": url})).await;
    }

    async fn act(&mut self, steps: &[Step]) {
        let step = |step: &Step| json!([format!("{:?}", step.verb), step.role, step.name, step.text]);
        let expression = format!(
            "({})({})",
            include_str!("floor.js").trim_end().trim_end_matches(';'),
            steps.iter().map(step).collect::<Value>()
        );
        self.leave("Runtime.evaluate", json!({"expression": expression, "awaitPromise": true})).await;
    }

    async fn read(&mut self, words: &str) -> String {
        let began = Instant::now();
        // The second has the words of a menu that shows only its icons.
        let expression = "document.body.innerText + document.body.textContent";
        let answer = self.call("Runtime.evaluate", json!({"expression": expression})).await;
        self.time += began.elapsed();
        let text = answer["result"]["value"].as_str().unwrap_or_default();
        text.split_once(words).unwrap_or_else(|| panic!("no {words:?} in:\n{text}")).1.to_owned()
    }
}
