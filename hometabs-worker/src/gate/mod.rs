//! Decides which of the agent's steps need the user's tap.
//!
//! A [`action`] is a step with the [`scene`] around its live element. [`meaning`] says what it is, [`policy`] whether
//! it asks, and [`card`] what the user is then shown. Those are pure, over the state in [`errand`]. The browser's
//! `consent` module acts on them, and the Chrome host judges what a step sends.

pub(crate) mod action;
pub(crate) mod card;
mod echo;
pub(crate) mod errand;
mod hidden;
pub(crate) mod keywords;
pub(crate) mod meaning;
pub(crate) mod policy;
mod reading;
mod review;
pub(crate) mod scene;
pub(crate) mod secrets;
pub(crate) mod site;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, atomic::AtomicUsize};

use hometabs_proto::card::{Approval, Card, Outcome};

use self::errand::{Errand, Leave};
pub use self::keywords::reads_as_commit;
use crate::user::{Permit, User, Verdict};

const APPROVALS_OFF: &str = "[Hometabs: approvals are off.]";

#[derive(Clone)]
pub struct Gate {
    user: Option<User>,
    errand: Arc<Mutex<Errand>>,
    hidden: Arc<Mutex<hidden::Typed>>,
    /// An approval that may yet cover a confirmation, with the outcome to report if none comes.
    open: Arc<Mutex<Option<(Permit, Outcome)>>>,
    readers: Arc<AtomicUsize>,
}

/// Why something was not done, in words for the model.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error(
        "The user denied this, so it was not done. The page keeps what was typed. Do not try it again or in another \
         way. Say what is left undone, or ask what they want instead"
    )]
    Denied,
    #[error("The user has already denied this, so it was not done and they were not asked again. Leave it")]
    DeniedBefore,
    #[error("This needs the user's approval, and the card could not be sent, so it was not done. Tell the user")]
    Undelivered,
    #[error("A step would need the user's approval, and a watcher only reads")]
    OnlyReads,
}

impl Gate {
    pub(crate) fn new(user: User) -> Self {
        Self { user: Some(user), ..Self::off() }
    }

    /// For a browser that has no user to ask. It behaves as with approvals off.
    pub fn off() -> Self {
        Self {
            user: None,
            errand: Arc::default(),
            hidden: Arc::default(),
            open: Arc::default(),
            readers: Arc::default(),
        }
    }

    pub(crate) fn user(&self) -> Result<User, &'static str> {
        self.user.clone().ok_or("There is no user to ask")
    }

    pub(crate) fn mode(&self) -> Approval {
        match self.user.as_ref().map_or(Approval::Off, User::approval) {
            Approval::Off if self.only_reads() => Approval::Commits,
            mode => mode,
        }
    }

    /// With no cards, the model has to ask for confirmation itself.
    pub(crate) fn briefed(&self, prompt: String) -> String {
        if self.mode() == Approval::Off { format!("{APPROVALS_OFF}\n\n{prompt}") } else { prompt }
    }

    pub(crate) fn errand(&self) -> MutexGuard<'_, Errand> {
        self.errand.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn keep_open(&self, permit: Permit, so_far: Outcome) {
        *self.open.lock().unwrap_or_else(PoisonError::into_inner) = Some((permit, so_far));
    }

    pub(crate) fn take_open(&self) -> Option<(Permit, Outcome)> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// No confirmation has followed.
    pub(crate) fn close_open(&self) {
        if let Some((permit, outcome)) = self.take_open() {
            permit.finish(outcome);
        }
    }

    /// The gateway closes an open approval at the next card or question, so it must cover nothing after that.
    pub(crate) fn end_review(&self) {
        self.errand().reviewing = None;
        self.close_open();
    }

    /// Fails if the user has denied the action that goes by one of these identities.
    pub(crate) fn check_not_denied(&self, identities: &[String]) -> Result<(), Stop> {
        let denied = identities.iter().any(|identity| self.errand().denied.contains(identity));
        if denied && self.mode() != Approval::Off { Err(Stop::DeniedBefore) } else { Ok(()) }
    }

    pub(crate) fn without_secrets(&self, text: &str) -> String {
        secrets::without(&self.conceal(text), self.errand().secrets.iter())
    }

    /// Shows the card and waits. A denial is remembered under each identity.
    pub(crate) async fn ask(&self, card: Card, identities: &[String]) -> Result<(Permit, Leave), Stop> {
        if self.only_reads() {
            return Err(Stop::OnlyReads);
        }
        self.check_not_denied(identities)?;
        self.end_review();
        let card = Card { intent: card.intent.as_deref().map(|intent| self.without_secrets(intent)), ..card };
        match self.user.as_ref().ok_or(Stop::Undelivered)?.approve(self.conceal_card(card)).await {
            Verdict::Approved { permit, granted } => {
                Ok((permit, if granted { Leave::Granted } else { Leave::Approved }))
            }
            Verdict::Denied => {
                self.errand().denied.extend(identities.iter().cloned());
                Err(Stop::Denied)
            }
            Verdict::Undelivered => Err(Stop::Undelivered),
        }
    }
}
