//! One conversation's use of the browser: its tabs, its refs, and what the model has yet to be told.

use std::collections::HashSet;

use hometabs_proto::{
    chrome::{Answer, Fault, Notice, Op, Tab},
    text::clip,
};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::{
    address,
    approval::consent::Turn,
    backend::{Backend, unexpected},
    downloads::Transfers,
    failure::Failure,
    page::{Call, Outcome, Told},
    views::{
        node::Block,
        refs::{Place, Refs, Target},
        render::{self, quoted},
    },
};
use crate::{
    folder::Folder,
    gate::{Gate, secrets::without_card_numbers},
};

/// Past this, the tab used longest ago is closed.
const MAX_TABS: usize = 8;

pub struct Session {
    pub backend: Backend,
    pub refs: Refs,
    /// As last reported, the one used last at the end. Nothing before the first report.
    tabs: Option<Vec<Tab>>,
    /// A tab's place here is its number.
    numbered: Vec<String>,
    pub current: Option<String>,
    /// Lines that open the next result.
    pub notes: Vec<String>,
    /// The address that the model was last shown.
    pub shown_url: String,
    /// The site's header, navigation and footer on the last page shown.
    pub furniture: HashSet<String>,
    /// Where typing may have set something going that nobody has waited for.
    pub unsettled: Option<Place>,
    pub gate: Gate,
    pub handover: super::handover::State,
    pub turn: Turn,
    pub folder: Folder,
    pub transfers: Transfers,
    /// What the page said around the last step.
    pub last_facts: Vec<hometabs_proto::card::Field>,
}

impl Session {
    pub fn new(backend: Backend, refs: Refs, folder: Folder, gate: Gate) -> Self {
        Self {
            backend,
            refs,
            tabs: None,
            numbered: Vec::new(),
            current: None,
            notes: Vec::new(),
            shown_url: String::new(),
            furniture: HashSet::new(),
            unsettled: None,
            gate,
            handover: Default::default(),
            turn: Turn::default(),
            folder,
            transfers: Transfers::default(),
            last_facts: Vec::new(),
        }
    }

    pub fn tabs(&self) -> &[Tab] {
        self.tabs.as_deref().unwrap_or_default()
    }

    pub fn tab(&self) -> Result<&Tab, Failure> {
        let current = self.tabs().iter().find(|tab| Some(&tab.id) == self.current.as_ref());
        current.ok_or_else(|| "No page is open. Use open".into())
    }

    pub fn top(&self) -> Result<Place, Failure> {
        Ok(Place::top(&self.tab()?.id))
    }

    pub fn tab_name(&self, id: &str) -> String {
        format!("t{}", self.numbered.iter().position(|known| known == id).map_or(0, |index| index + 1))
    }

    pub async fn refresh(&mut self) -> Result<(), Failure> {
        let report = self.backend.run_one("", Op::Tabs).await?;
        self.take_in(report).await
    }

    /// A new worker takes up the tabs of the one before.
    pub async fn refresh_once(&mut self) -> Result<(), Failure> {
        if self.tabs.is_none() { self.refresh().await } else { Ok(()) }
    }

    pub async fn new_tab(&mut self) -> Result<String, Failure> {
        let Answer::Opened { tab } = self.backend.run_one("", Op::NewTab).await? else {
            return Err(unexpected().into());
        };
        self.numbered.push(tab.clone());
        self.current = Some(tab.clone());
        Ok(tab)
    }

    /// Runs operations on the current tab, then follows wherever they lead. Returns their results.
    pub async fn perform(&mut self, tab: &str, mut ops: Vec<Op>) -> Result<Vec<Result<Answer, Fault>>, Failure> {
        let guard = self.turn.admit(&ops)?;
        self.turn.has_settled |= ops.iter().any(|op| matches!(op, Op::Settle { .. }));
        let ours = guard.iter().len();
        ops.splice(0..0, guard);
        let muzzle = self.turn.muzzle().filter(|_| ours > 0);
        ops.extend(muzzle.iter().cloned().chain([Op::Tabs]));
        let mut results = self.backend.run(tab, ops).await?.split_off(ours);
        let report = results.pop().ok_or_else(unexpected)??;
        if let Some(Ok(Answer::Json(json))) = muzzle.and_then(|_| results.pop())
            && let Ok(Told { outcome: Outcome::Done(dropped), .. }) =
                serde_json::from_str::<Told<Outcome<Vec<Notice>>>>(&json)
        {
            self.notes
                .extend(dropped.iter().filter(|notice| self.turn.is_about_its_site(notice)).take(3).map(describe));
        }
        self.take_in(report).await?;
        Ok(results)
    }

