//! The worker's connection to the gateway.

use std::{io, os::fd::AsFd};

use futures_util::SinkExt;
use hometabs_proto::{
    Codec,
    worker::{FromWorker, ToWorker},
};
use tokio::{
    net::{UnixStream, unix::OwnedReadHalf},
    sync::mpsc,
    task::JoinHandle,
};
use tokio_util::codec::{FramedRead, FramedWrite};

type WorkerCodec = Codec<ToWorker, FromWorker>;
pub type Orders = FramedRead<OwnedReadHalf, WorkerCodec>;

/// Sends reports in order without waiting. An errand's step limit bounds how many can pile up.
#[derive(Clone)]
pub struct Reporter(mpsc::UnboundedSender<FromWorker>);

impl Reporter {
    pub fn send(&self, report: FromWorker) {
        // When the gateway is gone, the reading side ends the worker.
        let _ = self.0.send(report);
    }
}

/// The task ends once it has written a `Fatal` report.
pub fn open() -> io::Result<(Orders, Reporter, JoinHandle<()>)> {
    let (read, write) = inherited_socket(io::stdin())?.into_split();
    let (sender, mut reports) = mpsc::unbounded_channel();
    let writer = tokio::spawn(async move {
        let mut frames = FramedWrite::new(write, WorkerCodec::default());
        while let Some(report) = reports.recv().await {
            let last = matches!(report, FromWorker::Fatal(_));
            // Reports that leave together share one of the gateway's commits, such as a bookmark and its answer.
            let sent = if last || reports.is_empty() { frames.send(report).await } else { frames.feed(report).await };
            if sent.is_err() || last {
                break;
            }
        }
    });
    Ok((FramedRead::new(read, WorkerCodec::default()), Reporter(sender), writer))
}

pub fn inherited_socket(descriptor: impl AsFd) -> io::Result<UnixStream> {
    let stream = std::os::unix::net::UnixStream::from(descriptor.as_fd().try_clone_to_owned()?);
    stream.local_addr()?;
    stream.set_nonblocking(true)?;
    UnixStream::from_std(stream)
}
