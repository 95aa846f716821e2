//! One hand-over: the user's replies go in, and each is answered with the page as it then is.

use std::{pin::pin, time::Duration};

use hometabs_proto::{
    card::Reply,
    chrome::Point,
    handover::{FromHandover, Need, Typing},
};
use image::{Rgb, RgbImage};
use tokio::time::sleep;

use super::{
    for_user,
    grid::Grid,
    moves::{self, Buttons},
    numbers::Numbers,
};
use crate::{
    browser::{failure::Failure, session::Session, views::refs::Target},
    user_input::Queue,
};

/// A challenge's next pictures often fade in after the page has come to rest.
const SECOND_LOOK: Duration = Duration::from_secs(2);
const NOTES_KEPT: usize = 12;
const NOT_UNDERSTOOD: &str = "I did not understand that and passed it nowhere; to write to the agent, press Done first";
const LEFT_THE_PAGE: &str = "That left the page, so what you sent after it was not done";

pub struct ActiveHandover {
    pub reason: String,
    pub site: String,
    pub document: String,
    pub page: RgbImage,
    pub zoom: Option<Grid>,
    pub buttons: Buttons,
    pub numbers: Numbers,
    pub focus: Option<Focus>,
    pub tapped: Option<Point>,
    pub note: Option<String>,
}

/// The field that the user has tapped, and not yet typed in.
pub struct Focus {
    pub target: Target,
    pub typing: Typing,
    pub options: Vec<String>,
}

enum Event {
    Reply(String),
    SecondLook,
    Ended(Reply),
}

impl ActiveHandover {
    fn new(reason: String) -> Self {
        Self {
            reason,
            site: String::new(),
            document: String::new(),
            // A dialog lets no picture be taken.
            page: RgbImage::from_pixel(640, 240, Rgb([230; 3])),
            zoom: None,
            buttons: Buttons::default(),
            numbers: Numbers::default(),
            focus: None,
            tapped: None,
            note: None,
        }
    }

    pub fn window(&self) -> Grid {
        Grid::whole(self.page.width().into(), self.page.height().into())
    }

    pub fn grid(&self) -> Grid {
        self.zoom.unwrap_or_else(|| self.window())
    }
}

impl Session {
    /// Returns when the user has pressed Done or Cancel.
    pub(super) async fn give_page(&mut self, reason: String) -> Result<Reply, Failure> {
        let (user, mut active) = (self.gate.user()?, ActiveHandover::new(reason));
        active.site = crate::gate::site::host(&self.tab_url()?);
        self.gate.end_review();
        self.turn.by_hand = true;
        let first = self.screen(&mut active).await?;
        let moves = &user.user_input.moves;
        moves.clear();
        let (mut ending, mut has_moved) = (pin!(user.need(Need::Page(first))), false);
        loop {
            // Moves that came ahead of Done are made first.
            let event = async {
                tokio::select! {
                    biased;
                    reply = moves.next() => Event::Reply(reply),
                    reply = &mut ending => Event::Ended(reply),
                    () = sleep(SECOND_LOOK), if has_moved => Event::SecondLook,
                }
            };
            let event = self.attending(event, None).await;
            has_moved = matches!(event, Event::Reply(_));
            match event {
                Event::Reply(reply) => Box::pin(self.take_replies(&mut active, reply, moves)).await,
                Event::SecondLook => drop(self.catch_up().await),
                Event::Ended(reply) => {
                    self.turn = Default::default();
                    return Ok(reply);
                }
            }
            self.notes.drain(..self.notes.len().saturating_sub(NOTES_KEPT));
            user.show(FromHandover::Screen(self.screen(&mut active).await?));
        }
    }

    /// Makes the moves of this reply and of those behind it, as far as they work and the page stays the same.
    async fn take_replies(&mut self, active: &mut ActiveHandover, first: String, later: &Queue<String>) {
        let page = |session: &Self| session.tab().ok().map(|tab| (tab.id.clone(), tab.document.clone()));
        let (before, notes, mut next) = (page(self), self.notes.len(), Some(first));
        let outcome: Result<(), Failure> = async {
            while let Some(reply) = next {
                let asks =
                    self.tab().is_ok_and(|tab| tab.dialog.as_ref().is_some_and(|dialog| dialog.kind == "prompt"));
                for step in moves::parse(&reply, asks || active.focus.is_some()).ok_or(NOT_UNDERSTOOD)? {
                    if page(self) != before {
                        return Err(LEFT_THE_PAGE.into());
                    }
                    let made = Box::pin(self.make(active, step)).await;
                    self.conclude(None).await;
                    made?;
                }
                next = later.take();
            }
            Ok(())
        }
        .await;
        let alert = self.notes.iter().skip(notes).find_map(|note| note.strip_prefix("Closed an alert: "));
        let alert = alert.map(|message| format!("The page says {message}"));
        active.note = outcome.err().map(|failure| {
            later.clear();
            for_user(&failure)
        });
        active.note = active.note.take().or(alert);
    }
}
