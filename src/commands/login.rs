//! `hometabs login`: Hometabs' Chrome in a window, with nothing driving it.

use std::{
    process::Stdio,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use hometabs_gateway::Desktop;
use hometabs_worker::{browser::address, chrome_host::Profile};

/// For the gateway's Chrome to save the profile and exit.
const QUIT_LIMIT: Duration = Duration::from_secs(10);
const ASK_EVERY: Duration = Duration::from_millis(200);

/// Open Hometabs' Chrome, to sign in to sites and install a password manager.
#[derive(clap::Args)]
pub struct Login {
    /// The site to open, such as example.com.
    site: Option<String>,
}

impl Login {
    pub fn run(self) -> anyhow::Result<()> {
        login(self.site.as_deref())
    }
}

/// Returns when the user has quit that Chrome.
pub fn login(site: Option<&str>) -> anyhow::Result<()> {
    let url = site.map(address::parse).transpose()?;
    let desktop = Desktop::find()?;
    if desktop.uses_aside() {
        println!("Hometabs uses Aside, so sign in there. Logins made here count only with HOMETABS_BROWSER=chrome.");
    }
    let mut chrome = desktop.chrome()?;
    let profile = Profile::create(&desktop.folder()).context("Chrome cannot be opened")?;
    let _turn = profile.take_turn().context("Chrome cannot be opened")?;
    wait_until_free(&profile, &desktop)?;

    chrome.args(profile.prepare()).args(url.map(String::from));
    let started = chrome.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let mut chrome = started.context("Chrome cannot be run. CHROME_COMMAND says which one is")?;
    println!(
        "Hometabs' Chrome is open. Sign in to your sites, and install your password manager's extension.\n\
         Then quit that Chrome{}. Errands cannot use it until you do.",
        if cfg!(target_os = "macos") { " with ⌘Q" } else { "" }
    );
    let status = chrome.wait()?;
    ensure!(
        status.success(),
        "Chrome failed ({status}), so a new login may not have been kept. Is the display usable?"
    );
    println!("Chrome is closed. Errands now use these logins.");
    Ok(())
}

fn wait_until_free(profile: &Profile, desktop: &Desktop) -> anyhow::Result<()> {
    let (mut deadline, mut told) = (Instant::now() + QUIT_LIMIT, false);
    while let Err(held) = profile.check_free() {
        if desktop.ask_to_quit() {
            deadline = Instant::now() + QUIT_LIMIT;
            if !std::mem::replace(&mut told, true) {
                println!("Waiting for the running errand to end. /stop in its chat ends it now.");
            }
        } else if Instant::now() > deadline {
            return Err(held.context("Chrome cannot be opened"));
        }
        sleep(ASK_EVERY);
    }
    Ok(())
}
