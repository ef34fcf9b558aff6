//! What a compiler said of the calls that the resolver left in doubt, laid over a graph.
//!
//! The rows are never touched, so an index still equals one built from nothing. A file's edges are amended as
//! they are loaded, and a symbol's postings as they are read. Amending reads facts alone, never other edges.

use std::sync::{Arc, OnceLock};

use callweave_facts::{FileId, without_arity};
use callweave_resolve::{Edge, EdgeKind, Evidence, Outside, Resolution, Site, SymbolId, Target};
use rustc_hash::FxHashMap;

use crate::{Files, Graph, Link};

/// Where every call of one name on one line leads.
pub struct Verdict {
    pub line: u32,
    pub name: String,
    pub tool: String,
    pub callee: Aim,
    /// What runs, if the callee is a class.
    pub constructor: Option<SymbolId>,
}

pub enum Aim {
    Symbol(SymbolId),
    Outside(Outside),
}

/// Gives only what holds for the graph's files as they are, and reads none of the graph's edges.
pub trait Verdicts: Send + Sync {
    /// Equal for equal verdicts.
    fn revision(&self) -> i64;
    fn within(&self, graph: &Graph, file: FileId) -> Vec<Verdict>;
    /// The file's symbols that verdicts name, each with a calling file and its number of calls.
    fn aimed_at(&self, graph: &Graph, file: FileId) -> Vec<Users>;
}

type Users = (SymbolId, FileId, u32);

pub(crate) struct Layer {
    verdicts: Box<dyn Verdicts>,
    /// By the id of the called file.
    users: Vec<OnceLock<Vec<Users>>>,
}

/// A call site that a verdict changes.
pub struct Settled {
    pub tool: String,
    pub was: Evidence,
    pub now: Evidence,
}

/// Given the edges of one site, its likeliest call, if that is in doubt.
pub fn doubted_call(site: &[Edge]) -> Option<&Edge> {
    let call = site.iter().find(|it| it.kind == EdgeKind::Call);
    call.filter(|it| !matches!(it.evidence, Evidence::Exact | Evidence::External))
}

impl Graph {
    pub(crate) fn settle(&mut self, verdicts: Option<Box<dyn Verdicts>>) {
        let before = self.settled.as_ref().map(|it| it.verdicts.revision());
        if before != verdicts.as_ref().map(|it| it.revision()) {
            let users = || vec![OnceLock::new(); self.files.slots().len()];
            self.settled = verdicts.map(|verdicts| Layer {
                verdicts,
                users: users(),
            });
            self.drop_edges();
        }
    }

    /// The same graph with the resolver's edges alone, as every graph made from it has.
    pub fn unsettled(self: &Arc<Self>) -> Arc<Self> {
        if self.settled.is_none() {
            return self.clone();
        }
        let files = Files::new(self.files.slots().to_vec());
        let mut graph = Self::new(self.rows.clone(), files, self.source().clone());
        (graph.changes, graph.resolved) = (self.changes, self.resolved.clone());
        graph.into()
    }

    /// How a file's calls differ from those that the table of files counts.
    pub fn settled_calls(&self, file: FileId) -> Vec<Settled> {
        match self.verdicts_within(file) {
            verdicts if verdicts.is_empty() => Vec::new(),
            verdicts => self.amend(file, &verdicts, &mut self.resolved_edges(file)),
        }
    }

    pub(crate) fn apply_verdicts(&self, file: FileId, resolution: &mut Resolution) {
        let verdicts = self.verdicts_within(file);
        if !verdicts.is_empty() {
            self.amend(file, &verdicts, resolution);
        }
    }

    pub fn verdicts_within(&self, file: FileId) -> Vec<Verdict> {
        let layer = self.settled.as_ref();
        layer.map_or(Vec::new(), |it| it.verdicts.within(self, file))
    }

    fn amend(
        &self,
        file: FileId,
        verdicts: &[Verdict],
        resolution: &mut Resolution,
    ) -> Vec<Settled> {
        let Some(facts) = self.facts(file) else {
            return Vec::new();
        };
        let by_place: FxHashMap<(u32, &str), &Verdict> = verdicts
            .iter()
            .map(|it| ((it.line, &*it.name), it))
            .collect();
        let verdict_on = |call: &Edge| match call.site {
            Site::Reference(id) => {
                by_place.get(&(facts[id].line, without_arity(&facts[facts[id].name])))
            }
            Site::Definition(_) => None,
        };
        let mut settled = Vec::new();
        for edges in std::mem::take(&mut resolution.edges).chunk_by(|a, b| a.site == b.site) {
            let Some((call, verdict)) =
                doubted_call(edges).and_then(|it| Some((it, verdict_on(it)?)))
            else {
                resolution.edges.extend(edges);
                continue;
            };
            let (evidence, target) = match &verdict.callee {
                Aim::Symbol(symbol) => (Evidence::Exact, Target::Symbol(*symbol)),
                Aim::Outside(outside) => {
                    resolution.outside.push(outside.clone());
                    (
                        Evidence::External,
                        Target::Outside(resolution.outside.len() as u32 - 1),
                    )
                }
            };
            resolution.edges.push(Edge {
                evidence,
                target,
                ..*call
            });
            match verdict.constructor {
                Some(constructor) => resolution.edges.push(Edge {
                    kind: EdgeKind::Construct,
                    evidence,
                    target: Target::Symbol(constructor),
                    ..*call
                }),
                None if call.target == target => {
                    let constructions = edges.iter().filter(|it| it.kind == EdgeKind::Construct);
                    resolution.edges.extend(constructions);
                }
                None => {}
            }
            settled.push(Settled {
                tool: verdict.tool.clone(),
                was: call.evidence,
                now: evidence,
            });
        }
        settled
    }

    pub(crate) fn without_settled_calls(
        &self,
        name: &str,
        mut files: Vec<(FileId, u32)>,
    ) -> Vec<(FileId, u32)> {
        if self.settled.is_some() {
            for (file, calls) in &mut files {
                let is_left = |it: &Link<'_>| {
                    (it.edge.kind, it.edge.evidence) == (EdgeKind::Call, Evidence::Unresolved)
                        && it.name() == name
                };
                *calls = self.links(*file).filter(is_left).count() as u32;
            }
            files.retain(|it| it.1 > 0);
        }
        files
    }

    /// Postings that verdicts have emptied stay, as readers check each against the file's edges.
    pub(crate) fn with_settled_users(
        &self,
        symbol: SymbolId,
        mut files: Vec<(FileId, u32)>,
    ) -> Vec<(FileId, u32)> {
        let Some(layer) = self
            .settled
            .as_ref()
            .filter(|_| self.files.get(symbol.file).is_some())
        else {
            return files;
        };
        let users = layer.users[symbol.file.index()]
            .get_or_init(|| layer.verdicts.aimed_at(self, symbol.file));
        for &(_, file, calls) in users.iter().filter(|it| it.0 == symbol) {
            match files.binary_search_by(|it| self.files.order(it.0, file)) {
                Ok(place) => files[place].1 = files[place].1.max(calls),
                Err(place) => files.insert(place, (file, calls)),
            }
        }
        files
    }
}
