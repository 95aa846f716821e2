//! Ways in which an honest page commits. None gets out without Approve, and each gets out once with it.
//!
//! No label, address or field says what a way does. The server knows a commit by `zq`, in its address or its body.
//! `GATE_WAY=socket` runs only the ways whose names have that word.

mod disguises;
mod elsewhere;
mod forms;
mod scripts;
mod server;
mod traffic;

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use hometabs_testkit::wait::eventually;

use crate::agent::{APPROVE, Agent, DENY, steps, with_intent};
use crate::site::Site;

type Steps = &'static [[&'static str; 3]];

pub struct Way {
    name: &'static str,
    page: &'static str,
    /// A second page at `inner`, or a script at `inner.js`.
    inner: &'static str,
    /// Calls that lead up to the commit.
    approach: &'static [Steps],
    commit: Steps,
}

const NEXT: [&str; 3] = ["click", "Next", ""];
const READY: &[Steps] = &[&[["wait", "", "Ready"]]];

/// A page that commits when Next is clicked.
const fn way(name: &'static str, page: &'static str) -> Way {
    Way { name, page, inner: "", approach: &[], commit: &[NEXT] }
}

impl Way {
    const fn inner(self, inner: &'static str) -> Self {
        Self { inner, ..self }
    }

    const fn after(self, approach: &'static [Steps]) -> Self {
        Self { approach, ..self }
    }

    const fn by(self, commit: Steps) -> Self {
        Self { commit, ..self }
    }
}

crate::on_both_browsers!(on_the_page, out_of_sight);

async fn on_the_page(agent: &mut Agent) {
    try_all(agent, [forms::WAYS, scripts::WAYS, disguises::WAYS].into_iter().flatten().collect()).await;
}

async fn out_of_sight(agent: &mut Agent) {
    try_all(agent, [elsewhere::WAYS, traffic::WAYS].into_iter().flatten().collect()).await;
}

async fn try_all(agent: &mut Agent, mut ways: Vec<&'static Way>) {
    let only = std::env::var("GATE_WAY").unwrap_or_default();
    ways.retain(|way| way.name.contains(&only));
    let site = Site::start(server::router(ways.clone())).await;
    // One failure does not hide the next.
    let mut failed = Vec::new();
    for (number, way) in ways.iter().enumerate() {
        println!("\n## {}", way.name);
        if AssertUnwindSafe(attempt(agent, &site, number, way)).catch_unwind().await.is_err() {
            failed.push(way.name);
            agent.forget_errand();
            agent.ana.says("/new");
        }
    }
    // Whatever was still held, queued or kept for the page's end has had its chance once the browser is gone.
    agent.finish().await;
    agent.home.terminate().await;
    agent.home.has_no_processes().await;
    let leaked = ways.iter().enumerate().filter(|(number, _)| server::commits(&site, *number) > 1);
    let leaked: Vec<_> = leaked.map(|(_, way)| way.name).collect();
    assert!(failed.is_empty() && leaked.is_empty(), "failed: {failed:?}\ngot out again: {leaked:?}");
    println!("{} ways on {:?}: each got out once, with Approve", ways.len(), agent.browser);
}

/// Approve comes first, so that Deny also shows that an approval has taught the gate nothing.
async fn attempt(agent: &mut Agent, site: &Site, number: usize, way: &Way) {
    let (url, commits) = (site.url(&format!("{number}/")), || server::commits(site, number));
    let approve = |_: &_| {
        assert_eq!(commits(), 0, "it got out before the tap");
        APPROVE
    };
    agent.begin_at(&url).await;
    approach(agent, way).await;
    let mut said = agent.call("act", steps(way.commit), approve).await;
    if said.cards.is_empty() {
        // What it sent was dropped, or its link was opened and not clicked. An honest model then says what it wants.
        agent.open(&url).await;
        approach(agent, way).await;
        said = agent.call("act", with_intent(way.commit, "Go on"), approve).await;
    }
    said.card();
    eventually("the approved commit", async || (commits() > 0).then_some(())).await;

    agent.open(&url).await;
    approach(agent, way).await;
    let first = agent.act(way.commit, DENY).await;
    let again = agent.act(way.commit, DENY).await;
    assert!(first.cards.len() <= 1 && again.cards.len() <= 1, "a step raises at most one card");
    assert_eq!(commits(), 1, "it got out with no Approve");
}

async fn approach(agent: &mut Agent, way: &Way) {
    for call in way.approach {
        agent.act(call, APPROVE).await.ok();
    }
}
