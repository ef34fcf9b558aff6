//! `callweave serve`: the API, MCP and the dashboard on one port.

mod api;
mod guard;
mod limits;
mod listener;
mod mcp;
mod openapi;
mod pages;
mod refusal;
mod team;

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::{any, get, post};
use callweave_index::Root;
use callweave_pages::{Folders, Host, Site};
use callweave_team::{Team, Visitor, Workers};
use clap::Args;
use serde_json::json;
use tokio::sync::Semaphore;

use self::guard::Token;
use self::limits::Limits;
use self::refusal::Refusal;
use crate::STACK_BYTES;
use crate::calls::Calls;

const USUAL_PORT: u16 = 7313;
/// So that a second server, for another project, needs no flag.
const SPARE_PORTS: u16 = 20;
/// Each holds a graph for a moment, or waits for an answer that is being worked out.
const PAGES_AT_ONCE: usize = 6;
const SIGN_INS_AT_ONCE: usize = 2;
/// Each may hold a graph. More would only wait for the cores or the database.
const MOST_THREADS: usize = 64;

/// Serve the dashboard, the HTTP API and MCP
///
/// Any address but loopback needs a token in CALLWEAVE_TOKEN, which every request must then carry, or a team's database.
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
    #[command(flatten)]
    team: callweave_team::Options,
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
    /// There are none on a team server.
    folders: Arc<Folders>,
    team: Option<Arc<Team>>,
    /// On a team server, it guards the metrics alone.
    token: Option<Token>,
    limits: Limits,
    calls: Calls,
    page_turns: Arc<Semaphore>,
    sign_in_turns: Arc<Semaphore>,
}

impl App {
    fn is_guarded(&self) -> bool {
        self.token.is_some() || self.team.is_some()
    }
}

type Shared = axum::extract::State<Arc<App>>;

/// What a request may see. A route that needs it cannot be reached without it.
#[derive(Clone)]
struct Admitted {
    site: Site,
    visitor: Option<Visitor>,
}

impl Serve {
    fn roots(&self, folder: Option<&Path>) -> io::Result<Vec<Root>> {
        let roots = match (&self.folders[..], &self.team.database) {
            ([], Some(_)) => Ok(Vec::new()),
            (_, Some(_)) => {
                return Err(io::Error::other(
                    "a team server serves no folders; add repositories with `callweave admin repo add`",
                ));
            }
            ([], None) => folder
                .map_or_else(Root::implied, Root::named)
                .map(|it| vec![it]),
            (folders, None) => folders
                .iter()
                .map(|it| Root::named(&folder.map_or(it.clone(), |start| start.join(it))))
                .collect(),
        };
        roots.map_err(io::Error::other)
    }

    /// Serves until it is interrupted. `announce` is given the address and the folders' names once requests can be sent.
    pub fn run(
        self,
        folder: Option<&Path>,
        announce: impl FnOnce(&str, Vec<String>),
    ) -> io::Result<()> {
        let (folders, secret) = (
            Arc::new(Folders::new(self.roots(folder)?)),
            guard::secret()?,
        );
        let is_open = secret.is_none() && self.team.database.is_none();
        if let Some(address) = self
            .bind
            .filter(|it| is_open && !it.ip().to_canonical().is_loopback())
        {
            return Err(io::Error::other(format!(
                "{address} can be reached from other machines, so it needs a token: set {}, as to the output of `openssl rand -hex 24`",
                guard::VARIABLE
            )));
        }
        let team = Team::open(&self.team).map_err(|it| io::Error::other(it.message()))?;
        let socket = self.listen()?;
        let address = socket.local_addr()?;
        let app = Arc::new(App {
            folders: folders.clone(),
            team: team.clone(),
            token: secret
                .map(|it| Token::new(&it, address.port()))
                .transpose()?,
            limits: Limits::new(
                self.rate_limit,
                Duration::from_secs(self.timeout.get().into()),
            ),
            calls: Calls::default(),
            page_turns: Semaphore::new(PAGES_AT_ONCE).into(),
            sign_in_turns: Semaphore::new(SIGN_INS_AT_ONCE).into(),
        });
        team.iter()
            .try_for_each(|it| Workers::start(it, self.team.workers, self.team.lease))?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(MOST_THREADS)
            .thread_stack_size(STACK_BYTES)
            .build()?;
        let served = runtime.block_on(listener::serve(
            socket,
            router(app, self.team.only_work),
            || {
                announce(
                    &format!("http://{address}"),
                    folders
                        .listed()
                        .into_iter()
                        .flatten()
                        .map(|it| it.name)
                        .collect(),
                );
                tokio::task::spawn_blocking(move || folders.prepare());
            },
        ));
        // An index that is half built is dropped whole, and a sync goes to another worker, so there is nothing to wait for.
        runtime.shutdown_background();
        team.iter().for_each(|it| it.close());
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

/// The routes behind the token, or behind a key or a session.
fn guarded(app: &Arc<App>) -> Router<Arc<App>> {
    let nothing = || async {
        Refusal::new(
            StatusCode::NOT_FOUND,
            "there is no such route; /api/v1/openapi.json lists them",
        )
    };
    let routes = Router::new()
        .route("/api/v1/openapi.json", get(openapi::document))
        .route("/api/v1/repos", get(api::repositories))
        .route("/api/v1/repos/{repo}/{*operation}", any(api::answer))
        .route("/api/v1/team/{*command}", any(api::command))
        .route("/api/{*rest}", any(nothing))
        .route("/mcp", any(mcp::answer))
        .route("/", get(pages::home).post(pages::home))
        .route("/state", get(pages::state))
        .route("/r/{repo}", get(pages::repository))
        .route("/r/{repo}/", get(pages::repository))
        .route("/r/{repo}/{page}", get(pages::page).post(pages::page))
        .route("/team/{page}", get(pages::board).post(pages::board))
        .route("/sign-out", post(team::sign_out))
        .fallback(pages::nothing);
    match app.team {
        Some(_) => routes.layer(from_fn_with_state(app.clone(), team::admit)),
        None => routes.layer(from_fn_with_state(app.clone(), guard::require_token)),
    }
}

/// A request meets the layers from the last to the first.
fn router(app: Arc<App>, only_works: bool) -> Router {
    let routes = match only_works {
        true => Router::new(),
        false => guarded(&app)
            .route("/assets/{name}", get(pages::asset))
            .route("/favicon.ico", get(|| async { StatusCode::NO_CONTENT }))
            .route("/hooks/{repo}", post(team::webhook))
            .route("/oidc/start", post(team::start_sign_in))
            .route("/oidc/callback", get(team::finish_sign_in)),
    };
    routes
        .route(
            "/healthz",
            get(|| async { api::json(json!({ "status": "ok" }).to_string()) }),
        )
        .route("/metrics", get(team::metrics))
        .layer(from_fn_with_state(app.clone(), guard::check_provenance))
        .layer(from_fn_with_state(app.clone(), limits::enforce))
        .layer(from_fn(refusal::word))
        .layer(from_fn(guard::add_policy))
        .layer(from_fn_with_state(app.clone(), team::observe))
        .with_state(app)
}
