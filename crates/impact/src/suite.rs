//! The tests that are likeliest to run some code.
//!
//! Calls decide where they can. Much code is reached only through a framework or a request, so when no test
//! is close by calls, the walk goes on by guesses, and the words that a test shares with the code decide among
//! those that it meets.

use callweave_facts::{DefinitionFlags, DefinitionKind, FileId, FileRole};
use callweave_index::{Graph, Symbol};
use callweave_languages::customs::TestName;
use callweave_languages::customs_of;
use callweave_resolve::{EdgeKind, Evidence};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::fixtures::shared_suite;
use crate::likeness::Likeness;
use crate::{Dependent, Node, Walker};

/// A test at this [cost](crate::reach) runs the code more often than not.
const CLOSE: u32 = 7;
/// What it costs a test not to be met even by guesses.
const UNMET: u32 = 70;
/// How much cost a test is forgiven for having all of the code's telling words.
const WORDS: f32 = 80.0;
/// A guess with fewer of them is no better than any other test.
const LEAST_LIKENESS: f32 = 0.08;
const MOST_GUESSES: usize = 8;
/// The walk by guesses soon takes in the whole project, and then tells nothing.
const MOST_GUESSED_NODES: usize = 4_000;
/// How many of the nearest tests have their words read.
const MOST_READ: usize = 600;
/// Neighbours tend to fail to run the code together, so among the first few each one counts against the next.
const VARIED: usize = 5;
const NEIGHBOUR: f32 = 3.0;
/// With fewer files, "most of the suite" says nothing.
const LEAST_SUITE: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The test itself is among the code asked about.
    Itself,
    Calls,
    Guess,
}

#[derive(Clone, Copy)]
pub struct Test<'g> {
    pub node: Node<'g>,
    /// The class under which it is run, if its own is only a mixin.
    pub heir: Option<Symbol<'g>>,
    pub basis: Basis,
    pub distance: u32,
    cost: f32,
}

pub struct Selection<'g> {
    /// Likeliest first.
    pub tests: Vec<Test<'g>>,
    /// The production code that was met on the way, nearest first.
    pub dependents: Vec<Dependent<'g>>,
    /// How many test files are reached by calls, and how many there are.
    pub files_reached: usize,
    pub files: usize,
}

impl<'g> Selection<'g> {
    pub fn of(walker: &mut Walker<'g>, seeds: &[Node<'g>]) -> Self {
        let graph = walker.graph;
        let (mut tests, mut dependents) = (Vec::new(), Vec::new());
        for dependent in walker.dependents(seeds) {
            match Test::of(graph, dependent) {
                Some(test) => tests.push(test),
                None if dependent.distance > 0 && dependent.node.role(graph) != FileRole::Test => {
                    dependents.push(dependent)
                }
                None => {}
            }
        }
        let reached: FxHashSet<FileId> = tests.iter().map(|it| it.node.file).collect();
        let code: Vec<Node<'g>> = seeds
            .iter()
            .copied()
            .filter(|it| it.role(graph) != FileRole::Test)
            .collect();
        let likeness = Likeness::new(graph, &code, &dependents);
        let is_close = tests
            .iter()
            .any(|it| it.basis == Basis::Calls && it.cost <= CLOSE as f32);
        let by_calls = tests.len();
        if !is_close && !code.is_empty() {
            let guessed = guesses(walker, &code, &likeness, &tests);
            tests.extend(guessed);
        }
        let mut place = 0;
        tests.retain_mut(|test| {
            place += 1;
            if place > MOST_READ && place <= by_calls {
                return true;
            }
            let shared = likeness.of(test.node);
            // Words only break ties among tests that are close by calls.
            test.cost -= shared * if is_close { CLOSE as f32 } else { WORDS };
            test.basis != Basis::Guess || shared >= LEAST_LIKENESS
        });
        tests.sort_by(|a, b| {
            (a.basis != Basis::Itself)
                .cmp(&(b.basis != Basis::Itself))
                .then(a.cost.total_cmp(&b.cost))
        });
        vary(&mut tests);
        let mut guessed = 0;
        tests.retain(|it| {
            guessed += usize::from(it.basis == Basis::Guess);
            it.basis != Basis::Guess || guessed <= MOST_GUESSES
        });
        dependents.sort_by_key(|it| it.distance);
        let suite = graph
            .files()
            .ids()
            .iter()
            .filter(|&it| reached.contains(it) || is_test_file(graph, *it));
        Self {
            tests,
            dependents,
            files_reached: reached.len(),
            files: suite.count(),
        }
    }

    pub fn is_most_of_suite(&self) -> bool {
        self.files >= LEAST_SUITE && 2 * self.files_reached > self.files
    }
}

