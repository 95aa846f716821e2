//! `hometabs hook`: a terminal's Claude Code asks in Telegram.

mod ask;
mod settings;

use std::{
    fs,
    io::{self, BufRead, Write, stdout},
    path::PathBuf,
};

use anyhow::{Context, bail, ensure};
use hometabs_gateway::{
    control,
    settings::{Settings, Sources},
};
use hometabs_proto::{
    control::{ControlReply, Order},
    terminal::{HookOrder, HookReply},
};

/// Claude Code lets the tool go on by its own rules if it has to end a hook, so ours must end first.
const MARGIN_SECONDS: u32 = 30;

/// Let a Claude Code in a terminal ask in Telegram. With no subcommand, this is its PreToolUse hook.
#[derive(clap::Args)]
pub struct Hook {
    #[command(subcommand)]
    action: Option<Action>,
    /// The Telegram user to ask, if several are allowed.
    #[arg(long, global = true, value_name = "ID")]
    user: Option<i64>,
    /// After this long without an answer, Claude Code asks in the terminal.
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 540, value_parser = 1..=86_400)]
    wait: i64,
    /// Hometabs' home. The hook runs in projects, whose own .env must not decide that.
    #[arg(long, hide = true)]
    home: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add the hook to your Claude settings.
    Install,
    /// Remove it from them.
    Uninstall,
    /// Answer the waiting requests here.
    Answer,
}

impl Hook {
    pub fn run(self) -> anyhow::Result<()> {
        match self.action {
            None => ask::run(self.home, self.user, self.wait.unsigned_abs()),
            Some(Action::Install) => self.install(),
            Some(Action::Uninstall) => {
                let (file, changed) = rewrite(settings::without_hook)?;
                Ok(writeln!(
                    stdout(),
                    "The hook {} in {}.",
                    if changed { "is no longer" } else { "was not" },
                    file.display()
                )?)
            }
            Some(Action::Answer) => answer(),
        }
    }

    fn install(self) -> anyhow::Result<()> {
        let (Settings { home, allowed_users: allowed, .. }, _) = Settings::draft(&Sources::load()?);
        match self.user {
            Some(user) => ensure!(allowed.contains(&user), "{user} is not in ALLOWED_USER_IDS"),
            None => ensure!(allowed.len() <= 1, "several users are allowed {allowed:?}: say with --user whom to ask"),
        }
        let (program, wait, user) =
            (std::env::current_exe()?, self.wait.to_string(), self.user.map(|it| it.to_string()));
        let [program, home] = [&program, &home.0].map(|path| path.to_str().context("a path is not valid UTF-8"));
        let words = [program?, "hook", "--home", home?, "--wait", &wait];
        let command = shlex::try_join(words.into_iter().chain(user.iter().flat_map(|user| ["--user", user])))?;
        let timeout = u32::try_from(self.wait)? + MARGIN_SECONDS;
        let (file, _) = rewrite(|text| settings::with_hook(text, &command, timeout))?;
        Ok(writeln!(stdout(), "The hook is in {}. New Claude Code sessions ask in Telegram.", file.display())?)
    }
}

/// Gives the settings file, and whether it changed.
fn rewrite(change: impl FnOnce(&str) -> anyhow::Result<String>) -> anyhow::Result<(PathBuf, bool)> {
    let moved = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = moved.or_else(|| Some(std::env::home_dir()?.join(".claude"))).context("HOME is not set")?;
    let file = folder.join("settings.json");
    let untouched = || format!("{} is left as it is", file.display());
    let old = match fs::read_to_string(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        read => read.with_context(untouched)?,
    };
    let text = old.trim_start_matches('\u{feff}');
    let new = change(text).with_context(untouched)?;
    if new != text {
        let before = file.metadata();
        hometabs_gateway::settings::file::replace(&file, &new).with_context(untouched)?;
        before.map_or(Ok(()), |before| fs::set_permissions(&file, before.permissions()))?;
    }
    Ok((file, new != text))
}

fn answer() -> anyhow::Result<()> {
    let ControlReply::Hook(HookReply::Waiting(cards)) = control::ask(Order::Hook(HookOrder::List))? else {
        bail!("the gateway refused the control token")
    };
    if cards.is_empty() {
        writeln!(stdout(), "Nothing is waiting.")?;
    }
    let mut typed = io::stdin().lock().lines();
    for (card, words) in cards {
        write!(stdout(), "{words}\n\nApprove? yes, no, or Enter to leave it waiting: ")?;
        stdout().flush()?;
        let allow = match typed.next().transpose()?.unwrap_or_default().trim().to_lowercase().as_str() {
            "y" | "yes" => true,
            "n" | "no" => false,
            _ => {
                writeln!(stdout(), "Left waiting.")?;
                continue;
            }
        };
        let outcome = match control::ask(Order::Hook(HookOrder::Answer { card, allow }))? {
            ControlReply::Hook(HookReply::Allowed) => "Approved.",
            ControlReply::Hook(HookReply::Denied) => "Denied.",
            _ => "That request is no longer waiting.",
        };
        writeln!(stdout(), "{outcome}")?;
    }
    Ok(())
}
