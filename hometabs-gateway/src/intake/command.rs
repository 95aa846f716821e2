//! The commands. To add one: a variant, a row in `COMMANDS`, and an arm in `daemon/commands.rs`.

use hometabs_proto::handover::PageRequest;
use teloxide::types::BotCommand;

use super::assistant::Order;
use crate::agenda::Sort;

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    Help,
    New,
    Stop,
    Status,
    Choose(Setting, String),
    Handover(PageRequest),
    Approval(String),
    Verbose(String),
    Receipts(String),
    Project(String),
    Projects,
    Monitor,
    Remind(String),
    CancelReminder(String),
    Timezone(String),
    Agenda(Sort),
    Assistant(Order, String),
    /// Every command, or the form of the one that is named.
    List(String),
    /// The command of this name lacks its argument.
    Incomplete(&'static str),
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Setting {
    Model,
    Effort,
}

#[derive(Debug, PartialEq)]
pub enum Parsed {
    Ours(Command),
    AnotherBots,
}

type Build = fn(String) -> Command;

pub struct Row {
    pub name: &'static str,
    pub about: &'static str,
    /// The argument: `<needed>` or `[optional]`.
    pub form: &'static str,
    pub example: &'static str,
    /// In Telegram's menu and in `/help`, which stay short. The rest are only in `/commands`.
    pub in_menu: bool,
    build: Build,
}

const fn row(name: &'static str, about: &'static str, build: Build) -> Row {
    Row { name, about, form: "", example: "", in_menu: false, build }
}

impl Row {
    const fn takes(self, form: &'static str, example: &'static str) -> Self {
        Self { form, example, ..self }
    }

    const fn in_menu(self) -> Self {
        Self { in_menu: true, ..self }
    }
}

pub const COMMANDS: &[Row] = &[
    row("stop", "Stop the errand and drop the queue", |_| Command::Stop).in_menu(),
    row("new", "Start a new conversation", |_| Command::New).in_menu(),
    row("status", "Show what I am doing", |_| Command::Status).in_menu(),
    row("screenshot", "Show the current page", |_| Command::Handover(PageRequest::Screenshot)).in_menu(),
    row("browser", "Work the page yourself", |address| Command::Handover(PageRequest::Browser { address }))
        .takes("[address]", "example.com")
        .in_menu(),
    row("receipts", "List or search what you approved", Command::Receipts).takes("[words]", "water").in_menu(),
    row("approval", "Show or change when I ask first", Command::Approval)
        .takes("[all|commits|off|telegram|terminal]", "all")
        .in_menu(),
    row("model", "Show or change the model", |name| Command::Choose(Setting::Model, name))
        .takes("[name]", "opus")
        .in_menu(),
    row("effort", "Show or change how hard it thinks", |level| Command::Choose(Setting::Effort, level))
        .takes("[level]", "high")
        .in_menu(),
    row("verbose", "Show less or more while I work", Command::Verbose).takes("[0|1|2]", "2"),
    row("remind", "Set a reminder", Command::Remind).takes("<when> <text>", "tomorrow 9am Call the dentist").in_menu(),
    row("reminders", "List the reminders", |_| Command::Agenda(Sort::Reminder)),
    row("cancelreminder", "Cancel a reminder", Command::CancelReminder).takes("<id>", "3"),
    row("schedules", "Pause, run or delete schedules", |_| Command::Agenda(Sort::Schedule)).in_menu(),
    row("watchers", "List the pages that I watch", |_| Command::Agenda(Sort::Watcher)),
    row("timezone", "Show or change the time zone", Command::Timezone).takes("[zone|auto]", "Europe/Berlin"),
    row("remember", "Keep a fact in mind for good", |fact| Command::Assistant(Order::Remember, fact))
        .takes("<fact>", "I prefer window seats"),
    row("memory", "List what I keep in mind", |rest| Command::Assistant(Order::Memory, rest)).in_menu(),
    row("forget", "Forget a fact from /memory", |numbers| Command::Assistant(Order::Forget, numbers)).takes("<n>", "2"),
    row("note", "Save a note", |text| Command::Assistant(Order::Note, text)).takes("<text>", "Gas meter: 4711"),
    row("notes", "List your notes", |words| Command::Assistant(Order::Notes, words)),
    row("search", "Search your notes", |words| Command::Assistant(Order::Notes, words)).takes("<words>", "gas meter"),
    row("clearnotes", "Delete all notes", |rest| Command::Assistant(Order::ClearNotes, rest)),
    row("usage", "Show what I have spent", |rest| Command::Assistant(Order::Usage, rest)).in_menu(),
    row("budget", "Show or change the caps on spending", |caps| Command::Assistant(Order::Budget, caps))
        .takes("[errand|day <dollars>|off]", "day 10"),
    row("retry", "Run the last request again", |rest| Command::Assistant(Order::Retry, rest)),
    row("continue", "Go on with the last request", |rest| Command::Assistant(Order::Continue, rest)),
    row("history", "List earlier requests, and run one", |rest| Command::Assistant(Order::History, rest)),
    row("agent", "Choose a persona", |name| Command::Assistant(Order::Agent, name)).takes("[name]", "researcher"),
    row("fast", "Turn fast mode on or off", |on| Command::Assistant(Order::Fast, on)).takes("[on|off]", "on"),
    row("timeout", "Show or change an errand's time limit", |time| Command::Assistant(Order::Timeout, time))
        .takes("[seconds]", "900"),
    row("projects", "List the folders that I can work in", |_| Command::Projects),
    row("project", "Show or change the project", Command::Project).takes("[folder|off]", "shop"),
    row("monitor", "Show the state of your services", |_| Command::Monitor),
    row("commands", "List every command", Command::List).takes("[command]", "model").in_menu(),
    row("help", "Show what I can do", |name| if name.is_empty() { Command::Help } else { Command::List(name) })
        .takes("[command]", "model")
        .in_menu(),
    row("start", "Say hello", |_| Command::Help).in_menu(),
];

pub fn menu() -> Vec<BotCommand> {
    COMMANDS.iter().filter(|row| row.in_menu).map(|row| BotCommand::new(row.name, row.about)).collect()
}

pub fn find(name: &str) -> Option<&'static Row> {
    COMMANDS.iter().find(|row| row.name.eq_ignore_ascii_case(name))
}

