//! Keeping a stored index up to date with a work tree.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use callweave_facts::{Source, SourceFile};
use serde::{Deserialize, Serialize};

use xxhash_rust::xxh3::xxh3_64;

use crate::pipeline::{advance, is_current, suspects};
use crate::rows::{Row, Rows, Shelf};
use crate::source::Watch;
use crate::store::{Folder, Store, WriteLock};
use crate::{Error, Files, Graph, Limits, Patch, Patched, Progress, Root, Stage, WorkTree};

/// An update saves its rows and goes on when it has made this many. Each saving rewrites most postings, so it is
/// set for that to happen only in projects of many million lines.
const MOST_UNSAVED_BYTES: usize = 400 << 20;
const DEFAULT_FOLDER: &str = ".callweave";
pub(crate) const FIRST_GENERATION: u64 = 0;

/// Where a root's index is stored.
pub struct Index {
    pub(crate) root: Root,
    pub(crate) folder: Folder,
    pub(crate) shared_folder: Option<PathBuf>,
    pub(crate) limits: Limits,
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// See [`Index::identity`].
    identity: String,
    /// Counts the commits.
    generation: u64,
}

/// What the store held when it was opened.
struct Stored {
    store: Arc<Store>,
    /// `None` if it is empty or not ours; the graph is then empty.
    generation: Option<u64>,
    graph: Graph,
}

