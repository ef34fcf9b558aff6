//! The dashboard's routes.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::extract::{Path, Request};
use axum::http::header::{CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use callweave_pages::{ASSETS, Outcome, Query, Site};

use super::refusal::{Refusal, status_of};
use super::{Shared, limits};

fn query_of(uri: &Uri) -> Query {
    Query::parse(uri.query().unwrap_or_default().as_bytes())
}

async fn drawn(
    app: Shared,
    draw: impl FnOnce(&Site) -> Outcome + Send + 'static,
) -> Result<Response, Refusal> {
    let turn = app.page_turns.clone().acquire_owned().await;
    let outcome = tokio::task::spawn_blocking(move || (draw(&app.site), turn).0);
    Ok(match outcome.await? {
        Outcome::Page(html, blame) => {
            (blame.map_or(StatusCode::OK, status_of), Html(html)).into_response()
        }
        Outcome::Text(text) => text.into_response(),
        Outcome::Elsewhere(address) => Redirect::to(&address).into_response(),
    })
}

pub(super) async fn home(app: Shared, uri: Uri) -> Result<Response, Refusal> {
    drawn(app, move |site| site.home(&query_of(&uri))).await
}

pub(super) async fn repository(app: Shared, Path(name): Path<String>) -> Result<Response, Refusal> {
    drawn(app, move |site| {
        site.page(&name, "", Query::default(), None)
    })
    .await
}

pub(super) async fn page(
    app: Shared,
    Path((name, slug)): Path<(String, String)>,
    request: Request,
) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    let form = match parts.method {
        Method::POST => Some(Query::parse(&limits::read(body).await?)),
        _ => None,
    };
    drawn(app, move |site| {
        site.page(&name, &slug, query_of(&parts.uri), form)
    })
    .await
}

pub(super) async fn nothing(app: Shared) -> Result<Response, Refusal> {
    drawn(app, Site::nothing).await
}

pub(super) async fn asset(Path(name): Path<String>, headers: HeaderMap) -> Response {
    let Some(asset) = ASSETS.iter().find(|it| it.name == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let mut hasher = DefaultHasher::new();
    asset.text.hash(&mut hasher);
    let tag = format!("\"{:x}\"", hasher.finish());
    match headers.get(IF_NONE_MATCH).is_some_and(|it| *it == tag) {
        true => (StatusCode::NOT_MODIFIED, [(ETAG, tag)]).into_response(),
        false => (
            [
                (CONTENT_TYPE, format!("{}; charset=utf-8", asset.media_type)),
                (ETAG, tag),
            ],
            asset.text,
        )
            .into_response(),
    }
}
