//! The files of prose, or of configuration, with what each holds.

use callweave_documents::{Item, Library};
use callweave_facts::FileRole;

use super::Views;
use crate::Failure;

/// Enough to tell what a file is about.
const MOST_ITEMS: usize = 6;

pub struct Shelved {
    pub file: String,
    pub lines: u32,
    /// Its outermost items, each with its name and what to call it.
    pub items: Vec<(String, String)>,
    /// The line of its first syntax error.
    pub fault: Option<u32>,
}

impl Views<'_> {
    /// Shallow files first, and those of tests last.
    pub fn shelf(self, of_prose: bool) -> Result<Vec<Shelved>, Failure> {
        self.project.run(self.progress, |session| {
            let graph = session.graph()?;
            let (library, files) = (Library::new(graph), graph.files());
            let is_wanted = |&it: &_| {
                if of_prose {
                    library.is_prose(it)
                } else {
                    library.is_configuration(it)
                }
            };
            let mut wanted = Vec::from_iter(files.ids().iter().copied().filter(is_wanted));
            wanted.sort_by_key(|&it| {
                (
                    files[it].role == FileRole::Test,
                    files[it].path.contains('/'),
                )
            });
            let label = |it: &Item| {
                if of_prose && !it.title.is_empty() {
                    it.title.clone()
                } else {
                    it.name.clone()
                }
            };
            let shelved = library
                .documents(&wanted)
                .into_iter()
                .map(|(file, document)| {
                    let items = document
                        .items
                        .iter()
                        .filter(|it| it.depth <= usize::from(of_prose));
                    Shelved {
                        file: files[file].path.clone(),
                        lines: files[file].lines,
                        items: items
                            .take(MOST_ITEMS)
                            .map(|it| (it.name.clone(), label(it)))
                            .collect(),
                        fault: document.fault.as_ref().map(|it| it.line),
                    }
                });
            Ok(shelved.collect())
        })
    }
}
