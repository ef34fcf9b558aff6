//! Runs the specifications in `specs/`, whose README gives their notation.

mod claims;
mod repository;

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, thread};

use callweave_resolve::STACK_BYTES;

macro_rules! folders {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            run(stringify!($name));
        }
    )*};
}

folders!(python jupyter javascript components go rust java kotlin csharp c cpp php ruby swift dart bash);

fn run(family: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("specs")
        .join(family);
    let mut pages: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    pages.sort();
    assert!(!pages.is_empty());
    let check_all = move || {
        let mut failures = Vec::new();
        for page in pages {
            let name = page.file_name().unwrap().to_string_lossy().into_owned();
            for (title, files) in examples(&fs::read_to_string(&page).unwrap()) {
                failures.extend(
                    claims::check(files)
                        .iter()
                        .map(|it| format!("{name}, {title}: {it}")),
                );
            }
        }
        failures
    };
    let worker = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(check_all)
        .unwrap();
    let failures = worker.join().unwrap();
    assert!(
        failures.is_empty(),
        "{} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

/// Each `##` section's title, and the files in its fenced blocks.
fn examples(page: &str) -> Vec<(String, BTreeMap<String, String>)> {
    let mut examples: Vec<(String, BTreeMap<String, String>)> = Vec::new();
    let mut lines = page.lines();
    while let Some(line) = lines.next() {
        if let Some(title) = line.strip_prefix("## ") {
            examples.push((title.to_owned(), BTreeMap::new()));
        } else if let Some(info) = line.strip_prefix("```") {
            let (_, path) = info
                .split_once(' ')
                .expect("a fence names its language and its path");
            let body = lines.by_ref().take_while(|line| *line != "```");
            let files = &mut examples.last_mut().expect("a fence stands in a section").1;
            files.insert(
                path.to_owned(),
                body.flat_map(|line| [line, "\n"]).collect(),
            );
        }
    }
    examples
}
