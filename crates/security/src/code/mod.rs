//! The rules on code, and the flow of request input to the calls that they name.
//!
//! Each file that may matter (`roots`) is parsed into a [sketch](callweave_wiring::sketch), and each of its functions
//! is run once on abstract values (`flow`): the text that is known of a string, and whether request input (`inputs`) is
//! in it. A call of the project's own function with such input runs that function again with it. Every call and
//! assignment on the way is held against the rules' checks (`judge`).
//!
//! It errs towards silence. Input passes through an outside function only if that is known to carry it (`carriers`),
//! and it is not followed through a database, a file or another method's use of a field.

mod callee;
mod calls;
mod carriers;
mod checks;
mod flow;
mod functions;
mod inputs;
mod judge;
mod names;
mod roots;
mod value;

use std::ops::RangeInclusive;

use callweave_facts::{FileId, FileRole, Language};
use callweave_index::words::identifiers;
use callweave_index::{Graph, on_workers};
use callweave_search::{Filter, by_pattern_in};
use callweave_wiring::sketch::Sketches;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::checks::Book;
pub(crate) use self::checks::example_path;
pub use self::checks::{Checks, label_of};
use self::functions::Analysis;
use crate::{Hit, Rule, Scan, Severity};

/// A call that does harm if it is given input, and is given something that is not a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sensitive {
    pub rule: usize,
    pub file: FileId,
    pub line: u32,
}

pub(crate) fn scan(graph: &Graph, rules: &[Rule], files: &[FileId]) -> Scan {
    survey(graph, rules, files).0
}

/// A hit is kept if it, or a step of its flow, is in one of the files.
pub fn survey(graph: &Graph, rules: &[Rule], files: &[FileId]) -> (Scan, Vec<Sensitive>) {
    let book = Book::of(rules);
    survey_from(
        graph,
        &book,
        files,
        None,
        |it| it,
        |judged| roots::of(graph, &book, judged),
    )
}

/// What stands on some lines of a file. Input is traced from other files only if there is a sensitive call for it
/// to reach, which in most code there is not.
pub fn survey_lines(
    graph: &Graph,
    rules: &[Rule],
    file: FileId,
    lines: &RangeInclusive<u32>,
) -> (Vec<Hit>, Vec<Sensitive>) {
    let book = Book::of(rules);
    let on_lines = |roots: &dyn Fn(&[FileId]) -> Vec<FileId>| {
        let (Scan { mut hits, .. }, mut calls) =
            survey_from(graph, &book, &[file], Some(lines), |it| it, roots);
        hits.retain(|it| it.file == file && lines.contains(&it.line));
        calls.retain(|it| lines.contains(&it.line));
        (hits, calls)
    };
    match on_lines(&<[FileId]>::to_vec) {
        (hits, calls) if calls.is_empty() => (hits, calls),
        _ => on_lines(&|judged| roots::of(graph, &book, judged)),
    }
}

/// What the generated files would give if they were written by hand. Input is not traced into them.
pub fn survey_generated(graph: &Graph, rules: &[Rule]) -> Vec<Hit> {
    let generated = graph
        .files()
        .iter()
        .filter(|it| it.1.role == FileRole::Generated);
    let taken_as = |role| {
        if role == FileRole::Generated {
            FileRole::Production
        } else {
            role
        }
    };
    let files = Vec::from_iter(generated.map(|it| it.0));
    let (Scan { mut hits, .. }, _) = survey_from(
        graph,
        &Book::of(rules),
        &files,
        None,
        taken_as,
        <[FileId]>::to_vec,
    );
    hits.retain(|it| graph.files()[it.file].role == FileRole::Generated);
    hits
}

