//! The calls that the resolver could not prove, and where their names stand.
//!
//! A reference has a line and no column. So the calls of one name on one line are one doubt, which is settled
//! only if every spelling that may be one of them means the same.

use std::collections::BTreeMap;

use callweave_facts::{FileId, ReferenceKind, without_arity};
use callweave_index::{Graph, Link, Symbol, doubted_call};

use crate::positions::{defined_names, narrow_to_calls, spellings};

pub(crate) struct Doubt<'g> {
    pub line: u32,
    pub name: &'g str,
    /// Bytes within the line. Empty if the calls cannot be found there.
    pub starts: Vec<usize>,
    /// How many call sites it stands for.
    pub calls: usize,
    /// What the resolver thought likely.
    pub candidates: Vec<Symbol<'g>>,
}

/// By line and name.
pub(crate) fn doubts(graph: &Graph, file: FileId) -> Vec<Doubt<'_>> {
    let (Some(facts), Some(text)) = (graph.facts(file), graph.text(file)) else {
        return Vec::new();
    };
    let mut doubts = BTreeMap::new();
    for site in graph.edges(file).edges.chunk_by(|a, b| a.site == b.site) {
        let link = |edge| Link::new(graph, file, facts, edge);
        let Some(call) = doubted_call(site).map(link) else {
            continue;
        };
        let (line, name) = (call.line(), without_arity(call.name()));
        let doubt = doubts.entry((line, name)).or_insert(Doubt {
            line,
            name,
            starts: Vec::new(),
            calls: 0,
            candidates: Vec::new(),
        });
        doubt.calls += 1;
        let calls = site.iter().filter(|it| it.kind == call.edge.kind);
        doubt
            .candidates
            .extend(calls.filter_map(|it| link(it).target()));
    }
    let mut doubts: Vec<Doubt<'_>> = doubts.into_values().collect();
    let defined = defined_names(graph, file);
    for doubt in &mut doubts {
        let first = facts.references.partition_point(|it| it.line < doubt.line);
        let on_line = facts.references[first..]
            .iter()
            .take_while(|it| it.line == doubt.line);
        let calls = on_line
            .filter(|it| {
                it.kind == ReferenceKind::Call && without_arity(&facts[it.name]) == doubt.name
            })
            .count();
        let line = text.line(doubt.line);
        let mut starts = spellings(line, doubt.name);
        starts.retain(|&it| !defined.contains(&(doubt.line, it)));
        narrow_to_calls(&mut starts, line, doubt.name, calls);
        if starts.len() >= calls {
            doubt.starts = starts;
        }
    }
    doubts
}
