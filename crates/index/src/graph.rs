//! One state of a repository, loaded as it is asked for.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use callweave_facts::{FileFacts, FileId, Key, Lines, Source, decode, folder_of};
use callweave_resolve::{Resolution, Resolver, SymbolId, Target, Tree};
use callweave_secrets::{Origin, masked};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use crate::pipeline::{self, Silent, Suspect};
use crate::postings::{self, List, Topic};
use crate::rows::{Row, Rows};
use crate::settled::Layer;
use crate::store::Store;
use crate::words::Word;
use crate::{Changes, Error, Files, Limits, Link, Patch, Patched, Symbol, on_workers};

/// An immutable snapshot of files, facts and edges.
///
/// Every list of files is ordered by path. Reading never fails: what a damaged store cannot give reads
/// as empty, so ask [`Graph::check`] before trusting an answer.
pub struct Graph {
    pub(crate) rows: Arc<Rows>,
    pub(crate) files: Files,
    pub(crate) changes: Changes,
    pub(crate) resolved: Vec<FileId>,
    /// False if the update that made it ran out of time.
    pub(crate) is_whole: bool,
    /// Set if these are all of its rows.
    pub(crate) store: Option<Arc<Store>>,
    pub(crate) settled: Option<Layer>,
    source: Arc<dyn Source>,
    /// By file id.
    loaded: Vec<Loaded>,
    lists: [postings::Reader; List::ALL.len()],
    memos: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

#[derive(Default)]
struct Loaded {
    /// Whether its facts were asked for since they could last have been dropped.
    is_used: AtomicBool,
    facts: OnceLock<Option<Box<FileFacts>>>,
    edges: OnceLock<Box<Resolution>>,
    text: OnceLock<Option<Box<Text>>>,
    /// Its text for the resolver.
    manifest: OnceLock<Option<Arc<str>>>,
}

/// A file's text, as the source has it now but for its secrets, which are masked.
pub struct Text {
    text: String,
    lines: Lines,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Without its ending; empty past the last line.
    pub fn line(&self, line: u32) -> &str {
        self.lines.text(&self.text, line)
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.lines.line_of(offset)
    }
}

impl Graph {
    pub(crate) fn new(rows: Arc<Rows>, files: Files, source: Arc<dyn Source>) -> Self {
        Self {
            loaded: files.slots().iter().map(|_| Loaded::default()).collect(),
            rows,
            files,
            changes: Changes::default(),
            resolved: Vec::new(),
            is_whole: true,
            store: None,
            settled: None,
            source,
            lists: Default::default(),
            memos: Mutex::default(),
        }
    }

    pub(crate) fn empty(source: Arc<dyn Source>) -> Self {
        Self::new(Arc::new(Rows::over(None)), Files::default(), source)
    }

    /// Indexes a source in memory.
    pub fn build(source: Arc<dyn Source>, limits: Limits) -> Result<Self, Error> {
        Self::empty(source.clone()).overlay(source, limits)
    }

    /// The graph of another source, laid over this one in memory at the cost of what differs. Files that
    /// both have keep their ids.
    pub fn overlay(&self, source: Arc<dyn Source>, limits: Limits) -> Result<Self, Error> {
        let listing = source.list().map_err(Error::Listing)?;
        let suspects = pipeline::suspects(&self.files, &listing, limits);
        self.derived(source, &suspects)
    }

    /// The same for this graph's own source with some files written or removed. No other file is looked at.
    pub fn patched(&self, patch: Patch, limits: Limits) -> Result<Self, Error> {
        let source = Arc::new(Patched::with(self.source.clone(), patch));
        let (written, removed) = (source.written(), source.removed());
        let suspects = pipeline::among(&self.files, &written, &removed, limits);
        self.derived(source.clone(), &suspects)
    }

    fn derived(&self, source: Arc<dyn Source>, suspects: &[Suspect<'_>]) -> Result<Self, Error> {
        pipeline::advance(self, source, suspects, usize::MAX, &Silent)
    }

    /// The files whose edges may differ from those in the graph that this one was made from.
    pub fn resolved_files(&self) -> &[FileId] {
        &self.resolved
    }

    /// Runs `work` on a worker's stack, with a resolver of this graph.
    pub fn with_resolver<T: Send>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Resolver<'_>) -> T + Send,
    ) -> T {
        let tree: Arc<dyn Tree> = self.clone();
        on_workers(|| work(&mut Resolver::new(&tree, callweave_languages::rules)))
    }

