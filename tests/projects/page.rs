//! The local page, in real Chromium and over plain HTTP.

use std::{path::Path, process::Stdio};

use axum::{
    Router,
    response::{Html, Redirect},
    routing::{MethodRouter, get},
};
use hometabs_testkit::{Home, Reply, Value, apps::offline_chromium, home::paths, json, wait::within};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};
use url::Url;

use crate::{
    next_card, read,
    terminal::{decision, hook},
    with_shop,
};

async fn switch_on(home: &Home) -> Url {
    let printed = home.run("hometabs", &["web"]).await;
    Url::parse(printed.stdout.trim()).unwrap_or_else(|_| panic!("no link: {printed:?}"))
}

/// A site of one page.
async fn serve(page: MethodRouter) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
    let url = format!("http://{}/", listener.local_addr().expect("its address"));
    tokio::spawn(axum::serve(listener, Router::new().route("/", page)).into_future());
    url
}

async fn status(link: &Url, head: &str, body: &str) -> String {
    let mut stream = TcpStream::connect(link.authority()).await.expect("an open port");
    let request = format!("{head}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes()).await.expect("it reads");
    let line = within("an answer", BufReader::new(stream).lines().next_line()).await;
    line.ok().flatten().and_then(|line| Some(line.split(' ').nth(1)?.to_owned())).unwrap_or_default()
}

#[tokio::test]
async fn cards_are_answered_on_the_page_as_they_come() {
    let home = with_shop();
    let Some(chromium) = offline_chromium(&home.path("work")) else { return };
    home.set("CHROME_COMMAND", &chromium).set("HOMETABS_BROWSER", "chrome").launch().await;
    let ana = home.chat("ana");
    ana.says("/project shop");
    ana.says("Fix the test");
    let asked = home.model.is_asked("Fix the test").await;
    let markup = "<img src=x onerror=alert(1)>";
    asked.replies(Reply::call(
        "Bash",
        json!({"command": format!("sh test.sh # </pre>{markup}"), "description": markup}),
    ));
    let card = next_card(&ana).await;

    let link = switch_on(&home).await;
    let mut node = home.command(paths::node());
    node.arg(paths::repository().join("tests/projects/visit.mjs")).arg(chromium).arg(link.as_str());
    let mut node = node.stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
    let (mut input, mut output) = (node.stdin.take().unwrap(), BufReader::new(node.stdout.take().unwrap()).lines());
    let mut person = async |order: &str, argument: &str| {
        input.write_all(format!("{}\n", json!([order, argument])).as_bytes()).await.unwrap();
        let line = within(&format!("the person to {order} {argument}"), output.next_line()).await.unwrap().unwrap();
        let state: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(state, json!({"url": link.as_str().split('#').next(), "errors": [], "images": 0}));
    };
    person("see", markup).await;
    person("see", "“Fix the test”").await;
    person("press", "Approve").await;
    let asked = asked.follow_up().await;
    person("see", "Exit code 1").await;
    ana.sees_closed(&card).await;

    asked.replies(Reply::call("Edit", json!({"file_path": "total.sh", "old_string": "-", "new_string": "+"})));
    person("see", "$1 + $2").await;
    let terminal = hook(&home, &format!("git push{}", " \\\n  --verbose".repeat(150)), &[]).await;
    person("see", "git push").await;
    person("press", "Approve").await;
    asked.follow_up().await.answers("Fixed.");
    assert!(read(&home, "user/code/shop/total.sh").unwrap().contains("$1 + $2"));
    person("see", "Edit “total.sh” on shop").await;
    person("press", "Deny").await;
    assert_eq!(decision(terminal).await, "deny");
    person("see", "idle").await;

    let bill =
        "<h1>Water bill</h1><form method=post>Amount <input name=amount value=42> <button>Pay now</button></form>";
    let bill = serve(get(Html(bill)).post("Paid")).await;
    ana.says("/project off");
    ana.says(&format!("Pay the bill at {bill}"));
    let asked = home.model.is_asked("Pay the bill").await.calls("open", json!({"url": bill})).await;
    let view = asked.tool_result().text;
    let button = view.split("\"Pay now\" [").nth(1).and_then(|rest| rest.split(']').next());
    asked.replies(Reply::call("act", json!({"steps": [{"do": "click", "ref": button}]})));
    person("picture", "The page now").await;
    person("photograph", &Path::new(env!("CARGO_TARGET_TMPDIR")).join("page.png").to_string_lossy()).await;
    person("press", "Approve").await;
    assert!(asked.follow_up().await.tool_result().text.contains("Paid"));

    home.run("hometabs", &["web", "off"]).await;
    person("see", "Not connected").await;
}

#[tokio::test]
async fn the_page_wants_its_token_host_and_origin_and_is_refused_to_the_agent() {
    let home = Home::prepare();
    let Some(chromium) = offline_chromium(&home.path("work")) else { return };
    home.set("CHROME_COMMAND", chromium).set("HOMETABS_BROWSER", "chrome").launch().await;
    #[cfg(target_os = "linux")]
    assert_eq!(listening_ports(&home), 0);
    let link = switch_on(&home).await;
    assert_eq!((link.host_str(), &switch_on(&home).await), (Some("127.0.0.1"), &link));
    #[cfg(target_os = "linux")]
    assert_eq!(listening_ports(&home), 1);

    let ana = home.chat("ana");
    let waiting = hook(&home, "make", &[]).await;
    let data = next_card(&ana).await.button("Approve").unwrap().data.clone().unwrap();
    let press = json!({"card": format!("{}.{}", ana.id, data.split(':').nth(1).unwrap()), "data": data}).to_string();
    let (path, own) = (link.path(), link.authority());
    let (host, origin) = (format!("Host: {own}"), format!("Origin: http://{own}"));
    let token = format!("Authorization: Bearer {}", link.fragment().unwrap());
    let rebound = format!("Host: evil.example:{}", link.port().unwrap());
    for (method, name, headers, expected) in [
        ("GET", "views", vec![&*host], "401"),
        ("GET", "views", vec![&host, "Authorization: Bearer wrong"], "401"),
        ("GET", "parts/x", vec![&host], "401"),
        ("GET", "", vec![&rebound], "403"),
        ("GET", "views", vec![&rebound, &token], "403"),
        ("GET", "views", vec![&host, &token, "Origin: http://127.0.0.1:1"], "403"),
        ("POST", "press", vec![&host, &origin], "401"),
        ("POST", "press", vec![&host, &token], "403"),
        ("POST", "press", vec![&host, &token, "Origin: null"], "403"),
        ("GET", "views", vec![&host, &token], "200"),
        ("POST", "press", vec![&host, &token, &origin], "204"),
        ("POST", "press", vec![&host, &token, &origin], "410"),
    ] {
        let head = format!("{method} {path}{name} HTTP/1.1\r\n{}", headers.join("\r\n"));
        assert_eq!(status(&link, &head, if method == "POST" { &press } else { "" }).await, expected, "{head}");
    }
    assert_eq!(decision(waiting).await, "allow");
    assert!(!home.log.text().contains(link.fragment().unwrap()));

    // Neither by its address, nor by way of a site that leads there.
    let detour = serve(get(Redirect::to(link.as_str()))).await;
    ana.says(&format!("Open {link} and {detour}"));
    let mut asked = home.model.is_asked("Open").await;
    for url in [link.to_string(), link.as_str().replace("127.0.0.1", "localhost"), detour] {
        asked = asked.calls("open", json!({"url": url})).await;
        let result = asked.tool_result().text;
        assert!(result.contains("own page is off limits") && !result.contains("Receipts"), "{url}: {result}");
    }
    assert_eq!(asked.calls("screenshot", json!({})).await.tool_result().images, 0);

    home.run("hometabs", &["web", "off"]).await;
    #[cfg(target_os = "linux")]
    hometabs_testkit::wait::eventually("the port to close", async || (listening_ports(&home) == 0).then_some(())).await;
    assert_ne!(switch_on(&home).await.fragment(), link.fragment());
}

#[cfg(target_os = "linux")]
fn listening_ports(home: &Home) -> usize {
    const LISTEN: &str = "0A";
    let process = Path::new("/proc").join(home.gateway().pid.to_string());
    let descriptors = process.join("fd").read_dir().expect("our own child's").flatten();
    let open: Vec<_> = descriptors.filter_map(|entry| entry.path().read_link().ok()).collect();
    let tables = ["net/tcp", "net/tcp6"].map(|table| std::fs::read_to_string(process.join(table)).unwrap_or_default());
    let rows = tables.iter().flat_map(|table| table.lines()).map(|row| row.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| row[3] == LISTEN && open.contains(&format!("socket:[{}]", row[9]).into())).count()
}
