//! The tools that reach the chat and not the browser.

use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, Tool, object};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{error_result, steps::Steps};
use crate::user::User;

pub const ASK: &str = "ask";
const MAX_OPTIONS: usize = 10;
const MAX_QUESTION_CHARS: usize = 1500;

#[derive(Deserialize)]
struct Question {
    question: String,
    #[serde(default)]
    options: Vec<String>,
}

pub fn tools() -> [Tool; 1] {
    let string = json!({"type": "string"});
    let question = json!({"question": string, "options": {"type": "array", "items": string}});
    [Tool::new(
        ASK,
        "Asks the user a short question and waits. They tap one of the options or type. It approves nothing.",
        object(json!({"type": "object", "properties": question, "required": ["question"]})),
    )]
}

/// `None` if the tool is not one of these.
pub async fn call(request: &CallToolRequestParams, user: &User, steps: &Steps) -> Option<CallToolResult> {
    let arguments = || Value::Object(request.arguments.clone().unwrap_or_default());
    let answer = match &*request.name {
        ASK => {
            steps.begin("Asking you");
            ask(arguments(), user).await
        }
        _ => return None,
    };
    Some(answer.map_or_else(error_result, |text| CallToolResult::success(vec![ContentBlock::text(text)])))
}

async fn ask(arguments: Value, user: &User) -> Result<String, String> {
    let Question { question, options } =
        serde_json::from_value(arguments).map_err(|error| format!("Wrong arguments: {error}"))?;
    if !(1..=MAX_QUESTION_CHARS).contains(&question.trim().chars().count()) || options.len() > MAX_OPTIONS {
        return Err(format!("A question has 1 to {MAX_QUESTION_CHARS} characters, and at most {MAX_OPTIONS} options."));
    }
    let answer = user.question(question, options).await.ok_or("The question could not be sent to the user.")?;
    Ok(format!("The user answered: {answer}"))
}
