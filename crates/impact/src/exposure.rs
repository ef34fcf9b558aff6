//! What other projects can use.

use callweave_facts::{
    DefinitionFlags, FileId, FileRole, Term, Visibility, folder_of, folders_from, join_path,
};
use callweave_index::{Graph, Link, Symbol};
use callweave_languages::usage::Usage;
use callweave_languages::{customs_of, usage_of};
use callweave_resolve::EdgeKind;
use globset::Glob;
use rustc_hash::FxHashSet;

/// Whether other projects can use it.
pub fn is_exported(symbol: Symbol<'_>) -> bool {
    let is_public = |it: Symbol<'_>| {
        it.definition().visibility == Visibility::Public && !it.has(DefinitionFlags::LOCAL)
    };
    symbol.role() == FileRole::Production
        && symbol.outwards().all(is_public)
        && symbol.holder().is_none_or(is_public)
        && !(customs_of(symbol.facts.language).is_internal)(symbol.facts)
        && !is_sealed_in(symbol)
}

/// Whether it is a function that none of the files which its package opens to others leads to. A type and its members
/// are never taken to be, since a value can carry them out.
fn is_sealed_in(symbol: Symbol<'_>) -> bool {
    let (graph, usage) = (symbol.graph, usage_of(symbol.facts.language));
    if !usage.names_entries || symbol.parent().is_some() || !symbol.definition().kind.is_function()
    {
        return false;
    }
    let Some(folder) = package_around(graph, usage, folder_of(symbol.path())) else {
        return false;
    };
    let package = (usage.package)(graph, folder);
    let entries = files_among(graph, folder, &package.exports);
    if package.is_leaky || entries.is_empty() {
        return false;
    }
    let mut uses = symbol.incoming();
    uses.retain(|it| it.role() != FileRole::Test);
    if uses.iter().any(|it| it.edge.kind == EdgeKind::Value) {
        return false;
    }
    let mut waiting = Vec::from_iter(uses.iter().map(|it| it.file).chain([symbol.file]));
    let mut seen = FxHashSet::default();
    while let Some(file) = waiting.pop() {
        if entries.contains(&file) {
            return false;
        }
        if seen.insert(file) {
            let imports = graph.imports_of(file);
            waiting.extend(imports.into_iter().filter(takes_whole).map(|it| it.file));
        }
    }
    true
}

/// Whether an import takes a module, rather than names from it.
fn takes_whole(import: &Link<'_>) -> bool {
    let (facts, module) = (import.facts, import.reference().map(|it| it.term));
    let mut terms = facts.references.iter().map(|it| facts[it.term]);
    !terms.any(|it| matches!(it, Term::Member { of, .. } if Some(of) == module))
}

/// The nearest folder with a manifest, from this one up.
pub fn package_around<'p>(graph: &Graph, usage: &Usage, folder: &'p str) -> Option<&'p str> {
    folders_from(folder).find(|folder| {
        let mut paths = usage
            .manifests
            .iter()
            .filter_map(|it| join_path(folder, it));
        paths.any(|it| graph.files().find(&it).is_some())
    })
}

/// For each entry, the files of the first of its spellings that has any.
pub fn files_among(graph: &Graph, folder: &str, entries: &[Vec<String>]) -> FxHashSet<FileId> {
    let files = graph.files();
    let matching = |path: &String| -> Vec<FileId> {
        let glob = path.contains('*').then(|| Glob::new(path).ok()).flatten();
        let mut found = match glob.map(|it| it.compile_matcher()) {
            Some(glob) => Vec::from_iter(
                files
                    .below(folder)
                    .iter()
                    .copied()
                    .filter(|&it| glob.is_match(&files[it].path)),
            ),
            None => Vec::from_iter(files.find(path)),
        };
        found.retain(|&it| files[it].is_production_source());
        found
    };
    let first = |spellings: &Vec<String>| spellings.iter().map(matching).find(|it| !it.is_empty());
    entries.iter().filter_map(first).flatten().collect()
}
