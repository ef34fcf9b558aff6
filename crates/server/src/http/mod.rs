//! `callweave serve`: the API, MCP and the dashboard on one port.

mod api;
mod guard;
mod limits;
mod listener;
mod mcp;
mod openapi;
mod pages;
mod refusal;

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::{any, get};
use callweave_index::Root;
use callweave_pages::{Repository, Site};
use clap::Args;
use serde_json::json;
use tokio::sync::Semaphore;

use self::guard::Token;
use self::limits::Limits;
use self::refusal::Refusal;
use crate::STACK_BYTES;
use crate::embedding::Embedding;
use crate::turns::Turns;

const USUAL_PORT: u16 = 7313;
/// So that a second server, for another project, needs no flag.
const SPARE_PORTS: u16 = 20;
/// Each holds a graph for a moment, or waits for an answer that is being worked out.
const PAGES_AT_ONCE: usize = 6;

/// Serve the dashboard, the HTTP API and MCP
///
/// Any address but loopback needs a token in CALLWEAVE_TOKEN, which every request must then carry.
#[derive(Args)]
pub struct Serve {
    /// The projects to serve [default: the current one]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where to listen; port 0 takes any that is free [default: 127.0.0.1:7313, or the next free port]
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = address)]
    bind: Option<SocketAddr>,
    /// Requests a second from one address [default: 100, and no limit for this machine]
    #[arg(long, value_name = "N")]
    rate_limit: Option<NonZeroU32>,
    /// How long a request may take
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    timeout: NonZeroU32,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let is_local = text.starts_with("localhost:");
    let named = is_local
        .then(|| text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6))
        .flatten();
    named
        .or(text.parse().ok())
        .ok_or("give an IP address and a port, such as 127.0.0.1:7313 or [::1]:7313".to_owned())
}

/// What every request shares.
struct App {
    site: Site,
    token: Option<Token>,
    limits: Limits,
    /// For the API and MCP.
    turns: Arc<Turns>,
    page_turns: Arc<Semaphore>,
    embedding: Embedding,
}

type Shared = axum::extract::State<Arc<App>>;

impl Serve {
    /// Serves until it is interrupted. `announce` is given the address once requests can be sent to it.
    pub fn run(self, folder: Option<&Path>, announce: impl FnOnce(&str, &Site)) -> io::Result<()> {
        let roots = match &self.folders[..] {
            [] => folder
                .map_or_else(Root::implied, Root::named)
                .map(|it| vec![it]),
            folders => folders
                .iter()
                .map(|it| Root::named(&folder.map_or(it.clone(), |start| start.join(it))))
                .collect(),
        };
        let site = Site {
            repositories: Repository::all(roots.map_err(io::Error::other)?),
        };
        let secret = guard::secret()?;
        if let Some(address) = self
            .bind
            .filter(|it| !it.ip().to_canonical().is_loopback() && secret.is_none())
        {
            return Err(io::Error::other(format!(
                "{address} can be reached from other machines, so it needs a token: set {}, as to the output of `openssl rand -hex 24`",
                guard::VARIABLE
            )));
        }
        let socket = self.listen()?;
        let address = socket.local_addr()?;
        let app = Arc::new(App {
            site: site.clone(),
            token: secret
                .map(|it| Token::new(&it, address.port()))
                .transpose()?,
            limits: Limits::new(
                self.rate_limit,
                Duration::from_secs(self.timeout.get().into()),
            ),
            turns: Arc::default(),
            page_turns: Semaphore::new(PAGES_AT_ONCE).into(),
            embedding: Embedding::default(),
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .thread_stack_size(STACK_BYTES)
            .build()?;
        let served = runtime.block_on(listener::serve(socket, router(app), || {
            announce(&format!("http://{address}"), &site);
            tokio::task::spawn_blocking(move || site.prepare());
        }));
        // An index that is half built is dropped whole, so there is nothing to wait for.
        runtime.shutdown_background();
        served
    }

    fn listen(&self) -> io::Result<TcpListener> {
        let usual = (USUAL_PORT..=USUAL_PORT + SPARE_PORTS)
            .map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
        let addresses = self.bind.map_or_else(|| usual.collect(), |it| vec![it]);
        TcpListener::bind(&addresses[..]).map_err(|cause| {
            io::Error::other(format!(
                "cannot listen on {}: {cause}; choose another with --bind",
                addresses[0]
            ))
        })
    }
}

/// A request meets the layers from the last to the first.
fn router(app: Arc<App>) -> Router {
    let nothing = || async {
        Refusal::new(
            StatusCode::NOT_FOUND,
            "there is no such route; /api/v1/openapi.json lists them",
        )
    };
    Router::new()
        .route("/api/v1/openapi.json", get(openapi::document))
        .route("/api/v1/repos", get(api::repositories))
        .route("/api/v1/repos/{repo}/{*operation}", any(api::answer))
        .route("/api/{*rest}", any(nothing))
        .route("/mcp", any(mcp::answer))
        .route("/", get(pages::home))
        .route("/r/{repo}", get(pages::repository))
        .route("/r/{repo}/", get(pages::repository))
        .route("/r/{repo}/{page}", get(pages::page).post(pages::page))
        .fallback(pages::nothing)
        .layer(from_fn_with_state(app.clone(), guard::require_token))
        .route(
            "/healthz",
            get(|| async { api::json(json!({ "status": "ok" }).to_string()) }),
        )
        .route("/assets/{name}", get(pages::asset))
        .route("/favicon.ico", get(|| async { StatusCode::NO_CONTENT }))
        .layer(from_fn_with_state(app.clone(), guard::check_provenance))
        .layer(from_fn_with_state(app.clone(), limits::enforce))
        .layer(from_fn(refusal::word))
        .layer(from_fn(guard::add_policy))
        .with_state(app)
}
