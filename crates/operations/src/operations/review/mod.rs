mod architecture;
mod markdown;
mod report;

use callweave_impact::Level;
use callweave_index::Patch;
use callweave_security::Severity;
use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::Deserialize;

pub(super) use self::report::Report;
use super::covers;
use crate::audited::Delta;
use crate::catalogue::Operation;
use crate::input::read_input;
use crate::session::Session;
use crate::sides::Sides;
use crate::{Failure, Project, Toolset};

/// After a change: what it broke, what to check, and the tests to run.
///
/// Reviews the uncommitted changes by default.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Review {
    /// Only these files or folders
    #[arg(value_name = "PATH")]
    #[serde(default)]
    files: Vec<String>,
    /// Review what is staged
    #[arg(long)]
    #[serde(default)]
    staged: bool,
    /// Review all since the merge base with this branch or commit
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// A unified diff, applied or not
    #[arg(long, value_name = "FILE", value_parser = read_input, conflicts_with_all = ["staged", "base"])]
    #[arg(help = "Review a unified diff, whether or not it is applied; - reads standard input")]
    diff: Option<String>,
    /// Exit with 1 if a place or a boundary is broken, or a high security finding is added; another level adds a breaking API change, a new cycle, or that risk
    #[arg(long, value_name = "LEVEL")]
    #[serde(skip)]
    fail_on: Option<Gate>,
    /// Write Markdown, as for a pull request
    #[arg(long)]
    #[serde(skip)]
    markdown: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Gate {
    #[value(alias = "broken")]
    Any,
    Api,
    Cycles,
    Low,
    Medium,
    High,
    Critical,
}

impl Gate {
    fn is_tripped(self, report: &Report) -> bool {
        let reaches = |level| !report.files.is_empty() && report.risk.level >= level;
        let least = match self {
            Self::Low => Severity::Low,
            Self::Medium => Severity::Medium,
            _ => Severity::High,
        };
        !report.broken.is_empty()
            || report.security.added.iter().any(|it| it.severity >= least)
            || !report.architecture.new_violations.is_empty()
            || match self {
                Self::Cycles => !report.architecture.new_cycles.is_empty(),
                Self::Any => false,
                Self::Api => report.changes.iter().any(|it| it.breaks_api == Some(true)),
                Self::Low => reaches(Level::Low),
                Self::Medium => reaches(Level::Medium),
                Self::High => reaches(Level::High),
                Self::Critical => reaches(Level::Critical),
            }
    }
}

/// The review of a change, with the gate that any broken place trips.
pub(super) fn gated(project: &Project, sides: &Sides, scope: String) -> Result<Report, Failure> {
    let comparison = sides.compare();
    let mut report = Report::of(
        project,
        &comparison,
        &[],
        scope,
        Delta::of(project, &comparison)?,
    );
    report.failed = Gate::Any.is_tripped(&report);
    sides.check().map(|()| report)
}

/// What `review` compares when it is given these.
pub(crate) fn sides_of(
    session: &Session<'_>,
    base: Option<String>,
    staged: bool,
) -> Result<Sides, Failure> {
    let review = Review {
        files: Vec::new(),
        staged,
        base,
        diff: None,
        fail_on: None,
        markdown: false,
    };
    Ok(review.sides(session, &[])?.0)
}

impl Review {
    /// With what the change is, in words.
    fn sides(&self, session: &Session<'_>, listed: &[String]) -> Result<(Sides, String), Failure> {
        let is_wanted = |path: &str| listed.is_empty() || listed.iter().any(|it| covers(it, path));
        if let Some(diff) = &self.diff {
            if self.staged || self.base.is_some() {
                return Err(Failure::Usage(
                    "`diff` cannot be given with `staged` or `base`".to_owned(),
                ));
            }
            return Ok((
                Sides::of_diff(session, diff, is_wanted)?,
                "the diff".to_owned(),
            ));
        }
        let Some(repository) = session.project.repository()? else {
            if listed.is_empty() || self.staged || self.base.is_some() {
                return Err(Failure::Unanswerable("this is not a git repository, so there is no earlier version to compare with; give a diff, or the files that changed".to_owned()));
            }
            return Ok((
                Sides::undoing(session, session.graph()?.clone(), Patch::new())?,
                "the files given".to_owned(),
            ));
        };
        let state = if self.staged {
            "staged changes"
        } else {
            "uncommitted changes"
        };
        let (commit, scope) = match &self.base {
            None => (repository.head(), state.to_owned()),
            Some(base) => {
                let commit = repository.merge_base(base)?;
                let scope = format!("changes since {base} ({commit:.8})");
                (Some(commit), scope)
            }
        };
        Ok((
            Sides::since(
                session,
                &repository,
                commit.as_deref(),
                self.staged,
                is_wanted,
            )?,
            scope,
        ))
    }
}

impl Operation for Review {
    const NAME: &str = "review";
    const TOOLSET: Option<Toolset> = Some(Toolset::Core);
    type Answer = Report;

    fn run(&self, session: &Session<'_>) -> Result<Report, Failure> {
        let listed = self
            .files
            .iter()
            .map(|it| session.project.path_from_root(it));
        let listed = listed.collect::<Result<Vec<_>, _>>()?;
        let (sides, scope) = self.sides(session, &listed)?;
        let comparison = sides.compare();
        let graphs = [comparison.before, comparison.after];
        let is_known = |path: &str| {
            graphs.iter().any(|it| {
                it.files().find(path).is_some()
                    || !it.files().below(path).is_empty()
                    || it.files().skips(path)
            })
        };
        if let Some(unknown) = listed
            .iter()
            .find(|it| !is_known(it) && !session.project.root.path().join(it).exists())
        {
            return Err(Failure::NoTarget {
                target: unknown.clone(),
                nearest: Vec::new(),
                advice: ": no such file is there, or was; to review a branch or a commit, give it as the base".to_owned(),
            });
        }
        // A file that is named, and does not differ, is taken to be about to change.
        let named = listed
            .iter()
            .filter_map(|it| comparison.after.files().find(it));
        let unchanged: Vec<_> = named
            .filter(|&it| comparison.changed(it).is_none())
            .collect();
        let security = Delta::of(session.project, &comparison)?;
        let mut report = Report::of(session.project, &comparison, &unchanged, scope, security);
        sides.check()?;
        report.is_markdown = self.markdown;
        report.failed = self.fail_on.is_some_and(|it| it.is_tripped(&report));
        Ok(report)
    }
}
