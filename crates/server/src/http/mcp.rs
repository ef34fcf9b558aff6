//! MCP over Streamable HTTP. There are no sessions, so a client outlives a restart and the server keeps nothing of it.

use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::Response;
use callweave_operations::Toolset;
use callweave_pages::Query;
use clap::ValueEnum;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::refusal::Refusal;
use super::{Admitted, Shared, limits};
use crate::mcp::{Projects, Server};
use crate::projects::Among;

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

pub(super) async fn answer(
    app: Shared,
    Extension(Admitted { site, visitor }): Extension<Admitted>,
    request: Request,
) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    let query = Query::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let names = query
        .all("toolsets")
        .flat_map(|it| it.split(','))
        .map(str::trim)
        .filter(|it| !it.is_empty());
    let toolsets = names.map(toolset).collect::<Result<Vec<_>, _>>()?;
    let (usual, body) = (
        query.get("repo").map(str::to_owned),
        limits::read(body).await?,
    );
    let is_handshake = serde_json::from_slice::<serde_json::Value>(&body)
        .is_ok_and(|it| it["method"] == "initialize");
    let names_conversation = is_handshake && visitor.is_some();
    let request = Request::from_parts(parts, Body::from(body));
    let server = move || {
        Ok(Server {
            toolsets: toolsets.clone(),
            projects: Projects::Among(Among {
                site: site.clone(),
                usual: usual.clone(),
                visitor: visitor.clone(),
            }),
            calls: app.calls.clone(),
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
    let mut response = service.handle(request).await.map(Body::new);
    if names_conversation {
        // The client sends it back with every call, which is all that a timeline needs. Nothing is kept of it.
        let id = HeaderValue::try_from(format!("mcp-{:012x}", fastrand::u64(..1 << 48)));
        response
            .headers_mut()
            .extend(id.map(|it| (HeaderName::from_static("mcp-session-id"), it)));
    }
    Ok(response)
}
