//! The sockets over which children are spoken to.

use std::{
    io::{self, Write},
    os::{fd::OwnedFd, unix::net::UnixStream},
};

use bytes::BytesMut;
use hometabs_proto::Codec;
use serde::Serialize;
use tokio_util::codec::{Encoder, Framed};

pub type Link<In, Out> = Framed<tokio::net::UnixStream, Codec<In, Out>>;

/// Our end, and the child's.
pub fn link<In, Out>() -> io::Result<(Link<In, Out>, OwnedFd)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((Framed::new(tokio::net::UnixStream::from_std(ours)?, Codec::default()), theirs.into()))
}

/// Writes the first frame of a connection that is then handed to a worker, which so has no say in it.
pub fn introduce<Out: Serialize>(mut connection: UnixStream, first: Out) -> io::Result<OwnedFd> {
    let mut frame = BytesMut::new();
    Codec::<(), Out>::default().encode(first, &mut frame).map_err(io::Error::other)?;
    connection.write_all(&frame)?;
    Ok(connection.into())
}
