//! Finding lockfiles, and a reader for each format. A format is a file here and a line in [`format_of`].

mod bundler;
mod cargo;
mod composer;
mod draft;
mod go;
mod gradle;
mod node;
mod npm;
mod nuget;
mod package_json;
mod pip;
mod pipenv;
mod pnpm;
mod poetry;
mod pyproject;
mod unlocked;
mod uv;
mod yarn;

use callweave_facts::{FileId, SkipReason, decode, file_name, folder_of, join_path};
use callweave_index::{File, Graph, on_workers};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{Ecosystem, Inventory, Lockfile, Unread};
use draft::Draft;
use node::Node;

/// Large monorepos' lockfiles have a few megabytes, and parsing takes ten times a file's size in memory.
const MOST_BYTES: u64 = 64 << 20;

const FOREIGN_FOLDERS: &str = "vendor vendored _vendor third_party third-party node_modules bower_components \
    site-packages fixtures fixture __fixtures__ __mocks__ testdata test-data test_data test-fixtures test_fixtures";
const TEST_FOLDERS: &str = "test tests Tests __tests__ spec specs e2e";

/// An error is the reason that the file cannot be read.
type Reader = fn(&Input<'_>) -> Result<Draft, String>;

fn format_of(path: &str) -> Option<(Ecosystem, Reader)> {
    Some(match file_name(path) {
        "go.mod" => (Ecosystem::Go, go::read),
        "package-lock.json" | "npm-shrinkwrap.json" => (Ecosystem::Npm, npm::read),
        "Cargo.lock" => (Ecosystem::Cargo, cargo::read),
        "yarn.lock" => (Ecosystem::Npm, yarn::read),
        "pnpm-lock.yaml" => (Ecosystem::Npm, pnpm::read),
        "poetry.lock" => (Ecosystem::PyPi, poetry::read),
        "uv.lock" => (Ecosystem::PyPi, uv::read),
        "Pipfile.lock" => (Ecosystem::PyPi, pipenv::read),
        "composer.lock" => (Ecosystem::Packagist, composer::read),
        "Gemfile.lock" | "gems.locked" => (Ecosystem::RubyGems, bundler::read),
        name if name.starts_with("packages.") && name.ends_with(".lock.json") => {
            (Ecosystem::NuGet, nuget::read)
        }
        _ if gradle::is_lockfile(path) => (Ecosystem::Maven, gradle::read),
        _ if pip::is_requirements(path) => (Ecosystem::PyPi, pip::read),
        _ => return None,
    })
}

pub(crate) fn project_folder(path: &str) -> &str {
    let folder = folder_of(path);
    match file_name(folder) {
        "requirements" if path.ends_with(".txt") => folder_of(folder),
        "dependency-locks" if folder_of(folder).ends_with("gradle") => folder_of(folder_of(folder)),
        _ => folder,
    }
}

/// The folder that each lockfile is for, without reading any.
pub(crate) fn folders(graph: &Graph) -> Vec<(Ecosystem, &str)> {
    let paths = graph.files().listed().map(|it| &*it.1.path);
    (paths.filter_map(|it| Some((format_of(it)?.0, project_folder(it))))).collect()
}

/// A lockfile, and the project around it.
struct Input<'i> {
    graph: &'i Graph,
    path: &'i str,
    /// See [`Lockfile::folder`].
    folder: &'i str,
    text: &'i str,
}

impl Input<'_> {
    /// `path` is from the project's folder.
    fn beside(&self, path: &str) -> Option<String> {
        let file = self.graph.files().find(&join_path(self.folder, path)?)?;
        read_text(self.graph, file)
    }

    fn manifest(&self, path: &str) -> Option<Node> {
        parse(path, &self.beside(path)?).ok()
    }

    /// The paths, from the project's folder, of the files of a name in it and below it.
    fn below(&self, name: &str) -> impl Iterator<Item = &str> {
        let files = self.graph.files();
        let named = files.named(name).iter();
        named.filter_map(|&it| path_within(self.folder, &files[it].path))
    }

    /// A folder of the project, from the root.
    fn rooted(&self, folder: &str) -> String {
        join_path(self.folder, folder).unwrap_or_else(|| self.folder.to_owned())
    }
}

fn parse(path: &str, text: &str) -> Result<Node, String> {
    match path.ends_with(".json") {
        true => Node::json(text),
        false => Node::toml(text),
    }
}

/// `path` as seen from `folder`, if it is that or lies in it.
pub(crate) fn path_within<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

pub(crate) fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

