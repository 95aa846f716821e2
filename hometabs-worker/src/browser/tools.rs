//! The tools: their arguments, and how a result is put together.

use base64::{Engine, prelude::BASE64_STANDARD};
use hometabs_proto::{chrome::Op, text::clip};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde::Deserialize;
use url::Url;

use super::{
    OnStep, address,
    approval::consent::Turn,
    failure::Failure,
    page::Scope,
    session::{Session, heading},
    steps::step::{Given, MAX_STEPS, Step},
    views::view::Query,
};
use crate::mcp::parse;

const MAX_FIND_BYTES: usize = 500;

#[derive(Deserialize)]
struct Open {
    url: String,
    find: Option<String>,
    article: Option<bool>,
}

#[derive(Deserialize)]
struct Look {
    find: Option<String>,
    page: Option<usize>,
    #[serde(rename = "ref")]
    frame: Option<String>,
    article: Option<bool>,
}

#[derive(Deserialize)]
struct Act {
    steps: Vec<Given>,
    intent: Option<String>,
    find: Option<String>,
}

#[derive(Deserialize)]
struct Tabs {
    #[serde(rename = "do")]
    verb: Option<TabVerb>,
    tab: Option<String>,
    url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum TabVerb {
    List,
    Switch,
    Close,
    New,
}

impl Session {
    pub async fn call(&mut self, name: &str, arguments: JsonObject, on_step: OnStep<'_>) -> CallToolResult {
        let mut image = None;
        self.turn = Turn::default();
        let outcome = async {
            self.check_not_taken_over(name).await?;
            match name {
                "enter_code" => self.enter_code(parse(arguments)?, on_step).await,
                "hand_over" => self.hand_over(parse(arguments)?, on_step).await,
                "open" => self.open(parse(arguments)?, false, on_step).await,
                "look" => self.look(parse(arguments)?, on_step).await,
                "act" => self.act_and_report(parse(arguments)?, on_step).await,
                "tabs" => self.manage_tabs(parse(arguments)?, on_step).await,
                "screenshot" => {
                    on_step("Taking a screenshot".to_owned());
                    self.refresh().await?;
                    image = Some(ContentBlock::image(BASE64_STANDARD.encode(self.screenshot().await?), "image/jpeg"));
                    self.tab().map(|tab| heading(&tab.title, &tab.url))
                }
                _ => Err(format!("There is no tool {name}").into()),
            }
        };
        let mut outcome = outcome.await;
        self.conclude(outcome.as_ref().err()).await;
        Box::pin(self.deliver_downloads()).await;
        if let Err(error) = self.refs.save() {
            outcome = Err(format!("The conversation's folder cannot be written ({error}). Tell the user").into());
        }
        let failed = outcome.is_err();
        self.notes.push(outcome.unwrap_or_else(|failure| failure.to_string()));
        let content =
            [ContentBlock::text(std::mem::take(&mut self.notes).join("\n"))].into_iter().chain(image).collect();
        if failed { CallToolResult::error(content) } else { CallToolResult::success(content) }
    }

    async fn open(
        &mut self,
        Open { url, find, article }: Open,
        in_new_tab: bool,
        on_step: OnStep<'_>,
    ) -> Result<String, Failure> {
        let find = words(find.as_deref())?;
        self.go_to(address::parse(&url)?, in_new_tab, on_step).await?;
        if article == Some(true) {
            return self.view(None, Query { scope: Scope::Article, text: find, page: 1 }, false).await;
        }
        self.report(find, Query::ALL).await
    }

    pub async fn go_to(&mut self, url: Url, in_new_tab: bool, on_step: OnStep<'_>) -> Result<(), Failure> {
        on_step(format!("Opening {}", url.host_str().unwrap_or_default()));
        self.refresh().await?;
        self.clear_open(&url).await?;
        let tab = match self.top() {
            Ok(top) if !in_new_tab => top.tab,
            _ => self.new_tab().await?,
        };
        self.leave(&tab, Op::Navigate { url: url.into() }).await
    }

