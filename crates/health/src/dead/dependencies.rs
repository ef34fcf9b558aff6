//! The packages that a manifest asks for, and that nothing names.

use std::cmp::Reverse;

use callweave_facts::{FileId, FileRole, file_name};
use callweave_index::Graph;
use callweave_index::words::{Word, identifiers, parts};
use callweave_languages::usage::Dependency;
use rustc_hash::FxHashSet;

use super::Entry;
use super::standing::Packages;
use crate::Level;

pub(super) fn unused(graph: &Graph, packages: &Packages<'_>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (&(folder, _), home) in packages
        .by_folder
        .iter()
        .filter(|it| !it.1.package.dependencies.is_empty())
    {
        let files = graph.files().below(folder);
        let outside = files.iter().flat_map(|&it| &graph.edges(it).outside);
        let imported: FxHashSet<&str> = outside.map(|it| &*it.package).collect();
        let imported: FxHashSet<String> = imported.into_iter().map(plain).collect();
        let files: FxHashSet<FileId> = files.iter().copied().collect();
        let mut seen = FxHashSet::default();
        for dependency in home
            .package
            .dependencies
            .iter()
            .filter(|it| seen.insert(&it.name))
        {
            let is_used = |it: &String| {
                imported.contains(&plain(it)) || is_spelled(graph, &files, dependency, it)
            };
            if !dependency.spellings.iter().any(is_used) {
                entries.push(Entry {
                    file: dependency.manifest.clone(),
                    line: dependency.line,
                    name: dependency.name.clone(),
                    confidence: dependency.doubt.map_or(Level::Medium, |_| Level::Low),
                    reason: dependency
                        .doubt
                        .map_or("nothing imports or names it".to_owned(), |it| {
                            format!("nothing names it, but {it}")
                        }),
                });
            }
        }
    }
    entries.sort_by_key(|it| Reverse(it.confidence));
    entries
}

fn plain(text: &str) -> String {
    text.to_lowercase().replace(['-', '.'], "_")
}

/// In code, a script or a setting. Lists of requirements do not count.
fn is_spelled(
    graph: &Graph,
    files: &FxHashSet<FileId>,
    dependency: &Dependency,
    spelling: &str,
) -> bool {
    let wanted = plain(spelling);
    let words = identifiers(spelling)
        .flat_map(|it| parts(it.1))
        .filter(|it| !it.contains(char::is_numeric));
    let lists = words
        .filter(|it| it.len() > 1)
        .map(|it| graph.files_with(Word::of(it)));
    let Some(holders) = lists.min_by_key(Vec::len) else {
        return true;
    };
    let manifest = file_name(&dependency.manifest);
    holders
        .into_iter()
        .map(|it| it.0)
        .filter(|it| files.contains(it))
        .any(|file| {
            let entry = &graph.files()[file];
            let (name, is_own) = (file_name(&entry.path), entry.path == dependency.manifest);
            let is_list = entry.language.is_none()
                && (name.contains("lock") || name.ends_with(".sum") || name == manifest && !is_own);
            if is_list || entry.role == FileRole::Document {
                return false;
            }
            let text = plain(&graph.read(file).unwrap_or_default());
            // A manifest may also run it, or hold its settings.
            let is_use = |line: &&str| {
                !is_own
                    || line.trim_start().starts_with("[tool")
                    || line
                        .split_once("\": \"")
                        .is_some_and(|it| it.1.contains(&wanted))
            };
            let is_part = |it: char| it.is_alphanumeric();
            text.lines().filter(is_use).any(|line| {
                line.match_indices(&wanted).any(|(at, _)| {
                    !line[..at].ends_with(is_part)
                        && !line[at + wanted.len()..].starts_with(is_part)
                })
            })
        })
}
