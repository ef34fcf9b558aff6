//! Prints a folder's call edges, or with a second argument one file's facts, with no store.

#[path = "../tests/specs/repository.rs"]
mod repository;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use callweave_resolve::{EdgeKind, Resolver, STACK_BYTES, Site, Target, Tree};

fn read(root: &Path, folder: &Path, texts: &mut BTreeMap<String, String>) {
    for entry in std::fs::read_dir(folder).unwrap().flatten() {
        let path = entry.path();
        if entry.file_type().unwrap().is_dir() {
            read(root, &path, texts);
        } else if let Ok(text) = std::fs::read_to_string(&path) {
            texts.insert(
                path.strip_prefix(root)
                    .unwrap()
                    .to_string_lossy()
                    .into_owned(),
                text,
            );
        }
    }
}

fn run() {
    let arguments: Vec<String> = std::env::args().collect();
    let mut texts = BTreeMap::new();
    read(
        Path::new(&arguments[1]),
        Path::new(&arguments[1]),
        &mut texts,
    );
    if let Some(only) = arguments.get(2) {
        texts.retain(|path, _| path == only);
    }
    let start = Instant::now();
    let repository = repository::Repository::new(texts);
    let extracted = start.elapsed();
    let ids = repository.ids();
    let tree: Arc<dyn Tree> = Arc::new(repository);
    let mut resolver = Resolver::new(&tree, callweave_languages::rules);
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    let (mut resolving, mut lookups) = (std::time::Duration::ZERO, 0);
    for file in ids {
        let Some(facts) = tree.facts(file) else {
            continue;
        };
        if arguments.len() > 2 {
            facts
                .terms
                .iter()
                .enumerate()
                .for_each(|(n, it)| writeln!(out, "{n} {it:?}").unwrap());
            facts
                .bindings
                .iter()
                .enumerate()
                .for_each(|(n, it)| writeln!(out, "{n} {} {it:?}", &facts[it.name]).unwrap());
            facts
                .definitions
                .iter()
                .for_each(|it| writeln!(out, "{} {it:?}", &facts[it.name]).unwrap());
            facts
                .references
                .iter()
                .for_each(|it| writeln!(out, "{} {it:?}", &facts[it.name]).unwrap());
            return;
        }
        if let Some(fault) = &facts.fault {
            eprintln!("{}:{}: {}", facts.path, fault.line, fault.message);
        }
        let start = Instant::now();
        let resolution = resolver.resolve(file);
        resolving += start.elapsed();
        lookups += resolution.lookups.len();
        for edge in resolution
            .edges
            .iter()
            .filter(|edge| edge.kind == EdgeKind::Call)
        {
            let Site::Reference(id) = edge.site else {
                continue;
            };
            let mut row = serde_json::json!({"file": facts.path, "line": facts[id].line,
                "name": &facts[facts[id].name], "evidence": edge.evidence});
            if let Target::Symbol(symbol) = edge.target {
                let home = tree.facts(symbol.file).unwrap();
                let definition = &home[home.definition_by_key(symbol.key).unwrap()];
                row["target_file"] = home.path.as_str().into();
                row["target_line"] = definition.line.into();
                row["target_name"] = home[definition.name].into();
            }
            writeln!(out, "{row}").unwrap();
        }
    }
    eprintln!("extracted in {extracted:?}, resolved in {resolving:?}, {lookups} lookups");
}

fn main() {
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(run)
        .unwrap()
        .join()
        .unwrap();
}
