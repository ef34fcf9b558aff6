//! What a reader finds: entries that name one another by keys of the format's own.

use std::collections::BTreeMap;

use callweave_facts::FileId;
use rustc_hash::FxHashMap;

use crate::{Declaration, Ecosystem, Package};

#[derive(Default)]
pub(super) struct Draft {
    pub format: String,
    /// The folders, from the root, of the manifests that it locks.
    pub members: Vec<String>,
    /// Whether it is for tools alone, and so does not lock the manifest beside it.
    pub is_apart: bool,
    /// Other files of its format that belong with it.
    pub includes: Vec<FileId>,
    /// What it leaves unlisted, each as a reason.
    pub gaps: Vec<String>,
    /// Whether every direct dependency is declared, so that the rest are indirect.
    pub knows_direct: bool,
    /// Each with the keys that it needs.
    entries: Vec<(Package, Vec<String>)>,
    by_key: FxHashMap<String, Vec<usize>>,
    /// Each with its key, and whether it is for development.
    declared: Vec<(String, Declaration, Option<bool>)>,
}

pub(super) fn package(name: &str, version: &str, line: u32) -> Package {
    Package {
        name: name.to_owned(),
        version: version.to_owned(),
        line,
        ..Package::default()
    }
}

impl Draft {
    pub fn new(format: impl Into<String>) -> Self {
        Self {
            format: format.into(),
            ..Self::default()
        }
    }

    /// What the package leaves unknown is worked out from the declarations. Entries may share a key.
    pub fn add(
        &mut self,
        keys: impl IntoIterator<Item = String>,
        package: Package,
        needs: impl IntoIterator<Item = String>,
    ) {
        for key in keys {
            self.by_key.entry(key).or_default().push(self.entries.len());
        }
        self.entries.push((package, Vec::from_iter(needs)));
    }

    /// The manifest in `folder` asks for the entry `key` under `name`.
    pub fn declare(&mut self, key: String, folder: &str, name: &str, development: Option<bool>) {
        let declaration = Declaration {
            folder: folder.to_owned(),
            name: name.to_owned(),
        };
        self.declared.push((key, declaration, development));
    }

    fn find<'d>(&'d self, key: &str) -> impl Iterator<Item = usize> + use<'d> {
        self.by_key.get(key).into_iter().flatten().copied()
    }

    /// By entry, whether the declarations of one kind lead to it.
    fn reach(&self, needs: &[Vec<usize>], development: Option<bool>) -> Vec<bool> {
        let starts = self.declared.iter().filter(|it| it.2 == development);
        let mut pending = Vec::from_iter(starts.flat_map(|it| self.find(&it.0)));
        let mut reached = vec![false; needs.len()];
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut reached[next], true) {
                pending.extend(&needs[next]);
            }
        }
        reached
    }

    /// Entries that differ only in where or how they are installed become one package.
    pub fn packages(&self, ecosystem: Ecosystem) -> Vec<Package> {
        let found = |keys: &[String]| Vec::from_iter(keys.iter().flat_map(|it| self.find(it)));
        let needs = Vec::from_iter(self.entries.iter().map(|it| found(&it.1)));
        let [shipped, unsure, developed] =
            [Some(false), None, Some(true)].map(|it| self.reach(&needs, it));
        let mut entries = Vec::from_iter(self.entries.iter().map(|it| it.0.clone()));
        for (key, declaration, _) in &self.declared {
            for at in self.find(key) {
                entries[at].is_direct.get_or_insert(true);
                entries[at].declarations.push(declaration.clone());
            }
        }
        let mut groups: BTreeMap<(String, String), Vec<usize>> = BTreeMap::new();
        for (at, entry) in entries.iter_mut().enumerate() {
            let by_reach = match (shipped[at], unsure[at], developed[at]) {
                (true, ..) => Some(false),
                (false, false, true) => Some(true),
                _ => None,
            };
            entry.is_development = entry.is_development.or(by_reach);
            entry.is_direct = entry.is_direct.or(self.knows_direct.then_some(false));
            let identity = (ecosystem.key(&entry.name), entry.version.clone());
            groups.entry(identity).or_default().push(at);
        }
        let mut places = vec![0; entries.len()];
        for (place, group) in groups.values().enumerate() {
            group.iter().for_each(|&at| places[at] = place);
        }
        let merge = |(place, group): (usize, &Vec<usize>)| {
            let all = || group.iter().map(|&at| &entries[at]);
            let nearest = all().min_by_key(|it| it.folder.as_ref().map(String::len));
            let mut merged = Package {
                is_direct: verdict(all().map(|it| it.is_direct), true),
                is_development: verdict(all().map(|it| it.is_development), false),
                needs: Vec::from_iter(
                    group
                        .iter()
                        .flat_map(|&at| &needs[at])
                        .map(|&it| places[it]),
                ),
                declarations: all().flat_map(|it| it.declarations.clone()).collect(),
                ..nearest.cloned().unwrap_or_default()
            };
            merged.needs.retain(|&it| it != place);
            merged.needs.sort_unstable();
            merged.needs.dedup();
            merged.declarations.sort();
            merged.declarations.dedup();
            merged
        };
        groups.values().enumerate().map(merge).collect()
    }
}

/// One `decisive` answer settles it. The opposite holds only if all agree.
fn verdict(answers: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let weight = |it: &Option<bool>| (*it == Some(decisive), it.is_none());
    answers.max_by_key(weight).flatten()
}
