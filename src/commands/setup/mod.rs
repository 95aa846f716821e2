//! `hometabs setup`. Each step checks what is there, asks only for what is missing, and saves at once, so that it can
//! be broken off and run again.

mod claude;
mod dialogue;
mod telegram;

use std::path::PathBuf;

use anyhow::ensure;
use hometabs_gateway::{
    control, diagnostics,
    settings::{Settings, Sources, browser_kind},
};
use hometabs_proto::worker::BrowserKind;

use self::dialogue::Dialogue;
pub use self::dialogue::has_terminal;
use super::service::{self, Manager};

/// What the steps ask for. Any other bad setting must be mended by hand first.
const ASKED: [&str; 4] = ["TELEGRAM_BOT_TOKEN", "ALLOWED_USER_IDS", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"];

/// Connect a bot, its owner, Claude and a browser.
///
/// It can be run again. Secrets are taken from files or from the usual settings, never from arguments, which other
/// users can see.
#[derive(Default, clap::Args)]
pub struct Setup {
    /// Read the bot token from this file, or from standard input for "-".
    #[arg(long, value_name = "FILE")]
    bot_token_file: Option<PathBuf>,
    /// Allow exactly these Telegram user IDs, separated by commas, and do not pair.
    #[arg(long, value_name = "IDS")]
    users: Option<String>,
    /// Pair one more user by a link.
    #[arg(long)]
    pair: bool,
    /// Read an Anthropic API key from this file.
    #[arg(long, value_name = "FILE", group = "credential")]
    api_key_file: Option<PathBuf>,
    /// Read a token of `claude setup-token` from this file.
    #[arg(long, value_name = "FILE", group = "credential")]
    oauth_token_file: Option<PathBuf>,
    /// Use the Claude Code login on this computer.
    #[arg(long, group = "credential")]
    local_login: bool,
    /// aside or chrome.
    #[arg(long, value_parser = browser_kind)]
    browser: Option<BrowserKind>,
    /// Install the service and start it.
    #[arg(long)]
    service: bool,
    /// Ask nothing, as when there is no terminal.
    #[arg(long)]
    no_input: bool,
}

impl Setup {
    pub fn run(self) -> anyhow::Result<()> {
        self.configure()?;
        if control::running_pid().is_none() {
            println!("Start it with `hometabs run` or `hometabs service install`.");
        }
        Ok(())
    }

    pub fn configure(self) -> anyhow::Result<()> {
        let mut dialogue = Dialogue::new(Sources::adopt()?, !self.no_input && has_terminal());
        let mut problems = Settings::draft(&dialogue.sources).1;
        problems.retain(|problem| !ASKED.iter().any(|name| problem.contains(name)));
        ensure!(problems.is_empty(), "mend this first:\n{}", problems.join("\n"));
        println!("Setting up Hometabs. Answers are saved as you go, in\n{}", dialogue.file().display());

        dialogue.heading("1/5 Your bot");
        let bot = self.connect_bot(&mut dialogue)?;
        dialogue.heading("2/5 Who may use it");
        self.choose_users(&mut dialogue, &bot)?;
        // A credential is of use only with the address or the proxy that it came with.
        for (name, value) in dialogue.sources.unsaved()?.iter().filter(|(name, _)| !ASKED.contains(&name.as_str())) {
            dialogue.save(name, value)?;
            println!("Saved {name} from this shell.");
        }
        dialogue.heading("3/5 Claude");
        self.connect_claude(&mut dialogue)?;
        dialogue.heading("4/5 The browser");
        self.choose_browser(&mut dialogue)?;
        dialogue.sources.remember()?;
        dialogue.heading("5/5 Keeping it running");
        self.offer_service(&dialogue)?;
        let when = if control::running_pid().is_some() { "Write" } else { "Once it runs, write" };
        println!("\nAll set. {when} to https://t.me/{bot}, for example:\n  Open example.com and tell me the heading");
        Ok(())
    }

    fn choose_browser(&self, dialogue: &mut Dialogue) -> anyhow::Result<()> {
        const KINDS: [BrowserKind; 2] = [BrowserKind::Aside, BrowserKind::Chrome];
        let settings = dialogue.settings();
        let (mut kind, _) = diagnostics::browser(&settings);
        let found = |kind| diagnostics::browser_program(kind, &settings);
        if let Some(given) = self.browser {
            kind = given;
        } else if KINDS.into_iter().any(|other| other != kind && found(other).is_some()) {
            let labels = ["Aside, with the logins that it has", "Chrome, on a profile of Hometabs' own"];
            kind = KINDS[dialogue.choose("The browser to use", &labels, usize::from(kind == KINDS[1]))?];
        }
        let program = found(kind);
        if program.is_some() || self.browser.is_some() {
            dialogue.save("HOMETABS_BROWSER", &format!("{kind:?}").to_lowercase())?;
        }
        let Some(program) = program else {
            println!("{kind:?} was not found. Install Aside, Chrome, Chromium, Brave or Edge, and run this again.");
            return Ok(());
        };
        dialogue.done(&format!("{kind:?}: {}", program.display()));
        if kind == BrowserKind::Chrome {
            println!("It has a profile of its own. Sign in to your sites there with `hometabs login`.");
            if dialogue.confirm("Open it now to sign in?", false)? {
                super::login::login(None).unwrap_or_else(|error| dialogue.failed(&error));
            }
        }
        Ok(())
    }

    fn offer_service(&self, dialogue: &Dialogue) -> anyhow::Result<()> {
        if self.service {
            return service::install(Manager::NATIVE);
        }
        let is_installed = Manager::NATIVE.file(&dialogue.sources.user_home).exists();
        let question = if is_installed {
            "Restart the service with these settings?"
        } else {
            "Run Hometabs in the background, from each login on?"
        };
        if dialogue.is_interactive && dialogue.confirm(question, true)? {
            service::install(Manager::NATIVE).unwrap_or_else(|error| dialogue.failed(&error));
        } else if control::running_pid().is_some() {
            println!("The running gateway keeps its old settings until it is restarted.");
        } else {
            println!("No service was started.");
        }
        Ok(())
    }
}
