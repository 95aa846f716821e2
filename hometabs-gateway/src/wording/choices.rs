//! The answers to `/model` and `/effort`.

use crate::{
    intake::buttons::{self, MAX_DATA_BYTES, Press},
    model_choice::{EFFORTS, Models, Setting},
    telegram::outgoing::{Keyboard, Text},
};

/// Older models can still be typed.
const MAX_BUTTONS: usize = 24;

pub fn current(models: &Models) -> String {
    let choice = models.choice();
    format!("Model: {}\nEffort: {}", choice.model, choice.effort.as_deref().unwrap_or("none"))
}

pub fn picker(setting: Setting, models: &Models) -> Text {
    let keyboard = keyboard(setting, models);
    let hint = match setting {
        Setting::Model if keyboard.is_empty() => {
            "I have no list of models. Send its id, such as /model claude-opus-5-6"
        }
        Setting::Effort if keyboard.is_empty() => "This model has no effort levels.",
        Setting::Model => "Choose a model:",
        Setting::Effort => "Choose an effort:",
    };
    Text { plain: format!("{}\n\n{hint}", current(models)), html: None, keyboard }
}

pub fn not_understood(setting: Setting, models: &Models) -> Text {
    let plain = match setting {
        Setting::Model if models.list.is_empty() => {
            "I don't know that model. Its id begins with claude-, such as /model claude-opus-5-6".to_owned()
        }
        Setting::Model => "I don't know that model. Choose one of these:".to_owned(),
        Setting::Effort => format!("The effort is one of {}, such as /effort high", EFFORTS.join(", ")),
    };
    Text { plain, html: None, keyboard: keyboard(setting, models) }
}

pub fn changed(models: &Models) -> String {
    let wanted = &models.wanted_effort;
    let fallback = match models.choice().effort {
        Some(effort) if effort == *wanted => String::new(),
        Some(effort) => format!("This model has no {wanted} effort, so I use {effort}. "),
        None => format!("This model has no {wanted} effort and no lower one, so I use none. "),
    };
    format!("{}\n\n{fallback}This applies from the next message.", current(models))
}

fn keyboard(setting: Setting, models: &Models) -> Keyboard {
    let choice = models.choice();
    let (options, chosen, per_row): (Vec<(&str, &str)>, _, _) = match setting {
        Setting::Model => (models.list.iter().map(|model| (&*model.name, &*model.id)).collect(), Some(choice.model), 2),
        Setting::Effort => (models.efforts().into_iter().map(|effort| (effort, effort)).collect(), choice.effort, 3),
    };
    let key = |(label, value): (&str, &str)| {
        buttons::option(label, chosen.as_deref() == Some(value), &Press::Choose(setting, value.to_owned()))
    };
    let keys = options.into_iter().map(key).filter(|(_, data)| data.len() <= MAX_DATA_BYTES);
    keys.take(MAX_BUTTONS).collect::<Vec<_>>().chunks(per_row).map(<[_]>::to_vec).collect()
}
