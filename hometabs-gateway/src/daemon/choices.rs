//! `/model` and `/effort`, and the list of models that they choose from.

use hometabs_proto::worker::{Credential, Model};

use super::{Daemon, commands::Invocation, now};
use crate::{
    conversation::{ConversationId, Outcome, Tap},
    model_choice::{self, Models, Setting},
    settings::Settings,
    store::{Preference, Store, Write},
    telegram::courier::AfterTap,
    wording::choices,
};

/// A `/model` or `/effort` that waits for the list. Its update stays in the inbox meanwhile.
pub struct Deferred {
    update_id: i64,
    id: ConversationId,
    setting: Setting,
    argument: String,
}

pub fn stored_models(store: &Store, settings: &Settings) -> rusqlite::Result<Models> {
    Ok(Models {
        list: store.models()?,
        fetched_at: store.preference(Preference::ModelsFetchedAt)?.and_then(|at| at.parse().ok()).unwrap_or_default(),
        model: store.preference(Preference::Model)?.unwrap_or_else(|| settings.model.clone()),
        wanted_effort: store.preference(Preference::Effort)?.unwrap_or_else(|| settings.effort.clone()),
        configured_model: settings.model.clone(),
    })
}

impl Daemon {
    pub(super) fn on_choice_command(
        &mut self,
        setting: Setting,
        &Invocation { id, argument, update, .. }: &Invocation,
    ) {
        let is_known = self.uses_cli_list() || self.models.is_fresh(now());
        let Some(update) = update.filter(|_| !is_known) else { return self.answer_choice(id, setting, argument) };
        if self.deferred.is_empty() {
            let (settings, done) = (self.settings.clone(), self.fetched_models.clone());
            tokio::spawn(async move { done.send(model_choice::fetch::fetch(&settings).await).await });
        }
        self.deferred.push(Deferred { update_id: update.id, id, setting, argument: argument.to_owned() });
        self.mark_seen(update.id, Some(update.json.clone()));
    }

    /// A choice applies from the next message, so no errand may start ahead of it.
    pub(super) fn choice_is_pending(&self) -> bool {
        self.deferred.iter().any(|deferred| !deferred.argument.is_empty())
    }

    pub(super) fn on_model_list(&mut self, fetched: anyhow::Result<Vec<Model>>) {
        match fetched {
            Ok(list) if !list.is_empty() => self.keep_list(list),
            Ok(_) => tracing::warn!("Anthropic's list of models is empty; keeping the last one"),
            Err(error) => tracing::warn!("cannot fetch the list of models; keeping the last one: {error:#}"),
        }
        for Deferred { update_id, id, setting, argument } in std::mem::take(&mut self.deferred) {
            self.mark_seen(update_id, None);
            self.answer_choice(id, setting, &argument);
        }
    }

    pub(super) fn on_cli_models(&mut self, mut list: Vec<Model>) {
        list.retain(|model| model_choice::model_id(&model.id).is_some());
        if self.uses_cli_list() && !list.is_empty() && list != self.models.list {
            self.keep_list(list);
        }
    }

    fn uses_cli_list(&self) -> bool {
        matches!(self.settings.credential, Credential::LocalLogin(_))
    }

    fn keep_list(&mut self, list: Vec<Model>) {
        let fetched_at = now();
        self.round.writes.push(Write::Models(list.clone()));
        self.round.writes.push(Write::Preference(Preference::ModelsFetchedAt, fetched_at.to_string()));
        self.change_models(|models| (models.list, models.fetched_at) = (list, fetched_at));
    }

    fn answer_choice(&mut self, id: ConversationId, setting: Setting, argument: &str) {
        if argument.is_empty() {
            self.say(id, choices::picker(setting, &self.models));
        } else if self.choose(setting, argument).is_some() {
            self.say(id, choices::changed(&self.models));
        } else {
            self.say(id, choices::not_understood(setting, &self.models));
        }
    }

    pub(super) fn on_choice_pressed(&mut self, id: ConversationId, setting: Setting, value: &str, tap: Tap) {
        if self.choose(setting, value).is_none() {
            return self.settle(id.chat, tap, Outcome::Expired);
        }
        let after = AfterTap::Replace(choices::changed(&self.models));
        self.answer_tap(id.chat, tap, "Changed.", after);
    }

    fn choose(&mut self, setting: Setting, typed: &str) -> Option<()> {
        let (preference, value) = match setting {
            Setting::Model => (Preference::Model, self.models.find(typed)?),
            Setting::Effort => (Preference::Effort, model_choice::effort_level(typed)?.to_owned()),
        };
        self.round.writes.push(Write::Preference(preference, value.clone()));
        self.change_models(|models| match setting {
            Setting::Model => models.model = value,
            Setting::Effort => models.wanted_effort = value,
        });
        Some(())
    }

    fn change_models(&mut self, change: impl FnOnce(&mut Models)) {
        let before = self.models.choice();
        change(&mut self.models);
        if self.models.choice() != before {
            self.scheduler.choice_changed();
        }
    }
}
