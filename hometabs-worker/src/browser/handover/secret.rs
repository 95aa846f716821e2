//! Types what the model must not see. A field is marked as hidden before its first key.

use serde::de::IgnoredAny;
use url::Url;

use crate::{
    browser::{
        failure::Failure,
        page::{Call, Element, Purpose},
        session::Session,
        steps::{fill::keys_for, target::Resolved},
        views::refs::Target,
    },
    gate::{action::Gesture, site::Site},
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
        let parts = if boxes.is_empty() { vec![(field, usize::MAX)] } else { boxes };
        for (target, _) in &parts {
            self.ask_of::<IgnoredAny>(target, Call::Hide { code }).await?;
        }
        let mut signs = text.chars().peekable();
        for (index, (target, size)) in parts.into_iter().enumerate() {
            let mut field = self.aim(target, Purpose::Type, None).await?;
            if index == 0 {
                self.gate.hide(Site::of(&address_of(&field)?), text, code);
                // The gate is not shown the text, which could get onto a card from there.
                field = self.clear_input("Type your code into", Gesture::Type(""), field).await?;
                self.picture_ahead(true).await;
            }
            let part: String = signs.by_ref().take(size).collect();
            self.send(&field.target, keys_for(&field, &part)?, signs.peek().is_none(), None).await?;
        }
        Ok(())
    }
}