/// Whether a runner would look for tests in a file, as its path tells.
pub fn is_test_file(graph: &Graph, id: FileId) -> bool {
    let file = &graph.files()[id];
    let name = TestName {
        path: &file.path,
        names: vec!["test"],
    };
    file.role == FileRole::Test
        && file
            .language
            .is_some_and(|it| (customs_of(it).is_collected)(&name, true))
}

/// The tests that are not reached by calls, from the files that guesses or words lead to.
fn guesses<'g>(
    walker: &mut Walker<'g>,
    code: &[Node<'g>],
    likeness: &Likeness<'g>,
    known: &[Test<'g>],
) -> Vec<Test<'g>> {
    let graph = walker.graph;
    let mut costs: FxHashMap<Node<'g>, u32> = FxHashMap::default();
    let mut nodes = Vec::new();
    for met in walker
        .walk(code, true)
        .take(MOST_GUESSED_NODES)
        .filter(|it| it.cost < UNMET)
    {
        costs.insert(met.node, met.cost);
        nodes.extend(Test::of(graph, met).map(|it| it.node));
    }
    nodes.truncate(MOST_READ);
    for file in likeness.files() {
        nodes.extend(
            graph
                .symbols(file)
                .filter(|it| it.has(DefinitionFlags::TEST))
                .map(Node::of),
        );
        nodes.push(Node::top(file));
    }
    let mut seen: FxHashSet<Node<'g>> = known.iter().map(|it| it.node).collect();
    let tests = nodes
        .into_iter()
        .filter(|&it| seen.insert(it))
        .filter_map(|node| {
            let cost = costs
                .get(&node)
                .or(costs.get(&Node::top(node.file)))
                .copied()
                .unwrap_or(UNMET);
            Test::of(
                graph,
                Dependent {
                    node,
                    distance: 1,
                    evidence: Evidence::Ambiguous,
                    cost,
                    through: None,
                },
            )
        });
    // A file with tests that have names is too coarse a guess.
    let is_fine = |it: &Test<'g>| {
        it.node.symbol.is_some()
            || !graph
                .symbols(it.node.file)
                .any(|it| it.has(DefinitionFlags::TEST))
    };
    tests.filter(is_fine).collect()
}

fn vary(tests: &mut [Test<'_>]) {
    for next in 1..tests.len().min(VARIED) {
        let (chosen, rest) = tests.split_at(next);
        let cost = |test: &Test<'_>| {
            test.cost
                + NEIGHBOUR
                    * chosen
                        .iter()
                        .filter(|it| it.node.file == test.node.file)
                        .count() as f32
        };
        let best = (0..rest.len().min(MOST_READ))
            .min_by(|&a, &b| cost(&rest[a]).total_cmp(&cost(&rest[b])));
        if let Some(best) = best.filter(|_| rest[0].basis != Basis::Itself) {
            tests[next..=next + best].rotate_right(1);
        }
    }
}

impl<'g> Test<'g> {
    /// `None` for what no runner would run.
    pub(crate) fn of(graph: &'g Graph, met: Dependent<'g>) -> Option<Self> {
        let Dependent { node, distance, .. } = met;
        let is_test = node
            .symbol
            .map_or(graph.files()[node.file].role == FileRole::Test, |it| {
                it.has(DefinitionFlags::TEST) && shared_suite(it).is_none()
            });
        let customs = customs_of(graph.files()[node.file].language.filter(|_| is_test)?);
        let basis = match distance {
            0 => Basis::Itself,
            _ if met.evidence == Evidence::Ambiguous => Basis::Guess,
            _ => Basis::Calls,
        };
        let test = Self {
            node,
            heir: None,
            basis,
            distance,
            cost: met.cost as f32,
        };
        let class = node
            .symbol
            .and_then(Symbol::parent)
            .filter(|it| it.definition().kind == DefinitionKind::Class);
        let is_collected = |test: &Self| {
            let has_bases = test
                .heir
                .or(class)
                .is_some_and(|it| !it.definition().bases.is_empty());
            (customs.is_collected)(&test.name(graph), has_bases)
        };
        if is_collected(&test) {
            return Some(test);
        }
        let heirs = class?
            .derived()
            .into_iter()
            .filter(|it| it.edge.kind == EdgeKind::Inherit);
        heirs
            .map(|it| Self {
                heir: it.within(),
                ..test
            })
            .find(is_collected)
    }

    pub(crate) fn whole_file(self) -> Self {
        Self {
            node: Node::top(self.node.file),
            ..self
        }
    }

    pub fn name(&self, graph: &'g Graph) -> TestName<'g> {
        match (self.node.symbol, self.heir) {
            (Some(test), Some(heir)) => TestName {
                path: heir.path(),
                names: vec![heir.name(), test.name()],
            },
            (Some(test), None) => TestName {
                path: test.path(),
                names: test.facts.name_path(test.local),
            },
            (None, _) => TestName {
                path: &graph.files()[self.node.file].path,
                names: Vec::new(),
            },
        }
    }
}
