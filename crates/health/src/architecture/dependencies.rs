//! What one production file depends on, by exact edges alone.
//!
//! Where files are imported, a dependency is an import. Elsewhere an import names a package or a symbol, so it is the
//! use of a name that another file defines.

use std::sync::{Arc, OnceLock};

use callweave_facts::{DefinitionKind, FileId, FileRole, folder_of};
use callweave_index::{Graph, Link, on_workers};
use callweave_languages::usage::{Hooks, Loading};
use callweave_languages::usage_of;
use callweave_resolve::{EdgeKind, Evidence, SymbolId, Target, Tree};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::imports::imports_of;

/// The firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Nature {
    /// It runs as the file is loaded.
    Import,
    /// A name is used, and the order of loading does not matter.
    Use,
    /// An import that runs when a function does.
    Lazy,
    /// An import that is gone at run time.
    TypeOnly,
}

impl Nature {
    pub fn name(self) -> &'static str {
        match self {
            Self::Import => "import",
            Self::Use => "use",
            Self::Lazy => "lazy",
            Self::TypeOnly => "type-only",
        }
    }

    pub fn is_firm(self) -> bool {
        self <= Self::Use
    }
}

#[derive(Clone, Debug)]
pub struct Dependency {
    pub from: FileId,
    pub to: FileId,
    /// That of its firmest site, which is the first on `line`.
    pub nature: Nature,
    pub line: u32,
    /// How many places would have to change for it to go.
    pub weight: u32,
    /// The symbols that it is for, in the order of their first use.
    pub symbols: Vec<SymbolId>,
}

#[derive(Default)]
struct Kept(OnceLock<Vec<OnceLock<Vec<Dependency>>>>);

/// Worked out for each file when it is first asked for, and kept with the graph.
pub(super) struct Dependencies<'g> {
    pub graph: &'g Graph,
    kept: Arc<Kept>,
}

impl<'g> Dependencies<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            kept: graph.memo(),
        }
    }

    /// One for each other production file, by line.
    pub fn of(&self, file: FileId) -> &[Dependency] {
        let graph = self.graph;
        let slots = self.kept.0.get_or_init(|| {
            let last = graph.files().ids().iter().map(|it| it.index()).max();
            (0..=last.unwrap_or(0)).map(|_| OnceLock::new()).collect()
        });
        slots
            .get(file.index())
            .map_or(&[], |it| it.get_or_init(|| find(graph, file)))
    }

    pub fn of_all(&self, files: &[FileId]) -> Vec<&Dependency> {
        on_workers(|| files.par_iter().flat_map_iter(|&it| self.of(it)).collect())
    }

    /// The same, less what a module has to do with its own parts.
    pub fn for_cycles(&self, files: &[FileId]) -> Vec<&Dependency> {
        let mut all = self.of_all(files);
        all.retain(|it| {
            let from = &self.graph.files()[it.from];
            !from
                .language
                .is_some_and(|language| (usage_of(language).holds)(&from.path, self.path(it.to)))
        });
        all
    }

    pub fn path(&self, file: FileId) -> &'g str {
        &self.graph.files()[file].path
    }
}

pub(super) fn is_judged(graph: &Graph, file: FileId) -> bool {
    graph
        .files()
        .get(file)
        .is_some_and(|it| it.is_indexed() && it.is_production_source())
}

fn find(graph: &Graph, file: FileId) -> Vec<Dependency> {
    // A file for another platform is resolved against this platform's files, which no build does.
    let Some(facts) = is_judged(graph, file)
        .then(|| graph.facts(file))
        .flatten()
        .filter(|it| !it.dormant)
    else {
        return Vec::new();
    };
    let sites = match usage_of(facts.language).loading {
        Loading::ByImport | Loading::ByInclusion => imports_of(graph, file, facts),
        Loading::ByDeclaration | Loading::Whole => uses_of(graph, file),
    };
    let (mut all, mut places) = (Vec::<Dependency>::new(), FxHashMap::default());
    for site in sites
        .into_iter()
        .filter(|it| it.to != file && is_judged(graph, it.to))
    {
        let place = *places.entry(site.to).or_insert(all.len());
        let Some(known) = all.get_mut(place) else {
            all.push(site);
            continue;
        };
        (known.nature, known.line) = (known.nature, known.line).min((site.nature, site.line));
        known.weight += site.weight;
        let new = Vec::from_iter(
            site.symbols
                .into_iter()
                .filter(|it| !known.symbols.contains(it)),
        );
        known.symbols.extend(new);
    }
    all.sort_by_key(|it| it.line);
    all
}

