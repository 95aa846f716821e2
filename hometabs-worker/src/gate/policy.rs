//! Whether a step runs or asks. Pure: the same errand, setting and step always give the same ruling.

use hometabs_proto::{
    card::{Approval, Grant},
    chrome::Guard,
};

use super::{
    action::{Action, Gesture, What},
    errand::Errand,
    keywords::reads_as_commit,
    meaning::{Meaning, Stage},
    review::Payment,
    scene::{Field, Holds, Scene},
    site::{self, Site},
};

#[derive(Debug, Clone, Copy)]
pub struct Setting {
    pub mode: Approval,
    /// On Chrome, what a step sends is judged too.
    pub sees_requests: bool,
    pub flag: Flag,
    /// The words of the intent read as a commit.
    pub intent_commits: bool,
}

/// What the model's `intent` says of a step. It comes with a whole `act`, and does not say which step it means.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Flag {
    #[default]
    None,
    /// It means this step if this step presses something.
    Raised,
    /// No step has asked for it yet, and this is the last that could.
    Due,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ruling {
    Run(Guard),
    /// Load the link's address, since a click would also run the page's handlers unseen.
    Follow,
    /// Run, with what the page's script sends meanwhile dropped inside the page.
    Muzzle,
    /// `then` is the guard for the step once it is approved.
    Ask {
        grant: Option<Grant>,
        then: Guard,
    },
}

pub fn rule(action: &Action, meaning: &Meaning, errand: &Errand, setting: Setting) -> Ruling {
    let ask = |grant| Ruling::Ask { grant, then: Guard::Approved };
    let is_input = match action.what {
        What::Input(..) | What::Accept { .. } => true,
        What::Open { .. } | What::Move | What::Hover => false,
    };
    let chooses = matches!(action.what, What::Input(Gesture::Choose(_) | Gesture::Type(_), _));
    let presses = matches!(meaning, Meaning::Unknown | Meaning::Visit { .. }) && !chooses;
    let flagged = setting.flag == Flag::Due || (setting.flag == Flag::Raised && presses);
    let site = action.site();
    let granted = setting.mode == Approval::Commits && errand.browsing.contains(&site);
    let offer = (setting.mode == Approval::Commits && !granted).then_some(Grant::BrowseSite);
    let usual = Ruling::Run(if granted { Guard::Browse } else { Guard::Judge });
    let unknown = if setting.sees_requests || granted { usual } else { ask(offer) };
    // A password manager's menu acts on the page that it is shown in.
    let page = errand.here.as_ref().filter(|_| action.scene().is_some_and(Scene::is_extension)).unwrap_or(&site);
    let signing_in = errand.signing_in(page).filter(|sign_in| sign_in.approved).map(|sign_in| sign_in.stage);
    let unseen = !setting.sees_requests && may_send_by_itself(action.what);

    match meaning {
        _ if setting.mode == Approval::Off => Ruling::Run(Guard::Off),
        // Leave to fill a card in is not leave to send it.
        Meaning::FillCard => Ruling::Ask { grant: None, then: Guard::Judge },
        Meaning::Confirm if setting.mode == Approval::Commits => Ruling::Run(Guard::Approved),
        Meaning::Submit if setting.mode == Approval::Commits => {
            ask(action.scene().and_then(Payment::submitted_by).map(|_| Grant::ConfirmToo))
        }
        Meaning::SignIn(_) if flagged => ask(offer),
        Meaning::Free if unseen && flagged && !setting.intent_commits => ask(offer),
        // A read that was dropped can only be repeated with an intent.
        Meaning::Reveal | Meaning::Unknown if flagged && !setting.intent_commits => ask(offer),
        _ if flagged || (setting.mode == Approval::All && is_input) => ask(None),
        Meaning::Commit { .. } | Meaning::Submit | Meaning::Confirm => ask(None),
        Meaning::Private(_) | Meaning::Carry(_) => ask(offer),
        Meaning::Free if unseen && !granted => Ruling::Muzzle,
        Meaning::Reveal if !setting.sees_requests && !granted => Ruling::Muzzle,
        Meaning::RejectCookies if !setting.sees_requests => Ruling::Muzzle,
        Meaning::Free | Meaning::Reveal => usual,
        Meaning::RejectCookies => Ruling::Run(Guard::RejectCookies),
        Meaning::Credential if signing_in.is_some() => Ruling::Run(Guard::Approved),
        Meaning::Credential => usual,
        Meaning::SignIn(stage) if signing_in.is_some_and(|reached| covers(reached, *stage)) => {
            Ruling::Run(Guard::Approved)
        }
        Meaning::SignIn(Stage::Start) => unknown,
        Meaning::SignIn(_) if granted => usual,
        Meaning::SignIn(_) => ask(offer),
        Meaning::Unknown => unknown,
        Meaning::Visit { to, free } => {
            let granted = granted && Site::of(to) == site;
            let token = if granted || errand.watched.as_ref() == Some(to) {
                site::names_token(to)
            } else {
                site::may_hold_token(to)
            };
            // A link that says "Send" may lead to a form, or its handler may send.
            let may_act = action.scene().is_some_and(|scene| reads_as_commit(&scene.name));
            match (setting.sees_requests, token) {
                (true, true) => Ruling::Run(Guard::Token),
                (false, true) => ask(offer),
                _ if granted && !may_act => usual,
                (true, false) => Ruling::Run(Guard::Judge),
                (false, false) if !free => ask(offer),
                (false, false) if is_input => Ruling::Follow,
                (false, false) => Ruling::Run(Guard::Judge),
            }
        }
    }
}

/// A field may save as it is typed in. What a search box, a code or a card's fields send is part of filling them.
fn may_send_by_itself(what: What) -> bool {
    let is_meant_to = |field: &Field| field.is_search() || field.is_code() || field.holds == Holds::Card;
    match what {
        What::Input(Gesture::Type(text), scene) => {
            !text.is_empty() && !scene.is_extension() && !scene.field.as_ref().is_some_and(is_meant_to)
        }
        _ => matches!(what, What::Hover),
    }
}

/// A sign-in's card covers its later stages. A second try at the password asks again, as it may lock the account.
fn covers(reached: Stage, next: Stage) -> bool {
    match next {
        Stage::Start => reached < Stage::Password,
        Stage::Name => reached < Stage::Name,
        Stage::Password => reached != Stage::Password && reached != Stage::Code,
        Stage::Challenge | Stage::Code => true,
    }
}

/// One of Aside's own tools. `None` if it may run unasked, else the grant that its card offers.
pub fn rule_tool(name: &str, errand: &Errand, mode: Approval) -> Option<Option<Grant>> {
    match (name, mode) {
        (_, Approval::Off) | ("memory_search" | "browser_profiles", _) => None,
        ("repl", Approval::Commits) => (!errand.code_allowed).then_some(Some(Grant::AllowCode)),
        _ => Some(None),
    }
}
