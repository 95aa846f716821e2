//! A bill payment through the real gateway, worker, CLI and Chromium. Telegram, the model and the site are stand-ins.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use axum::{Router, response::Html, routing::get};
use dialoguer::console::style;
use hometabs_testkit::{Home, Message, Reply, apps::offline_chromium, json};
use tokio::net::TcpListener;

const BILL: &str = "<h1>Your bill</h1><form method=post>
    <dl><dt>Payee<dd>Northern Water<dt>Reference<dd>NW-20417<dt>Balance<dd>£84.20</dl>
    <p><label><span>Amount</span> <input name=amount inputmode=decimal></label></p><button>Pay now</button></form>";
const THANKS: &str = "<h1>Thank you</h1><p>Your payment is on its way. Confirmation 7731.";

/// `decide` says whether to approve. Gives what the site was sent, or nothing if there is no Chromium.
pub async fn play(picture: &Path, decide: impl AsyncFnOnce() -> bool) -> Option<Vec<String>> {
    let home = Home::prepare();
    home.set("CHROME_COMMAND", offline_chromium(&home.path("work"))?).set("HOMETABS_BROWSER", "chrome").launch().await;
    let (url, payments) = serve_site().await;
    let received = || payments.lock().expect("a server that does not panic").clone();
    let you = home.chat("ana");

    let request = format!("Pay my water bill at {url}");
    line("you", &request);
    you.says(&request);
    let asked = home.model.is_asked(&request).await;
    line("model", &format!("open {url}"));
    let asked = asked.calls("open", json!({ "url": url })).await;
    line("browser", &asked.tool_result().text);
    line("model", "type 84.20 into Amount, click Pay now");
    let steps = json!([{"do": "type", "ref": "Amount", "text": "84.20"}, {"do": "click", "ref": "Pay now"}]);
    asked.replies(Reply::call("act", json!({"steps": steps, "intent": "Pay the water bill in full"})));

    let card = you.sees("the card", |message| message.button("Approve").is_some()).await;
    show_card(&card);
    let photo = you.messages().into_iter().find_map(|message| message.attachment).expect("a card has a screenshot");
    std::fs::write(picture, photo.bytes).expect("a place for the screenshot");
    line("", &format!("Its screenshot: {}", picture.display()));
    line("site", &format!("Payments received: {}", received().len()));

    you.taps_on(&card, if decide().await { "Approve" } else { "Deny" });
    let asked = asked.follow_up().await;
    let is_paid = asked.tool_result().text.contains("7731");
    let answer =
        if is_paid { "Paid £84.20 to Northern Water. Confirmation 7731." } else { "I have not paid the bill." };
    asked.answers(answer);
    line("bot", &you.hears(answer).await.text);
    line("site", &format!("Payments received: {}", received().len()));
    home.terminate().await;
    Some(received())
}

async fn serve_site() -> (String, Arc<Mutex<Vec<String>>>) {
    let page = |main| Html(include_str!("bill.html").replace("{main}", main));
    let payments = Arc::<Mutex<Vec<String>>>::default();
    let received = payments.clone();
    let pay = async move |form: String| {
        received.lock().expect("a server that does not panic").push(form);
        page(THANKS)
    };
    let router = Router::new().route("/bill", get(async move || page(BILL)).post(pay));
    let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free loopback port");
    let url = format!("http://localhost:{}/bill", listener.local_addr().expect("a bound socket").port());
    tokio::spawn(axum::serve(listener, router).into_future());
    (url, payments)
}

fn show_card(card: &Message) {
    let buttons: Vec<_> = card.buttons.iter().map(|button| format!("[ {} ]", button.label)).collect();
    let text = format!("{}\n\n{}", card.text, style(buttons.join(" ")).bold());
    let framed: Vec<_> = text.lines().map(|line| format!("{} {line}", style("┃").yellow())).collect();
    line("bot", &framed.join("\n"));
}

fn line(who: &str, text: &str) {
    let is_chat = ["you", "bot"].contains(&who);
    let who = style(format!("{who:>7}")).bold();
    let (who, text) = if is_chat { (who.cyan(), style(text)) } else { (who.dim(), style(text).dim()) };
    println!("{who}  {}", text.to_string().replace('\n', "\n         "));
}
