//! The catalogue as JSON.

use axum::extract::{Path, Request};
use axum::http::header::{ALLOW, CONTENT_TYPE};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use callweave_operations::{Access, Audience, CATALOGUE, Entry, Failure, Format, Toolset};
use callweave_pages::Query;
use serde_json::{Map, Value, json};

use super::refusal::Refusal;
use super::{Shared, limits};
use crate::tools::Invocation;

/// The author of what is stored through it.
const AUTHOR: &str = "an API client";

pub(super) fn entries() -> impl Iterator<Item = &'static Entry> {
    CATALOGUE.iter().filter(|it| !it.is_local)
}

/// Below a repository.
pub(super) fn path_of(entry: &Entry) -> String {
    entry.name.replace(' ', "/")
}

/// Whether it may be asked for with `GET`, which must neither store nor cost anything.
pub(super) fn is_safe(entry: &Entry) -> bool {
    entry.access == Access::Reads && entry.toolset != Some(Toolset::Ask)
}

pub(super) fn json(text: String) -> Response {
    ([(CONTENT_TYPE, "application/json")], text).into_response()
}

pub(super) async fn repositories(app: Shared) -> Response {
    let all = app.site.repositories.iter().map(|it| json!({ "name": it.name, "root": it.root.path().to_string_lossy(), "ready": it.is_ready() }));
    json(format!("{}\n", json!({ "repos": Vec::from_iter(all) })))
}

/// Text that is not of its argument's type stays text, for the operation to refuse by name.
fn of_query(entry: &Entry, query: &Query) -> Result<Map<String, Value>, Failure> {
    let (schema, mut arguments) = (entry.describe().schema, Map::new());
    for (name, text) in query.pairs() {
        let kind = if name == "max_tokens" {
            Some("integer")
        } else {
            schema["properties"][name]["type"].as_str()
        };
        let value = match kind {
            Some("boolean") if text.is_empty() => Value::Bool(true),
            Some("boolean" | "integer" | "number") => text.parse().unwrap_or_else(|_| text.into()),
            _ => text.into(),
        };
        match arguments.get_mut(name) {
            Some(Value::Array(values)) if kind == Some("array") => values.push(value),
            Some(_) => {
                return Err(Failure::Usage(format!(
                    "`{}` is given twice",
                    name.escape_debug()
                )));
            }
            None => drop(arguments.insert(
                name.to_owned(),
                if kind == Some("array") {
                    json!([value])
                } else {
                    value
                },
            )),
        }
    }
    Ok(arguments)
}

fn of_body(body: &[u8]) -> Result<Map<String, Value>, Failure> {
    match body.trim_ascii() {
        [] => Ok(Map::new()),
        _ => serde_json::from_str(&callweave_facts::decode(body))
            .map_err(|it| Failure::Usage(format!("the body must be one JSON object: {it}"))),
    }
}

pub(super) async fn answer(
    app: Shared,
    Path((name, operation)): Path<(String, String)>,
    request: Request,
) -> Result<Response, Refusal> {
    let missing = |what: &str, list: &str| {
        Refusal::new(
            StatusCode::NOT_FOUND,
            format!("there is no such {what}; /api/v1/{list} lists them"),
        )
    };
    let repository = app
        .site
        .named(&name)
        .ok_or_else(|| missing("repository", "repos"))?
        .clone();
    let entry = entries()
        .find(|it| path_of(it) == operation)
        .ok_or_else(|| missing("operation", "openapi.json"))?;
    let (parts, body) = request.into_parts();
    let query = Query::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let mut arguments = match parts.method {
        Method::GET | Method::HEAD if is_safe(entry) => of_query(entry, &query)?,
        Method::POST if query.pairs().next().is_some() => Err(Failure::Usage(
            "a POST has its arguments in the body".to_owned(),
        ))?,
        Method::POST => of_body(&limits::read(body).await?)?,
        _ => {
            let allowed = if is_safe(entry) {
                "GET, HEAD, POST"
            } else {
                "POST"
            };
            return Err(Refusal::new(
                StatusCode::METHOD_NOT_ALLOWED,
                format!("`{}` takes {allowed}", entry.name),
            )
            .with(ALLOW, allowed));
        }
    };
    if let Some(name) = ["root", "json"]
        .into_iter()
        .find(|it| arguments.remove(*it).is_some())
    {
        Err(Failure::Usage(format!(
            "`{name}` is no argument here: the path names the repository, and answers are JSON"
        )))?;
    }
    let Invocation {
        request, format, ..
    } = Invocation::parse(entry, arguments)?;
    let format = Format {
        json: true,
        audience: Audience::Tool,
        ..format
    };
    let (turn, embedding) = (
        app.turns.take(&repository.root).await,
        app.embedding.clone(),
    );
    let reply = tokio::task::spawn_blocking(move || {
        let project = repository.project()?.asked_by(AUTHOR.to_owned());
        let reply = request.answer(&project, format, &*repository.tracker);
        embedding.resume(project);
        drop(turn);
        reply
    });
    let reply = reply.await??;
    let is_other_format =
        reply.is_data && serde_json::from_str::<Map<String, Value>>(&reply.text).is_err();
    Ok(json(if is_other_format {
        format!("{}\n", json!({ "text": reply.text }))
    } else {
        reply.text
    }))
}
