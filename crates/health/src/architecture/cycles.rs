//! Files, packages and functions that depend on one another.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use callweave_facts::{DefinitionFlags, FileId, FileRole, folder_of};
use callweave_index::{Graph, Link, Symbol, on_workers};
use callweave_languages::usage::Hooks;
use callweave_languages::usage_of;
use callweave_resolve::{EdgeKind, Evidence, Target};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::cuts::{Arrow, Knot};
use super::dependencies::{Dependencies, is_judged, siblings};
use super::{Dependency, Nature};
use crate::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Among {
    Files,
    /// The folders of one folder, each with all that is below it. A way between them may lead through a file beside
    /// them.
    Packages,
    Calls,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Member<'g> {
    /// That of a folder ends in `/`.
    Path(&'g str),
    Function(Symbol<'g>),
}

impl<'g> Member<'g> {
    pub fn path(self) -> &'g str {
        match self {
            Self::Path(path) => path,
            Self::Function(symbol) => symbol.path(),
        }
    }
}

/// All that one member has to do with another.
pub struct Step<'g> {
    pub from: Member<'g>,
    pub to: Member<'g>,
    /// The firmest first.
    pub sites: Vec<Dependency>,
}

impl Step<'_> {
    pub fn weight(&self) -> u32 {
        self.sites.iter().map(|it| it.weight).sum()
    }

    pub fn nature(&self) -> Nature {
        self.sites[0].nature
    }
}

/// Members of which each leads to every other.
pub struct Cycle<'g> {
    pub among: Among,
    pub level: Level,
    /// The weakest kind of step without which they would not.
    pub nature: Nature,
    /// By path.
    pub members: Vec<Member<'g>>,
    pub steps: Vec<Step<'g>>,
    /// The steps without which no cycle is left, the cheapest first.
    pub cuts: Vec<usize>,
    /// A shortest way round, which starts with the first of those.
    pub example: Vec<usize>,
}

/// The gravest first, then the largest.
pub fn find<'g>(graph: &'g Graph, wanted: &[Among]) -> Vec<Cycle<'g>> {
    let dependencies = Dependencies::new(graph);
    let ends = |it: &Dependency| (dependencies.path(it.from), dependencies.path(it.to));
    let all = || dependencies.for_cycles(graph.files().ids()).into_iter();
    let mut cycles = Vec::new();
    for &among in wanted {
        let sites: Vec<_> = match among {
            Among::Files => all()
                .filter(|it| !is_within_package(graph, it))
                .map(|it| (ends(it), it))
                .map(between_paths)
                .collect(),
            Among::Packages => all()
                .map(|it| (siblings(ends(it).0, ends(it).1), it))
                .map(between_paths)
                .collect(),
            Among::Calls => on_workers(|| {
                graph
                    .files()
                    .ids()
                    .par_iter()
                    .flat_map_iter(|&it| calls_in(graph, it))
                    .collect()
            }),
        };
        cycles.extend(among_sites(among, &sites));
    }
    cycles.sort_by_key(|it| {
        let is_local = it
            .members
            .iter()
            .all(|member| member.path() == it.members[0].path());
        (
            Reverse(it.level),
            it.among,
            it.nature,
            is_local,
            Reverse(it.members.len()),
        )
    });
    cycles
}

type Site<'g> = (Member<'g>, Member<'g>, Dependency);

fn between_paths<'g>(((from, to), site): ((&'g str, &'g str), &Dependency)) -> Site<'g> {
    (Member::Path(from), Member::Path(to), site.clone())
}

/// The files of a Go package are one text to the compiler.
fn is_within_package(graph: &Graph, dependency: &Dependency) -> bool {
    let [from, to] = [dependency.from, dependency.to].map(|it| &graph.files()[it]);
    from.language
        .is_some_and(|it| usage_of(it).hooks == Hooks::Structural)
        && folder_of(&from.path) == folder_of(&to.path)
}

/// A function within a function is taken as part of it.
fn calls_in(graph: &Graph, file: FileId) -> Vec<Site<'_>> {
    fn outermost(symbol: Symbol<'_>) -> Option<Symbol<'_>> {
        let outer = symbol
            .outwards()
            .find(|it| !it.has(DefinitionFlags::LOCAL))?;
        (outer.definition().kind.is_function() && outer.role() == FileRole::Production)
            .then_some(outer)
    }
    if !is_judged(graph, file) || graph.facts(file).is_none_or(|it| it.dormant) {
        return Vec::new();
    }
    let mut known = FxHashMap::default();
    let is_call = |it: &Link<'_>| {
        matches!(it.edge.kind, EdgeKind::Call | EdgeKind::Construct)
            && it.edge.evidence == Evidence::Exact
    };
    let calls = graph.links(file).filter(is_call).filter_map(|link| {
        let Target::Symbol(id) = link.edge.target else {
            return None;
        };
        let to = (*known.entry(id).or_insert_with(|| outermost(link.target()?)))?;
        let from = outermost(link.within()?).filter(|&it| it != to)?;
        let site = Dependency {
            from: file,
            to: id.file,
            nature: Nature::Use,
            line: link.line(),
            weight: 1,
            symbols: Vec::new(),
        };
        Some((Member::Function(from), Member::Function(to), site))
    });
    calls.collect()
}

