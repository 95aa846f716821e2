//! Adds the hook to Claude Code's settings and takes it out again. The rest of the text stays as it is. Pure.

use anyhow::{Context, ensure};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstRootNode},
    json,
};

const EVENT: &str = "PreToolUse";
const TOOLS: &str = "Bash|Edit|Write|MultiEdit|NotebookEdit";
const MISSHAPEN: &str = "its \"hooks\" are not in the shape that Claude Code uses";

/// In place of an earlier one, if there is one.
pub fn with_hook(text: &str, command: &str, timeout_seconds: u32) -> anyhow::Result<String> {
    let root = parse(&without_hook(text)?)?;
    let hooks = root.object_value_or_create().and_then(|settings| settings.object_value_or_create("hooks"));
    let groups = hooks.and_then(|hooks| hooks.array_value_or_create(EVENT)).context(MISSHAPEN)?;
    let timeout = CstInputValue::Number(timeout_seconds.to_string());
    let status = "Waiting for your answer in Telegram, or with: hometabs hook answer";
    groups.append(json!({
        "matcher": TOOLS,
        "hooks": [{"type": "command", "command": command, "timeout": timeout, "statusMessage": status}]
    }));
    let text = root.to_string();
    // As Claude Code will read it: of two keys with one name, the last counts.
    let read: serde_json::Value = serde_json::from_str(&text)?;
    ensure!(read["disableAllHooks"] != true, "its \"disableAllHooks\" would keep the hook from running");
    ensure!(read["hooks"][EVENT].to_string().contains(status), "it has \"hooks\" or \"{EVENT}\" twice");
    Ok(text)
}

/// Also removes what held nothing but the hook.
pub fn without_hook(text: &str) -> anyhow::Result<String> {
    let root = parse(text)?;
    let hooks = root.object_value().and_then(|settings| settings.object_value("hooks"));
    let Some((groups, hooks)) = hooks.as_ref().and_then(|hooks| hooks.array_value(EVENT)).zip(hooks) else {
        return Ok(text.to_owned());
    };
    for group in groups.elements() {
        let Some(handlers) = group.as_object().and_then(|group| group.array_value("hooks")) else { continue };
        match handlers.elements().into_iter().partition::<Vec<_>, _>(is_ours) {
            (ours, others) if !ours.is_empty() && others.is_empty() => group.remove(),
            (ours, _) => ours.into_iter().for_each(CstNode::remove),
        }
    }
    if root.to_string() != text && groups.elements().is_empty() {
        remove(&hooks, EVENT);
        root.object_value().filter(|_| hooks.properties().is_empty()).inspect(|settings| remove(settings, "hooks"));
    }
    Ok(root.to_string())
}

fn remove(object: &CstObject, name: &str) {
    if let Some(property) = object.get(name) {
        property.remove();
    }
}

fn is_ours(handler: &CstNode) -> bool {
    let command = || handler.as_object()?.get("command")?.value()?.as_string_lit()?.decoded_value().ok();
    let words = command().and_then(|command| shlex::split(&command)).unwrap_or_default();
    matches!(&words[..], [program, hook, ..] if program.rsplit('/').next() == Some("hometabs") && hook == "hook")
}

fn parse(text: &str) -> anyhow::Result<CstRootNode> {
    // The parser forgives more than Claude Code does, which would ignore such a file and the hook with it.
    if !text.trim().is_empty() {
        serde_json::from_str::<serde_json::Map<_, _>>(text).context("it is not a valid JSON object")?;
    }
    Ok(CstRootNode::parse(text, &ParseOptions::default())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMMAND: &str = "'/My \"Apps\\/hometabs' hook --home /h";

    #[test]
    fn the_rest_of_the_file_keeps_its_text() {
        let theirs = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "not-hometabs hook"}]}"#;
        for text in [
            "{\n\t\"z\": 1.50,\n\t\"a\": \"\\u00e9\"\n}\n".to_owned(),
            format!("{{\n  \"hooks\": {{\n    \"PreToolUse\": [\n      {theirs}\n    ]\n  }},\n  \"a\": 1\n}}"),
            "{\r\n  \"hooks\": {\r\n    \"Stop\": []\r\n  }\r\n}".to_owned(),
        ] {
            let installed = with_hook(&text, COMMAND, 9).unwrap();
            let settings: serde_json::Value = serde_json::from_str(&installed).unwrap();
            assert_eq!(settings["hooks"][EVENT].as_array().unwrap().last().unwrap()["hooks"][0]["command"], COMMAND);
            assert_eq!(with_hook(&installed, COMMAND, 9).unwrap(), installed);
            assert_eq!(without_hook(&installed).unwrap(), text);
        }
        assert!(with_hook("", COMMAND, 9).unwrap().contains("\"timeout\": 9"));
    }

    #[test]
    fn a_file_that_is_not_understood_is_refused() {
        for text in ["{\"a\": 1,}", "[]", "{\"hooks\": []}", "{\"hooks\": {\"PreToolUse\": 1}}"] {
            assert!(with_hook(text, COMMAND, 9).is_err(), "{text}");
        }
        for (text, cause) in
            [(r#"{"disableAllHooks": true}"#, "disableAllHooks"), (r#"{"hooks": {}, "hooks": {}}"#, "twice")]
        {
            assert!(with_hook(text, COMMAND, 9).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
