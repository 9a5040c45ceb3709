//! Lets in only the page that was opened with the token.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use fcm_io::checksum;

use crate::MAX_MESSAGE_BYTES;

/// The page may load and ask nothing of any other address, and no other page may frame or embed it.
const HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
         img-src data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::CACHE_CONTROL, "no-store"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

#[derive(Debug)]
pub(super) struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub(super) fn new(port: u16) -> io::Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self { port, token: format!("{:032x}", u128::from_le_bytes(random)) })
    }

    pub(super) fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    fn refusal(&self, request: &Request) -> Option<(StatusCode, &'static str)> {
        let value =
            |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = value(header::HOST).unwrap_or_default();
        // Another name that leads here is a page of someone else's, by DNS rebinding.
        let is_ours =
            ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        if !is_ours
            || value(header::ORIGIN).is_some_and(|origin| origin != format!("http://{host}"))
        {
            return Some((StatusCode::FORBIDDEN, "The editor answers only its own page."));
        }
        // Comparing checksums takes a time that tells nothing of the token.
        let given = request.uri().path().split('/').nth(1).unwrap_or_default();
        if checksum(given.as_bytes()) != checksum(self.token.as_bytes()) {
            return Some((
                StatusCode::FORBIDDEN,
                "Open the address that fcm edit printed. It is a new one each time, and unsaved work is kept.",
            ));
        }
        let length = value(header::CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok());
        (length > Some(MAX_MESSAGE_BYTES as u64)).then_some((
            StatusCode::PAYLOAD_TOO_LARGE,
            "This is more than the editor takes at once.",
        ))
    }
}

pub(super) async fn admit(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(refusal) => refusal.into_response(),
        None => next.run(request).await,
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
