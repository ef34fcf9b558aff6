//! MCP over Streamable HTTP. There are no sessions, so a client outlives a restart and the server keeps nothing of it.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::Response;
use callweave_operations::Toolset;
use callweave_pages::Query;
use clap::ValueEnum;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::refusal::Refusal;
use super::{Shared, limits};
use crate::mcp::Server;
use crate::projects::Projects;

fn toolset(name: &str) -> Result<Toolset, Refusal> {
    Toolset::from_str(name, false).map_err(|_| {
        let known = Toolset::value_variants()
            .iter()
            .filter_map(|it| Some(it.to_possible_value()?.get_name().to_owned()));
        let message = format!(
            "there is no toolset `{}`; there are {}",
            name.escape_debug(),
            Vec::from_iter(known).join(", ")
        );
        Refusal::new(StatusCode::BAD_REQUEST, message)
    })
}

pub(super) async fn answer(app: Shared, request: Request) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    let query = Query::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let names = query
        .all("toolsets")
        .flat_map(|it| it.split(','))
        .map(str::trim)
        .filter(|it| !it.is_empty());
    let toolsets = names.map(toolset).collect::<Result<Vec<_>, _>>()?;
    let missing = || {
        Refusal::new(
            StatusCode::NOT_FOUND,
            "there is no such repository; /api/v1/repos lists them",
        )
    };
    let usual = query
        .get("repo")
        .map(|it| app.site.named(it).cloned().ok_or_else(missing))
        .transpose()?;
    let request = Request::from_parts(parts, Body::from(limits::read(body).await?));
    let server = move || {
        Ok(Server {
            toolsets: toolsets.clone(),
            projects: Projects::Among {
                site: app.site.clone(),
                usual: usual.clone(),
            },
            turns: app.turns.clone(),
            embedding: app.embedding.clone(),
        })
    };
    // The host, the origin and the size have been checked, as for every request.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let config = config
        .disable_allowed_hosts()
        .with_max_request_body_bytes(usize::MAX);
    let service =
        StreamableHttpService::new(server, Arc::new(NeverSessionManager::default()), config);
    Ok(service.handle(request).await.map(Body::new))
}