    async fn look(
        &mut self,
        Look { find, page, frame, article }: Look,
        on_step: OnStep<'_>,
    ) -> Result<String, Failure> {
        let text = words(find.as_deref())?;
        on_step(if text.is_empty() {
            "Reading the page".to_owned()
        } else {
            format!("Looking for {}", clip(text, 60))
        });
        self.refresh().await?;
        if self.tab()?.loading {
            self.settle(&self.top()?).await?;
        }
        let place = match frame.filter(|frame| !frame.is_empty()) {
            Some(frame) => match self.target(&frame, false).await? {
                frame if frame.label.starts_with("frame ") => Some(frame.place.inside(frame.element)),
                other => return Err(format!("{} is not a frame. Use find", other.label).into()),
            },
            None => None,
        };
        let scope = match article {
            Some(true) => Scope::Article,
            _ if text.is_empty() => Scope::All,
            _ => Scope::Find,
        };
        self.view(place, Query { scope, text, page: page.unwrap_or(1).max(1) }, false).await
    }

    async fn act_and_report(
        &mut self,
        Act { steps, intent, find }: Act,
        on_step: OnStep<'_>,
    ) -> Result<String, Failure> {
        let find = words(find.as_deref())?;
        if !(1..=MAX_STEPS).contains(&steps.len()) {
            return Err(format!("act takes 1 to {MAX_STEPS} steps. Nothing was done").into());
        }
        let steps = steps.into_iter().zip(1..).map(|(given, number)| {
            Step::try_from(given).map_err(|why| format!("Step {number}: {why}. Nothing was done"))
        });
        let steps = steps.collect::<Result<Vec<_>, _>>()?;
        self.turn.intent = intent.filter(|intent| !intent.trim().is_empty());
        let Err(failure) = self.act(&steps, on_step).await else {
            // The steps are done even if the page cannot be shown, and an error would invite repeating them.
            return Ok(self.report(find, Query::CHANGES).await.unwrap_or_else(|failure| format!("Done. {failure}")));
        };
        let changes = async {
            self.refresh().await?;
            self.view(None, Query::CHANGES, true).await
        };
        Err(changes.await.map_or(failure.to_string(), |changes| format!("{failure}\n{changes}")).into())
    }

    async fn manage_tabs(&mut self, Tabs { verb, tab, url }: Tabs, on_step: OnStep<'_>) -> Result<String, Failure> {
        let implied = if url.is_some() {
            TabVerb::New
        } else if tab.is_some() {
            TabVerb::Switch
        } else {
            TabVerb::List
        };
        let verb = verb.unwrap_or(implied);
        if let TabVerb::New = verb {
            let view = self
                .open(Open { url: url.ok_or("A new tab needs a url")?, find: None, article: None }, true, on_step)
                .await?;
            return Ok(format!("You are now in tab {}.\n{view}", self.tab_name(&self.top()?.tab)));
        }
        on_step("Going through the tabs".to_owned());
        self.refresh().await?;
        let chosen = match tab {
            Some(name) => {
                let found =
                    self.tabs().iter().find(|tab| self.tab_name(&tab.id) == name.trim()).map(|tab| tab.id.clone());
                found.ok_or_else(|| format!("There is no such tab.\n{}", self.list_tabs()).into())
            }
            None => self.top().map(|top| top.tab),
        };
        match verb {
            TabVerb::Switch => {
                self.current = Some(chosen?);
                return self.view(None, Query::ALL, false).await;
            }
            TabVerb::Close => {
                let chosen = chosen?;
                self.clear_move("Close the tab").await?;
                self.perform(&chosen, vec![Op::Close]).await?.swap_remove(0)?;
            }
            TabVerb::List | TabVerb::New => {}
        }
        Ok(self.list_tabs())
    }

    fn list_tabs(&self) -> String {
        let lines = self.tabs().iter().map(|tab| {
            let mark = if self.current.as_ref() == Some(&tab.id) { " (current)" } else { "" };
            format!("{}{mark} {}", self.tab_name(&tab.id), heading(&tab.title, &tab.url))
        });
        let mut lines: Vec<_> = lines.collect();
        lines.sort();
        if lines.is_empty() { "No tab is open.".to_owned() } else { lines.join("\n") }
    }
}

fn words(find: Option<&str>) -> Result<&str, Failure> {
    match find.unwrap_or_default().trim() {
        words if words.len() > MAX_FIND_BYTES => {
            Err(format!("find is over {MAX_FIND_BYTES} bytes. Give a few words").into())
        }
        words => Ok(words),
    }
}