/// `None` for ordinary text, which may begin with a slash too, as a path does.
pub fn parse(text: &str, bot_name: &str) -> Option<Parsed> {
    let text = text.trim().strip_prefix('/')?;
    let (word, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let word = word.trim_end_matches(['.', ',', '!', '?']);
    let (name, bot) = word.split_once('@').unwrap_or((word, bot_name));
    if name.is_empty() || name.contains('/') {
        return None;
    }
    if !bot.eq_ignore_ascii_case(bot_name) {
        return Some(Parsed::AnotherBots);
    }
    Some(Parsed::Ours(match (find(name), argument.trim()) {
        (None, _) => Command::Unknown,
        (Some(row), "") if row.form.starts_with('<') => Command::Incomplete(row.name),
        (Some(row), argument) => (row.build)(argument.to_owned()),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_has_its_own_name_and_the_menu_stays_short() {
        for row in COMMANDS {
            assert_eq!(COMMANDS.iter().filter(|other| other.name == row.name).count(), 1, "{}", row.name);
        }
        assert!(menu().len() <= 16);
    }

    #[test]
    fn the_docs_have_every_command() {
        let docs = include_str!("../../../docs/commands.md");
        let is_listed = |name: &str| ["`", " "].iter().any(|end| docs.contains(&format!("`/{name}{end}")));
        let missing: Vec<_> = COMMANDS.iter().map(|row| row.name).filter(|name| !is_listed(name)).collect();
        assert!(missing.is_empty(), "docs/commands.md lacks {missing:?}");
    }

    #[test]
    fn reads_commands_as_people_type_them() {
        for stop in ["/stop", "/STOP", " /Stop@testbot ", "/stop!", "/stop\nplease", "/stop@TestBot now"] {
            assert_eq!(parse(stop, "TestBot"), Some(Parsed::Ours(Command::Stop)), "{stop}");
        }
        let opus = Command::Choose(Setting::Model, "Opus 5".to_owned());
        assert_eq!(parse("/Model\u{a0} Opus 5 ", "TestBot"), Some(Parsed::Ours(opus)));
        assert_eq!(parse("/clear", "TestBot"), Some(Parsed::Ours(Command::Unknown)));
        assert_eq!(parse("/stop@OtherBot", "TestBot"), Some(Parsed::AnotherBots));
        for text in ["stop", "/", "/ stop", "/etc/hosts is what?", "please /stop"] {
            assert_eq!(parse(text, "TestBot"), None, "{text}");
        }
    }
}
