//! The host as a process: the gateway's link is its standard input, and a listening socket its standard output.

use std::{io, os::fd::AsFd, time::Duration};

use anyhow::{Context, bail};
use futures_util::{SinkExt, StreamExt};
use hometabs_proto::{
    Codec,
    chrome::{Admit, Pong, ToHost},
    worker::Secret,
};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::{
    net::{UnixListener, UnixStream},
    time::{sleep, timeout},
};
use tokio_util::codec::Framed;

use super::{Host, Launch};
use crate::{link::inherited_socket, serve::start_log};

/// The gateway writes its frame as it connects.
const ADMIT_LIMIT: Duration = Duration::from_secs(10);
const DESCRIPTORS: u64 = 8192;

pub async fn run() -> anyhow::Result<()> {
    let link = inherited_socket(io::stdin()).context("this program is started by hometabs-gateway")?;
    let mut link = Framed::new(link, Codec::<ToHost, Pong>::default());
    let Some(ToHost::Start { chrome, folder, headless, token }) = link.next().await.transpose()? else {
        bail!("the gateway sent no configuration")
    };
    start_log(false);
    // The proxy needs two for each of Chrome's connections, and macOS starts a program with 256.
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, soft.max(DESCRIPTORS).min(hard), hard);
    }
    let listener = std::os::unix::net::UnixListener::from(io::stdout().as_fd().try_clone_to_owned()?);
    listener.set_nonblocking(true)?;
    let listener = UnixListener::from_std(listener)?;
    let host = Host::new(Launch { program: chrome, folder, headless });
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(tokio::spawn(greet(host.clone(), stream, token.clone()))),
                // Out of descriptors, most likely.
                Err(_) => sleep(Duration::from_millis(100)).await,
            },
            order = link.next() => {
                match order {
                    Some(Ok(ToHost::Ping)) => {}
                    Some(Ok(ToHost::QuitChrome)) => host.quit().await,
                    _ => break,
                }
                if link.send(Pong).await.is_err() {
                    break;
                }
            }
        }
    }
    host.quit().await;
    Ok(())
}

/// Older kernels cannot keep a worker from connecting by itself, so a connection counts only with the token.
async fn greet(host: Host, stream: UnixStream, token: Secret) {
    let mut connection = Framed::new(stream, Codec::<Admit, ()>::default());
    match timeout(ADMIT_LIMIT, connection.next()).await {
        Ok(Some(Ok(admit))) if admit.token == token => {
            host.admit_framed(admit.conversation, connection.map_codec(|_| Codec::default()))
        }
        _ => tracing::warn!("refused a connection that did not come from the gateway"),
    }
}
