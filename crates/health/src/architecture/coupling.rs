//! How packages lean on one another.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use callweave_facts::{DefinitionKind, FileId, FileRole, Visibility, folder_of};
use callweave_index::{Graph, on_workers};
use callweave_resolve::SymbolId;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Dependency;
use super::dependencies::{Dependencies, is_judged, siblings};
use crate::Level;

/// With fewer files that lean on it, a package's instability is an accident.
const LEAST_STABLE_USERS: u32 = 5;
/// How much less stable what it depends on must be, for a finding and for a grave one.
const LEAST_GAP: f64 = 0.3;
const GRAVE_GAP: f64 = 0.6;
const LEAST_GRAVE_USERS: u32 = 20;
/// Two parts of a project that have more to do with each other are meant to.
const MOST_SURPRISING_LINKS: usize = 2;
/// A file that more others use from afar is a shared service.
const MOST_FAR_USERS: usize = 2;
/// In folders, up from the one and down to the other.
const LEAST_DISTANCE: usize = 3;
const LEAST_PART_FILES: usize = 5;
/// So many links the other way show which part is meant to lean on which.
const LEAST_OPPOSED_LINKS: usize = 5;

#[derive(Default)]
pub struct Package<'g> {
    /// The root is the empty string.
    pub folder: &'g str,
    pub files: u32,
    /// The files outside that depend on it.
    pub afferent: u32,
    /// The files outside that it depends on.
    pub efferent: u32,
    /// Its public symbols, without members, and how many of them other packages use.
    pub public: u32,
    pub used_outside: u32,
}

impl Package<'_> {
    /// From 0, if it only gives, to 1, if it only takes. `None` if it does neither.
    pub fn instability(&self) -> Option<f64> {
        let all = self.afferent + self.efferent;
        (all > 0).then(|| f64::from(self.efferent) / f64::from(all))
    }
}

/// A package that many rely on, and that relies on one which is free to change.
pub struct Inversion {
    pub from: usize,
    pub to: usize,
    pub level: Level,
    pub sites: Vec<Dependency>,
}

/// Almost the only link from one part of a project into the depths of another.
pub struct Surprise<'g> {
    pub dependency: Dependency,
    pub level: Level,
    pub parts: (&'g str, &'g str),
    pub distance: usize,
    pub links: usize,
    pub opposed_links: usize,
}

pub struct Coupling<'g> {
    /// The most coupled first.
    pub packages: Vec<Package<'g>>,
    /// The gravest first, as the surprises are.
    pub inversions: Vec<Inversion>,
    pub surprises: Vec<Surprise<'g>>,
}

/// A package is a folder; with a `depth`, one that deep holds all that is below it.
pub fn package_of(path: &str, depth: Option<usize>) -> &str {
    let folder = folder_of(path);
    let end = depth.and_then(|it| folder.match_indices('/').nth(it.saturating_sub(1)));
    end.map_or(folder, |it| &folder[..it.0])
}

pub fn find(graph: &Graph, depth: Option<usize>) -> Coupling<'_> {
    let dependencies = Dependencies::new(graph);
    let package_of = |file: FileId| package_of(dependencies.path(file), depth);
    let files: Vec<FileId> = graph
        .files()
        .ids()
        .iter()
        .copied()
        .filter(|&it| is_judged(graph, it))
        .collect();
    let all = dependencies.of_all(&files);
    let crossing: Vec<&Dependency> = all
        .iter()
        .copied()
        .filter(|it| package_of(it.from) != package_of(it.to))
        .collect();
    let used: FxHashSet<SymbolId> = (crossing.iter())
        .flat_map(|it| {
            it.symbols
                .iter()
                .copied()
                .filter(|symbol| package_of(symbol.file) != package_of(it.from))
        })
        .collect();
    let surfaces: Vec<Vec<SymbolId>> =
        on_workers(|| files.par_iter().map(|&it| surface_of(graph, it)).collect());
    let mut packages = BTreeMap::<&str, Package<'_>>::new();
    for (&file, surface) in files.iter().zip(surfaces) {
        let package = packages.entry(package_of(file)).or_default();
        package.folder = package_of(file);
        package.files += 1;
        package.public += surface.len() as u32;
        package.used_outside += surface.iter().filter(|it| used.contains(it)).count() as u32;
    }
    let (mut users, mut used) = (FxHashSet::default(), FxHashSet::default());
    for &&Dependency { from, to, .. } in &crossing {
        packages.entry(package_of(to)).or_default().afferent +=
            u32::from(users.insert((from, package_of(to))));
        packages.entry(package_of(from)).or_default().efferent +=
            u32::from(used.insert((package_of(from), to)));
    }
    let mut packages: Vec<Package<'_>> = packages.into_values().collect();
    packages.sort_by_key(|it| Reverse(it.afferent + it.efferent));
    let places: FxHashMap<&str, usize> = packages.iter().map(|it| it.folder).zip(0..).collect();
    let mut between = BTreeMap::<_, Vec<Dependency>>::new();
    for &site in crossing.iter().filter(|it| it.nature.is_firm()) {
        between
            .entry((places[package_of(site.from)], places[package_of(site.to)]))
            .or_default()
            .push(site.clone());
    }
    let inversions = between.into_iter().filter_map(|((from, to), sites)| {
        let level = inversion_level(&packages[from], &packages[to])?;
        Some(Inversion {
            from,
            to,
            level,
            sites,
        })
    });
    let mut inversions: Vec<Inversion> = inversions.collect();
    inversions.sort_by_key(|it| Reverse(it.level));
    Coupling {
        packages,
        inversions,
        surprises: surprises(&dependencies, &all),
    }
}

