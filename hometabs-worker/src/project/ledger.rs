//! What an errand did in the project, for the end of its answer. Pure.

use std::collections::BTreeSet;

use hometabs_proto::text::{clip, one_line};

const MAX_LINES: usize = 15;
const MAX_CHARS: usize = 100;

#[derive(Default)]
pub struct Ledger {
    pub files: BTreeSet<String>,
    /// Each with what went wrong, if anything did.
    pub commands: Vec<(String, Option<String>)>,
    pub set_aside: Vec<String>,
}

impl Ledger {
    /// Markdown.
    pub fn summary(&self) -> String {
        let command = |(command, problem): &(String, Option<String>)| match problem {
            Some(problem) => format!("{}: {}", code(command), code(problem)),
            None => code(command),
        };
        let warning = "⚠️ Set aside, since they would run outside the sandbox";
        [
            section("Files edited", self.files.iter().map(|file| code(file)).collect()),
            section("Commands run", self.commands.iter().map(command).collect()),
            section(warning, self.set_aside.iter().map(|file| code(file)).collect()),
        ]
        .concat()
    }
}

fn section(heading: &str, mut lines: Vec<String>) -> String {
    if lines.len() > MAX_LINES {
        let more = lines.drain(MAX_LINES..).count();
        lines.push(format!("and {more} more: see /receipts"));
    }
    if lines.is_empty() { String::new() } else { format!("\n\n**{heading}**\n- {}", lines.join("\n- ")) }
}

/// One line, fenced by more backticks than it holds.
fn code(text: &str) -> String {
    let shown = clip(&one_line(text), MAX_CHARS);
    let fence = "`".repeat(shown.matches('`').count() + 1);
    format!("{fence} {shown} {fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_is_short_and_a_command_stays_code() {
        assert_eq!(Ledger::default().summary(), "");
        let mut commands = vec![("echo `id`\n\n# [a](b)".to_owned(), Some("Exit code 1".to_owned()))];
        commands.resize(20, ("ls".to_owned(), None));
        let summary = Ledger { commands, ..Ledger::default() }.summary();
        assert!(summary.starts_with("\n\n**Commands run**\n- ``` echo `id` # [a](b) ```: ` Exit code 1 `\n- ` ls `"));
        assert!(summary.ends_with("and 5 more: see /receipts"));
    }
}
