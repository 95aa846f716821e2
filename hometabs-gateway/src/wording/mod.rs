//! Everything that the bot says in its own voice. Pure, and plain text, so that nothing in it can become markup.

pub mod agenda;
pub mod approval;
pub mod assistant;
pub mod cards;
pub mod choices;
pub mod failures;
pub mod files;
pub mod handover;
pub mod help;
pub mod lists;
pub mod live_status;
pub mod media;
pub mod monitor;
pub mod projects;
pub mod receipts;
pub mod sheet;
pub mod spending;
pub mod terminal;

use hometabs_proto::worker::{BrowserKind, Repair};

pub use self::failures::explain;
use self::sheet::{Sheet, brief};
use crate::{
    conversation::{
        Button, MAX_KEPT, MAX_QUEUED, MAX_WORKERS, Millis, Notice, Outcome, Progress, SECOND, STALE_AFTER, Snapshot,
        Step,
    },
    intake::buttons::{self, Press},
    settings::Settings,
    telegram::outgoing::{Keyboard, Text},
};

pub const UNKNOWN_COMMAND: &str = "I don't know that command.";
pub const UNREADABLE: &str = "I can't read my database: it may be damaged. See the log.";
pub const STORAGE_PROBLEM: &str = "I can't save anything right now: the disk is full, or my database cannot be \
                                   written. Nothing you send is lost, and I'll go on as soon as that is fixed.";

const BACKLOG_LINES: usize = 10;

pub fn notice(notice: Notice, settings: &Settings) -> Text {
    let card = |plain: String, card: i64, [accept, decline]: [&str; 2]| {
        let keyboard = keyboard([vec![(accept, Button::Accept { card }), (decline, Button::Decline { card })]]);
        Text { plain, html: None, keyboard }
    };
    Text::from(match notice {
        Notice::Queued { waiting, offer, .. } => {
            let plain = match waiting {
                1 => "Queued. It runs after the current errand.".to_owned(),
                _ => format!("Queued. {waiting} requests are waiting, and run in order."),
            };
            let keyboard = keyboard(offer.map(|offer| vec![("Add to the current errand", Button::Correct(offer))]));
            return Text { keyboard, ..plain.into() };
        }
        Notice::CorrectionMissed { summary } => {
            format!("The errand ended before the agent could read “{summary}”, so that runs on its own.")
        }
        Notice::Edited { summary } => format!("Changed to “{summary}”."),
        Notice::EditRefused => {
            "I can't change that request now, so it stands as it was. Send the change as a new message.".to_owned()
        }
        Notice::WaitingForWorker => {
            format!("{MAX_WORKERS} other chats are busy, so this is waiting. It starts as soon as one is free.")
        }
        Notice::QueueFull { count, first } => format!(
            "The queue is full ({MAX_QUEUED} waiting, or {MAX_KEPT} with those that need a button), so I did not take \
             {}, starting with “{first}”. Send that again later, or /stop to clear the queue.",
            counted(count, "message")
        ),
        Notice::AnswerFirst => {
            "I am already waiting for you above. Answer that first; /screenshot works meanwhile.".to_owned()
        }
        Notice::UseTheButtons => {
            "Typing does not approve or deny anything: use the buttons on the card. I have kept your message."
                .to_owned()
        }
        Notice::OutcomeUnknown { action } => {
            let mut sheet = Sheet::default();
            sheet.bold("The outcome is unknown").ours(" of an action that you approved: ").foreign(&action, 300);
            sheet.ours(". It may have gone through, so check before you repeat it. I won't without a new approval.");
            return sheet.text();
        }
        Notice::NoWords => "I can't read that kind of message. Please write it out, or send it as a file.".to_owned(),
        Notice::Heard(file, words) => media::heard(&file, &words),
        Notice::File(file, missed) => files::missed(&file, &missed),
        Notice::Stopped { was_running: false, dropped: 0 } => "Nothing is running.".to_owned(),
        Notice::Stopped { dropped, .. } => format!("Stopped.{}", dropped_line(dropped)),
        Notice::NewConversation { was_running, dropped } => {
            let stopped = if was_running { " I stopped the running errand." } else { "" };
            format!("New conversation.{stopped}{}", dropped_line(dropped))
        }
        Notice::Backlog { card: id, summaries } => return card(backlog(&summaries), id, ["Run", "Skip"]),
        Notice::CutOff { card: id, summary, failure } => {
            let why = failures::explain(&failure, settings);
            return card(
                format!("{why}\n\n“{summary}” was cut off, and may be partly done."),
                id,
                [if failure.is_silence() { "Try again" } else { "Continue" }, "Drop"],
            );
        }
        Notice::NotStarted { card: id, summary, failure } => {
            let why = failures::explain(&failure, settings);
            return card(format!("{why}\n\n“{summary}” has not been started."), id, ["Run", "Skip"]);
        }
        Notice::NoBrowser { problem } => {
            let remedy = match settings.browser() {
                BrowserKind::Aside => {
                    "Check that Aside is installed and open, or set ASIDE_COMMAND (or HOMETABS_BROWSER=chrome)"
                }
                BrowserKind::Chrome => {
                    "Install Chrome, Chromium, Brave or Edge, or set CHROME_COMMAND (or HOMETABS_BROWSER=aside)"
                }
            };
            format!(
                "I can't use the browser: {:?} is not available ({}). {remedy}. I'll try it again with your next message.",
                settings.browser(),
                brief(&problem)
            )
        }
        Notice::BrowserClosed => {
            "Aside reports that it is not running. Open it on the computer, and ask again.".to_owned()
        }
        Notice::Repaired(Repair::MediaRemoved) => media::REMOVED.to_owned(),
        Notice::Repaired(Repair::Rewound) => {
            "Claude rejected part of this conversation's history, so I went back to my last answer.".to_owned()
        }
        Notice::Repaired(Repair::StartedAfresh) => {
            "Claude rejected this conversation's history, so I started a new conversation.".to_owned()
        }
        Notice::Repaired(Repair::TranscriptGone) => {
            "This conversation's history is gone from the disk, so I started a new conversation.".to_owned()
        }
    })
}

