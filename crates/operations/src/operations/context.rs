use callweave_facts::FileRole;
use callweave_index::{Graph, Symbol};
use callweave_resolve::EdgeKind;
use callweave_search::{Filter, Passage, RankedFile};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check_query;
use crate::answer::{Answer, Binding, BlindSpots, Card, Constants, Excerpt, Mention, Page, Step};
use crate::catalogue::Operation;
use crate::finding::Finder;
use crate::noted::Attached;
use crate::session::Session;
use crate::{Failure, Toolset};
use callweave_impact::Node;
use callweave_impact::calls::{calls_in, calls_of, paths};

/// The right file is rarely further down.
const MOST_FILES: usize = 8;
/// Beyond the first few, a file is listed only if it is close to the best.
const LEAST_FILES: usize = 5;

/// A task that is only names asks for those symbols, and little else.
const FILES_FOR_NAMES: usize = 3;
const SYMBOLS_NAMED_IN_A_FILE: usize = 3;
/// With more, the usual budget leaves none of them enough source to act on.
const MOST_PASSAGES: usize = 6;
/// A file this far behind the best is about a twentieth as likely.
const MOST_LAG: f32 = 3.0;
/// Beyond this, the reader had better ask `show` for the whole symbol.
const MOST_SOURCE_LINES: usize = 60;
/// The best matching lines of a passage, around which it unfolds, and how far.
const ANCHORS: usize = 6;
const REACH: u32 = 8;
const DOC_ANCHORS: usize = 2;
const MOST_NEIGHBOURS_LISTED: usize = 3;
/// Two symbols that are further apart are not related in a way that a path explains.
const PATH_DEPTH: usize = 4;

/// Start here: the files and code for a task, a question, an issue or a stack trace.
///
/// Gives ranked files, then the best symbols with numbered source, their callers and their tests.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Context {
    /// What you want to find or do, in words, with any names or error text; the first line counts most
    task: String,
}

#[derive(Serialize)]
pub(super) struct Briefing {
    /// Whether even the best files lack most of the task's telling words.
    weak: bool,
    /// What a model that is set could not do.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    files: Vec<Candidate>,
    passages: Vec<Shown>,
    /// From one symbol that the task names to another.
    path: Vec<Step>,
    #[serde(skip_serializing_if = "Binding::is_empty")]
    decisions: Binding,
    #[serde(flatten)]
    notes: Attached,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

#[derive(Serialize)]
struct Candidate {
    file: String,
    symbols: Vec<Mention>,
}

#[derive(Serialize)]
struct Shown {
    file: String,
    symbol: Option<Card>,
    /// The lines of its doc comment that match, if that stands above the source.
    doc: Excerpt,
    source: Excerpt,
    constants: Constants,
    callers: Vec<Mention>,
    callers_by_dispatch: Vec<Mention>,
    /// For a variable or a constant.
    readers: Vec<Mention>,
    tests: Vec<Mention>,
}

impl Operation for Context {
    const NAME: &str = "context";
    const TOOLSET: Option<Toolset> = Some(Toolset::Core);
    type Answer = Briefing;

