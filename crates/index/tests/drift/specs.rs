//! The same invariant over every language's specifications, each of which is a small repository.

use std::fs;
use std::path::Path;

use callweave_index::{Limits, Patch};

use crate::dump::dump;
use crate::{Files, built};

/// The examples with several files, each with its title.
fn repositories(page: &str) -> Vec<(String, Files)> {
    let repository = |section: &str| {
        let fences = section.split("```").skip(1).step_by(2);
        let files = fences.filter_map(|fence| {
            let (head, text) = fence.split_once('\n')?;
            Some((head.split_once(' ')?.1.to_owned(), text.to_owned()))
        });
        let title = section.lines().next().unwrap_or_default();
        (title.to_owned(), files.collect::<Files>())
    };
    let all = page.split("\n## ").map(repository);
    all.filter(|it| it.1.len() > 1).collect()
}

/// Takes out each line in turn, and each file, and puts it back.
fn check(title: &str, whole: &Files) {
    let graph = built(whole);
    let expected = dump(&graph);
    for (path, text) in whole {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let shortened =
            (0..lines.len()).map(|at| Some([&lines[..at], &lines[at + 1..]].concat().concat()));
        for edited in shortened.chain([None]) {
            let mut files = whole.clone();
            files.remove(path);
            files.extend(edited.clone().map(|it| (path.clone(), it)));
            let patch = |text: Option<String>| {
                Patch::from_iter([(path.clone(), text.map(String::into_bytes))])
            };
            let rebuilt = built(&files);
            let there = graph.patched(patch(edited.clone()), Limits::default());
            let back = rebuilt.patched(patch(Some(text.clone())), Limits::default());
            for (found, expected) in [(there, &dump(&rebuilt)), (back, &expected)] {
                let found = dump(&found.unwrap());
                let drift: Vec<_> = found.symmetric_difference(expected).collect();
                assert!(
                    drift.is_empty(),
                    "{title}: {drift:#?}\n{path}: {}",
                    edited.unwrap_or_default()
                );
            }
        }
    }
}

fn check_language(folder: &str) {
    let specs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../languages/specs");
    let mut count = 0;
    for page in fs::read_dir(specs.join(folder)).unwrap() {
        for (title, files) in repositories(&fs::read_to_string(page.unwrap().path()).unwrap()) {
            check(&title, &files);
            count += 1;
        }
    }
    assert!(count > 0, "{folder} has no example with several files");
}

macro_rules! languages {
    ($($folder:ident)*) => {$(
        #[test]
        fn $folder() {
            check_language(stringify!($folder));
        }
    )*};
}

languages!(bash c components cpp csharp dart go java javascript jupyter kotlin php python ruby rust swift);
