//! The API's description, derived from the catalogue.

use axum::response::Response;
use callweave_operations::Entry;
use serde_json::{Map, Value, json};

use super::{Shared, api};

const REFUSALS: [(&str, &str); 13] = [
    (
        "400",
        "An argument is missing, unknown or of the wrong type",
    ),
    ("401", "The server has a token, and the request lacks it"),
    (
        "403",
        "The request came by another name, or from a page of another origin",
    ),
    (
        "404",
        "There is no such repository, or nothing matches a target",
    ),
    ("405", "The method does not suit the operation"),
    ("408", "The body came too slowly"),
    ("409", "A setting is wrong"),
    ("413", "The body is too large"),
    (
        "422",
        "The project has nothing to answer this with, such as no git history",
    ),
    ("429", "There are too many requests"),
    ("500", "The index or the notes cannot be used"),
    ("502", "A service that the settings name has failed"),
    ("503", "The answer took too long"),
];

fn content(schema: Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}

fn responses(description: &str, schema: Value) -> Value {
    let mut all = json!({ "200": { "description": description, "content": content(schema) } });
    for (status, _) in REFUSALS {
        all[status] = json!({ "$ref": format!("#/components/responses/{status}") });
    }
    all
}

fn path_item(entry: &Entry, example: &str) -> Value {
    let mut description = entry.describe();
    let mut schema = Value::from(std::mem::take(&mut description.schema));
    schema["additionalProperties"] = false.into();
    schema["properties"]["max_tokens"] = json!({
        "type": "integer",
        "minimum": 0,
        "description": "Cut every list until the answer has at most this many tokens of 4 bytes, and set `truncated`",
    });
    let id = entry.name.replace([' ', '-'], "_");
    let common = json!({
        "summary": description.summary.lines().next(),
        "description": description.summary,
        "tags": [entry.toolset.map_or("other".to_owned(), |it| format!("{it:?}").to_lowercase())],
        "responses": responses(&format!("What `callweave {} --json` prints", entry.name), json!({ "type": "object" })),
    });
    let repository = json!({ "name": "repo", "in": "path", "required": true, "schema": { "type": "string" }, "example": example });
    let mut item = json!({ "parameters": [repository] });
    if api::is_safe(entry) {
        let is_required = |name: &str| {
            schema["required"]
                .as_array()
                .is_some_and(|it| it.contains(&name.into()))
        };
        let properties = schema["properties"].as_object().into_iter().flatten();
        let parameters = properties.map(|(name, it)| json!({ "name": name, "in": "query", "required": is_required(name), "schema": it }));
        item["get"] = common.clone();
        item["get"]["operationId"] = format!("get_{id}").into();
        item["get"]["parameters"] = parameters.collect();
    }
    item["post"] = common;
    item["post"]["operationId"] = id.into();
    item["post"]["requestBody"] =
        json!({ "required": schema.get("required").is_some(), "content": content(schema) });
    item
}

fn plain(id: &str, summary: &str, schema: Value) -> Value {
    json!({ "get": { "operationId": id, "summary": summary, "responses": responses(summary, schema) } })
}

pub(super) async fn document(app: Shared) -> Response {
    let example = app.site.repositories.first().map_or("repo", |it| &it.name);
    let repository = json!({
        "type": "object",
        "required": ["name", "ready"],
        "properties": {
            "name": { "type": "string" },
            "root": { "type": "string" },
            "ready": { "type": "boolean", "description": "False during the first indexing, for which operations wait" },
        },
    });
    let repositories = json!({ "type": "object", "required": ["repos"], "properties": { "repos": { "type": "array", "items": repository } } });
    let mut paths = Map::new();
    paths.insert(
        "/healthz".into(),
        plain(
            "health",
            "Whether the server is up",
            json!({ "type": "object" }),
        ),
    );
    paths["/healthz"]["get"]["security"] = json!([]);
    paths.insert(
        "/api/v1/repos".into(),
        plain("repos", "The repositories that are served", repositories),
    );
    paths.extend(api::entries().map(|it| {
        (
            format!("/api/v1/repos/{{repo}}/{}", api::path_of(it)),
            path_item(it, example),
        )
    }));
    let refusal = json!({
        "type": "object",
        "required": ["error"],
        "properties": {
            "error": { "type": "string" },
            "nearest": { "type": "array", "items": { "type": "string" }, "description": "Targets that do exist" },
        },
    });
    let refusals = REFUSALS.map(|(status, description)| {
        (status.to_owned(), json!({ "description": description, "content": content(json!({ "$ref": "#/components/schemas/Refusal" })) }))
    });
    let document = json!({
        "openapi": "3.1.0",
        "info": { "title": "Callweave", "version": env!("CARGO_PKG_VERSION") },
        "security": if app.token.is_some() { json!([{ "token": [] }]) } else { json!([]) },
        "paths": paths,
        "components": {
            "schemas": { "Refusal": refusal },
            "responses": Map::from_iter(refusals),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    });
    api::json(format!("{document}\n"))
}
