//! A site that gives files in every way that real ones do, and keeps what is uploaded to it.

use std::sync::{Arc, Mutex};

use axum::{
    Router,
    body::Body,
    extract::{DefaultBodyLimit, Multipart, Path, State},
    http::{HeaderValue, Method, StatusCode},
    response::{Html, IntoResponse, Response},
    routing::{any, get, post},
};
use futures_util::{StreamExt, stream};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

/// A name and its bytes.
type Part = (String, Vec<u8>);

#[derive(Clone, Default)]
pub struct Site {
    port: u16,
    received: Arc<Mutex<Vec<Part>>>,
    /// The files that have been asked for.
    asked: Arc<Mutex<Vec<String>>>,
    /// Lets the slow download end.
    pub hurry: CancellationToken,
}

impl Site {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free loopback port");
        let site = Self { port: listener.local_addr().expect("a bound socket").port(), ..Self::default() };
        let router = Router::new()
            .route("/downloads", get(async || Html(include_str!("pages/downloads.html"))))
            .route("/uploads", get(async || Html(include_str!("pages/uploads.html"))))
            .route("/file/{name}", any(file))
            .route("/receive", post(receive))
            .layer(DefaultBodyLimit::disable());
        tokio::spawn(axum::serve(listener, router.with_state(site.clone())).into_future());
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }

    pub fn repeated(&self) -> Vec<String> {
        let asked = self.asked.lock().expect("no handler has panicked");
        asked
            .iter()
            .enumerate()
            .filter(|(index, name)| asked[..*index].contains(name))
            .map(|(_, name)| name.clone())
            .collect()
    }

    /// The parts that have been posted since this was last asked.
    pub fn received(&self) -> Vec<Part> {
        std::mem::take(&mut self.received.lock().expect("no handler has panicked"))
    }
}

/// Several of Aside's chunks long, with every value of a byte.
pub fn noise() -> Vec<u8> {
    let mut bytes = vec![0; 150_001];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

/// Each name gives other bytes.
pub fn pdf(name: &str) -> Vec<u8> {
    [hometabs_testkit::media::pdf(1), format!("%{name}\n%%EOF\n").into_bytes()].concat()
}

async fn file(State(site): State<Site>, method: Method, Path(name): Path<String>) -> Response {
    let served = |kind, disposition, bytes: Vec<u8>| {
        let policy = ("content-security-policy", "default-src 'none'; style-src 'unsafe-inline'");
        let headers =
            [("content-type", kind), ("content-disposition", disposition), ("cache-control", "no-store"), policy];
        (headers, bytes).into_response()
    };
    site.asked.lock().expect("no handler has panicked").extend((method != Method::HEAD).then(|| name.clone()));
    match &*name {
        "data" => {
            served("application/octet-stream", "attachment; filename*=UTF-8''%D0%A1%D1%87%D1%91%D1%82.bin", noise())
        }
        "huge" => served("application/zip", "attachment; filename=huge.zip", vec![0; 51 << 20]),
        "slow" | "endless" => {
            let ends = if name == "slow" { site.hurry } else { CancellationToken::new() };
            let rest = stream::once(ends.cancelled_owned()).map(|()| noise());
            let body = Body::from_stream(stream::iter([noise()]).chain(rest).map(Ok::<_, std::io::Error>));
            (
                [("content-type", "application/zip")],
                [("content-disposition", format!("attachment; filename={name}.zip"))],
                body,
            )
                .into_response()
        }
        "raw" => {
            let named = HeaderValue::from_bytes("inline; filename=\"Выписка.pdf\"".as_bytes()).expect("a header");
            ([("content-type", "application/pdf")], [("content-disposition", named)], pdf(&name)).into_response()
        }
        "shown" => served("application/pdf", "inline; filename=\"May 2027.pdf\"", pdf(&name)),
        "posted.pdf" | "new-tab.pdf" if method != Method::POST => Html("Please sign in").into_response(),
        "once.pdf" if site.repeated().contains(&name) => StatusCode::GONE.into_response(),
        _ => served("application/pdf", "inline", pdf(&name)),
    }
}

async fn receive(State(site): State<Site>, mut parts: Multipart) -> Html<&'static str> {
    while let Ok(Some(part)) = parts.next_field().await {
        let name = part.file_name().unwrap_or_default().to_owned();
        let bytes = part.bytes().await.expect("a whole part").to_vec();
        site.received.lock().expect("no handler has panicked").push((name, bytes));
    }
    Html("Received")
}
