//! How errands are run: the persona, fast mode and the time limit.

use std::hash::{DefaultHasher, Hash, Hasher};

use hometabs_proto::worker::ErrandOptions;

use crate::{
    conversation::{ConversationId, SECOND},
    daemon::{Daemon, commands::Invocation, logged},
    intake::{
        assistant::{seconds, switch},
        lists::List,
    },
    personas::{self, DEFAULT},
    search::fold,
    store::{Preference, Write, assistant::Change},
    wording::{
        assistant::around,
        lists::{FETCH, Item, Page},
        sheet::Sheet,
    },
};

impl Daemon {
    pub(super) fn restore_errand_options(&mut self) -> rusqlite::Result<()> {
        self.assistant.fast = self.store.preference(Preference::Fast)?.is_some_and(|stored| stored == "true");
        if let Some(seconds) = self.store.preference(Preference::Timeout)?.as_deref().and_then(seconds) {
            self.scheduler.time_limit = seconds * SECOND;
        }
        Ok(())
    }

    /// Read anew for each errand, so that no change is ever missed, not even one to a persona's file.
    pub fn errand_options(&mut self, id: ConversationId) -> ErrandOptions {
        if id.project.is_some() {
            // What is known about the user stays away from where commands have the network.
            return ErrandOptions { fast: self.assistant.fast, ..ErrandOptions::default() };
        }
        self.stage();
        let name = self.persona_name(id);
        let persona = match personas::load(&self.settings.home.agents(), &name) {
            Ok(persona) => self.settings.scrubber.scrub(persona.instructions),
            Err(why) => {
                self.change(Change::Persona { chat: id.chat, name: DEFAULT.to_owned() });
                self.say(id, around("I have left the persona ", &name, &format!(": {why}. See /agent.")));
                String::new()
            }
        };
        let memories = logged(self.store.memories(id.chat)).unwrap_or_default();
        let memory = memories.into_iter().map(|memory| (memory.number, memory.fact)).collect();
        ErrandOptions { persona, memory, fast: self.assistant.fast }
    }

    fn persona_name(&self, id: ConversationId) -> String {
        logged(self.store.persona(id.chat)).flatten().unwrap_or_else(|| DEFAULT.to_owned())
    }

    pub fn on_agent_command(&mut self, &Invocation { id, argument: typed, .. }: &Invocation) {
        if typed.is_empty() {
            return self.show_list(id, List::Personas, "");
        }
        match self.find_persona(typed) {
            Some(name) => self.choose_persona(id, name),
            None => self.say_usage(id, "agent", "I have no persona of that name. /agent lists them."),
        }
    }

    pub(super) fn find_persona(&self, typed: &str) -> Option<String> {
        let (names, wanted) = (personas::names(&self.settings.home.agents()), fold(typed));
        let found = names.into_iter().find(|name| fold(name) == wanted.trim_end_matches(".md"));
        found.or(["off", "none"].contains(&wanted.as_str()).then(|| DEFAULT.to_owned()))
    }

    fn choose_persona(&mut self, id: ConversationId, name: String) {
        if let Err(why) = personas::load(&self.settings.home.agents(), &name) {
            return self.say(id, around("I can't use the persona ", &name, &format!(": {why}.")));
        }
        self.say(id, around("The persona is ", &name, ", from the next message."));
        self.change(Change::Persona { chat: id.chat, name });
    }

    pub fn personas_page(&self, id: ConversationId, skip: u32) -> Page {
        let (folder, chosen) = (self.settings.home.agents(), self.persona_name(id));
        let item = |name: String| {
            let about = personas::load(&folder, &name).map_or_else(|why| format!("Unusable: {why}"), |it| it.about);
            let mut body = Sheet::default();
            body.foreign(&name, 60).ours(if name == chosen { " ✓\n" } else { "\n" }).foreign(&about, 200);
            Item { id: key(&name), number: None, body, buttons: vec![("Use", "use")] }
        };
        Page {
            title: format!("Personas. Your own are the .md files in {}", folder.display()),
            empty: String::new(),
            items: personas::names(&folder).into_iter().skip(skip as usize).take(FETCH as usize).map(item).collect(),
        }
    }

    pub fn on_persona_pressed(&mut self, id: ConversationId, item: i64) -> Option<&'static str> {
        self.choose_persona(
            id,
            personas::names(&self.settings.home.agents()).into_iter().find(|name| key(name) == item)?,
        );
        Some("")
    }

    pub fn on_fast(&mut self, &Invocation { id, argument: typed, .. }: &Invocation) {
        let Some(fast) = switch(typed, self.assistant.fast) else {
            return self.say_usage(id, "fast", "Fast mode is on or off.");
        };
        (self.assistant.fast, self.assistant.slow_model) = (fast, None);
        self.round.writes.push(Write::Preference(Preference::Fast, fast.to_string()));
        let said = if fast {
            "Fast mode is on from the next message, where the model has it. It costs more."
        } else {
            "Fast mode is off from the next message."
        };
        self.say(id, said.to_owned());
    }

    /// Said once for each model.
    pub fn on_no_fast_mode(&mut self, id: ConversationId) {
        let model = self.models.model.clone();
        if self.assistant.slow_model.replace(model.clone()).as_ref() != Some(&model) {
            self.say(id, format!("There is no fast mode for {model}, so it runs at its usual speed and price."));
        }
    }

    pub fn on_timeout(&mut self, &Invocation { id, argument: typed, .. }: &Invocation) {
        let limit = |seconds: i64| format!("An errand may take {seconds} s, not counting its waits for you.");
        match seconds(typed) {
            Some(seconds) => {
                self.scheduler.time_limit = seconds * SECOND;
                self.round.writes.push(Write::Preference(Preference::Timeout, seconds.to_string()));
                self.say(id, limit(seconds));
            }
            None if typed.is_empty() => self.say_usage(id, "timeout", &limit(self.scheduler.time_limit / SECOND)),
            None => self.say_usage(id, "timeout", "The time limit is from 1 second to 24 hours."),
        }
    }
}

/// A name may be too long for a button.
fn key(name: &str) -> i64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish().cast_signed()
}
