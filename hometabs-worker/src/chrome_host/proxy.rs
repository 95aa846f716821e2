//! Chrome's only way to the network: an HTTP proxy on loopback that ends with the host.
//!
//! Chrome sends every request that it holds when its debugging pipe closes. By then this proxy is gone, so they reach
//! nobody. It judges nothing, and HTTPS passes through it unread.

use std::{
    error::Error,
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use http_body_util::{Either, Empty};
use hyper::{
    Method, Request, Response, StatusCode, Uri,
    body::Incoming,
    header::{HeaderValue, PROXY_AUTHENTICATE, PROXY_AUTHORIZATION},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::{
    client::{
        legacy::{
            Client,
            connect::{HttpConnector, dns::Name},
        },
        proxy::matcher::Matcher,
    },
    rt::{TokioExecutor, TokioIo, TokioTimer},
};
use serde_json::{Value, json};
use tokio::{
    io::copy_bidirectional_with_sizes,
    net::{TcpListener, TcpStream, lookup_host},
    sync::watch,
    time::sleep,
};
use tokio_util::sync::CancellationToken;
use tower_service::Service;
use uuid::Uuid;

use super::upstream::Upstream;

const USER: &str = "hometabs";
pub const CONNECT_LIMIT: Duration = Duration::from_secs(25);
const IDLE_LIMIT: Duration = Duration::from_secs(60);
const BUFFER_BYTES: usize = 32 << 10;

type Body = Either<Incoming, Empty<Bytes>>;
type Failure = Box<dyn Error + Send + Sync>;

pub struct Proxy {
    address: SocketAddr,
    /// Any program on this computer can connect, so each request must carry it. Chrome learns it over its pipe.
    password: String,
    authorization: String,
    upstreams: Matcher,
    connector: HttpConnector<Resolver>,
    client: Client<HttpConnector<Resolver>, Incoming>,
    /// The host that last could not be reached, and why.
    unreachable: watch::Sender<(String, String)>,
    closed: CancellationToken,
}

impl Proxy {
    pub async fn start(upstreams: Matcher) -> io::Result<Arc<Self>> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let password = Uuid::new_v4().simple().to_string();
        let mut connector = HttpConnector::new_with_resolver(Resolver);
        connector.set_nodelay(true);
        connector.set_connect_timeout(Some(CONNECT_LIMIT));
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_LIMIT)
            .http1_preserve_header_case(true)
            // As lenient as Chrome, for the sake of routers and printers.
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .build(connector.clone());
        let proxy = Arc::new(Self {
            address: listener.local_addr()?,
            authorization: format!("Basic {}", BASE64_STANDARD.encode(format!("{USER}:{password}"))),
            password,
            upstreams,
            connector,
            client,
            unreachable: watch::Sender::default(),
            closed: CancellationToken::new(),
        });
        proxy.spawn(proxy.clone().accept(listener));
        Ok(proxy)
    }

    /// What makes Chrome send everything here. QUIC would go around it.
    pub fn flags(&self) -> [String; 3] {
        let server = format!("--proxy-server=http://{}", self.address);
        [server, "--proxy-bypass-list=<-loopback>".to_owned(), "--disable-quic".to_owned()]
    }

    /// The answer to a challenge of `Fetch.authRequired`. A site's own is left to Chrome.
    pub fn answer(&self, challenge: &Value) -> Value {
        if challenge["source"] == "Proxy" && challenge["origin"] == format!("http://{}", self.address) {
            json!({ "response": "ProvideCredentials", "username": USER, "password": self.password })
        } else {
            json!({ "response": "Default" })
        }
    }

    /// Chrome knows only that the proxy gave up. Forgets the reason once it has told it.
    pub fn why_unreachable(&self, host: &str) -> Option<String> {
        let (failed, reason) = self.unreachable.send_replace(Default::default());
        (failed == host).then_some(reason)
    }

    /// Nothing more is forwarded, on new connections or old.
    pub fn close(&self) {
        self.closed.cancel();
    }

    fn spawn(&self, work: impl Future<Output: Send> + Send + 'static) {
        let closed = self.closed.clone();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = closed.cancelled() => {}
                _ = work => {}
            }
        });
    }

    async fn accept(self: Arc<Self>, listener: TcpListener) {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => self.spawn(self.clone().serve(stream)),
                // Out of descriptors, most likely.
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }

    async fn serve(self: Arc<Self>, stream: TcpStream) {
        let _ = stream.set_nodelay(true);
        let service = service_fn(|request| self.clone().forward(request));
        let mut server = http1::Builder::new();
        server.timer(TokioTimer::new()).header_read_timeout(IDLE_LIMIT).preserve_header_case(true);
        let _ = server.auto_date_header(false).serve_connection(TokioIo::new(stream), service).with_upgrades().await;
    }

    /// A failure closes Chrome's connection, since an error page of ours would pass for the site's.
    async fn forward(self: Arc<Self>, mut request: Request<Incoming>) -> Result<Response<Body>, Failure> {
        let mut empty = Response::new(Either::Right(Empty::new()));
        if request.headers_mut().remove(PROXY_AUTHORIZATION).is_none_or(|given| given != self.authorization) {
            *empty.status_mut() = StatusCode::PROXY_AUTHENTICATION_REQUIRED;
            empty.headers_mut().insert(PROXY_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"Hometabs\""));
            return Ok(empty);
        }
        let host = request.uri().host().unwrap_or_default().to_owned();
        let answer = if request.method() == Method::CONNECT {
            self.tunnel(request).await.map(|()| empty)
        } else {
            self.relay(request).await
        };
        answer.inspect_err(|failure| _ = self.unreachable.send_replace((host, reason(&**failure))))
    }

    async fn relay(&self, mut request: Request<Incoming>) -> Result<Response<Body>, Failure> {
        request.headers_mut().remove("proxy-connection");
        let response = match Upstream::of(request.uri(), &self.upstreams) {
            Some(upstream) => upstream.relay(request).await?,
            None => self.client.request(request).await?,
        };
        // Chrome would take it for ours, and send the request again.
        if response.status() == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            return Err("a proxy on the way wants a login".into());
        }
        Ok(response.map(Either::Left))
    }

    async fn tunnel(&self, request: Request<Incoming>) -> Result<(), Failure> {
        let destination = |scheme| format!("{scheme}://{}", request.uri()).parse::<Uri>();
        let (secure, plain) = (destination("https")?, destination("http")?);
        let mut server = match Upstream::of(&secure, &self.upstreams) {
            Some(upstream) => upstream.tunnel(secure).await?,
            None => self.connector.clone().call(plain).await?.into_inner(),
        };
        self.spawn(async move {
            if let Ok(chrome) = hyper::upgrade::on(request).await {
                let mut chrome = TokioIo::new(chrome);
                let _ = copy_bidirectional_with_sizes(&mut chrome, &mut server, BUFFER_BYTES, BUFFER_BYTES).await;
            }
        });
        Ok(())
    }
}

