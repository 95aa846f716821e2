//! Works a page of our own with the typed tools and no model, for `hometabs doctor`.

use std::{net::Ipv4Addr, path::Path, sync::Arc};

use anyhow::{anyhow, ensure};
use hometabs_proto::worker::BrowserKind;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, UnixStream},
};
use tokio_util::task::AbortOnDropHandle;

use super::aside::Aside;
use crate::{browser::Browser, gate::Gate};

const PAGE: &str = include_str!("self_check.html");

/// Gives the names of the server's own tools. An error names the call that failed.
pub async fn self_check(kind: BrowserKind, stream: UnixStream, folder: &Path) -> anyhow::Result<Vec<String>> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}/", listener.local_addr()?);
    let _server = AbortOnDropHandle::new(tokio::spawn(serve(listener)));
    match kind {
        BrowserKind::Chrome => work(&Browser::chrome(stream, folder, Gate::off()), &url).await.map(|()| Vec::new()),
        BrowserKind::Aside => {
            let aside = Aside::connect(stream, Arc::default()).await.map_err(|problem| anyhow!(problem))?;
            let tools: Vec<_> = aside.tools().await.iter().map(|tool| tool.name.to_string()).collect();
            let worked = work(&Browser::aside(aside.peer(), folder, Gate::off()), &url).await;
            worked.map_err(|error| anyhow!("{error} (its own tools: {})", tools.join(", ")))?;
            Ok(tools)
        }
    }
}

async fn work(browser: &Browser, url: &str) -> anyhow::Result<()> {
    let steps = json!([
        {"do": "type", "ref": "Name", "text": "Zoë"},
        {"do": "select", "ref": "Greeting", "text": "Welcome"},
        {"do": "click", "ref": "Greet"},
    ]);
    for (tool, arguments, expected) in [
        ("open", json!({ "url": url }), "button \"Greet\""),
        ("act", json!({ "steps": steps }), ""),
        ("look", json!({}), "Welcome, Zoë"),
        ("screenshot", json!({}), "self-check"),
        ("tabs", json!({"do": "close"}), "No tab is open"),
    ] {
        let result = browser.call(tool, serde_json::from_value(arguments)?, &|_| {}).await;
        let said: String = result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect();
        ensure!(result.is_error != Some(true) && said.contains(expected), "`{tool}` failed: {said:.600}");
    }
    Ok(())
}

async fn serve(listener: TcpListener) {
    while let Ok((stream, _)) = listener.accept().await {
        // A browser also opens connections on which it sends nothing.
        tokio::spawn(async move {
            let mut lines = BufReader::new(stream).lines();
            while lines.next_line().await?.is_some_and(|line| !line.is_empty()) {}
            let head = "HTTP/1.1 200 OK\r\ncontent-type: text/html; charset=utf-8\r\nconnection: close";
            lines
                .get_mut()
                .write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{PAGE}", PAGE.len()).as_bytes())
                .await
        });
    }
}
