//! The MCP face of the toolbox, with what the CLI needs in order to pass results on whole.

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ServerCapabilities,
        ServerConfig,
    },
    service::RequestContext,
};

use super::Toolbox;
use crate::mcp::error_result;

/// Past 50,000 characters the CLI otherwise moves a result to a file, which the model has no tool to read.
const INLINE_LIMIT: (&str, u32) = ("anthropic/maxResultSizeChars", 500_000);

pub struct ToolServer(pub Arc<Toolbox>);

impl ServerHandler for ToolServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut tools = self.0.list().await;
        for tool in &mut tools {
            tool.meta.get_or_insert_default().insert(INLINE_LIMIT.0.to_owned(), INLINE_LIMIT.1.into());
            tool.output_schema = None;
        }
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = context.ct.run_until_cancelled(self.0.call(request)).await;
        let mut result = call.unwrap_or_else(|| error_result("Cancelled.".to_owned()));
        self.0.gate.conceal_result(&mut result);
        if !result.content.is_empty() {
            // The CLI would show this in place of the text.
            result.structured_content = None;
        }
        Ok(result.into())
    }
}
