//! Where one function could stand for some copies.

use callweave_facts::{
    DefinitionFlags, DefinitionKind, Family, FileId, FileRole, folder_of, folders_from,
};
use callweave_index::{Graph, Link, Symbol};
use callweave_resolve::{EdgeKind, Evidence, Site, Target};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each file that is tried costs a walk over what it depends on.
const MOST_TRIED: usize = 8;

pub enum Home<'g> {
    /// The type that holds them all.
    Type(Symbol<'g>),
    /// The nearest class that their types all derive from.
    Base(Symbol<'g>),
    /// The file of one of them, with the files that would have to start importing it. That closes no cycle.
    File {
        file: FileId,
        importers: Vec<FileId>,
    },
    /// A new file in the folder around them all, as each of theirs depends on another.
    NewFile {
        folder: &'g str,
        /// What the code uses that leads back to one of their files, and so must move too or be passed in.
        ties: Vec<Symbol<'g>>,
    },
}

impl<'g> Home<'g> {
    pub(super) fn of(symbols: &[Symbol<'g>]) -> Self {
        let holders: Option<Vec<Symbol<'g>>> = symbols.iter().map(|it| it.holder()).collect();
        let among_types =
            holders.and_then(|holders| match holders.iter().all(|&it| it == holders[0]) {
                true => Some(Self::Type(holders[0])),
                false => common_base(&holders).map(Self::Base),
            });
        among_types.unwrap_or_else(|| among_files(symbols))
    }
}

/// A type and those whose code it inherits, nearest first.
fn lineage(class: Symbol<'_>) -> Vec<Symbol<'_>> {
    let (mut found, mut next) = (vec![class], 0);
    while let Some(&known) = found.get(next) {
        let links = known.bases().into_iter();
        let sure = links
            .filter(|it| it.edge.kind == EdgeKind::Inherit && it.edge.evidence == Evidence::Exact);
        for base in sure.filter_map(Link::target) {
            if base.definition().kind != DefinitionKind::Interface && !found.contains(&base) {
                found.push(base);
            }
        }
        next += 1;
    }
    found
}

fn common_base<'g>(holders: &[Symbol<'g>]) -> Option<Symbol<'g>> {
    let mut shared = lineage(holders[0]);
    for &holder in &holders[1..] {
        let own = lineage(holder);
        shared.retain(|it| own.contains(it));
    }
    // Code for tests has no place in a production class, nor any code in a vendored or generated one.
    let role = holders.iter().map(|it| it.role()).min();
    shared.into_iter().find(|it| Some(it.role()) == role)
}

fn among_files<'g>(symbols: &[Symbol<'g>]) -> Home<'g> {
    let graph = symbols[0].graph;
    let mut seen = FxHashSet::default();
    let files: Vec<FileId> = symbols
        .iter()
        .map(|it| it.file)
        .filter(|&it| seen.insert(it))
        .collect();
    let mut imports = Imports {
        graph,
        direct: FxHashMap::default(),
    };
    let mut tried: Vec<(FileId, Vec<FileId>)> = Vec::new();
    let best_role = files.iter().map(|&it| graph.files()[it].role).min();
    let candidates = files
        .iter()
        .filter(|&&it| Some(graph.files()[it].role) == best_role);
    for &home in candidates.take(MOST_TRIED) {
        let unit = unit_of(graph, home);
        let lacking = files.iter().filter(|&&it| {
            unit_of(graph, it) != unit && !imports.of(unit_of(graph, it)).contains(unit)
        });
        tried.push((home, lacking.copied().collect()));
    }
    tried.sort_by_key(|it| it.1.len());
    if let Some((file, importers)) = tried
        .into_iter()
        .find(|(home, importers)| !imports.leads(*home, importers))
    {
        return Home::File { file, importers };
    }
    let holds_all = |folder: &&str| {
        symbols
            .iter()
            .all(|it| folders_from(folder_of(it.path())).any(|it| it == *folder))
    };
    let mut seen = FxHashSet::default();
    let used = symbols[0]
        .outgoing()
        .filter(|it| it.edge.evidence == Evidence::Exact)
        .filter_map(Link::target);
    let ties = used.filter(|it| {
        let is_named =
            !it.has(DefinitionFlags::LOCAL) && it.holder().is_none() && *it != symbols[0];
        is_named && seen.insert(*it) && imports.leads(it.file, &files)
    });
    Home::NewFile {
        ties: ties.collect(),
        folder: folders_from(folder_of(symbols[0].path()))
            .find(holds_all)
            .unwrap_or_default(),
    }
}

/// What is imported as a whole: a file, or in Go its folder.
fn unit_of(graph: &Graph, file: FileId) -> &str {
    let file = &graph.files()[file];
    match file.language.is_some_and(|it| it.family() == Family::Go) {
        true => folder_of(&file.path),
        false => &file.path,
    }
}

/// What each unit depends on, by exact edges, read as it is asked for.
struct Imports<'g> {
    graph: &'g Graph,
    direct: FxHashMap<&'g str, FxHashSet<&'g str>>,
}

impl<'g> Imports<'g> {
    fn of(&mut self, unit: &'g str) -> &FxHashSet<&'g str> {
        let (graph, files) = (self.graph, self.graph.files());
        self.direct.entry(unit).or_insert_with(|| {
            let in_folder = || {
                let below = files.below(unit).iter().copied();
                below
                    .filter(|&it| unit_of(graph, it) == unit && files[it].role != FileRole::Test)
                    .collect()
            };
            let own: Vec<FileId> = files.find(unit).map_or_else(in_folder, |it| vec![it]);
            let resolutions = own.into_iter().map(|it| graph.edges(it));
            let targets = resolutions.flat_map(|resolution| {
                // Overriding or satisfying something needs no import of it.
                let sure = resolution.edges.iter().filter(|it| {
                    it.evidence == Evidence::Exact && matches!(it.site, Site::Reference(_))
                });
                sure.filter_map(|edge| match edge.target {
                    Target::Symbol(symbol) => Some(unit_of(graph, symbol.file)),
                    Target::File(file) => Some(unit_of(graph, file)),
                    Target::Folder(index) => {
                        resolution.folders.get(index as usize).map(String::as_str)
                    }
                    Target::Outside(_) | Target::None => None,
                })
            });
            targets.collect()
        })
    }

    /// Whether a file is one of some others, or depends on one at any distance.
    fn leads(&mut self, from: FileId, to: &[FileId]) -> bool {
        let ends: FxHashSet<&str> = to.iter().map(|&it| unit_of(self.graph, it)).collect();
        let mut waiting = vec![unit_of(self.graph, from)];
        let mut seen = FxHashSet::from_iter(waiting.clone());
        while let Some(unit) = waiting.pop().filter(|_| !ends.is_empty()) {
            if ends.contains(unit) {
                return true;
            }
            waiting.extend(self.of(unit).iter().filter(|&&it| seen.insert(it)));
        }
        false
    }
}
