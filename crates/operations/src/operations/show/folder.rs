use std::cmp::Reverse;
use std::collections::BTreeMap;

use callweave_facts::{FileId, FileRole};
use callweave_index::Graph;
use callweave_search::{Structure, entry_points};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::answer::{Entrance, Mention, Page, clipped, count};

const MOST_SUMMARY_CHARACTERS: usize = 100;

#[derive(Serialize)]
pub(super) struct FolderView {
    #[serde(flatten)]
    whole: Part,
    /// What stands in it: production code first, and the largest first. A folder that holds most of the
    /// code is replaced by what stands in that.
    parts: Vec<Part>,
    entry_points: Vec<Entrance>,
    central: Vec<Central>,
}

/// A file, or a folder with all that is below it.
#[derive(Serialize)]
struct Part {
    /// A folder's ends in `/`.
    path: String,
    files: usize,
    source_files: usize,
    source_lines: usize,
    /// A file's own description of itself.
    summary: String,
    /// The names of a folder's largest parts.
    holds: Vec<String>,
    /// The other parts, and the folders outside, that its production code uses; the most used first.
    uses: Vec<Tie>,
    #[serde(skip)]
    production_lines: usize,
}

#[derive(Serialize)]
struct Tie {
    path: String,
    /// Calls and other references.
    count: u32,
}

#[derive(Serialize)]
struct Central {
    #[serde(flatten)]
    symbol: Mention,
    summary: String,
    /// How many other production files use it.
    users: u32,
}

/// Enough names to tell what a folder is for.
const MOST_NAMES_HELD: usize = 6;
const MOST_TIES_LISTED: usize = 4;
const MOST_CENTRAL: usize = 12;
const MOST_ENTRIES_LISTED: usize = 8;

impl FolderView {
    pub fn of(graph: &Graph, folder: &str) -> Self {
        let files = graph.files().below(folder);
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let whole = Part::of(graph, if folder.is_empty() { "./" } else { &prefix }, files);
        let mut parts = parts_of(graph, &prefix, files);
        while let Some(at) = parts.iter().position(|(it, _)| {
            it.path.ends_with('/') && it.production_lines * 3 > whole.production_lines * 2
        }) {
            let (part, files) = parts.remove(at);
            parts.extend(parts_of(graph, &part.path, files));
            parts.sort_by_key(|it| it.0.order());
        }
        let structure = Structure::of(graph);
        tie(graph, &structure, &prefix, &mut parts);
        for (part, files) in &mut parts {
            if part.path.ends_with('/') {
                let inner = parts_of(graph, &part.path, files)
                    .into_iter()
                    .take(MOST_NAMES_HELD);
                part.holds = inner
                    .map(|it| it.0.path[part.path.len()..].to_owned())
                    .collect();
            } else if let Some(facts) = graph.facts(files[0]) {
                part.summary = facts[facts.summary].to_owned();
            }
        }
        Self {
            whole,
            parts: parts.into_iter().map(|it| it.0).collect(),
            entry_points: entry_points(graph, files)
                .iter()
                .map(|it| Entrance::of(graph, it))
                .collect(),
            central: (structure.central_symbols(files, MOST_CENTRAL).into_iter())
                .map(|(it, users)| Central {
                    symbol: Mention::of(it),
                    summary: it.facts[it.definition().summary].to_owned(),
                    users,
                })
                .collect(),
        }
    }

