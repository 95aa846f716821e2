//! A payment whose form leads to a review page. The user may let one card stand for both.

use super::{
    keywords::{AGAIN, CONFIRMING, REFERENCE, Words},
    scene::{About, Holds, Scene},
};

/// What the card for the form showed.
#[derive(Debug, Clone, PartialEq)]
pub struct Payment {
    amount: String,
    payees: Vec<Vec<String>>,
    references: Vec<Vec<String>>,
}

impl Payment {
    /// Nothing unless the form has exactly one amount.
    pub fn submitted_by(scene: &Scene) -> Option<Self> {
        let visible = || scene.filled().filter(|field| field.holds != Holds::Hidden);
        let [amount] = visible().filter(|field| field.is_amount()).collect::<Vec<_>>()[..] else { return None };
        let on_page = |about| scene.facts.iter().filter(move |fact| fact.about == about).map(|fact| &fact.value);
        let payees = visible().filter(|field| field.is_account()).map(|field| &field.value);
        let references = visible().filter(|field| field.is(REFERENCE)).map(|field| &field.value);
        Some(Self {
            amount: number(&amount.value),
            payees: payees.chain(on_page(About::Payee)).map(|text| words(text)).collect(),
            references: references.chain(on_page(About::Reference)).map(|text| words(text)).collect(),
        })
    }

    /// The button confirms, nothing more has been entered, and the page states this payment and no other sum.
    pub fn is_confirmed_by(&self, scene: &Scene) -> bool {
        let stated = |about| scene.facts.iter().filter(move |fact| fact.about == about).map(|fact| &fact.value);
        let agree = |about, sent: &[Vec<String>]| stated(about).all(|value| sent.contains(&words(value)));
        let label = Words::of(&scene.name);
        label.has(CONFIRMING)
            && !label.has(AGAIN)
            && !scene.filled().any(|field| field.typed || (field.is_amount() && number(&field.value) != self.amount))
            && stated(About::Amount).count() > 0
            && stated(About::Amount).all(|amount| number(amount) == self.amount)
            && (self.payees.is_empty() || stated(About::Payee).count() > 0)
            && agree(About::Payee, &self.payees)
            && agree(About::Reference, &self.references)
    }
}

fn words(text: &str) -> Vec<String> {
    Words::of(&text.to_lowercase()).all().to_vec()
}

/// In hundredths: `£1,204.50` and `1204,5` are the same.
fn number(text: &str) -> String {
    let text = text.trim_matches(|sign: char| !sign.is_ascii_digit() && sign != '.');
    let (whole, cents) = text.rsplit_once(['.', ',']).filter(|(_, cents)| cents.len() < 3).unwrap_or((text, ""));
    format!("{}{cents:0<2}", whole.replace(['.', ',', ' '], ""))
}