fn surface_of(graph: &Graph, file: FileId) -> Vec<SymbolId> {
    let public = graph.symbols(file).filter(|it| {
        let definition = it.definition();
        definition.visibility == Visibility::Public
            && it.role() == FileRole::Production
            && it.stands_alone()
            && it
                .parent()
                .is_none_or(|it| it.definition().kind == DefinitionKind::Module)
            && !matches!(
                definition.kind,
                DefinitionKind::Module
                    | DefinitionKind::Method
                    | DefinitionKind::Property
                    | DefinitionKind::Constructor
            )
            && it.facts.name_path(it.local).len() == it.outwards().count()
    });
    public.map(|it| it.id()).collect()
}

/// A folder and those within it are one design, and are not held against each other.
fn inversion_level(from: &Package<'_>, to: &Package<'_>) -> Option<Level> {
    let holds = |outer: &str, inner: &str| {
        outer.is_empty()
            || inner
                .strip_prefix(outer)
                .is_some_and(|it| it.starts_with('/'))
    };
    let gap = to.instability()? - from.instability()?;
    if gap < LEAST_GAP
        || from.afferent < LEAST_STABLE_USERS
        || holds(from.folder, to.folder)
        || holds(to.folder, from.folder)
    {
        return None;
    }
    Some(
        match gap >= GRAVE_GAP && from.afferent >= LEAST_GRAVE_USERS {
            true => Level::High,
            false => Level::Medium,
        },
    )
}

fn surprises<'g>(dependencies: &Dependencies<'g>, all: &[&Dependency]) -> Vec<Surprise<'g>> {
    let parts_of = |it: &Dependency| siblings(dependencies.path(it.from), dependencies.path(it.to));
    let (mut links, mut far_users) = (
        FxHashMap::<_, usize>::default(),
        FxHashMap::<_, usize>::default(),
    );
    for &dependency in all {
        let parts = parts_of(dependency);
        *links.entry(parts).or_default() += 1;
        *far_users.entry((dependency.to, parts.1)).or_default() += 1;
    }
    let is_large = |part: &str| {
        part.strip_suffix('/')
            .is_some_and(|it| dependencies.graph.files().below(it).len() >= LEAST_PART_FILES)
    };
    let surprise = |&dependency: &&Dependency| {
        let parts @ (from, to) = parts_of(dependency);
        let depth =
            |file: FileId, part: &str| dependencies.path(file)[part.len()..].matches('/').count();
        let (up, down) = (
            1 + depth(dependency.from, from),
            1 + depth(dependency.to, to),
        );
        let opposed_links = links.get(&(to, from)).copied().unwrap_or(0);
        let is_rare = links[&parts] <= MOST_SURPRISING_LINKS
            && far_users[&(dependency.to, to)] <= MOST_FAR_USERS;
        let is_opposed = opposed_links >= LEAST_OPPOSED_LINKS;
        (is_rare
            && (up + down >= LEAST_DISTANCE && down > 1 || is_opposed)
            && is_large(from)
            && is_large(to))
        .then(|| Surprise {
            dependency: dependency.clone(),
            level: if is_opposed && dependency.nature.is_firm() {
                Level::Medium
            } else {
                Level::Low
            },
            parts,
            distance: up + down,
            links: links[&parts],
            opposed_links,
        })
    };
    let mut surprises: Vec<Surprise<'g>> = all.iter().filter_map(surprise).collect();
    surprises.sort_by_key(|it| {
        (
            Reverse(it.level),
            Reverse(it.opposed_links),
            Reverse(it.distance),
        )
    });
    surprises
}
