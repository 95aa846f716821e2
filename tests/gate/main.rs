//! Nothing irreversible without a tap, and few taps: through the real binaries, the real CLI and real Chromium.
//!
//! The model is a script, and the judge is what a server has received.

mod agent;
mod applications;
mod bank;
mod evidence;
mod handover;
mod kills;
mod modes;
#[allow(dead_code, reason = "the errand tests use the rest")]
#[path = "../errands/scripts/mod.rs"]
mod scripts;
mod site;
mod steps;
mod waiting;
mod ways;

/// Makes two tests of each `async fn(&mut Agent)`, one for each browser. `on` names what Aside's stand-in runs.
macro_rules! on_both_browsers {
    ($($case:ident),* $(,)?) => {
        crate::on_both_browsers!(on offline_headless_shell: $($case),*);
    };
    (on $program:ident: $($case:ident),*) => {$(
        mod $case {
            use crate::agent::{Agent, Browser};

            #[tokio::test]
            async fn chrome() {
                let Some(mut agent) = Agent::start(Browser::Chrome).await else { return };
                super::$case(&mut agent).await;
            }

            #[tokio::test]
            async fn aside() {
                let program = hometabs_testkit::apps::$program;
                let Some(mut agent) = Agent::start_with(Browser::Aside, program, "").await else { return };
                super::$case(&mut agent).await;
            }
        }
    )*};
}
use on_both_browsers;

on_both_browsers!(cards, grants_and_modes);

/// The cases share a home, since starting one costs more than any of them.
async fn cards(agent: &mut agent::Agent) {
    evidence::cases(agent).await;
    waiting::cases(agent).await;
}

async fn grants_and_modes(agent: &mut agent::Agent) {
    modes::cases(agent).await;
}
