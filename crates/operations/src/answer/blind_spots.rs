use callweave_facts::SkipReason;
use callweave_index::{Graph, is_source_path};
use serde::Serialize;

use super::{Page, count};

/// What the graph cannot see, so that an empty answer never looks like proof.
#[derive(Serialize)]
pub(crate) struct BlindSpots {
    /// Calls of the same name whose target is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    unresolved: Option<usize>,
    skipped_source_files: usize,
    partly_indexed_files: usize,
    #[serde(skip)]
    name: String,
}

impl BlindSpots {
    pub fn of(graph: &Graph, name: Option<&str>) -> Self {
        let files = || graph.files().listed().map(|(_, file)| file);
        let skipped = files().filter(|file| match file.skipped {
            // A bundle is made from sources that are there, or is another project's.
            None | Some(SkipReason::Minified) => false,
            Some(SkipReason::Unreadable | SkipReason::Ignored) if file.path.ends_with('/') => true,
            Some(_) => is_source_path(&file.path),
        });
        let unresolved = |name| {
            graph
                .files_with_unresolved(name)
                .iter()
                .map(|it| it.1 as usize)
                .sum()
        };
        Self {
            unresolved: name.map(unresolved),
            skipped_source_files: skipped.count(),
            partly_indexed_files: files()
                .filter(|it| it.fault.is_some() || it.resolver_failed)
                .count(),
            name: name.unwrap_or_default().to_owned(),
        }
    }

    /// An answer that found something mentions only the unresolved calls, and only if there are any.
    pub fn write(&self, page: &mut Page, found_nothing: bool) {
        if let Some(unresolved) = self.unresolved.filter(|&it| it > 0 || found_nothing) {
            page.line(format_args!(
                "unresolved calls named `{}`: {unresolved}",
                self.name
            ));
        }
        if found_nothing && self.skipped_source_files + self.partly_indexed_files > 0 {
            page.line(format_args!(
                "not seen: {} skipped, {} partly indexed (see `status`)",
                count(self.skipped_source_files, "source path"),
                self.partly_indexed_files
            ));
        }
    }
}
