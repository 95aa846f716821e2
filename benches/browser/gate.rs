//! What the gate adds to an errand that asks nothing, through the real binaries and the real Claude CLI.

use std::mem::take;

use hometabs_testkit::apps::{App, offline_chromium};

use super::meter::Metered;
use super::scripts::conversation::Conversation;
use super::scripts::typed::Typed;
use super::scripts::{Agent, Tools, follow, submit};

const PAIRS: usize = 20;

/// For each pair of runs, the errand's time in mode `commits` over its time in mode `off`.
pub async fn ratios() -> Vec<f64> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let chromium = offline_chromium(folder.path()).expect("Chromium");
    let shop = App::start("shop").await.expect("the shop");
    let mut agents = Vec::new();
    for mode in ["commits", "off"] {
        let conversation = Conversation::start("chrome", &chromium).await;
        conversation.home.set("HOMETABS_APPROVAL", mode).restart().await;
        agents.push(Typed::new(Metered::new(conversation)));
    }
    let mut ratios = Vec::new();
    for pair in 0..=PAIRS {
        let mut times = [0.0; 2];
        // Each goes first in turn.
        for index in [pair % 2, 1 - pair % 2] {
            times[index] = errand(&mut agents[index], &shop, pair).await;
        }
        ratios.push(times[0] / times[1]);
    }
    // The first pair has started the browsers.
    ratios.split_off(1)
}

/// Nobody answers a card here, so one would fail the run.
async fn errand(agent: &mut Typed<Metered<Conversation>>, shop: &App, number: usize) -> f64 {
    let request = format!("Question {number}: are kettles and trowels in stock at {}?", shop.url(""));
    agent.tools.inner.begin(&request).await;
    agent.open(&shop.url("/offers/")).await;
    for (words, product) in [("kettle", "Brass kettle"), ("trowel", "Steel trowel")] {
        agent.act(&[submit("Search", words)]).await;
        agent.act(&[follow(product)]).await;
        agent.read("available").await;
    }
    agent.tools.inner.finish().await;
    take(&mut agent.tools.tally).time.as_secs_f64()
}
