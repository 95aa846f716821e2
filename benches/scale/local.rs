//! The `hometabs` command and the local page.

use std::process::Stdio;
use std::time::{Duration, Instant};

use hometabs_testkit::{Chat, Home, home::paths, json, wait::within};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::TcpStream;
use url::Url;

use super::{QUESTION, Rows, next_card};

pub async fn measure(home: &Home, chat: &Chat, label: &str, rows: &mut Rows) {
    let commands: [(_, &[_]); 3] =
        [("ask", &["ask", QUESTION]), ("ctl status", &["ctl", "status"]), ("ctl receipts", &["ctl", "receipts"])];
    for (name, arguments) in commands {
        rows.repeat(format!("{label}: `hometabs {name}`"), async || run(home, arguments).await).await;
    }
    rows.time(format!("{label}: `hometabs ctl backup`"), run(home, &["ctl", "backup", "copy.db"]).await);
    rows.time(format!("{label}: `hometabs doctor`"), run(home, &["doctor"]).await);

    let link = Url::parse(home.run("hometabs", &["web"]).await.stdout.trim()).expect("the page's link");
    let began = Instant::now();
    let mut views = follow(&link).await;
    shows(&mut views, "bank.example").await;
    rows.time(format!("{label}: the local page's first view"), began.elapsed());

    // Telegram's pace would hold the card back behind the answers to `ask`, unless someone has written since.
    super::ask(chat, QUESTION).await;
    let began = Instant::now();
    let mut hook = home.command(paths::binary("hometabs")).arg("hook").stdin(Stdio::piped()).spawn().expect("it runs");
    let request = json!({"cwd": "/home/ana/shop", "tool_name": "Bash", "tool_input": {"command": "make deploy"}});
    hook.stdin.take().expect("a pipe").write_all(request.to_string().as_bytes()).await.expect("it reads");
    shows(&mut views, "make deploy").await;
    rows.time(format!("{label}: `hometabs hook` to its card on the local page"), began.elapsed());
    let card = next_card(chat).await;
    let tapped = Instant::now();
    chat.taps_on(&card, "Approve");
    let printed = within("the hook to exit", hook.wait_with_output()).await.expect("our child").stdout;
    rows.time(format!("{label}: a tap to the hook's decision"), tapped.elapsed());
    assert!(String::from_utf8_lossy(&printed).contains("allow"));
}

async fn run(home: &Home, arguments: &[&str]) -> Duration {
    let began = Instant::now();
    let finished = home.run("hometabs", arguments).await;
    assert!(finished.status.success(), "{finished:?}");
    began.elapsed()
}

/// As the page's script does. HTTP/1.0 spares us the chunks.
async fn follow(link: &Url) -> Lines<BufReader<TcpStream>> {
    let (host, path, token) = (link.authority(), link.path(), link.fragment().expect("a token"));
    let mut stream = TcpStream::connect(host).await.expect("an open port");
    let request = format!("GET {path}views HTTP/1.0\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\n\r\n");
    stream.write_all(request.as_bytes()).await.expect("it reads");
    BufReader::new(stream).lines()
}

async fn shows(views: &mut Lines<BufReader<TcpStream>>, text: &str) {
    while !within(text, views.next_line()).await.ok().flatten().expect("an open page").contains(text) {}
}
