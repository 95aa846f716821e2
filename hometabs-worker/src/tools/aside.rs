//! The client side of `aside mcp`: relays whatever tools it lists, and notices when it breaks.

use std::{sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt, stream};
use rmcp::{
    ClientHandler, Peer, RoleClient, ServiceError, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResult, ClientJsonRpcMessage, ContentBlock, PingRequest, ServerJsonRpcMessage,
        Tool,
    },
    service::{NotificationContext, RunningService},
    transport::async_rw::JsonRpcMessageCodec,
};
use serde_json::Value;
use tokio::{
    net::{UnixStream, unix::OwnedReadHalf},
    sync::Notify,
    time::{sleep, timeout},
};
use tokio_util::{
    codec::{FramedRead, FramedWrite, LinesCodec},
    sync::CancellationToken,
};

use crate::mcp::error_result;

/// Under the 30 s that the CLI waits for our tool list.
const CONNECT_LIMIT: Duration = Duration::from_secs(20);
/// A call may take minutes, so a frozen server is told from a busy one by whether it answers a ping.
const PING_AFTER: Duration = Duration::from_secs(5);
const PING_LIMIT: Duration = Duration::from_secs(20);
const MAX_LINE_BYTES: usize = 32 << 20;
/// Lines in a row that answer nothing.
const MAX_CHATTER: u32 = 10_000;

pub struct Aside {
    client: RunningService<RoleClient, Listener>,
    lost: CancellationToken,
}

impl Aside {
    pub async fn connect(stream: UnixStream, list_changed: Arc<Notify>) -> Result<Self, String> {
        let (read, write) = stream.into_split();
        let lost = CancellationToken::new();
        let sink = FramedWrite::new(write, JsonRpcMessageCodec::<ClientJsonRpcMessage>::default());
        let transport = (sink, Box::pin(messages(read, lost.clone())));
        match timeout(CONNECT_LIMIT, Listener(list_changed).serve(transport)).await {
            Ok(Ok(client)) => Ok(Self { client, lost }),
            Ok(Err(error)) => {
                tracing::warn!("Aside did not connect: {error}");
                Err("it closed as soon as it was started".to_owned())
            }
            Err(_) => Err(format!("it did not answer within {} seconds", CONNECT_LIMIT.as_secs())),
        }
    }

    pub fn peer(&self) -> Peer<RoleClient> {
        self.client.peer().clone()
    }

    pub async fn lost(&self) {
        self.lost.cancelled().await;
    }

    pub async fn tools(&self) -> Vec<Tool> {
        self.watched(self.client.list_all_tools()).await.unwrap_or_else(|error| {
            tracing::warn!("Aside did not list its tools: {error}");
            self.lost.cancel();
            Vec::new()
        })
    }

    pub async fn call(&self, request: CallToolRequestParams) -> CallToolResult {
        // Built anew, so that the CLI's own metadata stays here.
        let request = CallToolRequestParams::new(request.name).with_arguments(request.arguments.unwrap_or_default());
        let answer = self.watched(self.client.call_tool(request)).await;
        answer.unwrap_or_else(|error| error_result(format!("Aside failed: {error}")))
    }

    /// Never returns once the server is lost: the errand ends instead, before the model can try the step again.
    pub async fn watched<T>(&self, request: impl Future<Output = T>) -> T {
        let frozen = async {
            loop {
                sleep(PING_AFTER).await;
                let ping = timeout(PING_LIMIT, self.client.send_request(PingRequest::default().into())).await;
                if !matches!(ping, Ok(Ok(_) | Err(ServiceError::McpError(_)))) {
                    return self.lost.cancel();
                }
            }
        };
        tokio::select! {
            answer = request => if !self.lost.is_cancelled() { return answer },
            () = frozen => {}
        }
        std::future::pending().await
    }
}

/// `aside mcp` keeps running when the app is closed, and only its errors tell.
pub fn says_closed(result: &CallToolResult) -> bool {
    let says =
        |block: &ContentBlock| matches!(block, ContentBlock::Text(it) if it.text.contains("Aside isn't running"));
    result.is_error == Some(true) && result.content.iter().any(says)
}

/// What the status line says about one of Aside's own tools.
pub fn describe(request: &CallToolRequestParams) -> String {
    let title = request.arguments.as_ref().and_then(|arguments| arguments.get("title")).and_then(Value::as_str);
    match (title.filter(|title| !title.trim().is_empty()), &*request.name) {
        (Some(title), _) => title.to_owned(),
        (None, "exec") => "Aside's agent is working (it may ask you something in the desktop app)".to_owned(),
        (None, name) => format!("Using Aside's {}", name.replace('_', " ")),
    }
}

/// rmcp skips what it cannot parse, which would leave a call waiting for ever. Here garbage ends the connection.
fn messages(read: OwnedReadHalf, lost: CancellationToken) -> impl Stream<Item = ServerJsonRpcMessage> {
    let lines = FramedRead::new(read, LinesCodec::new_with_max_length(MAX_LINE_BYTES));
    stream::unfold((lines, 0, false, lost.drop_guard()), async |(mut lines, mut chatter, greeted, guard)| {
        while chatter < MAX_CHATTER {
            let line = lines.next().await?.ok()?;
            chatter += 1;
            match serde_json::from_str(&line) {
                Ok(answer @ (ServerJsonRpcMessage::Response(_) | ServerJsonRpcMessage::Error(_))) => {
                    return Some((answer, (lines, 0, true, guard)));
                }
                Ok(message) => return Some((message, (lines, chatter, greeted, guard))),
                // A banner may come before the first answer.
                Err(error) if !greeted || error.is_data() || line.trim().is_empty() => {}
                Err(_) => break,
            }
        }
        tracing::warn!("Aside is sending garbage");
        None
    })
}

struct Listener(Arc<Notify>);

impl ClientHandler for Listener {
    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.notify_one();
    }
}
