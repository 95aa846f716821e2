//! The tools as the model sees them. Every word here is paid for on each request.

use std::sync::LazyLock;

use rmcp::model::Tool;
use serde_json::json;

use super::steps::step::{MAX_STEPS, VERBS};
use crate::mcp::{schema, tool};

/// How to use the tools well.
pub const INSTRUCTIONS: &str = include_str!("instructions.md");

const ACT: &str = "Do steps in order and get what changed. Stops at the first step that fails or leaves the page, \
unless the next is open or a wait for words on the new page. \
ref is a ref (e12) or the exact name of one control (Name@2 for the second of several). What text means, by step:
type: the value, replacing the field's; dates as YYYY-MM-DD. Without ref, typed at the caret.
select: the option's label, in any kind of dropdown (a|b for several).
press: keys, such as Enter, Shift+Tab or \"ArrowDown Enter\".
click, hover: optionally x,y within ref, or without ref in the screenshot.
scroll: up, down, top or bottom (the default, which loads more); ref picks the box.
open: a web address.
wait: words to wait for, or seconds; with none, the next change.
accept, dismiss: answer a confirm or prompt dialog; a prompt's reply.
upload: file names (a|b); ref is the file field, or the control that asks for a file.
save_pdf: optionally a name. The user gets the page as a PDF.
drag: the ref to drop on, dx,dy, or \"x,y to x,y to …\".";

pub fn tools() -> Vec<Tool> {
    let text = json!({ "type": "string" });
    let step = json!({ "do": { "type": "string", "enum": VERBS }, "ref": text, "text": text });
    let steps = json!({ "type": "array", "maxItems": MAX_STEPS, "items": schema(step, &["do"]) });
    let intent =
        json!({ "type": "string", "description": "If a step pays, sends, deletes or cannot be undone: what it does." });
    let find =
        json!({ "type": "string", "description": "Answer with only the parts that have these words; a|b for either." });
    let article = json!({ "type": "boolean" });
    let look = json!({
        "find": { "type": "string", "description": "Words to look for; a|b for either." },
        "page": { "type": "integer", "minimum": 1 },
        "ref": { "type": "string", "description": "A frame, to read it alone." },
        "article": article,
    });
    let tabs =
        json!({ "do": { "type": "string", "enum": ["list", "switch", "close", "new"] }, "tab": text, "url": text });
    vec![
        tool(
            "open",
            "Open a web address in the current tab and get the page's view.",
            json!({ "url": text, "find": find, "article": article }),
            &["url"],
        ),
        tool(
            "look",
            "The current view, in pages if long, or with find the parts of the whole page that match.",
            look,
            &[],
        ),
        tool("act", ACT, json!({ "steps": steps, "intent": intent, "find": find }), &["steps"]),
        tool("screenshot", "A picture of the window. The user gets it too.", json!({}), &[]),
        tool(
            "enter_code",
            "Ask the user for a one-time code and type it into the field (the first, if each digit has one). You never see it.",
            json!({ "ref": text }),
            &["ref"],
        ),
        tool(
            "hand_over",
            "Give the page to the user, as for a CAPTCHA or a seat map, and get the view when they are done. reason tells \
             them what to do. With elsewhere (approve in an app), it only waits for them or for the page.",
            json!({ "reason": text, "elsewhere": { "type": "boolean" } }),
            &["reason"],
        ),
        tool("tabs", "List your tabs, switch to or close one (t2), or open url in a new one.", tabs, &[]),
    ]
}

pub fn has_tool(name: &str) -> bool {
    static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(tools);
    TOOLS.iter().any(|tool| tool.name == name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_is_under_6_kb() {
        let tools = super::tools();
        assert_eq!(tools.len(), 7);
        assert!(serde_json::to_string(&tools).unwrap().len() < 6000);
    }
}
