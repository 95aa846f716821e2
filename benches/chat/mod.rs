//! Times a chat with Hometabs beside the same chat with the baseline bot (`benches/baseline`), and with no bot.
//!
//! All run the real Claude CLI against the stand-ins, with a model that answers at once. They take turns, each
//! round in a new home, and only one runs at a time, so that they share neither cores nor memory.
//! `BENCH_ROUNDS` sets the number of rounds.

mod bare;
mod idle;
pub mod session;
mod table;

use self::session::Bot;
use self::table::Samples;
use crate::table::Report;

pub async fn measure() -> Report {
    let rounds = crate::setting("BENCH_ROUNDS", 5);
    let mut bots = [Bot::Hometabs, Bot::Baseline];
    for bot in bots {
        session::warm_caches(bot).await;
    }
    let mut samples = Samples::default();
    for round in 1..=rounds {
        eprintln!("Round {round} of {rounds}");
        for bot in bots {
            session::measure(bot, &mut samples).await;
            if cfg!(target_os = "linux") {
                session::measure_idle(bot, &mut samples).await;
            }
        }
        bare::measure(&mut samples).await;
        bots.reverse();
    }
    let mut rows = samples.rows();
    if cfg!(target_os = "linux") {
        eprintln!("An idle minute");
        rows.extend(idle::rows().await);
    }
    let method = format!(
        "Medians of {rounds} rounds. The floor is the bare CLI. Memory is PSS on Linux, RSS elsewhere, and leaves out \
         Aside's stand-in."
    );
    Report { title: "A chat", rows, method }
}
