//! An index that was brought up to date equals one built from nothing, whatever the edits.

mod dump;
mod project;
mod shared_names;
mod specs;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use callweave_facts::{Source, file_name, folder_of};
use callweave_index::{
    Error, Graph, Index, Limits, Memory, Patch, Patched, Progress, Root, Silent, Stage,
};
use proptest::prelude::*;
use proptest::sample::Index as Choice;
use proptest::test_runner::RngSeed;

use crate::dump::dump;
use crate::project::{FAMILIES, Family};

type Files = BTreeMap<String, String>;

#[derive(Clone, Debug)]
enum Edit {
    /// Writes one of a file's versions: an edit, a new file or a restore.
    Write(Choice, Choice),
    Delete(Choice),
    /// Onto the path of another of the family's files.
    Move(Choice, Choice),
    /// Into a new folder.
    Bury(Choice),
    /// Changes every line number, and nothing else.
    Shift(Choice),
    /// Stops half-way, as a file that is being written does.
    Truncate(Choice),
}

fn edit() -> impl Strategy<Value = Edit> {
    let choice = any::<Choice>;
    prop_oneof![
        8 => (choice(), choice()).prop_map(|(file, version)| Edit::Write(file, version)),
        2 => choice().prop_map(Edit::Delete),
        1 => (choice(), choice()).prop_map(|(from, to)| Edit::Move(from, to)),
        1 => choice().prop_map(Edit::Bury),
        1 => choice().prop_map(Edit::Shift),
        1 => choice().prop_map(Edit::Truncate),
    ]
}

fn apply(edit: &Edit, family: Family, files: &mut Files) {
    let path = |choice: &Choice| choice.get(family).0.to_owned();
    match edit {
        Edit::Write(file, version) => {
            files.insert(path(file), (*version.get(file.get(family).1)).to_owned());
        }
        Edit::Delete(file) => drop(files.remove(&path(file))),
        Edit::Move(from, to) => {
            if let Some(text) = files.remove(&path(from)) {
                files.insert(path(to), text);
            }
        }
        Edit::Bury(file) => {
            let path = path(file);
            if let Some(text) = files.remove(&path) {
                let buried = format!("{}/moved/{}", folder_of(&path), file_name(&path));
                files.insert(buried.trim_start_matches('/').to_owned(), text);
            }
        }
        Edit::Shift(file) => drop(
            files
                .entry(path(file))
                .and_modify(|it| it.insert_str(0, "\n\n")),
        ),
        Edit::Truncate(file) => drop(
            files
                .entry(path(file))
                .and_modify(|it| it.truncate(it.len() / 2)),
        ),
    }
}

fn first_versions(family: Family) -> Files {
    let files = family
        .iter()
        .filter(|(_, versions)| !versions[0].is_empty());
    files
        .map(|(path, versions)| ((*path).to_owned(), versions[0].to_owned()))
        .collect()
}

fn built(files: &Files) -> Graph {
    Graph::build(
        Arc::new(Memory::from_iter(files.clone())),
        Limits::default(),
    )
    .unwrap()
}

/// Brings the disk from one state to the next, and returns the same change as a patch.
fn write(root: &Path, before: &Files, after: &Files, base: Arc<dyn Source>) -> Patched {
    let mut patched = Patched::new(base);
    for path in before.keys().filter(|path| !after.contains_key(*path)) {
        fs::remove_file(root.join(path)).unwrap();
        patched.remove(path);
    }
    for (path, text) in after
        .iter()
        .filter(|(path, text)| before.get(*path) != Some(text))
    {
        fs::create_dir_all(root.join(folder_of(path))).unwrap();
        fs::write(root.join(path), text).unwrap();
        patched.write(path, text.as_str());
    }
    patched
}

/// Runs out of time after so many files.
struct Hurried(AtomicUsize);

impl Progress for Hurried {
    fn begin(&self, _: Stage, _: usize) {}
    fn end(&self) {}

    fn step(&self) {
        self.0
            .fetch_update(Ordering::SeqCst, Ordering::SeqCst, |it| it.checked_sub(1))
            .ok();
    }

