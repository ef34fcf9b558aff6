//! Fingerprints the code that decides what an index holds, so that no build trusts another's index.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

const INPUTS: &[&str] = &[
    "../../Cargo.lock",
    "../facts",
    "../resolve",
    "../languages",
    "../secrets",
    "../security/rules/secrets",
    "src",
];
const NOT_COMPILED_IN: &[&str] = &["tests", "specs", "examples"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for input in INPUTS {
        add(Path::new(input), 0, &mut hasher)?;
    }
    println!("cargo::rustc-env=CALLWEAVE_BUILD={:016x}", hasher.finish());
    Ok(())
}

fn add(path: &Path, depth: usize, hasher: &mut DefaultHasher) -> io::Result<()> {
    if depth == 1 && NOT_COMPILED_IN.iter().any(|name| path.ends_with(name)) {
        return Ok(());
    }
    if depth == 1 || (depth == 0 && path.is_file()) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    if path.is_file() {
        (path, fs::read(path)?).hash(hasher);
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries
        .iter()
        .try_for_each(|entry| add(entry, depth + 1, hasher))
}
