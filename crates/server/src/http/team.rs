//! What only a team server has: keys and sessions, the identity provider, webhooks and metrics.

use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::extract::{MatchedPath, Path, Request};
use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use callweave_operations::{Blame, Failure};
use callweave_pages::{Query, Site, sign_in_to_team};
use callweave_team::{SESSION_SECONDS, Team};

use super::guard::{back_to, bearer, cookie, text, with_cookie};
use super::pages::query_of;
use super::refusal::{Refusal, is_for_a_person};
use super::{Admitted, Shared, api, limits};
use crate::calls::blocking;

const SESSION: &str = "callweave-session";
const SIGN_IN: &str = "callweave-sign-in";
/// Long enough to find a second factor.
const SIGN_IN_SECONDS: u32 = 600;

fn team_of(app: &Shared) -> Result<Arc<Team>, Refusal> {
    Ok(app.team.clone().ok_or(Failure::NoSuch("route"))?)
}

fn form_page(team: &Team, problem: Option<&str>, typed: &Query) -> Response {
    (
        StatusCode::UNAUTHORIZED,
        [(WWW_AUTHENTICATE, "Bearer")],
        Html(sign_in_to_team(problem, typed, team.provider.is_some())),
    )
        .into_response()
}

/// With a session, or else back to the form.
fn signed_in(
    team: &Team,
    session: Result<String, Failure>,
    headers: &HeaderMap,
    uri: &Uri,
    typed: &Query,
) -> Result<Response, Refusal> {
    match session {
        Ok(key) => Ok(with_cookie(
            headers,
            &format!("{SESSION}={key}; Max-Age={SESSION_SECONDS}"),
            back_to(uri),
        )),
        Err(failure) if matches!(failure.blame(), Blame::Rights | Blame::Arguments) => {
            Ok(form_page(team, Some(&failure.message()), typed))
        }
        Err(failure) => Err(failure.into()),
    }
}

async fn by_password(
    app: &Shared,
    team: Arc<Team>,
    headers: &HeaderMap,
    uri: &Uri,
    form: Query,
) -> Result<Response, Refusal> {
    let [org, user, password] =
        ["org", "user", "password"].map(|it| form.get(it).unwrap_or_default().to_owned());
    // A hash takes much memory, and anyone may ask for one.
    let (turn, own) = (
        app.sign_in_turns.clone().acquire_owned().await,
        team.clone(),
    );
    let session = blocking(move || (own.sign_in(&org, &user, &password), turn).0).await;
    signed_in(&team, session, headers, uri, &form)
}

/// A browser is shown a form in place of the page, and comes back to that page with a session.
pub(super) async fn admit(
    app: Shared,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let (team, headers) = (team_of(&app)?, request.headers());
    let key = bearer(headers)
        .or(cookie(headers, SESSION))
        .map(str::to_owned);
    let conversation = text(headers, "callweave-conversation")
        .or(text(headers, "mcp-session-id"))
        .map(str::to_owned);
    let own = team.clone();
    if let Some(visitor) =
        blocking(move || key.map_or(Ok(None), |it| own.admit(&it, conversation.as_deref()))).await?
    {
        request.extensions_mut().insert(Admitted {
            site: Site {
                host: Arc::new(visitor.clone()),
            },
            visitor: Some(visitor),
        });
        return Ok(next.run(request).await);
    }
    let (parts, body) = request.into_parts();
    if !is_for_a_person(parts.uri.path(), &parts.headers) {
        let message = "this server needs an API key that has not expired or been revoked, as `Authorization: Bearer KEY`";
        return Err(
            Refusal::new(StatusCode::UNAUTHORIZED, message).with(WWW_AUTHENTICATE, "Bearer")
        );
    }
    let form = Query::parse(&limits::read(body).await?);
    if form.get("org").is_some() {
        return by_password(&app, team, &parts.headers, &parts.uri, form).await;
    }
    let lost = form.pairs().next().map(|_| "nothing was stored, as your session has ended; sign in, and go back to send it once more");
    Ok(form_page(&team, lost, &Query::default()))
}

