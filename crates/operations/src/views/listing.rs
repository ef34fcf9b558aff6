//! Source in colour, with each name tied to what it means.

use std::ops::RangeInclusive;

use callweave_facts::{FileId, Language, without_arity};
use callweave_health::duplicates::{Ink, inks};
use callweave_impact::calls::runs;
use callweave_index::{Graph, Link};
use callweave_resolve::{EdgeKind, Evidence};
use rustc_hash::FxHashMap;

use super::{Handle, Views};
use crate::Failure;

/// A longer line is data.
const MOST_LINE_BYTES: usize = 1_000;

#[derive(Default)]
pub struct Listing {
    pub lines: Vec<Line>,
    /// As `status` names it.
    pub language: Option<&'static str>,
}

#[derive(Clone)]
pub struct Line {
    pub number: u32,
    pub spans: Vec<Span>,
}

#[derive(Clone)]
pub struct Span {
    pub text: String,
    pub ink: Ink,
    pub target: Option<Handle>,
    pub evidence: Evidence,
    pub is_call: bool,
}

impl Line {
    pub fn text(&self) -> String {
        self.spans.iter().map(|it| &*it.text).collect()
    }

    fn push(&mut self, text: &str, ink: Ink) {
        self.spans.push(Span {
            text: text.to_owned(),
            ink,
            target: None,
            evidence: Evidence::Exact,
            is_call: false,
        });
    }
}

impl Listing {
    pub(super) fn of(graph: &Graph, file: FileId, wanted: &RangeInclusive<u32>) -> Self {
        let Some(text) = graph.text(file) else {
            return Self::default();
        };
        let listed = &graph.files()[file];
        let mut listing = Self::of_text(listed.language, text.as_str(), wanted);
        let mut meanings = FxHashMap::<u32, Vec<Link<'_>>>::default();
        let links = graph
            .links(file)
            .filter(|it| it.reference().is_some() && wanted.contains(&it.line()));
        links.for_each(|it| meanings.entry(it.line()).or_default().push(it));
        for line in &mut listing.lines {
            tie(line, meanings.get(&line.number).map_or(&[], Vec::as_slice));
        }
        let first = *wanted.start().max(&1);
        for symbol in graph.symbols(file).filter(|it| it.stands_alone()) {
            let line = symbol.definition().line.checked_sub(first);
            let spans = line
                .and_then(|it| listing.lines.get_mut(it as usize))
                .into_iter()
                .flat_map(|it| &mut it.spans);
            let mut named =
                spans.filter(|it| it.target.is_none() && it.text == without_arity(symbol.name()));
            if let Some(span) = named.next() {
                span.target = Some(Handle::of(symbol));
            }
        }
        listing
    }

    fn of_text(language: Option<Language>, text: &str, wanted: &RangeInclusive<u32>) -> Self {
        // A notebook holds its code within JSON, which the lexer would misread.
        let language = language.filter(|it| !matches!(it, Language::Jupyter));
        let stretches =
            language.map_or_else(|| vec![(0..text.len(), Ink::Plain)], |it| inks(it, text));
        let (mut lines, mut number, mut bytes) = (Vec::<Line>::new(), 1, 0);
        let pieces = stretches.iter().flat_map(|(range, ink)| {
            text[range.clone()]
                .split_inclusive('\n')
                .map(move |it| (it, *ink))
        });
        for (piece, ink) in pieces {
            if number > *wanted.end() {
                break;
            } else if number >= *wanted.start() {
                if lines.last().is_none_or(|it| it.number != number) {
                    lines.push(Line {
                        number,
                        spans: Vec::new(),
                    });
                    bytes = 0;
                }
                let (line, whole) = (
                    lines.last_mut().expect("one was just added"),
                    piece.trim_end_matches(['\r', '\n']),
                );
                let shown =
                    &whole[..whole.floor_char_boundary(MOST_LINE_BYTES.saturating_sub(bytes))];
                if !shown.is_empty() {
                    line.push(shown, ink);
                }
                if bytes <= MOST_LINE_BYTES && shown.len() < whole.len() {
                    line.push(" …", Ink::Comment);
                }
                bytes += whole.len();
            }
            number += u32::from(piece.ends_with('\n'));
        }
        Self {
            lines,
            language: language.map(Language::name),
        }
    }

    /// Code that is in no file, in a language as `status` names it.
    pub fn of_example(language: &str, text: &str) -> Self {
        let language = Language::ALL.into_iter().find(|it| it.name() == language);
        Self::of_text(language, text, &(1..=u32::MAX))
    }
}

/// References know their line and not their column, so a name is tied only where the line leaves no doubt which it is.
fn tie(line: &mut Line, links: &[Link<'_>]) {
    let sites = links.chunk_by(|a, b| a.edge.site == b.edge.site);
    // A site's edges are its candidates, likeliest first, and the constructor of a class that it calls.
    let sites = Vec::from_iter(sites.filter_map(|it| {
        it.iter()
            .find(|it| it.edge.kind != EdgeKind::Construct)
            .or(it.first())
    }));
    let is_called =
        |spans: &[Span], at: usize| spans.get(at + 1).is_some_and(|it| it.text.starts_with('('));
    for at in 0..line.spans.len() {
        let spans = &line.spans;
        let name = spans[at].text.trim_start_matches('$');
        let mut meant = Vec::from_iter(
            sites
                .iter()
                .copied()
                .filter(|it| without_arity(it.name()).trim_start_matches('$') == name),
        );
        if spans[at].ink != Ink::Name && spans[at].ink != Ink::Keyword || meant.is_empty() {
            continue;
        }
        let mut namesakes =
            Vec::from_iter((0..spans.len()).filter(|&it| spans[it].text == spans[at].text));
        if namesakes.len() > 1 {
            meant.retain(|it| (it.edge.kind == EdgeKind::Call) == is_called(spans, at));
            namesakes.retain(|&it| is_called(spans, it) == is_called(spans, at));
        }
        let Some(&&link) = meant.first() else {
            continue;
        };
        if namesakes.len() <= meant.len()
            && meant.iter().all(|it| it.edge.target == link.edge.target)
        {
            let evidence = meant.iter().map(|it| it.edge.evidence).max();
            line.spans[at].target = link.target().map(Handle::of);
            line.spans[at].evidence = evidence.unwrap_or(link.edge.evidence);
            line.spans[at].is_call = runs(link);
        }
    }
}

impl Views<'_> {
    /// Some lines of each of some files. A file that is not indexed has none.
    pub fn listings(self, wanted: &[(&str, RangeInclusive<u32>)]) -> Result<Vec<Listing>, Failure> {
        self.project.run(self.progress, |session| {
            let graph = session.graph()?;
            let listing = |(path, lines): &(&str, _)| {
                graph
                    .files()
                    .find(path)
                    .map(|it| Listing::of(graph, it, lines))
                    .unwrap_or_default()
            };
            Ok(wanted.iter().map(listing).collect())
        })
    }
}
