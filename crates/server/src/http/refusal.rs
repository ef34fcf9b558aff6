//! Why a request has no answer, as JSON for a program and as a page for a person.

use axum::extract::Request;
use axum::http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use callweave_operations::{Blame, Failure};
use serde_json::json;

#[derive(Clone)]
pub(super) struct Refusal {
    status: StatusCode,
    message: String,
    nearest: Option<Vec<String>>,
    header: Option<(HeaderName, &'static str)>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
            nearest: None,
            header: None,
        }
    }

    pub fn with(self, name: HeaderName, value: &'static str) -> Self {
        Self {
            header: Some((name, value)),
            ..self
        }
    }
}

pub(super) fn status_of(blame: Blame) -> StatusCode {
    match blame {
        Blame::Target => StatusCode::NOT_FOUND,
        Blame::Arguments => StatusCode::BAD_REQUEST,
        Blame::Subject => StatusCode::UNPROCESSABLE_ENTITY,
        Blame::Settings => StatusCode::CONFLICT,
        Blame::Rights => StatusCode::FORBIDDEN,
        Blame::Moment => StatusCode::SERVICE_UNAVAILABLE,
        Blame::Service => StatusCode::BAD_GATEWAY,
        Blame::Ourselves => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        let refusal = Self::new(status_of(failure.blame()), failure.message());
        match failure {
            Failure::NoTarget { nearest, .. } => Self {
                nearest: Some(nearest),
                ..refusal
            },
            _ => refusal,
        }
    }
}

/// It has no body until [`word`] gives it one.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = self.status.into_response();
        response.headers_mut().extend(
            self.header
                .clone()
                .map(|(name, value)| (name, HeaderValue::from_static(value))),
        );
        response.extensions_mut().insert(self);
        response
    }
}

pub(super) fn is_for_a_person(path: &str, headers: &HeaderMap) -> bool {
    let accepted = headers.get(ACCEPT).and_then(|it| it.to_str().ok());
    accepted.is_some_and(|it| it.contains("text/html"))
        && !path.starts_with("/api/")
        && path != "/mcp"
}

/// Also words the router's own refusals, which are bare or plain text.
pub(super) async fn word(request: Request, next: Next) -> Response {
    let (as_page, is_mcp) = (
        is_for_a_person(request.uri().path(), request.headers()),
        request.uri().path() == "/mcp",
    );
    let (mut parts, body) = next.run(request).await.into_parts();
    let title = parts.status.canonical_reason().unwrap_or("Refused");
    let is_plain = parts
        .headers
        .get(CONTENT_TYPE)
        .is_none_or(|it| it.as_bytes().starts_with(b"text/plain"));
    let refusal = match parts.extensions.remove::<Refusal>() {
        Some(refusal) => refusal,
        None if parts.status.is_client_error() && is_plain && !is_mcp => {
            Refusal::new(parts.status, title.to_lowercase())
        }
        None => return Response::from_parts(parts, body),
    };
    let mut object = json!({ "error": refusal.message });
    if let Some(nearest) = refusal.nearest {
        object["nearest"] = nearest.into();
    }
    let (media_type, text) = match as_page {
        true => (
            "text/html; charset=utf-8",
            callweave_pages::refusal(title, &refusal.message),
        ),
        false => ("application/json", format!("{object}\n")),
    };
    parts.headers.remove(CONTENT_LENGTH);
    parts
        .headers
        .insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    Response::from_parts(parts, text.into())
}
