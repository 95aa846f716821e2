use hometabs_testkit::{Reply, Role, json, wait::eventually};

use crate::{support::*, *};

#[tokio::test]
async fn runs_keep_local_time_leave_the_chat_free_and_commit_nothing_without_a_tap() {
    let (home, noon) = before_a_clock_change();
    let Some(()) = use_browser(&home, "aside") else { return };
    // A run asks even so.
    home.set("HOMETABS_APPROVAL", "off").launch().await;
    let ana = home.chat("ana");
    let site = Site::showing("<button>Statements</button><form method=post><button>Pay now</button></form>").await;
    let schedule = |when, task| ("schedule", json!({"when": when, "task": task, "sites": [site.url]}));

    let asked = begin(&home, &ana, "Set up my mornings").await;
    let (_, asked) = call_and_tap(&ana, &asked, schedule("* * * * *", "Unwanted"), "Deny").await;
    let (card, asked) = call_and_tap(&ana, &asked, schedule("30 2 * * *", "Fetch the statement"), "Approve").await;
    assert_has(&card.text, &["Fetch the statement", "03:00; Mon", "02:30; Tue", "America/New_York", "127.0.0.1:"]);
    let (_, asked) = call_and_tap(&ana, &asked, schedule("0 9 * * *", "Read the meter"), "Approve").await;
    asked.answers("Both are set.");
    ana.hears("Both are set.").await;

    // 02:30 does not exist tonight.
    let night = noon + 14 * HOUR;
    wake_at(&home, night);
    let run = home.model.is_asked("Fetch the statement").await;
    assert!(run.last_user_text().contains("03:00 (America/New_York)") && !run.mentions("Set up my mornings"));
    let click = |name| json!({"steps": [{"do": "click", "ref": name}]});
    let run = run.calls("open", json!({"url": site.url})).await.calls("act", click("Statements")).await;
    assert!(!run.tool_result().is_error, "the grant covers it");
    run.replies(Reply::call("act", click("Pay now")));
    let card = next_card(&ana).await;
    begin(&home, &ana, "When is bin day?").await.answers("Tuesday.");
    ana.hears("Tuesday.").await;

    for minutes in [4, 8, 12] {
        wake_at(&home, night + minutes * MINUTE);
        home.status().await;
    }
    let expired = ana.hears("no answer").await;
    ana.taps_on(&card, "Approve").answered().await;
    ana.taps_on(&expired, "Try again");
    let run = home.model.is_asked("asked to continue").await;
    run.replies(Reply::call("ask", json!({"question": "Which month?"})));
    ana.hears("Which month?").await;
    home.says_now(&ana, "February");
    let run = run.follow_up().await;
    assert_has(&run.tool_result().text, &["February"]);
    run.answers("Here it is.");
    assert_eq!((ana.hears("Here it is.").await.reply_to, site.served().posts), (None, 0));

    wake_at(&home, noon + 20 * HOUR);
    let run = home.model.is_asked("Read the meter").await;
    assert_has(&run.last_user_text(), &["09:00 (America/New_York)"]);
    home.says_now(&ana, "/status");
    ana.hears("schedule 2 is running.").await;
    home.says_now(&ana, "/stop");
    run.is_abandoned().await;

    home.says_now(&ana, "/schedules");
    assert_eq!(ana.taps("Pause 2").await.answered().await, "Paused.");
    wake_at(&home, noon + 5 * 24 * HOUR);
    let run = home.model.is_asked("Fetch the statement").await;
    assert!(!run.mentions("February"), "each run starts afresh");
    ana.hears_about(&["Schedule 1", "late"]).await;
    assert_eq!(ana.taps("Run 1").await.answered().await, "It is running already.");
    ana.taps("Delete 1").await;
    run.is_abandoned().await;
    ana.sees("the shorter list", |it| it.button("Run 2").is_some() && it.button("Run 1").is_none()).await;
    ana.taps("Run 2").await;
    home.model.is_asked("Read the meter").await.answers("4711.");
    ana.hears("4711.").await;
    assert_eq!((ana.count("Schedule 1 is running:"), ana.count("Schedule 2 is running:")), (2, 2));
}

