//! A repository in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use callweave_facts::{FileFacts, FileId, Key, file_name, folder_of};
use callweave_languages::{extract, language_of};
use callweave_resolve::Tree;

pub struct Repository {
    /// By path.
    files: Vec<(String, Arc<str>, Option<FileFacts>)>,
    publishers: BTreeMap<Key, Vec<FileId>>,
}

impl Repository {
    pub fn new(texts: BTreeMap<String, String>) -> Self {
        let mut repository = Self {
            files: Vec::new(),
            publishers: BTreeMap::new(),
        };
        for (index, (path, text)) in texts.into_iter().enumerate() {
            let facts =
                language_of(&path).and_then(|language| extract(&path, language, &text).ok());
            for key in facts.iter().flat_map(FileFacts::published) {
                repository
                    .publishers
                    .entry(key)
                    .or_default()
                    .push(FileId::new(index));
            }
            repository.files.push((path, text.into(), facts));
        }
        repository
    }

    pub fn ids(&self) -> Vec<FileId> {
        self.select(|_| true)
    }

    fn select(&self, wanted: impl Fn(&str) -> bool) -> Vec<FileId> {
        let all = self.files.iter().enumerate();
        all.filter(|(_, file)| wanted(&file.0))
            .map(|(index, _)| FileId::new(index))
            .collect()
    }
}

impl Tree for Repository {
    fn file(&self, path: &str) -> Option<FileId> {
        self.files
            .binary_search_by_key(&path, |file| &file.0)
            .ok()
            .map(FileId::new)
    }

    fn path(&self, file: FileId) -> &str {
        &self.files[file.index()].0
    }

    fn is_folder(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        let first = self
            .files
            .get(self.files.partition_point(|file| file.0 < prefix));
        path.is_empty() || first.is_some_and(|file| file.0.starts_with(&prefix))
    }

    fn files_in(&self, folder: &str) -> Vec<FileId> {
        self.select(|path| folder_of(path) == folder)
    }

    fn files_named(&self, name: &str) -> Vec<FileId> {
        self.select(|path| file_name(path) == name)
    }

    fn text(&self, file: FileId) -> Option<Arc<str>> {
        Some(self.files[file.index()].1.clone())
    }

    fn facts(&self, file: FileId) -> Option<&FileFacts> {
        self.files[file.index()].2.as_ref()
    }

    fn publishers(&self, key: Key) -> Vec<FileId> {
        self.publishers.get(&key).cloned().unwrap_or_default()
    }
}
