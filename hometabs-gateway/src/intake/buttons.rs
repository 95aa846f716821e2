//! A button's callback data, in both directions. Buttons stay in chats for ever, so a form is never reused.

use hometabs_proto::card::Approval;

use super::lists::ListPress;
use crate::{
    approval,
    conversation::{Button, ConversationId, Correction, Millis, Pick},
    live_status::Verbosity,
    model_choice::Setting,
    telegram::outgoing::Keyboard,
};

/// Telegram's limit.
pub const MAX_DATA_BYTES: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub enum Press {
    Errand(Button),
    Choose(Setting, String),
    Approval(Approval),
    Project(Option<i64>),
    Verbose(Verbosity),
    ConfirmOff { asked_at: Millis },
    List(ListPress),
    Entry(i64, String),
    Handover { card: i64, words: String },
    NotACode { message_id: i64 },
    DeleteNotes { first: i64, last: i64 },
    KeepNotes,
}

/// A button of a [`Keyboard`].
pub fn key(label: &str, press: &Press) -> (String, String) {
    (label.to_owned(), data(press))
}

/// One of a picker's, with a tick if it is the present choice.
pub fn option(label: &str, chosen: bool, press: &Press) -> (String, String) {
    key(&format!("{}{label}", if chosen { "✓ " } else { "" }), press)
}

pub fn data(press: &Press) -> String {
    match press {
        Press::Errand(Button::Stop { errand }) => format!("stop:{errand}"),
        Press::Errand(Button::Accept { card }) => format!("accept:{card}"),
        Press::Errand(Button::Decline { card }) => format!("decline:{card}"),
        Press::Errand(Button::Card { card, pick: Pick::Approve }) => format!("approve:{card}"),
        Press::Errand(Button::Card { card, pick: Pick::Deny }) => format!("deny:{card}"),
        Press::Errand(Button::Card { card, pick: Pick::Grant }) => format!("grant:{card}"),
        Press::Errand(Button::Card { card, pick: Pick::Option(index) }) => format!("option:{card}:{index}"),
        Press::Errand(Button::Correct(Correction { errand, first, last })) => format!("add:{errand}:{first}:{last}"),
        Press::Verbose(verbosity) => format!("verbose:{}", verbosity.number()),
        Press::Handover { card, words } => format!("hand:{card}:{words}"),
        Press::NotACode { message_id } => format!("not-a-code:{message_id}"),
        Press::Approval(mode) => format!("approval:{}", approval::name(*mode)),
        Press::Project(project) => format!("project:{}", project.unwrap_or(0)),
        Press::ConfirmOff { asked_at } => format!("off:{asked_at}"),
        Press::Entry(entry, verb) => format!("entry:{entry}:{verb}"),
        Press::DeleteNotes { first, last } => format!("delete-notes:{first}:{last}"),
        Press::KeepNotes => "keep-notes:".to_owned(),
        Press::List(press) => format!("list:{}", press.data()),
        Press::Choose(Setting::Model, model) => format!("model:{model}"),
        Press::Choose(Setting::Effort, effort) => format!("effort:{effort}"),
    }
}

/// Telegram says in which chat and topic a button was pressed, so those of a job or a project must name it.
pub fn address(keyboard: &mut Keyboard, to: ConversationId) {
    if to.side() != 0 {
        keyboard.iter_mut().flatten().for_each(|(_, data)| *data = format!("{}@{data}", to.side()));
    }
}

/// The side that [`address`] put ahead of the data, and the rest.
pub fn addressed(data: &str) -> (i64, &str) {
    data.split_once('@').and_then(|(side, rest)| Some((side.parse().ok()?, rest))).unwrap_or((0, data))
}

pub fn parse(data: &str) -> Option<Press> {
    let (kind, value) = data.split_once(':')?;
    let on_card = |card: &str, pick| Some(Press::Errand(Button::Card { card: card.parse().ok()?, pick }));
    Some(match kind {
        "stop" => Press::Errand(Button::Stop { errand: value.parse().ok()? }),
        "accept" => Press::Errand(Button::Accept { card: value.parse().ok()? }),
        "decline" => Press::Errand(Button::Decline { card: value.parse().ok()? }),
        "approve" => on_card(value, Pick::Approve)?,
        "deny" => on_card(value, Pick::Deny)?,
        "grant" => on_card(value, Pick::Grant)?,
        "option" => value.split_once(':').and_then(|(card, index)| on_card(card, Pick::Option(index.parse().ok()?)))?,
        "add" => {
            let mut ids = value.split(':').map(str::parse);
            let mut next = || ids.next()?.ok();
            Press::Errand(Button::Correct(Correction { errand: next()?, first: next()?, last: next()? }))
        }
        "verbose" => Press::Verbose(Verbosity::parse(value)?),
        "hand" => {
            let (card, words) = value.split_once(':')?;
            Press::Handover { card: card.parse().ok()?, words: words.to_owned() }
        }
        "not-a-code" => Press::NotACode { message_id: value.parse().ok()? },
        "approval" => Press::Approval(approval::parse(value)?),
        "project" => Press::Project(Some(value.parse().ok()?).filter(|project| *project != 0)),
        "off" => Press::ConfirmOff { asked_at: value.parse().ok()? },
        "entry" => {
            value.split_once(':').and_then(|(id, verb)| Some(Press::Entry(id.parse().ok()?, verb.to_owned())))?
        }
        "delete-notes" => {
            let (first, last) = value.split_once(':')?;
            Press::DeleteNotes { first: first.parse().ok()?, last: last.parse().ok()? }
        }
        "keep-notes" => Press::KeepNotes,
        "list" => Press::List(ListPress::parse(value)?),
        "model" => Press::Choose(Setting::Model, value.to_owned()),
        "effort" => Press::Choose(Setting::Effort, value.to_owned()),
        _ => return None,
    })
}
