//! What every report takes on the command line: a path filter and a gate.

use callweave_health::Level;
use callweave_index::Graph;
use callweave_search::Filter;
use clap::{Args, ValueEnum};

use crate::Failure;
use crate::operations::check_query;
use crate::session::Session;

// A report holds this as `#[command(flatten)] #[serde(skip)]`, beside its own positional `path`.
#[derive(Args, Default)]
pub(super) struct Flags {
    /// The same as PATH
    #[arg(long = "path", value_name = "PATH", conflicts_with = "path")]
    path_by_flag: Option<String>,
    /// Exit with 1 if a finding has this level, or a higher one
    #[arg(long, value_name = "LEVEL")]
    fail_on: Option<Gate>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Gate {
    Any,
    Low,
    Medium,
    High,
}

impl Flags {
    /// A path that covers no file is refused, so that a slip cannot pass a gate.
    pub fn filter(&self, session: &Session<'_>, path: Option<&str>) -> Result<Filter, Failure> {
        Ok(Filter::default().within(&self.scope(session, path)?)?)
    }

    /// That filter's pattern; empty for the whole project.
    pub fn scope(&self, session: &Session<'_>, path: Option<&str>) -> Result<String, Failure> {
        let Some(given) = path.or(self.path_by_flag.as_deref()) else {
            return Ok(String::new());
        };
        check_query("path", given)?;
        let graph: &Graph = session.graph()?;
        let files = graph.files();
        let real = session.project.path_from_root(given).ok();
        let real = real.filter(|it| files.find(it).is_some() || !files.below(it).is_empty());
        let scope = real.map_or(given.into(), |it| format!("/{it}"));
        let filter = Filter::default().within(&scope)?;
        if !files.ids().is_empty() && !files.iter().any(|it| filter.admits_path(&it.1.path)) {
            return Err(Failure::NoTarget {
                target: given.to_owned(),
                nearest: Vec::new(),
                advice: ": give an indexed file or folder, or a glob".to_owned(),
            });
        }
        Ok(scope)
    }

    pub fn is_tripped(&self, levels: impl IntoIterator<Item = Level>) -> bool {
        let least = self.fail_on.map(|gate| match gate {
            Gate::Any | Gate::Low => Level::Low,
            Gate::Medium => Level::Medium,
            Gate::High => Level::High,
        });
        least.is_some_and(|least| levels.into_iter().any(|it| it >= least))
    }
}

/// `1 high, 0 medium, 4 low`.
pub(super) fn tally(levels: impl Iterator<Item = Level> + Clone) -> String {
    let of = |level: Level| {
        format!(
            "{} {}",
            levels.clone().filter(|&it| it == level).count(),
            level.name()
        )
    };
    [Level::High, Level::Medium, Level::Low].map(of).join(", ")
}