fn uses_of(graph: &Graph, from: FileId) -> Vec<Dependency> {
    let mut is_named = FxHashMap::default();
    let mut sites = Vec::new();
    let mut packages = Vec::new();
    let is_proven = |it: &Link<'_>| {
        it.edge.evidence == Evidence::Exact
            && it.edge.kind != EdgeKind::Construct
            && it.reference().is_some()
    };
    for link in graph.links(from).filter(is_proven) {
        let site = |to, symbols| Dependency {
            from,
            to,
            nature: Nature::Use,
            line: link.line(),
            weight: 1,
            symbols,
        };
        let usage = usage_of(link.facts.language);
        match link.edge.target {
            Target::Symbol(id) if id.file != from && link.role() == FileRole::Production => {
                // A value's members are reached without naming the file that declares them.
                let is_free = || {
                    link.target().is_some_and(|it| {
                        !matches!(
                            it.definition().kind,
                            DefinitionKind::Method
                                | DefinitionKind::Property
                                | DefinitionKind::Field
                                | DefinitionKind::Module
                        )
                    })
                };
                if *is_named.entry(id).or_insert_with(is_free) && !is_for_tests(link) {
                    sites.push(site(id.file, vec![id]));
                }
            }
            Target::File(file) if usage.loading == Loading::Whole => {
                sites.push(site(file, Vec::new()))
            }
            Target::Folder(_) if usage.hooks == Hooks::Structural => {
                let files = link
                    .folder()
                    .map(|it| graph.files_in(it))
                    .unwrap_or_default();
                packages.extend(
                    files
                        .into_iter()
                        .find(|&it| is_judged(graph, it))
                        .map(|it| site(it, Vec::new())),
                );
            }
            _ => {}
        }
    }
    // A package may be imported only for what it does when it is loaded.
    let folder = |it: &Dependency| folder_of(&graph.files()[it.to].path);
    packages.retain(|package| sites.iter().all(|it| folder(it) != folder(package)));
    sites.extend(packages);
    sites
}

/// An import under `#[cfg(test)]` stands in no definition that could say so.
pub(crate) fn is_for_tests(link: Link<'_>) -> bool {
    link.edge.kind == EdgeKind::Import
        && link
            .graph
            .text(link.file)
            .is_some_and(|it| it.line(link.line() - 1).contains("#[cfg(test)]"))
}

/// The two children of the innermost folder that holds both paths. A folder ends in `/`.
pub(super) fn siblings<'p>(from: &'p str, to: &'p str) -> (&'p str, &'p str) {
    let same = from.split_inclusive('/').zip(to.split_inclusive('/'));
    let shared: usize = same
        .take_while(|it| it.0 == it.1 && it.0.ends_with('/'))
        .map(|it| it.0.len())
        .sum();
    let child = |path: &'p str| {
        &path[..path[shared..]
            .find('/')
            .map_or(path.len(), |it| shared + it + 1)]
    };
    (child(from), child(to))
}

#[cfg(test)]
mod tests {
    use super::siblings;

    #[test]
    fn siblings_are_below_the_shared_folder() {
        assert_eq!(siblings("a/b/c/x.py", "a/bb/y.py"), ("a/b/", "a/bb/"));
        assert_eq!(siblings("a/x.py", "a/b/y.py"), ("a/x.py", "a/b/"));
        assert_eq!(siblings("x.py", "y.py"), ("x.py", "y.py"));
    }
}
