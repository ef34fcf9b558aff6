//! The violations and the cycles that a change brings. Only the changed files, and what they lead to, are looked at.

use std::collections::VecDeque;

use callweave_facts::{FileId, file_name};
use callweave_impact::review::{ChangeKind, Comparison};
use callweave_index::Graph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::boundaries::{Rules, Used, Violation};
use super::cycles::Among;
use super::dependencies::{Dependencies, is_judged, siblings};
use super::{Dependency, Nature};

pub struct NewCycle<'g> {
    pub among: Among,
    /// The new dependency that closes it.
    pub dependency: Dependency,
    /// The paths on a shortest way round, from the one that has that dependency.
    pub members: Vec<&'g str>,
}

pub struct Drift<'d, 'g> {
    comparison: &'d Comparison<'g>,
    before: Dependencies<'g>,
    after: Dependencies<'g>,
    /// What each file that was moved used to be.
    origins: FxHashMap<FileId, FileId>,
}

impl<'d, 'g> Drift<'d, 'g> {
    pub fn of(comparison: &'d Comparison<'g>) -> Self {
        let (before, after): (&Graph, &Graph) = (comparison.before, comparison.after);
        let is_only_in = |one: &Graph, other: &Graph, file: FileId| {
            is_judged(one, file) && !is_judged(other, file)
        };
        let changed = || comparison.files.iter().map(|it| it.id);
        let removed = changed().filter(|&it| is_only_in(before, after, it));
        let removed: FxHashMap<&str, FileId> = removed
            .map(|it| (file_name(&before.files()[it].path), it))
            .collect();
        let added = changed().filter(|&it| is_only_in(after, before, it));
        let mut origins: FxHashMap<FileId, FileId> = added
            .filter_map(|it| Some((it, *removed.get(file_name(&after.files()[it].path))?)))
            .collect();
        for change in comparison
            .changes
            .iter()
            .filter(|it| it.kind == ChangeKind::Moved)
        {
            let moved = change
                .after
                .zip(change.before)
                .map(|it| (it.0.file, it.1.file));
            origins.extend(moved.filter(|&(new, old)| {
                is_only_in(after, before, new) && is_only_in(before, after, old)
            }));
        }
        Self {
            comparison,
            before: Dependencies::new(before),
            after: Dependencies::new(after),
            origins,
        }
    }

    fn origin(&self, file: FileId) -> FileId {
        self.origins.get(&file).copied().unwrap_or(file)
    }

    fn changed(&self) -> Vec<FileId> {
        let changed = self.comparison.files.iter().map(|it| it.id);
        changed
            .filter(|&it| is_judged(self.after.graph, it))
            .collect()
    }

    /// Both sides are held to today's rules, so a new rule does not blame the change for old code.
    pub fn violations(&self, rules: &Rules) -> Vec<Violation> {
        let mut violations = rules.violations(self.after.graph, &self.changed());
        let files: FxHashSet<FileId> = violations.iter().map(|it| self.origin(it.file)).collect();
        let old = rules.violations(self.before.graph, &Vec::from_iter(files));
        let old: FxHashSet<_> = old
            .into_iter()
            .map(|it| (it.rule, it.file, it.used))
            .collect();
        violations.retain(|it| {
            let used = match &it.used {
                Used::File(file) => Used::File(self.origin(*file)),
                package => package.clone(),
            };
            !old.contains(&(it.rule, self.origin(it.file), used))
        });
        violations
    }

    /// Those of imports that run at load time, and those among packages.
    pub fn cycles(&self) -> Vec<NewCycle<'g>> {
        let (mut cycles, mut seen) = (Vec::<NewCycle<'g>>::new(), FxHashSet::default());
        for dependency in self
            .after
            .for_cycles(&self.changed())
            .into_iter()
            .filter(|it| self.is_new(it))
        {
            let (from, to) = (
                self.after.path(dependency.from),
                self.after.path(dependency.to),
            );
            let mut add = |among, members: Option<Vec<&'g str>>| {
                let is_new = |members: &Vec<&'g str>| {
                    seen.insert(std::collections::BTreeSet::from_iter(
                        members.iter().copied(),
                    ))
                };
                cycles.extend(members.filter(is_new).map(|members| NewCycle {
                    among,
                    dependency: dependency.clone(),
                    members,
                }));
            };
            if dependency.nature == Nature::Import {
                let imported = |path: &str| {
                    let imports = self
                        .within(&self.after, path)
                        .into_iter()
                        .filter(|it| it.nature == Nature::Import);
                    imports.map(|it| self.after.path(it.to)).collect()
                };
                add(Among::Files, way_round(from, to, imported));
            }
            let (from, to) = siblings(from, to);
            if from.ends_with('/')
                && to.ends_with('/')
                && !self.neighbours(&self.before, from).contains(&to)
                && !self.is_moved(from, to)
            {
                add(
                    Among::Packages,
                    way_round(from, to, |it| self.neighbours(&self.after, it)),
                );
            }
        }
        cycles
    }

    fn is_new(&self, dependency: &Dependency) -> bool {
        let old = self.before.of(self.origin(dependency.from));
        dependency.nature.is_firm()
            && !old
                .iter()
                .any(|it| it.to == self.origin(dependency.to) && it.nature.is_firm())
    }

    /// Whether an old dependency joins two packages, one of which has a new name.
    fn is_moved(&self, from: &str, to: &str) -> bool {
        let mut links = self.within(&self.after, from).into_iter();
        links.any(|it| {
            it.nature.is_firm() && self.after.path(it.to).starts_with(to) && !self.is_new(it)
        })
    }

    fn within<'s>(&self, side: &'s Dependencies<'g>, path: &str) -> Vec<&'s Dependency> {
        let files = side.graph.files();
        match path.strip_suffix('/') {
            Some(folder) => side.for_cycles(files.below(folder)),
            None => side.for_cycles(files.find(path).as_slice()),
        }
    }

    /// What a file or folder depends on among those beside it.
    fn neighbours(&self, side: &Dependencies<'g>, path: &str) -> Vec<&'g str> {
        let firm = self
            .within(side, path)
            .into_iter()
            .filter(|it| it.nature.is_firm());
        let ends = firm.map(|it| siblings(side.path(it.from), side.path(it.to)));
        ends.filter(|it| it.0 == path).map(|it| it.1).collect()
    }
}

/// `from`, `to`, and the shortest way back.
fn way_round<'g>(
    from: &'g str,
    to: &'g str,
    next: impl Fn(&str) -> Vec<&'g str>,
) -> Option<Vec<&'g str>> {
    let mut came_from = FxHashMap::from_iter([(to, from)]);
    let mut pending = VecDeque::from([to]);
    while let Some(node) = pending.pop_front() {
        for other in next(node) {
            if other == from {
                let mut way: Vec<&str> =
                    std::iter::successors(Some(node), |it| came_from.get(it).copied()).collect();
                way.reverse();
                return Some(way);
            }
            came_from.entry(other).or_insert_with(|| {
                pending.push_back(other);
                node
            });
        }
    }
    None
}
