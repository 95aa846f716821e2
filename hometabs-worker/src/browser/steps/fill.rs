//! Gives fields their values, and checks that the values stuck.

use hometabs_proto::chrome::Input;
use serde::de::IgnoredAny;

use super::{act::clickable, keys, target::Resolved};
use crate::{
    browser::{
        failure::Failure,
        page::{Call, Element, Entry, Purpose},
        session::Session,
        views::{refs::Target, render::quoted},
    },
    gate::action::Gesture,
};

impl Session {
    /// Replaces a field's value. Filling a form does not wait for the page between fields, unless `settle`.
    pub async fn fill(&mut self, field: Resolved, text: &str, settle: bool) -> Result<(), Failure> {
        let field = &self.clear_filling(field, text).await?;
        let target = &field.target;
        match field.facts.entry {
            Entry::Line | Entry::Lines => {
                let inputs = if text.is_empty() { vec![keys::press("Backspace")] } else { keys_for(field, text)? };
                self.send(target, inputs, settle, Some(Call::Holds { text })).await
            }
            Entry::Value => {
                self.change::<IgnoredAny>(&target.place, Some(target), Call::SetValue { text }, settle).await?;
                self.confirm(target, text).await
            }
            // Lists often load or submit something, so they are always waited for.
            Entry::List => match self.change::<String>(&target.place, Some(target), Call::Choose { text }, true).await?
            {
                Some(chosen) => self.confirm(target, &chosen).await,
                None => Ok(()),
            },
            Entry::None => Err(takes_no_text(target)),
        }
    }

    async fn clear_filling(&mut self, field: Resolved, text: &str) -> Result<Resolved, Failure> {
        match field.facts.entry {
            Entry::None => Err(takes_no_text(&field.target)),
            _ if field.scene.field.is_some() => {
                keys_for(&field, text)?;
                self.clear_input("Type into", Gesture::Type(text), field).await
            }
            _ => {
                // A part of an option's label chooses it too.
                let options = &field.facts.control.options;
                let alike: Vec<_> =
                    options.iter().filter(|label| label.to_lowercase().contains(&text.to_lowercase())).collect();
                let option = if let [only] = alike[..] { only.clone() } else { text.to_owned() };
                self.clear_input("Choose in", Gesture::Choose(&option), field).await
            }
        }
    }

    async fn confirm(&mut self, field: &Target, text: &str) -> Result<(), Failure> {
        match self.ask_of::<IgnoredAny>(field, Call::Holds { text }).await {
            Err(refused @ Failure::Refused { .. }) => Err(refused),
            _ => Ok(()),
        }
    }

    /// Chooses in a native list, or opens a page's own dropdown and clicks the option.
    pub async fn select(&mut self, mut list: Resolved, text: &str, settle: bool) -> Result<(), Failure> {
        if matches!(list.facts.entry, Entry::List | Entry::Value) {
            return self.fill(list, text, settle).await;
        }
        // Opening is a click, and this step must not pass for choosing when it has in fact pressed "Pay".
        if matches!(&*list.facts.control.role, "link" | "checkbox" | "radio" | "switch" | "option") {
            return Err(format!("{} is not a dropdown. Use click or check", list.target.label).into());
        }
        if !self.ask_of::<bool>(&list.target, Call::NoteClosed).await? {
            list = self.clear_input("Choose in", Gesture::Choose(text), clickable(list)?).await?;
            self.click(&list, 1, false, Call::Landed).await?;
        }
        let mut found = self.ask_of(&list.target, Call::Option { text }).await;
        let searchable =
            list.facts.entry == Entry::Line && !list.facts.control.states.iter().any(|state| state == "readonly");
        if searchable && matches!(found, Err(Failure::Refused { .. })) {
            let field = self.aim(list.target.clone(), Purpose::Type, None).await?;
            let field = self.clear_choosing(Gesture::Type(text), field).await?;
            self.send(&field.target, keys_for(&field, text)?, true, None).await?;
            // With no match the search shows nothing, and the choices seen before it are the more useful answer.
            found = self.ask_of(&list.target, Call::Option { text }).await.or(found);
        }
        let element = Element { document: list.target.element.document.clone(), id: found? };
        let option =
            Target { place: list.target.place.clone(), element, label: format!("option {}", quoted(text)), mark: None };
        let option = self.aim(option, Purpose::Click, None).await?;
        let option = self.clear_choosing(Gesture::Click, clickable(option)?).await?;
        self.click(&option, 1, false, Call::Landed).await
    }
}

fn takes_no_text(target: &Target) -> Failure {
    format!("{} takes no text. Use select, or click it and type without a ref", target.label).into()
}

pub fn keys_for(field: &Resolved, text: &str) -> Result<Vec<Input>, Failure> {
    if field.facts.entry == Entry::Line && text.contains(['\n', '\r']) {
        return Err(format!("{} holds one line. To submit, add a press step with Enter", field.target.label).into());
    }
    // A full field may pass the focus on, and Space would press the button that gets it.
    let space = keys::press(" ");
    let may_fill = field.facts.bounded || !text.contains(char::is_alphabetic);
    let harmless = |input| {
        if input == space && may_fill && field.scene.field.is_some() { Input::Text(" ".to_owned()) } else { input }
    };
    Ok(keys::typing(text).into_iter().map(harmless).collect())
}
