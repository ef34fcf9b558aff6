//! Where a project's programs and libraries start.

use callweave_facts::{
    DefinitionKind, FileId, FileRole, file_name, folder_of, folders_from, join_path,
};
use callweave_index::{Graph, Symbol};
use callweave_languages::{ENTRY_MANIFESTS, entries, is_entry_file};

use crate::structure::is_production;
use crate::{Target, find_targets};

pub struct EntryPoint<'g> {
    pub file: FileId,
    pub symbol: Option<Symbol<'g>>,
    /// `command NAME`, `program` or `library`.
    pub label: String,
}

/// Those that a manifest declares, then `main` functions and conventional files; the shallowest first.
pub fn entry_points<'g>(graph: &'g Graph, files: &[FileId]) -> Vec<EntryPoint<'g>> {
    let mut declared = Vec::new();
    let manifests = ENTRY_MANIFESTS
        .iter()
        .flat_map(|it| graph.files().named(it));
    for &manifest in manifests.filter(|&&it| graph.files()[it].role == FileRole::Production) {
        let text = graph.read(manifest).unwrap_or_default();
        for entry in entries(&graph.files()[manifest].path, &text) {
            let found = entry
                .targets
                .iter()
                .find_map(|it| match graph.files().find(it) {
                    None if !it.contains('/') && !callweave_index::is_source_path(it) => {
                        find_targets(graph, it).into_iter().next()
                    }
                    file => file.map(Target::File),
                });
            let (file, symbol) = match found {
                Some(Target::Symbol(symbol)) => (symbol.file, Some(symbol)),
                Some(Target::File(file)) => (file, None),
                _ => continue,
            };
            declared.push(EntryPoint {
                file,
                symbol,
                label: entry.label,
            });
        }
    }
    let is_main = |it: &Symbol<'_>| {
        it.name() == "main"
            && it.definition().kind == DefinitionKind::Function
            && it.parent().is_none()
    };
    let with_main = graph
        .files_defining("main")
        .into_iter()
        .filter(|&it| is_production(graph, it));
    let mains = with_main.filter(|&it| {
        graph.facts(it).is_some_and(|it| !it.dormant)
            && file_name(&graph.files()[it].path) != "build.rs"
    });
    let mut usual: Vec<EntryPoint<'g>> = mains
        .filter_map(|file| {
            Some(EntryPoint {
                file,
                symbol: Some(graph.symbols(file).find(is_main)?),
                label: "program".to_owned(),
            })
        })
        .collect();
    for &file in files.iter().filter(|&&it| is_production(graph, it)) {
        let path = &graph.files()[file].path;
        let has_same_above = || {
            let mut above = folders_from(folder_of(path)).skip(1);
            above.any(|folder| {
                join_path(folder, file_name(path))
                    .is_some_and(|it| graph.files().find(&it).is_some())
            })
        };
        usual.extend(is_entry_file(path, has_same_above).map(|it| EntryPoint {
            file,
            symbol: None,
            label: it.to_owned(),
        }));
    }
    let mut all: Vec<EntryPoint<'g>> = Vec::new();
    for mut group in [declared, usual] {
        group.sort_by_key(|it| graph.files()[it.file].path.matches('/').count());
        for entry in group {
            if files.contains(&entry.file)
                && !all
                    .iter()
                    .any(|it| (it.file, it.symbol) == (entry.file, entry.symbol))
            {
                all.push(entry);
            }
        }
    }
    all
}
