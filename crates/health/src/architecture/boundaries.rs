//! A project's own rules on what may depend on what, and the places that break them.

use std::cmp::Reverse;

use callweave_facts::{FileId, FileRole};
use callweave_index::{Graph, on_workers};
use callweave_resolve::{EdgeKind, Outside, SymbolId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Nature;
use super::dependencies::{Dependencies, is_judged};
use crate::{Level, Paths};

#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// From the top. Each may depend on those below it.
    pub layers: Vec<Layer>,
    pub denials: Vec<Denial>,
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub name: String,
    pub paths: Paths,
    /// Why those below must not depend on it.
    pub reason: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Denial {
    pub from: Side,
    pub to: Side,
    /// Outside ones. Each covers what is below it.
    pub packages: Vec<String>,
    /// The files that may all the same, and those that may be used all the same.
    pub except: Side,
    pub reason: String,
}

#[derive(Clone, Debug, Default)]
pub struct Side {
    pub layers: Vec<usize>,
    pub paths: Paths,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    /// The lower layer, and the higher one that it uses.
    Layers(usize, usize),
    Denial(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Used {
    File(FileId),
    Package(String),
}

pub struct Violation {
    pub rule: Rule,
    pub file: FileId,
    pub line: u32,
    pub used: Used,
    pub nature: Nature,
    pub symbols: Vec<SymbolId>,
}

impl Violation {
    pub fn level(&self) -> Level {
        match self.nature {
            Nature::TypeOnly => Level::Medium,
            _ => Level::High,
        }
    }
}

impl Rules {
    pub fn is_empty(&self) -> bool {
        self.layers.is_empty() && self.denials.is_empty()
    }

    /// The one that names the path most closely, and of those the first.
    pub fn layer_of(&self, path: &str) -> Option<usize> {
        let layers = self.layers.iter().enumerate();
        let covering =
            layers.filter_map(|(place, it)| Some((Reverse(it.paths.closeness(path)?), place)));
        covering.min().map(|it| it.1)
    }

    fn covers(&self, side: &Side, path: &str) -> bool {
        side.paths.covers(path)
            || !side.layers.is_empty()
                && self
                    .layer_of(path)
                    .is_some_and(|it| side.layers.contains(&it))
    }

    /// What it forbids, in words.
    pub fn title(&self, rule: Rule) -> String {
        let name = |it: usize| &*self.layers[it].name;
        let names = |side: &Side, packages: &[String]| {
            let given = side.paths.patterns().iter().chain(packages).map(|it| &**it);
            Vec::from_iter(side.layers.iter().map(|&it| name(it)).chain(given)).join(", ")
        };
        match rule {
            Rule::Layers(lower, higher) => format!(
                "{} must not depend on the higher layer {}",
                name(lower),
                name(higher)
            ),
            Rule::Denial(place) => {
                let denial = &self.denials[place];
                format!(
                    "{} must not depend on {}",
                    names(&denial.from, &[]),
                    names(&denial.to, &denial.packages)
                )
            }
        }
    }

    pub fn reason(&self, rule: Rule) -> Option<&str> {
        match rule {
            Rule::Layers(lower, higher) => self.layers[lower]
                .reason
                .as_deref()
                .or(self.layers[higher].reason.as_deref()),
            Rule::Denial(place) => Some(&self.denials[place].reason),
        }
    }

    /// The gravest first, then by rule, path and line.
    pub fn violations(&self, graph: &Graph, files: &[FileId]) -> Vec<Violation> {
        if self.is_empty() {
            return Vec::new();
        }
        let dependencies = Dependencies::new(graph);
        let mut all: Vec<Violation> = on_workers(|| {
            files
                .par_iter()
                .flat_map_iter(|&it| self.violations_in(&dependencies, it))
                .collect()
        });
        all.sort_by_key(|it| (Reverse(it.level()), it.rule));
        all
    }

    fn violations_in(&self, dependencies: &Dependencies<'_>, file: FileId) -> Vec<Violation> {
        let graph = dependencies.graph;
        if !is_judged(graph, file) {
            return Vec::new();
        }
        let path = dependencies.path(file);
        let own = self.layer_of(path);
        let mut denials: Vec<(usize, &Denial)> = self.denials.iter().enumerate().collect();
        denials.retain(|(_, it)| self.covers(&it.from, path) && !self.covers(&it.except, path));
        if own.is_none() && denials.is_empty() {
            return Vec::new();
        }
        let mut violations = Vec::new();
        for dependency in dependencies.of(file) {
            let target = dependencies.path(dependency.to);
            let upwards = own
                .zip(self.layer_of(target))
                .filter(|(own, other)| other < own);
            // What is on the forbidden side itself does not cross it.
            let is_denied = |it: &Denial| {
                self.covers(&it.to, target)
                    && !self.covers(&it.to, path)
                    && !self.covers(&it.except, target)
            };
            let denied = denials
                .iter()
                .find(|it| is_denied(it.1))
                .map(|it| Rule::Denial(it.0));
            violations.extend(
                denied
                    .or(upwards.map(|it| Rule::Layers(it.0, it.1)))
                    .map(|rule| Violation {
                        rule,
                        file,
                        line: dependency.line,
                        used: Used::File(dependency.to),
                        nature: dependency.nature,
                        symbols: dependency.symbols.clone(),
                    }),
            );
        }
        denials.retain(|it| !it.1.packages.is_empty());
        let mut seen = FxHashSet::default();
        let links = (!denials.is_empty())
            .then(|| graph.links(file))
            .into_iter()
            .flatten();
        for link in links.filter(|it| it.role() == FileRole::Production) {
            // A method of a value that was handed in names no package.
            let Some(outside) = link
                .outside()
                .filter(|_| link.edge.kind != EdgeKind::Call || is_path_call(link))
            else {
                continue;
            };
            for &(place, denial) in &denials {
                if let Some(package) = denial
                    .packages
                    .iter()
                    .find(|it| is_in_package(outside, it))
                    .filter(|&it| seen.insert((place, it)))
                {
                    violations.push(Violation {
                        rule: Rule::Denial(place),
                        file,
                        line: link.line(),
                        used: Used::Package(package.clone()),
                        nature: if link.edge.kind == EdgeKind::TypeImport {
                            Nature::TypeOnly
                        } else {
                            Nature::Use
                        },
                        symbols: Vec::new(),
                    });
                }
            }
        }
        violations
    }

    /// The patterns that cover no source file. A rule with one checks less than it seems to.
    pub fn idle_patterns(&self, graph: &Graph) -> Vec<&str> {
        let sides = self
            .denials
            .iter()
            .flat_map(|it| [&it.from.paths, &it.to.paths]);
        let sets = self
            .layers
            .iter()
            .map(|it| &it.paths)
            .chain(sides)
            .filter(|it| !it.patterns().is_empty());
        let paths = || {
            graph
                .files()
                .iter()
                .filter(|it| it.1.language.is_some())
                .map(|it| &*it.1.path)
        };
        let mut seen = FxHashSet::default();
        sets.flat_map(|it| it.idle(paths()))
            .filter(|&it| seen.insert(it))
            .collect()
    }
}

/// Whether a call spells its package, as Rust and Java may with no import.
fn is_path_call(link: callweave_index::Link<'_>) -> bool {
    let package = link.outside().map_or("", |it| &it.package);
    !package.is_empty()
        && link.graph.text(link.file).is_some_and(|it| {
            callweave_impact::whole_words(it.line(link.line()), package)
                .next()
                .is_some()
        })
}

fn is_in_package(outside: &Outside, package: &str) -> bool {
    let plain = |text: &str| {
        text.replace("::", ".")
            .replace(['/', '\\'], ".")
            .replace('-', "_")
    };
    let whole = plain(&format!("{}.{}.", outside.package, outside.name));
    let wanted = plain(package.trim().trim_start_matches("node:")) + ".";
    whole.trim_start_matches("node:").starts_with(&wanted)
}
