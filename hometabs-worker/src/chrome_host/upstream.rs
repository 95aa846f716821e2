//! The user's own proxy, through which ours sends on what Chrome would have sent there.

use std::error::Error;

use hyper::{Request, Response, Uri, body::Incoming, client::conn::http1, header::PROXY_AUTHORIZATION};
use hyper_util::{
    client::{
        legacy::connect::{
            HttpConnector,
            proxy::{SocksV5, Tunnel},
        },
        proxy::matcher::{Intercept, Matcher},
    },
    rt::TokioIo,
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

    /// A proxy that cannot be used is a failure. Going around it would give away what it is there to hide.
    pub async fn tunnel(&self, destination: Uri) -> Result<TcpStream, Failure> {
        let (address, connector) = (self.0.uri().clone(), connector());
        let stream = match address.scheme_str() {
            Some("http") => {
                let tunnel =
                    self.0.basic_auth().cloned().into_iter().fold(Tunnel::new(address, connector), Tunnel::with_auth);
                { tunnel }.call(destination).await.map_err(unusable)?
            }
            Some("socks5" | "socks5h") => {
                let mut socks = SocksV5::new(address, connector);
                if let Some((user, password)) = self.0.raw_auth() {
                    socks = socks.with_auth(user.to_owned(), password.to_owned());
                }
                socks.call(destination).await.map_err(unusable)?
            }
            _ => return Err(unusable("its address must begin with http:// or socks5://")),
        };
        Ok(stream.into_inner())
    }

    /// Plain HTTP, for which most proxies open no tunnel.
    pub async fn relay(&self, mut request: Request<Incoming>) -> Result<Response<Incoming>, Failure> {
        let stream = if self.0.uri().scheme_str() == Some("http") {
            request.headers_mut().extend(self.0.basic_auth().map(|login| (PROXY_AUTHORIZATION, login.clone())));
            connector().call(self.0.uri().clone()).await.map_err(unusable)?
        } else {
            let path = request.uri().path_and_query().cloned().map(Uri::from).unwrap_or_default();
            TokioIo::new(self.tunnel(std::mem::replace(request.uri_mut(), path)).await?)
        };
        let (mut sender, connection) = http1::Builder::new().preserve_header_case(true).handshake(stream).await?;
        tokio::spawn(connection);
        Ok(sender.send_request(request).await?)
    }
}

fn connector() -> HttpConnector {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.set_connect_timeout(Some(super::proxy::CONNECT_LIMIT));
    connector
}

fn unusable(why: impl std::fmt::Display) -> Failure {
    format!("this computer's proxy failed: {why}").into()
}
