//! Starts a peer's MCP server, which launches the Chromium that it is given, and calls its tools.

use std::path::Path;
use std::process::Stdio;

use hometabs_testkit::home::paths;
use hometabs_testkit::wait::within;
use hometabs_testkit::{Process, Value};
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use tokio::process::{Child, Command};

use super::Contender;
use super::scripts::Tools;

const PLAYWRIGHT: &str = "--headless --isolated --no-webmcp --snapshot-mode none --codegen none --timeout-settle 0 \
    --viewport-size 1280x900 --executable-path";
const DEVTOOLS: &str = "--headless --isolated --no-usage-statistics --no-performance-crux --no-page-id-routing \
    --no-source-maps --no-category-performance --no-category-memory --no-category-network --no-category-emulation \
    --viewport 1280x900 --executablePath";

pub struct Server {
    client: RunningService<RoleClient, ()>,
    child: Child,
}

impl Server {
    pub async fn start(contender: Contender, chromium: &Path, folder: &Path) -> Self {
        let (program, options, no_sandbox) = match contender {
            Contender::Playwright => ("playwright-mcp", PLAYWRIGHT, "--no-sandbox"),
            _ => ("chrome-devtools-mcp", DEVTOOLS, "--chromeArg=--no-sandbox"),
        };
        let program = paths::repository().join(".tools/browser-peers/node_modules/.bin").join(program);
        let mut command = Command::new(program);
        command.args(options.split(' ')).arg(chromium).args(nix::unistd::geteuid().is_root().then_some(no_sandbox));
        command.env("CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS", "1").env("CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS", "1");
        command.current_dir(folder).env("TMPDIR", folder).env("XDG_CACHE_HOME", folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().expect("the peers, which scripts/install-browser-peers installs");
        let pipes = child.stdout.take().zip(child.stdin.take()).expect("piped");
        Self { client: within("the peer to start", ().serve(pipes)).await.expect("an MCP server"), child }
    }

    /// Of the server alone, without its Chromium.
    pub fn memory(&self) -> u64 {
        Process::with_pid(self.child.id().expect("a running server")).memory()
    }

    /// Closing its input makes it close its browser.
    pub async fn stop(mut self) {
        self.client.cancel().await.expect("the connection closes");
        within("the peer to exit", self.child.wait()).await.expect("our own child");
    }
}

impl Tools for Server {
    async fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        super::meter::text_of(within(tool, self.client.call_tool(request)).await.map_err(|error| error.to_string())?)
    }
}