fn unknown_version(version: &str, known: &str) -> String {
    match version {
        "" => "it does not say which version of its format it has".to_owned(),
        _ => format!("version {version} of its format is not known, only {known}"),
    }
}

/// Whether a path is in another's project or a test's input. A test suite's own lockfile is at most one
/// folder down, as in `tests/requirements` or `tests/Shop.Tests`.
fn is_foreign(path: &str) -> bool {
    let folders = || folder_of(path).split('/');
    let mut from_tests = folders().skip_while(|it| !lists(TEST_FOLDERS, it));
    folders().any(|it| lists(FOREIGN_FOLDERS, it))
        || from_tests.clone().any(|it| it == "resources")
        || from_tests.nth(2).is_some()
}

fn with_newlines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn read_text(graph: &Graph, file: FileId) -> Option<String> {
    graph.read(file).map(|it| with_newlines(&it))
}

fn lockfile_text(graph: &Graph, file: &File) -> Result<String, String> {
    let source = graph.source();
    match file.skipped {
        None | Some(SkipReason::Minified) => {}
        Some(SkipReason::TooLarge) => {
            let mut listed = source.list().into_iter().flatten();
            let size = listed.find(|it| it.path == file.path).map(|it| it.size);
            if let Some(size) = size.filter(|&it| it > MOST_BYTES) {
                return Err(format!(
                    "it has {size} bytes, and the limit is {MOST_BYTES}"
                ));
            }
        }
        Some(SkipReason::Ignored) => return Err(".callweaveignore names it".to_owned()),
        Some(SkipReason::NotRegular) => return Err("it is not a regular file".to_owned()),
        Some(SkipReason::Binary) => return Err("it is not text".to_owned()),
        Some(_) => return Err("the index skips it: see `status`".to_owned()),
    }
    let bytes = source.read(&file.path).map_err(|it| it.to_string())?;
    let text = with_newlines(&decode(&bytes));
    match text.lines().position(|it| it.starts_with("<<<<<<< ")) {
        Some(at) => Err(format!("line {} has a merge conflict", at + 1)),
        None => Ok(text),
    }
}

pub(crate) fn inventory(graph: &Graph) -> Inventory {
    let (mut inventory, mut locked) = (Inventory::default(), unlocked::Locked::default());
    let mut pending = Vec::new();
    for (id, file) in graph.files().listed() {
        match format_of(&file.path) {
            Some(_) if is_foreign(&file.path) => inventory.left_out.push(file.path.clone()),
            Some((ecosystem, reader)) => pending.push((id, ecosystem, reader)),
            None => {}
        }
    }
    let read = |&(id, ecosystem, reader): &(FileId, Ecosystem, Reader)| {
        let file = &graph.files()[id];
        let draft = reader(&Input {
            graph,
            path: &file.path,
            folder: project_folder(&file.path),
            text: &lockfile_text(graph, file)?,
        })?;
        Ok((draft.packages(ecosystem), draft))
    };
    let mut seen = FxHashSet::from_iter(pending.iter().map(|it| it.0));
    while !pending.is_empty() {
        let outcomes: Vec<Result<_, String>> =
            on_workers(|| pending.par_iter().map(read).collect());
        for ((id, ecosystem, reader), outcome) in
            std::mem::take(&mut pending).into_iter().zip(outcomes)
        {
            let path = &graph.files()[id].path;
            let unread = |reason| Unread {
                file: path.clone(),
                reason,
            };
            if !outcome.as_ref().is_ok_and(|it| it.1.is_apart) {
                locked.insert((ecosystem, project_folder(path).to_owned()));
            }
            match outcome {
                Ok((packages, draft)) => {
                    let included = draft.includes.into_iter().filter(|&it| seen.insert(it));
                    pending.extend(included.map(|it| (it, ecosystem, reader)));
                    locked.extend(draft.members.into_iter().map(|it| (ecosystem, it)));
                    inventory.unread.extend(draft.gaps.into_iter().map(unread));
                    inventory.lockfiles.push(Lockfile {
                        path: path.clone(),
                        format: draft.format,
                        ecosystem,
                        packages,
                    });
                }
                Err(reason) => inventory.unread.push(unread(reason)),
            }
        }
    }
    inventory.lockfiles.sort_by(|a, b| a.path.cmp(&b.path));
    inventory.unread.extend(unlocked::find(graph, &locked));
    inventory.unread.sort_by(|a, b| a.file.cmp(&b.file));
    inventory
}

pub(crate) fn is_lockfile(path: &str) -> bool {
    format_of(path).is_some()
}
