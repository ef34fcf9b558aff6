//! The uses of a project's symbols in the other repositories of its team.

use callweave_index::Symbol;
use callweave_resolve::Evidence;
use serde::{Deserialize, Serialize};

use super::Export;
use crate::answer::{Page, count};
use crate::{Failure, Project};

/// A folder or a large change has more, and an answer could not list their uses.
const MOST_EXPORTS: usize = 500;

pub trait Peers: Send + Sync {
    /// By repository, file and line.
    fn uses(&self, exports: &[Export]) -> Result<Vec<ForeignUse>, Failure>;
}

#[derive(Serialize, Deserialize)]
pub struct ForeignUse {
    pub repo: String,
    pub file: String,
    pub line: u32,
    pub within: Option<String>,
    pub text: String,
    pub evidence: Evidence,
}

#[derive(Default, Serialize)]
pub(crate) struct Elsewhere {
    /// `None` without a team.
    #[serde(skip_serializing_if = "Option::is_none")]
    elsewhere: Option<Vec<ForeignUse>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    elsewhere_problem: Option<String>,
}

impl Elsewhere {
    /// A server that is down costs an answer only this part.
    pub fn of<'g>(project: &Project, symbols: impl IntoIterator<Item = Symbol<'g>>) -> Self {
        let Some(peers) = &project.peers else {
            return Self::default();
        };
        let mut exports = Vec::from_iter(
            symbols
                .into_iter()
                .filter_map(Export::of)
                .take(MOST_EXPORTS + 1),
        );
        let cut = (exports.len() > MOST_EXPORTS)
            .then(|| format!("only {MOST_EXPORTS} of the symbols were looked for"));
        exports.truncate(MOST_EXPORTS);
        match if exports.is_empty() {
            Ok(Vec::new())
        } else {
            peers.uses(&exports)
        } {
            Ok(uses) => Self {
                elsewhere: Some(uses),
                elsewhere_problem: cut,
            },
            Err(failure) => Self {
                elsewhere: None,
                elsewhere_problem: Some(failure.message()),
            },
        }
    }

    pub fn is_empty(&self) -> bool {
        self.elsewhere.as_ref().is_none_or(Vec::is_empty)
    }

    pub fn write(&self, page: &mut Page, divisor: usize) {
        self.elsewhere_problem
            .iter()
            .for_each(|it| page.line(format_args!("not seen in other repositories: {it}")));
        let Some(uses) = self.elsewhere.as_ref().filter(|it| !it.is_empty()) else {
            return;
        };
        let repositories = uses.chunk_by(|a, b| a.repo == b.repo).count();
        page.line(format_args!(
            "in other repositories, by name: {} in {repositories}",
            count(uses.len(), "use")
        ));
        page.list(uses, divisor, |it| {
            let doubt = if it.evidence == Evidence::Ambiguous {
                "  ambiguous"
            } else {
                ""
            };
            format!(
                "  {} {}:{} {}  {}{doubt}",
                it.repo,
                it.file,
                it.line,
                it.within.as_deref().unwrap_or_default(),
                it.text
            )
        });
    }
}