pub(super) async fn sign_out(
    Extension(Admitted { visitor, .. }): Extension<Admitted>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    blocking(move || visitor.map_or(Ok(()), |it| it.sign_out())).await?;
    Ok(with_cookie(
        &headers,
        &format!("{SESSION}=; Max-Age=0"),
        Redirect::to("/"),
    ))
}

pub(super) async fn start_sign_in(app: Shared, request: Request) -> Result<Response, Refusal> {
    let (team, (parts, body)) = (team_of(&app)?, request.into_parts());
    let form = Query::parse(&limits::read(body).await?);
    let (own, org) = (team.clone(), form.get("org").unwrap_or_default().to_owned());
    match blocking(move || {
        own.provider
            .as_ref()
            .ok_or(Failure::NoSuch("identity provider"))?
            .start(&org)
    })
    .await
    {
        // The policy lets a form lead nowhere but here, so this page goes on by itself.
        Ok((address, proof)) => Ok(with_cookie(
            &parts.headers,
            &format!("{SIGN_IN}={proof}; Max-Age={SIGN_IN_SECONDS}"),
            Html(callweave_pages::onwards(&address)),
        )),
        Err(failure) => signed_in(&team, Err(failure), &parts.headers, &parts.uri, &form),
    }
}

pub(super) async fn finish_sign_in(
    app: Shared,
    headers: HeaderMap,
    uri: Uri,
) -> Result<Response, Refusal> {
    let (team, query) = (team_of(&app)?, query_of(&uri));
    let (own, proof) = (
        team.clone(),
        cookie(&headers, SIGN_IN).unwrap_or_default().to_owned(),
    );
    let session = blocking(move || {
        own.finish_sign_in(
            &proof,
            query.get("state").unwrap_or_default(),
            query.get("code").unwrap_or_default(),
        )
    })
    .await;
    let response = signed_in(&team, session, &headers, &uri, &Query::default())?;
    Ok(with_cookie(
        &headers,
        &format!("{SIGN_IN}=; Max-Age=0"),
        response,
    ))
}

pub(super) async fn webhook(
    app: Shared,
    Path(repo): Path<i64>,
    request: Request,
) -> Result<Response, Refusal> {
    let (team, (parts, body)) = (team_of(&app)?, request.into_parts());
    let body = limits::read(body).await?;
    match blocking(move || team.take_webhook(repo, |it| text(&parts.headers, it), &body)).await? {
        true => Ok((StatusCode::ACCEPTED, api::json("{}\n".to_owned())).into_response()),
        false => Err(Refusal::new(
            StatusCode::UNAUTHORIZED,
            "the signature does not match this path's secret",
        )),
    }
}

pub(super) async fn metrics(app: Shared, headers: HeaderMap) -> Result<Response, Refusal> {
    if !app.token.as_ref().is_some_and(|it| it.is_in(&headers)) {
        return Err(Refusal::new(
            StatusCode::UNAUTHORIZED,
            "metrics need the token that the server has in CALLWEAVE_TOKEN",
        )
        .with(WWW_AUTHENTICATE, "Bearer"));
    }
    let team = team_of(&app)?;
    let text = blocking(move || Ok(team.metrics())).await?;
    Ok((
        [(
            CONTENT_TYPE,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )],
        text,
    )
        .into_response())
}

pub(super) async fn observe(app: Shared, request: Request, next: Next) -> Response {
    let Some(team) = &app.team else {
        return next.run(request).await;
    };
    let mut route = request
        .extensions()
        .get::<MatchedPath>()
        .map_or("other", MatchedPath::as_str)
        .to_owned();
    if let Some(entry) = api::entries().find(|it| {
        request
            .uri()
            .path()
            .ends_with(&format!("/{}", api::path_of(it.name)))
    }) {
        route = route.replace("{*operation}", &api::path_of(entry.name));
    }
    let (began, parent) = (
        Instant::now(),
        text(request.headers(), "traceparent").map(str::to_owned),
    );
    let response = next.run(request).await;
    team.telemetry.request(
        &route,
        response.status().as_u16(),
        began.elapsed(),
        parent.as_deref(),
    );
    response
}
