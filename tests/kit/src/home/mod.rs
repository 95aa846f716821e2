//! A temporary home in which the real binaries run against the stand-ins.

mod aside;
mod clock;
mod log;
pub mod paths;
mod process;

use std::collections::{BTreeMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::Mutex;

use nix::sys::signal::Signal;
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::{Child, Command};

pub use self::aside::Aside;
pub use self::log::Log;
pub use self::process::{Process, Role};
use crate::telegram::BOT_TOKEN;
use crate::wait::{eventually, lock, within};
use crate::{Asked, Chat, Model, Telegram};

pub const API_KEY: &str = "sk-ant-api03-made-up-key-for-tests";
pub const OAUTH_TOKEN: &str = "sk-ant-oat01-made-up-token-for-tests";

/// When dropped it kills what it started, and fails the test on a Telegram violation or a secret in the log.
pub struct Home {
    pub telegram: Telegram,
    pub model: Model,
    pub aside: Aside,
    /// The gateway's output, across restarts.
    pub log: Log,
    environment: Mutex<BTreeMap<String, OsString>>,
    working_directory: Mutex<PathBuf>,
    gateway: Mutex<Option<(Process, Child)>>,
    /// Every process met so far, since an orphan can no longer be found through its parent.
    seen: Mutex<HashSet<Process>>,
    root: PathBuf,
    _directory: TempDir,
}

/// A program that has run to its end.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    /// A running gateway that allows only `ana`, with an API key.
    pub async fn start() -> Self {
        Self::start_with(|home| home).await
    }

    /// Like [`Self::start`], with changes first: `Home::start_with(|home| home.allow(&["ana", "ben"]))`.
    pub async fn start_with(prepare: impl FnOnce(&Self) -> &Self) -> Self {
        let home = Self::prepare();
        prepare(&home).launch().await;
        home
    }

    /// The stand-ins and the settings, with no gateway yet.
    pub fn prepare() -> Self {
        // macOS's usual temporary folder leaves too little of the 104 bytes that a socket's path may have.
        let directory = tempfile::Builder::new().prefix("ht-").tempdir_in("/tmp").expect("a temporary folder");
        let root = directory.path().canonicalize().expect("the temporary folder exists");
        for folder in ["user", "work"] {
            std::fs::create_dir(root.join(folder)).expect("a writable folder");
        }
        let home = Self {
            telegram: Telegram::start(),
            model: Model::start(),
            aside: Aside::install(root.join("aside")),
            log: Log::default(),
            environment: Mutex::default(),
            working_directory: Mutex::new(root.join("work")),
            gateway: Mutex::default(),
            seen: Mutex::default(),
            root,
            _directory: directory,
        };
        home.set("HOME", home.path("user"))
            .set("HOMETABS_HOME", home.path("state"))
            .set("PATH", "/usr/bin:/bin")
            .set("TELEGRAM_BOT_TOKEN", BOT_TOKEN)
            .set("TELEGRAM_API_URL", home.telegram.url())
            .set("ANTHROPIC_API_KEY", API_KEY)
            .set("ANTHROPIC_BASE_URL", home.model.url())
            .set("CLAUDE_COMMAND", paths::claude())
            .set("ASIDE_COMMAND", home.aside.command())
            .allow(&["ana"]);
        home
    }

    /// Sets a variable for later launches. Nothing is inherited from the test's own environment.
    pub fn set(&self, name: &str, value: impl AsRef<OsStr>) -> &Self {
        lock(&self.environment).insert(name.to_owned(), value.as_ref().to_owned());
        self
    }

    pub fn unset(&self, name: &str) -> &Self {
        lock(&self.environment).remove(name);
        self
    }

    /// Each allowed user costs a warm worker, so name only those that the test needs.
    pub fn allow(&self, names: &[&str]) -> &Self {
        let ids = names.iter().map(|name| self.chat(name).id.to_string());
        self.set("ALLOWED_USER_IDS", ids.collect::<Vec<_>>().join(","))
    }

    pub fn work_in(&self, directory: impl Into<PathBuf>) -> &Self {
        *lock(&self.working_directory) = directory.into();
        self
    }

    /// A path in the test's folder, where `user` is `HOME`, `state` is `HOMETABS_HOME` and `work` the working directory.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// Writes a file at [`Self::path`].
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        paths::write(&self.path(relative), contents.as_ref(), 0o600);
        self
    }

    /// Writes a program at [`Self::path`].
    pub fn script(&self, relative: &str, source: &str) -> PathBuf {
        paths::write(&self.path(relative), source.as_bytes(), 0o755);
        self.path(relative)
    }

    pub fn chat(&self, name: &str) -> Chat {
        self.telegram.chat(name)
    }

    /// A whole errand that the model answers at once. Returns what the model was asked.
    pub async fn exchange(&self, chat: &Chat, question: &str, answer: &str) -> Asked {
        chat.says(question);
        let asked = self.model.is_asked(question).await;
        asked.answers(answer);
        chat.hears(answer).await;
        asked
    }

    /// A command with this home's environment and working directory, and its output piped.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(&*lock(&self.environment)).current_dir(&*lock(&self.working_directory));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        command
    }

    /// Runs one of our binaries to its end, such as a gateway that should refuse to start.
    pub async fn run(&self, binary: &str, arguments: &[&str]) -> Finished {
        let output = self.command(paths::binary(binary)).args(arguments).output();
        let output = within(&format!("{binary} to exit"), output).await.expect("the binary runs");
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Finished { status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Runs `hometabs ctl`.
    pub async fn ctl(&self, arguments: &[&str]) -> Finished {
        self.run("hometabs", &[&["ctl"], arguments].concat()).await
    }

    /// What `hometabs ctl status --json` prints.
    pub async fn status(&self) -> Value {
        let finished = self.ctl(&["status", "--json"]).await;
        serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("no status: {finished:?}"))
    }

    /// Starts the gateway and waits for its first poll.
    pub async fn launch(&self) {
        let earlier_calls = self.telegram.call_count();
        let gateway = self.spawn();
        tokio::select! {
            _ = self.telegram.call_after(earlier_calls, "the first poll", |call| call.is("getUpdates")) => {}
            () = gateway.has_exited() => panic!("the gateway exited before it polled"),
        }
    }

    /// Starts the gateway without waiting for anything.
    pub fn spawn(&self) -> Process {
        self.spawn_instead(self.command(paths::binary("hometabs-gateway")))
    }

    /// Starts a [`Self::command`] in the gateway's place.
    pub fn spawn_instead(&self, mut command: Command) -> Process {
        let mut gateway = lock(&self.gateway);
        assert!(gateway.is_none(), "a gateway is running already");
        let mut child = command.spawn().expect("the gateway starts");
        self.log.follow(child.stdout.take().expect("a piped output"));
        self.log.follow(child.stderr.take().expect("a piped output"));
        let process = Process::with_pid(child.id().expect("a child that nobody has waited for"));
        lock(&self.seen).insert(process.clone());
        gateway.insert((process, child)).0.clone()
    }

    pub fn gateway(&self) -> Process {
        lock(&self.gateway).as_ref().expect("a running gateway").0.clone()
    }

    /// Sends SIGTERM and waits for the exit.
    pub async fn terminate(&self) -> ExitStatus {
        self.end_with(Signal::SIGTERM).await
    }

    /// `kill -9`, of the gateway alone.
    pub async fn kill(&self) {
        self.end_with(Signal::SIGKILL).await;
    }

    pub async fn restart(&self) {
        self.terminate().await;
        self.launch().await;
    }

    /// Waits for the gateway to exit by itself.
    pub async fn exit_status(&self) -> ExitStatus {
        let (_, mut child) = lock(&self.gateway).take().expect("a running gateway");
        within("the gateway to exit", child.wait()).await.expect("our own child")
    }

    async fn end_with(&self, signal: Signal) -> ExitStatus {
        self.processes();
        self.gateway().signal(signal);
        self.exit_status().await
    }

    /// Every live process that this home started, however indirectly: the gateway and any orphans too.
    pub fn processes(&self) -> Vec<Process> {
        let mut seen = lock(&self.seen);
        let family = process::family(&seen, &self.root);
        *seen = family.iter().cloned().collect();
        family
    }

    pub fn processes_in(&self, role: Role) -> Vec<Process> {
        self.processes().into_iter().filter(|process| process.role == role).collect()
    }

    /// Waits until exactly `count` processes have this role.
    pub async fn has_processes(&self, role: Role, count: usize) -> Vec<Process> {
        let probe = async || Some(self.processes_in(role)).filter(|processes| processes.len() == count);
        eventually(&format!("{count} of {role:?}"), probe).await
    }

    pub async fn has_no_processes(&self) {
        eventually("every process to exit", async || self.processes().is_empty().then_some(())).await;
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        let processes = self.processes();
        // A process may start another as it is being killed.
        for _ in 0..2 {
            self.processes().iter().for_each(|process| process.signal(Signal::SIGKILL));
        }
        let mut faults = self.telegram.violations();
        let (log, bot_secret) = (self.log.text(), BOT_TOKEN.rsplit(':').next().unwrap_or(BOT_TOKEN));
        let leaks = [bot_secret, API_KEY, OAUTH_TOKEN].into_iter().filter(|secret| log.contains(secret));
        faults.extend(leaks.map(|secret| format!("the log holds the secret {secret}")));
        if std::thread::panicking() || !faults.is_empty() {
            eprintln!("--- log\n{}\n--- chats\n{}--- model", self.log.tail(150), self.telegram.transcript());
            for request in self.model.requests().iter().rev().take(10).rev() {
                eprintln!("{:.300} {:.300}", request.last_user_text(), format!("{:?}", request.tool_results()));
            }
            eprintln!("--- processes\n{processes:?}\n--- violations\n{}", faults.join("\n"));
            assert!(std::thread::panicking(), "{} violations, the first: {}", faults.len(), faults[0]);
        }
    }
}
