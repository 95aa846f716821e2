//! Telegram far away, where what counts is how many round trips follow one another.

use std::time::{Duration, Instant};

use hometabs_testkit::{Chat, Home, Reply, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::time::{sleep, sleep_until};

use super::{ANSWER, QUESTION, Rows, answer_at_once, answered, ask, next_card, repeated};
use crate::chat::session::{Bot, PAUSE, answered_once};
use crate::samples::ms;
use crate::table::{Goal, Row};

const ROUND_TRIP: Duration = Duration::from_millis(150);
const WORD: &str = "Once ";

pub async fn measure(rows: &mut Rows) {
    let baseline = chat(&far_home(Bot::Baseline).await).await;
    let home = far_home(Bot::Hometabs).await;
    let (ours, [card, toast, marked, answer]) = (chat(&home).await, card(&home).await);
    let measures = [
        ("the answer", ours[0], Some(baseline[0])),
        ("first words of a 1 s reply", ours[1], Some(baseline[1])),
        ("a card", card, None),
        ("a tap to its toast", toast, None),
        ("a tap to the card's change", marked, None),
        ("a tap to the answer", answer, None),
    ];
    for (what, ours, baseline) in measures {
        let trips = |time: f64| time / ms(ROUND_TRIP);
        let row = Row::new(format!("Telegram {} ms away: {what}", ROUND_TRIP.as_millis()), trips(ours), "trips");
        // Under two, so that no call waits for another.
        rows.0.push(row.floor(1.0).peer("Baseline", baseline.map(trips)).goal(Goal::AtMost(1.9)));
    }
}

async fn far_home(bot: Bot) -> Home {
    let home = Home::prepare();
    home.set("TELEGRAM_API_URL", far_away(&home.telegram.url()).await);
    answered_once(bot, home).await
}

async fn chat(home: &Home) -> [f64; 2] {
    let ana = home.chat("ana");
    home.model.respond(answer_at_once);
    let answer = repeated(async || {
        sleep(PAUSE).await;
        ask(&ana, QUESTION).await
    });
    [answer.await, ms(first_words(home, &ana).await)]
}

async fn first_words(home: &Home, chat: &Chat) -> Duration {
    home.model.respond(|_| Some(Reply::fragments([WORD; 10], Duration::from_millis(100))));
    sleep(PAUSE).await;
    let sent = Instant::now();
    chat.says("Tell me a story");
    let whole = chat.hears(WORD).await;
    chat.partials().iter().find(|it| it.at > sent).unwrap_or(&whole).at - sent
}

async fn card(home: &Home) -> [f64; 4] {
    let pay = Reply::call("repl", json!({"title": "Paying the bill", "code": "console.log(1)"}));
    home.model.respond(move |request| Some(if request.steps() == 0 { pay.clone() } else { Reply::text(ANSWER) }));
    sleep(PAUSE).await;
    let (ana, sent) = (home.chat("ana"), Instant::now());
    ana.says("Pay the bill");
    let card = next_card(&ana).await;
    sleep(PAUSE).await;
    let tapped = Instant::now();
    ana.taps_on(&card, "Approve").answered().await;
    let (toast, answer) = (tapped.elapsed(), answered(&ana).await - tapped);
    ana.sees_closed(&card).await;
    let marked = ana.versions().into_iter().find(|it| it.id == card.id && it.at > tapped).expect("a changed card");
    for call in home.telegram.calls().iter().filter(|call| call.at > tapped) {
        eprintln!("{:.0?} after the tap: {}", call.at - tapped, call.method);
    }
    [card.at - sent, toast, marked.at - tapped, answer].map(ms)
}

/// Gives an address that leads to `url`, half a round trip later each way. Connecting takes no time.
async fn far_away(url: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
    let (address, target) = (listener.local_addr().expect("its address"), url.replace("http://", ""));
    tokio::spawn(async move {
        while let Ok((near, _)) = listener.accept().await {
            let Ok(far) = TcpStream::connect(&target).await else { return };
            let _ = (near.set_nodelay(true), far.set_nodelay(true));
            let ((from_near, to_near), (from_far, to_far)) = (near.into_split(), far.into_split());
            tokio::spawn(carry(from_near, to_far));
            tokio::spawn(carry(from_far, to_near));
        }
    });
    format!("http://{address}")
}

async fn carry(mut from: OwnedReadHalf, mut to: OwnedWriteHalf) {
    let (sender, mut under_way) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let mut bytes = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut bytes).await {
            let _ = sender.send((Instant::now() + ROUND_TRIP / 2, bytes[..length].to_vec()));
        }
    });
    while let Some((due, bytes)) = under_way.recv().await {
        sleep_until(due.into()).await;
        if to.write_all(&bytes).await.is_err() {
            return;
        }
    }
}
