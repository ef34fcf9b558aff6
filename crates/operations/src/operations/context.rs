use callweave_facts::FileRole;
use callweave_index::{Graph, Symbol};
use callweave_search::{Filter, Passage, RankedFile, Ranking, rank};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check_query;
use crate::answer::{Answer, BlindSpots, Card, Excerpt, Mention, Page, Step};
use crate::calls::{calls_of, paths};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::{Failure, Toolset};

/// The right file is rarely further down.
const MOST_FILES: usize = 8;
/// Beyond the first few, a file is listed only if it has this share of the best one's score.
const LEAST_FILES: usize = 5;
const LEAST_FILE_SHARE: f32 = 0.5;
const SYMBOLS_NAMED_IN_A_FILE: usize = 3;
/// With more, the usual budget leaves none of them enough source to act on.
const MOST_PASSAGES: usize = 4;
/// Source comes from this many of the best files.
const FILES_WITH_SOURCE: usize = 3;
/// A file's second passage must score this share of the best one anywhere.
const LEAST_SECOND_SHARE: f32 = 0.7;
/// Beyond this, the reader had better ask `show` for the whole symbol.
const MOST_SOURCE_LINES: usize = 60;
/// The best matching lines of a passage, around which it unfolds, and how far.
const ANCHORS: usize = 6;
const REACH: u32 = 8;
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
    files: Vec<Candidate>,
    passages: Vec<Shown>,
    /// From one symbol that the task names to another.
    path: Vec<Step>,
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
    source: Excerpt,
    callers: Vec<Mention>,
    callers_by_dispatch: Vec<Mention>,
    tests: Vec<Mention>,
}

impl Operation for Context {
    const NAME: &str = "context";
    const TOOLSET: Option<Toolset> = Some(Toolset::Core);
    type Answer = Briefing;

    fn run(&self, session: &Session<'_>) -> Result<Briefing, Failure> {
        check_query("task", self.task.trim())?;
        let graph = session.graph()?;
        let mut ranking = rank(graph, &self.task, &Filter::default());
        let best = ranking.files.first().map_or(0.0, |it| it.score);
        let close = ranking
            .files
            .partition_point(|it| it.score >= best * LEAST_FILE_SHARE);
        ranking.files.truncate(close.clamp(LEAST_FILES, MOST_FILES));
        let files = ranking.files.iter().map(|file| Candidate::of(graph, file));
        let passages = chosen(&ranking)
            .into_iter()
            .filter_map(|it| Shown::of(graph, it));
        Ok(Briefing {
            weak: ranking.is_weak,
            files: files.collect(),
            passages: passages.collect(),
            path: path_between(&ranking.named),
            blind_spots: BlindSpots::of(graph, None),
        })
    }
}

/// The symbols that the task names, then the best of the best files.
fn chosen<'r, 'g>(ranking: &'r Ranking<'g>) -> Vec<&'r Passage<'g>> {
    let all = ranking.files.iter().flat_map(|it| &it.passages);
    let is_named =
        |it: Symbol<'g>| ranking.named.contains(&it) && !it.definition().kind.is_variable();
    let named = all
        .map(|it| &it.0)
        .filter(|it| it.symbol.is_some_and(is_named));
    let leading = ranking
        .files
        .iter()
        .take(FILES_WITH_SOURCE)
        .flat_map(|file| {
            let second = file.passages.get(1).filter(|it| it.1 >= LEAST_SECOND_SHARE);
            file.passages
                .first()
                .into_iter()
                .chain(second)
                .map(|it| &it.0)
        });
    let mut chosen: Vec<&Passage<'g>> = Vec::new();
    for passage in named.take(MOST_PASSAGES / 2).chain(leading) {
        // Of a class and its method, the method is the place to act.
        if let Some(holder) = chosen.iter_mut().find(|it| holds(it, passage)) {
            *holder = passage;
        } else if !chosen.iter().any(|it| holds(passage, it)) {
            chosen.push(passage);
        }
    }
    chosen.truncate(MOST_PASSAGES);
    chosen
}

/// Whether one passage is the other, or stands around it.
fn holds<'g>(outer: &Passage<'g>, inner: &Passage<'g>) -> bool {
    let mut around = inner.symbol.into_iter().flat_map(Symbol::outwards);
    std::ptr::eq(outer, inner) || around.any(|it| Some(it) == outer.symbol)
}

fn path_between(named: &[Symbol<'_>]) -> Vec<Step> {
    let mut functions = named.iter().filter(|it| it.definition().kind.is_function());
    let (Some(&first), Some(&second)) = (functions.next(), functions.next()) else {
        return Vec::new();
    };
    let path = |from, to| paths(from, to, PATH_DEPTH, 1, false).pop();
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
        Some(Self {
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
        let lines = page.allow(self.source.len().min(MOST_SOURCE_LINES), place);
        self.source.write(page, lines);
        for (label, all) in [
            ("callers", &self.callers),
            ("callers by dispatch", &self.callers_by_dispatch),
            ("tests", &self.tests),
        ] {
            page.row_of_at_most(MOST_NEIGHBOURS_LISTED, label, all, 8 * place);
        }
    }
}

impl Answer for Briefing {
    fn write(&self, page: &mut Page) {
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
        if !self.path.is_empty() {
            page.gap();
            page.line("call path:");
            Step::write_path(page, &self.path);
        }
        let shown = page.allow(self.passages.len(), 3);
        for (place, passage) in (1..).zip(&self.passages[..shown]) {
            passage.write(page, place);
        }
    }
}
