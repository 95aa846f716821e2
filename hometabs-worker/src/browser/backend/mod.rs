//! The two browsers. Each performs the same few operations, and knows nothing of refs, views or steps.

mod aside;
mod aside_files;
mod chrome;

use hometabs_proto::chrome::{Answer, Fault, Op};

pub use self::{
    aside::{Aside, Viewer},
    chrome::Chrome,
};

pub type Results = Vec<Result<Answer, Fault>>;

pub enum Backend {
    Chrome(Box<Chrome>),
    Aside(Aside),
}

impl Backend {
    /// One round trip, with one result for each operation.
    pub async fn run(&mut self, tab: &str, ops: Vec<Op>) -> Result<Results, Fault> {
        let count = ops.len();
        let results = match self {
            Self::Chrome(chrome) => chrome.run(tab, ops).await?,
            Self::Aside(aside) => aside.run(tab, ops).await?,
        };
        if results.len() == count { Ok(results) } else { Err(unexpected()) }
    }

    /// Whether it can judge and hold what a step sends.
    pub fn sees_requests(&self) -> bool {
        match self {
            Self::Chrome(_) => true,
            Self::Aside(_) => false,
        }
    }

    /// Whether a blank tab is kept for the next watcher's check, and closed if none comes.
    pub fn passes_tabs_on(&self) -> bool {
        match self {
            Self::Chrome(_) => true,
            Self::Aside(_) => false,
        }
    }

    pub async fn run_one(&mut self, tab: &str, op: Op) -> Result<Answer, Fault> {
        self.run(tab, vec![op]).await?.pop().ok_or_else(unexpected)?
    }
}

pub fn unexpected() -> Fault {
    Fault::Failed { reason: "its answer made no sense".to_owned() }
}
