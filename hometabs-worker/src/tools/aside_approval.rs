//! Aside's own tools act where we see nothing, so each call is shown to the user in full.

use hometabs_proto::card::{Card, Outcome, Performed};
use rmcp::model::{CallToolRequestParams, CallToolResult};
use tokio::sync::Mutex;

use super::aside::Aside;
use crate::{
    gate::{Gate, Stop, card, errand::Leave, policy::rule_tool},
    mcp::error_result,
    user::Permit,
};

/// `turn` makes calls that come side by side wait for each other's answer, which may be a grant or a denial.
pub async fn call(aside: &Aside, gate: &Gate, turn: &Mutex<()>, request: CallToolRequestParams) -> CallToolResult {
    let permit = match clear(gate, turn, &request).await {
        Ok(permit) => permit,
        Err(stop) => return error_result(stop.to_string()),
    };
    if request.name != "browser_profiles" {
        gate.errand().read_elsewhere();
    }
    let mut result = aside.call(request).await;
    gate.conceal_foreign(&mut result);
    if let Some(permit) = permit {
        // What it printed may hold anything, so it stays out of the chat.
        let (result, detail) = match result.is_error {
            Some(true) => (Performed::Unknown, "It ended with an error, perhaps part of the way through."),
            _ => (Performed::Done, ""),
        };
        permit.finish(Outcome { result, detail: detail.to_owned(), screenshot: None });
    }
    result
}

async fn clear(gate: &Gate, turn: &Mutex<()>, request: &CallToolRequestParams) -> Result<Option<Permit>, Stop> {
    let _turn = turn.lock().await;
    let card = card::of_tool(&request.name, &request.arguments.clone().unwrap_or_default());
    let identity = [format!("{} {:?}", request.name, card.code.as_deref().map(str::trim))];
    gate.check_not_denied(&identity)?;
    let Some(grant) = rule_tool(&request.name, &gate.errand(), gate.mode()) else { return Ok(None) };
    let (permit, leave) = gate.ask(Card { grant, ..card }, &identity).await?;
    gate.errand().code_allowed |= leave == Leave::Granted;
    Ok(Some(permit))
}