    /// Moves to a tab that has just opened, or back from one that has closed, and lets it settle.
    async fn take_in(&mut self, mut report: Answer) -> Result<(), Failure> {
        let mut decision = Ok(());
        for _ in 0..MAX_TABS {
            let Answer::Tabs { tabs, notices, held } = report else { return Err(unexpected().into()) };
            self.notes.extend(self.transfers.hear(notices).iter().map(describe));
            if !held.is_empty() {
                let (next, decided) = Box::pin(self.decide_held(&held)).await?;
                (report, decision) = (next, decision.and(decided));
                continue;
            }
            let Some(moved_to) = self.follow(tabs) else { break };
            let mut results = self.backend.run(&moved_to, vec![Op::Settle { frame: Vec::new() }, Op::Tabs]).await?;
            report = results.pop().ok_or_else(unexpected)??;
        }
        while self.tabs().len() > MAX_TABS {
            let tabs = self.tabs.get_or_insert_default();
            let oldest = tabs.remove(usize::from(tabs.first().map(|tab| &tab.id) == self.current.as_ref()));
            self.notes.push(format!("Closed the oldest tab, {}, to keep to {MAX_TABS}.", self.tab_name(&oldest.id)));
            self.backend.run_one(&oldest.id, Op::Close).await.ok();
        }
        decision
    }

    /// Returns the tab that is now current, if it is another.
    fn follow(&mut self, tabs: Vec<Tab>) -> Option<String> {
        let was = self.current.clone();
        let opener = self.tab().ok().and_then(|tab| tab.opener.clone());
        let first_report = self.tabs.is_none();
        let opened: Vec<_> = tabs.iter().map(|tab| tab.id.clone()).filter(|id| !self.numbered.contains(id)).collect();
        for id in opened {
            self.numbered.push(id.clone());
            if !first_report {
                self.notes.push(format!("A new tab opened: {}.", self.tab_name(&id)));
            }
            self.current = Some(id);
        }
        let is_open = |id: &String| tabs.iter().any(|tab| tab.id == *id);
        if let Some(closed) = self.current.take_if(|id| !is_open(id)) {
            self.notes.push(format!("Tab {} closed.", self.tab_name(&closed)));
            self.current = opener.filter(is_open).or(tabs.last().map(|tab| tab.id.clone()));
        }
        self.tabs = Some(tabs);
        let moved_to = self.current.clone().filter(|now| !first_report && Some(now) != was.as_ref())?;
        self.notes.push(format!("You are now in tab {}.", self.tab_name(&moved_to)));
        self.shown_url.clear();
        Some(moved_to)
    }

    /// Asks a document.
    pub async fn ask<T: DeserializeOwned>(&mut self, place: &Place, call: Call<'_>) -> Result<Told<T>, Failure> {
        let answer = self.backend.run_one(&place.tab, call.op(place.path(), None)).await;
        self.hear(place, "That point", answer)
    }

    /// Asks about an element.
    pub async fn ask_of<T: DeserializeOwned>(&mut self, target: &Target, call: Call<'_>) -> Result<T, Failure> {
        let Target { place, element, label, .. } = target;
        match self.backend.run_one(&place.tab, call.op(place.path(), Some(element))).await {
            Err(Fault::NoDocument | Fault::NoTab) => Err(Failure::Stale { label: label.clone() }),
            answer => Ok(self.hear(place, label, answer)?.outcome),
        }
    }

    /// Every answer from a page passes here, so nothing is read from or done on one that is off limits.
    pub fn hear<T: DeserializeOwned>(
        &mut self,
        place: &Place,
        label: &str,
        answer: Result<Answer, Fault>,
    ) -> Result<Told<T>, Failure> {
        let Answer::Json(json) = answer? else { return Err(unexpected().into()) };
        let Told { document, url, outcome } =
            serde_json::from_str::<Told<&RawValue>>(&json).map_err(|_| unexpected())?;
        address::check_document(&url)?;
        let label = label.to_owned();
        match serde_json::from_str(outcome.get()).map_err(|_| unexpected())? {
            Outcome::Done(outcome) => Ok(Told { document, url, outcome }),
            Outcome::Stale => Err(Failure::Stale { label }),
            Outcome::Refused { reason, blocks } => {
                let lines = blocks
                    .iter()
                    .map(|block| format!("\n  {}", self.render(place, &document, block).replace('\n', "\n  ")));
                Err(Failure::Refused { label, reason: render::inert(&reason) + &lines.collect::<String>() })
            }
        }
    }

    pub fn render(&mut self, place: &Place, document: &str, block: &Block) -> String {
        render::block(block, |control| self.refs.number(place, document, control))
    }
}

/// A page's title and address.
pub fn heading(title: &str, url: &str) -> String {
    let url = address::shown(url);
    if title.is_empty() { url } else { format!("{} {url}", quoted(&clip(&without_card_numbers(title), 100))) }
}

fn describe(notice: &Notice) -> String {
    match notice {
        Notice::Alert { message } => format!("Closed an alert: {}", quoted(&without_card_numbers(message))),
        Notice::FileChooser => "The page asks for a file. Use an upload step on that control.".to_owned(),
        Notice::Download => "A download has begun.".to_owned(),
        Notice::TabCrashed { url } => format!("The tab at {} crashed. {AFTER_CRASH}", address::shown(url)),
        Notice::BrowserExited => format!("The browser crashed or was quit, and its tabs are gone. {AFTER_CRASH}"),
        Notice::Dropped { method, url } => format!(
            "Not sent: {} to {}. If the errand needs it, repeat the step with an intent.",
            clip(method, 20),
            address::shown(url)
        ),
    }
}

const AFTER_CRASH: &str = "open starts afresh. Check whether the last step took effect before you repeat it.";
