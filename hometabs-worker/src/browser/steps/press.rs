//! Presses keys. Each key that may activate something is judged by where the focus is by then.

use hometabs_proto::chrome::Input;

use super::target::Resolved;
use crate::{
    browser::{address, failure::Failure, session::Session},
    gate::{
        action::{Gesture, run_of_keys},
        policy::Flag,
    },
};

impl Session {
    pub async fn press(&mut self, mut focus: Resolved, mut keys: &[Input]) -> Result<(), Failure> {
        let flag = self.turn.flag;
        loop {
            let (run, rest) = keys.split_at(run_of_keys(keys, &focus.scene));
            let Some(first) = run.first() else { return Ok(()) };
            focus.facts.href.as_deref().map_or(Ok(()), address::check_link)?;
            let text: String = run.iter().map(entered).collect();
            let (verb, gesture) = match Gesture::of_key(first, &focus.scene) {
                Gesture::Type(_) if !text.is_empty() => ("Type into".to_owned(), Gesture::Type(&text)),
                // The focus is on no field that we know, but what is typed may be a secret all the same.
                gesture if text.len() > 2 => (format!("Press {} keys on", run.len()), gesture),
                gesture => (format!("Press {} on", run.iter().map(name).collect::<Vec<_>>().join(" ")), gesture),
            };
            // An intent means the last of the keys, not the Tab before it.
            self.turn.flag = if flag == Flag::Due && !rest.is_empty() { Flag::Raised } else { flag };
            let cleared = self.clear_input(&verb, gesture, focus).await?;
            if !self.follow_if_ruled(&cleared).await? {
                self.send(&cleared.target, run.to_vec(), true, None).await?;
            }
            if rest.is_empty() {
                return Ok(());
            }
            (focus, keys) = (self.pick(None).await?, rest);
        }
    }
}

fn entered(input: &Input) -> &str {
    match input {
        Input::Text(text) => text,
        Input::Key { key, held } if key.len() == 1 && held.iter().all(|name| name == "Shift") => key,
        _ => "",
    }
}

fn name(input: &Input) -> String {
    let Input::Key { key, held } = input else { return String::new() };
    [&held[..], &[if key == " " { "Space".to_owned() } else { key.clone() }]].concat().join("+")
}
