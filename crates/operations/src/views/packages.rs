//! The folders within one, and what each depends on.

use callweave_health::architecture::boundaries::Used;
use callweave_health::architecture::parts;
use callweave_index::Graph;
use rustc_hash::FxHashMap;

use super::Views;
use crate::Failure;
use crate::answer::Reliance;

/// A folder with this share of the production files is all that there is to see, and is entered at once.
const DOMINANT_PERCENT: usize = 90;

pub struct Packages {
    /// Empty for the root, and else with a `/` at its end.
    pub folder: String,
    /// Each stands before those that it depends on, as far as cycles allow.
    pub packages: Vec<Package>,
    pub ties: Vec<Tie>,
}

pub struct Package {
    /// A file; a folder, with `/` at its end; or the files that are directly in a folder, with `/*`.
    pub path: String,
    pub files: usize,
}

pub struct Tie {
    /// A place among the packages, as is `to`.
    pub from: usize,
    pub to: usize,
    pub is_cyclic: bool,
    /// False if it is made only of imports that are lazy, or gone at run time.
    pub is_firm: bool,
    /// One for each pair of files, those that break a rule first.
    pub sites: Vec<Site>,
}

pub struct Site {
    pub file: String,
    pub line: u32,
    pub target: String,
    pub names: Vec<String>,
    pub broken_rule: Option<String>,
}

fn production_paths<'g>(graph: &'g Graph, folder: &str) -> Vec<&'g str> {
    let files = graph
        .files()
        .iter()
        .filter(|it| it.1.is_production_source() && it.1.path.starts_with(folder));
    files.map(|it| &*it.1.path).collect()
}

/// The folder directly in `folder` that holds a path.
pub(super) fn child_of<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    Some(&path[..folder.len() + rest.find('/')? + 1])
}

/// Where the production code starts to branch.
pub(super) fn trunk(graph: &Graph) -> String {
    let (mut folder, paths) = ("", production_paths(graph, ""));
    loop {
        let middle = paths
            .get(paths.len() / 2)
            .and_then(|it| child_of(folder, it));
        let is_dominant = |child: &&str| {
            100 * paths.iter().filter(|it| it.starts_with(child)).count()
                >= DOMINANT_PERCENT * paths.len()
        };
        match middle.filter(is_dominant) {
            Some(child) => folder = child,
            None => return folder.to_owned(),
        }
    }
}

/// A folder as a user gave it, or the trunk.
pub(super) fn chosen(graph: &Graph, given: Option<&str>) -> String {
    match given.map(|it| it.trim_matches('/')) {
        None => trunk(graph),
        Some("" | ".") => String::new(),
        Some(folder) => format!("{folder}/"),
    }
}

impl Views<'_> {
    /// A package whose path is in `opened` gives way to what is in it.
    pub fn packages(self, folder: Option<&str>, opened: &[String]) -> Result<Packages, Failure> {
        self.project.run(self.progress, |session| {
            let graph: &Graph = session.graph()?;
            let folder = chosen(graph, folder);
            let paths = production_paths(graph, &folder);
            let is_open = |path: &str| opened.iter().any(|it| it == path);
            let mut branching = rustc_hash::FxHashSet::default();
            for path in &paths {
                let folders = path.match_indices('/').map(|it| &path[..=it.0]);
                branching.extend(
                    std::iter::once("")
                        .chain(folders)
                        .filter(|it| child_of(it, path).is_some()),
                );
            }
            let part_of = |path: &str| {
                let mut holder = &path[..path.starts_with(&folder).then_some(folder.len())?];
                while let Some(child) = child_of(holder, path) {
                    if !is_open(child) {
                        return Some(child.to_owned());
                    }
                    holder = child;
                }
                let loose = format!("{holder}*");
                Some(if branching.contains(holder) && !is_open(&loose) {
                    loose
                } else {
                    path.to_owned()
                })
            };
            let found = parts::find(graph, part_of);

            let rules = &session.project.settings.boundaries;
            let files = Vec::from_iter(paths.iter().filter_map(|it| graph.files().find(it)));
            let broken = rules
                .violations(graph, &files)
                .into_iter()
                .filter_map(|it| match it.used {
                    Used::File(used) => Some(((it.file, used), it.rule)),
                    Used::Package(_) => None,
                });
            let broken: FxHashMap<_, _> = broken.collect();
            let ties = found.ties.iter().map(|tie| {
                let sites = tie.dependencies.iter().map(|it| {
                    let Reliance {
                        file,
                        line,
                        target,
                        names,
                        ..
                    } = Reliance::of(graph, it);
                    let broken_rule = broken.get(&(it.from, it.to)).map(|&it| rules.title(it));
                    Site {
                        file,
                        line,
                        target,
                        names,
                        broken_rule,
                    }
                });
                let mut sites = Vec::from_iter(sites);
                sites.sort_by_key(|it| it.broken_rule.is_none());
                Tie {
                    from: tie.from,
                    to: tie.to,
                    is_cyclic: tie.is_cyclic,
                    is_firm: tie.dependencies.iter().any(|it| it.nature.is_firm()),
                    sites,
                }
            });
            Ok(Packages {
                ties: ties.collect(),
                packages: found
                    .parts
                    .into_iter()
                    .map(|(path, files)| Package { path, files })
                    .collect(),
                folder,
            })
        })
    }
}