    /// The one value of a type in which an analysis keeps what it has worked out from this graph.
    pub fn memo<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut memos = self.memos.lock();
        let known = memos.iter().find_map(|it| it.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let new = Arc::<T>::default();
            memos.push(new.clone());
            new
        })
    }

    /// Whether everything read so far could be read.
    pub fn check(&self) -> Result<(), Error> {
        self.rows.check()
    }

    /// What it took to bring this graph up to date.
    pub fn changes(&self) -> Changes {
        self.changes
    }

    pub fn source(&self) -> &Arc<dyn Source> {
        &self.source
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// `None` for a file that is not source.
    pub fn facts(&self, file: FileId) -> Option<&FileFacts> {
        self.files.get(file)?.language?;
        let Loaded { facts, is_used, .. } = &self.loaded[file.index()];
        if !is_used.load(Ordering::Relaxed) {
            is_used.store(true, Ordering::Relaxed);
        }
        facts
            .get_or_init(|| self.rows.require(Row::Facts(file)))
            .as_deref()
    }

    pub(crate) fn preload(&mut self, file: FileId, facts: Box<FileFacts>) {
        self.loaded[file.index()].facts = OnceLock::from(Some(facts));
    }

    /// Drops the facts of `done`, and those that nothing has asked for since the last call.
    pub(crate) fn drop_idle_facts(&mut self, done: &[FileId]) {
        done.iter()
            .for_each(|it| *self.loaded[it.index()].is_used.get_mut() = false);
        for loaded in &mut self.loaded {
            if !std::mem::take(loaded.is_used.get_mut()) {
                loaded.facts.take();
            }
        }
    }

    /// About how many files it has something of in memory.
    pub(crate) fn held_files(&self) -> usize {
        let is_held = |it: &&Loaded| {
            it.facts.get().is_some() || it.edges.get().is_some() || it.text.get().is_some()
        };
        self.resolved.len().max(self.changes.added) + self.loaded.iter().filter(is_held).count()
    }

    /// The edges that start in a file.
    pub fn edges(&self, file: FileId) -> &Resolution {
        self.loaded[file.index()].edges.get_or_init(|| {
            let mut edges = self.resolved_edges(file);
            self.apply_verdicts(file, &mut edges);
            edges
        })
    }

    pub(crate) fn resolved_edges(&self, file: FileId) -> Box<Resolution> {
        let language = self.files[file].language;
        let edges = language.and_then(|_| self.rows.require(Row::Edges(file)));
        edges.unwrap_or_default()
    }

    /// With all that was worked out from them.
    pub(crate) fn drop_edges(&mut self) {
        self.memos = Mutex::default();
        for loaded in &mut self.loaded {
            loaded.edges.take();
        }
    }

    /// `None` if the file can no longer be read.
    pub fn text(&self, file: FileId) -> Option<&Text> {
        let read = || {
            let text = self.read(file)?;
            let lines = Lines::new(&text);
            Some(Box::new(Text { text, lines }))
        };
        self.loaded[file.index()].text.get_or_init(read).as_deref()
    }

    /// The same text, not kept in memory.
    pub fn read(&self, file: FileId) -> Option<String> {
        let listed = &self.files[file];
        let bytes = self.source.read(&listed.path).ok()?;
        let text = decode(&bytes);
        // Nearly every file is known to be clean, so a question costs no search for secrets.
        if listed.is_indexed() && !listed.holds_secrets && listed.hash == Some(xxh3_64(&bytes)) {
            return Some(text.into_owned());
        }
        Some(masked(&text, Origin::File(&listed.path, listed.role)).into_owned())
    }

    /// With its secrets, to compare with a text from elsewhere. No part of it may reach an answer.
    pub fn read_unmasked(&self, file: FileId) -> Option<String> {
        let bytes = self.source.read(&self.files[file].path).ok()?;
        Some(decode(&bytes).into_owned())
    }

    /// The distinct names that a file defines, without the cost of its facts.
    pub fn names(&self, file: FileId) -> Vec<String> {
        let names = self.files[file]
            .language
            .and_then(|_| self.rows.require(Row::Names(file)));
        names.unwrap_or_default()
    }

    /// The files that may define a name, whatever its case and underscores.
    pub fn files_defining(&self, name: &str) -> Vec<FileId> {
        self.holders(List::Names, Topic::Name(name))
    }

    /// The files that hold a word, in their text or their path, and how often.
    pub fn files_with(&self, word: Word) -> Vec<(FileId, u32)> {
        self.counts(List::Words, word.0)
    }

    /// The files that may have edges to a symbol, and about how many.
    pub fn files_using(&self, symbol: SymbolId) -> Vec<(FileId, u32)> {
        let posted = self.counts(List::Targets, Topic::Symbol(symbol).key());
        self.with_settled_users(symbol, posted)
    }

    /// The files that may import a file or a name from it, and about how often.
    pub fn files_importing(&self, file: FileId) -> Vec<(FileId, u32)> {
        self.counts(List::Targets, Topic::File(file).key())
    }

    /// The edges that lead to a file as a module.
    pub fn imports_of(&self, file: FileId) -> Vec<Link<'_>> {
        let importers = Vec::from_iter(self.files_importing(file).into_iter().map(|it| it.0));
        self.links_where(&importers, |it| it.target == Target::File(file))
    }

    /// The symbols that have just this name, in any file.
    pub fn symbols_named(&self, name: &str) -> impl Iterator<Item = Symbol<'_>> {
        let files = self.files_defining(name).into_iter();
        files
            .flat_map(|it| self.symbols(it))
            .filter(move |it| it.name() == name)
    }

    /// The files that may import a folder as a package.
    pub fn files_importing_folder(&self, folder: &str) -> Vec<FileId> {
        self.holders(List::Targets, Topic::Folder(folder))
    }

    /// The files that may have unresolved calls of a name, and about how many.
    pub fn files_with_unresolved(&self, name: &str) -> Vec<(FileId, u32)> {
        let posted = self.counts(List::Targets, Topic::Unresolved(name).key());
        self.without_settled_calls(name, posted)
    }

    pub(crate) fn holders(&self, list: List, topic: Topic<'_>) -> Vec<FileId> {
        let counts = self.counts(list, topic.key());
        counts.into_iter().map(|(file, _)| file).collect()
    }

    fn counts(&self, list: List, key: u32) -> Vec<(FileId, u32)> {
        let postings = self.lists[list as usize].get(&self.rows, list, key).iter();
        let mut counts: Vec<(FileId, u32)> = postings
            .map(|posting| (posting.file(), posting.count))
            .filter(|&(file, _)| self.files.get(file).is_some())
            .collect();
        counts.sort_by(|a, b| self.files.order(a.0, b.0));
        counts
    }
}

