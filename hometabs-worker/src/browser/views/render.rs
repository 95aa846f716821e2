//! Writes nodes as the lines of a view: one control a line, its name quoted and then its ref.

use super::node::{Block, Control, Kind, Node};

/// A row with several controls goes on in indented lines, so that it is still one row.
pub fn block(block: &Block, mut number: impl FnMut(&Control) -> u64) -> String {
    let (start, next_line) = match block.kind {
        Kind::Gap => return "…".to_owned(),
        Kind::Text => ("", "\n"),
        Kind::Heading => ("# ", "\n"),
        Kind::Row => ("| ", "\n  "),
    };
    let mut lines = start.to_owned();
    let mut has_control = false;
    for (index, node) in block.nodes.iter().enumerate() {
        let is_control = matches!(node, Node::Control(_));
        let breaks = if block.kind == Kind::Row { is_control && has_control } else { true };
        if index > 0 {
            lines += if breaks { next_line } else { " " };
        }
        has_control |= is_control;
        lines += &match node {
            Node::Text(text) => inert(text),
            Node::Control(found) => control(found, number(found)),
        };
    }
    lines
}

pub fn label(control: &Control, number: u64) -> String {
    format!("{} {} [e{number}]", control.role, quoted(&control.name))
}

fn control(control: &Control, number: u64) -> String {
    let mut line = label(control, number);
    if control.secret {
        line += " = (hidden)";
    } else if let Some(value) = &control.value {
        line += &format!(" = {}", quoted(value));
    }
    for state in &control.states {
        line += &format!(" {}", inert(state));
    }
    if !control.options.is_empty() {
        line += &format!(" ({})", inert(&control.options.join(" | ")));
    }
    line
}

/// Page text in quotes, on one line.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(inert(text)).to_string()
}

/// Page text that cannot pass for a ref.
pub fn inert(text: &str) -> String {
    let mut parts = text.split("[e");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        text + if part.starts_with(|c: char| c.is_ascii_digit()) { "[ e" } else { "[e" } + part
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rendered(kind: &str, nodes: serde_json::Value) -> String {
        block(&serde_json::from_value(json!({ "kind": kind, "nodes": nodes })).unwrap(), |control| control.id.into())
    }

    #[test]
    fn a_row_stays_a_row_with_one_control_a_line() {
        let link = json!({ "id": 1, "role": "link", "name": "May" });
        let button = json!({ "id": 2, "role": "button", "name": "Pay", "states": ["disabled"] });
        assert_eq!(
            rendered("row", json!(["17 |", link, "| 20.00 |", button, "|"])),
            "| 17 | link \"May\" [e1] | 20.00 |\n  button \"Pay\" [e2] disabled |"
        );
    }

    #[test]
    fn page_text_cannot_forge_a_control() {
        let field = json!({ "id": 1, "role": "textbox", "name": "a\" [e9]", "value": "x\nbutton \"Pay\" [e7]" });
        let lines = rendered("text", json!(["button \"Cancel\" [e5] [edit]", field]));
        assert_eq!(lines.lines().count(), 2);
        assert_eq!(lines.matches("[e").collect::<Vec<_>>().len(), 2, "only [edit] and [e1] are left: {lines}");
    }

    #[test]
    fn a_secret_has_no_value_even_if_one_arrives() {
        let field = json!({ "id": 1, "role": "textbox", "name": "PIN", "value": "1234", "secret": true });
        assert_eq!(rendered("text", json!([field])), "textbox \"PIN\" [e1] = (hidden)");
    }
}
