//! Who may use the local page.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::Response,
};
use ring::digest::{Digest, SHA256, digest};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src blob: data:; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

type Refusal = (StatusCode, &'static str);

pub struct Auth {
    host: String,
    /// Digests are compared, so that the time of a comparison says nothing about the token.
    authorization: Digest,
}

impl Auth {
    pub fn new(port: u16, token: &str) -> Self {
        Self { host: format!("127.0.0.1:{port}"), authorization: digest(&SHA256, format!("Bearer {token}").as_bytes()) }
    }
}

/// Another `Host` is a site whose name has been pointed at this computer. Another `Origin` is a site's script or form.
pub async fn check_sender(State(auth): State<Arc<Auth>>, request: Request, next: Next) -> Result<Response, Refusal> {
    let headers = request.headers();
    let own_origin = match headers.get(header::ORIGIN) {
        Some(origin) => *origin == format!("http://{}", auth.host),
        None => request.method() == Method::GET,
    };
    if !own_origin || headers.get(header::HOST).is_none_or(|host| *host != auth.host) {
        return Err((StatusCode::FORBIDDEN, "Open the link that `hometabs web` prints."));
    }
    let mut response = next.run(request).await;
    let fixed = HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    response.headers_mut().extend(fixed);
    Ok(response)
}

pub async fn check_token(State(auth): State<Arc<Auth>>, request: Request, next: Next) -> Result<Response, Refusal> {
    let given = request.headers().get(header::AUTHORIZATION).map_or(&[][..], HeaderValue::as_bytes);
    if digest(&SHA256, given).as_ref() != auth.authorization.as_ref() {
        return Err((StatusCode::UNAUTHORIZED, "This needs the token in the link that `hometabs web` prints."));
    }
    Ok(next.run(request).await)
}
