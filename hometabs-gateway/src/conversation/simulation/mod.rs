//! Runs the pure core on a made-up clock, against made-up workers and a database built from its effects alone.
//!
//! `gateway` stands in for the event loop, `ledger` and `journal` judge all that it commits, `history` drives it at random and
//! `timers` by hand. `SIMULATION_HISTORIES` sets how many histories run, and `SIMULATION_SEED` the first one's seed.

mod corrections;
mod gateway;
mod history;
mod journal;
mod ledger;
mod timers;

use std::collections::BTreeMap;

use self::history::History;

const QUICK_HISTORIES: u64 = 300;

#[test]
fn random_histories_keep_every_promise() {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().expect("a number"));
    let first = setting("SIMULATION_SEED").unwrap_or(0);
    let count = setting("SIMULATION_HISTORIES").unwrap_or(QUICK_HISTORIES);
    let mut totals = BTreeMap::new();
    for seed in first..first + count {
        for (what, times) in History::play(seed) {
            *totals.entry(what).or_insert(0) += times;
        }
    }
    println!("{count} histories from seed {first}, no invariant broken");
    totals.iter().for_each(|(what, times)| println!("{times:>10} {what}"));
    if count >= QUICK_HISTORIES {
        let missed: Vec<_> = ledger::MILESTONES.iter().filter(|what| !totals.contains_key(*what)).collect();
        assert!(missed.is_empty(), "the histories are too tame: they have no {missed:?}");
    }
}
