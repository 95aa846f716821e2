//! The API's routes.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{self, ConnectInfo, Query};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio_util::sync::DropGuard;

use super::{REQUESTS_KEPT, Reply, Request, State, catalog};
use crate::server::Connection;
use crate::wait::Watched;

const REQUEST_LIMIT: usize = 32 * 1024 * 1024;

pub(super) fn router(state: Watched<State>) -> Router {
    Router::new()
        .route("/v1/messages", post(message))
        .route("/v1/messages/count_tokens", post(async || Json(json!({"input_tokens": 100}))))
        .route("/v1/models", get(models))
        .with_state(state)
}

async fn message(
    extract::State(state): extract::State<Watched<State>>,
    ConnectInfo(connection): ConnectInfo<Connection>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let request =
        Arc::new(Request::new(connection, headers, serde_json::from_slice(&body).unwrap_or_default(), body.len()));
    // The server drops this handler, or the stream that it returns, when the client hangs up.
    let abandonment = request.abandoned.clone().drop_guard();
    let automatic = match request.size > REQUEST_LIMIT {
        true => Some(Reply::error(413, "request_too_large", "Request exceeds the maximum size")),
        false => state.read(|state| state.responder.clone()).and_then(|responder| responder(&request)),
    };
    state.change(|state| {
        state.count += 1;
        state.recent.push_back(Arc::clone(&request));
        if state.recent.len() > REQUESTS_KEPT {
            state.recent.pop_front();
        }
        state.unclaimed.extend(automatic.is_none().then(|| Arc::clone(&request)));
    });
    let reply = match automatic {
        Some(reply) => reply,
        None => request.reply.until(Option::take).await,
    };
    let headers = AppendHeaders(reply.headers.clone());
    if reply.error.is_none() && request.body["stream"] == true {
        let body = event_stream(&reply, &request, abandonment);
        return (headers, [("content-type", "text/event-stream")], body).into_response();
    }
    end(reply.stalls, abandonment).await;
    (headers, whole(&reply, &request)).into_response()
}

fn whole(reply: &Reply, request: &Request) -> Response {
    let (status, body) = reply.error.clone().unwrap_or_else(|| (200, reply.message(request)));
    (StatusCode::from_u16(status).expect("an HTTP status"), Json(body)).into_response()
}

fn event_stream(reply: &Reply, request: &Request, abandonment: DropGuard) -> Body {
    let (pause, stalls) = (reply.pause, reply.stalls);
    let mut follows_text = false;
    let events = stream::iter(reply.events(request)).then(move |event| {
        let pauses = std::mem::replace(&mut follows_text, event["delta"]["type"] == "text_delta") && !pause.is_zero();
        async move {
            if pauses {
                tokio::time::sleep(pause).await;
            }
            format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default())
        }
    });
    let ending = stream::once(async move {
        end(stalls, abandonment).await;
        String::new()
    });
    Body::from_stream(events.chain(ending).map(Ok::<_, Infallible>))
}

async fn end(stalls: bool, abandonment: DropGuard) {
    if stalls {
        std::future::pending::<()>().await;
    }
    abandonment.disarm();
}

async fn models(
    extract::State(state): extract::State<Watched<State>>,
    ConnectInfo(connection): ConnectInfo<Connection>,
    Query(query): Query<Value>,
    headers: HeaderMap,
) -> Response {
    let request = Arc::new(Request::new(connection, headers, query, 0));
    let listed = state.change(|state| {
        state.catalog_requests.push(Arc::clone(&request));
        state.catalog.clone()
    });
    let refusal = if request.header("x-api-key").or(request.header("authorization")).is_none() {
        Reply::error(401, "authentication_error", "x-api-key header is required")
    } else if request.header("anthropic-version").is_none() {
        Reply::error(400, "invalid_request_error", "anthropic-version: header is required")
    } else if let Some(listed) = listed {
        return Json(catalog::page(&listed, &request.body)).into_response();
    } else {
        Reply::error(500, "api_error", "Internal server error")
    };
    whole(&refusal, &request)
}
