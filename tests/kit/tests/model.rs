//! The real CLI accepts what the scripted model sends.

use std::time::Duration;

use hometabs_testkit::home::{API_KEY, paths};
use hometabs_testkit::{Home, Reply, Role, json};

fn ask(home: &Home, prompt: &str) {
    let servers = json!({"mcpServers": {"b": {"command": home.aside.command(), "args": ["mcp"]}}});
    home.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").set("ENABLE_TOOL_SEARCH", "false");
    let mut command = home.command(paths::claude());
    command.args(["-p", prompt, "--input-format=text", "--model=claude-sonnet-5-5", "--effort=high", "--tools="]);
    command.args(["--system-prompt=Be brief.", "--allowedTools=mcp__b", &format!("--mcp-config={servers}")]);
    command.args(["--output-format=stream-json", "--verbose", "--include-partial-messages"]);
    home.spawn_instead(command);
}

#[tokio::test]
async fn a_scripted_errand_runs_through_the_cli() {
    let home = Home::prepare();
    ask(&home, "Which profiles are there?");

    let asked = home.model.is_asked("Which profiles are there?").await;
    assert_eq!((asked.model(), asked.effort()), ("claude-sonnet-5-5", Some("high")));
    assert_eq!(asked.header("x-api-key"), Some(API_KEY));
    assert!(asked.system_prompt().contains("Be brief."));
    home.has_processes(Role::Cli, 1).await;
    home.has_processes(Role::Aside, 1).await;

    let asked = asked.calls("browser_profiles", json!({})).await;
    assert!(asked.tool_result().text.contains("Default"));
    assert_eq!((asked.steps(), home.aside.calls().len()), (1, 1));

    asked.replies(Reply::error(529, "overloaded_error", "Overloaded").header("retry-after", "0"));
    let asked = home.model.is_asked_anything().await;
    asked.replies(Reply::text("Half a").then_stall());
    home.log.shows("Half a").await;
    asked.is_cut();
    let asked = home.model.is_asked_anything().await;
    asked.replies(Reply::fragments(["Only ", "one."], Duration::from_millis(5)));
    home.log.shows("Only one.").await;
    assert!(home.exit_status().await.success());
    assert!(!asked.was_abandoned());
}

#[tokio::test]
async fn the_model_notices_a_client_that_goes_away() {
    for reply in [None, Some(Reply::text("Well").then_stall())] {
        let home = Home::prepare();
        ask(&home, "Think");
        let asked = home.model.is_asked("Think").await;
        reply.into_iter().for_each(|reply| asked.replies(reply));
        home.kill().await;
        asked.is_abandoned().await;
        home.has_no_processes().await;
    }
}