    pub fn write(&self, page: &mut Page) {
        page.line(format_args!("{}  {}", self.whole.path, self.whole.size()));
        let (code, other): (Vec<&Part>, Vec<&Part>) =
            self.parts.iter().partition(|it| it.source_files > 0);
        let shown = page.allow(code.len(), 1);
        for part in &code[..shown] {
            let about = [
                clipped(&part.summary, MOST_SUMMARY_CHARACTERS).into_owned(),
                part.holds.join(" "),
            ];
            page.line(format_args!(
                "  {}  {}  {}",
                part.path,
                part.size(),
                about.concat()
            ));
            let ties: Vec<String> = part
                .uses
                .iter()
                .map(|it| format!("{} {}", it.path, it.count))
                .collect();
            page.row_of_at_most(MOST_TIES_LISTED, "    uses", &ties, 6);
        }
        if shown < code.len() {
            page.line(format_args!("  +{} more", code.len() - shown));
        }
        let other: Vec<&str> = other.iter().map(|it| &*it.path).collect();
        page.row("no source", &other, 2);
        page.row_of_at_most(MOST_ENTRIES_LISTED, "entry points", &self.entry_points, 2);
        if !self.central.is_empty() {
            page.line("central, with the number of files that use each:");
            page.list(&self.central, 2, |it| {
                format!(
                    "  {}  {}  {}",
                    it.symbol,
                    it.users,
                    clipped(&it.summary, MOST_SUMMARY_CHARACTERS)
                )
            });
        }
    }
}

/// Counts each part's uses of the others. A file outside counts towards the folder at which its path turns off.
fn tie(graph: &Graph, structure: &Structure<'_>, prefix: &str, parts: &mut [(Part, &[FileId])]) {
    let places = parts
        .iter()
        .enumerate()
        .flat_map(|(place, it)| it.1.iter().map(move |&file| (file, place)));
    let places: FxHashMap<FileId, usize> = places.collect();
    let mut counts: BTreeMap<(usize, String), u32> = BTreeMap::new();
    for &(from, to, count) in &structure.uses {
        let Some(&user) = places.get(&from) else {
            continue;
        };
        let used = match places.get(&to) {
            Some(&place) if place == user => continue,
            Some(&place) => &parts[place].0.path,
            None => {
                let path = &graph.files()[to].path;
                let turn = path
                    .match_indices('/')
                    .find(|it| !prefix.starts_with(&path[..=it.0]));
                turn.map_or(&path[..], |it| &path[..=it.0])
            }
        };
        *counts.entry((user, used.to_owned())).or_default() += count;
    }
    for ((user, path), count) in counts {
        parts[user].0.uses.push(Tie { path, count });
    }
    parts
        .iter_mut()
        .for_each(|it| it.0.uses.sort_by_key(|it| Reverse(it.count)));
}

fn parts_of<'f>(graph: &Graph, prefix: &str, files: &'f [FileId]) -> Vec<(Part, &'f [FileId])> {
    let part_path = |file: &FileId| {
        let path = &graph.files()[*file].path;
        path[prefix.len()..]
            .find('/')
            .map_or(&path[..], |end| &path[..=prefix.len() + end])
    };
    let groups = files.chunk_by(|a, b| part_path(a) == part_path(b));
    let mut parts: Vec<_> = groups
        .map(|files| (Part::of(graph, part_path(&files[0]), files), files))
        .collect();
    parts.sort_by_key(|it| it.0.order());
    parts
}

impl Part {
    fn of(graph: &Graph, path: &str, files: &[FileId]) -> Self {
        let source = || {
            files
                .iter()
                .map(|&it| &graph.files()[it])
                .filter(|it| it.language.is_some())
        };
        Self {
            path: path.to_owned(),
            files: files.len(),
            source_files: source().count(),
            source_lines: source().map(|it| it.lines as usize).sum(),
            summary: String::new(),
            holds: Vec::new(),
            uses: Vec::new(),
            production_lines: source()
                .filter(|it| it.role == FileRole::Production)
                .map(|it| it.lines as usize)
                .sum(),
        }
    }

    fn order(&self) -> Reverse<(usize, usize)> {
        Reverse((self.production_lines, self.source_lines))
    }

    fn size(&self) -> String {
        let lines = count(self.source_lines, "line");
        match self.path.ends_with('/') {
            true => format!("{}, {lines}", count(self.source_files, "source file")),
            false => lines,
        }
    }
}
