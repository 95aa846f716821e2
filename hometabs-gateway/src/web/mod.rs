//! The local page's server. It listens on 127.0.0.1 from `hometabs web` until `hometabs web off` or the gateway's end.
//!
//! The page itself holds nothing. Its script takes the token from the link's fragment, which no request and no cookie
//! carries, and sends it in a header: so the agent, in the same browser, cannot ride on the user's visit.

mod auth;

use std::{collections::BTreeMap, convert::Infallible, io, net::Ipv4Addr, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::{Path, State},
    http::{StatusCode, header::CONTENT_TYPE},
    middleware,
    response::{Html, IntoResponse},
    routing::{get, post},
};
use bytes::Bytes;
use futures_util::stream;
use hometabs_proto::control::PAGE_PATH;
use serde::Deserialize;
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot, watch},
};

use self::auth::Auth;

/// What the page shows.
#[derive(Default, PartialEq)]
pub struct View {
    /// One line.
    pub json: Bytes,
    /// The waiting cards' pictures and files, by the names that the JSON gives them.
    pub parts: BTreeMap<String, Bytes>,
}

/// With the way to say whether the card was still waiting.
pub type Pressed = (Press, oneshot::Sender<bool>);

#[derive(Deserialize)]
pub struct Press {
    pub card: String,
    pub data: String,
}

/// Dropping it closes the port and every connection.
pub struct Server {
    pub port: u16,
    pub link: String,
    pub view: watch::Sender<View>,
    _open: oneshot::Sender<()>,
}

#[derive(Clone)]
struct Shared {
    view: watch::Receiver<View>,
    presses: mpsc::Sender<Pressed>,
}

impl Server {
    pub fn start(presses: mpsc::Sender<Pressed>) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let token = uuid::Uuid::new_v4().simple().to_string();
        let auth = Arc::new(Auth::new(port, &token));
        let (view, viewed) = watch::channel(View::default());
        let path = |name: &str| format!("{PAGE_PATH}{name}");
        let file = |kind: &'static str, text: &'static str| get(async move || ([(CONTENT_TYPE, kind)], text));
        let router = Router::new()
            .route(&path("views"), get(views))
            .route(&path("parts/{name}"), get(part))
            .route(&path("press"), post(press))
            .route_layer(middleware::from_fn_with_state(auth.clone(), auth::check_token))
            .route(PAGE_PATH, get(Html(include_str!("page.html"))))
            .route(&path("page.js"), file("text/javascript; charset=utf-8", include_str!("page.js")))
            .route(&path("page.css"), file("text/css; charset=utf-8", include_str!("page.css")))
            .layer(middleware::from_fn_with_state(auth, auth::check_sender))
            .with_state(Shared { view: viewed, presses });
        let (_open, closed) = oneshot::channel();
        let server =
            axum::serve(TcpListener::from_std(listener)?, router).with_graceful_shutdown(async { _ = closed.await });
        tokio::spawn(server.into_future());
        Ok(Self { port, link: format!("http://127.0.0.1:{port}{PAGE_PATH}#{token}"), view, _open })
    }
}

/// The present view, and then each new one.
async fn views(State(Shared { mut view, .. }): State<Shared>) -> impl IntoResponse {
    view.mark_changed();
    let lines = stream::unfold(view, async |mut view| {
        view.changed().await.ok()?;
        let line = view.borrow_and_update().json.clone();
        Some((Ok::<_, Infallible>(line), view))
    });
    ([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines))
}

async fn part(State(shared): State<Shared>, Path(name): Path<String>) -> Result<Bytes, StatusCode> {
    shared.view.borrow().parts.get(&name).cloned().ok_or(StatusCode::NOT_FOUND)
}

async fn press(State(shared): State<Shared>, Json(press): Json<Press>) -> StatusCode {
    let (sender, taken) = oneshot::channel();
    let _ = shared.presses.send((press, sender)).await;
    if taken.await == Ok(true) { StatusCode::NO_CONTENT } else { StatusCode::GONE }
}
