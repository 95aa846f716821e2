//! The typed tools on pages that others wrote: real applications, and the MiniWoB++ tasks.

#[allow(dead_code, reason = "the conformance suite uses the rest")]
#[path = "../browser/driver.rs"]
mod driver;
mod miniwob;
mod scripts;
mod widgets;

use hometabs_testkit::apps::{App, offline_chromium, offline_headless_shell};

use self::scripts::ahead::Ahead;
use self::scripts::conversation::Conversation;
use self::scripts::typed::Typed;

/// Makes a test for each application and browser.
macro_rules! on_both_browsers {
    ($($application:ident),*) => {$(
        mod $application {
            #[tokio::test]
            async fn chrome() {
                crate::errands(stringify!($application), "chrome").await;
            }

            #[tokio::test]
            async fn known_to_the_model() {
                crate::known_errands(stringify!($application)).await;
            }

            #[tokio::test]
            async fn aside() {
                crate::errands(stringify!($application), "aside").await;
            }
        }
    )*};
}

on_both_browsers!(gitea, shop, wiki);

/// One chat asks for all of an application's errands, as they build on its sign-in.
async fn errands(application: &str, browser: &str) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let program = if browser == "aside" { offline_headless_shell } else { offline_chromium };
    let Some(chromium) = program(folder.path()) else { return };
    let Some(app) = App::start(application).await else { return };
    let mut agent = Typed::new(Conversation::start(browser, &chromium).await);
    scripts::run(application, &mut agent, &app).await;
    widgets::run(application, &mut agent, &app).await;
    agent.tools.finish().await;
}

/// The same errands in about one call each, by a model that knows every name.
async fn known_errands(application: &str) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let Some(chromium) = offline_chromium(folder.path()) else { return };
    let Some(app) = App::start(application).await else { return };
    let mut agent = Ahead::new(Conversation::start("chrome", &chromium).await);
    scripts::run(application, &mut agent, &app).await;
    agent.typed.tools.finish().await;
}
