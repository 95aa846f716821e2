//! Types what the model must not see. A field is marked as hidden before its first key.

use serde::de::IgnoredAny;
use url::Url;

use crate::{
    browser::{
        failure::Failure,
        fill::keys_for,
        page::{Call, Element, Purpose},
        refs::{Place, Target},
        session::Session,
        target::Resolved,
    },
    gate::{deed::Gesture, site::Site},
};

/// Each box of a code, and how many characters it takes.
pub type Boxes = Vec<(Target, usize)>;

pub fn address_of(field: &Resolved) -> Result<Url, Failure> {
    let url = Url::parse(&field.scene.url).ok().filter(|url| url.scheme().starts_with("http"));
    url.ok_or_else(|| format!("{} belongs to no site", field.target.label).into())
}

impl Session {
    /// Empty for a field that takes the whole text.
    pub(super) async fn boxes(&mut self, field: &Target) -> Result<Boxes, Failure> {
        let boxes: Vec<(u32, usize)> = self.ask_of(field, Call::Boxes).await?;
        let target = |id| Target { element: Element { id, ..field.element.clone() }, mark: None, ..field.clone() };
        Ok(boxes.into_iter().map(|(id, size)| (target(id), size)).collect())
    }

    /// The value is not read back, since many pages send a code and clear it at its last key.
    pub(super) async fn type_secret(
        &mut self,
        field: Target,
        boxes: Boxes,
        text: &str,
        code: bool,
    ) -> Result<(), Failure> {
        let first = field.clone();
        let parts = if boxes.is_empty() { vec![(field, usize::MAX)] } else { boxes };
        for (target, _) in &parts {
            self.ask_of::<IgnoredAny>(target, Call::Hide { code }).await?;
        }
        let (mut signs, mut url) = (text.chars().peekable(), String::new());
        for (index, (target, size)) in parts.into_iter().enumerate() {
            let mut field = self.aim(target, Purpose::Type, None).await?;
            if index == 0 {
                url = field.scene.url.clone();
                self.gate.hide(Site::of(&address_of(&field)?), text);
                // The gate is not shown the text, which could get onto a card from there.
                field = self.clear_input("Type your code into", Gesture::Type(""), field).await?;
            }
            let part: String = signs.by_ref().take(size).collect();
            self.send(&field.target, keys_for(&field, &part)?, signs.peek().is_none(), None).await?;
        }
        // The page may have gone on to another site, which must not be told the text.
        if self.ask_of::<IgnoredAny>(&first, Call::Hide { code }).await.is_ok() {
            let _ = self.cover(&first.place, &url, false).await;
        }
        Ok(())
    }

    /// Has the document at `url` find its echoes of what was typed on its site. With `blank`, for a screenshot.
    pub async fn cover(&mut self, place: &Place, url: &str, blank: bool) -> Result<(), Failure> {
        for text in Url::parse(url).map(|url| self.gate.hidden_on(&Site::of(&url))).unwrap_or_default() {
            self.ask::<IgnoredAny>(place, Call::Cover { text: &text, blank }).await?;
        }
        Ok(())
    }
}
