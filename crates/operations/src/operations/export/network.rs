//! The nodes and edges that the graph formats share.

use std::collections::BTreeMap;

use callweave_facts::FileId;
use callweave_index::{Graph, Symbol};
use callweave_resolve::Evidence;
use rustc_hash::{FxHashMap, FxHashSet};

/// Its texts have no control characters.
pub(super) struct Node {
    pub grain: &'static str,
    pub name: String,
    pub kind: &'static str,
    pub path: String,
    pub line: Option<u32>,
    pub language: &'static str,
    pub signature: String,
    pub summary: String,
}

pub(super) struct Edge {
    /// A place among the nodes, as is `to`.
    pub from: usize,
    pub to: usize,
    pub kind: &'static str,
    pub evidence: Evidence,
    /// How many sites it stands for.
    pub count: u32,
}

/// By path and then by place in the file.
pub(super) struct Network {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

/// What a node stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum End<'g> {
    Symbol(Symbol<'g>),
    File(FileId),
    Folder(&'g str),
}

/// One site's part in an edge.
pub(super) struct Strand<'g> {
    pub from: End<'g>,
    pub to: End<'g>,
    pub kind: &'static str,
    pub evidence: Evidence,
}

impl Network {
    /// `ends` are nodes even if no strand has them.
    pub fn of<'g>(graph: &'g Graph, mut ends: FxHashSet<End<'g>>, strands: &[Strand<'g>]) -> Self {
        ends.extend(strands.iter().flat_map(|it| [it.from, it.to]));
        let mut ends = Vec::from_iter(ends);
        ends.sort_by_key(|&end| match end {
            End::Symbol(symbol) => (symbol.path(), Some(symbol.local)),
            End::File(file) => (&*graph.files()[file].path, None),
            End::Folder(folder) => (folder, None),
        });
        let places: FxHashMap<End<'_>, usize> = ends.iter().copied().zip(0..).collect();
        let mut edges = BTreeMap::new();
        for &Strand {
            from,
            to,
            kind,
            evidence,
        } in strands
        {
            let (from, to) = (places[&from], places[&to]);
            let edge = Edge {
                from,
                to,
                kind,
                evidence,
                count: 0,
            };
            edges
                .entry((from, to, kind, evidence))
                .or_insert(edge)
                .count += 1;
        }
        Self {
            nodes: ends.iter().map(|&it| Node::of(graph, it)).collect(),
            edges: edges.into_values().collect(),
        }
    }

    /// Joins the edges that differ only in evidence, under the strongest.
    pub fn join_parallel_edges(&mut self) {
        self.edges.dedup_by(|weaker, edge| {
            let is_parallel =
                (weaker.from, weaker.to, weaker.kind) == (edge.from, edge.to, edge.kind);
            edge.count += if is_parallel { weaker.count } else { 0 };
            is_parallel
        });
    }
}

/// XML cannot carry these characters, and in the other formats they would end a line.
fn plain(text: &str) -> String {
    text.replace(
        |it: char| {
            it.is_control() || matches!(it, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
        },
        "\u{fffd}",
    )
}

impl Node {
    fn of(graph: &Graph, end: End<'_>) -> Self {
        let place = |grain, path: &str| Self {
            grain,
            name: plain(path),
            kind: grain,
            path: plain(path),
            line: None,
            language: "",
            signature: String::new(),
            summary: String::new(),
        };
        let one_line = |text: &str| plain(&text.split_whitespace().collect::<Vec<_>>().join(" "));
        match end {
            End::Folder("") => place("folder", "."),
            End::Folder(folder) => place("folder", folder),
            End::File(file) => Self {
                language: graph.files()[file].language.map_or("", |it| it.name()),
                summary: graph
                    .facts(file)
                    .map_or(String::new(), |it| one_line(&it[it.summary])),
                ..place("file", &graph.files()[file].path)
            },
            End::Symbol(symbol) => Self {
                name: plain(&symbol.qualified_name()),
                kind: symbol.definition().kind.name(),
                line: Some(symbol.definition().line),
                language: symbol.facts.language.name(),
                signature: one_line(symbol.header()),
                summary: one_line(&symbol.facts[symbol.definition().summary]),
                ..place("symbol", symbol.path())
            },
        }
    }

    /// In the order of [`NODE_FIELDS`]. An empty one is not set.
    pub fn fields(&self, line: Option<u32>) -> [String; NODE_FIELDS.len()] {
        let line = line.map_or(String::new(), |it| it.to_string());
        [
            &*self.name,
            self.kind,
            &self.path,
            &line,
            self.language,
            &self.signature,
            &self.summary,
        ]
        .map(str::to_owned)
    }
}

/// A name and a type, which GraphML and Neo4j spell alike.
pub(super) const NODE_FIELDS: [(&str, &str); 7] = [
    ("name", "string"),
    ("kind", "string"),
    ("path", "string"),
    ("line", "int"),
    ("language", "string"),
    ("signature", "string"),
    ("summary", "string"),
];
