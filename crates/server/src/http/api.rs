//! The catalogue, and the team's commands, as JSON.

use axum::Extension;
use axum::extract::{Path, Request};
use axum::http::header::{ALLOW, CONTENT_TYPE};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use callweave_operations::{
    Access, Audience, CATALOGUE, Description, Entry, Failure, Format, Toolset,
};
use callweave_pages::Query;
use callweave_team::{COMMANDS, Scope};
use serde_json::{Map, Value, json};

use super::refusal::Refusal;
use super::{Admitted, Shared, limits};
use crate::calls::{Asked, blocking};
use crate::tools::Invocation;

/// The author of what is stored through it.
const AUTHOR: &str = "an API client";

pub(super) fn entries() -> impl Iterator<Item = &'static Entry> {
    CATALOGUE.iter().filter(|it| !it.is_local)
}

pub(super) fn commands() -> impl Iterator<Item = &'static callweave_team::Entry> {
    COMMANDS.iter().filter(|it| it.scope != Scope::Operator)
}

pub(super) fn path_of(name: &str) -> String {
    name.replace(' ', "/")
}

/// Whether it may be asked for with `GET`, which must neither store nor cost anything.
pub(super) fn is_safe(entry: &Entry) -> bool {
    entry.access == Access::Reads && entry.toolset != Some(Toolset::Ask)
}

pub(super) fn is_safe_command(entry: &callweave_team::Entry) -> bool {
    !entry.writes && entry.name != "uses"
}

pub(super) fn json(text: String) -> Response {
    ([(CONTENT_TYPE, "application/json")], text).into_response()
}

pub(super) async fn repositories(
    Extension(Admitted { site, .. }): Extension<Admitted>,
) -> Result<Response, Refusal> {
    let all = blocking(move || site.host.listed())
        .await?
        .into_iter()
        .map(|it| {
            let own = [
                ("name".to_owned(), it.name.into()),
                ("ready".to_owned(), it.is_ready.into()),
            ];
            Map::from_iter(own.into_iter().chain(it.details))
        });
    Ok(json(format!(
        "{}\n",
        json!({ "repos": Vec::from_iter(all) })
    )))
}

fn no_such_operation() -> Refusal {
    Refusal::new(
        StatusCode::NOT_FOUND,
        "there is no such operation; /api/v1/openapi.json lists them",
    )
}

async fn arguments_of(
    request: Request,
    is_safe: bool,
    describe: impl FnOnce() -> Description,
) -> Result<Map<String, Value>, Refusal> {
    let (parts, body) = request.into_parts();
    let query = Query::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let arguments = match parts.method {
        Method::GET | Method::HEAD if is_safe => query.arguments(&describe().schema),
        Method::POST if query.pairs().next().is_some() => Err(Failure::Usage(
            "a POST has its arguments in the body".to_owned(),
        )),
        Method::POST => match limits::read(body).await? {
            body if body.trim_ascii().is_empty() => Ok(Map::new()),
            body => serde_json::from_str(&callweave_facts::decode(&body))
                .map_err(|it| Failure::Usage(format!("the body must be one JSON object: {it}"))),
        },
        _ => {
            let allowed = if is_safe { "GET, HEAD, POST" } else { "POST" };
            return Err(Refusal::new(
                StatusCode::METHOD_NOT_ALLOWED,
                format!("this operation takes {allowed}"),
            )
            .with(ALLOW, allowed));
        }
    };
    Ok(arguments?)
}

pub(super) async fn answer(
    app: Shared,
    Extension(Admitted { site, .. }): Extension<Admitted>,
    Path((repository, operation)): Path<(String, String)>,
    request: Request,
) -> Result<Response, Refusal> {
    let entry = entries()
        .find(|it| path_of(it.name) == operation)
        .ok_or_else(no_such_operation)?;
    let arguments = arguments_of(request, is_safe(entry), || entry.describe()).await?;
    if let Some(name) = ["root", "json"]
        .into_iter()
        .find(|&it| arguments.contains_key(it))
    {
        return Err(Failure::Usage(format!(
            "`{name}` is no argument here: the path names the repository, and answers are JSON"
        ))
        .into());
    }
    let Invocation {
        request, format, ..
    } = Invocation::parse(entry, arguments.clone())?;
    let format = Format {
        json: true,
        audience: Audience::Tool,
        ..format
    };
    let asked = Asked {
        operation: entry.name,
        repository,
        arguments: arguments.into(),
        request,
        format,
        agent: AUTHOR.to_owned(),
    };
    let reply = app.calls.answer(&site, asked).await?;
    let is_other_format =
        reply.is_data && serde_json::from_str::<Map<String, Value>>(&reply.text).is_err();
    Ok(json(if is_other_format {
        format!("{}\n", json!({ "text": reply.text }))
    } else {
        reply.text
    }))
}

pub(super) async fn command(
    Extension(Admitted { visitor, .. }): Extension<Admitted>,
    Path(words): Path<String>,
    request: Request,
) -> Result<Response, Refusal> {
    let (visitor, entry) = visitor
        .zip(commands().find(|it| path_of(it.name) == words))
        .ok_or_else(no_such_operation)?;
    let arguments = arguments_of(request, is_safe_command(entry), || entry.describe()).await?;
    Ok(json(format!(
        "{}\n",
        blocking(move || visitor.run(entry, arguments)).await?
    )))
}
