//! The answers to `/approval`.

use hometabs_proto::card::Approval;

use crate::{
    approval::{MODES, name},
    conversation::Millis,
    intake::buttons::{self, Press},
    telegram::outgoing::Text,
};

pub fn current(mode: Approval) -> String {
    let meaning = match mode {
        Approval::All => "I ask before every click and every entry",
        Approval::Commits => "I ask before anything that pays, sends, posts, deletes or changes something",
        Approval::Off => "I ask for nothing, and the agent can pay, post and delete on its own",
    };
    format!("Approval: {} ({meaning}).", name(mode))
}

pub fn picker(mode: Approval, understood: bool) -> Text {
    let key = |option| buttons::option(name(option), option == mode, &Press::Approval(option));
    let hint = if understood {
        ""
    } else {
        "The mode is all, commits or off, such as /approval commits. /approval telegram leaves terminal sessions alone.\n\n"
    };
    Text { plain: format!("{hint}{}", current(mode)), html: None, keyboard: vec![MODES.map(key).to_vec()] }
}

pub fn confirm_off(mode: Approval, asked_at: Millis) -> Text {
    let plain = "Turn approvals off, for every chat? The agent could then pay, post and delete without asking, also \
                 when it is mistaken or misled by a page, and there would be no receipts.";
    let keys = [("Turn off", Press::ConfirmOff { asked_at }), ("Keep asking", Press::Approval(mode))];
    let keyboard = vec![keys.map(|(label, press)| buttons::key(label, &press)).to_vec()];
    Text { plain: plain.to_owned(), html: None, keyboard }
}
