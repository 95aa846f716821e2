//! The model's tools that the gateway answers. To add one: a row in `TOOLS`, and the method that it names.
//!
//! A tool's writes and messages are committed before the model hears its answer.

use hometabs_proto::{
    card::{Reply, ToolCall},
    worker::{Offered, ToWorker},
};
use serde_json::Value;

use super::{Daemon, effects::Act, logged};
use crate::{conversation::ConversationId, wording};

struct Tool {
    name: &'static str,
    /// The status message's words.
    doing: &'static str,
    description: &'static str,
    /// The `properties` of its JSON schema.
    properties: &'static str,
    run: fn(&mut Daemon, &Call) -> Answer,
}

const TOOLS: &[Tool] = &[
    // Every byte here is paid for on each request to the model.
    Tool {
        name: "receipts",
        doing: "Looking at the receipts",
        description: "Lists the latest actions that the user approved, with their outcomes. words narrows the list.",
        properties: r#"{"words":{"type":"string"}}"#,
        run: Daemon::receipts_tool,
    },
    Tool {
        name: "remind",
        doing: "Setting a reminder",
        description: "Sends the user text once. when: 90m, or 2027-03-14 09:00 in their zone.",
        properties: r#"{"when":{"type":"string"},"text":{"type":"string"}}"#,
        run: Daemon::remind_tool,
    },
    Tool {
        name: "schedule",
        doing: "Setting up a schedule",
        description: "Runs task later as a new errand that knows nothing of this chat, so say it all. when: five cron \
                      fields in the user's zone, or one time. sites: hosts where it may sign in and browse unasked.",
        properties: r#"{"when":{"type":"string"},"task":{"type":"string"},"sites":{"type":"array","items":{"type":"string"}}}"#,
        run: Daemon::schedule_tool,
    },
    Tool {
        name: hometabs_proto::watch::TOOL,
        doing: "Setting up a watcher",
        description: "Checks a page without you, and tells the user when a condition is met. Look at it first. It opens \
                      url, does steps (as in act, by name, only such as need no approval) and reads the text between \
                      the unchanging words from and to. until: the words in value (a|b) appear or disappear, the first \
                      number is below or above value, or the text changes. Optional: to, steps, minutes (30), ends \
                      (30d), then (the errand to offer).",
        properties: r#"{"url":{"type":"string"},"steps":{"type":"array","items":{"type":"object"}},"from":{"type":"string"},"to":{"type":"string"},"until":{"enum":["appears","disappears","below","above","changes"]},"value":{"type":"string"},"minutes":{"type":"integer"},"ends":{"type":"string"},"then":{"type":"string"}}"#,
        run: Daemon::watch_tool,
    },
    Tool {
        name: "agenda",
        doing: "Looking at the agenda",
        description: "Lists reminders, schedules and watchers, changes one by id, or sets the time zone.",
        properties: r#"{"do":{"enum":["list","delete","pause","resume","timezone"]},"id":{"type":"integer"},"zone":{"type":"string"}}"#,
        run: Daemon::agenda_tool,
    },
    Tool {
        name: "memory",
        doing: "Changing my memory",
        description: "Remembers a short fact for all later conversations, when the user asks, or forgets one by number.",
        properties: r#"{"remember":{"type":"string"},"forget":{"type":"integer"}}"#,
        run: Daemon::memory_tool,
    },
    Tool {
        name: "notes",
        doing: "Using your notes",
        description: "Adds a note for the user, or lists the latest. words narrows the list.",
        properties: r#"{"add":{"type":"string"},"words":{"type":"string"}}"#,
        run: Daemon::notes_tool,
    },
    Tool {
        name: "command",
        doing: "Running a command",
        description: "Runs a command that the user asks for in words: /usage, /budget errand|day DOLLARS, /agent \
                      [PERSONA], /fast on|off, /timeout SECONDS, /verbose 0|1|2, /history, /notes [WORDS], /clearnotes.",
        properties: r#"{"line":{"type":"string"}}"#,
        run: Daemon::command_tool,
    },
];

/// `Text`, `Refused`, or `Confirm` with a card, after whose approval the same call comes again.
pub type Answer = rusqlite::Result<Reply>;

pub struct Call {
    pub id: ConversationId,
    /// Who asked for the errand.
    pub sender: i64,
    /// Unchecked, but for the secrets that have been taken out.
    pub arguments: Value,
    /// The model has read something other than the user's own words, and may have been misled.
    pub has_read: bool,
    /// The user has approved the card with which this call was answered before.
    pub approved: bool,
}

impl Call {
    /// Empty if it is missing.
    pub fn text(&self, name: &str) -> &str {
        self.arguments[name].as_str().unwrap_or_default().trim()
    }
}

pub fn offered() -> Vec<Offered> {
    let offer = |tool: &Tool| Offered {
        name: tool.name.to_owned(),
        doing: tool.doing.to_owned(),
        description: tool.description.to_owned(),
        properties: tool.properties.to_owned(),
    };
    TOOLS.iter().map(offer).collect()
}

impl Daemon {
    pub(super) fn on_tool(&mut self, id: ConversationId, number: u32, call: ToolCall) {
        let reply = match (TOOLS.iter().find(|tool| tool.name == call.name), self.scheduler.errand(id)) {
            (Some(tool), Some(errand)) if id.project.is_none() => {
                let call = Call {
                    id,
                    sender: errand.request.sender,
                    arguments: serde_json::from_str(&self.settings.scrubber.scrub(call.arguments)).unwrap_or_default(),
                    has_read: call.has_read,
                    approved: call.approval.is_some_and(|number| errand.has_released(number)),
                };
                tracing::debug!(chat = %id, call.sender, call.has_read, call.approved, "tool {}", tool.name);
                self.stage();
                logged((tool.run)(self, &call)).unwrap_or_else(|| Reply::Refused(wording::UNREADABLE.to_owned()))
            }
            _ => Reply::Refused("That tool is not available now.".to_owned()),
        };
        self.round.acts.push(Act::Tell(id, ToWorker::Reply { number, reply }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_schema_is_json() {
        for tool in TOOLS {
            assert!(serde_json::from_str::<Value>(tool.properties).is_ok_and(|it| it.is_object()), "{}", tool.name);
        }
    }
}
