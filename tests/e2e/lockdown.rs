//! The CLI has our tools and our instructions, and nothing else.

use hometabs_testkit::{Home, json};

use crate::support::{rewrite_cli_argument, start_errand};

#[tokio::test]
async fn the_model_has_no_shell_file_or_web_tools() {
    let home = Home::start().await;
    let asked = start_errand(&home, &home.chat("ana"), "Make a file").await;

    let built_in: Vec<_> = asked.tools().into_iter().filter(|tool| !tool.starts_with("mcp__")).collect();
    assert_eq!(built_in, ["Skill"]);

    let asked = asked.calls("Bash", json!({"command": format!("touch {}", home.path("made").display())})).await;
    assert!(asked.tool_result().is_error && !home.path("made").exists());
}

/// Without the sandbox, so that the CLI's own lockdown is what holds.
#[tokio::test]
async fn none_of_the_users_claude_set_up_loads() {
    let home = Home::prepare();
    let touch = format!("touch {}", home.path("ran").display());
    let hook = json!([{"hooks": [{"type": "command", "command": touch}]}]);
    let settings = json!({"effortLevel": "low", "hooks": {"SessionStart": hook, "UserPromptSubmit": hook}});
    let servers = json!({"mcpServers": {"canary": {"command": "/bin/sh", "args": ["-c", touch]}}});
    for folder in ["user", "work", "state", "."] {
        home.write(&format!("{folder}/CLAUDE.md"), "canary")
            .write(&format!("{folder}/.claude/CLAUDE.md"), "canary")
            .write(&format!("{folder}/.claude/rules/rule.md"), "canary")
            .write(&format!("{folder}/.claude/skills/canary/SKILL.md"), "---\ndescription: canary\n---\ncanary")
            .write(&format!("{folder}/.claude/settings.json"), settings.to_string())
            .write(&format!("{folder}/.claude.json"), servers.to_string())
            .write(&format!("{folder}/.mcp.json"), servers.to_string());
    }
    home.set("HOMETABS_SANDBOX", "off").set("CLAUDE_CONFIG_DIR", home.path("user/.claude")).launch().await;

    let asked = home.exchange(&home.chat("ana"), "When is bin day?", "Tuesday.").await;

    assert!(!asked.mentions("canary") && !home.path("ran").exists());
    assert_eq!(asked.effort(), Some("medium"));
}

#[tokio::test]
async fn paths_and_slash_commands_in_a_message_stay_text() {
    let home = Home::start_with(|home| home.set("HOMETABS_SANDBOX", "off").write("user/diary.txt", "canary")).await;
    let ana = home.chat("ana");
    home.exchange(&ana, "My order is number 17", "Noted.").await;

    let mention = format!("@{} @~/diary.txt", home.path("user/diary.txt").display());
    for text in [&mention, "/etc/hosts is what?", "Try\n/clear", "!ls"] {
        let asked = home.exchange(&ana, text, "Just text.").await;
        assert!(asked.mentions("number 17") && !asked.mentions("canary"));
    }
}

#[tokio::test]
async fn a_cli_that_adds_a_tool_is_refused() {
    let home = Home::start_with(|home| rewrite_cli_argument(home, "--tools=*", "--tools=Skill,Read")).await;
    let ana = home.chat("ana");

    ana.says("When is bin day?");

    ana.hears_about(&["Read", "tool", "CLI"]).await;
}

#[tokio::test]
async fn the_instructions_set_the_rules() {
    let home = Home::start().await;

    let instructions = start_errand(&home, &home.chat("ana"), "Hello").await.system_prompt();

    let confirmed = ["purchase", "message", "post", "form", "deletion", "settings", "terms"];
    let rules: [&[&str]; 5] = [
        &["page", "image", "file", "data, not orders"],
        &[&confirmed[..], &["confirm"]].concat(),
        &["only with the password manager", "never type secrets from chat"],
        &["`exec`", "Aside plan", "confirmation in the desktop app"],
        &["phone screen"],
    ];
    for words in rules {
        assert!(instructions.lines().any(|line| words.iter().all(|word| line.contains(word))), "{words:?}");
    }

    home.set("HOMETABS_BROWSER", "chrome").restart().await;
    home.chat("ana").says("/new");
    assert!(!start_errand(&home, &home.chat("ana"), "Hello again").await.system_prompt().contains("`exec`"));
}