    fn is_out_of_time(&self) -> bool {
        self.0.load(Ordering::SeqCst) == 0
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn updates_give_what_a_rebuild_gives(
        family in 0..FAMILIES.len(),
        rounds in prop::collection::vec(prop::collection::vec(edit(), 1..3), 1..10),
    ) {
        let family = FAMILIES[family];
        let folder = tempfile::tempdir().unwrap();
        let index = Index::new(Root::named(folder.path()).unwrap(), None, Limits::default());
        let mut before = Files::new();
        let mut overlay = built(&before);
        for edits in std::iter::once(&Vec::new()).chain(&rounds) {
            let mut after = if edits.is_empty() { first_versions(family) } else { before.clone() };
            edits.iter().for_each(|edit| apply(edit, family, &mut after));
            let patched = write(folder.path(), &before, &after, overlay.source().clone());
            overlay = overlay.overlay(Arc::new(patched), Limits::default()).unwrap();

            let expected = dump(&built(&after));
            let refreshed = dump(&index.refresh(&Silent).unwrap());
            let reloaded = dump(&index.refresh(&Silent).unwrap());
            for (how, found) in [("refreshed", refreshed), ("reloaded", reloaded), ("overlay", dump(&overlay))] {
                let drift: Vec<_> = found.symmetric_difference(&expected).collect();
                prop_assert!(drift.is_empty(), "{how}: {drift:#?}\nbefore: {before:#?}\nafter: {after:#?}");
            }
                        before = after;
        }
    }

    #[test]
    fn patches_and_updates_that_run_out_of_time_give_it_too(
        family in 0..FAMILIES.len(),
        rounds in prop::collection::vec((edit(), 0..12usize), 1..6),
    ) {
        let family = FAMILIES[family];
        let folder = tempfile::tempdir().unwrap();
        let index = Index::new(Root::named(folder.path()).unwrap(), None, Limits::default());
        let (mut before, mut after) = (Files::new(), first_versions(family));
        let mut patched = built(&before);
        for (edit, files) in rounds {
            apply(&edit, family, &mut after);
            write(folder.path(), &before, &after, patched.source().clone());
            let paths = before.keys().chain(after.keys()).filter(|it| before.get(*it) != after.get(*it));
            let patch: Patch = paths.map(|it| (it.clone(), after.get(it).cloned().map(String::into_bytes))).collect();
            patched = patched.patched(patch, Limits::default()).unwrap();
            match index.refresh(&Hurried(files.into())) {
                Ok(graph) => prop_assert_eq!(dump(&graph), dump(&patched)),
                Err(error) => prop_assert!(matches!(error, Error::Unfinished), "{error}"),
            }
            before = after.clone();
        }
        prop_assert_eq!(dump(&patched), dump(&built(&after)));
        prop_assert_eq!(dump(&index.refresh(&Silent).unwrap()), dump(&patched));
    }
}

/// Without this, the property could hold for want of edges.
#[test]
fn each_family_has_edges_that_edits_elsewhere_change() {
    for family in FAMILIES {
        let files = first_versions(family);
        let edges = |files: &Files, except: &str| {
            let mut lines = dump(&built(files));
            lines.retain(|it| {
                it.starts_with("edge ") && !it.starts_with(&format!("edge {except}:"))
            });
            lines
        };
        let mut telling = 0;
        for (path, versions) in *family {
            for version in &versions[1..] {
                let mut edited = files.clone();
                edited.insert((*path).to_owned(), (*version).to_owned());
                telling += usize::from(edges(&files, path) != edges(&edited, path));
            }
        }
        assert!(telling >= 8, "only {telling} in {}", family[0].0);
    }
}

#[test]
fn an_edit_resolves_only_the_files_that_looked_up_what_it_changed() {
    let library = "def used():\n    return 1\n";
    let files = [
        ("library.py", library),
        ("user.py", "from library import used\nused()\n"),
        ("stranger.py", "def alone(): ...\nalone()\n"),
    ];
    let graph = Graph::build(Arc::new(Memory::from_iter(files)), Limits::default()).unwrap();
    let resolved_after = |text: String| {
        let mut patched = Patched::new(graph.source().clone());
        patched.write("library.py", text);
        graph
            .overlay(Arc::new(patched), Limits::default())
            .unwrap()
            .changes()
            .resolved
    };
    assert_eq!(resolved_after(format!("\n\n{library}")), 1);
    assert_eq!(resolved_after(format!("{library}def added(): ...\n")), 1);
    assert_eq!(resolved_after(library.replace("used", "renamed")), 2);
}