/// In Chrome's own words where it has them, so that both browsers say the same.
fn reason(failure: &(dyn Error + 'static)) -> String {
    let cause = std::iter::successors(Some(failure), |&error| error.source()).last().unwrap_or(failure);
    match cause.downcast_ref::<io::Error>().map(io::Error::kind) {
        Some(io::ErrorKind::ConnectionRefused) => "net::ERR_CONNECTION_REFUSED".to_owned(),
        _ => cause.to_string(),
    }
}

/// The system's names, except that `localhost` and all below it are loopback, as they are to Chrome.
#[derive(Clone)]
struct Resolver;

impl Service<Name> for Resolver {
    type Response = std::vec::IntoIter<SocketAddr>;
    type Error = io::Error;
    type Future = BoxFuture<'static, io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        Box::pin(async move {
            let addresses = match name.as_str().trim_end_matches('.').rsplit('.').next() {
                Some("localhost") => vec![(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()],
                _ => lookup_host((name.as_str(), 0)).await?.collect(),
            };
            Ok(addresses.into_iter())
        })
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    async fn send(proxy: &Proxy, line: &str, authorization: &str) -> TcpStream {
        let mut stream = TcpStream::connect(proxy.address).await.unwrap();
        let head = format!("{line} HTTP/1.1\r\nHost: shop\r\nProxy-Authorization: {authorization}\r\n\r\n");
        stream.write_all(head.as_bytes()).await.unwrap();
        stream
    }

    async fn head(stream: &mut TcpStream) -> String {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            head.push(stream.read_u8().await.unwrap().into());
        }
        head
    }

    async fn start() -> (Arc<Proxy>, TcpListener, u16) {
        let site = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let port = site.local_addr().unwrap().port();
        (Proxy::start(Matcher::builder().build_lossy()).await.unwrap(), site, port)
    }

    #[tokio::test]
    async fn it_serves_only_with_the_password_which_no_site_learns() {
        let (proxy, site, port) = start().await;
        for line in [format!("GET http://127.0.0.1:{port}/stranger"), format!("CONNECT 127.0.0.1:{port}")] {
            assert!(head(&mut send(&proxy, &line, "Basic bm86bm8=").await).await.starts_with("HTTP/1.1 407"));
        }
        let _chrome = send(&proxy, &format!("GET http://shop.localhost:{port}/a?b"), &proxy.authorization).await;
        assert_eq!(head(&mut site.accept().await.unwrap().0).await, "GET /a?b HTTP/1.1\r\nHost: shop\r\n\r\n");

        let origin = format!("http://{}", proxy.address);
        assert_eq!(proxy.answer(&json!({ "source": "Proxy", "origin": origin }))["password"], proxy.password);
        for (source, origin) in [("Server", origin.as_str()), ("Proxy", "http://proxy.example")] {
            assert_eq!(proxy.answer(&json!({ "source": source, "origin": origin })), json!({ "response": "Default" }));
        }
    }

    #[tokio::test]
    async fn the_users_own_proxy_carries_all_but_what_is_local() {
        let (_, theirs, their_port) = start().await;
        let upstreams = Matcher::builder().all(format!("http://ana:pw@127.0.0.1:{their_port}")).build_lossy();
        let proxy = Proxy::start(upstreams).await.unwrap();
        for line in ["GET http://shop.example.com/a?b", "CONNECT shop.example.com:443"] {
            let mut chrome = send(&proxy, line, &proxy.authorization).await;
            let mut server = theirs.accept().await.unwrap().0;
            let asked = head(&mut server).await;
            assert!(
                asked.starts_with(line) && asked.contains("Basic YW5hOnB3") && !asked.contains(&proxy.authorization)
            );
            server.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            assert!(head(&mut chrome).await.starts_with("HTTP/1.1 200"));
        }
        let (_, site, port) = start().await;
        let _chrome = send(&proxy, &format!("GET http://127.0.0.1:{port}/near"), &proxy.authorization).await;
        assert!(head(&mut site.accept().await.unwrap().0).await.starts_with("GET /near"));
    }

    #[tokio::test]
    async fn closing_it_cuts_a_tunnel_that_is_already_open() {
        let (proxy, site, port) = start().await;
        let mut chrome = send(&proxy, &format!("CONNECT 127.0.0.1:{port}"), &proxy.authorization).await;
        let mut server = site.accept().await.unwrap().0;
        assert!(head(&mut chrome).await.starts_with("HTTP/1.1 200"));
        chrome.write_u8(1).await.unwrap();
        assert_eq!(server.read_u8().await.unwrap(), 1);

        proxy.close();
        chrome.write_u8(2).await.unwrap();
        assert!(server.read_u8().await.is_err());
    }
}
