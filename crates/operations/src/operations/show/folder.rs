use std::cmp::Reverse;

use callweave_facts::{FileId, FileRole};
use callweave_index::Graph;
use serde::Serialize;

use crate::answer::{Page, clipped, count};

const MOST_SUMMARY_CHARACTERS: usize = 100;

#[derive(Serialize)]
pub(super) struct FolderView {
    #[serde(flatten)]
    whole: Part,
    /// What stands directly in it: production code first, and the largest first.
    parts: Vec<Part>,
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
    #[serde(skip)]
    has_production_code: bool,
}

/// Enough names to tell what a folder is for.
const MOST_NAMES_HELD: usize = 6;

impl FolderView {
    pub fn of(graph: &Graph, folder: &str) -> Self {
        let files = graph.files().below(folder);
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let mut parts = parts_of(graph, &prefix, files);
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
            whole: Part::of(graph, if folder.is_empty() { "./" } else { &prefix }, files),
            parts: parts.into_iter().map(|it| it.0).collect(),
        }
    }

    pub fn write(&self, page: &mut Page) {
        page.line(format_args!("{}  {}", self.whole.path, self.whole.size()));
        let (code, other): (Vec<&Part>, Vec<&Part>) =
            self.parts.iter().partition(|it| it.source_files > 0);
        page.list(&code, 1, |part| {
            let about = [
                clipped(&part.summary, MOST_SUMMARY_CHARACTERS).into_owned(),
                part.holds.join(" "),
            ];
            format!("  {}  {}  {}", part.path, part.size(), about.concat())
        });
        let other: Vec<&str> = other.iter().map(|it| &*it.path).collect();
        page.row("no source", &other, 2);
    }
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
    parts.sort_by_key(|(part, _)| Reverse((part.has_production_code, part.source_lines)));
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
            has_production_code: source().any(|it| it.role == FileRole::Production),
        }
    }

    fn size(&self) -> String {
        let lines = count(self.source_lines, "line");
        match self.path.ends_with('/') {
            true => format!("{}, {lines}", count(self.source_files, "source file")),
            false => lines,
        }
    }
}
