//! The floor: the same chat with the CLI alone, started as Hometabs starts it, with tools that answer at once.

use std::process::Stdio;
use std::time::{Duration, Instant};

use hometabs_testkit::wait::within;
use hometabs_testkit::{Home, Process, Role, Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::sleep;

use super::session::{Bot, ERRAND, PAUSE, QUESTION, SLOW_ERRAND, STORY, WARM_MESSAGES, answered_once};
use super::table::{Row, Samples};

pub async fn measure(samples: &mut Samples) {
    let home = answered_once(Bot::Hometabs, Home::prepare()).await;
    let launch = Launch::seen_in(&home);
    home.terminate().await;
    let mut time = |row, time| samples.time(None, row, time);

    let mut cli = launch.start("--session-id", 1).await;
    time(Row::FirstMessage, cli.ask(QUESTION, is_result).await);
    for _ in 0..WARM_MESSAGES {
        time(Row::WarmMessage, cli.ask(QUESTION, is_result).await);
    }
    time(Row::ToolCalls, cli.ask(ERRAND, is_result).await);
    cli.ask(SLOW_ERRAND, |line| line["subtype"] == "init").await;
    home.model.is_asked(SLOW_ERRAND).await;
    let memory = Process::with_pid(cli.child.id().expect("a running CLI")).memory();
    cli.child.kill().await.expect("our own child");

    time(Row::AfterStop, launch.start("--resume", 1).await.ask(QUESTION, is_result).await);
    let mut cli = launch.start("--session-id", 2).await;
    time(Row::AfterNew, cli.ask(QUESTION, is_result).await);
    time(Row::FirstWords, cli.ask(STORY, |line| line["event"]["delta"]["text"].is_string()).await);
    samples.memory(None, Row::AllMemory, memory);
}

fn is_result(line: &Value) -> bool {
    assert!(line["is_error"] != true, "{line}");
    line["type"] == "result"
}

/// Copied from a running worker's CLI, so that it cannot drift from the product.
struct Launch {
    arguments: Vec<String>,
    environment: std::collections::BTreeMap<String, String>,
    tools: Value,
}

impl Launch {
    fn seen_in(home: &Home) -> Self {
        let cli = home.processes_in(Role::Cli).pop().expect("a running CLI");
        let mut arguments = cli.arguments();
        arguments.retain(|argument| !argument.starts_with("--session-id"));
        let request = home.model.requests().pop().expect("a request");
        let tools = request.tools().into_iter().filter_map(|full| {
            let (name, tool) = (full.splitn(3, "__").nth(2)?, request.tool(full)?);
            Some(json!({"name": name, "description": tool["description"], "inputSchema": tool["input_schema"]}))
        });
        Self { arguments, environment: cli.environment(), tools: tools.collect() }
    }

    async fn start(&self, session_flag: &str, session: u8) -> Cli {
        let mut command = Command::new(&self.arguments[0]);
        command.args(&self.arguments[1..]).arg(format!("{session_flag}=00000000-0000-4000-8000-{session:012}"));
        command.env_clear().envs(&self.environment).current_dir(&self.environment["HOME"]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().expect("the CLI");
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("piped");
        let mut cli = Cli { child, input, output: BufReader::new(output).lines(), tools: self.tools.clone() };
        let greeting = json!({"subtype": "initialize", "skills": ["hometabs:sign-in"]});
        for request in [greeting, json!({"subtype": "get_context_usage", "detail": "summary"})] {
            let line = json!({"type": "control_request", "request_id": request["subtype"], "request": request});
            cli.exchange(line, |line| line["type"] == "control_response").await;
        }
        cli
    }
}

struct Cli {
    child: Child,
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
    tools: Value,
}

impl Cli {
    async fn ask(&mut self, text: &str, awaited: fn(&Value) -> bool) -> Duration {
        sleep(PAUSE).await;
        let message = json!({"role": "user", "content": text});
        let sent = Instant::now();
        self.exchange(json!({"type": "user", "client_composed": true, "message": message}), awaited).await;
        sent.elapsed()
    }

    /// Writes a line, and serves the tools until the awaited one comes.
    async fn exchange(&mut self, line: Value, awaited: fn(&Value) -> bool) {
        let mut to_write = Some(line);
        loop {
            if let Some(line) = to_write.take() {
                self.input.write_all(format!("{line}\n").as_bytes()).await.expect("a CLI that reads");
            }
            let text = within("the CLI", self.output.next_line()).await.ok().flatten().expect("a CLI that runs");
            let line: Value = serde_json::from_str(&text).expect("a line of JSON");
            if awaited(&line) {
                return;
            }
            to_write = (line["type"] == "control_request").then(|| self.serve(&line));
        }
    }

    fn serve(&self, line: &Value) -> Value {
        let message = &line["request"]["message"];
        let result = match message["method"].as_str() {
            Some("initialize") => json!({
                "protocolVersion": message["params"]["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "bare", "version": "1"},
            }),
            Some("tools/list") => json!({"tools": self.tools}),
            Some("tools/call") => json!({"content": [{"type": "text", "text": "Done."}]}),
            _ => json!({}),
        };
        let answer = json!({"mcp_response": {"jsonrpc": "2.0", "id": message["id"], "result": result}});
        let response = json!({"subtype": "success", "request_id": line["request_id"], "response": answer});
        json!({"type": "control_response", "response": response})
    }
}
