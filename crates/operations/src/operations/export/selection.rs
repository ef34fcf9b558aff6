//! Which part of the graph is exported, and how coarsely.

use callweave_facts::{FileId, folder_of};
use callweave_impact::calls::runs;
use callweave_index::{Graph, Link, Symbol};
use callweave_resolve::{self as resolve, EdgeKind, Evidence};
use callweave_search::Target;
use clap::{Args, ValueEnum};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;

use super::network::{End, Network, Strand};
use crate::Failure;
use crate::session::Session;
use crate::targets::choose;

#[derive(Args, Deserialize, JsonSchema)]
pub(super) struct Selection {
    /// Only these symbols with their neighbours, or what is within these files and folders
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// What a node stands for
    #[arg(long, alias = "by", value_name = "WHAT", value_enum, default_value_t = Grain::Symbol)]
    nodes: Grain,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Grain {
    Symbol,
    File,
    Folder,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Every node, and every edge with its kind and evidence.
    Data,
    /// One arrow for a pair, no ambiguous ones, and between symbols only calls and derivation.
    Diagram,
}

/// What the targets name.
#[derive(Default)]
struct Scope<'g> {
    /// Edges between these are taken.
    files: FxHashSet<FileId>,
    /// Every edge to or from these, or what they hold, is taken.
    centres: FxHashSet<End<'g>>,
}

impl<'g> Scope<'g> {
    fn of(session: &'g Session<'_>, selection: &Selection) -> Result<Self, Failure> {
        let (files, mut scope) = (session.graph()?.files(), Self::default());
        if selection.targets.is_empty() {
            scope.files.extend(files.ids());
        }
        for text in &selection.targets {
            match choose(session, text)?.0 {
                Target::Symbol(symbol) => {
                    let symbols = symbol.members().into_iter().chain([symbol]);
                    scope.centres.extend(symbols.map(End::Symbol));
                }
                Target::File(file) if selection.nodes == Grain::Symbol => {
                    scope.files.extend([file])
                }
                // It is one node, with no edge within it.
                Target::File(file) => scope.centres.extend([End::File(file)]),
                Target::Folder(folder) => scope.files.extend(files.below(&folder)),
            }
        }
        Ok(scope)
    }

    fn is_central(&self, end: End<'g>) -> bool {
        let has = |end| self.centres.contains(&end);
        match end {
            End::Symbol(symbol) => {
                has(End::File(symbol.file)) || symbol.outwards().map(End::Symbol).any(has)
            }
            _ => has(end),
        }
    }

    fn holds(&self, end: End<'g>) -> bool {
        match end {
            End::Symbol(Symbol { file, .. }) | End::File(file) => self.files.contains(&file),
            End::Folder(_) => false,
        }
    }

    fn takes(&self, Strand { from, to, .. }: &Strand<'g>) -> bool {
        (self.holds(*from) && self.holds(*to)) || self.is_central(*from) || self.is_central(*to)
    }
}

fn kind_name(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Call => "call",
        EdgeKind::Construct => "construct",
        EdgeKind::Apply => "apply",
        EdgeKind::Value => "value",
        EdgeKind::Read => "read",
        EdgeKind::Write => "write",
        EdgeKind::Type => "type",
        EdgeKind::Import => "import",
        EdgeKind::TypeImport => "type_import",
        EdgeKind::Inherit => "inherit",
        EdgeKind::Override => "override",
        EdgeKind::Lambda => "lambda",
    }
}

/// The strand from what holds a symbol.
fn containment(symbol: Symbol<'_>) -> Strand<'_> {
    Strand {
        from: symbol.parent().map_or(End::File(symbol.file), End::Symbol),
        to: End::Symbol(symbol),
        kind: "contain",
        evidence: Evidence::Exact,
    }
}

impl Selection {
    pub fn network(&self, session: &Session<'_>, purpose: Purpose) -> Result<Network, Failure> {
        let (graph, scope): (&Graph, _) = (session.graph()?, Scope::of(session, self)?);
        let (mut ends, mut strands) = (scope.centres.clone(), Vec::new());
        for (file, listed) in graph.files().iter() {
            let is_within = scope.files.contains(&file);
            if listed.language.is_none() || (!is_within && scope.centres.is_empty()) {
                continue;
            }
            let links = graph.links(file).filter_map(|it| self.strand(it, purpose));
            strands.extend(links.filter(|it| scope.takes(it)));
            if purpose == Purpose::Data {
                ends.extend(is_within.then_some(End::File(file)));
                strands.extend(
                    graph
                        .symbols(file)
                        .map(containment)
                        .filter(|it| scope.takes(it)),
                );
            }
        }
        for strand in &mut strands {
            strand.from = self.coarsened(graph, strand.from);
            strand.to = self.coarsened(graph, strand.to);
        }
        // A function may call itself, but a file's use of itself says nothing.
        strands.retain(|it| self.nodes == Grain::Symbol || it.from != it.to);
        let ends = ends.into_iter().map(|it| self.coarsened(graph, it));
        let mut network = Network::of(graph, ends.collect(), &strands);
        if purpose == Purpose::Diagram {
            network.join_parallel_edges();
        }
        graph.check()?;
        Ok(network)
    }

    fn strand<'g>(&self, link: Link<'g>, purpose: Purpose) -> Option<Strand<'g>> {
        Some(Strand {
            from: link.within().map_or(End::File(link.file), End::Symbol),
            to: match link.edge.target {
                resolve::Target::File(file) => End::File(file),
                _ => End::Symbol(link.target()?),
            },
            kind: self.kind(link, purpose)?,
            evidence: link.edge.evidence,
        })
    }

    fn kind(&self, link: Link<'_>, purpose: Purpose) -> Option<&'static str> {
        match link.edge.kind {
            kind if purpose == Purpose::Data => Some(kind_name(kind)),
            _ if link.edge.evidence == Evidence::Ambiguous => None,
            EdgeKind::Construct if self.nodes != Grain::Symbol => None,
            _ if self.nodes != Grain::Symbol => Some("use"),
            kind @ (EdgeKind::Inherit | EdgeKind::Override) => Some(kind_name(kind)),
            _ => runs(link).then_some("call"),
        }
    }

    fn coarsened<'g>(&self, graph: &'g Graph, end: End<'g>) -> End<'g> {
        match (self.nodes, end) {
            (Grain::File | Grain::Folder, End::Symbol(symbol)) => {
                self.coarsened(graph, End::File(symbol.file))
            }
            (Grain::Folder, End::File(file)) => End::Folder(folder_of(&graph.files()[file].path)),
            _ => end,
        }
    }
}
