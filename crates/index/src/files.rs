//! The table of files: all that is known of each without loading its facts.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Index;
use std::sync::OnceLock;

use callweave_facts::{FileId, FileRole, Language, SkipReason, SyntaxFault, file_name};
use callweave_resolve::Evidence;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::rows::{Row, Rows};

/// Files to a row. An edit rewrites one row.
const PAGE: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub path: String,
    pub skipped: Option<SkipReason>,
    pub role: FileRole,
    /// Set if the file has facts and edges.
    pub language: Option<Language>,
    pub lines: u32,
    pub words: u32,
    pub symbols: u32,
    /// Its first syntax error.
    pub fault: Option<SyntaxFault>,
    /// Whether some of its bytes are not UTF-8.
    pub garbled: bool,
    /// Whether the built-in rules mask something in it.
    pub(crate) holds_secrets: bool,
    /// Its call sites, in the order of [`Evidence::ALL`].
    pub calls: [u32; Evidence::ALL.len()],
    /// Whether the resolver failed on it, which is a bug. Its calls then count as unresolved.
    pub resolver_failed: bool,
    /// Whether an update ran out of time before resolving it. No graph that is handed out has such a file.
    pub(crate) is_pending: bool,
    pub(crate) stamp: Option<u64>,
    /// The XXH3 of its bytes, if they were read.
    pub hash: Option<u64>,
}

impl File {
    pub(crate) fn new(path: &str, skipped: Option<SkipReason>) -> Self {
        Self {
            path: path.to_owned(),
            skipped,
            role: FileRole::Production,
            language: None,
            lines: 0,
            words: 0,
            symbols: 0,
            fault: None,
            garbled: false,
            holds_secrets: false,
            calls: Default::default(),
            resolver_failed: false,
            is_pending: false,
            stamp: None,
            hash: None,
        }
    }

    pub fn is_production_source(&self) -> bool {
        self.language.is_some() && self.role == FileRole::Production
    }

    /// Whether it is left out of the index for what it may hold.
    pub fn is_secret(&self) -> bool {
        self.skipped == Some(SkipReason::Secret)
    }

    pub fn is_indexed(&self) -> bool {
        self.skipped.is_none()
    }
}

/// Every list is ordered by path, and leaves skipped files out unless it says otherwise.
#[derive(Default)]
pub struct Files {
    /// By id. A removed file leaves a gap, which a later one fills.
    slots: Vec<Option<File>>,
    /// With the skipped files.
    listed: Vec<FileId>,
    indexed: Vec<FileId>,
    /// By id, the place in `listed`.
    places: Vec<u32>,
    by_name: OnceLock<FxHashMap<String, Vec<FileId>>>,
}

impl Files {
    pub(crate) fn new(slots: Vec<Option<File>>) -> Self {
        let all = slots.iter().enumerate();
        let mut all: Vec<(&File, FileId)> = all
            .filter_map(|(id, file)| Some((file.as_ref()?, FileId::new(id))))
            .collect();
        all.sort_by(|a, b| a.0.path.cmp(&b.0.path));
        let mut places = vec![u32::MAX; slots.len()];
        for (place, (_, id)) in all.iter().enumerate() {
            places[id.index()] = place as u32;
        }
        let indexed = all.iter().filter(|it| it.0.is_indexed());
        Self {
            listed: all.iter().map(|it| it.1).collect(),
            indexed: indexed.map(|it| it.1).collect(),
            places,
            slots,
            by_name: OnceLock::new(),
        }
    }

    pub(crate) fn load(rows: &Rows) -> Self {
        let pages = (0..).map_while(|page| rows.load::<Vec<Option<File>>>(Row::Files(page)));
        Self::new(pages.flatten().collect())
    }

    /// Writes the pages that hold these files.
    pub(crate) fn save(&self, rows: &Rows, changed: impl Iterator<Item = FileId>) {
        let pages: BTreeSet<usize> = changed.map(|file| file.index() / PAGE).collect();
        for page in pages {
            let slots = self.slots.chunks(PAGE).nth(page);
            rows.put(Row::Files(page as u32), slots.as_ref());
        }
    }

    pub(crate) fn slots(&self) -> &[Option<File>] {
        &self.slots
    }

    /// For changes that leave a file's path and admission as they are.
    pub(crate) fn get_mut(&mut self, file: FileId) -> Option<&mut File> {
        self.slots[file.index()].as_mut()
    }

    pub fn get(&self, file: FileId) -> Option<&File> {
        self.slots.get(file.index())?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &File)> {
        self.indexed.iter().map(|&id| (id, &self[id]))
    }

    pub fn symbol_count(&self) -> usize {
        self.iter().map(|(_, it)| it.symbols as usize).sum()
    }

    pub fn ids(&self) -> &[FileId] {
        &self.indexed
    }

    /// With the skipped files and folders.
    pub fn listed(&self) -> impl Iterator<Item = (FileId, &File)> {
        self.listed.iter().map(|&id| (id, &self[id]))
    }

    /// The same as [`find`](Self::find), with the skipped files and folders.
    pub fn find_listed(&self, path: &str) -> Option<FileId> {
        let place = self
            .listed
            .binary_search_by(|&id| self[id].path.as_str().cmp(path));
        place.ok().map(|place| self.listed[place])
    }

    /// Whether a path is skipped, or lies in a folder that is.
    pub fn skips(&self, path: &str) -> bool {
        self.skip_reason(path).is_some()
    }

    pub fn skip_reason(&self, path: &str) -> Option<SkipReason> {
        let folders = path.match_indices('/').map(|it| &path[..=it.0]);
        folders
            .chain([path])
            .filter_map(|it| self.find_listed(it))
            .find_map(|it| self[it].skipped)
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        let place = self
            .indexed
            .binary_search_by(|&id| self[id].path.as_str().cmp(path));
        place.ok().map(|place| self.indexed[place])
    }

    /// The files at any depth below a folder; the root is the empty string.
    pub fn below(&self, folder: &str) -> &[FileId] {
        if folder.is_empty() {
            return &self.indexed;
        }
        let prefix = format!("{folder}/");
        let rest = &self.indexed[self.indexed.partition_point(|&id| self[id].path < prefix)..];
        &rest[..rest.partition_point(|&id| self[id].path.starts_with(&prefix))]
    }

    pub fn named(&self, name: &str) -> &[FileId] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: FxHashMap<String, Vec<FileId>> = FxHashMap::default();
            for (id, file) in self.iter() {
                let name = file_name(&file.path).to_owned();
                by_name.entry(name).or_default().push(id);
            }
            by_name
        });
        by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn has_resolved(&self) -> bool {
        self.iter()
            .any(|(_, it)| it.language.is_some() && !it.is_pending)
    }

    /// Orders two files by path.
    pub fn order(&self, a: FileId, b: FileId) -> Ordering {
        self.places[a.index()].cmp(&self.places[b.index()])
    }
}

impl Index<FileId> for Files {
    type Output = File;

    fn index(&self, file: FileId) -> &File {
        self.get(file).expect("a file id comes from its own graph")
    }
}
