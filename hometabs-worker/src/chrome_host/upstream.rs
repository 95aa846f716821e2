//! The user's own proxy, through which ours sends on what Chrome would have sent there.

use std::error::Error;

use hyper::{Request, Response, Uri, body::Incoming, client::conn::http1, header::PROXY_AUTHORIZATION};
use hyper_util::client::{
    legacy::connect::{HttpConnector, proxy::Tunnel},
    proxy::matcher::{Intercept, Matcher},
};
use tokio::net::TcpStream;
use tower_service::Service;
use url::Url;

use crate::gate::site;

type Failure = Box<dyn Error + Send + Sync>;

pub struct Upstream(Intercept);

impl Upstream {
    /// This computer and its private network are reached directly.
    pub fn of(destination: &Uri, proxies: &Matcher) -> Option<Self> {
        let proxy = proxies.intercept(destination)?;
        (!Url::parse(&destination.to_string()).is_ok_and(|url| site::is_private(&url))).then_some(Self(proxy))
    }

    pub async fn tunnel(&self, destination: Uri) -> Result<TcpStream, Failure> {
        let logins = self.0.basic_auth().cloned().into_iter();
        let mut tunnel = logins.fold(Tunnel::new(self.0.uri().clone(), connector()), Tunnel::with_auth);
        Ok(tunnel.call(destination).await.map_err(unusable)?.into_inner())
    }

    /// Plain HTTP, for which most proxies open no tunnel.
    pub async fn relay(&self, mut request: Request<Incoming>) -> Result<Response<Incoming>, Failure> {
        request.headers_mut().extend(self.0.basic_auth().map(|login| (PROXY_AUTHORIZATION, login.clone())));
        let stream = connector().call(self.0.uri().clone()).await.map_err(unusable)?;
        let (mut sender, connection) = http1::Builder::new().preserve_header_case(true).handshake(stream).await?;
        tokio::spawn(connection);
        Ok(sender.send_request(request).await?)
    }
}

/// It fails for a proxy that is not `http://`. Going around that would give away what it is there to hide.
fn connector() -> HttpConnector {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    connector.set_connect_timeout(Some(super::proxy::CONNECT_LIMIT));
    connector
}

fn unusable(why: impl std::fmt::Display) -> Failure {
    format!("this computer's proxy failed: {why}").into()
}
