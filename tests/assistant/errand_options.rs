use hometabs_testkit::{Home, json};

use crate::answers;

#[tokio::test]
async fn a_persona_changes_the_instructions_and_nothing_else() {
    let home = Home::prepare();
    let (ana, state) = (home.chat("ana"), home.path("state"));
    home.write("state/agents/Pirate.md", "\u{feff}---\r\ndescription: Salty\r\ntools: Bash\r\n---\r\nSay arr.");
    home.write("state/agents/huge.md", "x".repeat(16_001)).launch().await;
    let plain = home.exchange(&ana, "Hello", "Hi.").await;

    let picker = answers(&ana, "/agent", &["Salty", "researcher", "Unusable"]).await;
    ana.taps_on(&picker, "Use 2");
    ana.hears("The persona is").await;
    let asked = home.exchange(&ana, "Hello again", "Arr.").await;
    assert!(asked.system_prompt().contains("Say arr.") && !asked.mentions("tools: Bash"));
    assert!(asked.system_prompt().contains("# Approvals") && asked.tools() == plain.tools());

    answers(&ana, "/agent ../agents/Pirate", &["no persona of that name", "Example"]).await;
    answers(&ana, "/agent HUGE", &["more than 16000 bytes"]).await;
    std::fs::remove_file(state.join("agents/Pirate.md")).unwrap();
    assert!(!home.exchange(&ana, "Once more", "Hello.").await.mentions("Say arr."));
    assert_eq!(ana.count("its file is gone"), 1);
}

#[tokio::test]
async fn fast_mode_and_the_time_limit_outlast_a_restart() {
    let home = Home::start_with(|home| home.set("HOMETABS_MODEL", "claude-fable-5-2")).await;
    let ana = home.chat("ana");
    answers(&ana, "/fast", &["is on"]).await;
    assert_eq!(home.exchange(&ana, "One", "First.").await.body["speed"], "fast");
    answers(&ana, "/timeout soon", &["Form: /timeout [seconds]", "Example"]).await;
    answers(&ana, "/timeout 20 min", &["1200 s"]).await;
    home.set("HOMETABS_MODEL", "claude-sonnet-5-5").restart().await;

    answers(&ana, "/timeout", &["1200 s"]).await;
    assert!(home.exchange(&ana, "Two", "Second.").await.body.get("speed").is_none());
    ana.says("Find a plumber");
    let plumber = home.model.is_asked("plumber").await;
    answers(&ana, "/timeout 1", &["time limit for one errand (1 s)"]).await;
    plumber.is_abandoned().await;
    assert_eq!(ana.count("no fast mode for claude-sonnet-5-5"), 1);
    answers(&ana, "/commands", &["/clearnotes", "/budget [", "/timeout"]).await;
}

#[tokio::test]
async fn the_model_runs_commands_but_changes_a_setting_only_after_a_tap() {
    let home = Home::start_with(|home| home.set("HOMETABS_APPROVAL", "off")).await;
    let ana = home.chat("ana");
    let line = |line: &str| json!({"line": line});
    ana.says("Spend less");
    let mut asked = home.model.is_asked("Spend less").await;
    for wrong in ["/approval off", "/retry", "/remember Rex", "/budget lots", "/agent nobody", "/fast", ""] {
        asked = asked.calls("command", line(wrong)).await;
        assert!(asked.tool_result().is_error, "{wrong}");
    }
    let asked = asked.calls("command", line("history")).await;
    assert!(!asked.tool_result().text.contains("Spend less"));
    ana.hears_about(&["Earlier requests", "Spend less"]).await;

    let (asked, _) = tokio::join!(asked.calls("command", line("/budget errand off")), ana.taps("Deny"));
    let approve = async {
        let card = ana.sees("a card", |it| it.text.contains("/budget day 7") && it.button("Approve").is_some()).await;
        ana.taps_on(&card, "Approve");
    };
    tokio::join!(asked.calls("command", line("/budget day 7")), approve);
    ana.hears_about(&["Cap per errand: $3.00", "Cap per day: $7.00"]).await;
}