fn backlog(summaries: &[String]) -> String {
    let minutes = STALE_AFTER / SECOND / 60;
    let mut text = match summaries.len() {
        1 => format!("This request is over {minutes} minutes old, since I was offline. Do you still want it?\n"),
        count => format!(
            "These {count} requests are over {minutes} minutes old, since I was offline. Do you still want them?\n"
        ),
    };
    text.extend(summaries.iter().take(BACKLOG_LINES).map(|summary| format!("\n• {summary}")));
    if summaries.len() > BACKLOG_LINES {
        text += &format!("\n… and {} more", summaries.len() - BACKLOG_LINES);
    }
    text
}

fn dropped_line(dropped: usize) -> String {
    if dropped == 0 { String::new() } else { format!(" Dropped {}.", counted(dropped, "waiting request")) }
}

pub fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Stopped => "Stopped.",
        Outcome::Running => "Running.",
        Outcome::Continuing => "Continuing.",
        Outcome::Skipped => "Skipped.",
        Outcome::Dropped => "Dropped.",
        Outcome::Approved => "Approved.",
        Outcome::Denied => "Denied.",
        Outcome::Answered => "Thank you.",
        Outcome::Added => "Added to the current errand. The agent reads it before its next step.",
        Outcome::NotYet => "The errand or the message is not ready yet. Press again in a moment.",
        Outcome::TooLate => "That errand has ended, so this is a request of its own.",
        Outcome::NotYours => "Only the person who asked for this errand can answer.",
        Outcome::Expired | Outcome::Closed => "That button no longer applies.",
    }
}

pub fn progress(progress: &Progress) -> Text {
    let plain = match &progress.step {
        _ if progress.waits_for_user => "Waiting for you.".to_owned(),
        None => "Working…".to_owned(),
        Some(step) => step_line(step),
    };
    Text { plain, html: None, keyboard: keyboard([vec![("Stop", Button::Stop { errand: progress.errand })]]) }
}

fn step_line(step: &Step) -> String {
    let what = brief(&step.what);
    if step.number == 0 { what } else { format!("Step {}: {what}", step.number) }
}

pub fn status(snapshot: &Snapshot, choice: &str, sandbox: bool, now: Millis) -> String {
    let mut lines = vec![match &snapshot.errand {
        Some((summary, began_at)) => format!("Working on “{summary}” for {} s.", (now - began_at) / SECOND),
        None => "Idle: nothing is running.".to_owned(),
    }];
    lines.extend(snapshot.step.iter().map(step_line));
    lines.push(format!("Queue: {}", snapshot.queued));
    if snapshot.parked > 0 {
        lines.push(format!("Waiting for a button: {}", snapshot.parked));
    }
    lines.push(choice.to_owned());
    if !sandbox {
        lines.push("The sandbox is off.".to_owned());
    }
    lines.join("\n")
}

pub fn stranger(user: i64) -> String {
    format!("This bot is private. Your Telegram user ID is {user}. If the bot is yours, add it to ALLOWED_USER_IDS.")
}

fn keyboard<'a>(rows: impl IntoIterator<Item = Vec<(&'a str, Button)>>) -> Keyboard {
    let key = |(label, button): (&str, Button)| buttons::key(label, &Press::Errand(button));
    rows.into_iter().map(|row| row.into_iter().map(key).collect()).collect()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