    fn run(&self, session: &Session<'_>) -> Result<Briefing, Failure> {
        check_query("task", self.task.trim())?;
        let graph = session.graph()?;
        let finder = Finder::new(&session.project.settings);
        let (mut ranking, notice) = finder.rank(graph, &self.task, &Filter::default());
        let best = ranking.files.first().map_or(0.0, |it| it.score);
        let close = ranking
            .files
            .partition_point(|it| best - it.score < MOST_LAG);
        if ranking.is_only_names {
            ranking
                .files
                .sort_by_key(|file| !ranking.named.iter().any(|it| it.file == file.file));
            ranking
                .files
                .truncate(ranking.named.len().max(FILES_FOR_NAMES));
        } else {
            ranking.files.truncate(close.clamp(LEAST_FILES, MOST_FILES));
        }
        let files = ranking.files.iter().map(|file| Candidate::of(graph, file));
        let best = ranking.best_passages(MOST_PASSAGES);
        let passages = best.iter().filter_map(|it| Shown::of(graph, it));
        let code: Vec<Node<'_>> = best
            .iter()
            .map(|it| Node {
                file: it.file,
                symbol: it.symbol,
            })
            .collect();
        Ok(Briefing {
            weak: ranking.is_weak,
            notice,
            files: files.collect(),
            passages: passages.collect(),
            path: path_between(&ranking.named),
            decisions: Binding::on(session.project, graph, &code),
            notes: Attached::to_code(session.project, graph, &code),
            blind_spots: BlindSpots::of(graph, None),
        })
    }
}

/// The best matching lines, each with its neighbours in the same paragraph.
fn matching_doc(symbol: Symbol<'_>, anchors: &[u32]) -> Option<Excerpt> {
    let (definition, text) = (symbol.definition(), symbol.graph.text(symbol.file)?);
    let above = symbol.doc_lines()?;
    let has_words = |line: &u32| text.line(*line).contains(char::is_alphabetic);
    let matching = anchors
        .iter()
        .filter(|it| above.contains(it) && !definition.kind.is_variable())
        .take(DOC_ANCHORS);
    let lines = matching
        .flat_map(|&it| [it, it + 1, it - 1])
        .filter(has_words);
    Some(Excerpt::new(text, above.clone(), lines).telling_only()).filter(|it| it.len() > 0)
}

fn path_between(named: &[Symbol<'_>]) -> Vec<Step> {
    let mut functions = named.iter().filter(|it| it.definition().kind.is_function());
    let (Some(&first), Some(&second)) = (functions.next(), functions.next()) else {
        return Vec::new();
    };
    let path = |from, to| paths(&calls_in(from), calls_in, to, PATH_DEPTH, 1, false).pop();
    let found = path(first, second).or_else(|| path(second, first));
    found.into_iter().flatten().map(Step::down).collect()
}

impl Candidate {
    fn of(graph: &Graph, ranked: &RankedFile<'_>) -> Self {
        let symbols = ranked.passages.iter().filter_map(|it| it.0.symbol);
        Self {
            file: graph.files()[ranked.file].path.clone(),
            symbols: symbols
                .take(SYMBOLS_NAMED_IN_A_FILE)
                .map(Mention::of)
                .collect(),
        }
    }
}

impl Shown {
    fn of(graph: &Graph, passage: &Passage<'_>) -> Option<Self> {
        let anchors = &passage.lines[..passage.lines.len().min(ANCHORS)];
        let around = (0..=REACH).flat_map(|reach| {
            anchors
                .iter()
                .flat_map(move |line| [line + reach, line.saturating_sub(reach)])
        });
        let file = &graph.files()[passage.file];
        let source = match passage.symbol {
            Some(symbol) if symbol.definition().kind.is_type() => {
                let members = symbol
                    .members()
                    .into_iter()
                    .filter(|it| it.parent() == Some(symbol));
                let outline: Vec<u32> = members.map(|it| it.definition().line).collect();
                let opening = symbol.definition().line..symbol.definition().line + REACH;
                let before_members = opening.take_while(|line| outline.iter().all(|it| line < it));
                let lines: Vec<u32> = anchors.iter().copied().chain(before_members).collect();
                Excerpt::of(symbol, lines.into_iter().chain(outline)).telling_only()
            }
            Some(symbol) if symbol.definition().kind.is_variable() => {
                let (text, definition) = (graph.text(passage.file)?, symbol.definition());
                let is_comment =
                    |line: &u32| text.line(*line).trim_start().starts_with(['#', '/', '*']);
                let above = (1..definition.first_line)
                    .rev()
                    .take(REACH as usize)
                    .take_while(is_comment)
                    .last();
                let first = std::iter::once(definition.line);
                Excerpt::new(
                    text,
                    above.unwrap_or(definition.first_line)..=definition.last_line,
                    first.chain(around),
                )
            }
            Some(symbol) => Excerpt::of(symbol, around),
            None => {
                let best = passage.lines[0];
                let range = best.saturating_sub(REACH).max(1)..=(best + REACH).min(file.lines);
                Excerpt::new(graph.text(passage.file)?, range, around)
            }
        };
        let mut calls = passage.symbol.map_or(Vec::new(), calls_of);
        calls.retain(|call| !call.is_doubtful());
        let places = |is_test: bool, by_dispatch: bool| {
            let calls = calls.iter().filter(|it| it.via.is_some() == by_dispatch);
            let links = calls
                .map(|it| it.link)
                .filter(|it| (it.role() == FileRole::Test) == is_test);
            Mention::places(links.collect())
        };
        let variable = passage
            .symbol
            .filter(|it| it.definition().kind.is_variable());
        let mut reads = variable.map_or(Vec::new(), Symbol::incoming);
        reads.retain(|it| it.edge.kind == EdgeKind::Read);
        Some(Self {
            readers: Mention::places(reads),
            doc: passage
                .symbol
                .and_then(|it| matching_doc(it, anchors))
                .unwrap_or_default(),
            constants: passage.symbol.map(Constants::read_by).unwrap_or_default(),
            file: file.path.clone(),
            symbol: passage.symbol.map(Card::of),
            source,
            callers: places(false, false),
            callers_by_dispatch: places(false, true),
            tests: places(true, false),
        })
    }

    /// `place` counts from 1; each passage gets less room than the one before.
    fn write(&self, page: &mut Page, place: usize) {
        page.gap();
        page.line(self.symbol.as_ref().map_or(self.file.clone(), Card::title));
        let lines = page.allow(self.doc.len(), 4 * place);
        self.doc.write(page, lines);
        let lines = page.allow(self.source.len().min(MOST_SOURCE_LINES), place);
        self.source.write(page, lines);
        self.constants.write(page, &self.file, 4 * place);
        for (label, all) in [
            ("callers", &self.callers),
            ("callers by dispatch", &self.callers_by_dispatch),
            ("read in", &self.readers),
            ("tests", &self.tests),
        ] {
            page.row_of_at_most(MOST_NEIGHBOURS_LISTED, label, all, 8 * place);
        }
    }
}

impl Answer for Briefing {
    fn write(&self, page: &mut Page) {
        self.notice.iter().for_each(|it| page.line(it));
        if self.files.is_empty() {
            page.line("no indexed file has any of these words; try the names or words that the code would use");
            self.blind_spots.write(page, true);
            return;
        }
        if self.weak {
            page.line(
                "weak match: no file has most of these words; try the ones that the code would use",
            );
        }
        page.line("files, best first:");
        for candidate in &self.files {
            let shown = page.allow(candidate.symbols.len(), 6);
            let symbols = candidate.symbols[..shown]
                .iter()
                .map(|it| format!("{} {}", it.line, it.name));
            let symbols = symbols.collect::<Vec<_>>().join(", ");
            page.line(format_args!("  {}  {symbols}", candidate.file));
        }
        self.decisions.write(page, 8);
        self.notes.write(page, 8);
        if !self.path.is_empty() {
            page.gap();
            page.line("call path:");
            Step::write_path(page, &self.path);
        }
        let shown = page.allow(self.passages.len(), 8);
        for (place, passage) in (1..).zip(&self.passages[..shown]) {
            passage.write(page, place);
        }
    }
}
