//! The tools on the conversation's files.

use hometabs_proto::files::{Download, Transfer, Upload};
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, Tool, object};
use serde::Deserialize;
use serde_json::json;

use super::{Toolbox, error_result};
use crate::folder::Folder;

#[derive(Deserialize)]
struct Arguments {
    #[serde(default)]
    name: String,
}

pub fn tools() -> [Tool; 1] {
    let named = |more: serde_json::Value| object(json!({"type": "object", "properties": more}));
    let name = json!({"type": "string"});
    [Tool::new("send_file", "Sends the user one of the conversation's files.", named(json!({"name": name})))]
}

impl Toolbox {
    /// `None` if the tool is not one of these.
    pub(super) async fn call_on_files(&self, request: &CallToolRequestParams) -> Option<CallToolResult> {
        tools().iter().find(|tool| tool.name == request.name)?;
        let answer = async {
            let given: Arguments = serde_json::from_value(request.arguments.clone().unwrap_or_default().into())
                .map_err(|error| format!("Wrong arguments: {error}"))?;
            self.steps.begin("Sending a file");
            let Upload { name, bytes } = Folder::of(&self.folder).read(&given.name).await?;
            let sent = self.user.hand_file(Download { name, state: Transfer::Whole(bytes) }, true).await;
            sent.map(|_| "The user has it.".to_owned()).map_err(|why| format!("It was not sent: {why}."))
        };
        Some(answer.await.map_or_else(error_result, |text| CallToolResult::success(vec![ContentBlock::text(text)])))
    }
}
