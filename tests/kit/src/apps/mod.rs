//! Real web applications on loopback, each a fresh copy of what `scripts/install-browser-tools` has seeded.
//!
//! `tests/kit/apps` knows how to run each one, and says what it is seeded with.

mod chromium;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rusqlite::Connection;
use rusqlite::types::FromSql;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::ChildStdout;

pub use self::chromium::{offline_chromium, offline_headless_shell};
use crate::home::paths;
use crate::wait::within;

/// The account that each application has.
pub const USER: &str = "tester";
pub const EMAIL: &str = "tester@example.com";
pub const PASSWORD: &str = "correct-horse-7";

/// When dropped, its server ends and its state is removed.
pub struct App {
    address: String,
    state: PathBuf,
    /// It stops when its input closes, and so also when the test is killed.
    supervisor: Child,
}

impl App {
    /// Starts `gitea`, `shop`, `wiki` or `miniwob`. `None` means that it is not installed, and the test is skipped.
    pub async fn start(name: &str) -> Option<Self> {
        let tools = paths::repository().join(".tools");
        or_skip(name, tools.join("apps").join(name).join("ready").exists().then_some(()))?;
        let mut command = Command::new("python3");
        command.arg(paths::repository().join("tests/kit/apps")).arg("serve").arg(tools).arg(name);
        let mut supervisor = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("Python starts");
        let output = ChildStdout::from_std(supervisor.stdout.take().expect("a piped output"));
        let mut lines = BufReader::new(output.expect("a pipe that can be awaited")).lines();
        let mut next = async || {
            let line = within(&format!("{name} to start"), lines.next_line()).await;
            line.ok().flatten().unwrap_or_else(|| panic!("{name} did not start"))
        };
        Some(Self { address: next().await, state: next().await.into(), supervisor })
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.address)
    }

    /// The one value that `sql` selects from the application's own database.
    pub fn query<T: FromSql>(&self, sql: &str) -> T {
        Connection::open(self.state.join("app.sqlite"))
            .and_then(|database| database.query_row(sql, [], |row| row.get(0)))
            .unwrap_or_else(|error| panic!("{error}: {sql}"))
    }

    /// A file that the application has written.
    pub fn file(&self, relative: &str) -> Option<String> {
        std::fs::read_to_string(self.state.join(relative)).ok()
    }

    /// The contents of those whose names start with `prefix`.
    pub fn files(&self, prefix: &str) -> Vec<String> {
        let entries = self.state.read_dir().expect("the state's folder").flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| name.starts_with(prefix)).filter_map(|name| self.file(&name)).collect()
    }
}

impl Drop for App {
    /// Waiting closes the input first. Unawaited, the supervisor would hold the test's own output open after its end.
    fn drop(&mut self) {
        let _ = self.supervisor.wait();
    }
}

/// Passes on what a test needs. If it is missing the test says so and is skipped, except in CI, where it fails.
pub fn or_skip<T>(name: &str, needed: Option<T>) -> Option<T> {
    if needed.is_none() {
        let advice = format!("{name} is not installed (see scripts/install-test-tools)");
        assert!(!std::env::var("CI").is_ok_and(|ci| ci == "true"), "{advice}");
        // Unlike `eprintln!`, this is not captured, so it shows although the test passes.
        let _ = writeln!(std::io::stderr(), "SKIPPED {}: {advice}", std::thread::current().name().unwrap_or("a test"));
    }
    needed
}
