//! A graph's documents, read as they are asked for.

use std::sync::OnceLock;

use callweave_facts::FileId;
use callweave_index::words::{Word, identifiers};
use callweave_index::{Graph, on_workers};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::readers::Format;
use crate::{Document, Item};

pub struct Library<'g> {
    pub graph: &'g Graph,
    /// By file id.
    documents: Vec<OnceLock<Option<Box<Document>>>>,
}

#[derive(Clone, PartialEq)]
pub struct Located {
    pub file: FileId,
    pub item: Item,
}

impl Located {
    pub(crate) fn new(file: FileId, item: &Item) -> Self {
        let item = item.clone();
        Self { file, item }
    }
}

impl<'g> Library<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        let last = graph.files().ids().iter().map(|it| it.index()).max();
        let documents = (0..=last.unwrap_or(0)).map(|_| OnceLock::new()).collect();
        Self { graph, documents }
    }

    pub fn path(&self, file: FileId) -> &'g str {
        &self.graph.files()[file].path
    }

    pub(crate) fn format(&self, file: FileId) -> Option<Format<'g>> {
        let is_code = self.graph.files()[file].language.is_some();
        (!is_code).then(|| Format::of(self.graph.files(), self.path(file)))?
    }

    pub fn is_prose(&self, file: FileId) -> bool {
        self.format(file).is_some_and(Format::is_prose)
    }

    /// Lock files are large, and refer to nothing.
    pub fn is_configuration(&self, file: FileId) -> bool {
        self.format(file).is_some_and(|it| !it.is_prose())
            && !self.path(file).ends_with("-lock.yaml")
    }

    /// `None` for code, and for a format that has no reader.
    pub fn document(&self, file: FileId) -> Option<&Document> {
        let slot = self.documents.get(file.index())?;
        if slot.get().is_none() {
            let read = self.format(file).zip(self.graph.text(file));
            let document = read
                .map(|(format, text)| on_workers(|| format.read(self.path(file), text.as_str())));
            slot.get_or_init(|| document.map(Box::new));
        }
        slot.get()?.as_deref()
    }

    pub fn documents(&self, files: &[FileId]) -> Vec<(FileId, &Document)> {
        let read = |&file: &FileId| Some((file, self.document(file)?));
        match files
            .iter()
            .all(|it| self.documents[it.index()].get().is_some())
        {
            true => files.iter().filter_map(read).collect(),
            false => on_workers(|| files.par_iter().filter_map(read).collect()),
        }
    }

    /// The files that hold every word of a name, or all files if it has none. Numbers are not counted, as a name may
    /// have been given one.
    pub(crate) fn files_holding(&self, name: &str) -> Vec<FileId> {
        let words = identifiers(name).map(|it| it.1.trim_matches('_'));
        let mut lists = words
            .filter(|it| it.len() > 1 && !it.starts_with(|it: char| it.is_ascii_digit()))
            .map(|it| {
                self.graph
                    .files_with(Word::of(it))
                    .into_iter()
                    .map(|it| it.0)
            });
        let Some(first) = lists.next() else {
            return self.graph.files().ids().to_vec();
        };
        let mut files: Vec<FileId> = first.collect();
        for list in lists {
            let holders: FxHashSet<FileId> = list.collect();
            files.retain(|it| holders.contains(it));
        }
        files
    }

    pub(crate) fn configuration_holding(&self, name: &str) -> Vec<FileId> {
        let mut files = self.files_holding(name);
        files.retain(|&it| self.is_configuration(it));
        files
    }

    /// The prose in which some text stands as it is given.
    pub(crate) fn prose_holding(&self, text: &str) -> Vec<FileId> {
        let holds = |&file: &FileId| {
            self.is_prose(file)
                && self
                    .graph
                    .text(file)
                    .is_some_and(|it| it.as_str().contains(text))
        };
        let files = self.files_holding(text);
        on_workers(|| files.into_par_iter().filter(holds).collect())
    }

    pub(crate) fn sort(&self, files: &mut Vec<FileId>) {
        files.sort_by(|&a, &b| self.graph.files().order(a, b));
        files.dedup();
    }
}
