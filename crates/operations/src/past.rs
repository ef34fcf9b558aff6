//! Git's history and `CODEOWNERS`, as answers give them.

use std::fmt::{self, Display};

use callweave_history::{
    Author, Cache, Churn, CodeOwners, Companion, Extent, History, MOST_COMMITS, RECENT_DAYS,
};
use callweave_index::Graph;
use serde::Serialize;

use crate::Failure;
use crate::answer::{Page, count};
use crate::session::Session;

/// As many as one would ask for a review.
const MOST_AUTHORS_SHOWN: usize = 3;
/// Someone with this percentage of a file's commits is the only one who knows it, once it has had enough of them to
/// need knowing.
const SOLE_PERCENT: u32 = 90;
const LEAST_COMMITS_TO_OWN: u32 = 3;

/// A history that cannot be read costs an answer only what it would have added.
pub(crate) struct Past {
    pub history: Option<History>,
    /// Why there is none, if there should be.
    pub problem: Option<String>,
}

impl Past {
    /// Reads every commit that the cache lacks, which takes seconds the first time.
    pub fn whole(session: &Session<'_>) -> Result<Self, Failure> {
        let cache = cache(session)?;
        let root = session.project.root();
        Ok(History::read(root, &cache, session.progress).into())
    }

    /// Reads only a few, and may be partial.
    pub fn at_hand(session: &Session<'_>) -> Result<Self, Failure> {
        Ok(History::glance(session.project.root(), &cache(session)?).into())
    }
}

fn cache(session: &Session<'_>) -> Result<Cache, Failure> {
    session.graph()?;
    Ok(match &session.project.hosting {
        Some(hosting) => hosting.snapshot.history(),
        None => Cache::beside(&session.project.index),
    })
}

impl From<Result<Option<History>, callweave_history::Error>> for Past {
    fn from(read: Result<Option<History>, callweave_history::Error>) -> Self {
        Self {
            problem: read.as_ref().err().map(ToString::to_string),
            history: read.ok().flatten(),
        }
    }
}

/// Why earlier commits are not counted, although all that could be read was.
pub(crate) fn bounds(extent: &Extent) -> Option<String> {
    match extent {
        Extent { limited: true, .. } => {
            Some(format!("only the newest {MOST_COMMITS} commits are read"))
        }
        Extent { shallow: true, .. } => {
            Some("the clone is shallow, and `git fetch --unshallow` gets the rest".to_owned())
        }
        _ => None,
    }
}

/// `12 commits, 3 in the last 365 days`.
pub(crate) fn churn_phrase(churn: Churn) -> String {
    let commits = count(churn.commits as usize, "commit");
    match churn.commits {
        0 => commits,
        _ => format!("{commits}, {} in the last {RECENT_DAYS} days", churn.recent),
    }
}

pub(crate) fn skipped_rules(owners: &CodeOwners) -> Option<String> {
    let (first, rest) = owners.skipped_lines.split_first()?;
    let more = match rest.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    Some(format!(
        "skipped {}:{first}{more}: a rule is a pattern without `!`, then owners such as @name, with spaces between",
        owners.path
    ))
}

/// The files that change with one, among those that are indexed.
pub(crate) fn companions(history: &History, graph: &Graph, path: &str) -> Vec<Companion> {
    let mut companions = history.file(path).companions();
    companions.retain(|it| graph.files().find(&it.file).is_some());
    companions
}

/// Who knows a file, and who answers for it.
#[derive(Serialize)]
pub(crate) struct Owners {
    pub authors: Vec<Author>,
    /// Whether one person made nearly all of its commits.
    pub single_owner: bool,
    pub code_owners: Vec<String>,
}

impl Owners {
    pub fn of(path: &str, history: Option<&History>, declared: Option<&CodeOwners>) -> Self {
        let authors = history.map_or(Vec::new(), |it| it.file(path).authors());
        let is_sole =
            |it: &Author| it.percent >= SOLE_PERCENT && it.commits >= LEAST_COMMITS_TO_OWN;
        Self {
            single_owner: authors.first().is_some_and(is_sole)
                && history.is_some_and(|it| !it.extent().partial),
            authors,
            code_owners: declared.map_or(Vec::new(), |it| it.of(path)),
        }
    }

    pub fn write(&self, page: &mut Page, indent: &str) {
        if !self.authors.is_empty() || !self.code_owners.is_empty() {
            page.line(format_args!("{indent}owners: {self}"));
        }
    }
}

impl Display for Owners {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.authors.iter().take(MOST_AUTHORS_SHOWN);
        let mut people: Vec<String> = shown
            .map(|it| format!("{} {}%", it.name, it.percent))
            .collect();
        if self.single_owner {
            people[0].push_str(" (single owner)");
        }
        if self.authors.len() > people.len() {
            people.push(format!("+{} more", self.authors.len() - people.len()));
        }
        f.write_str(&people.join(", "))?;
        if !self.code_owners.is_empty() {
            let gap = if people.is_empty() { "" } else { "; " };
            write!(f, "{gap}CODEOWNERS {}", self.code_owners.join(" "))?;
        }
        Ok(())
    }
}
