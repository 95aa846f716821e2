//! What the user has had typed for them, which a page may well show again: kept from the model and off cards.

use std::{
    collections::VecDeque,
    sync::{MutexGuard, PoisonError},
};

use hometabs_proto::{
    card::Card,
    handover::{FromHandover, Hidden},
    worker::Secret,
};
use rmcp::model::{CallToolResult, ContentBlock};

use super::{Gate, echo, site::Site};

const KEPT: usize = 32;
/// Masking less than this would hide ordinary numbers.
const SHORTEST: usize = 4;
const WITHHELD: &str = "(A picture or file is left out, since it may show a code or other secret of the user's. Use the \
                        screenshot tool, which covers those.)";

/// Each with the site that it was typed on. It outlives the errand, as the page does.
#[derive(Default)]
pub struct Typed {
    texts: VecDeque<(Site, String)>,
    /// Of codes from before a restart, until a page shows them.
    traces: Vec<(Site, u16)>,
}

impl Typed {
    fn add(&mut self, site: Site, text: String) {
        let entry = (site, text);
        if !self.texts.contains(&entry) {
            self.texts.push_front(entry);
            self.texts.truncate(KEPT);
        }
    }
}

impl Gate {
    fn typed(&self) -> MutexGuard<'_, Typed> {
        self.hidden.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Only a `code` leaves a trace on the disk. A password's would help to guess it.
    pub(crate) fn hide(&self, site: Site, text: &str, code: bool) {
        let text = text.trim().to_owned();
        if text.chars().count() < SHORTEST {
            return;
        }
        if let Some(user) = &self.user {
            let trace = code.then(|| echo::trace(&text));
            user.show(FromHandover::Typing(Hidden { site: site.0.clone(), text: Some(Secret(text.clone())), trace }));
        }
        self.typed().add(site, text);
    }

    /// Takes over what earlier workers have typed.
    pub(crate) fn inherit(&self, Hidden { site, text, trace }: Hidden) {
        match text {
            Some(text) => self.typed().add(Site(site), text.0),
            None => self.typed().traces.extend(trace.map(|trace| (Site(site), trace))),
        }
    }

    pub(crate) fn hides_anything(&self) -> bool {
        let typed = self.typed();
        !typed.texts.is_empty() || !typed.traces.is_empty()
    }

    pub(crate) fn has_traces_on(&self, site: &Site) -> bool {
        self.typed().traces.iter().any(|(typed_on, _)| typed_on == site)
    }

    /// Hides whatever in this text of the site's fits one of its traces.
    pub(crate) fn recognise(&self, site: &Site, text: &str) {
        let mut typed = self.typed();
        let traces = typed.traces.iter().filter(|(typed_on, _)| typed_on == site);
        for code in traces.flat_map(|(_, trace)| echo::fitting(text, *trace)).collect::<Vec<_>>() {
            typed.add(site.clone(), code);
        }
    }

    /// Only a site's own documents may be told what to cover.
    pub(crate) fn hidden_on(&self, site: &Site) -> Vec<String> {
        self.typed().texts.iter().filter(|(typed_on, _)| typed_on == site).map(|(_, text)| text.clone()).collect()
    }

    pub(crate) fn conceal(&self, text: &str) -> String {
        self.typed().texts.iter().fold(text.to_owned(), |text, (_, secret)| echo::without(&text, secret))
    }

    pub(crate) fn conceal_result(&self, result: &mut CallToolResult) {
        for block in &mut result.content {
            if let ContentBlock::Text(block) = block {
                block.text = self.conceal(&block.text);
            }
        }
    }

    /// For what Aside's own tools give. It may be of any page, and nothing in it has been covered there.
    pub(crate) fn conceal_foreign(&self, result: &mut CallToolResult) {
        if !self.hides_anything() {
            return;
        }
        if let Some(data) = result.structured_content.take().filter(|_| result.content.is_empty()) {
            result.content.push(ContentBlock::text(data.to_string()));
        }
        let sites: Vec<_> = self.typed().traces.iter().map(|(site, _)| site.clone()).collect();
        for block in &mut result.content {
            let ContentBlock::Text(block) = block else {
                *block = ContentBlock::text(WITHHELD);
                continue;
            };
            sites.iter().for_each(|site| self.recognise(site, &block.text));
            let text = self.conceal(&block.text);
            block.text = self.typed().texts.iter().fold(text, |text, (_, secret)| echo::without_boxes(&text, secret));
        }
    }

    pub(super) fn conceal_card(&self, mut card: Card) -> Card {
        let fields = card.facts.iter_mut().chain(&mut card.values);
        let texts = fields.flat_map(|field| [&mut field.name, &mut field.value]);
        texts.chain([&mut card.object]).for_each(|text| *text = self.conceal(text));
        card
    }
}
