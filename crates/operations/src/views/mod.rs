//! What pages draw that no answer holds. These are no part of the catalogue, and have no stable form.

mod calls;
mod changes;
mod listing;
mod packages;
mod shelf;
mod territory;

use callweave_index::{Progress, Symbol};

pub use self::calls::{Arrow, Neighbour, Neighbourhood};
pub use self::changes::{ChangedFile, Changes, Row};
pub use self::listing::{Line, Listing, Span};
pub use self::packages::{Package, Packages, Site, Tie};
pub use self::shelf::Shelved;
pub use self::territory::{Plot, Territory};
pub use crate::operations::skip_phrase;
use crate::{Failure, Project};
pub use callweave_facts::SkipReason;
pub use callweave_health::duplicates::Ink;
pub use callweave_impact::Level;
pub use callweave_resolve::Evidence;

/// Each method brings the index up to date first.
#[derive(Clone, Copy)]
pub struct Views<'p> {
    pub project: &'p Project,
    pub progress: &'p dyn Progress,
}

/// A symbol, by what still finds it after an edit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handle {
    pub file: String,
    pub name: String,
    /// Tells it from its namesakes in the file.
    pub line: u32,
}

impl Handle {
    fn of(symbol: Symbol<'_>) -> Self {
        Self {
            file: symbol.path().to_owned(),
            name: symbol.qualified_name(),
            line: symbol.definition().line,
        }
    }

    fn find<'g>(&self, graph: &'g callweave_index::Graph) -> Option<Symbol<'g>> {
        let symbols = graph.symbols(graph.files().find(&self.file)?);
        let named =
            symbols.filter(|it| self.name.contains(it.name()) && it.qualified_name() == self.name);
        named.min_by_key(|it| {
            let definition = it.definition();
            let holds = (definition.first_line..=definition.last_line).contains(&self.line);
            (!holds, definition.line.abs_diff(self.line))
        })
    }
}

impl Views<'_> {
    /// A target that means the symbol and no other, if it is still there.
    pub fn target_of(self, handle: &Handle) -> Result<Option<String>, Failure> {
        let find = |session: &crate::session::Session<'_>| {
            Ok(handle
                .find(session.graph()?)
                .map(|it| format!("./{}", crate::answer::Mention::of(it))))
        };
        self.project.run(self.progress, find)
    }
}