/// `roots` gives the files from which to start, for those that are judged.
fn survey_from(
    graph: &Graph,
    book: &Book<'_>,
    files: &[FileId],
    lines: Option<&RangeInclusive<u32>>,
    taken_as: fn(FileRole) -> FileRole,
    roots: impl Fn(&[FileId]) -> Vec<FileId>,
) -> (Scan, Vec<Sensitive>) {
    let mut scan = Scan::default();
    let mut judged = Vec::new();
    for &file in files.iter().filter(|_| !book.is_empty()) {
        let Some((entry, language)) = graph
            .files()
            .get(file)
            .and_then(|it| Some((it, it.language?)))
        else {
            continue;
        };
        match (
            taken_as(entry.role),
            label_of(language).filter(|_| language != Language::Jupyter),
        ) {
            (FileRole::Test, _) => scan.unchecked.push((file, "tests")),
            (FileRole::Vendored | FileRole::Generated, _) => {
                scan.unchecked.push((file, "vendored or generated"))
            }
            (_, None) => scan.unchecked.push((file, language.name())),
            (_, Some(label)) => {
                scan.checked.push((file, label));
                scan.unchecked
                    .extend(entry.fault.as_ref().map(|_| (file, "only partly parsed")));
                judged.push(file);
            }
        }
    }
    let (sketches, roots) = (Sketches::new(graph), roots(&judged));
    let (mut hits, mut sensitive) = on_workers(|| {
        roots.par_iter().for_each(|&it| _ = sketches.of(it));
        let mut analysis = Analysis::new(graph, &sketches, book, &roots);
        roots.iter().for_each(|&it| analysis.file(it));
        analysis.verdicts.finish()
    });
    hits.extend(pattern_hits(graph, book, &judged, lines));
    let wanted: FxHashSet<FileId> = judged.into_iter().collect();
    let role = |file: FileId, line| {
        taken_as(
            graph
                .symbol_at(file, line)
                .map_or(graph.files()[file].role, |it| it.role()),
        )
    };
    hits.retain(|it| {
        wanted.contains(&it.file) || it.flow.iter().any(|it| wanted.contains(&it.file))
    });
    for mut hit in hits {
        match role(hit.file, hit.line) {
            FileRole::Production => {}
            FileRole::Example => hit.severity = Severity::Low,
            _ => continue,
        }
        let within = graph
            .standing_at(hit.file, hit.line)
            .map(|it| it.qualified_name());
        let text = graph.text(hit.file).map_or("", |it| it.line(hit.line));
        hit.identity = within.unwrap_or_default() + &String::from_iter(text.split_whitespace());
        scan.hits.push(hit);
    }
    sensitive
        .retain(|it| wanted.contains(&it.file) && role(it.file, it.line) == FileRole::Production);
    (scan, sensitive)
}

fn pattern_hits(
    graph: &Graph,
    book: &Book<'_>,
    files: &[FileId],
    lines: Option<&RangeInclusive<u32>>,
) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (label, rule, check, pattern) in book.patterns() {
        let is_own = |&it: &FileId| graph.files()[it].language.and_then(label_of) == Some(label);
        // To match a pattern costs a parse of the whole file.
        let may_match = |&file: &FileId| {
            let Some((lines, text)) = lines.and_then(|it| Some((it, graph.text(file)?))) else {
                return true;
            };
            let lines = *lines.start()..=graph.files()[file].lines.min(*lines.end());
            let mut words = identifiers(pattern).filter(|it| !pattern[..it.0].ends_with('$'));
            words.all(|word| lines.clone().any(|it| text.line(it).contains(word.1)))
        };
        let files: Vec<FileId> = files
            .iter()
            .copied()
            .filter(is_own)
            .filter(may_match)
            .collect();
        let lines = by_pattern_in(graph, &files, pattern, &Filter::default()).unwrap_or_default();
        hits.extend(lines.iter().map(|it| Hit {
            rule,
            file: it.file,
            line: it.line,
            severity: check.severity.unwrap_or(book.rules[rule].severity),
            detail: String::new(),
            identity: String::new(),
            flow: Vec::new(),
        }));
    }
    hits
}
