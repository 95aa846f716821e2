//! Makes a worker a project's: it may read the folder, and has a project host where an errand's has a browser.

use std::{
    fs, io,
    os::{fd::OwnedFd, unix::net::UnixStream},
    path::PathBuf,
    process::Stdio,
    time::Duration,
};

use hometabs_proto::{
    project_host::{Limits, Plan, ROLE},
    worker::Config,
};
use tokio::process::Command;

use super::{Children, browser::BrowserServer, group::Group, programs, socket};
use crate::{
    conversation::ConversationId,
    projects::{self, Project},
};

/// When its connection closes, it kills what the commands started.
const GRACE: Duration = Duration::from_secs(5);
/// Aside's daemon and its browser, and the port at which people open Chrome to debuggers.
const BROWSER_PORTS: [u16; 3] = [21420, 45103, 9222];

impl Children {
    /// The project's real folder. The error is worded for the chat.
    pub fn vet(&self, project: &Project) -> Result<PathBuf, String> {
        let settings = &*self.settings;
        let claude = programs::claude(settings).into_iter().flat_map(|it| it.needs.into_iter().chain([it.path]));
        let found = [programs::aside(settings), programs::chrome(settings), settings.claude_command.clone()];
        let search_path = programs::search_path(&settings.user_home);
        let programs = claude.chain(found.into_iter().flatten()).chain(std::env::split_paths(&search_path));
        let programs = programs.chain([self.worker_program.clone()]).filter(|path| path.is_absolute());
        project.vet(settings, &programs.collect::<Vec<_>>())
    }

    /// The error is worded for the chat.
    pub(super) fn start_project_host(&self, id: ConversationId, config: &mut Config) -> Result<BrowserServer, String> {
        let settings = &*self.settings;
        let folder = self.vet(projects::of(id, settings).ok_or(projects::UNLISTED)?)?;
        config.fence.iter_mut().for_each(|fence| fence.readable.push(folder.clone()));
        config.project = Some(folder.clone());
        // Nothing that is read in a project can reach a memory, a schedule or a browser.
        (config.skills, config.tools) = Default::default();
        let search_path = programs::search_path(&settings.user_home);
        let plan = Plan {
            folder,
            scratch: settings.home.scratch(id),
            user_home: settings.user_home.clone(),
            toolchains: projects::toolchains(settings, &search_path),
            environment: projects::environment(settings, &search_path),
            limits: settings.sandbox.then(|| Limits {
                private: projects::private(settings),
                closed_ports: BROWSER_PORTS.into_iter().chain(self.page_port).collect(),
                canary: settings.home.control_token(),
            }),
        };
        self.spawn_project_host(id, plan)
            .map_err(|error| format!("I can't start the process that runs commands: {error}."))
    }

    fn spawn_project_host(&self, id: ConversationId, plan: Plan) -> io::Result<BrowserServer> {
        fs::create_dir_all(&plan.scratch)?;
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = Command::new(&self.worker_program);
        command.arg(ROLE).env_clear().current_dir("/").stdin(OwnedFd::from(theirs)).stdout(Stdio::null());
        let group = Group::spawn(command, format!("project host {id}"), GRACE, &self.reapers)?;
        Ok(BrowserServer { group: Some(group), connection: socket::introduce(ours, plan)? })
    }
}
