//! What the model is sent over the errands of `tests/errands`, asked for one after another in one chat.

use hometabs_testkit::apps::{App, offline_chromium};

use crate::browser::scripts::conversation::Conversation;
use crate::browser::scripts::typed::Typed;
use crate::browser::{APPLICATIONS, scripts};

use crate::table::{Report, Row};

pub async fn measure() -> Report {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let chromium = offline_chromium(folder.path()).expect("Chromium");
    let mut agent = Typed::new(Conversation::start("chrome", &chromium).await);
    for name in APPLICATIONS {
        scripts::run(name, &mut agent, &App::start(name).await.expect("the applications")).await;
    }
    agent.tools.finish().await;
    let model = &agent.tools.home.model;
    let requests = model.requests();
    assert_eq!(requests.len(), model.request_count(), "the stand-in has kept every request");

    let total = requests.iter().map(|request| request.size).sum::<usize>() as f64 / 1e3;
    let prompts: Vec<_> = requests.iter().map(|request| request.prompt()).collect();
    let read: usize = prompts.iter().flatten().map(String::len).sum();
    let unchanged: usize = prompts.windows(2).map(|pair| common_prefix(&pair[0], &pair[1])).sum();
    let rows = vec![
        Row::new("Requests", requests.len() as f64, ""),
        Row::new("The first request", requests[0].size as f64 / 1e3, "KB"),
        Row::new("The mean request", total / requests.len() as f64, "KB"),
        Row::new("All requests", total, "KB"),
        Row::new(
            "The share that is an unchanged prefix of the request before",
            100.0 * unchanged as f64 / read as f64,
            "%",
        ),
    ];
    let method = "The browser's errands, asked for in one chat on Chrome, by a model that has to read each page. Sizes \
                  are of the requests' bodies. An unchanged prefix is what the API can take from its cache.";
    Report { title: "What the model is sent", rows, method: method.to_owned() }
}

/// In bytes, of whole blocks only, as the API caches them.
fn common_prefix(earlier: &[String], later: &[String]) -> usize {
    earlier.iter().zip(later).take_while(|(earlier, later)| earlier == later).map(|(block, _)| block.len()).sum()
}
