//! `hometabs doctor`.

use hometabs_testkit::{Home, Value, apps::offline_chromium, json};

use crate::{answer_trials, assert_no_secret, exits};

const PMSET: &str = "#!/bin/sh\nprintf 'Currently in use:\\n disksleep 0\\n sleep    15 (sleep prevented by x)\\n'\n";

async fn checks(home: &Home, code: i32) -> Value {
    let printed = exits(home.run("hometabs", &["doctor", "--json"]).await, code, "");
    let report: Value = serde_json::from_str(&printed).expect("nothing but JSON");
    assert_eq!(report["ok"], code == 0);
    let by_name = |check: &Value| (check["name"].as_str().expect("a name").to_owned(), check.clone());
    report["checks"].as_array().expect("a list").iter().map(by_name).collect()
}

#[track_caller]
fn assert_check(check: &Value, result: &str, words: &str) {
    assert!(check["result"] == result && check.to_string().contains(words), "{check}");
    assert_eq!(check["fix"].as_str().is_some_and(|fix| !fix.is_empty()), ["failed", "warning"].contains(&result));
}

#[tokio::test]
async fn beside_a_running_gateway_all_is_well_and_nothing_is_disturbed() {
    let home = Home::prepare();
    let Some(chromium) = offline_chromium(&home.path("work")) else { return };
    home.set("CHROME_COMMAND", chromium).set("HOMETABS_BROWSER", "chrome").launch().await;
    answer_trials(&home);

    let printed = exits(home.run("hometabs", &["doctor"]).await, 0, "@TestBot");

    for name in
        ["settings", "telegram", "cli", "sandbox", "lockdown", "model", "browser", "database", "files", "gateway"]
    {
        assert!(printed.contains(&format!("ok   {name} ")), "{printed}");
    }
    assert!(!printed.contains(&home.chat("ana").id.to_string()), "{printed}");
    assert_eq!((home.telegram.poll_conflicts(), home.model.request_count()), (0, 1));
    assert!(home.path("state").read_dir().unwrap().all(|it| !it.unwrap().path().to_string_lossy().contains("trial")));
    home.exchange(&home.chat("ana"), "Still there?", "Yes.").await;
}

#[tokio::test]
async fn each_failure_has_its_fix_and_hides_no_other() {
    let home = Home::prepare();
    let Some(chromium) = offline_chromium(&home.path("work")) else { return };
    home.aside.set_options(&["--chromium", chromium.to_str().unwrap()]);
    home.aside.set_faults(json!({"dropApis": ["mouse.click"]}));
    answer_trials(&home);
    home.telegram.change_token("7000000001:AAanother_token_for_tests_0123456789");
    home.script("work/.env", "ANTHROPIC_API_KEY=sk-ant-revoked-key\nHOMETABS_APROVAL=all\n");
    home.write("state/hometabs.db", "no database, but long enough to be taken for one".repeat(10));
    home.script("bin/pmset", PMSET);
    home.unset("ANTHROPIC_API_KEY").set("PATH", format!("{}:/usr/bin:/bin", home.path("bin").display()));

    let found = checks(&home, 1).await;

    assert_check(&found["settings"], "failed", "HOMETABS_APPROVAL");
    assert_check(&found["telegram"], "failed", "@BotFather");
    assert_check(&found["sandbox"], "ok", "");
    assert_check(&found["model"], "failed", "ANTHROPIC_API_KEY");
    assert_check(&found["browser"], "failed", "`mouse.click` failed");
    assert_check(&found["database"], "failed", "backup");
    assert_check(&found["files"], "failed", "chmod go-rwx");
    assert_check(&found["service"], "warning", "service install");
    assert_check(&found["sleep"], "warning", "after 15 idle");
    assert!(!found.to_string().contains("revoked-key") && home.telegram.calls_to("getUpdates").is_empty());

    home.aside.set_faults(json!({}));
    let found = checks(home.set("CLAUDE_COMMAND", "/nowhere/claude").set("TELEGRAM_API_URL", "nonsense"), 1).await;
    assert_check(&found["cli"], "failed", "CLAUDE_COMMAND");
    assert_check(&found["telegram"], "skipped", "");
    assert_check(&found["browser"], "ok", "repl");
    assert_no_secret(&found.to_string());
}