impl Index {
    /// Each root gets a folder of its own within `shared_folder`, if that is given.
    pub fn new(root: Root, shared_folder: Option<&Path>, limits: Limits) -> Self {
        let folder = match shared_folder {
            None => root.path().join(DEFAULT_FOLDER),
            Some(shared) => root.path().join(shared).join(root.label()),
        };
        Self {
            root,
            folder: Folder(folder),
            shared_folder: shared_folder.map(Path::to_owned),
            limits,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder.0
    }

    /// Its size on disk.
    pub fn bytes(&self) -> u64 {
        self.folder.bytes()
    }

    /// The graph of the work tree as it is now.
    pub fn refresh(&self, progress: &dyn Progress) -> Result<Graph, Error> {
        self.refresh_with(None, progress)
    }

    pub(crate) fn refresh_with(
        &self,
        watch: Option<Arc<Watch>>,
        progress: &dyn Progress,
    ) -> Result<Graph, Error> {
        let graph = self.update(watch.as_ref(), progress);
        progress.end();
        graph
    }

    /// The graph as it was last stored, if it is whole, and has the files that `undo` gives. Its other files are
    /// read from the disk, and may have changed since.
    pub fn stored_as(&self, undo: &Patch) -> Option<Graph> {
        let disk = Arc::new(WorkTree::new(self.root.clone()));
        let source: Arc<dyn Source> = Arc::new(Patched::with(disk, undo.clone()));
        self.prepare().ok()?;
        let Stored { graph, .. } = self
            .load(&source, None)
            .ok()
            .filter(|it| it.generation.is_some())?;
        let has = |(path, bytes): (&String, &Option<Vec<u8>>)| {
            graph.files.find(path).and_then(|it| graph.files[it].hash)
                == bytes.as_deref().map(xxh3_64)
        };
        (undo.iter().all(has) && !graph.files.iter().any(|it| it.1.is_pending)).then_some(graph)
    }

    /// Throws the stored index away, so that the next refresh starts from nothing.
    pub fn discard(&self, progress: &dyn Progress) -> Result<(), Error> {
        self.prepare()?;
        self.folder.discard(&self.folder.lock(progress)?)
    }

    pub(crate) fn prepare(&self) -> Result<(), Error> {
        if self.folder.0.is_symlink() {
            return Err(Error::Store {
                folder: self.folder.0.clone(),
                cause: "it is a symbolic link".to_owned(),
            });
        }
        self.folder.prepare()
    }

    fn update(&self, watch: Option<&Arc<Watch>>, progress: &dyn Progress) -> Result<Graph, Error> {
        self.prepare()?;
        let source: Arc<dyn Source> = Arc::new(
            WorkTree::new(self.root.clone())
                .without(&self.folder.0)
                .watched_by(watch),
        );
        let mut listing = source.list().map_err(Error::Listing)?;
        // Whatever stops a reader is judged again under the lock, where no one is half-way through
        // creating the database.
        let mut seen = self
            .load(&source, None)
            .ok()
            .filter(|it| it.generation.is_some());
        if let Some(stored) = seen.take_if(|it| is_current(&it.graph.files, &listing, self.limits))
        {
            return Ok(stored.graph);
        }
        let mut generation = seen.and_then(|it| it.generation);

        let was_never_written = self.folder.is_new();
        let lock = self.folder.lock(progress)?;
        if was_never_written && self.folder.bytes() == 0 {
            // What this process copies is no news of the disk, so the listing stands.
            generation = self.seed(&lock).map(|()| FIRST_GENERATION);
        }
        let attempt = self.load(&source, Some(&lock)).and_then(|stored| {
            if stored.generation != generation {
                listing = source.list().map_err(Error::Listing)?;
            }
            self.write(stored, &listing, &lock, progress)
        });
        let Err(Error::Damaged(_)) = attempt else {
            return attempt;
        };
        self.folder.discard(&lock)?;
        self.write(self.load(&source, Some(&lock))?, &listing, &lock, progress)
    }

    fn load(&self, source: &Arc<dyn Source>, lock: Option<&WriteLock>) -> Result<Stored, Error> {
        let store = Arc::new(Store::open(&self.folder, lock)?);
        let generation = self.generation(&store)?;
        let rows = Arc::new(Rows::over(generation.map(|_| store.clone() as _)));
        let files = Files::load(&rows);
        rows.check()?;
        let mut graph = Graph::new(rows, files, source.clone());
        graph.store = Some(store.clone());
        Ok(Stored {
            store,
            generation,
            graph,
        })
    }

    /// `None` if the store is empty, or not ours.
    pub(crate) fn generation(&self, store: &Store) -> Result<Option<u64>, Error> {
        let header = store
            .get(Row::Header)?
            .and_then(|bytes| Row::Header.decode::<Header>(&bytes).ok());
        Ok(header
            .filter(|it| it.identity == self.identity())
            .map(|it| it.generation))
    }

    pub(crate) fn header(&self, generation: u64) -> Arc<[u8]> {
        Row::Header.encode(&Header {
            identity: self.identity(),
            generation,
        })
    }

    fn write(
        &self,
        stored: Stored,
        listing: &[SourceFile],
        lock: &WriteLock,
        progress: &dyn Progress,
    ) -> Result<Graph, Error> {
        let source = stored.graph.source().clone();
        let suspects = suspects(&stored.graph.files, listing, self.limits);
        let mut graph = advance(
            &stored.graph,
            source,
            &suspects,
            MOST_UNSAVED_BYTES,
            progress,
        )?;
        let mut delta = graph.rows.delta();
        if !delta.is_empty() || stored.generation.is_none() {
            progress.begin(Stage::Saving, 0);
            delta.insert(
                Row::Header,
                Some(self.header(stored.generation.map_or(FIRST_GENERATION, |it| it + 1))),
            );
            stored
                .store
                .commit(lock, delta, stored.generation.is_none())?;
        }
        if graph.is_whole {
            graph.store = Some(stored.store);
            return Ok(graph);
        }
        if progress.is_out_of_time() {
            return Err(Error::Unfinished);
        }
        let (source, done) = (graph.source().clone(), graph.changes);
        drop((graph, stored));
        let mut graph = self.write(self.load(&source, Some(lock))?, listing, lock, progress)?;
        graph.changes.added += done.added;
        graph.changes.modified += done.modified;
        graph.changes.removed += done.removed;
        graph.changes.resolved = graph.changes.resolved.max(done.resolved);
        Ok(graph)
    }

    /// The build, the root, and when the index's folder was made: an index that another version wrote,
    /// or that came with a copy or a clone, is not trusted.
    pub fn identity(&self) -> String {
        let made = fs::metadata(&self.folder.0).and_then(|it| it.created());
        let (build, root) = (env!("CALLWEAVE_BUILD"), self.root.path().display());
        format!("{build} {root} {:?}", made.ok())
    }
}
