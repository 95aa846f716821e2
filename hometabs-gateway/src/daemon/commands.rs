//! Answers commands. None of them waits behind an errand, or makes anything else wait for the network.

use hometabs_proto::worker::{Credential, Model};

use super::{Daemon, effects::Act, now};
use crate::{
    conversation::{ConversationId, Event, Outcome, Tap},
    intake::{
        command::{Command, Setting},
        lists::List,
    },
    model_choice::{self, Models},
    settings::Settings,
    store::{Preference, Store, Write},
    telegram::{courier::AfterTap, poller::Update},
    wording::{self, choices, help},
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
    pub(super) fn on_command(&mut self, id: ConversationId, command: Command, update: Update) {
        match command {
            Command::Stop => {
                let (here, elsewhere) = (self.is_working_in(id), self.other_topics(id));
                self.scheduler.to_stop(id).into_iter().for_each(|id| self.handle(id, Event::Stop));
                elsewhere.filter(|_| !here).into_iter().for_each(|told| self.say(id, told));
            }
            Command::New => {
                self.set_approves_all(self.current(id), None);
                self.handle(self.current(id), Event::New);
            }
            Command::Project(typed) => self.on_project_command(id, &typed),
            Command::Projects => self.on_projects_command(id),
            Command::Monitor => self.on_monitor_command(id),
            Command::Help => self.say(id, help::short()),
            Command::Unknown => self.say(id, format!("{}\n\n{}", wording::UNKNOWN_COMMAND, help::short())),
            Command::List(name) => self.say(id, help::full(&name)),
            Command::Incomplete(name) => self.misused(id, name, "That needs something after it."),
            Command::Handover(asked) => self.on_handover_command(id, asked, &update),
            Command::Approval(argument) => self.on_approval_command(id, &argument),
            Command::Verbose(argument) => self.on_verbose_command(id, &argument),
            Command::Receipts(words) => self.show_list(id, List::Receipts, &words),
            Command::Remind(argument) => self.on_remind(id, &argument, &update),
            Command::CancelReminder(argument) => self.on_cancel_reminder(id, &argument),
            Command::Timezone(argument) => self.on_timezone(id, &argument),
            Command::Agenda(sort) => self.show_list(id, List::Agenda(sort), ""),
            Command::Assistant(order, argument) => {
                let asker = crate::intake::asker(&update.json, now());
                self.expect_rest(id, order, &argument, asker);
                self.on_order(id, order, &argument, asker)
            }
            Command::Status => {
                let choice =
                    format!("{}\n{}", choices::current(&self.models), wording::approval::current(self.approval));
                let status =
                    wording::status(&self.scheduler.snapshot(self.current(id)), &choice, self.settings.sandbox, now());
                let elsewhere = self.other_topics(id).map(|told| format!("\n{told}")).unwrap_or_default();
                self.say(id, status + &self.project_line(id) + &self.runs_under_way(id) + &elsewhere);
            }
            Command::Choose(setting, argument) if self.uses_cli_list() || self.models.is_fresh(now()) => {
                self.answer_choice(id, setting, &argument);
            }
            Command::Choose(setting, argument) => {
                if self.deferred.is_empty() {
                    let (settings, done) = (self.settings.clone(), self.fetched_models.clone());
                    tokio::spawn(async move { done.send(model_choice::fetch::fetch(&settings).await).await });
                }
                self.deferred.push(Deferred { update_id: update.id, id, setting, argument });
                self.mark_seen(update.id, Some(update.json));
            }
        }
    }

    /// Answers a wrong argument with what is wrong, the command's form and an example.
    pub(super) fn misused(&mut self, id: ConversationId, name: &str, problem: &str) {
        self.say(id, help::usage(name, problem));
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
        self.round.acts.push(Act::Settle { chat: id.chat, tap, toast: "Changed.", after });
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
