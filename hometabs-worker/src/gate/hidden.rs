//! What the user has had typed for them, which a page may well show again: kept from the model and off cards.

use std::{collections::VecDeque, sync::MutexGuard, sync::PoisonError};

use hometabs_proto::card::Card;
use rmcp::model::{CallToolResult, ContentBlock};

use super::{Gate, secrets::DOTS, site::Site};

const KEPT: usize = 16;
/// Masking less than this would hide ordinary numbers.
const SHORTEST: usize = 4;
/// From this length on, a number is itself even beside letters, as in `code%3D481516`.
const UNMISTAKABLE: usize = 6;

/// Each text with the site that it was typed on. It outlives the errand, as the page does.
pub type Hidden = VecDeque<(Site, String)>;

impl Gate {
    fn hidden(&self) -> MutexGuard<'_, Hidden> {
        self.hidden.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn hide(&self, site: Site, text: &str) {
        let (mut hidden, entry) = (self.hidden(), (site, text.trim().to_owned()));
        if entry.1.chars().count() >= SHORTEST && !hidden.contains(&entry) {
            hidden.push_front(entry);
            hidden.truncate(KEPT);
        }
    }

    /// Only a site's own documents may be told what to cover.
    pub(crate) fn hidden_on(&self, site: &Site) -> Vec<String> {
        self.hidden().iter().filter(|(typed_on, _)| typed_on == site).map(|(_, text)| text.clone()).collect()
    }

    pub(crate) fn conceal(&self, text: &str) -> String {
        self.hidden().iter().fold(text.to_owned(), |text, (_, secret)| without(&text, secret))
    }

    pub(crate) fn conceal_result(&self, result: &mut CallToolResult) {
        for block in &mut result.content {
            if let ContentBlock::Text(block) = block {
                block.text = self.conceal(&block.text);
            }
        }
    }

    pub(super) fn conceal_card(&self, mut card: Card) -> Card {
        let fields = card.facts.iter_mut().chain(&mut card.values).map(|field| &mut field.value);
        fields.chain([&mut card.object]).for_each(|text| *text = self.conceal(text));
        card
    }
}

/// In any letter case, and however the page has grouped it.
fn without(text: &str, secret: &str) -> String {
    let is_number = secret.len() >= UNMISTAKABLE && secret.bytes().all(|byte| byte.is_ascii_digit());
    let joins = |sign: char| if is_number { sign.is_ascii_digit() } else { sign.is_ascii_alphanumeric() };
    let (mut shown, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        match after(rest, secret).filter(|after| !shown.ends_with(joins) && !after.starts_with(joins)) {
            Some(after) => (shown, rest) = (shown + DOTS, after),
            None => {
                shown.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
    }
    shown
}

/// What follows the secret, if the text begins with it.
fn after<'a>(text: &'a str, secret: &str) -> Option<&'a str> {
    secret.char_indices().try_fold(text, |rest, (index, wanted)| {
        let is_wanted = |sign: char| sign.eq_ignore_ascii_case(&wanted);
        let past_gap = || rest.strip_prefix([' ', '-', '+', '\n']).filter(|_| index > 0)?.strip_prefix(is_wanted);
        rest.strip_prefix(is_wanted).or_else(past_gap)
    })
}

#[cfg(test)]
mod tests {
    use super::without;

    #[test]
    fn an_echo_is_masked_however_it_is_grouped_and_other_numbers_stay() {
        for (secret, text, shown) in [
            ("481516", "“481 516” is wrong, and so is 4-8-1-5-1-6", "“••••” is wrong, and so is ••••"),
            ("481516", "/next?to=code%3D481516&n=94815160", "/next?to=code%3D••••&n=94815160"),
            ("1204", "button \"Go\" [e1204] 1204", "button \"Go\" [e1204] ••••"),
            ("x7k2mq", "X7K-2MQ", "••••"),
        ] {
            assert_eq!(without(text, secret), shown);
        }
    }
}