#[tokio::test]
async fn a_run_that_goes_in_circles_is_capped_and_three_of_them_pause_the_schedule() {
    let (home, noon) = before_a_clock_change();
    home.set("HOMETABS_ERRAND_STEPS", "3").launch().await;
    let ana = home.chat("ana");
    let asked = begin(&home, &ana, "Keep looking").await;
    let arguments = json!({"when": "* * * * *", "task": "Look again"});
    call_and_tap(&ana, &asked, ("schedule", arguments), "Approve").await.1.answers("It is set.");
    ana.hears("It is set.").await;
    home.model.respond(|_| Some(Reply::call("look", json!({}))));

    for minute in [2, 4, 6] {
        wake_at(&home, noon + minute * MINUTE);
        ana.hears("step limit").await;
    }
    home.has_processes(Role::Worker, 1).await;
    let folder = home.path(&format!("state/chats/{}_job1", ana.id));
    let transcripts = std::process::Command::new("find").arg(&folder).args(["-path", "*/projects/*.jsonl"]).output();
    assert_eq!(String::from_utf8_lossy(&transcripts.unwrap().stdout).lines().count(), 1);
    let requests = home.model.request_count();
    home.kill().await;
    home.set_clock(noon + HOUR);
    home.launch().await;
    home.says_now(&ana, "/schedules");
    ana.hears_about(&["Look again", "Paused"]).await;
    assert_eq!((ana.count("paused it"), ana.count("is running:"), home.model.request_count()), (1, 3, requests));

    assert_eq!(ana.taps("Resume the schedule").await.answered().await, "Resumed.");
    wake_at(&home, noon + HOUR + 2 * MINUTE);
    ana.hears("step limit").await;
    assert_eq!(ana.count("paused it"), 1);
    ana.taps("Delete 1").await;
    eventually("the schedule's folder to go", async || (!folder.exists()).then_some(())).await;
}

#[tokio::test]
async fn a_single_run_keeps_the_time_on_its_card_stops_at_a_cap_and_is_its_owners() {
    const FAMILY: i64 = -1001;
    let (home, noon) = before_a_clock_change();
    home.allow(&["ana", "ben"]).set("ALLOWED_CHAT_IDS", FAMILY.to_string()).launch().await;
    let [ana, ben] = ["ana", "ben"].map(|name| home.telegram.group(FAMILY, name));
    let asked = begin(&home, &ana, "In three minutes").await;
    asked.replies(Reply::call("schedule", json!({"when": "3m", "task": "Book the court"})));
    let card = next_card(&ana).await;
    assert_has(&card.text, &["Once", "12:0"]);
    home.says_now(&ana, "/budget errand $0.25");
    ana.hears("$0.25").await;

    // Its time passes while the card waits.
    home.set_clock(noon + 4 * MINUTE + 30);
    ana.taps_on(&card, "Approve");
    asked.follow_up().await.answers("It is set.");
    let run = home.model.is_asked("Book the court").await;
    home.model.respond(|_| Some(Reply::call("receipts", json!({}))));
    run.replies(Reply::call("receipts", json!({})).input_tokens(150_000));
    let capped = ana.hears_about(&["spending cap", "Book the court"]).await;
    home.model.stop_responding();
    home.restart().await;
    assert_has(&ben.taps_on(&capped, "Continue").answered().await, &["Only the person"]);
    ana.taps_on(&capped, "Continue");
    let run = home.model.is_asked("asked to continue").await;
    run.replies(Reply::call("ask", json!({"question": "Which court?"})));
    ana.hears("Which court?").await;
    begin(&home, &ben, "When is bin day?").await.answers("Tuesday.");
    for part in ["a".repeat(4096), " and court 2".to_owned()] {
        home.says_now(&ana, &part);
    }
    let run = run.follow_up().await;
    assert_has(&run.tool_result().text, &["aaa and court 2"]);
    run.answers("It is booked.");
    ana.hears("It is booked.").await;

    wake_at(&home, noon + 48 * HOUR);
    home.says_now(&ben, "/schedules");
    ana.hears("No schedules").await;
    assert_eq!(ana.count("Schedule 1 is running:"), 1);
}