impl Tree for Graph {
    fn file(&self, path: &str) -> Option<FileId> {
        self.files.find(path)
    }

    fn path(&self, file: FileId) -> &str {
        &self.files[file].path
    }

    fn is_folder(&self, path: &str) -> bool {
        path.is_empty() || !self.files.below(path).is_empty()
    }

    fn files_in(&self, folder: &str) -> Vec<FileId> {
        let below = self.files.below(folder).iter().copied();
        below
            .filter(|&file| folder_of(&self.files[file].path) == folder)
            .collect()
    }

    fn files_named(&self, name: &str) -> Vec<FileId> {
        self.files.named(name).to_vec()
    }

    fn text(&self, file: FileId) -> Option<Arc<str>> {
        let read = || self.read(file).map(Arc::from);
        self.loaded[file.index()].manifest.get_or_init(read).clone()
    }

    fn facts(&self, file: FileId) -> Option<&FileFacts> {
        Graph::facts(self, file)
    }

    fn publishers(&self, key: Key) -> Vec<FileId> {
        self.holders(List::Published, Topic::Key(key))
    }

    fn is_published(&self, key: Key) -> bool {
        let reader = &self.lists[List::Published as usize];
        !reader
            .get(&self.rows, List::Published, Topic::Key(key).key())
            .is_empty()
    }
}
