//! The asking side.

use std::{path::PathBuf, time::Duration};

use anyhow::Context;
use futures_util::{SinkExt, StreamExt};
use hometabs_proto::{
    Codec,
    control::{ControlReply, ControlRequest, Order},
    worker::Secret,
};
use interprocess::local_socket::{
    GenericFilePath,
    tokio::{Stream, prelude::*},
};
use tokio_util::codec::Framed;

use crate::{home::Home, settings::Sources};

const LIMIT: Duration = Duration::from_secs(10);

/// Finds the home as the gateway does.
pub fn ask(order: Order) -> anyhow::Result<ControlReply> {
    ask_and_wait(None, order, LIMIT)
}

pub fn ask_and_wait(home: Option<PathBuf>, order: Order, limit: Duration) -> anyhow::Result<ControlReply> {
    let home = Home(home.map_or_else(|| Sources::load().map(|sources| sources.home), Ok)?);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        tokio::time::timeout(limit, exchange(&home, order)).await.context("the gateway does not answer")?
    })
}

/// Of the gateway on that home, if one answers.
pub fn running_pid() -> Option<u32> {
    if let Ok(ControlReply::Status(status)) = ask(Order::Status) { Some(status.pid) } else { None }
}

async fn exchange(home: &Home, order: Order) -> anyhow::Result<ControlReply> {
    let absent = || format!("the gateway is not running (looked in {})", home.0.display());
    let _visit = home.enter().with_context(absent)?;
    let stream = Stream::connect(Home::CONTROL_SOCKET.to_fs_name::<GenericFilePath>()?).await.with_context(absent)?;
    let token = Secret(std::fs::read_to_string(home.control_token()).context("cannot read the control token")?);
    let mut frames = Framed::new(stream, Codec::default());
    frames.send(ControlRequest { token, order }).await?;
    Ok(frames.next().await.context("the gateway closed the connection")??)
}
