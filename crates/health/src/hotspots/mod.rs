//! The files where complex code keeps changing, and where a mistake would travel far or go unseen.
//!
//! `score = churn × complexity × reach`, and more if no test reaches the file. The scale is the same in every project,
//! so a level can gate a build, and a file can leave it by being split or tested.

mod dependencies;
mod tested;

use std::cmp::Reverse;

use callweave_facts::{FileId, FileRole};
use callweave_index::{Graph, Symbol};
use callweave_search::Filter;

use self::dependencies::Dependencies;
pub use self::dependencies::are_linked;
use self::tested::Tested;
use crate::Level;

/// Two hundred branches that change every other week, or half as many that much else rests on.
const HIGH_SCORE: u32 = 5_000;
/// Fifty branches that change every month or so.
const MEDIUM_SCORE: u32 = 500;
/// Less than one middling function that was written once.
const LEAST_SCORE: u32 = 5;
/// So many doublings of the files that use it add as much again to a score: 15 files double it, and 255 treble it.
const DOUBLINGS_TO_A_POINT: f64 = 4.0;
/// Lying on this share of the shortest ways adds as much again. More adds no more, as small projects reach it easily.
const FULL_BETWEENNESS: f64 = 0.2;
/// Less than double, since tests that start a process or go through a framework are not seen.
const UNTESTED_FACTOR: f64 = 1.5;
/// The functions that are named hold this share of a file's complexity, unless that takes more than so many.
const NAMED_SHARE: f64 = 0.5;
const MOST_NAMED: usize = 5;

/// What is known of a file beyond its code.
#[derive(Clone, Copy, Default)]
pub struct Observed {
    pub commits: u32,
    /// Those among them that are recent.
    pub recent_commits: u32,
    /// Whether a test was measured to run one of its functions, if that was measured.
    pub is_covered: Option<bool>,
}

pub struct Hotspot<'g> {
    pub file: FileId,
    pub score: u32,
    pub level: Level,
    pub observed: Observed,
    /// The branches in its functions: the sum of their cyclomatic complexities, less one for each.
    pub complexity: u32,
    /// How many production files use it.
    pub fan_in: u32,
    /// The share of the shortest ways from one production file to another that pass through it.
    pub betweenness: f64,
    pub is_tested: bool,
    /// Those that carry its complexity, worst first.
    pub functions: Vec<Symbol<'g>>,
}

/// Hottest first. The filter chooses among the files, and changes none of their figures.
pub fn rank<'g>(
    graph: &'g Graph,
    filter: &Filter,
    observe: impl Fn(FileId) -> Observed,
) -> Vec<Hotspot<'g>> {
    let tested = Tested::of(graph);
    let dependencies = Dependencies::of(graph);
    let (fan_in, betweenness) = (dependencies.fan_in(), dependencies.betweenness());
    let mut hotspots = Vec::new();
    for (place, &file) in dependencies.files.iter().enumerate() {
        if !filter.admits_path(&graph.files()[file].path) {
            continue;
        }
        let functions = graph.symbols(file);
        let mut functions: Vec<Symbol<'g>> = functions
            .filter(|&it| it.role() == FileRole::Production && branches(it) > 0)
            .collect();
        let complexity: u32 = functions.iter().map(|&it| branches(it)).sum();
        let observed = observe(file);
        let is_tested =
            (observed.is_covered).unwrap_or_else(|| functions.iter().any(|&it| tested.reaches(it)));
        let reach = 1.0
            + f64::from(1 + fan_in[place]).log2() / DOUBLINGS_TO_A_POINT
            + (betweenness[place] / FULL_BETWEENNESS).min(1.0);
        let exposure = if is_tested { 1.0 } else { UNTESTED_FACTOR };
        let score = (observed.churn() * f64::from(complexity) * reach * exposure).round() as u32;
        let level = match score {
            HIGH_SCORE.. => Level::High,
            MEDIUM_SCORE.. => Level::Medium,
            LEAST_SCORE.. => Level::Low,
            _ => continue,
        };
        keep_worst(&mut functions, complexity);
        hotspots.push(Hotspot {
            file,
            score,
            level,
            observed,
            complexity,
            fan_in: fan_in[place],
            betweenness: betweenness[place],
            is_tested,
            functions,
        });
    }
    hotspots.sort_by_key(|it| Reverse(it.score));
    hotspots
}

impl Observed {
    /// Older commits count by their root, so that a long past cannot outweigh the present. A file was written once,
    /// whatever git knows.
    fn churn(self) -> f64 {
        let older = self.commits.saturating_sub(self.recent_commits);
        (f64::from(self.recent_commits) + f64::from(older).sqrt()).max(1.0)
    }
}

fn branches(symbol: Symbol<'_>) -> u32 {
    symbol.definition().complexity.saturating_sub(1).into()
}

fn keep_worst(functions: &mut Vec<Symbol<'_>>, complexity: u32) {
    functions.sort_by_key(|&it| (Reverse(branches(it)), it.definition().line));
    functions.truncate(MOST_NAMED);
    let mut named = 0;
    functions.retain(|&it| {
        let is_needed = f64::from(named) <= NAMED_SHARE * f64::from(complexity);
        named += branches(it);
        is_needed
    });
}
