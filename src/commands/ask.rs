//! `hometabs ask`: an errand from a terminal or a script.

use std::{
    io::{Read, Write, stdin, stdout},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use hometabs_gateway::control;
use hometabs_proto::control::{ControlReply, Ending, MAX_ASK_BYTES, Order};

const CUT_OFF: u8 = 3;
const STOPPED: u8 = 4;
const LOST: &str = "lost track of the errand, which may be partly done. The chat offers to go on with it";

/// Run an errand through the gateway, and print its answer.
///
/// Progress goes to standard error, and cards go to Telegram. It exits with 0 when answered, 3 when the errand failed
/// or was cut off, 4 when it was stopped, and 1 when the gateway cannot be asked. Ctrl-C leaves the errand running.
#[derive(clap::Args)]
pub struct Ask {
    /// The request, or "-" to read it from standard input.
    #[arg(required = true)]
    request: Vec<String>,
    /// In whose chat it runs. Needed if several users are allowed.
    #[arg(long, value_name = "ID")]
    user: Option<i64>,
    /// Print no progress.
    #[arg(short, long)]
    quiet: bool,
}

impl Ask {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let ticket = match control::ask(Order::Ask { user: self.user, text: self.text()? })? {
            ControlReply::Asked { ticket } => ticket,
            ControlReply::WhichUser { allowed } => {
                bail!("say whose chat it is for, with --user and one of {allowed:?}")
            }
            _ => bail!("the gateway refused the request. Restart it"),
        };
        let ending = loop {
            let news = control::ask_and_wait(None, Order::Follow { ticket }, Duration::MAX).context(LOST)?;
            let ControlReply::News { lines, ending } = news else { bail!(LOST) };
            lines.iter().filter(|_| !self.quiet).for_each(|line| eprintln!("{}", printable(line)));
            if let Some(ending) = ending {
                break ending;
            }
        };
        match &ending {
            Ending::Answered { markdown } => writeln!(stdout(), "{}", printable(markdown))?,
            Ending::Failed { why } => eprintln!("{}", printable(why)),
            Ending::Stopped => eprintln!("It was stopped, or added to another errand."),
        }
        Ok(ExitCode::from(match ending {
            Ending::Answered { .. } => 0,
            Ending::Failed { .. } => CUT_OFF,
            Ending::Stopped => STOPPED,
        }))
    }

    fn text(&self) -> anyhow::Result<String> {
        let mut bytes = self.request.join(" ").into_bytes();
        if bytes == b"-" {
            bytes.clear();
            stdin().take(MAX_ASK_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        }
        ensure!(bytes.len() <= MAX_ASK_BYTES, "the request is over the limit of {MAX_ASK_BYTES} bytes");
        let text = String::from_utf8(bytes).context("the request is not UTF-8 text")?;
        let text = text.trim_start_matches('\u{feff}').trim();
        ensure!(!text.is_empty(), "the request is empty");
        Ok(text.to_owned())
    }
}

/// Pages and the model wrote it, so it must not be able to steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !"\n\t".contains(character), "")
}
