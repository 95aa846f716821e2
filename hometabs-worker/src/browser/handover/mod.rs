//! The user's own hand on the page: one-time codes, the hand-over, and pictures on request.
//!
//! In a hand-over, `active` takes each reply, `moves` reads it, `input` performs it, and `screen` answers with a picture
//! that `grid` lays out and `drawing` marks. `secret` types what the model must not see, and `echoes` covers it where
//! the site shows it again.

mod active;
mod drawing;
mod echoes;
mod grid;
mod input;
mod moves;
mod numbers;
mod one_time_code;
mod screen;
mod screenshot_command;
mod secret;
mod waiting;

use hometabs_proto::{
    card::Reply,
    chrome::Guard,
    handover::{FromHandover, PageRequest},
};
use serde::Deserialize;

pub use self::screenshot_command::ScreenshotRequests;
use super::{
    Browser, OnStep, address,
    approval::consent::{Case, Turn},
    failure::Failure,
    session::Session,
    views::view::Query,
};
use crate::gate::{meaning::Meaning, policy::Ruling};

const UNDELIVERED: &str = "That could not be sent to the user. Say what they need to do";

#[derive(Default)]
pub struct State {
    pub screenshot_requests: ScreenshotRequests,
    /// The user has worked the page since the model last saw it.
    taken_over: bool,
}

#[derive(Deserialize)]
pub struct HandOver {
    reason: String,
    elsewhere: Option<bool>,
}

impl Browser {
    /// Gives what is left to tell the user.
    pub async fn grant(&self, request: PageRequest) -> Option<FromHandover> {
        match request {
            PageRequest::Screenshot => Some(Box::pin(self.screenshot_for_user()).await),
            PageRequest::Browser { address } => Box::pin(self.session.lock().await.take_over(&address))
                .await
                .unwrap_or_else(|failure| Some(failed(&failure))),
        }
    }
}

impl Session {
    pub async fn hand_over(
        &mut self,
        HandOver { reason, elsewhere }: HandOver,
        on_step: OnStep<'_>,
    ) -> Result<String, Failure> {
        on_step("Handing the page to you".to_owned());
        self.refresh().await?;
        let reply = match elsewhere {
            Some(true) => Box::pin(self.wait_for_user(reason)).await?,
            _ => Some(Box::pin(self.give_page(reason)).await?),
        };
        self.notes.push(match reply {
            Some(Reply::Done) => "The user is done. Check what the page says.".to_owned(),
            Some(Reply::Denied) => {
                "The user cancelled. Do not go on with this part; say what is left undone.".to_owned()
            }
            Some(_) => return Err(UNDELIVERED.into()),
            None => "The page has moved on.".to_owned(),
        });
        self.catch_up().await?;
        self.view(None, Query::ALL, true).await
    }

    async fn take_over(&mut self, given: &str) -> Result<Option<FromHandover>, Failure> {
        self.turn = Turn { by_hand: true, ..Turn::default() };
        self.refresh().await?;
        if !given.is_empty() {
            self.handover.taken_over = true;
            self.go_to(address::parse(given)?, false, &|_| {}).await?;
            self.conclude(None).await;
        } else if self.tab().is_err() {
            return Ok(Some(FromHandover::NoPage));
        }
        self.handover.taken_over = true;
        let reply = self.give_page(String::new()).await?;
        Box::pin(self.deliver_downloads()).await;
        match reply {
            Reply::Done | Reply::Denied => Ok(None),
            _ => Err("Telegram did not take its picture".into()),
        }
    }

    /// Steps that were chosen before the user took the page may no longer be what they want.
    pub async fn check_not_taken_over(&mut self, tool: &str) -> Result<(), Failure> {
        if !std::mem::take(&mut self.handover.taken_over) || tool == "open" {
            return Ok(());
        }
        self.notes.push("The user has worked the page themselves since you last saw it.".to_owned());
        if !matches!(tool, "act" | "enter_code") {
            return Ok(());
        }
        self.catch_up().await?;
        Err(format!("So nothing of this call was done. The page now:\n{}", self.view(None, Query::ALL, false).await?)
            .into())
    }

    /// Learns what the page has done by itself, which on Aside only settling tells.
    async fn catch_up(&mut self) -> Result<(), Failure> {
        self.refresh().await?;
        self.settle(&self.top()?).await
    }
}

impl Case {
    /// A sign-in under way stays covered, and a payment that the user has begun still needs a tap for its last step.
    pub fn by_hand(self) -> Self {
        let pays =
            self.scene.iter().flat_map(|scene| scene.filled()).any(|field| field.is_amount() || field.is_account());
        let begun = pays && matches!(self.meaning, Meaning::Submit | Meaning::Commit { .. });
        let meaning = if begun { self.meaning } else { Meaning::Free };
        Self { identity: None, meaning, ruling: Ruling::Run(Guard::Approved), ..self }
    }
}

fn failed(failure: &Failure) -> FromHandover {
    FromHandover::Failed { reason: for_user(failure) }
}

/// A failure's first sentence says what happened. The rest tells the model which tool to try.
fn for_user(failure: &Failure) -> String {
    let words = failure.to_string();
    words.split(". ").next().unwrap_or_default().to_owned()
}
