//! Raises the card for what the Chrome host holds, and lets it out or aborts it.

use hometabs_proto::{
    card::{Approval, Card, Grant},
    chrome::{Answer, Held, Op},
};

use crate::{
    browser::{backend::unexpected, failure::Failure, session::Session},
    gate::{
        card,
        keywords::{SECRET, Words},
        meaning::{Meaning, Stage},
    },
};

impl Session {
    /// Returns the report that follows the release, and whether the step may go on.
    pub async fn decide_held(&mut self, held: &[Held]) -> Result<(Answer, Result<(), Failure>), Failure> {
        let decision = self.ask_about(held).await;
        let tab = self.current.clone().unwrap_or_default();
        let frame = self.turn.frame.clone();
        let ops = vec![Op::Release { allow: matches!(decision, Ok(true)) }, Op::Settle { frame }, Op::Tabs];
        let report = self.backend.run(&tab, ops).await?.pop().ok_or_else(unexpected)??;
        Ok((report, decision.map(drop)))
    }

    async fn ask_about(&mut self, held: &[Held]) -> Result<bool, Failure> {
        let Some(mut case) = self.turn.case.clone().filter(|_| !self.turn.asked) else {
            self.notes.push("The page tried to send something more, which was stopped. If the errand needs it, repeat the step with an intent.".to_owned());
            return Ok(false);
        };
        self.turn.asked = true;
        let mut card = card::of_held(case.card.clone(), case.scene.as_ref(), held);
        let identities: Vec<_> =
            case.identity.iter().cloned().chain([format!("{} {:?}", card.site, card.values)]).collect();
        self.gate.check_not_denied(&identities)?;

        let commits = held.iter().any(|request| request.commit);
        let has_secret =
            held.iter().flat_map(|request| &request.fields).any(|field| Words::of(&field.name).has(SECRET));
        match case.meaning {
            // A password manager has filled the form in and sent it.
            Meaning::Credential if has_secret && !commits => {
                case.meaning = Meaning::SignIn(Stage::Password);
                card.verb = "Sign in with".to_owned();
            }
            Meaning::SignIn(Stage::Start) if has_secret => case.meaning = Meaning::SignIn(Stage::Password),
            _ => {}
        }
        let may_offer = self.gate.mode() == Approval::Commits && !self.gate.errand().browsing.contains(&case.site);
        let grant = (may_offer && !commits).then_some(Grant::BrowseSite);
        let screenshot = self.marked_screenshot(&case, held.iter().any(|request| request.navigation)).await;
        let card = Card { grant, screenshot, intent: self.turn.intent_to_show(), ..card };
        let (permit, leave) = self.show_card(card, &identities).await?;
        self.gate.errand().note(&case.meaning, &case.site, None, leave);
        self.turn.permit = Some(permit);
        self.turn.case = Some(case);
        Ok(true)
    }
}
