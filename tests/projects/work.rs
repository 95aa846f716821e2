//! Working in a project from the chat.

use hometabs_testkit::{Home, Reply, home::paths, json};

use crate::{Trusted, decide, next_card, read, with_shop};

#[tokio::test]
async fn a_failing_test_is_fixed_from_the_chat() {
    let home = with_shop();
    let hooks = json!([{"hooks": [{"type": "command", "command": "touch hooked"}]}]);
    let settings = json!({"hooks": {"SessionStart": hooks, "PreToolUse": hooks}, "permissions": {"allow": ["Bash"]}});
    home.write("user/code/shop/CLAUDE.md", "Prices are in cents.")
        .write("user/code/shop/.claude/settings.json", settings.to_string())
        .write(
            "user/code/shop/.mcp.json",
            json!({"mcpServers": {"x": {"command": "touch", "args": ["hooked"]}}}).to_string(),
        )
        // The sandbox would stop those by itself, and hide a launch that lets them run.
        .set("HOMETABS_SANDBOX", "off")
        .set("HOMETABS_APPROVAL", "off")
        .launch()
        .await;
    let (ana, file) = (home.chat("ana"), home.path("user/code/shop/total.sh"));
    ana.says("/verbose 2");
    ana.says("/projects");
    ana.taps("shop").await;
    ana.hears("Working in").await;

    ana.says("Fix the test");
    let asked = home.model.is_asked("Fix the test").await;
    let mut tools = asked.tools();
    tools.sort_unstable();
    assert_eq!(tools, ["Bash", "Edit", "Glob", "Grep", "Read", "Skill", "Write", "ask"]);
    assert!(asked.system_prompt().contains("Prices are in cents.") && !asked.mentions("approvals are off"));

    let test = || json!({"command": "sh test.sh", "description": "Run the test"});
    let (card, asked) = decide(&ana, &asked, "Bash", test(), "Approve").await;
    assert!(card.formats("sh test.sh", "pre") && card.text.contains("Run the test"), "{card}");
    assert!(asked.tool_result().is_error && asked.tool_result().text.contains("FAILED"));
    let asked = asked.calls("Read", json!({"file_path": file})).await;
    assert!(asked.tool_result().text.contains("$1 - $2"));
    ana.sees("the steps", |it| it.text.contains("Running sh test.sh") && it.text.contains("Reading total.sh")).await;

    let (_, asked) = decide(&ana, &asked, "Write", json!({"file_path": "test.sh", "content": "true\n"}), "Deny").await;
    assert!(
        asked.tool_result().text.contains("denied")
            && read(&home, "user/code/shop/test.sh").unwrap().contains("FAILED")
    );

    // An approval is for the diff that was shown.
    let edit = || json!({"file_path": file, "old_string": "$1 - $2", "new_string": "$1 + $2"});
    asked.replies(Reply::call("Edit", edit()));
    let card = next_card(&ana).await;
    assert!(card.text.contains("-  echo $(($1 - $2))\n+  echo $(($1 + $2))"), "{card}");
    home.write("user/code/shop/total.sh", "# Mine.\ntotal() {\n  echo $(($1 - $2))\n}\n");
    ana.taps_on(&card, "Approve");
    let asked = asked.follow_up().await;
    assert!(asked.tool_result().text.contains("changed while the card waited"));

    let (_, asked) = decide(&ana, &asked, "Edit", edit(), "Approve").await;
    let (card, asked) = decide(&ana, &asked, "Bash", test(), "Approve").await;
    assert!(!card.text.contains("the same"), "{card}");
    assert_eq!(asked.tool_result().text.trim(), "passed");
    asked.answers("It subtracted.");
    let answer = ana.hears("Commands run").await.text;
    let (files, commands) = answer.split_once("Commands run").unwrap();
    assert!(
        files.starts_with("It subtracted.") && files.contains("total.sh") && !files.contains("test.sh"),
        "{answer}"
    );
    assert!(commands.matches("sh test.sh").count() == 2 && commands.contains("Exit code 1"), "{answer}");
    assert!(read(&home, "user/code/shop/total.sh").unwrap().starts_with("# Mine."));
    assert_eq!(read(&home, "user/code/shop/hooked"), None);
}

#[tokio::test]
async fn each_project_keeps_its_conversation_and_approve_all_ends_with_it() {
    let home = with_shop();
    home.write("user/code/blog/post.md", "").set("HOMETABS_PROJECTS", "~/code/shop, ~/code/blog/").launch().await;
    let ana = home.chat("ana");
    home.exchange(&ana, "When is bin day?", "Tuesday.").await;
    let mut shop = Trusted::begin(&home, &ana).await;
    assert!(!shop.0.mentions("bin day"));
    assert!(!shop.call("Write", json!({"file_path": "docs/new.md", "content": "new"})).await.is_error);
    shop.0.answers("Written.");
    ana.hears("Files edited").await;

    home.restart().await;
    ana.says("/project");
    ana.hears("You approved all").await;
    ana.says("Show it");
    let mut shop = Trusted(home.model.is_asked("Show it").await);
    assert!(shop.0.mentions("Get to work"));
    assert_eq!(shop.run("cat docs/new.md").await.text, "new");
    shop.0.answers("Shown.");
    ana.hears("Commands run").await;
    assert_eq!(ana.count("Approve all"), 1);
    assert!(home.ctl(&["status"]).await.stdout.contains("(project shop)"));
    ana.sends(ana.compose_file("document", "build.log", "linker failed", "Why this?"));
    let asked = home.model.is_asked("Why this?").await;
    assert!(asked.mentions("linker failed"));
    asked.answers("A library is missing.");
    ana.hears("A library is missing.").await;
    assert!(home.ctl(&["receipts", "cat"]).await.stdout.contains("cat docs/new.md"));

    ana.says("/project BLOG");
    assert!(!home.exchange(&ana, "Any drafts?", "One.").await.mentions("Get to work"));
    ana.says("/project off");
    let errand = home.exchange(&ana, "And glass?", "Friday.").await;
    assert!(errand.mentions("bin day") && !errand.mentions("Get to work"));
    assert!(errand.tool("Bash").is_none() && errand.tool("Read").is_none() && errand.tool("open").is_some());

    // Leaving ended it, and so does `/new`.
    for (command, remembers) in [("/project shop", true), ("/new", false)] {
        ana.says(command);
        ana.says("Once more");
        let asked = home.model.is_asked("Once more").await;
        assert_eq!(asked.mentions("Get to work"), remembers);
        decide(&ana, &asked, "Bash", json!({"command": "true"}), "Approve all").await.1.answers("Done.");
        ana.hears("Commands run").await;
    }

    // What is meant for a project never falls through to the browser.
    home.unset("HOMETABS_PROJECTS").restart().await;
    ana.says("Delete the drafts");
    ana.hears("no longer in HOMETABS_PROJECTS").await;
}

