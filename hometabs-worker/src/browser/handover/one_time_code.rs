//! `enter_code`: the code goes from the user's message into one field of the site that they were told.

use hometabs_proto::{card::Reply, handover::Need};
use serde::Deserialize;

use super::{UNDELIVERED, secret::address_of};
use crate::{
    browser::{
        OnStep,
        failure::Failure,
        page::{Entry, Purpose},
        session::Session,
        views::view::Query,
    },
    gate::{
        keywords::{ACCOUNT, AMOUNT, MESSAGE},
        scene::{About, Field},
        site,
    },
};

const TYPED: &str = "The user's code is typed in. Submit it, unless the page has.";

#[derive(Deserialize)]
pub struct EnterCode {
    #[serde(rename = "ref")]
    target: String,
}

impl Session {
    pub async fn enter_code(
        &mut self,
        EnterCode { target }: EnterCode,
        on_step: OnStep<'_>,
    ) -> Result<String, Failure> {
        on_step("Asking you for a code".to_owned());
        self.refresh_once().await?;
        let field = self.resolve(&target, Purpose::Focus, None).await?;
        let is_for_else = |field: &Field| {
            !field.is_code() && (field.is_search() || [AMOUNT, ACCOUNT, MESSAGE].into_iter().any(|list| field.is(list)))
        };
        if field.facts.entry != Entry::Line || field.scene.field.as_ref().is_none_or(is_for_else) {
            return Err(format!("{} is not a field for a code. The user was not asked", field.target.label).into());
        }
        let site = site::host(&address_of(&field)?);
        let boxes = self.boxes(&field.target).await?;
        // A code may release a payment, so the user reads what the page says of one.
        let facts = field.scene.facts.iter().filter(|fact| fact.about != About::Context);
        let facts = facts
            .map(|fact| hometabs_proto::card::Field { name: fact.name.clone(), value: self.gate.conceal(&fact.value) });
        let need = Need::Code {
            site,
            field: self.gate.conceal(&field.scene.name),
            facts: facts.collect(),
            length: (!boxes.is_empty()).then(|| boxes.iter().map(|(_, size)| size).sum()),
        };

        let user = self.gate.user()?;
        self.gate.end_review();
        let code = match self.attending(user.need(need), None).await {
            Reply::Code(code) => code.0,
            Reply::Denied => return Err("The user gave no code and cancelled. Say what is left undone".into()),
            _ => return Err(UNDELIVERED.into()),
        };
        // A target is an element of one document, so it cannot have become another site's meanwhile.
        match Box::pin(self.type_secret(field.target, boxes, &code, true)).await {
            Err(Failure::Stale { .. }) => {
                return Err(
                    "The page changed while the user was asked, so their code was not typed in full. Look".into()
                );
            }
            typed => typed?,
        }
        self.notes.push(TYPED.to_owned());
        Ok(self.report("", Query::CHANGES).await.unwrap_or_else(|failure| failure.to_string()))
    }
}
