//! The comments that cite a record, by its number or its file.

use callweave_facts::{DefinitionFlags, FileId, FileRole};
use callweave_index::words::Word;
use callweave_index::{Graph, on_workers};
use rayon::prelude::*;

use super::candidates::is_markdown;
use super::comments::is_in_comment;
use super::numbers::numbers_in;
use super::record::Pointer;
use super::register::Meant;
use super::{Application, Basis, Flaw, Problem, RecordId, Register, Status, Subject, Survey};

/// A comment's sentence rarely spans more lines than these on either side.
const LINES_AROUND: u32 = 2;
/// A comment with one of these knows that what it cites is past.
const HINDSIGHT: [&str; 10] = [
    "supersed",
    "superced",
    "replac",
    "former",
    "previous",
    "original",
    "legacy",
    "no longer",
    "used to",
    "histor",
];

pub(super) struct Citation {
    file: FileId,
    line: u32,
    written: String,
    pub meant: Meant,
}

impl Citation {
    /// The symbol that the comment stands in or right above, or else its file.
    pub fn subject<'g>(&self, graph: &'g Graph) -> Subject<'g> {
        let is_comment = |line: &u32| {
            let text = graph
                .text(self.file)
                .map_or("", |it| it.line(*line).trim_start());
            text.starts_with(['#', '/', '*']) && !text.starts_with("//!")
        };
        let below = (self.line..)
            .find(|it| !is_comment(it))
            .unwrap_or(self.line);
        let symbols = || {
            graph
                .symbols(self.file)
                .filter(|it| !it.has(DefinitionFlags::LOCAL))
        };
        let described = symbols().find(|it| {
            it.definition().first_line <= below
                && below <= it.definition().line
                && below > self.line
        });
        described
            .or_else(|| graph.symbol_at(self.file, self.line))
            .map_or(Subject::File(self.file), Subject::Symbol)
    }
}

impl Register {
    /// By line.
    pub(super) fn citations_in(&self, graph: &Graph, id: FileId) -> Vec<Citation> {
        let file = &graph.files()[id];
        let is_own = !matches!(
            file.role,
            FileRole::Document | FileRole::Vendored | FileRole::Generated
        ) && !is_markdown(&file.path);
        let Some(source) = is_own.then(|| graph.text(id)).flatten() else {
            return Vec::new();
        };
        let text = source.as_str();
        let (mut found, mut paths) = (Vec::new(), Vec::new());
        for (at, ending) in text.match_indices(".md") {
            let is_part = |it: char| it.is_alphanumeric() || "_-./:%".contains(it);
            let range = text[..at].trim_end_matches(is_part).len()..at + ending.len();
            let written = text[range.clone()].trim_start_matches('/');
            if !text[range.end..].starts_with(char::is_alphanumeric) {
                let pointer = Pointer {
                    written: written.to_owned(),
                    address: Some(written.to_owned()),
                    number: None,
                };
                let meant = self.meant(graph, &file.path, &pointer);
                if !matches!(meant, Meant::Unclear) {
                    found.push((range.end - 1, pointer.written, meant));
                }
                paths.push(range);
            }
        }
        for number in numbers_in(text) {
            let (at, key) = (number.range.start, number.number());
            if !self.series.contains_key(&key.series)
                || !number.may_be_local()
                || paths.iter().any(|it| it.contains(&at))
                || number.is_foreign(text)
            {
                continue;
            }
            let written = &text[number.range.clone()];
            let has_url = || source.line(source.line_of(at as u32)).contains("://");
            match self.numbered(graph, &file.path, &key) {
                // Other projects have RFCs too, and few pad their numbers.
                Meant::Missing
                    if has_url() || key.series == "RFC" && !written.starts_with("RFC-0") => {}
                // A plain number beyond the last is an example, or another project's.
                Meant::Missing
                    if !number.digits.starts_with('0') && key.value > self.series[&key.series] => {}
                Meant::Unclear => {}
                meant => found.push((at, written.to_owned(), meant)),
            }
        }
        found.retain(|it| is_in_comment(text, graph.facts(id), it.0));
        found.sort_by_key(|it| it.0);
        let citations = found.into_iter().map(|(at, written, meant)| Citation {
            file: id,
            line: source.line_of(at as u32),
            written,
            meant,
        });
        citations.collect()
    }

    pub(super) fn survey_citations<'g>(&self, graph: &'g Graph, survey: &mut Survey<'g>) {
        let words = self
            .series
            .keys()
            .filter_map(|it| it.split('-').next())
            .chain(["md"]);
        let mut files: Vec<FileId> = words
            .flat_map(|it| graph.files_with(Word::of(it)))
            .map(|it| it.0)
            .collect();
        files.sort_by(|&a, &b| graph.files().order(a, b));
        files.dedup();
        let all: Vec<Vec<Citation>> = on_workers(|| {
            files
                .par_iter()
                .map(|&it| self.citations_in(graph, it))
                .collect()
        });
        for citations in &all {
            for citation @ &Citation { file, line, .. } in citations {
                let mut flag = |record, problem| {
                    survey.flaws.push(Flaw {
                        file,
                        line,
                        record,
                        problem,
                    })
                };
                match citation.meant {
                    Meant::Record(id) => {
                        if self[id].status == Status::Superseded
                            && !self.is_knowing(graph, id, citation, citations)
                        {
                            flag(Some(id), Problem::CitesSuperseded);
                        }
                        let subject = citation.subject(graph);
                        survey.applications.push((
                            id,
                            Application {
                                subject,
                                basis: Basis::Cited,
                                line,
                            },
                        ));
                    }
                    // Tests make up records.
                    _ if graph.files()[file].role == FileRole::Test => {}
                    _ => flag(None, Problem::CitesMissing(citation.written.clone())),
                }
            }
        }
    }

    /// Whether a comment that cites a superseded record says so, or cites its successor too.
    fn is_knowing(
        &self,
        graph: &Graph,
        old: RecordId,
        citation: &Citation,
        all: &[Citation],
    ) -> bool {
        let Some(text) = graph.text(citation.file) else {
            return false;
        };
        // Lines of code beside it may have any word.
        let is_comment = |line: &u32| {
            text.line(*line)
                .trim_start()
                .starts_with(['#', '/', '*', '-'])
        };
        let above = (citation.line.saturating_sub(LINES_AROUND)..citation.line)
            .rev()
            .take_while(is_comment);
        let below = (citation.line + 1..=citation.line + LINES_AROUND).take_while(is_comment);
        let lines = Vec::from_iter(above.chain([citation.line]).chain(below));
        let later = [self.current(old), self[old].superseded_by.clone()].concat();
        let has_hindsight = |line: &u32| {
            let text = text
                .line(*line)
                .replace(&citation.written, "")
                .to_lowercase();
            HINDSIGHT.iter().any(|it| text.contains(it))
        };
        lines.iter().any(has_hindsight)
            || all.iter().any(|it| {
                lines.contains(&it.line)
                    && matches!(it.meant, Meant::Record(id) if later.contains(&id))
            })
    }
}
