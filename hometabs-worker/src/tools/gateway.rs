//! The tools that the gateway offers and answers. It may want a card approved first.

use hometabs_proto::{
    card::{Outcome, Performed, Reply, ToolCall},
    worker::Offered,
};
use rmcp::model::{CallToolRequestParams, CallToolResult, Tool};
use serde_json::Value;

use crate::{
    gate::Gate,
    mcp::{self, error_result, text_result},
    user::User,
};

pub fn tool(offered: &Offered) -> Tool {
    mcp::tool(&offered.name, &offered.description, serde_json::from_str(&offered.properties).unwrap_or_default(), &[])
}

pub async fn call(request: CallToolRequestParams, user: &User, gate: &Gate) -> CallToolResult {
    let arguments = Value::Object(request.arguments.unwrap_or_default()).to_string();
    let has_read = gate.errand().has_read();
    let call = ToolCall { name: request.name.into_owned(), arguments, has_read, approval: None };
    let mut reply = user.call(call.clone(), None).await;
    if let Reply::Confirm(card) = reply {
        let permit = match gate.ask(*card, &[format!("{} {}", call.name, call.arguments)]).await {
            Ok((permit, _)) => permit,
            Err(stop) => return error_result(stop.to_string()),
        };
        reply = user.call(call, Some(&permit)).await;
        let result = if matches!(reply, Reply::Text(_)) { Performed::Done } else { Performed::NotDone };
        permit.finish(Outcome { result, detail: String::new(), screenshot: None });
    }
    // As in a prompt, this marks what is not the user's own words.
    if matches!(&reply, Reply::Text(text) if text.lines().any(|line| line.starts_with("> "))) {
        gate.errand().read_elsewhere();
    }
    match reply {
        Reply::Text(text) => text_result(text),
        Reply::Refused(why) => error_result(why),
        _ => error_result("Hometabs did not answer.".to_owned()),
    }
}
