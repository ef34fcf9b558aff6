//! The dashboard's routes.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::Extension;
use axum::extract::{Path, Request};
use axum::http::header::{CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use callweave_pages::{ASSETS, Outcome, Query};

use super::refusal::{Refusal, status_of};
use super::{Admitted, Shared, limits};
use crate::calls::blocking;

type Who = Extension<Admitted>;

pub(super) fn query_of(uri: &Uri) -> Query {
    Query::parse(uri.query().unwrap_or_default().as_bytes())
}

async fn drawn(
    app: Shared,
    Extension(admitted): Who,
    draw: impl FnOnce(&Admitted) -> Outcome + Send + 'static,
) -> Result<Response, Refusal> {
    let turn = app.page_turns.clone().acquire_owned().await;
    Ok(
        match blocking(move || Ok((draw(&admitted), turn).0)).await? {
            Outcome::Page(html, blame) => {
                (blame.map_or(StatusCode::OK, status_of), Html(html)).into_response()
            }
            Outcome::Text(text) => text.into_response(),
            Outcome::Elsewhere(address) => Redirect::to(&address).into_response(),
        },
    )
}

/// Its query, and its form if it has one.
async fn fields_of(request: Request) -> Result<(Query, Option<Query>), Refusal> {
    let (parts, body) = request.into_parts();
    let form = match parts.method {
        Method::POST => Some(Query::parse(&limits::read(body).await?)),
        _ => None,
    };
    Ok((query_of(&parts.uri), form))
}

pub(super) async fn home(app: Shared, who: Who, uri: Uri) -> Result<Response, Refusal> {
    drawn(app, who, move |it| it.site.home(&query_of(&uri))).await
}

pub(super) async fn state(app: Shared, who: Who) -> Result<Response, Refusal> {
    drawn(app, who, |it| it.site.state()).await
}

pub(super) async fn repository(
    app: Shared,
    who: Who,
    Path(name): Path<String>,
) -> Result<Response, Refusal> {
    drawn(app, who, move |it| {
        it.site.page(&name, "", Query::default(), None)
    })
    .await
}

pub(super) async fn page(
    app: Shared,
    who: Who,
    Path((name, slug)): Path<(String, String)>,
    request: Request,
) -> Result<Response, Refusal> {
    let (query, form) = fields_of(request).await?;
    drawn(app, who, move |it| it.site.page(&name, &slug, query, form)).await
}

pub(super) async fn board(
    app: Shared,
    who: Who,
    Path(slug): Path<String>,
    request: Request,
) -> Result<Response, Refusal> {
    let (query, form) = fields_of(request).await?;
    let form = form.unwrap_or_default();
    let draw = move |Admitted { site, visitor }: &Admitted| match visitor
        .as_ref()
        .map(|it| it.board(&slug, &query, &form))
    {
        Some(Ok(board)) => site.board(&board, &query, &form),
        _ => site.nothing(),
    };
    drawn(app, who, draw).await
}

pub(super) async fn nothing(app: Shared, who: Who) -> Result<Response, Refusal> {
    drawn(app, who, |it| it.site.nothing()).await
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
