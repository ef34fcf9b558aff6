//! The team server: accounts, repositories and their jobs, on PostgreSQL and an object store.
//!
//! Internal to Callweave, with no stable interface. It is synchronous, and holds no analysis. A process keeps nothing
//! but caches, so there can be any number. Every way to a repository or a command leads through `caller.rs`.

#[macro_use]
mod db;

mod address;
mod admin;
mod asking;
mod boards;
mod caller;
mod commands;
mod folders;
mod forges;
mod journal;
mod notes;
mod oidc;
mod remote;
mod shelf;
mod sign_in;
mod store;
mod sync;
mod table;
mod telemetry;
mod vault;
mod visitor;
mod webhook;

use std::path::PathBuf;
use std::sync::Arc;

use callweave_operations::Failure;
use clap::Args;
use etcetera::BaseStrategy;

pub use self::admin::Admin;
pub use self::commands::{COMMANDS, Entry, Scope};
pub use self::oidc::Provider;
pub use self::remote::Remote;
pub use self::sign_in::SESSION_SECONDS;
pub use self::sync::Workers;
pub use self::table::text_of;
pub use self::telemetry::Telemetry;
pub use self::visitor::Visitor;

#[derive(Args)]
#[command(next_help_heading = "Team server")]
pub struct Options {
    /// Serve the repositories and accounts of this PostgreSQL database
    #[arg(
        long,
        value_name = "URL",
        env = "CALLWEAVE_DATABASE",
        hide_env_values = true
    )]
    pub database: Option<String>,
    /// Where snapshots are kept: a folder, or s3://BUCKET[/PREFIX] [default: a folder among your data]
    #[arg(long, value_name = "PLACE", env = "CALLWEAVE_STORE")]
    store: Option<String>,
    /// How many repositories this process syncs at once
    #[arg(long, value_name = "N", default_value_t = 1, requires = "database")]
    pub workers: u8,
    /// Only sync: answer nothing but /healthz and /metrics
    #[arg(long, requires = "database")]
    pub only_work: bool,
    /// How long after a worker's last sign of life its job goes to another
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(2..=3_600), requires = "database")]
    pub lease: u32,
}

pub struct Team {
    db: db::Db,
    store: store::Store,
    /// For snapshots and clones, which can be fetched again.
    cache: PathBuf,
    shelf: shelf::Shelf,
    journal: journal::Journal,
    pub provider: Option<Provider>,
    pub telemetry: Telemetry,
}

impl Team {
    /// Brings the database's format up to date. `None` if no database is given.
    pub fn open(options: &Options) -> Result<Option<Arc<Self>>, Failure> {
        options
            .database
            .as_deref()
            .map(|it| Self::at(it, options.store.as_deref()))
            .transpose()
    }

    fn at(database: &str, store: Option<&str>) -> Result<Arc<Self>, Failure> {
        let folders = etcetera::choose_base_strategy()
            .map_err(|it| Failure::Usage(format!("there is no folder for the cache: {it}")))?;
        let (provider, telemetry) = (Provider::from_environment()?, Telemetry::new()?);
        let store = store::Store::at(store, folders.data_dir().join("callweave/snapshots"))?;
        let db = db::Db::open(database)?;
        let cache = folders
            .cache_dir()
            .join("callweave/team")
            .join(db.identity()?);
        Ok(Arc::new(Self {
            journal: journal::Journal::start(db.clone()),
            db,
            store,
            cache,
            shelf: shelf::Shelf::default(),
            provider,
            telemetry,
        }))
    }

    /// A project with no files, for the settings of whoever runs the server.
    fn settings(&self) -> Result<callweave_operations::Project, Failure> {
        callweave_operations::Project::at(callweave_index::Root::exactly(self.cache.clone()))
    }

    /// Writes out the calls and the traces that are still in memory.
    pub fn close(&self) {
        self.journal.flush();
        self.telemetry.flush();
    }
}

/// For whoever runs the server. A message never holds a token.
fn log(message: impl std::fmt::Display) {
    use std::io::Write;
    writeln!(std::io::stderr(), "callweave: {message}").ok();
}
