//! `/help`, `/commands`, and the form of one command.

use crate::intake::command::{self, COMMANDS, Row};

pub fn short() -> String {
    let rows = COMMANDS.iter().filter(|row| row.in_menu && row.name != "start");
    let lines: String = rows.map(|row| format!("\n/{} — {}", row.name, row.about)).collect();
    format!(
        "I run errands in the browser on your computer. Tell me what you need, such as “Open example.com and tell \
         me the heading”.\n{lines}"
    )
}

/// All commands, unless `name` is one.
pub fn full(name: &str) -> String {
    match command::find(name.trim_start_matches('/')) {
        Some(row) => usage(row.name, &format!("{}.", row.about)),
        None => COMMANDS.iter().map(|row| format!("{} — {}", form(row), row.about)).collect::<Vec<_>>().join("\n"),
    }
}

/// `lead`, and then the command's form and an example.
pub fn usage(name: &str, lead: &str) -> String {
    match command::find(name).filter(|row| !row.form.is_empty()) {
        Some(row) => format!("{lead}\n\nForm: {}\nExample: /{} {}", form(row), row.name, row.example),
        None => lead.to_owned(),
    }
}

fn form(row: &Row) -> String {
    format!("/{} {}", row.name, row.form).trim_end().to_owned()
}
