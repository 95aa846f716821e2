//! The typed browser tools: one conformance suite for both browsers, then what is particular to each.

mod ahead;
mod articles;
mod aside;
mod chrome;
mod driver;
mod errands;
mod fields;
mod pages;
mod safety;
mod site;
mod traffic;
mod windows;

/// Makes two tests of each `async fn(&Driver, &Site)`, one for each browser.
macro_rules! on_both_browsers {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            use crate::driver::Kind;

            #[tokio::test]
            async fn chrome() {
                crate::run(Kind::Chrome, super::$case).await;
            }

            #[tokio::test]
            async fn aside() {
                crate::run(Kind::Aside, super::$case).await;
            }
        }
    )*};
}
use on_both_browsers;

async fn run(kind: driver::Kind, case: impl AsyncFnOnce(&driver::Driver, &site::Site)) {
    if let Some(driver) = driver::Driver::start(kind).await {
        case(&driver, &site::Site::start().await).await;
    }
}
