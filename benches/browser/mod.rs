//! Runs the errands of `tests/errands` with Hometabs' tools, Playwright MCP and chrome-devtools-mcp.
//!
//! Each gets the same Chromium, already started, and fresh copies of the applications. They take turns, so that they
//! share no cores. `BENCH_ROUNDS` sets the number of rounds, and `BENCH_TRACE=1` prints every call and its result.

mod floor;
mod gate;
mod mcp;
mod meter;
mod ours;
mod pages;
mod peer;
#[path = "../../tests/errands/scripts/mod.rs"]
pub mod scripts;
mod table;

use std::mem::take;

use hometabs_testkit::apps::{App, offline_chromium};

use self::floor::Floor;
use self::mcp::Server;
use self::meter::{Metered, Tally};
use self::ours::Ours;
use self::peer::Peer;
use self::scripts::ahead::Ahead;
use self::scripts::{Agent, click};
use self::table::{Row, Samples};
use crate::table::Report;

pub const APPLICATIONS: [&str; 3] = ["gitea", "shop", "wiki"];
const CONTENDERS: [Contender; 3] = [Contender::Hometabs, Contender::Playwright, Contender::Devtools];
const CLICKS: usize = 10;
const VIEWS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Contender {
    Hometabs,
    Playwright,
    Devtools,
}

/// What the measurements need beyond the errands.
trait Measured: Agent {
    fn tally(&mut self) -> &mut Tally;

    /// Reads the present page, without searching.
    async fn view(&mut self);

    /// Opens a page that scripts build, and reads it once the words are there.
    async fn open_until(&mut self, url: &str, words: &str) {
        self.open(url).await;
        self.read(words).await;
    }
}

pub async fn measure() -> Report {
    let rounds = crate::setting("BENCH_ROUNDS", 3);
    let pages = pages::serve().await;
    let (mut contenders, mut samples) = (CONTENDERS, Samples::default());
    for round in 1..=rounds {
        for contender in contenders {
            eprintln!("Round {round} of {rounds}: {contender:?}");
            measure_one(contender, &pages, &mut |row, value| samples.add(contender, row, value)).await;
        }
        eprintln!("Round {round} of {rounds}: no tool");
        samples.add(Contender::Hometabs, Row::Floor, floor(&pages).await);
        contenders.rotate_left(1);
    }
    eprintln!("The gate");
    for ratio in gate::ratios().await {
        samples.add(Contender::Hometabs, Row::Gate, (ratio - 1.0) * 100.0);
    }
    let method = format!(
        "Medians of {rounds} rounds, with ratios against the better peer. The floor is Chromium and the sites with no \
         tool. Hometabs' view is the first page of a reading of the whole, and a peer's is its whole snapshot. The \
         gate's row is mode `commits` against `off`; Chrome's proxy and interception run in both."
    );
    Report { title: "The browser", rows: samples.rows(), method }
}

async fn measure_one(contender: Contender, pages: &str, record: &mut impl FnMut(Row, f64)) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let chromium = offline_chromium(folder.path()).expect("Chromium");
    let memory = if contender == Contender::Hometabs {
        let mut agent = Ahead::new(Metered::new(Ours::start(&chromium, folder.path())));
        errands(&mut agent, pages, record).await;
        heavy_page(&mut agent.typed, record).await;
        single_calls(&mut agent.typed, pages, record).await;
        agent.typed.tools.inner.host.quit().await;
        ours::memory(&chromium).await
    } else {
        let mut agent = Peer::new(contender, Server::start(contender, &chromium, folder.path()).await);
        errands(&mut agent, pages, record).await;
        let memory = agent.tools.inner.memory();
        heavy_page(&mut agent, record).await;
        single_calls(&mut agent, pages, record).await;
        agent.tools.inner.stop().await;
        memory
    };
    record(Row::Memory, memory as f64 / 1e6);
}

async fn floor(pages: &str) -> f64 {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut floor = Floor::start(&offline_chromium(folder.path()).expect("Chromium"), folder.path()).await;
    floor.open(&format!("{pages}/counter")).await;
    take(&mut floor.time);
    for name in APPLICATIONS {
        scripts::run(name, &mut floor, &App::start(name).await.expect("the applications")).await;
    }
    let time = floor.time;
    floor.stop().await;
    time.as_secs_f64() * 1e3
}

async fn errands(agent: &mut impl Measured, pages: &str, record: &mut impl FnMut(Row, f64)) {
    agent.open(&format!("{pages}/counter")).await;
    agent.view().await;
    take(agent.tally());
    for name in APPLICATIONS {
        scripts::run(name, agent, &App::start(name).await.expect("the applications")).await;
    }
    let Tally { calls, bytes, .. } = *agent.tally();
    record(Row::Time, milliseconds(agent));
    record(Row::Calls, calls as f64);
    record(Row::Text, bytes as f64 / 1e3);
}

async fn single_calls(agent: &mut impl Measured, pages: &str, record: &mut impl FnMut(Row, f64)) {
    agent.open(&format!("{pages}/counter")).await;
    for count in 1..=CLICKS {
        agent.view().await;
        take(agent.tally());
        agent.act(&[click("Count")]).await;
        agent.read(&format!("Clicked {count} times")).await;
        record(Row::Click, milliseconds(agent));
    }
    for rows in [1_000, 10_000] {
        agent.open(&format!("{pages}/rows/{rows}")).await;
        // Hometabs has just read the page once, as part of opening it, so the peers get a first reading too.
        agent.view().await;
        for _ in 0..VIEWS {
            take(agent.tally());
            agent.view().await;
            record(Row::View(rows), milliseconds(agent));
        }
    }
}

async fn heavy_page(agent: &mut impl Measured, record: &mut impl FnMut(Row, f64)) {
    let gitea = App::start("gitea").await.expect("the applications");
    take(agent.tally());
    agent.open_until(&gitea.url("/api/swagger"), "This documentation describes the Gitea API").await;
    record(Row::OpenHeavy, milliseconds(agent));
    take(agent.tally());
    agent.view().await;
    record(Row::ViewHeavy, milliseconds(agent));
}

fn milliseconds(agent: &mut impl Measured) -> f64 {
    agent.tally().time.as_secs_f64() * 1e3
}
