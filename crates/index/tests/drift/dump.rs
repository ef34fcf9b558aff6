//! All that a graph says, as lines that do not depend on file ids.

use std::collections::BTreeSet;

use callweave_facts::FileId;
use callweave_index::words::{Word, identifiers};
use callweave_index::{Graph, Link};
use callweave_resolve::Target;

use crate::project::FAMILIES;

pub fn dump(graph: &Graph) -> BTreeSet<String> {
    let path = |file: FileId| graph.files().get(file).map_or("(gone)", |it| &it.path);
    let counts =
        |counts: Vec<(FileId, u32)>| Vec::from_iter(counts.iter().map(|it| (path(it.0), it.1)));
    let mut lines = BTreeSet::new();
    for (id, file) in graph.files().listed() {
        let here = &file.path;
        let sizes = (file.lines, file.words, file.symbols, file.calls);
        assert!(!file.resolver_failed, "the resolver crashed on {here}");
        lines.insert(format!(
            "file {here} {:?} {:?} {sizes:?}",
            file.skipped, file.fault
        ));
        lines.insert(format!("names {here} {:?}", graph.names(id)));
        lines.insert(format!(
            "importers {here} {:?}",
            counts(graph.files_importing(id))
        ));
        for (place, link) in graph.links(id).enumerate() {
            lines.insert(format!(
                "edge {here}:{} #{place} {}",
                link.line(),
                describe(link)
            ));
        }
        for symbol in graph.symbols(id) {
            let [incoming, derived] = [symbol.incoming(), symbol.derived()]
                .map(|links| Vec::from_iter(links.iter().map(|it| (path(it.file), it.line()))));
            let (name, line) = (symbol.qualified_name(), symbol.definition().line);
            let users = counts(graph.files_using(symbol.id()));
            lines.insert(format!(
                "symbol {here}:{line} {name} {users:?} {incoming:?} {derived:?}"
            ));
        }
    }
    // Words of every version, so that what an edit left behind is found too.
    let versions = FAMILIES
        .iter()
        .flat_map(|family| *family)
        .flat_map(|file| file.1);
    let names: BTreeSet<&str> = versions
        .flat_map(|text| identifiers(text))
        .map(|it| it.1)
        .collect();
    for name in names {
        let holders = counts(graph.files_with(Word::of(name)));
        let definers = Vec::from_iter(graph.files_defining(name).into_iter().map(path));
        let unresolved = counts(graph.files_with_unresolved(name));
        lines.insert(format!(
            "word {name} {holders:?} {definers:?} {unresolved:?}"
        ));
    }
    graph.check().unwrap();
    lines
}

fn describe(link: Link<'_>) -> String {
    let target = match link.edge.target {
        Target::Symbol(_) => {
            let symbol = link
                .target()
                .expect("an edge points at a symbol that is gone");
            format!("{} {}", symbol.path(), symbol.qualified_name())
        }
        Target::File(file) => link.graph.files()[file].path.clone(),
        _ => format!("{:?} {:?}", link.folder(), link.outside()),
    };
    format!(
        "{} {:?} {:?} {target}",
        link.name(),
        link.edge.kind,
        link.edge.evidence
    )
}
