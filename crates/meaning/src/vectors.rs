//! Keeping a project's vectors, and finding the nearest.

use std::path::Path;
use std::sync::Arc;

use callweave_facts::FileId;
use callweave_index::{File, Graph, Progress, Stage};
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::store::Store;
use crate::{Error, chunks};

/// Chunks to a request, and so the most work that an interruption loses.
const BATCH: usize = 16;
/// Some seconds of work for a local model.
const MOST_NEW_TEXTS: usize = 256;

#[derive(Clone, Copy)]
pub enum Side {
    Query,
    Code,
}

pub trait Embedder: Send + Sync {
    /// Differs between any two that would give other vectors.
    fn identity(&self) -> u64;
    /// How much of a text it reads.
    fn most_bytes(&self) -> usize;
    fn embed(&self, texts: &[&str], side: Side) -> Result<Vec<Vec<f32>>, Error>;
}

/// How many of the production source files have vectors for their present text.
#[derive(Clone, Copy, Serialize)]
pub struct Coverage {
    pub embedded: usize,
    pub files: usize,
}

/// A piece of code, and the cosine between its vector and a query's.
pub struct Neighbour {
    pub file: FileId,
    pub line: u32,
    pub similarity: f32,
}

pub struct Vectors {
    embedder: Arc<dyn Embedder>,
    store: Store,
}

fn key(file: &File) -> u64 {
    xxh3_64_with_seed(
        file.path.as_bytes(),
        file.hash.unwrap_or(0) ^ chunks::VERSION,
    )
}

impl Vectors {
    pub fn open(embedder: Arc<dyn Embedder>, folder: &Path) -> Result<Self, Error> {
        let store = Store::open(folder, embedder.identity())?;
        Ok(Self { embedder, store })
    }

    fn missing(&self, graph: &Graph) -> Result<Vec<FileId>, Error> {
        self.store.reading(|| {
            let mut missing = Vec::new();
            for (id, file) in graph
                .files()
                .iter()
                .filter(|it| it.1.is_production_source())
            {
                if self.store.listing(key(file))?.is_none() {
                    missing.push(id);
                }
            }
            Ok(missing)
        })
    }

    /// Embeds what has no vector yet, but no more than `most_chunks`.
    pub fn catch_up(
        &self,
        graph: &Graph,
        mut most_chunks: usize,
        progress: &dyn Progress,
    ) -> Result<Coverage, Error> {
        let missing = self.missing(graph)?;
        let files = graph
            .files()
            .iter()
            .filter(|it| it.1.is_production_source())
            .count();
        let mut embedded = files - missing.len();
        progress.begin(Stage::Embedding, missing.len());
        for file in missing {
            if most_chunks == 0 {
                break;
            }
            embedded += usize::from(self.embed_file(graph, file, &mut most_chunks)?);
            progress.step();
        }
        progress.end();
        Ok(Coverage { embedded, files })
    }

    /// Says whether the file is complete.
    fn embed_file(
        &self,
        graph: &Graph,
        id: FileId,
        most_chunks: &mut usize,
    ) -> Result<bool, Error> {
        let file = &graph.files()[id];
        // It may have been edited since the graph was made.
        let bytes = graph.source().read(&file.path).ok();
        let is_same = bytes.is_some_and(|it| Some(xxh3_64(&it)) == file.hash);
        let Some(text) = graph.read(id).filter(|_| is_same) else {
            return Ok(false);
        };
        let chunks = chunks::of_file(graph, id, &text, self.embedder.most_bytes());
        let hash = |text: &str| xxh3_64(text.as_bytes());
        let mut new = Vec::new();
        for chunk in &chunks {
            if self.store.vector(hash(&chunk.text))?.is_none() {
                new.push(chunk.text.as_str());
            }
        }
        let is_complete = new.len() <= *most_chunks;
        new.truncate(*most_chunks);
        *most_chunks -= new.len();
        for batch in new.chunks(BATCH) {
            for (text, vector) in batch.iter().zip(self.embedder.embed(batch, Side::Code)?) {
                self.store.put_vector(hash(text), &quantised(&vector))?;
            }
        }
        if is_complete {
            let listing = chunks.iter().map(|it| (it.line, hash(&it.text))).collect();
            self.store.put_listing(key(file), &listing)?;
        }
        Ok(is_complete)
    }

    /// As much of a text as the model reads.
    fn readable<'t>(&self, text: &'t str) -> &'t str {
        &text[..text.floor_char_boundary(self.embedder.most_bytes())]
    }

    fn vector_of(&self, text: &str, side: Side) -> Result<Vec<u8>, Error> {
        Ok(quantised(
            &self.embedder.embed(&[self.readable(text)], side)?.concat(),
        ))
    }

    /// The cosine between a query and each of some texts; `None` for one that has no vector yet. A call embeds only so
    /// many, from the first on.
    pub fn similarities(&self, query: &str, texts: &[String]) -> Result<Vec<Option<f32>>, Error> {
        let hash = |text: &str| xxh3_64(text.as_bytes());
        let texts = Vec::from_iter(texts.iter().map(|it| self.readable(it)));
        let mut vectors: Vec<Option<Vec<u8>>> = self
            .store
            .reading(|| texts.iter().map(|it| self.store.vector(hash(it))).collect())?;
        let missing = Vec::from_iter(
            (0..texts.len())
                .filter(|&it| vectors[it].is_none())
                .take(MOST_NEW_TEXTS),
        );
        for batch in missing.chunks(BATCH) {
            let new = self.embedder.embed(
                &Vec::from_iter(batch.iter().map(|&it| texts[it])),
                Side::Code,
            )?;
            for (&place, vector) in batch.iter().zip(new) {
                self.store.put_vector(
                    hash(texts[place]),
                    vectors[place].insert(quantised(&vector)),
                )?;
            }
        }
        let query = self.vector_of(query, Side::Query)?;
        Ok(vectors
            .iter()
            .map(|it| it.as_ref().map(|it| cosine(&query, it)))
            .collect())
    }

    /// Nearest first, among the files that are embedded.
    pub fn nearest(&self, graph: &Graph, text: &str, side: Side) -> Result<Vec<Neighbour>, Error> {
        let query = self.vector_of(text, side)?;
        let mut found = Vec::new();
        self.store.reading(|| {
            for (file, listed) in graph
                .files()
                .iter()
                .filter(|it| it.1.is_production_source())
            {
                for (line, chunk) in self.store.listing(key(listed))?.unwrap_or_default() {
                    let similarity = self.store.vector(chunk)?.map(|it| cosine(&query, &it));
                    found.extend(similarity.map(|similarity| Neighbour {
                        file,
                        line,
                        similarity,
                    }));
                }
            }
            Ok(())
        })?;
        found.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        Ok(found)
    }
}

/// A signed byte for each dimension. A cosine needs no scale.
fn quantised(vector: &[f32]) -> Vec<u8> {
    let largest = vector
        .iter()
        .fold(f32::EPSILON, |most, it| most.max(it.abs()));
    vector
        .iter()
        .map(|it| ((it / largest * 127.0).round() as i8).cast_unsigned())
        .collect()
}

fn cosine(left: &[u8], right: &[u8]) -> f32 {
    let dot = |left: &[u8], right: &[u8]| {
        let products = left
            .iter()
            .zip(right)
            .map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed()));
        products.sum::<i32>() as f32
    };
    dot(left, right) / (dot(left, left) * dot(right, right)).sqrt().max(1.0)
}
