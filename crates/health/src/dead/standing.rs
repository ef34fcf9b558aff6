//! The packages of a project, and what each file is to those outside.

use std::collections::BTreeMap;

use callweave_facts::{Family, FileId, Language, folder_of};
use callweave_impact::{files_among, package_around};
use callweave_index::Graph;
use callweave_languages::usage::{Package, Start};
use callweave_languages::usage_of;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;

pub(super) struct Home {
    pub package: Package,
    exported: FxHashSet<FileId>,
    programs: FxHashSet<FileId>,
}

/// A family's files outside any package share one at the root.
pub(super) struct Packages<'g> {
    pub by_folder: BTreeMap<(&'g str, Family), Home>,
    folders: FxHashMap<FileId, &'g str>,
}

#[derive(Clone, Copy)]
pub(super) struct Standing {
    /// `None` if nothing tells.
    pub is_library: Option<bool>,
    pub access: Access,
    pub start: Option<Start>,
}

/// How other projects can import a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// A manifest names it.
    Declared,
    /// As any file of its package.
    Open,
    /// By going past the declared ones.
    Leaked,
    Closed,
}

impl<'g> Packages<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let (mut by_folder, mut folders) = (BTreeMap::new(), FxHashMap::default());
        let mut nearest = FxHashMap::default();
        for (id, file) in graph
            .files()
            .iter()
            .filter(|it| it.1.is_production_source())
        {
            let Some(language) = file.language else {
                continue;
            };
            let usage = usage_of(language);
            let own = folder_of(&file.path);
            let folder = *(nearest.entry((own, language.family())))
                .or_insert_with(|| package_around(graph, usage, own).unwrap_or_default());
            folders.insert(id, folder);
            by_folder
                .entry((folder, language.family()))
                .or_insert_with(|| {
                    let package = (usage.package)(graph, folder);
                    Home {
                        exported: files_among(graph, folder, &package.exports),
                        programs: files_among(graph, folder, &package.programs),
                        package,
                    }
                });
        }
        Self { by_folder, folders }
    }

    pub fn standing(
        &self,
        graph: &Graph,
        file: FileId,
        language: Language,
        text: &str,
        options: &Options,
    ) -> Standing {
        let (usage, folder) = (usage_of(language), self.folders[&file]);
        let home = &self.by_folder[&(folder, language.family())];
        let whole_path = &graph.files()[file].path;
        let path = whole_path[folder.len()..].trim_start_matches('/');
        let is_library = options.is_library.or(home.package.is_library);
        let access = match () {
            () if home.exported.contains(&file) && options.is_library != Some(false) => {
                Access::Declared
            }
            () if is_library == Some(false) || (usage.is_closed)(path, text) => Access::Closed,
            () if home.exported.is_empty() => Access::Open,
            () if home.package.is_leaky => Access::Leaked,
            () => Access::Closed,
        };
        let is_program = home.programs.contains(&file) || home.exported.contains(&file);
        let start = match options.entry_points.covers(whole_path) {
            true => Some(Start::Loaded),
            false => (usage.start)(path, text).or(is_program.then_some(Start::Program)),
        };
        Standing {
            is_library,
            access,
            start,
        }
    }
}
