//! The API's description, derived from the catalogue.

use axum::Extension;
use axum::response::Response;
use callweave_operations::{Description, Entry};
use serde_json::{Map, Value, json};

use super::refusal::Refusal;
use super::{Admitted, Shared, api};
use crate::calls::blocking;

const REFUSALS: [(&str, &str); 13] = [
    (
        "400",
        "An argument is missing, unknown or of the wrong type",
    ),
    ("401", "The request lacks a token or a key that holds"),
    (
        "403",
        "The caller lacks the role; or the request came by another name, or from another origin",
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
    (
        "503",
        "The answer took too long, or the database or the store is away",
    ),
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

fn operation_item(entry: &Entry, example: &str) -> Value {
    let mut description = entry.describe();
    description.schema["properties"]["max_tokens"] = json!({
        "type": "integer",
        "minimum": 0,
        "description": "Cut every list until the answer has at most this many tokens of 4 bytes, and set `truncated`",
    });
    let tag = entry
        .toolset
        .map_or("other".to_owned(), |it| format!("{it:?}").to_lowercase());
    let mut item = path_item(entry.name, &tag, description, api::is_safe(entry));
    item["parameters"] = json!([{ "name": "repo", "in": "path", "required": true, "schema": { "type": "string" }, "example": example }]);
    item
}

fn command_item(entry: &callweave_team::Entry) -> Value {
    let mut description = entry.describe();
    if !entry.writes {
        description.schema["properties"]["page"] =
            json!({ "type": "integer", "minimum": 1, "description": "Which hundred of the rows" });
    }
    path_item(
        &format!("admin {}", entry.name),
        "team",
        description,
        api::is_safe_command(entry),
    )
}

fn path_item(
    command: &str,
    tag: &str,
    Description { summary, schema }: Description,
    is_safe: bool,
) -> Value {
    let (mut schema, mut item) = (Value::from(schema), json!({}));
    schema["additionalProperties"] = false.into();
    let id = command.replace([' ', '-'], "_");
    let common = json!({
        "summary": summary.lines().next(),
        "description": summary,
        "tags": [tag],
        "responses": responses(&format!("What `callweave {command} --json` prints"), json!({ "type": "object" })),
    });
    if is_safe {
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

pub(super) async fn document(
    app: Shared,
    Extension(Admitted { site, .. }): Extension<Admitted>,
) -> Result<Response, Refusal> {
    let listed = blocking(move || site.host.listed()).await?;
    let example = listed.first().map_or("repo", |it| &it.name);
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
            format!("/api/v1/repos/{{repo}}/{}", api::path_of(it.name)),
            operation_item(it, example),
        )
    }));
    let commands = api::commands().filter(|_| app.team.is_some());
    paths.extend(commands.map(|it| {
        (
            format!("/api/v1/team/{}", api::path_of(it.name)),
            command_item(it),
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
        "security": if app.is_guarded() { json!([{ "token": [] }]) } else { json!([]) },
        "paths": paths,
        "components": {
            "schemas": { "Refusal": refusal },
            "responses": Map::from_iter(refusals),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    });
    Ok(api::json(format!("{document}\n")))
}
