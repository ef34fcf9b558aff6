//! Finding some lines again, for as long as they are not edited.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use callweave_impact::Node;
use serde::{Deserialize, Serialize};

use crate::Locator;
use crate::print::tokens;

/// Lines on each side that tell equal lines apart.
const CONTEXT: usize = 3;
/// One could be a blank line or a bracket.
const LEAST_CONTEXT: usize = 2;
/// More than `return nil, err` or `if (x == null) {` has. The end of a line counts as one.
const TELLING_TOKENS: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Trace {
    lines: Vec<u32>,
    /// The nearest first.
    before: Vec<u32>,
    after: Vec<u32>,
    /// How often these lines stood in their symbol, and which time this was.
    copies: usize,
    ordinal: usize,
    /// That symbol's.
    code: u64,
    /// Whether the lines are too long to be written again by chance.
    is_telling: bool,
}

impl Trace {
    /// `lines` must be in the node's file.
    pub fn of<'g>(locator: &Locator<'g>, node: Node<'g>, lines: RangeInclusive<u32>) -> Self {
        let all = locator.lines(node.file);
        let (start, end) = (*lines.start() as usize - 1, *lines.end() as usize);
        let text = Node::top(node.file).source(locator.graph);
        let mut trace = Self {
            lines: all[start..end].to_vec(),
            before: all[..start].iter().rev().take(CONTEXT).copied().collect(),
            after: all[end..].iter().take(CONTEXT).copied().collect(),
            copies: 0,
            ordinal: 0,
            code: locator.code(node),
            is_telling: text
                .lines()
                .take(end)
                .skip(start)
                .map(|it| 1 + tokens(it).count())
                .sum::<usize>()
                >= TELLING_TOKENS,
        };
        let starts = trace.starts(&all, node);
        (trace.copies, trace.ordinal) = (starts.len(), starts.partition_point(|&it| it < start));
        trace
    }

    fn starts(&self, all: &[u32], node: Node<'_>) -> Vec<usize> {
        let within = node.symbol.map_or(0..all.len(), |it| {
            it.definition().first_line as usize - 1..it.definition().last_line as usize
        });
        within
            .filter(|&it| all.get(it..it + self.lines.len()) == Some(&self.lines))
            .collect()
    }

    /// Where they are within the symbol that they were in, or what it has become.
    pub fn find<'g>(&self, locator: &Locator<'g>, node: Node<'g>) -> Option<RangeInclusive<u32>> {
        let all = locator.lines(node.file);
        let starts = self.starts(&all, node);
        // Of equal lines, one may have been edited and another not. Then only the lines around them can tell.
        let context = self.before.len() + self.after.len();
        let start = match starts[..] {
            _ if starts.len() == self.copies && locator.code(node) == self.code => {
                starts.get(self.ordinal).copied()
            }
            _ if starts.len() < self.copies => self.best(&all, &starts, context),
            [only] if self.is_telling => Some(only),
            _ => self.best(&all, &starts, LEAST_CONTEXT.min(context)),
        };
        start.map(|it| self.at(it))
    }

    /// The same in a symbol that it may have become, or in a whole file. There, equal lines prove little without the
    /// lines around them.
    pub fn find_astray(
        &self,
        locator: &Locator<'_>,
        node: Node<'_>,
    ) -> Option<RangeInclusive<u32>> {
        let all = locator.lines(node.file);
        let least = node
            .symbol
            .map_or(self.before.len() + self.after.len(), |_| LEAST_CONTEXT);
        self.best(&all, &self.starts(&all, node), least)
            .map(|it| self.at(it))
    }

    fn at(&self, start: usize) -> RangeInclusive<u32> {
        start as u32 + 1..=(start + self.lines.len()) as u32
    }

    /// The one that alone has the most of the context, and at least so many lines of it.
    fn best(&self, all: &[u32], starts: &[usize], least: usize) -> Option<usize> {
        let kept = |start: usize| {
            let before = all[..start].iter().rev().zip(&self.before);
            let after = all[start + self.lines.len()..].iter().zip(&self.after);
            before.chain(after).filter(|(a, b)| a == b).count()
        };
        let mut ranked = Vec::from_iter(starts.iter().map(|&it| (kept(it), it)));
        ranked.sort_by_key(|it| Reverse(it.0));
        let best = ranked
            .first()
            .filter(|best| best.0 >= least && ranked.get(1).is_none_or(|it| it.0 < best.0));
        best.map(|it| it.1)
    }
}
