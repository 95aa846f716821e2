//! Everything that the model can do. No other path leads from it to a browser.

mod aside;
mod aside_approval;
mod chat;
mod downloads;
mod files;
mod gateway;
mod screenshots;
mod self_check;
mod server;
mod steps;
mod user_commands;
mod watch;

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use hometabs_proto::worker::{BrowserKind, Config, Failure, Offered};
use rmcp::model::{CallToolRequestParams, CallToolResult, Tool};
use tokio::sync::{Mutex, Notify, OnceCell};

use self::{aside::Aside, screenshots::Screenshots, steps::Steps};
pub use self::{self_check::self_check, server::ToolServer};
use crate::{
    browser::{self, Browser},
    errand::Corrections,
    gate::Gate,
    link::{self, Reporter},
    mcp::{error_result, text_result},
    project::{self, Project},
    user::User,
};

pub struct Toolbox {
    kind: Result<BrowserKind, String>,
    folder: PathBuf,
    /// The worker ends with its errand.
    is_job: bool,
    offered: Vec<Offered>,
    pub user: User,
    connection: OnceCell<Result<Connection, String>>,
    list_changed: Arc<Notify>,
    found_closed: AtomicBool,
    code_turn: Mutex<()>,
    unread_pdfs: tokio::sync::watch::Sender<Vec<String>>,
    pub gate: Gate,
    /// In place of the browser.
    pub project: Option<Project>,
    pub steps: Steps,
    pub screenshots: Screenshots,
    pub corrections: Corrections,
}

struct Connection {
    browser: Browser,
    /// Its own tools are offered beside ours.
    aside: Option<Aside>,
}

impl Connection {
    /// Every use of the browser goes through here, so that an Aside that freezes meanwhile is found out.
    async fn watched<T>(&self, work: impl Future<Output = T>) -> T {
        match &self.aside {
            Some(aside) => aside.watched(work).await,
            None => work.await,
        }
    }
}

impl Toolbox {
    pub fn new(config: &Config, reporter: Reporter, user: User) -> Self {
        Self {
            kind: config.browser.clone(),
            folder: config.folder.clone(),
            is_job: config.job.is_some(),
            offered: config.tools.clone(),
            code_turn: Mutex::default(),
            unread_pdfs: Default::default(),
            gate: Gate::new(user.clone()),
            project: config.project.clone().map(|folder| Project::new(folder, user.clone())),
            corrections: user.corrections.clone(),
            user,
            connection: OnceCell::new(),
            list_changed: Arc::default(),
            found_closed: AtomicBool::new(false),
            steps: Steps::new(reporter),
            screenshots: Screenshots::default(),
        }
    }

    /// Connects at first use, so that the browser server and the CLI start side by side.
    async fn connection(&self) -> &Result<Connection, String> {
        let connect = async || {
            let kind = self.kind.clone()?;
            let stream = link::inherited_socket(std::io::stdout()).map_err(|error| error.to_string())?;
            Ok(match kind {
                BrowserKind::Chrome => {
                    Connection { browser: Browser::chrome(stream, &self.folder, self.gate.clone()), aside: None }
                }
                BrowserKind::Aside => {
                    let aside = Aside::connect(stream, self.list_changed.clone()).await?;
                    Connection {
                        browser: Browser::aside(aside.peer(), &self.folder, self.gate.clone()),
                        aside: Some(aside),
                    }
                }
            })
        };
        self.connection.get_or_init(connect).await
    }

    /// Why there is no browser, if there is none.
    pub async fn problem(&self) -> Option<String> {
        self.connection().await.as_ref().err().filter(|_| self.project.is_none()).cloned()
    }

    /// Returns when a browser server that was working has crashed, frozen or stopped making sense.
    pub async fn lost(&self) {
        match self.connection().await {
            Ok(Connection { aside: Some(aside), .. }) => aside.lost().await,
            Ok(Connection { browser, .. }) => browser.lost().await,
            Err(_) => std::future::pending().await,
        }
    }

    /// Whether the last call found the browser's app closed. Asking forgets it.
    pub fn take_found_closed(&self) -> bool {
        self.found_closed.swap(false, Ordering::Relaxed)
    }

    /// No approval or grant outlives its errand, here or in the Chrome host.
    pub async fn end_errand(&self) {
        if let Some(project) = &self.project {
            return project.end_errand().await;
        }
        self.gate.close_open();
        self.finish_downloads().await;
        let host_remembers = {
            let errand = self.gate.errand();
            !errand.browsing.is_empty() || !errand.denied.is_empty()
        };
        if host_remembers && let Ok(Connection { browser, .. }) = self.connection().await {
            browser.end_errand().await;
        }
    }

    pub fn barred(&self) -> Option<Failure> {
        self.user.barred()
    }

    pub async fn list_changed(&self) {
        self.list_changed.notified().await;
    }

    async fn list(&self) -> Vec<Tool> {
        let mut tools = vec![chat::tool()];
        if self.project.is_some() {
            return [tools, project::tools().into()].concat();
        }
        tools.extend(files::tools());
        tools.extend(self.offered.iter().map(gateway::tool));
        let Ok(Connection { aside, .. }) = self.connection().await else { return tools };
        tools.extend(browser::tools());
        if let Some(aside) = aside {
            let mut its_own = aside.tools().await;
            its_own.retain(|tool| tools.iter().all(|ours| ours.name != tool.name));
            tools.extend(its_own);
        }
        tools
    }

    async fn call(&self, request: CallToolRequestParams) -> CallToolResult {
        if request.name == chat::ASK {
            self.gate.end_review();
            self.steps.begin("Asking you");
            return chat::ask(request.arguments.unwrap_or_default(), &self.user)
                .await
                .map_or_else(error_result, text_result);
        }
        if let Some(project) = &self.project {
            return project.call(request, |what| self.steps.begin(what)).await;
        }
        if let Some(result) = self.call_on_files(&request).await {
            return result;
        }
        if let Some(offered) = self.offered.iter().find(|offered| offered.name == request.name) {
            self.steps.begin(&offered.doing);
            if offered.name == hometabs_proto::watch::TOOL {
                return self.watch(request).await;
            }
            return gateway::call(request, &self.user, &self.gate).await;
        }
        let result = match self.connection().await {
            Ok(Connection { aside: Some(aside), .. }) if !browser::has_tool(&request.name) => {
                self.steps.begin(&aside::describe(&request));
                aside_approval::call(aside, &self.gate, &self.code_turn, request).await
            }
            Ok(connection) => {
                self.steps.count();
                let on_step = |what: String| self.steps.describe(&self.gate.conceal(&what));
                let call = connection.browser.call(&request.name, request.arguments.unwrap_or_default(), &on_step);
                connection.watched(call).await
            }
            Err(problem) => error_result(format!("The browser is not available: {problem}")),
        };
        self.found_closed.store(aside::says_closed(&result), Ordering::Relaxed);
        self.screenshots.collect(&result);
        result
    }
}