/// Weaker kinds of step are let in one after another. What they newly join is a cycle of that kind.
fn among_sites<'g>(among: Among, sites: &[Site<'g>]) -> Vec<Cycle<'g>> {
    let (mut members, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut number = |member: Member<'g>| {
        *numbers.entry(member).or_insert_with(|| {
            members.push(member);
            members.len() as u32 - 1
        })
    };
    let ends: Vec<(u32, u32)> = sites
        .iter()
        .map(|it| (number(it.0), number(it.1)))
        .collect();
    let (mut cycles, mut known) = (Vec::new(), FxHashSet::default());
    for nature in [Nature::Import, Nature::Use, Nature::Lazy, Nature::TypeOnly] {
        if sites.iter().all(|it| it.2.nature != nature) {
            continue;
        }
        let admitted = || sites.iter().zip(&ends).filter(|it| it.0.2.nature <= nature);
        let mut groups = kosaraju_scc(&DiGraph::<(), ()>::from_edges(admitted().map(|it| *it.1)));
        groups.iter_mut().for_each(|it| it.sort_unstable());
        groups.retain(|group| {
            let counted = group
                .iter()
                .filter(|it| among != Among::Packages || members[it.index()].path().ends_with('/'));
            counted.count() > 1 && known.insert((group[0], group.len()))
        });
        groups.sort();
        let homes: FxHashMap<u32, usize> = (groups.iter().enumerate())
            .flat_map(|(home, group)| group.iter().map(move |it| (it.index() as u32, home)))
            .collect();
        let mut steps: Vec<BTreeMap<(u32, u32), Vec<Dependency>>> =
            vec![BTreeMap::new(); groups.len()];
        for (site, ends) in admitted() {
            if let Some(&home) = homes
                .get(&ends.0)
                .filter(|&it| homes.get(&ends.1) == Some(it))
            {
                steps[home].entry(*ends).or_default().push(site.2.clone());
            }
        }
        let step = |((from, to), mut sites): ((u32, u32), Vec<Dependency>)| {
            sites.sort_by_key(|it| it.nature);
            Step {
                from: members[from as usize],
                to: members[to as usize],
                sites,
            }
        };
        cycles.extend(
            steps
                .into_iter()
                .map(|it| Cycle::of(among, nature, it.into_iter().map(step).collect())),
        );
    }
    cycles
}

impl<'g> Cycle<'g> {
    /// Whether one of its links starts or ends in a wanted file.
    pub fn touches(&self, graph: &Graph, is_wanted: impl Fn(&str) -> bool) -> bool {
        let mut files = self
            .steps
            .iter()
            .flat_map(|it| &it.sites)
            .flat_map(|it| [it.from, it.to]);
        files.any(|it| is_wanted(&graph.files()[it].path))
    }

    fn of(among: Among, nature: Nature, steps: Vec<Step<'g>>) -> Self {
        let mut members: Vec<Member<'g>> = steps.iter().map(|it| it.from).collect();
        members.dedup();
        members.sort_by_key(|it| match it {
            Member::Path(path) => (*path, 0),
            Member::Function(symbol) => (symbol.path(), symbol.definition().line),
        });
        let numbers: FxHashMap<Member<'g>, usize> = members.iter().copied().zip(0..).collect();
        let arrow = |it: &Step<'g>| Arrow {
            from: numbers[&it.from],
            to: numbers[&it.to],
            weight: it.weight(),
        };
        let arrows: Vec<Arrow> = steps.iter().map(arrow).collect();
        let knot = Knot::new(members.len(), &arrows);
        let mut cuts = knot.cuts();
        // The step that makes this more than the cycles within it is the one to show.
        let first = cuts
            .iter()
            .position(|&it| steps[it].nature() == nature)
            .unwrap_or(0);
        cuts[..=first].rotate_right(1);
        Self {
            among,
            level: match (among, nature) {
                (Among::Files, Nature::Import) => Level::High,
                (Among::Packages, Nature::Import | Nature::Use) => Level::Medium,
                _ => Level::Low,
            },
            nature,
            example: knot.loop_through(cuts[0]),
            cuts,
            members,
            steps,
        }
    }
}
