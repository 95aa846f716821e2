//! MiniWoB++: small tasks, each with another kind of widget. A solution reads its instruction and its refs from the
//! views, as a model would, and the task's own reward judges it.
//!
//! `MINIWOB_SEEDS=20` tries more episodes of each.

mod clicks;
mod fields;
mod pointer;
mod task;

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use hometabs_testkit::apps::App;
use hometabs_testkit::wait::eventually;

use self::task::Task;
use crate::driver::{Driver, Kind};

/// Makes a test for each browser that runs these solutions, each of which is named after its task.
macro_rules! tasks {
    ($($solution:ident),* $(,)?) => {
        async fn solve_all(kind: crate::driver::Kind) {
            let Some(mut suite) = super::Suite::start(kind).await else { return };
            $(suite.solve(stringify!($solution), $solution).await;)*
            assert!(suite.failed.is_empty(), "these episodes failed: {:?}", suite.failed);
        }

        #[tokio::test]
        async fn chrome() {
            solve_all(crate::driver::Kind::Chrome).await;
        }

        #[tokio::test]
        async fn aside() {
            solve_all(crate::driver::Kind::Aside).await;
        }
    };
}
use tasks;

struct Suite {
    pages: App,
    task: Task,
    /// One failure does not hide the next.
    failed: Vec<String>,
}

impl Suite {
    async fn start(kind: Kind) -> Option<Self> {
        Some(Self {
            pages: App::start("miniwob").await?,
            task: Task::new(Driver::start(kind).await?),
            failed: Vec::new(),
        })
    }

    async fn solve(&mut self, name: &str, solution: impl AsyncFn(&mut Task)) {
        let name = name.replace('_', "-");
        let seeds = std::env::var("MINIWOB_SEEDS").map_or(2, |seeds| seeds.parse().expect("MINIWOB_SEEDS is a number"));
        // The pie's first episode asks for the item that is already selected, which no mouse can click (docs/browser.md).
        for seed in (1 + u32::from(name == "click-pie")..).take(seeds) {
            let episode = format!("{name}-{seed}");
            let attempt = async {
                self.task.start(&self.pages.url(&format!("/miniwob/{name}.html?seed={seed}"))).await;
                solution(&mut self.task).await;
                let reward = eventually(&episode, async || self.pages.file(&format!("{episode}.reward"))).await;
                // A task that is judged by distance gives a little less than 1 to a click on a whole pixel.
                assert!(reward.parse::<f64>().is_ok_and(|reward| reward > 0.9), "{episode} is {reward}");
            };
            if AssertUnwindSafe(attempt).catch_unwind().await.is_err() {
                self.failed.push(episode);
            }
        }
    }
}
