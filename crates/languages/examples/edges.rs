//! Resolves a folder in memory and prints its call edges, as JSON lines. It builds far sooner than the product, and
//! serves while working on a language. Syntax errors go to standard error.

#[path = "../tests/specs/repository.rs"]
mod repository;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs, io, thread};

use callweave_facts::{FileId, decode};
use callweave_resolve::{Edge, EdgeKind, Resolution, Resolver, STACK_BYTES, Site, Target, Tree};
use serde_json::{Value, json};

use repository::Repository;

const MOST_BYTES: u64 = 1 << 20;

fn read(folder: &Path, prefix: &str, texts: &mut BTreeMap<String, String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, metadata) = (
            entry.file_name().to_string_lossy().into_owned(),
            entry.metadata()?,
        );
        if metadata.is_dir() && !name.starts_with('.') {
            read(&entry.path(), &format!("{prefix}{name}/"), texts)?;
        } else if metadata.is_file() && metadata.len() < MOST_BYTES {
            texts.insert(
                format!("{prefix}{name}"),
                decode(&fs::read(entry.path())?).into_owned(),
            );
        }
    }
    Ok(())
}

fn describe(tree: &dyn Tree, file: FileId, resolution: &Resolution, edge: &Edge) -> Option<Value> {
    let (Site::Reference(id), EdgeKind::Call) = (edge.site, edge.kind) else {
        return None;
    };
    let facts = tree.facts(file)?;
    let mut row = json!({ "file": facts.path, "line": facts[id].line, "name": facts[facts[id].name], "evidence": edge.evidence });
    match edge.target {
        Target::Symbol(symbol) => {
            let home = tree.facts(symbol.file)?;
            let target = &home[home.definition_by_key(symbol.key)?];
            row["target_file"] = json!(home.path);
            row["target_line"] = json!(target.line);
            row["target_name"] = json!(home[target.name]);
        }
        Target::Outside(index) => row["outside"] = json!(resolution.outside[index as usize]),
        _ => {}
    }
    Some(row)
}

fn print_edges(folder: &str) -> io::Result<()> {
    let mut texts = BTreeMap::new();
    read(Path::new(folder), "", &mut texts)?;
    let repository = Repository::new(texts);
    let (files, tree): (_, Arc<dyn Tree>) = (repository.ids(), Arc::new(repository));
    let mut resolver = Resolver::new(&tree, callweave_languages::rules);
    for file in files {
        if let Some(fault) = tree.facts(file).and_then(|it| it.fault.as_ref()) {
            eprintln!("{}:{}: {}", tree.path(file), fault.line, fault.message);
        }
        let resolution = resolver.resolve(file);
        let rows = resolution
            .edges
            .iter()
            .filter_map(|it| describe(&*tree, file, &resolution, it));
        rows.for_each(|it| println!("{it}"));
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let folder = env::args()
        .nth(1)
        .ok_or(io::Error::other("name a folder"))?;
    let worker = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || print_edges(&folder))?;
    worker
        .join()
        .map_err(|_| io::Error::other("resolving failed"))?
}
