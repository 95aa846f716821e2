//! Between a project's worker and its project host, the process that runs commands and writes files for it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{card::Performed, worker::Secret};

/// The argument that makes the worker's program a project host.
pub const ROLE: &str = "project-host";

/// The first frame. The gateway writes it before it hands the connection to the worker.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The project, with its links resolved.
    pub folder: PathBuf,
    /// The commands' `HOME`, for their caches and temporary files.
    pub scratch: PathBuf,
    pub user_home: PathBuf,
    /// What commands may read and run, beside the system.
    pub toolchains: Vec<PathBuf>,
    pub environment: Vec<(String, Secret)>,
    /// `None` only with `HOMETABS_SANDBOX=off`.
    pub limits: Option<Limits>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Unreadable, even inside a folder that is readable.
    pub private: Vec<PathBuf>,
    pub closed_ports: Vec<u16>,
    /// A file that exists and that a command must fail to open.
    pub canary: PathBuf,
}

/// Answered by the [`Report`] of the same number, unless a `Finish` overtakes it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub number: u32,
    pub task: Task,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Task {
    Run {
        command: String,
        seconds: u32,
    },
    /// Done only if the file still holds `old`. `path` is relative to the project.
    Write {
        path: PathBuf,
        old: Option<String>,
        new: String,
    },
    /// Kills all that the errand's commands started.
    Finish,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub number: u32,
    pub result: Performed,
    /// What went wrong, in a few words.
    pub problem: Option<String>,
    pub output: String,
    /// Files that would have run outside the sandbox, by the names that they have now.
    pub set_aside: Vec<String>,
}
