//! Finding some lines again, for as long as they are not edited.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use callweave_impact::Node;
use serde::{Deserialize, Serialize};

use crate::Locator;
use crate::print::{hash, source, tokens};

/// Lines on each side that tell equal lines apart.
const CONTEXT: usize = 3;
/// One could be a blank line or a bracket.
const LEAST_CONTEXT: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct Trace {
    lines: Vec<u32>,
    /// The nearest first.
    before: Vec<u32>,
    after: Vec<u32>,
    /// How often these lines stood in their symbol, and which time this was.
    copies: usize,
    ordinal: usize,
}

/// By line from 0, without its spacing.
fn hashes(locator: &Locator<'_>, node: Node<'_>) -> Vec<u32> {
    let lines = source(locator.graph, Node::top(node.file)).lines();
    lines
        .map(|it| hash(&Vec::from_iter(tokens(it)).join(" ")))
        .collect()
}

impl Trace {
    /// `lines` must be in the node's file.
    pub fn of(locator: &Locator<'_>, node: Node<'_>, lines: RangeInclusive<u32>) -> Self {
        let all = hashes(locator, node);
        let (start, end) = (*lines.start() as usize - 1, *lines.end() as usize);
        let mut trace = Self {
            lines: all[start..end].to_vec(),
            before: all[..start].iter().rev().take(CONTEXT).copied().collect(),
            after: all[end..].iter().take(CONTEXT).copied().collect(),
            copies: 0,
            ordinal: 0,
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
    pub fn find(&self, locator: &Locator<'_>, node: Node<'_>) -> Option<RangeInclusive<u32>> {
        let all = hashes(locator, node);
        let starts = self.starts(&all, node);
        // Of equal lines, one may have been edited and another not. Then only the lines around them can tell.
        let start = match starts.len() == self.copies {
            true => self
                .best(&all, &starts, 1)
                .or(starts.get(self.ordinal).copied()),
            false if starts.len() < self.copies => {
                self.best(&all, &starts, self.before.len() + self.after.len())
            }
            false => self.best(&all, &starts, 1),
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
        let all = hashes(locator, node);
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
