//! `/screenshot`. A tool call keeps the session for as long as it waits for the user, so it answers these meanwhile.

use std::{pin::pin, sync::Arc};

use hometabs_proto::{card::Card, handover::FromHandover, worker::Picture};
use tokio::sync::oneshot;

use super::failed;
use crate::{
    browser::{
        Browser,
        approval::{consent::Turn, marking::picture},
        session::{Session, heading},
    },
    gate::{Stop, errand::Leave},
    user::Permit,
    user_input::Queue,
};

pub type ScreenshotRequests = Arc<Queue<oneshot::Sender<FromHandover>>>;

impl Browser {
    pub(super) async fn screenshot_for_user(&self) -> FromHandover {
        let (asker, answer) = oneshot::channel();
        self.screenshot_requests.put(asker);
        let mut session = tokio::select! {
            biased;
            Ok(news) = answer => return news,
            session = self.session.lock() => session,
        };
        self.screenshot_requests.clear();
        session.turn = Turn::default();
        match session.refresh().await {
            Ok(()) => session.screenshot_for_user(None).await,
            Err(failure) => failed(&failure),
        }
    }
}

impl Session {
    pub async fn show_card(&mut self, card: Card, identities: &[String]) -> Result<(Permit, Leave), Stop> {
        let (gate, still) = (self.gate.clone(), card.screenshot.clone());
        self.attending(gate.ask(card, identities), still).await
    }

    /// `still` stands in for a page that can give no picture, as while its form is held.
    pub async fn attending<T>(&mut self, wait: impl Future<Output = T>, still: Option<Picture>) -> T {
        let (mut wait, screenshot_requests) = (pin!(wait), self.handover.screenshot_requests.clone());
        loop {
            tokio::select! {
                biased;
                over = &mut wait => return over,
                asker = screenshot_requests.next() => drop(asker.send(Box::pin(self.screenshot_for_user(still.clone())).await)),
            }
        }
    }

    async fn screenshot_for_user(&mut self, still: Option<Picture>) -> FromHandover {
        let Ok(tab) = self.tab().cloned() else { return FromHandover::NoPage };
        // This picture stays in the chat, so it hides what the user has typed, in a hand-over too.
        let by_hand = std::mem::take(&mut self.turn.by_hand);
        let taken = self.screenshot().await;
        self.turn.by_hand = by_hand;
        match taken
            .and_then(|jpeg| picture(jpeg).ok_or_else(|| "Its picture is damaged".into()))
            .or_else(|failure| still.ok_or(failure))
        {
            Ok(picture) => FromHandover::Shown { page: self.gate.conceal(&heading("", &tab.url)), picture },
            Err(failure) => failed(&failure),
        }
    }
}
