//! The code that some test may run, found in one pass from all tests.
//!
//! "No test reaches it" is an accusation, so doubt counts as reach: every candidate of an ambiguous call, every
//! override of a method, a function that is only passed on, and whatever the top of a reached file refers to.

use callweave_facts::{DefinitionKey, FileId, FileRole};
use callweave_index::{Graph, Symbol, on_workers};
use callweave_resolve::{EdgeKind, SymbolId, Target};
use callweave_wiring::Wiring;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Code {
    /// All of them, as one.
    Tests,
    Top(FileId),
    Symbol(FileId, DefinitionKey),
}

impl From<SymbolId> for Code {
    fn from(id: SymbolId) -> Self {
        Self::Symbol(id.file, id.key)
    }
}

#[derive(Default)]
pub(super) struct Tested {
    onwards: FxHashMap<Code, Vec<Code>>,
    reached: FxHashSet<Code>,
}

impl Tested {
    pub fn of(graph: &Graph) -> Self {
        let files = graph.files().ids().par_iter();
        let steps: Vec<_> = on_workers(|| files.map(|&it| steps_in(graph, it)).collect());
        let mut tested = Self::default();
        for (from, to) in steps.into_iter().flatten() {
            tested.onwards.entry(from).or_default().push(to);
        }
        tested.spread(Code::Tests);
        tested.follow_requests(graph);
        tested
    }

    pub fn reaches(&self, symbol: Symbol<'_>) -> bool {
        self.reached.contains(&symbol.id().into())
    }

    fn spread(&mut self, start: Code) {
        let mut waiting = vec![start];
        while let Some(code) = waiting.pop() {
            if self.reached.insert(code) {
                waiting.extend(self.onwards.remove(&code).unwrap_or_default());
                if let Code::Symbol(file, _) = code {
                    waiting.push(Code::Top(file));
                }
            }
        }
    }

    /// A test's client reaches a handler by its path, with no call.
    fn follow_requests(&mut self, graph: &Graph) {
        let wiring = Wiring::new(graph);
        for route in &wiring.routes().all {
            let symbols = route
                .code()
                .flat_map(|it| it.symbol.iter().chain(&it.parts));
            let symbols = symbols.map(|&it| Code::from(it));
            let unreached: Vec<Code> = symbols.filter(|it| !self.reached.contains(it)).collect();
            if !unreached.is_empty() && wiring.is_named_by_tests(route) {
                unreached.into_iter().for_each(|it| self.spread(it));
            }
        }
    }
}

/// Pairs of which the second may run once the first does.
fn steps_in(graph: &Graph, file: FileId) -> FxHashSet<(Code, Code)> {
    let is_production =
        |file: FileId| (graph.files().get(file)).is_some_and(|it| it.role != FileRole::Test);
    let used = |kind: EdgeKind, target: Target| match (kind, target) {
        (EdgeKind::Import | EdgeKind::TypeImport, Target::Symbol(it)) => Some(Code::Top(it.file)),
        (_, Target::Symbol(it)) => is_production(it.file).then(|| it.into()),
        (_, Target::File(it)) => Some(Code::Top(it)),
        _ => None,
    };
    if !is_production(file) {
        let edges = graph.edges(file).edges.iter();
        let steps = edges.filter_map(|it| Some((Code::Tests, used(it.kind, it.target)?)));
        return steps.collect();
    }
    let code_of = |symbol: Symbol<'_>| match symbol.role() {
        FileRole::Test => Code::Tests,
        _ => symbol.id().into(),
    };
    let mut steps = FxHashSet::default();
    for link in graph.links(file) {
        let Some(to) = used(link.edge.kind, link.edge.target) else {
            continue;
        };
        let from = link.within().map_or(Code::Top(file), code_of);
        steps.insert(match link.edge.kind {
            EdgeKind::Override => (to, from),
            _ => (from, to),
        });
    }
    // What a function holds runs with it. So do a class's fields, and the methods that only the language or a library
    // would call.
    for symbol in graph.symbols(file) {
        let Some(parent) = symbol.parent() else {
            continue;
        };
        let is_named_by_callers = parent.definition().kind.is_type()
            && symbol.definition().kind.is_function()
            && symbol.use_count() > 0;
        if !is_named_by_callers {
            steps.insert((code_of(parent), symbol.id().into()));
        }
    }
    steps
}
