//! Keeps a site's echo of what the user had typed out of views and pictures.

use hometabs_proto::{card::Approval, chrome::Guard};
use serde::de::IgnoredAny;
use url::Url;

use crate::{
    browser::{failure::Failure, page::Call, session::Session, views::refs::Place},
    gate::site::Site,
};

impl Session {
    /// Has the document find its echoes, and says whether it has any. With `blank`, for the picture being taken.
    pub async fn cover(&mut self, place: &Place, blank: bool) -> Result<bool, Failure> {
        if !self.gate.hides_anything() {
            return Ok(false);
        }
        // Only the document knows whose it is by now, and another site's must not be told the text.
        let Ok(url) = Url::parse(&self.ask::<IgnoredAny>(place, Call::Window).await?.url) else { return Ok(false) };
        let (site, mut found) = (Site::of(&url), false);
        if self.gate.has_traces_on(&site) {
            let words: String = self.ask(place, Call::AllWords).await?.outcome;
            self.gate.recognise(&site, &words);
        }
        for text in self.gate.hidden_on(&site) {
            found |= self.ask::<bool>(place, Call::Cover { text: &text, blank }).await?.outcome;
        }
        Ok(found)
    }

    /// A held form lets no script cover an echo. So a page that has one, or `will_echo`, is pictured before its input.
    pub async fn picture_ahead(&mut self, will_echo: bool) {
        let may_be_held = self.backend.sees_requests()
            && self.gate.mode() != Approval::Off
            && matches!(self.turn.guard, Some(Guard::Judge | Guard::Browse));
        if !may_be_held || !self.gate.hides_anything() {
            return;
        }
        let (Some(case), Ok(top)) = (self.turn.case.clone(), self.top()) else { return };
        self.turn.echoes = will_echo || self.cover(&top, false).await.unwrap_or(true);
        if self.turn.echoes {
            self.turn.picture_ahead = Box::pin(self.marked_screenshot(&case, false)).await;
        }
    }
}
