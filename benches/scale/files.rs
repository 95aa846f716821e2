//! Files in and out, a crowded folder, and a project's tree.

use std::time::{Duration, Instant};

use hometabs_testkit::{Chat, Home, Reply, json};

use super::{ANSWER, QUESTION, Rows, answer_at_once, answered, ask, next_card, start};

pub async fn measure(rows: &mut Rows) {
    let home = Home::prepare();
    let ana = start(&home).await;
    // The most that Telegram gives a bot is 20 MB.
    for (size, bytes) in [("200 KB", 200_000), ("19 MB", 19_000_000)] {
        let name = format!("{bytes}.zip");
        rows.time(format!("A file of {size} from the chat"), receive(&home, &ana, &name, bytes).await);
        call_once(&home, "send_file", json!({"name": name}));
        let sent = Instant::now();
        ana.says("Send it back");
        let file = ana.hears_one("the file", |message| message.attachment.is_some()).await;
        rows.time(format!("A file of {size} to the chat"), file.at - sent);
        answered(&ana).await;
    }
    for count in [20, 5000] {
        (0..count).for_each(|number| _ = home.write(&format!("state/chats/{}/files/{number}.txt", ana.id), "Paid"));
        let time = receive(&home, &ana, &format!("after-{count}.zip"), 200_000).await;
        rows.time(format!("A file of 200 KB into a folder of {count}"), time);
        call_once(&home, "read_file", json!({}));
        rows.repeat(format!("An errand that lists a folder of {count}"), async || ask(&ana, "List my files").await)
            .await;
    }
    drop(home);
    for count in [500, 50_000] {
        project(count, rows).await;
    }
}

async fn receive(home: &Home, chat: &Chat, name: &str, size: usize) -> Duration {
    home.model.respond(answer_at_once);
    let mut bytes = vec![0; size];
    fastrand::fill(&mut bytes);
    let (message, sent) = (chat.compose_file("document", name, bytes, "Keep this"), Instant::now());
    chat.sends(message);
    answered(chat).await - sent
}

fn call_once(home: &Home, tool: &'static str, input: serde_json::Value) {
    home.model.respond(move |request| {
        assert!(request.tool_results().iter().all(|result| !result.is_error), "{tool} failed");
        Some(if request.steps() == 0 { Reply::call(tool, input.clone()) } else { Reply::text(ANSWER) })
    });
}

async fn project(files: usize, rows: &mut Rows) {
    let home = Home::prepare();
    for number in 0..files {
        home.write(&format!("user/shop/node_modules/{}/{}/{number}.js", number / 100, number / 10), "");
    }
    let ana = start(home.set("HOMETABS_PROJECTS", "~/shop")).await;
    ana.says("/project shop");
    ask(&ana, QUESTION).await;
    call_once(&home, "Bash", json!({"command": "true"}));
    ana.says("Run it");
    ana.taps_on(&next_card(&ana).await, "Approve all");
    answered(&ana).await;
    rows.repeat(format!("One command in a project of {files} files"), async || ask(&ana, "Run it").await).await;
}