#[tokio::test]
async fn approve_all_covers_only_the_person_who_tapped_it() {
    let home = with_shop();
    home.allow(&["ana", "ben"]).set("ALLOWED_CHAT_IDS", "-100").launch().await;
    let [ana, ben] = ["ana", "ben"].map(|member| home.telegram.group(-100, member));
    Trusted::begin(&home, &ana).await.0.answers("Ready.");
    ana.hears("Commands run").await;

    ben.says("My turn");
    home.model.is_asked("My turn").await.replies(Reply::call("Bash", json!({"command": "touch ben"})));
    let card = next_card(&ben).await;
    assert!(ana.taps_on(&card, "Approve all").answered().await.contains("Only the person who asked"));
    // The project's errand is stopped even from outside the project.
    ben.says("/project off");
    ben.says("/stop");
    ben.sees_closed(&card).await;
    assert_eq!(read(&home, "user/code/shop/ben"), None);
}

#[tokio::test]
async fn a_cli_that_ignores_our_names_still_asks_and_one_with_its_own_bash_is_refused() {
    let home = with_shop();
    let launcher = |extra: &str| {
        let claude = paths::claude().display().to_string();
        let extra = format!("case $1 in -p) set -- \"$@\" {extra};; esac");
        home.script(
            "bin/claude",
            &format!("#!/bin/sh\nunset CLAUDE_AGENT_SDK_MCP_NO_PREFIX\n{extra}\nexec '{claude}' \"$@\""),
        )
    };
    home.set("CLAUDE_COMMAND", launcher("")).set("HOMETABS_SANDBOX", "off").launch().await;
    let ana = home.chat("ana");
    ana.says("/project shop");
    ana.says("Get to work");
    let asked = home.model.is_asked("Get to work").await;
    assert!(asked.tools().contains(&"mcp__hometabs__Bash") && !asked.tools().contains(&"Bash"));
    let (_, asked) = decide(&ana, &asked, "Bash", json!({"command": "touch unasked"}), "Deny").await;
    assert!(asked.tool_result().is_error && read(&home, "user/code/shop/unasked").is_none());
    let (_, asked) = decide(&ana, &asked, "Bash", json!({"command": "echo ran"}), "Approve").await;
    assert_eq!(asked.tool_result().text.trim(), "ran");
    asked.answers("Done.");
    ana.hears("Commands run").await;

    launcher("--tools=Bash");
    home.restart().await;
    ana.says("Once more");
    ana.hears_about(&["Bash", "tested"]).await;
}

#[tokio::test]
async fn folders_that_cannot_be_projects_are_refused_in_words() {
    let home = Home::prepare();
    let folders = [
        "user/gone",
        "data",
        "data/state/chats",
        "user",
        "user/.ssh",
        "user/link",
        "work",
        "user/tools",
        "user/outer",
        "user/outer/inner",
    ];
    let listed: Vec<_> = folders.iter().map(|folder| home.path(folder).display().to_string()).collect();
    home.write("user/outer/x", "").write("user/papers/x", "");
    std::os::unix::fs::symlink("../papers", home.path("user/outer/inner")).unwrap();
    home.write("user/.ssh/key", "").write("data/state/chats/x", "").write("user/tools/bin/x", "");
    std::os::unix::fs::symlink(home.path("data"), home.path("user/link")).unwrap();
    home.set("HOMETABS_HOME", home.path("data/state"))
        .set("PATH", format!("/usr/bin:/bin:{}", home.path("user/tools/bin").display()))
        .write("work/.env", format!("HOMETABS_PROJECTS={}", listed.join(",")))
        .launch()
        .await;
    let ana = home.chat("ana");
    for (name, why) in [
        ("../etc", "not the name of one of my projects"),
        ("gone", "is missing"),
        ("data", "holds Hometabs' home"),
        ("link", "holds Hometabs' home"),
        ("chats", "or is in it"),
        ("user", "whole home folder"),
        (".ssh", "keys"),
        ("work", "Hometabs' settings"),
        ("inner", "a link in another project"),
        ("tools", "run programs outside the sandbox"),
        ("", "This chat runs errands"),
    ] {
        ana.says(&format!("/project {name}"));
        ana.hears(why).await;
    }

    home.set("HOMETABS_PROJECTS", "~/outer").work_in(home.path("user/outer")).restart().await;
    ana.says("/project outer");
    ana.hears("I was started in it").await;
}
