//! `make demo`.

mod play;

use std::{process::exit, time::Duration};

use dialoguer::console::style;
use tokio::{signal::ctrl_c, task::spawn_blocking, time::timeout};

/// A little under a card's life.
const THINKING_TIME: Duration = Duration::from_secs(9 * 60);

#[tokio::main]
async fn main() {
    println!(
        "{}\nTelegram and the water company are local stand-ins, and no money moves.\n\
         The gateway, the worker, the Claude CLI, the browser and the gate are real.\n",
        style("This is a demo. The model is a script, not Claude.").bold().yellow()
    );
    let picture = std::env::current_exe().expect("a path to this program").with_file_name("card.jpg");
    let here = std::env::current_dir().unwrap_or_default();
    // Dropping the play ends its processes and removes its folder.
    let played = tokio::select! {
        played = play::play(picture.strip_prefix(here).unwrap_or(&picture), decide) => played,
        _ = ctrl_c() => Some(Vec::new()),
    };
    match played {
        Some(_) => println!("\nFor your own bot and a real model: make run"),
        None => eprintln!("The demo needs Chrome or Chromium."),
    }
    // A read of the terminal may still be waiting.
    exit(i32::from(played.is_none()));
}

/// Silence means no, as it does in Telegram.
async fn decide() -> bool {
    loop {
        eprint!("{}  Approve or deny? [a/d] ", style("    you").for_stderr().bold().cyan());
        let line = spawn_blocking(|| std::io::stdin().lines().next());
        let Ok(Ok(Some(Ok(answer)))) = timeout(THINKING_TIME, line).await else { return false };
        match answer.trim().to_lowercase().as_str() {
            "a" | "approve" | "y" | "yes" => return true,
            "d" | "deny" | "n" | "no" => return false,
            _ => {}
        }
    }
}
