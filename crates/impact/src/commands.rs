//! The commands that run some tests, and that build and lint some files.

use callweave_facts::FileId;
use callweave_index::Graph;
use callweave_languages::customs::{Command, Plan};
use callweave_languages::customs_of;

use crate::{Basis, Node, Test};

/// More than this make a command that nobody reads. `suites_for` has the rest.
const MOST_TESTS: usize = 10;
const MOST_COMMANDS: usize = 5;
/// Enough to meet each package that a change touches.
const MOST_SAMPLED: usize = 50;

pub(crate) fn plan<'g>(graph: &'g Graph, test: &Test<'g>) -> Option<Plan> {
    let language = graph.files()[test.node.file].language?;
    Some((customs_of(language).plan)(graph, &test.name(graph)))
}

/// The commands for the first tests, and how many tests they are for.
pub fn commands_for<'g>(graph: &'g Graph, tests: &[Test<'g>]) -> (Vec<Command>, usize) {
    let mut groups: Vec<Vec<Plan>> = Vec::new();
    let first = &leading(tests);
    let mut planned = Vec::new();
    for test in first {
        if let Some(plan) = plan(graph, test).filter(|_| !is_run_with_its_file(test, first)) {
            match groups.iter().position(|it| it[0].command == plan.command) {
                Some(group) => groups[group].push(plan),
                None if groups.len() == MOST_COMMANDS => break,
                None => groups.push(vec![plan]),
            }
        }
        planned.push(*test);
    }
    let is_run = |test: &&Test<'g>| {
        planned.iter().any(|it| it.node == test.node) || is_run_with_its_file(test, &planned)
    };
    let command = |group: &Vec<Plan>| {
        let mut command = group[0].command.clone();
        let selectors: Option<Vec<String>> = group.iter().map(|it| it.selector.clone()).collect();
        command.words.extend(
            selectors
                .map(distinct)
                .map(group[0].select)
                .unwrap_or_default(),
        );
        command
    };
    (
        groups.iter().map(command).collect(),
        tests.iter().filter(is_run).count(),
    )
}

/// Where a change is in too many tests to name, their files stand for them, so that none is crowded out.
fn leading<'g>(tests: &[Test<'g>]) -> Vec<Test<'g>> {
    let changed = tests.iter().filter(|it| it.basis == Basis::Itself).count();
    let mut seen = rustc_hash::FxHashSet::default();
    let widened = tests.iter().map(|&test| match test.basis {
        Basis::Itself if changed > MOST_TESTS && test.heir.is_none() => test.whole_file(),
        _ => test,
    });
    widened
        .filter(|it| seen.insert(it.node))
        .take(MOST_TESTS)
        .collect()
}

fn is_run_with_its_file<'g>(test: &Test<'g>, run: &[Test<'g>]) -> bool {
    test.node.symbol.is_some()
        && test.heir.is_none()
        && run.iter().any(|it| it.node == Node::top(test.node.file))
}

/// The commands that run the whole suites to which the tests belong.
pub fn suites_for<'g>(graph: &'g Graph, tests: &[Test<'g>]) -> Vec<Command> {
    let mut files = rustc_hash::FxHashSet::default();
    let one_to_a_file = tests
        .iter()
        .filter(|it| files.insert(it.node.file))
        .take(MOST_SAMPLED);
    let mut suites = distinct(one_to_a_file.filter_map(|it| Some(plan(graph, it)?.suite)));
    suites.truncate(MOST_COMMANDS);
    suites
}

pub fn checks_for(graph: &Graph, files: impl IntoIterator<Item = FileId>) -> Vec<Command> {
    let files = files.into_iter().filter_map(|it| graph.files().get(it));
    let sources = files
        .filter_map(|it| Some((customs_of(it.language?), &it.path)))
        .take(MOST_SAMPLED);
    distinct(sources.flat_map(|(customs, path)| (customs.checks)(graph, path)))
}

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
