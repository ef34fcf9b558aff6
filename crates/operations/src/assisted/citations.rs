//! Holding the places that a model cites against the graph. That proves a place, and not what is said of it.

use callweave_ask::{Cited, Evidence, citations};
use callweave_facts::{FileId, file_name};
use callweave_index::Graph;
use callweave_index::words::identifiers;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Citation {
    pub file: String,
    pub line: u32,
    /// Of the symbol that is there.
    pub name: Option<String>,
    pub verified: bool,
    pub problem: Option<String>,
    /// Where it ends in the answer.
    #[serde(skip)]
    pub end: usize,
}

/// The end of a path serves, if only one file has it.
fn file_meant(graph: &Graph, path: &str) -> Option<FileId> {
    let (files, path) = (graph.files(), path.trim_start_matches("./"));
    let mut ending = files
        .named(file_name(path))
        .iter()
        .filter(|&&it| files[it].path.ends_with(&format!("/{path}")));
    files
        .find(path)
        .or_else(|| ending.next().copied().filter(|_| ending.next().is_none()))
}

fn problem(
    graph: &Graph,
    file: FileId,
    cited: &Cited<'_>,
    evidence: &[Evidence],
) -> Option<String> {
    let (listed, lines) = (&graph.files()[file], cited.line..=cited.last_line);
    if cited.line == 0 || lines.is_empty() || cited.last_line > listed.lines {
        return Some(format!("the file has {} lines", listed.lines));
    }
    let is_there = |name: &str| {
        let mut around = graph
            .symbol_at(file, cited.line)
            .into_iter()
            .flat_map(|it| it.outwards());
        let is_on = |line| {
            graph
                .text(file)
                .is_some_and(|it| identifiers(it.line(line)).any(|it| it.1 == name))
        };
        around.any(|it| it.name() == name) || lines.clone().any(is_on)
    };
    let name = cited
        .name
        .filter(|it| !listed.path.ends_with(it))
        .and_then(|it| it.rsplit(['.', ':']).next());
    if let Some(name) = name.filter(|it| !is_there(it)) {
        return Some(format!("`{name}` is not there"));
    }
    let names_it = |text: &str| {
        text.match_indices(&listed.path).any(|it| {
            !text[..it.0].ends_with(|it: char| it.is_alphanumeric() || "_-./".contains(it))
        })
    };
    let was_shown = evidence.iter().any(|it| !it.failed && names_it(&it.result));
    (!was_shown).then(|| "the model was shown nothing of that file".to_owned())
}

pub(super) fn checked(graph: &Graph, answer: &str, evidence: &[Evidence]) -> Vec<Citation> {
    let check = |cited: Cited<'_>| {
        let file = file_meant(graph, cited.path);
        let problem = file.map_or(Some("there is no such file".to_owned()), |it| {
            problem(graph, it, &cited, evidence)
        });
        Citation {
            file: file
                .map_or(cited.path, |it| &graph.files()[it].path)
                .to_owned(),
            line: cited.line,
            name: file
                .and_then(|it| graph.standing_at(it, cited.line))
                .map(|it| it.qualified_name()),
            verified: problem.is_none(),
            problem,
            end: cited.end,
        }
    };
    citations(answer).into_iter().map(check).collect()
}
