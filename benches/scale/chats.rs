//! Many people writing at the same moment.

use std::time::Instant;

use hometabs_testkit::Home;

use super::{QUESTION, Rows, answer_at_once, answered, at_rest};

pub async fn measure(rows: &mut Rows) {
    for count in [4, 50] {
        let names: Vec<_> = (0..count).map(|number| format!("user{number}")).collect();
        let home = Home::prepare();
        home.model.respond(answer_at_once);
        home.allow(&names.iter().map(String::as_str).collect::<Vec<_>>()).launch().await;
        at_rest(&home).await;
        let chats: Vec<_> = names.iter().map(|name| home.chat(name)).collect();
        let sent = Instant::now();
        home.telegram.push(chats.iter().map(|chat| chat.compose(QUESTION).update()).collect::<Vec<_>>());
        let mut times = Vec::new();
        for chat in &chats {
            times.push(answered(chat).await - sent);
        }
        times.sort();
        rows.time(format!("{count} chats at once: the first answer"), times[0]);
        rows.time(format!("{count} chats at once: the last answer"), times[count - 1]);
    }
}
