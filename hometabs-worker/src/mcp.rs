//! The shapes of MCP that every tool needs: its description, its arguments and its result.

use hometabs_proto::text::clip;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool, object};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> Tool {
    Tool::new(name.to_owned(), description.to_owned(), object(schema(properties, required)))
}

pub fn schema(properties: Value, required: &[&str]) -> Value {
    match required {
        [] => json!({"type": "object", "properties": properties}),
        _ => json!({"type": "object", "properties": properties, "required": required}),
    }
}

/// The error is worded for the model.
pub fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, String> {
    serde_json::from_value(arguments.into())
        .map_err(|error| format!("Wrong arguments: {}", clip(&error.to_string(), 200)))
}

pub fn text_result(text: String) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

pub fn error_result(text: String) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(text)])
}
