//! One running Claude CLI: its pipes, its start-up, and the signs that it has broken.

mod bridge;
mod launch;
mod meter;
mod persona;
mod version;
pub mod wire;

use std::{sync::Arc, time::Duration};

use futures_util::StreamExt;
use hometabs_proto::worker::{Bookmark, Config, Failure, Model};
use serde_json::Value;
use tokio::{
    io::AsyncWriteExt,
    process::{Child, ChildStdin, ChildStdout},
    sync::mpsc,
    time::timeout,
};
use tokio_util::{
    codec::{FramedRead, LinesCodec, LinesCodecError},
    task::AbortOnDropHandle,
};

use self::{
    bridge::Bridge,
    meter::Meter,
    wire::{Line, McpMessage},
};
pub use self::{
    launch::{forget_transcripts, has_transcript},
    version::TESTED_VERSION,
};
use crate::tools::Toolbox;

/// A 32 MB request's worth of media, which the CLI prints twice in one line, and room to spare.
const MAX_LINE_BYTES: usize = 96 << 20;
/// Between two messages of ours. A turn prints a handful of lines for each step.
const MAX_LINES: u32 = 100_000;
/// After this much silence the CLI is asked a question, and after `MAX_SILENCES` of them it counts as frozen.
const SILENCE: Duration = Duration::from_secs(4);
const MAX_SILENCES: u32 = 4;
const START_LIMIT: Duration = Duration::from_secs(40);

pub struct Claude {
    child: Child,
    input: mpsc::UnboundedSender<Value>,
    output: FramedRead<ChildStdout, LinesCodec>,
    bridge: Bridge,
    lines: u32,
    pub models: Vec<Model>,
    /// Fast mode is on.
    pub fast: bool,
    pub meter: Meter,
    _writer: AbortOnDropHandle<()>,
}

pub enum StartError {
    /// The CLI runs, but could not load the conversation.
    Resume,
    Other(Failure),
}

impl Claude {
    pub async fn start(config: &Config, bookmark: &Bookmark, toolbox: Arc<Toolbox>) -> Result<Self, StartError> {
        let mut claude = Self::spawn(config, bookmark, toolbox).map_err(StartError::Other)?;
        claude.write(wire::initialize(&config.skills));
        match timeout(START_LIMIT, claude.greeting()).await {
            Ok(Ok(())) => {
                claude.write(wire::warm_up());
                Ok(claude)
            }
            // An old CLI dies on the first flag that it does not know, before it can say its version.
            Ok(Err(StartError::Other(Failure::CliCrashed))) => Err(StartError::Other(version::diagnose(config).await)),
            Ok(Err(error)) => Err(error),
            Err(_) => Err(StartError::Other(Failure::CliFrozen)),
        }
    }

    fn spawn(config: &Config, bookmark: &Bookmark, toolbox: Arc<Toolbox>) -> Result<Self, Failure> {
        launch::prepare_folder(config).map_err(|error| Failure::Folder { detail: error.to_string() })?;
        let mut child = launch::conversation(config, bookmark)
            .spawn()
            .map_err(|error| Failure::CliUnusable { detail: error.to_string() })?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(Failure::CliCrashed)?;
        let (input, queue) = mpsc::unbounded_channel();
        Ok(Self {
            child,
            output: FramedRead::new(stdout, LinesCodec::new_with_max_length(MAX_LINE_BYTES)),
            bridge: Bridge::serve(toolbox, input.clone()),
            input,
            lines: 0,
            models: Vec::new(),
            fast: false,
            meter: Meter::default(),
            _writer: AbortOnDropHandle::new(tokio::spawn(write_lines(stdin, queue))),
        })
    }

    async fn greeting(&mut self) -> Result<(), StartError> {
        loop {
            match self.read().await.map_err(StartError::Other)? {
                Line::Initialized { version, models, fast } => {
                    (self.models, self.fast) = (models, fast);
                    self.write(wire::cost(false));
                    return version::check(version.as_deref().unwrap_or("unknown")).map_err(StartError::Other);
                }
                Line::Result(_) => return Err(StartError::Resume),
                // A launcher may print something of its own first.
                _ => {}
            }
        }
    }

    /// Never waits: a CLI that has stopped reading is found out by its silence.
    pub fn write(&self, line: Value) {
        let _ = self.input.send(line);
    }

    pub fn begin_turn(&mut self, message: Value) {
        self.lines = 0;
        self.write(message);
    }

    /// The next line of a turn.
    pub async fn next(&mut self) -> Result<Line, Failure> {
        for _ in 0..MAX_SILENCES {
            match timeout(SILENCE, self.read()).await {
                Ok(line) => return line,
                Err(_) => self.write(wire::ping()),
            }
        }
        Err(Failure::CliFrozen)
    }

    /// Between errands: serves the tool list, runs no tool, and returns only when the CLI breaks.
    pub async fn idle(&mut self) -> Failure {
        loop {
            match self.read().await {
                Ok(Line::Garbage) => return Failure::CliGarbled,
                Ok(_) => {}
                Err(failure) => return failure,
            }
        }
    }

    pub fn dispatch(&mut self, call: McpMessage) {
        self.bridge.deliver(call);
    }

    /// Two CLIs on one transcript would corrupt it, so this waits for the exit.
    pub async fn end(&mut self) {
        let _ = self.child.kill().await;
    }

    async fn read(&mut self) -> Result<Line, Failure> {
        loop {
            // One read can bring thousands of lines, and a flood of them must not hold up the heartbeat.
            tokio::task::coop::consume_budget().await;
            let text = match self.output.next().await {
                Some(Ok(text)) => text,
                Some(Err(LinesCodecError::MaxLineLengthExceeded | LinesCodecError::Io(_))) => {
                    return Err(Failure::CliGarbled);
                }
                None => return Err(Failure::CliCrashed),
            };
            let line = wire::parse(&text);
            // There is one of these for every few tokens, so only the errand's time limit bounds them.
            self.lines += u32::from(!matches!(line, Line::Fragment(_)));
            if self.lines > MAX_LINES {
                return Err(Failure::CliGarbled);
            }
            self.meter.hear(&line).into_iter().for_each(|question| self.write(question));
            match line {
                Line::Mcp(message) => self.bridge.deliver(message),
                Line::UnknownRequest { id } => self.write(wire::refusal(&id)),
                line => return Ok(line),
            }
        }
    }
}

async fn write_lines(mut stdin: ChildStdin, mut queue: mpsc::UnboundedReceiver<Value>) {
    while let Some(line) = queue.recv().await {
        if stdin.write_all(format!("{line}\n").as_bytes()).await.is_err() {
            break;
        }
    }
}
