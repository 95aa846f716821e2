//! The checks of what runs an errand: the CLI, the sandbox, the model and the browser.

use hometabs_gateway::{
    diagnostics::{self, Part, Trouble, Turn},
    settings::{Settings, Sources},
};
use hometabs_proto::worker::BrowserKind;
use hometabs_worker::{TESTED_VERSION, self_check};

use super::report::Check;

const REPORT_IT: &str = "Try again. If it stays so, send this whole output with a bug report";

pub fn cli(settings: &Settings) -> Check {
    let path = match diagnostics::claude(settings) {
        Ok(program) => program.path,
        Err(problem) => return Check::explained(&problem, "Run `hometabs install-claude`"),
    };
    match diagnostics::version(&path, settings) {
        Ok(version) => Check::ok(format!("{version} at {}; tested with {TESTED_VERSION}", path.display())),
        Err(error) => {
            Check::failed(format!("{} does not run: {error:#}", path.display()), "Reinstall it, or set CLAUDE_COMMAND")
        }
    }
}

/// The sandbox, the CLI's lockdown and the model, all from one turn.
pub fn turn(sources: &Sources) -> [Check; 3] {
    let settings = Settings::draft(sources).0;
    let attempt = |browser| diagnostics::model_turn(Settings::draft(sources).0, browser);
    let turn = match attempt(diagnostics::browser(&settings).0) {
        // The browser has a check of its own, and Chrome starts only when it is used.
        Ok(Turn { answer: Err(Trouble { part: Part::Browser, .. }), .. }) => attempt(BrowserKind::Chrome),
        turn => turn,
    };
    let unreached = || Check::skipped("the turn did not get that far");
    let turn = match turn {
        Ok(turn) => turn,
        Err(error) => return [unreached(), unreached(), Check::failed(format!("{error:#}"), "Check HOMETABS_HOME")],
    };
    let sandbox = match (settings.sandbox, turn.started) {
        (false, _) => Check::warning("it is off", "Take HOMETABS_SANDBOX out of the settings"),
        (true, true) => Check::ok("a worker can open its own folder, and not Hometabs' files"),
        (true, false) => unreached(),
    };
    match turn.answer {
        Ok(answer) => [
            sandbox,
            Check::ok("the CLI is new enough, and offers the model no tool but ours"),
            Check::ok(format!("{} answered “{:.40}” ({})", turn.model, answer.trim(), settings.credential_mode())),
        ],
        Err(Trouble { part, explanation }) => {
            let failure = Check::explained(&explanation, REPORT_IT);
            match part {
                Part::Sandbox => [failure, unreached(), unreached()],
                Part::Lockdown => [sandbox, failure, unreached()],
                Part::Credential | Part::Browser | Part::Other => [sandbox, unreached(), failure],
            }
        }
    }
}

pub fn browser(sources: &Sources) -> Check {
    let settings = Settings::draft(sources).0;
    let (kind, program) = diagnostics::browser(&settings);
    let (install, mend) = match kind {
        BrowserKind::Aside => ("Install its command-line tool, or set ASIDE_COMMAND", "Check that Aside is open"),
        BrowserKind::Chrome => {
            ("Install Chrome, Chromium, Brave or Edge, or set CHROME_COMMAND", "Check that it starts")
        }
    };
    let Some(program) = program else { return Check::failed(format!("{kind:?} was not found"), install) };
    let version = diagnostics::version(&program, &settings).unwrap_or_else(|_| format!("{kind:?}"));
    let what = format!("{version} at {}", program.display());
    match diagnostics::with_browser(settings, kind, async |stream, folder| self_check(kind, stream, folder).await) {
        Ok(own_tools) => {
            let own = if own_tools.is_empty() { String::new() } else { format!("; its own: {}", own_tools.join(", ")) };
            Check::ok(format!("{what}; our tools open, type, click, read and take a screenshot{own}"))
        }
        Err(error) => Check::failed(format!("{what}: {error:#}"), format!("{mend}. {REPORT_IT}")),
    }
}
