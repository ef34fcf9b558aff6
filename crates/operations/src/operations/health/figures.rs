//! The health of one state of a project, as a few numbers.

use std::collections::BTreeMap;

use callweave_facts::FileRole;
use callweave_health::architecture::cycles::{self, Among};
use callweave_health::{Level, dead, duplicates};
use callweave_index::Graph;
use callweave_search::Filter;

use crate::settings::Settings;

/// Figures are compared only with those of the same method. Raise this when an analysis starts to count otherwise.
const METHOD_VERSION: u32 = 1;
/// Linters commonly draw the line between 10 and 20.
const MOST_PLAIN_COMPLEXITY: u16 = 15;

pub(super) struct Figure {
    /// As it is stored, and in JSON.
    pub key: &'static str,
    pub column: &'static str,
    pub phrase: &'static str,
    /// The least rise that is a regression, and how grave one is. `None` if it only gives the scale.
    pub regression: Option<(i64, Level)>,
}

pub(super) const FIGURES: [Figure; 9] = [
    Figure {
        key: "lines",
        column: "lines",
        phrase: "lines of production code",
        regression: None,
    },
    Figure {
        key: "violations",
        column: "violations",
        phrase: "boundary violations",
        regression: Some((1, Level::High)),
    },
    Figure {
        key: "files_in_cycles",
        column: "cyclic",
        phrase: "files in import cycles",
        regression: Some((1, Level::High)),
    },
    Figure {
        key: "packages_in_cycles",
        column: "packages",
        phrase: "packages in cycles",
        regression: Some((1, Level::Medium)),
    },
    Figure {
        key: "dead_symbols",
        column: "dead",
        phrase: "surely dead symbols",
        regression: Some((1, Level::Medium)),
    },
    Figure {
        key: "probably_unused",
        column: "unused",
        phrase: "probably unused symbols, files and dependencies",
        regression: Some((1, Level::Low)),
    },
    // Less is an edit within a known copy.
    Figure {
        key: "duplicated_lines",
        column: "copied",
        phrase: "duplicated lines",
        regression: Some((10, Level::Medium)),
    },
    Figure {
        key: "complex_functions",
        column: "complex",
        phrase: "complex functions",
        regression: Some((1, Level::Low)),
    },
    Figure {
        key: "branches",
        column: "branches",
        phrase: "branches",
        regression: None,
    },
];

/// All but the code that the figures depend on.
pub(super) fn method(settings: &Settings) -> String {
    let (dead, rules) = (&settings.dead_code, &settings.boundaries);
    let digest = xxhash_rust::xxh3::xxh3_64(
        format!("{dead:?} {rules:?} {}", settings.limits.max_file_bytes).as_bytes(),
    );
    format!(
        "{METHOD_VERSION} {} {digest:016x}",
        env!("CARGO_PKG_VERSION")
    )
}

pub(super) fn measure(
    graph: &Graph,
    settings: &Settings,
    filter: &Filter,
) -> BTreeMap<String, i64> {
    let files = graph
        .files()
        .iter()
        .filter(|it| it.1.is_production_source() && filter.admits_path(&it.1.path));
    let files: Vec<_> = files.map(|it| it.0).collect();
    let dead = dead::find(graph, &settings.dead_code);
    let levels = (dead.symbols.iter().map(|it| (it.0.path(), it.1.confidence)))
        .chain(
            dead.files
                .iter()
                .map(|it| (&*graph.files()[it.0].path, it.1.confidence)),
        )
        .chain(
            dead.dependencies
                .iter()
                .map(|it| (&*it.file, it.confidence)),
        );
    let unused = |level| {
        levels
            .clone()
            .filter(|it| it.1 == level && filter.admits_path(it.0))
            .count()
    };
    let mut copies = duplicates::find(graph, duplicates::Options::default()).groups;
    copies.retain(|it| {
        it.level > Level::Low
            && it
                .members
                .iter()
                .any(|it| filter.admits_path(it.symbol.path()))
    });
    let mut cycles = cycles::find(graph, &[Among::Files, Among::Packages]);
    cycles.retain(|it| it.level > Level::Low && it.touches(graph, |path| filter.admits_path(path)));
    let in_cycles = |among| {
        let members = cycles
            .iter()
            .filter(|it| it.among == among)
            .flat_map(|it| &it.members);
        let paths = members
            .map(|it| it.path())
            .filter(|it| it.ends_with('/') == (among == Among::Packages));
        rustc_hash::FxHashSet::from_iter(paths).len()
    };
    let symbols = files
        .iter()
        .flat_map(|&it| graph.symbols(it))
        .filter(|it| it.role() == FileRole::Production);
    let complexities: Vec<u16> = symbols.map(|it| it.definition().complexity).collect();
    let values: [usize; FIGURES.len()] = [
        files
            .iter()
            .map(|&it| graph.files()[it].lines as usize)
            .sum(),
        settings.boundaries.violations(graph, &files).len(),
        in_cycles(Among::Files),
        in_cycles(Among::Packages),
        unused(Level::High),
        unused(Level::Medium),
        copies.iter().map(|it| it.lines_saved as usize).sum(),
        complexities
            .iter()
            .filter(|&&it| it > MOST_PLAIN_COMPLEXITY)
            .count(),
        complexities
            .iter()
            .map(|&it| usize::from(it.saturating_sub(1)))
            .sum(),
    ];
    FIGURES
        .iter()
        .zip(values)
        .map(|(it, value)| (it.key.to_owned(), value as i64))
        .collect()
}
