use std::cmp::Reverse;

use callweave_facts::DefinitionFlags;
use callweave_index::{Graph, Symbol};
use callweave_notes::reports::{self, Case};
use callweave_notes::{Notes, TestOutcome};
use clap::Args;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Reports;
use crate::answer::{Answer, Page, count};
use crate::catalogue::Operation;
use crate::measured::at_commit;
use crate::session::Session;
use crate::{Access, Failure, Toolset};

const MOST_LISTED: usize = 5;

/// Store test results from JUnit XML, to find the tests that are flaky.
///
/// A test is flaky if it both passed and failed on the same code: in two reports, or in one with retries.
#[derive(Args, Deserialize, JsonSchema)]
pub(in crate::operations) struct ImportTests {
    #[command(flatten)]
    #[serde(flatten)]
    reports: Reports,
}

#[derive(Serialize)]
pub(in crate::operations) struct Imported {
    results: usize,
    failed: usize,
    commit: Option<String>,
    with_uncommitted: bool,
    /// Reports that were imported before, and are not counted again.
    repeated: Vec<String>,
    /// Names as written that are not those of one test of the project.
    unmatched: Vec<String>,
    /// By all that has been imported.
    flaky: Vec<String>,
}

impl Operation for ImportTests {
    const NAME: &str = "import tests";
    const TOOLSET: Option<Toolset> = None;
    const ACCESS: Access = Access::Writes;
    type Answer = Imported;

    fn run(&self, session: &Session<'_>) -> Result<Imported, Failure> {
        let reports = self
            .reports
            .read(|text| reports::junit(text).map(|it| (xxh3_64(text.as_bytes()), it)))?;
        let (graph, state) = self.reports.measured(session)?;
        let tests = Tests::of(&graph);
        let (mut matched, mut unmatched) = (Vec::new(), Vec::new());
        for (file, (digest, cases)) in reports {
            let outcomes = cases.into_iter().filter_map(|case| {
                let Some(test) = tests.find(&case) else {
                    unmatched.push(case.name);
                    return None;
                };
                let reported_as = format!(
                    "{} {}",
                    case.place.rsplit(' ').next().unwrap_or_default(),
                    case.name
                );
                Some(TestOutcome {
                    path: test.path().to_owned(),
                    name: test.qualified_name(),
                    reported_as,
                    passes: case.passes,
                    failures: case.failures,
                })
            });
            matched.push((file, digest, outcomes.collect::<Vec<_>>()));
        }
        let all = || matched.iter().flat_map(|it| &it.2);
        if all().next().is_none() {
            return Err(Failure::Usage(match unmatched.first() {
                Some(name) => format!(
                    "nothing was imported: no test in the report, such as `{}`, is one of this project's",
                    name.escape_debug()
                ),
                None => "nothing was imported: no test in the report ran".to_owned(),
            }));
        }
        let notes = Notes::open(&session.project.notes_folder()?)?;
        let mut repeated = Vec::new();
        for (file, digest, outcomes) in &matched {
            if !notes.add_outcomes(&state, *digest, outcomes)? {
                repeated.push((*file).to_owned());
            }
        }
        Ok(Imported {
            results: all().count(),
            failed: all().filter(|it| it.passes == 0).count(),
            commit: state.commit,
            with_uncommitted: state.is_modified,
            repeated,
            unmatched,
            flaky: notes
                .flaky_tests()?
                .into_iter()
                .map(|it| format!("{}:{}", it.path, it.name))
                .collect(),
        })
    }
}

/// A project's tests, by their own names.
struct Tests<'g>(FxHashMap<&'g str, Vec<Symbol<'g>>>);

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
        .filter(|it| !it.is_empty())
}

impl<'g> Tests<'g> {
    fn of(graph: &'g Graph) -> Self {
        let mut by_name: FxHashMap<&str, Vec<Symbol<'g>>> = FxHashMap::default();
        let symbols = graph.files().ids().iter().flat_map(|&it| graph.symbols(it));
        symbols
            .filter(|it| it.has(DefinitionFlags::TEST))
            .for_each(|it| by_name.entry(it.name()).or_default().push(it));
        Self(by_name)
    }

    /// Runners put groups and modules before a test's own name, and parameters and subtests after it. Among
    /// tests of one name, the one is meant whose path and groups the report spells out most.
    fn find(&self, case: &Case) -> Option<Symbol<'g>> {
        let name = case.name.trim();
        let bare = name.split(['[', '/']).next().unwrap_or(name);
        let ends = name.match_indices([' ', ':']).map(|it| &name[it.0 + 1..]);
        // JUnit, .NET and PHPUnit add a case's arguments, and .NET puts the class first.
        let method = bare
            .split(" with data set ")
            .next()
            .and_then(|it| it.split('(').next()?.rsplit('.').next());
        let namesakes = [name, bare]
            .into_iter()
            .chain(method)
            .chain(ends)
            .find_map(|it| self.0.get(it))?;
        let titled: FxHashSet<&str> = words(name).collect();
        let written: FxHashSet<&str> = words(&case.place).chain(words(name)).collect();
        let fit = |test: &Symbol<'g>| {
            let groups = test.facts.name_path(test.local).into_iter().flat_map(words);
            let (found, lacked): (Vec<&str>, Vec<&str>) = words(test.path())
                .chain(groups)
                .partition(|it| written.contains(it));
            (
                Reverse((
                    found.iter().filter(|it| titled.contains(*it)).count(),
                    found.len(),
                )),
                lacked.len(),
            )
        };
        let mut fits: Vec<_> = namesakes.iter().map(|it| (fit(it), *it)).collect();
        fits.sort_by_key(|it| it.0);
        match fits[..] {
            [best, second, ..] if best.0 == second.0 => None,
            _ => Some(fits[0].1),
        }
    }
}

impl Answer for Imported {
    fn write(&self, page: &mut Page) {
        let results = count(self.results, "result");
        page.line(format_args!(
            "{results}, {} failed{}",
            self.failed,
            at_commit(self.commit.as_deref(), self.with_uncommitted)
        ));
        page.row("imported before, and not counted again", &self.repeated, 1);
        page.row_of_at_most(
            MOST_LISTED,
            "left out, as not one test of the project",
            &self.unmatched,
            1,
        );
        page.row("flaky", &self.flaky, 1);
    }
}
