use std::path::PathBuf;

use callweave_secrets::{Origin, masked};

/// Why there is no answer. Each message says what to do next.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("nothing matches `{}`{advice}", .target.escape_debug())]
    NoTarget {
        target: String,
        nearest: Vec<String>,
        advice: String,
    },
    /// The request is well formed, and asks what cannot be answered.
    #[error("{0}")]
    Unanswerable(String),
    #[error("{0}")]
    Usage(String),
    #[error("{}: {problem}", .origin.display())]
    Setting {
        /// A file, or the name of a variable.
        origin: PathBuf,
        problem: String,
    },
    #[error("{0}")]
    Forbidden(String),
    /// Something that a server stands on is down, and may come back.
    #[error("{0}")]
    Unavailable(String),
    /// Of a thing that is no code, or that the caller may not know of.
    #[error("there is no such {0}")]
    NoSuch(&'static str),
    #[error("a bug in Callweave stopped this answer: {0}")]
    Crashed(String),
    #[error(transparent)]
    Query(#[from] callweave_search::BadQuery),
    #[error(transparent)]
    Index(#[from] callweave_index::Error),
    #[error(transparent)]
    Model(#[from] callweave_meaning::Error),
    #[error(transparent)]
    Ask(#[from] callweave_ask::Error),
    #[error(transparent)]
    Advisories(#[from] callweave_supply::advisories::Error),
    #[error(transparent)]
    History(#[from] callweave_history::Error),
    #[error(transparent)]
    Notes(#[from] callweave_notes::Error),
}

/// What would have to change for there to be an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Target,
    Arguments,
    /// The project, which has nothing to answer with.
    Subject,
    Settings,
    Rights,
    /// Nothing: it may pass.
    Moment,
    /// A service that the user named.
    Service,
    /// The machine, or Callweave.
    Ourselves,
}

impl Failure {
    pub fn blame(&self) -> Blame {
        use callweave_meaning::Error::{Disk, Network};
        match self {
            Self::NoTarget { .. } | Self::NoSuch(_) => Blame::Target,
            Self::Usage(_) | Self::Query(_) | Self::Notes(callweave_notes::Error::Refused(_)) => {
                Blame::Arguments
            }
            Self::Forbidden(_) => Blame::Rights,
            Self::Unavailable(_) | Self::Notes(callweave_notes::Error::Away(_)) => Blame::Moment,
            _ if self.is_expected() => Blame::Subject,
            Self::Ask(_) | Self::Model(Network { .. }) => Blame::Service,
            Self::Advisories(callweave_supply::advisories::Error::Service { .. }) => Blame::Service,
            Self::Model(Disk { .. }) => Blame::Ourselves,
            Self::Setting { .. } | Self::Model(_) | Self::Advisories(_) => Blame::Settings,
            _ => Blame::Ourselves,
        }
    }

    /// What to print. A parser's complaint may quote its input, so it is masked.
    pub fn message(&self) -> String {
        masked(&self.to_string(), Origin::Prose).into_owned()
    }

    /// Whether it is an ordinary turn in exploring a repository, rather than a fault.
    pub fn is_expected(&self) -> bool {
        use callweave_history::Error::{Diff, NoCommit, NoMergeBase};
        matches!(
            self,
            Self::NoTarget { .. }
                | Self::Unanswerable(_)
                | Self::NoSuch(_)
                | Self::History(NoCommit(_) | NoMergeBase(_) | Diff(_))
        )
    }
}
