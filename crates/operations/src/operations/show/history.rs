use callweave_history::{Churn, CodeOwners, Companion, Extent, History, Summary};
use callweave_index::{Graph, Symbol};
use serde::Serialize;

use crate::answer::{Page, clipped, count};
use crate::past::{Owners, bounds, churn_phrase, companions};

/// Enough to see what has been going on. `git log` has the rest.
const MOST_COMMITS: usize = 3;
const MOST_COMPANIONS: usize = 4;
/// History is the least of what was asked for, and gives way first.
const DIVISOR: usize = 40;
const ID_DIGITS: usize = 8;
/// The longest subject that git's custom allows.
const MOST_SUBJECT_CHARACTERS: usize = 72;

#[derive(Serialize)]
pub(super) struct HistoryView {
    /// The latest that changed it.
    commits: Vec<Summary>,
    #[serde(flatten)]
    subject: Subject,
    /// `None` without git.
    read: Option<Extent>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Subject {
    File {
        churn: Option<Churn>,
        #[serde(flatten)]
        owners: Owners,
        changes_with: Vec<Companion>,
        former_paths: Vec<String>,
    },
    Symbol {
        /// How many of its file's commits were looked at, if earlier ones may have changed it too.
        searched: Option<usize>,
    },
}

impl HistoryView {
    pub fn of_file(
        graph: &Graph,
        path: &str,
        history: Option<&History>,
        declared: Option<&CodeOwners>,
    ) -> Option<Self> {
        let (file, owners) = (
            history.map(|it| it.file(path)),
            Owners::of(path, history, declared),
        );
        (history.is_some() || !owners.code_owners.is_empty()).then(|| Self {
            commits: file.map_or(Vec::new(), |it| it.latest(MOST_COMMITS)),
            subject: Subject::File {
                churn: file.map(|it| it.churn()),
                owners,
                changes_with: history.map_or(Vec::new(), |it| companions(it, graph, path)),
                former_paths: file.map_or(Vec::new(), |it| it.former_paths()),
            },
            read: history.map(|it| it.extent().clone()),
        })
    }

    pub fn of_symbol(symbol: Symbol<'_>, history: &History) -> Option<Self> {
        let (text, definition) = (
            symbol.graph.read_unmasked(symbol.file)?,
            symbol.definition(),
        );
        let lines = definition.first_line..=definition.last_line;
        let found = (history.file(symbol.path())).of_lines(&text, lines, MOST_COMMITS);
        Some(Self {
            commits: found.commits,
            subject: Subject::Symbol {
                searched: found.searched,
            },
            read: Some(history.extent().clone()),
        })
    }

    pub fn write(&self, page: &mut Page) {
        if page.allow(1, DIVISOR) == 0 {
            return;
        }
        if let Some(extent) = &self.read {
            page.line(format_args!("history: {}", self.headline(extent)));
        }
        for commit in &self.commits[..page.allow(self.commits.len(), DIVISOR)] {
            page.line(format_args!(
                "  {} {} {}: {}",
                &commit.id[..ID_DIGITS],
                commit.date,
                commit.author,
                clipped(&commit.subject, MOST_SUBJECT_CHARACTERS)
            ));
        }
        if let Subject::File {
            owners,
            changes_with,
            ..
        } = &self.subject
        {
            owners.write(page, "");
            let named = changes_with.iter();
            let named: Vec<String> = named
                .map(|it| format!("{} ({})", it.file, it.commits))
                .collect();
            page.row_of_at_most(MOST_COMPANIONS, "changes with", &named, DIVISOR);
        }
    }

    fn headline(&self, extent: &Extent) -> String {
        let found = match &self.subject {
            Subject::File {
                churn,
                former_paths,
                ..
            } => {
                let former = former_paths.first().map(|it| format!(", once {it}"));
                churn_phrase(churn.unwrap_or_default()) + &former.unwrap_or_default()
            }
            Subject::Symbol { searched: None } => count(self.commits.len(), "commit"),
            Subject::Symbol { searched: Some(0) } => "not searched".to_owned(),
            Subject::Symbol {
                searched: Some(searched),
            } => format!(
                "{} of its file's last {}",
                self.commits.len(),
                count(*searched, "commit")
            ),
        };
        if extent.partial {
            let read = count(extent.commits, "commit");
            return format!(
                "{found} among the newest {read} (partial: `callweave hotspots` reads the rest)"
            );
        }
        match bounds(extent) {
            Some(caveat) => format!("{found} ({caveat})"),
            None => found,
        }
    }
}
