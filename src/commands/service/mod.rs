//! `hometabs service`: the gateway as a LaunchAgent on macOS, or as a systemd user unit on Linux.

mod manager;

use std::{
    collections::HashSet,
    env::home_dir,
    fs,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use hometabs_gateway::{
    control, create_log, diagnostics,
    settings::{FILE, Settings, Sources},
};

pub use self::manager::Manager;
use crate::programs;

/// Longer than the gateway is given to stop.
const PATIENCE: Duration = Duration::from_secs(35);

/// Keep the gateway running in the background.
#[derive(clap::Args)]
pub struct Service {
    #[command(subcommand)]
    action: Action,
    /// For writing the other system's file, as the tests do.
    #[arg(long, hide = true, global = true)]
    manager: Option<Manager>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the service file and start the gateway.
    ///
    /// Run it again after moving Hometabs or its settings.
    Install,
    /// Stop the gateway and remove the service file.
    ///
    /// Settings and data stay.
    Uninstall,
    /// Start the gateway anew, as after a change of settings.
    Restart,
    /// Say whether it is running. Exits with 3 if not.
    Status,
    /// Print the end of the log.
    Logs {
        /// How many lines.
        #[arg(short = 'n', long, default_value_t = 50)]
        lines: u32,
        /// Keep printing new lines.
        #[arg(short, long)]
        follow: bool,
    },
}

impl Service {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        // The settings are read only where they matter: a broken file is when the log is needed most.
        let (manager, user_home) = (self.manager.unwrap_or(Manager::NATIVE), home_dir().context("HOME is not set")?);
        let (file, log) = (manager.file(&user_home), manager.log(&user_home));
        match self.action {
            Action::Install => install(manager)?,
            Action::Logs { lines, follow } => {
                ensure!(log.exists(), "there is no log at {}: the service has not run yet", log.display());
                let mut tail = Command::new("tail");
                bail!(tail.args(["-n", &lines.to_string()]).args(follow.then_some("-F")).arg(log).exec());
            }
            Action::Restart => {
                ensure!(file.exists(), "the service is not installed. Run `hometabs service install`");
                // A gateway that works is not traded for one that cannot start.
                if let Err(error) = Settings::read(&Sources::load()?.for_service()?) {
                    bail!("nothing was restarted. Mend this first:\n{error}");
                }
                manager.restart(&file)?;
                confirm_start(manager, &log)?;
            }
            Action::Uninstall if !file.exists() => println!("The service is not installed."),
            Action::Uninstall => {
                let stopped = manager.unload();
                fs::remove_file(&file)?;
                stopped.context("the service file is removed, but its gateway may still be running")?;
                println!("Removed {}. Your settings and data are as they were.", file.display());
            }
            Action::Status => {
                let pid = if file.exists() { manager.pid()? } else { None };
                match pid {
                    Some(pid) => println!("Running, pid {pid}.\nFile: {}\nLog:  {}", file.display(), log.display()),
                    None if file.exists() => println!("Installed, and not running. {}", last_words(&log)),
                    None => println!("Not installed. Run `hometabs service install`."),
                }
                return Ok(ExitCode::from(if pid.is_some() { 0 } else { 3 }));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn install(manager: Manager) -> anyhow::Result<()> {
    let sources = &Sources::adopt()?;
    let unsaved = sources.unsaved()?.into_keys().collect::<Vec<_>>().join(", ");
    let settings_file = sources.folder.join(FILE);
    ensure!(
        unsaved.is_empty(),
        "a service does not get this shell's settings ({unsaved}). Run `hometabs setup` to save them, or put them in {}",
        settings_file.display()
    );
    Settings::read(&sources.for_service()?)?;
    // Asked first, so that nothing is written where the manager cannot be reached.
    let service = manager.pid().context("there is no service manager for this user here. Use `hometabs run`")?;
    if let Some(running) = control::running_pid() {
        ensure!(service == Some(running), "a gateway (pid {running}) is running outside the service. Stop it first");
    }

    let (file, log) = (manager.file(&sources.user_home), manager.log(&sources.user_home));
    let text = manager.render(&[
        ("GATEWAY", &programs::gateway()?),
        ("LOG", &log),
        ("FOLDER", &sources.folder),
        ("STATE", &sources.home),
        ("PATH", &search_path(sources)?),
    ])?;
    sources.remember()?;
    create_log(&log).with_context(|| format!("cannot write {}", log.display()))?;
    let written = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, text));
    written.with_context(|| format!("cannot write {}", file.display()))?;
    println!("Wrote {}, which takes its settings from {}.", file.display(), settings_file.display());
    manager.load(&file).context("the service is written, and could not be started")?;
    confirm_start(manager, &log)?;
    if manager == Manager::Systemd {
        println!("To keep it running while you are logged out: loginctl enable-linger");
    }
    Ok(())
}

/// A service reads no shell profile, so it is given this shell's folders and the usual ones.
fn search_path(sources: &Sources) -> anyhow::Result<PathBuf> {
    let (all, mut seen) = (diagnostics::search_path(&sources.user_home), HashSet::new());
    let folders = std::env::split_paths(&all).chain(["/usr/sbin", "/sbin"].map(PathBuf::from));
    Ok(std::env::join_paths(folders.filter(|folder| seen.insert(folder.clone())))?.into())
}

/// The manager reports success as soon as there is a process, so the gateway itself is asked.
fn confirm_start(manager: Manager, log: &Path) -> anyhow::Result<()> {
    let answering = wait_for(|| control::running_pid().filter(|pid| manager.pid().ok().flatten() == Some(*pid)));
    let pid = answering.with_context(|| format!("the gateway does not answer. {}", last_words(log)))?;
    println!("The gateway is running (pid {pid}). Its log: hometabs service logs");
    Ok(())
}

fn last_words(log: &Path) -> String {
    let tail = programs::output(Command::new("tail").args(["-n", "5"]).arg(log)).unwrap_or_default();
    if tail.is_empty() { format!("{} is empty.", log.display()) } else { format!("Its log ends:\n{}", tail.trim_end()) }
}

fn wait_for<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match probe() {
            None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(100)),
            found => return found,
        }
    }
}
