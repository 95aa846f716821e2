//! `hometabs doctor`. Its output is meant to be pasted into a bug report, so it names no secret and no person.

mod agent;
mod machine;
mod report;

use std::process::ExitCode;

use hometabs_gateway::{
    diagnostics,
    settings::{Settings, Sources},
};

use self::report::{Check, Report};

/// Check every part, and say how to fix what fails.
///
/// It is safe beside a running gateway. It asks the model for one word, and opens a page of its own in the browser.
/// It exits with 1 if a check fails.
#[derive(clap::Args)]
pub struct Doctor {
    /// Print JSON instead of a line for each check.
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut report = Report::new(self.json);
        report.add("system", machine::system());
        match Sources::load() {
            Ok(sources) => examine(&sources, &mut report),
            Err(error) => report.add("settings", Check::failed(error, "Mend that, and run this again")),
        }
        report.finish()
    }
}

fn examine(sources: &Sources, report: &mut Report) {
    let (settings, problems) = Settings::draft(sources);
    report.follow(&settings);
    for problem in &problems {
        report.add("settings", Check::explained(problem, "Run `hometabs setup`"));
    }
    for warning in &settings.warnings {
        report.add("settings", Check::warning(warning, "Take it out to quiet this"));
    }
    if problems.is_empty() {
        report.add("settings", Check::ok(describe(&settings)));
    }
    // A bad value has a default in its place, and a secret must not go to an address that was not meant.
    let is_bad = |prefixes: &[&str]| problems.iter().any(|it| prefixes.iter().any(|prefix| it.starts_with(prefix)));
    let telegram = match is_bad(&["TELEGRAM_BOT_TOKEN", "TELEGRAM_API_URL"]) {
        true => Check::skipped("its settings are wrong"),
        false => diagnostics::bot_name(&settings).map_or_else(
            |error| Check::explained(&error.to_string(), ""),
            |bot| Check::ok(format!("the bot is @{bot}")),
        ),
    };
    report.add("telegram", telegram);
    if is_bad(&["HOMETABS_HOME"]) {
        return;
    }
    let cli = agent::cli(&settings);
    let may_ask = !cli.has_failed() && !is_bad(&["ANTHROPIC_", "CLAUDE_"]);
    report.add("cli", cli);
    let checks = if may_ask { agent::turn(sources) } else { [(); 3].map(|()| Check::skipped("mend the above first")) };
    ["sandbox", "lockdown", "model"].into_iter().zip(checks).for_each(|(name, check)| report.add(name, check));
    report.add("browser", agent::browser(sources));
    report.add("database", machine::database(&settings));
    report.add("files", machine::files(&settings));
    report.add("gateway", machine::gateway());
    report.add("service", machine::service(sources));
    report.add("sleep", machine::sleep());
}

fn describe(settings: &Settings) -> String {
    let files: String = settings.files.iter().map(|file| format!(", {}", file.display())).collect();
    format!(
        "allowed users: {}, groups: {}; {}; from the environment{files}",
        settings.allowed_users.len(),
        settings.allowed_groups.len(),
        settings.credential_mode()
    )
}
