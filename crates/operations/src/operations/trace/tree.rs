//! The callers or the callees of some code, over several steps.

use callweave_facts::FileRole;
use callweave_impact::calls::{Call, calls_backwards, calls_of_code, calls_onwards};
use callweave_index::Symbol;
use callweave_wiring::{Handler, Wiring};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::MOST_DEPTH;
use crate::answer::{Page, Step, count};

/// Each symbol stands once, at its least depth.
#[derive(Default, Serialize)]
pub(super) struct Tree {
    /// By depth.
    nodes: Vec<Node>,
    /// The ambiguous calls that were not followed.
    ambiguous: usize,
}

#[derive(Serialize)]
struct Node {
    #[serde(flatten)]
    step: Step,
    depth: usize,
    /// An index into the nodes; `None` next to the target.
    parent: Option<usize>,
    /// Lower is kept longer when the text must shrink.
    #[serde(skip)]
    cost: usize,
}

impl Tree {
    pub fn around<'g>(wiring: &Wiring<'g>, root: Symbol<'g>, is_down: bool, depth: usize) -> Self {
        Self::grow(
            wiring,
            Some(root),
            neighbours(wiring, root, is_down),
            is_down,
            depth,
        )
    }

    /// The callees of a handler or a guard.
    pub fn below(wiring: &Wiring<'_>, code: &Handler, depth: usize) -> Self {
        let root = code.symbol.and_then(|it| wiring.graph.symbol(it));
        Self::grow(wiring, root, calls_of_code(wiring, code), true, depth)
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    fn grow<'g>(
        wiring: &Wiring<'g>,
        root: Option<Symbol<'g>>,
        first: Vec<Call<'g>>,
        is_down: bool,
        most_depth: usize,
    ) -> Self {
        let mut tree = Self::default();
        let mut seen = FxHashSet::from_iter(root.map(|it| (it.file, Some(it.local))));
        let mut level = vec![(None, None::<usize>)];
        for depth in 1..=most_depth {
            for (symbol, parent) in std::mem::take(&mut level) {
                let mut calls =
                    symbol.map_or_else(|| first.clone(), |it| neighbours(wiring, it, is_down));
                let doubtful = calls.extract_if(.., |it| it.is_doubtful());
                let sites: FxHashSet<_> = doubtful
                    .map(|it| (it.link.file, it.link.edge.site))
                    .collect();
                tree.ambiguous += sites.len();
                if !is_down {
                    calls.sort_by_key(|it| (it.link.role(), it.cost()));
                }
                for call in calls {
                    let next = if is_down {
                        Some(call.callee)
                    } else {
                        call.link.within()
                    };
                    let file = next.map_or(call.link.file, |it| it.file);
                    if !seen.insert((file, next.map(|it| it.local))) {
                        continue;
                    }
                    let role = next.map_or(call.link.role(), Symbol::role);
                    let is_aside =
                        role == FileRole::Test && root.is_none_or(|it| it.role() != FileRole::Test);
                    let aside_cost = if is_aside { MOST_DEPTH } else { 0 };
                    let cost = call.cost() + aside_cost;
                    // A class without a constructor runs none of its members.
                    let goes_on = next.filter(|it| !(is_down && it.definition().kind.is_type()));
                    level.extend(goes_on.map(|it| (Some(it), Some(tree.nodes.len()))));
                    tree.nodes.push(Node {
                        step: if is_down {
                            Step::down(call)
                        } else {
                            Step::up(call)
                        },
                        depth,
                        parent,
                        cost: cost + parent.map_or(0, |it| tree.nodes[it].cost),
                    });
                }
            }
        }
        tree
    }

    pub fn write(&self, page: &mut Page, heading: &str, root_file: &str) {
        page.gap();
        page.line(format_args!("{heading}: {}", self.nodes.len()));
        self.write_nodes(page, root_file, 1);
    }

    pub fn write_nodes(&self, page: &mut Page, root_file: &str, divisor: usize) {
        let mut kept: Vec<usize> = (0..self.nodes.len()).collect();
        kept.sort_by_key(|&it| self.nodes[it].cost);
        kept.truncate(page.allow(kept.len(), divisor));
        kept.sort_unstable_by_key(|&it| (self.nodes[it].parent, it));
        let children = |parent: Option<usize>| {
            let rest = &kept[kept.partition_point(|&it| self.nodes[it].parent < parent)..];
            rest[..rest.partition_point(|&it| self.nodes[it].parent == parent)]
                .iter()
                .rev()
        };
        let mut pending: Vec<usize> = children(None).copied().collect();
        while let Some(index) = pending.pop() {
            let node = &self.nodes[index];
            let file_above = node
                .parent
                .map_or(root_file, |it| &self.nodes[it].step.file);
            let indent = "  ".repeat(node.depth);
            page.line(format_args!("{indent}{}", node.step.line(file_above)));
            pending.extend(children(Some(index)));
        }
        if kept.len() < self.nodes.len() {
            let hidden = self.nodes.len() - kept.len();
            page.line(format_args!(
                "  +{hidden} more: tests, overrides and deeper levels go first"
            ));
        }
        if self.ambiguous > 0 {
            page.line(format_args!(
                "not followed: {}",
                count(self.ambiguous, "ambiguous call")
            ));
        }
    }
}

fn neighbours<'g>(wiring: &Wiring<'g>, symbol: Symbol<'g>, is_down: bool) -> Vec<Call<'g>> {
    match is_down {
        true => calls_onwards(wiring, symbol),
        false => calls_backwards(wiring, symbol),
    }
}
