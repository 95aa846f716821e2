//! The `watch` tool, which reads the page here before the gateway hears of it.

use hometabs_proto::watch::{Sighting, Watch};
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock};
use url::Url;

use super::{Toolbox, gateway};
use crate::{gate::site::Site, mcp::error_result, watching};

impl Toolbox {
    pub(super) async fn watch(&self, mut request: CallToolRequestParams) -> CallToolResult {
        let arguments = request.arguments.get_or_insert_default();
        let tried = async {
            let mut watch = watching::given(arguments.clone())?;
            let sighting = self.try_out(&mut watch).await?;
            watching::accept(&watch, sighting, arguments)
        };
        match tried.await {
            Ok(reading) => {
                let mut result = gateway::call(request, &self.user, &self.gate).await;
                result.content.push(ContentBlock::text(reading));
                result
            }
            Err(problem) => error_result(problem),
        }
    }

    /// With no more leave than its checks will have. They keep the errand's grant only for steps on its own site.
    async fn try_out(&self, watch: &mut Watch) -> Result<Sighting, String> {
        let site = Site::of(&Url::parse(&watch.url).map_err(|error| error.to_string())?);
        let granted = std::mem::take(&mut self.gate.errand().browsing);
        watch.browses = granted.contains(&site) && !watch.steps.is_empty();
        self.gate.errand().browsing.extend(watch.browses.then_some(site));
        let sighting = self.observe(watch, true).await;
        self.gate.errand().browsing.extend(granted);
        if watch.steps.iter().any(|step| self.gate.without_secrets(&step.text) != step.text) {
            return Err("A watcher keeps no secret. Sign in first, and leave those steps out.".to_owned());
        }
        sighting
    }

    /// All that the worker of a check does.
    pub async fn check(&self, mut watch: Watch) -> Sighting {
        let _reading = self.gate.only_read();
        self.gate.errand().begin_check(&watch);
        self.observe(&mut watch, false).await.unwrap_or_else(Sighting::unreadable)
    }

    async fn observe(&self, watch: &mut Watch, trial: bool) -> Result<Sighting, String> {
        let connection = self.connection().await.as_ref();
        let connection = connection.map_err(|why| format!("The browser is not available: {why}"))?;
        Ok(connection.watched(connection.browser.observe(watch, trial)).await)
    }
}
