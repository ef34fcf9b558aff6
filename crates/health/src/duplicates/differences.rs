//! What differs among copies, found by laying each one's tokens beside those of the first.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use callweave_facts::DefinitionFlags;
use callweave_index::Symbol;
use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxHashSet;

use super::body::read_body;
use super::token::{Class, Token};

#[derive(Default)]
pub struct Differences<'g> {
    /// In the order of their first use.
    pub parameters: Vec<Parameter>,
    /// By member and line.
    pub departures: Vec<Departure<'g>>,
}

/// A name or a constant that is not the same in every member.
#[derive(PartialEq, Eq)]
pub struct Parameter {
    /// Of its first use in the first member.
    pub line: u32,
    pub is_constant: bool,
    /// As each member writes it; `None` where it lacks that code.
    pub values: Vec<Option<String>>,
}

/// Lines that a near copy has and the first member lacks, or the reverse.
#[derive(PartialEq, Eq)]
pub struct Departure<'g> {
    pub symbol: Symbol<'g>,
    pub lines: RangeInclusive<u32>,
}

struct Body<'g> {
    symbol: Symbol<'g>,
    text: Cow<'g, str>,
    tokens: Vec<Token>,
    /// The line of each token.
    lines: Vec<u32>,
    /// The names in it that mean something defined outside it, however they are spelled.
    outward: FxHashSet<&'g str>,
}

impl<'g> Body<'g> {
    fn of(symbol: Symbol<'g>) -> Self {
        let (file, definition) = (symbol.graph.text(symbol.file), symbol.definition());
        let mut tokens = Vec::new();
        let text = read_body(
            symbol.facts.language,
            file.map_or("", |it| it.as_str()),
            definition,
            &mut tokens,
        );
        let (mut line, mut at) = (file.map_or(1, |it| it.line_of(definition.header.end)), 0);
        let lines = tokens.iter().map(|token| {
            line += text[at..token.start as usize].matches('\n').count() as u32;
            at = token.start as usize;
            line.min(definition.last_line)
        });
        let outward = symbol.outgoing().filter(|link| {
            link.outside().is_some()
                || link
                    .target()
                    .is_some_and(|it| !it.has(DefinitionFlags::LOCAL))
        });
        Self {
            symbol,
            lines: lines.collect(),
            outward: outward.map(|it| it.name()).collect(),
            text,
            tokens,
        }
    }

    fn spelling(&self, token: usize) -> &str {
        &self.text[self.tokens[token].range()]
    }

    /// Whether a token means the same whatever it is called.
    fn is_own(&self, token: usize) -> bool {
        let spelling = self.spelling(token);
        spelling == self.symbol.name()
            || self.tokens[token].class == Class::Variable && !self.outward.contains(spelling)
    }

    fn departure(&self, tokens: Range<u32>) -> Option<Departure<'g>> {
        let mut written = tokens
            .map(|it| it as usize)
            .filter(|&it| !self.spelling(it).is_empty());
        let first = written.next()?;
        let lines = self.lines[first]..=self.lines[written.next_back().unwrap_or(first)];
        Some(Departure {
            symbol: self.symbol,
            lines,
        })
    }
}

impl<'g> Differences<'g> {
    pub(super) fn among(symbols: &[Symbol<'g>]) -> Self {
        let bodies: Vec<Body<'g>> = symbols.iter().map(|&it| Body::of(it)).collect();
        let (first, mut found) = (&bodies[0], Self::default());
        let counterparts: Vec<_> = bodies
            .iter()
            .map(|it| align(first, it, &mut found.departures))
            .collect();
        let mut seen = FxHashSet::default();
        for (at, token) in first.tokens.iter().enumerate() {
            let row = || {
                bodies
                    .iter()
                    .zip(&counterparts)
                    .map(|(body, places)| Some((body, places[at]?)))
            };
            let differs = row()
                .flatten()
                .any(|(body, it)| body.tokens[it].hash != token.hash);
            if !differs || row().flatten().all(|(body, it)| body.is_own(it)) {
                continue;
            }
            let values: Vec<_> = row()
                .map(|it| it.map(|(body, it)| body.spelling(it).to_owned()))
                .collect();
            if seen.insert(values.clone()) {
                let is_constant = token.class == Class::Constant;
                found.parameters.push(Parameter {
                    line: first.lines[at],
                    is_constant,
                    values,
                });
            }
        }
        let place = |symbol| symbols.iter().position(|&it| it == symbol);
        found
            .departures
            .sort_by_key(|it| (place(it.symbol), *it.lines.start()));
        found.departures.dedup_by(|next, known| {
            let touches =
                next.symbol == known.symbol && *next.lines.start() <= known.lines.end() + 1;
            if touches {
                known.lines = *known.lines.start()..=*known.lines.end().max(next.lines.end());
            }
            touches
        });
        found
    }
}

/// For each token of `first`, the one that stands for it in `other`.
fn align<'g>(
    first: &Body<'g>,
    other: &Body<'g>,
    departures: &mut Vec<Departure<'g>>,
) -> Vec<Option<usize>> {
    let shapes = |body: &Body<'g>, range: Range<u32>| {
        Vec::from_iter(range.map(|it| body.tokens[it as usize].shape()))
    };
    let whole = |body: &Body<'g>| 0..body.tokens.len() as u32;
    if shapes(first, whole(first)) == shapes(other, whole(other)) {
        return (0..first.tokens.len()).map(Some).collect();
    }
    // Whole lines are paired first, or a bracket of one statement would be paired with that of another.
    let lines = |body: &Body<'g>| {
        // A change of indentation has no text, and belongs to neither line.
        let is_indentation = |it: u32| body.spelling(it as usize).is_empty();
        let starts = whole(body)
            .filter(|&it| it == 0 || body.tokens[it as usize].is_first || is_indentation(it - 1));
        let starts: Vec<u32> = starts.chain([whole(body).end]).collect();
        let shapes: Vec<Vec<u64>> = starts
            .windows(2)
            .map(|it| shapes(body, it[0]..it[1]))
            .collect();
        (starts, shapes)
    };
    let ((own_starts, own_lines), (other_starts, other_lines)) = (lines(first), lines(other));
    let mut input = InternedInput::default();
    input.update_before(own_lines.iter().map(Vec::as_slice));
    input.update_after(other_lines.iter().map(Vec::as_slice));
    let tokens_of = |starts: &[u32], lines: Range<u32>| {
        starts[lines.start as usize]..starts[lines.end as usize]
    };
    let (mut places, mut next) = (Vec::new(), 0);
    for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
        let (before, after) = (
            tokens_of(&own_starts, hunk.before),
            tokens_of(&other_starts, hunk.after),
        );
        // The same code, wrapped in another way.
        if shapes(first, before.clone()) == shapes(other, after.clone()) {
            continue;
        }
        places.extend((next..after.start as usize).map(Some));
        places.resize(before.end as usize, None);
        next = after.end as usize;
        departures.extend(
            first
                .departure(before)
                .into_iter()
                .chain(other.departure(after)),
        );
    }
    places.extend((next..other.tokens.len()).map(Some));
    places
}
