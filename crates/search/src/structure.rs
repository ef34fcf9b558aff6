//! How production code depends on other production code.

use callweave_facts::{DefinitionFlags, DefinitionKind, FileId, folder_of};
use callweave_index::{File, Graph, Symbol, on_workers};
use callweave_resolve::{EdgeKind, Evidence, SymbolId, Target};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many of the most used symbols are weighed more closely.
const MOST_WEIGHED: usize = 200;

/// Once a file is chosen, those near it keep this much of their weight, so that one folder does not fill the list.
const KEPT_BY_NEIGHBOURS: f32 = 0.6;

/// Uses that cross from one file to another. Ambiguous ones and bare imports are left out.
pub struct Structure<'g> {
    graph: &'g Graph,
    /// How often the first file uses the second's symbols, by the first's path.
    pub uses: Vec<(FileId, FileId, u32)>,
    /// How many other files use a symbol.
    users: FxHashMap<SymbolId, u32>,
}

pub(crate) fn is_production(graph: &Graph, file: FileId) -> bool {
    graph
        .files()
        .get(file)
        .is_some_and(File::is_production_source)
}

impl<'g> Structure<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let files = graph
            .files()
            .ids()
            .par_iter()
            .filter(|&&it| is_production(graph, it));
        let targets_of = |&file: &FileId| {
            let edges = graph.edges(file).edges.iter().filter(|it| {
                it.evidence <= Evidence::Inferred
                    && !matches!(
                        it.kind,
                        EdgeKind::Import | EdgeKind::TypeImport | EdgeKind::Construct
                    )
            });
            let mut targets: Vec<SymbolId> = edges
                .filter_map(|it| match it.target {
                    Target::Symbol(symbol)
                        if symbol.file != file && is_production(graph, symbol.file) =>
                    {
                        Some(symbol)
                    }
                    _ => None,
                })
                .collect();
            targets.sort_unstable_by_key(|it| (it.file, it.key));
            (file, targets)
        };
        let (mut uses, mut users) = (Vec::new(), FxHashMap::default());
        for (file, mut targets) in on_workers(|| files.map(targets_of).collect::<Vec<_>>()) {
            uses.extend(
                targets
                    .chunk_by(|a, b| a.file == b.file)
                    .map(|it| (file, it[0].file, it.len() as u32)),
            );
            targets.dedup();
            targets
                .into_iter()
                .for_each(|it| *users.entry(it).or_default() += 1);
        }
        Self { graph, uses, users }
    }

    /// The types and functions in some files that most else rests on, each with its number of using files.
    /// A large one that many use comes before a one-line helper that all use.
    pub fn central_symbols(&self, files: &[FileId], most: usize) -> Vec<(Symbol<'g>, u32)> {
        let files: FxHashSet<&FileId> = files.iter().collect();
        let mut used: Vec<(&SymbolId, &u32)> = self
            .users
            .iter()
            .filter(|it| files.contains(&it.0.file))
            .collect();
        used.sort_by(|a, b| {
            b.1.cmp(a.1)
                .then(self.graph.files().order(a.0.file, b.0.file))
                .then(a.0.key.cmp(&b.0.key))
        });
        let symbols = used
            .into_iter()
            .take(MOST_WEIGHED)
            .filter_map(|(&id, &users)| Some((self.graph.symbol(id)?, users)));
        let mut weighed: Vec<(f32, (Symbol<'g>, u32))> = symbols
            .filter(|(it, _)| {
                let kind = it.definition().kind;
                (kind.is_type() || kind == DefinitionKind::Function)
                    && !it.has(DefinitionFlags::LOCAL | DefinitionFlags::TEST_SUPPORT)
            })
            .map(|it| (it.1 as f32 * lines_with_members(it.0).sqrt(), it))
            .collect();
        weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
        weighed.into_iter().take(most).map(|it| it.1).collect()
    }

    /// The files that both rest on much and bear much, most first.
    pub fn central_files(&self, files: &[FileId], most: usize) -> Vec<FileId> {
        let mut degrees: FxHashMap<FileId, (f32, f32)> = FxHashMap::default();
        for &(from, to, _) in &self.uses {
            degrees.entry(to).or_default().0 += 1.0;
            degrees.entry(from).or_default().1 += 1.0;
        }
        let weight = |file: &FileId| {
            let (users, used) = degrees.get(file).copied().unwrap_or_default();
            (1.0 + users) * (1.0 + used).sqrt() * (self.graph.files()[*file].lines as f32).sqrt()
        };
        // A file with no calls only declares.
        let has_code = |&file: &FileId| {
            is_production(self.graph, file)
                && self.graph.files()[file].calls.iter().any(|&it| it > 0)
        };
        let mut rest: Vec<(FileId, f32)> = files
            .iter()
            .copied()
            .filter(has_code)
            .map(|it| (it, weight(&it)))
            .collect();
        let folder = |file: FileId| folder_of(&self.graph.files()[file].path);
        let mut chosen = Vec::new();
        while chosen.len() < most
            && let Some(best) = (0..rest.len())
                .rev()
                .max_by(|&a, &b| rest[a].1.total_cmp(&rest[b].1))
        {
            let (file, _) = rest.remove(best);
            let is_near = |other: FileId| {
                folder(other).starts_with(folder(file)) || folder(file).starts_with(folder(other))
            };
            rest.iter_mut()
                .filter(|it| is_near(it.0))
                .for_each(|it| it.1 *= KEPT_BY_NEIGHBOURS);
            chosen.push(file);
        }
        chosen
    }

    /// The same files, each after those that it rests on, as far as cycles allow.
    pub fn foundations_first(&self, mut files: Vec<FileId>) -> Vec<FileId> {
        let among: Vec<_> = self
            .uses
            .iter()
            .filter(|it| files.contains(&it.0) && files.contains(&it.1))
            .collect();
        let mut ordered = Vec::new();
        while !files.is_empty() {
            // The share of its remaining ties in which it is the user.
            let reliance = |file: FileId| {
                let (mut uses, mut is_used) = (0.0, 1.0);
                for &&(from, to, count) in &among {
                    uses += f32::from(from == file && files.contains(&to)) * count as f32;
                    is_used += f32::from(to == file && files.contains(&from)) * count as f32;
                }
                uses / is_used
            };
            let next =
                (0..files.len()).min_by(|&a, &b| reliance(files[a]).total_cmp(&reliance(files[b])));
            ordered.push(files.remove(next.unwrap_or(0)));
        }
        ordered
    }
}

/// Methods may stand apart from their type.
fn lines_with_members(symbol: Symbol<'_>) -> f32 {
    let apart = symbol
        .members()
        .into_iter()
        .filter(|it| it.parent() != Some(symbol));
    let lines = |it: Symbol<'_>| it.definition().last_line - it.definition().first_line + 1;
    apart.chain([symbol]).map(lines).sum::<u32>() as f32
}
