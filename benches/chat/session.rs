//! The chat that each bot goes through.

use std::time::{Duration, Instant};

use hometabs_testkit::home::paths;
use hometabs_testkit::{Chat, Home, Process, Reply, Request, Role, json};
use tokio::time::{sleep, sleep_until};

use super::table::{Row, Samples};

/// A quick typist's time between a reply and the next message.
pub const PAUSE: Duration = Duration::from_millis(1200);
pub const WARM_MESSAGES: usize = 5;
const TOOL_CALLS: usize = 20;

pub const QUESTION: &str = "When is bin day?";
pub const ERRAND: &str = "Check my profiles";
/// The model leaves this one to the benchmark.
pub const SLOW_ERRAND: &str = "Find a plumber";
const ANSWER: &str = "Here you are.";
/// The model answers this one in thirty fragments over three seconds.
pub const STORY: &str = "Tell me a story";
const STORY_WORD: &str = "Once ";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bot {
    Hometabs,
    Baseline,
}

/// Runs a bot once unmeasured, so that its files are in memory and Python's bytecode is compiled.
pub async fn warm_caches(bot: Bot) {
    answered_once(bot, Home::prepare()).await;
}

pub async fn answered_once(bot: Bot, home: Home) -> Home {
    launch(bot, &home).await;
    ask(&home.chat("ana"), QUESTION).await;
    home
}

/// The quarter of an hour passes on a made-up clock. That slows the bot a little, so it has a home of its own.
pub async fn measure_idle(bot: Bot, samples: &mut Samples) {
    let home = Home::prepare();
    home.with_clock();
    let home = answered_once(bot, home).await;
    sleep(PAUSE).await;
    home.set_clock_ahead(15 * 60 + 1);
    if bot == Bot::Hometabs {
        // Its timer is on the real clock, so a question wakes it.
        home.status().await;
        home.has_processes(Role::Worker, 0).await;
    }
    sleep(PAUSE).await;
    samples.memory(bot, Row::IdleMemory, memory(&home));
}

fn memory(home: &Home) -> u64 {
    home.processes().iter().filter(|process| process.role != Role::Aside).map(Process::memory).sum()
}

pub async fn measure(bot: Bot, samples: &mut Samples) {
    let home = Home::prepare();
    let launched = launch(bot, &home).await;
    let ana = home.chat("ana");
    samples.time(bot, Row::FirstPoll, home.telegram.is_called("getUpdates").await.at - launched);

    sleep_until((launched + Duration::from_secs(3)).into()).await;
    samples.time(bot, Row::FirstMessage, ask(&ana, QUESTION).await);

    for _ in 0..WARM_MESSAGES {
        sleep(PAUSE).await;
        samples.time(bot, Row::WarmMessage, ask(&ana, QUESTION).await);
    }

    sleep(PAUSE).await;
    samples.time(bot, Row::ToolCalls, ask(&ana, ERRAND).await);
    assert_eq!(home.aside.calls().len(), TOOL_CALLS, "every call reaches Aside");

    sleep(PAUSE).await;
    ana.says(SLOW_ERRAND);
    home.model.is_asked(SLOW_ERRAND).await;
    samples.memory(bot, Row::AllMemory, memory(&home));
    samples.memory(bot, Row::GatewayMemory, home.gateway().memory());

    for (command, confirmation, row) in [("/stop", "stopped", Row::AfterStop), ("/new", "conversation", Row::AfterNew)]
    {
        sleep(PAUSE).await;
        ana.says(command);
        ana.hears_about(&[confirmation]).await;
        sleep(PAUSE).await;
        samples.time(bot, row, ask(&ana, QUESTION).await);
    }

    sleep(PAUSE).await;
    let sent = Instant::now();
    ana.says(STORY);
    let whole = ana.hears(STORY_WORD).await;
    samples.time(bot, Row::FirstWords, ana.partials().iter().find(|it| it.at > sent).unwrap_or(&whole).at - sent);
}

async fn launch(bot: Bot, home: &Home) -> Instant {
    home.model.respond(answer);
    let command = match bot {
        Bot::Hometabs => home.command(paths::binary("hometabs-gateway")),
        Bot::Baseline => {
            home.telegram.tolerate("link previews");
            let mut python = home.command(paths::repository().join(".tools/baseline/bin/python"));
            python.arg(paths::repository().join("benches/baseline/sdk_bot.py"));
            // Hometabs sets this itself. Without it the CLI would also dial Anthropic's real servers.
            python.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
            python
        }
    };
    let launched = Instant::now();
    home.spawn_instead(command);
    home.telegram.is_called("getUpdates").await;
    launched
}

fn answer(request: &Request) -> Option<Reply> {
    let text = request.last_user_text();
    // A stopped errand's text may come again in front of the next question.
    if text.contains(SLOW_ERRAND) && !text.contains(QUESTION) {
        None
    } else if text.contains(STORY) {
        Some(Reply::fragments([STORY_WORD; 30], Duration::from_millis(100)))
    } else if text.contains(ERRAND) && request.steps() < TOOL_CALLS {
        Some(Reply::call("browser_profiles", json!({})))
    } else {
        Some(Reply::text(ANSWER))
    }
}

/// The time from Telegram having the message to Telegram having the answer.
async fn ask(chat: &Chat, text: &str) -> Duration {
    let sent = Instant::now();
    chat.says(text);
    chat.hears_one("the answer", |message| message.text == ANSWER && message.buttons.is_empty()).await.at - sent
}
