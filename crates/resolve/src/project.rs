//! What the resolver and the rules can see of a repository.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::Arc;

use callweave_facts::{FileFacts, FileId, Key};
use rustc_hash::FxHashMap;

/// One state of a repository. Lists are ordered by path.
pub trait Tree: Send + Sync {
    /// Any indexed file, whether or not it is source.
    fn file(&self, path: &str) -> Option<FileId>;
    fn path(&self, file: FileId) -> &str;
    /// Whether any indexed file lies below this folder.
    fn is_folder(&self, path: &str) -> bool;
    /// The files directly in a folder.
    fn files_in(&self, folder: &str) -> Vec<FileId>;
    /// The files, anywhere, with this name.
    fn files_named(&self, name: &str) -> Vec<FileId>;
    /// The text of an indexed file, such as a manifest.
    fn text(&self, file: FileId) -> Option<Arc<str>>;
    /// `None` for a file that is not source.
    fn facts(&self, file: FileId) -> Option<&FileFacts>;
    /// The files that [publish](FileFacts::published) a key. It may name others too.
    fn publishers(&self, key: Key) -> Vec<FileId>;

    fn is_published(&self, key: Key) -> bool {
        !self.publishers(key).is_empty()
    }
}

/// A [`Tree`] that records each lookup, so that the file being resolved is resolved again when the answer
/// changes. Rules keep what they learn in a [`Remembered`], so that this holds for them too.
pub struct Project<'t> {
    tree: &'t Arc<dyn Tree>,
    lookups: RefCell<Vec<Key>>,
}

impl<'t> Project<'t> {
    pub fn new(tree: &'t Arc<dyn Tree>) -> Self {
        Self {
            tree,
            lookups: RefCell::default(),
        }
    }

    /// The lookups made since the last call.
    pub fn take_lookups(&self) -> Vec<Key> {
        self.lookups.take()
    }

    pub fn note(&self, key: Key) {
        self.lookups.borrow_mut().push(key);
    }

    /// The tree itself, for a library that reads files in its own way. The caller notes what it read.
    pub fn unrecorded(&self) -> &'t Arc<dyn Tree> {
        self.tree
    }

    pub fn path(&self, file: FileId) -> &'t str {
        self.tree.path(file)
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.note(Key::path(path));
        self.tree.file(path)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.note(Key::path(path));
        self.tree.is_folder(path)
    }

    pub fn files_in(&self, folder: &str) -> Vec<FileId> {
        self.note(Key::listing(folder));
        self.tree.files_in(folder)
    }

    pub fn files_named(&self, name: &str) -> Vec<FileId> {
        self.note(Key::file_name(name));
        self.tree.files_named(name)
    }

    pub fn text(&self, path: &str) -> Option<Arc<str>> {
        self.note(Key::content(path));
        self.tree.text(self.tree.file(path)?)
    }

    /// The files that offer `key`, each with its note.
    pub fn offers(&self, key: Key) -> Vec<(FileId, &'t str)> {
        self.note(key);
        let publishers = self.tree.publishers(key).into_iter();
        publishers
            .filter_map(|file| Some((file, self.offer_of(file, key)?)))
            .collect()
    }

    /// The note with which one file offers `key`.
    pub fn offer_of(&self, file: FileId, key: Key) -> Option<&'t str> {
        let facts = self.head(file)?;
        facts
            .offers
            .iter()
            .find(|offer| offer.0 == key)
            .map(|offer| &facts[offer.1])
    }

    /// The specifiers of the modules that a file names.
    pub fn specifiers(&self, file: FileId) -> impl Iterator<Item = &'t str> {
        self.head(file).into_iter().flat_map(FileFacts::specifiers)
    }

    fn head(&self, file: FileId) -> Option<&'t FileFacts> {
        self.note(Key::outward(self.tree.path(file)).with(FileFacts::HEAD));
        self.tree.facts(file)
    }
}

/// A cache for rules, which notes on each hit the lookups that the first answer made.
pub struct Remembered<K, V>(RefCell<FxHashMap<K, (V, Vec<Key>)>>);

impl<K, V> Default for Remembered<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone> Remembered<K, V> {
    pub fn get(&self, project: &Project<'_>, key: K, work: impl FnOnce() -> V) -> V {
        if let Some((value, lookups)) = self.0.borrow().get(&key) {
            project.lookups.borrow_mut().extend_from_slice(lookups);
            return value.clone();
        }
        let first = project.lookups.borrow().len();
        let value = work();
        let mut lookups = project.lookups.borrow()[first..].to_vec();
        lookups.sort_unstable();
        lookups.dedup();
        self.0.borrow_mut().insert(key, (value.clone(), lookups));
        value
    }
}
