//! What is known of each commit, in a few flat tables that only grow.

use std::ops::Range;

use gix_hash::ObjectId;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::changes::{Changes, Kind};
use crate::people::Signature;

/// A commit in the ledger. The number depends on the order of reading, so nothing is ever ordered by it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Node(u32);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PathId(u32);

pub(super) type Change = (PathId, Kind<PathId>);

#[derive(Default)]
pub(super) struct Ledger {
    tables: Tables,
    nodes: FxHashMap<ObjectId, Node>,
    /// By the hash of the path.
    paths: FxHashMap<u64, PathId>,
    /// Filled when a commit is first added, which most uses never do.
    authors: FxHashMap<Signature, u32>,
}

#[derive(Default, Serialize, Deserialize)]
struct Tables {
    commits: Vec<Entry>,
    parents: Vec<Node>,
    changes: Vec<Change>,
    path_text: String,
    paths: Vec<Range<u32>>,
    authors: Vec<Signature>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: ObjectId,
    /// `None` for a commit that is known only as a parent.
    header: Option<Header>,
    changes: Option<Range<u32>>,
    /// False while its changes are unread, or may hide a rename between files that git has not fetched.
    is_settled: bool,
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// When it was committed.
    time: i64,
    author: u32,
    parents: Range<u32>,
}

impl Node {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl PathId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

fn append<T>(table: &mut Vec<T>, items: Vec<T>) -> Range<u32> {
    let start = table.len() as u32;
    table.extend(items);
    start..table.len() as u32
}

impl Tables {
    /// Whether every number leads somewhere.
    fn is_sound(&self) -> bool {
        let is_header = |it: &Header| {
            self.parents.get(wide(&it.parents)).is_some()
                && (it.author as usize) < self.authors.len()
        };
        let is_entry = |it: &Entry| {
            it.header.iter().all(is_header)
                && (it.changes.iter()).all(|it| self.changes.get(wide(it)).is_some())
        };
        let is_path = |it: PathId| it.index() < self.paths.len();
        let is_change = |&(path, kind): &Change| match kind {
            Kind::Renamed(from) => is_path(path) && is_path(from),
            _ => is_path(path),
        };
        self.commits.iter().all(is_entry)
            && self.changes.iter().all(is_change)
            && (self.parents.iter()).all(|it| it.index() < self.commits.len())
            && (self.paths.iter()).all(|it| self.path_text.get(wide(it)).is_some())
    }
}

impl Ledger {
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let tables = postcard::from_bytes(bytes).ok().filter(Tables::is_sound)?;
        let ids = tables.commits.iter().map(|it| it.id);
        let paths = tables.paths.iter().map(|it| &tables.path_text[wide(it)]);
        let hashes = paths.map(|it| xxh3_64(it.as_bytes()));
        Some(Self {
            nodes: ids.zip((0..).map(Node)).collect(),
            paths: hashes.zip((0..).map(PathId)).collect(),
            authors: FxHashMap::default(),
            tables,
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.tables).expect("the tables hold only plain data")
    }

    pub fn len(&self) -> usize {
        self.tables.commits.len()
    }

    pub fn path_count(&self) -> usize {
        self.tables.paths.len()
    }

    pub fn change_count(&self) -> usize {
        self.tables.changes.len()
    }

    pub fn find(&self, id: ObjectId) -> Option<Node> {
        self.nodes.get(&id).copied()
    }

    pub fn find_path(&self, path: &str) -> Option<PathId> {
        self.paths.get(&xxh3_64(path.as_bytes())).copied()
    }

    pub fn path(&self, path: PathId) -> &str {
        &self.tables.path_text[wide(&self.tables.paths[path.index()])]
    }

    pub fn id(&self, node: Node) -> ObjectId {
        self.tables.commits[node.index()].id
    }

    fn header(&self, node: Node) -> Option<&Header> {
        self.tables.commits[node.index()].header.as_ref()
    }

    pub fn has_header(&self, node: Node) -> bool {
        self.header(node).is_some()
    }

    pub fn time(&self, node: Node) -> i64 {
        self.header(node).map_or(0, |it| it.time)
    }

    pub fn author(&self, node: Node) -> Option<&Signature> {
        Some(&self.tables.authors[self.header(node)?.author as usize])
    }

    pub fn parents(&self, node: Node) -> &[Node] {
        (self.header(node)).map_or(&[], |it| &self.tables.parents[wide(&it.parents)])
    }

    /// `None` if they are unread. A merge has none of its own.
    pub fn changes(&self, node: Node) -> Option<&[Change]> {
        let range = self.tables.commits[node.index()].changes.as_ref()?;
        Some(&self.tables.changes[wide(range)])
    }

    pub fn is_settled(&self, node: Node) -> bool {
        self.tables.commits[node.index()].is_settled
    }

    pub fn node(&mut self, id: ObjectId) -> Node {
        let commits = &mut self.tables.commits;
        *self.nodes.entry(id).or_insert_with(|| {
            commits.push(Entry {
                id,
                header: None,
                changes: None,
                is_settled: false,
            });
            Node(commits.len() as u32 - 1)
        })
    }

    pub fn describe(&mut self, node: Node, time: i64, author: Signature, parents: &[ObjectId]) {
        let parents: Vec<Node> = parents.iter().map(|&it| self.node(it)).collect();
        let (is_merge, authors) = (parents.len() > 1, &mut self.tables.authors);
        if self.authors.is_empty() {
            self.authors = authors.iter().cloned().zip(0..).collect();
        }
        let author = *self.authors.entry(author).or_insert_with_key(|it| {
            authors.push(it.clone());
            authors.len() as u32 - 1
        });
        let entry = &mut self.tables.commits[node.index()];
        entry.header = Some(Header {
            time,
            author,
            parents: append(&mut self.tables.parents, parents),
        });
        (entry.changes, entry.is_settled) = (is_merge.then_some(0..0), is_merge);
    }

    /// Whether that is news.
    pub fn record(&mut self, node: Node, found: &Changes) -> bool {
        let changes = found.files.iter().map(|(path, kind)| {
            let kind = match kind {
                Kind::Added => Kind::Added,
                Kind::Modified => Kind::Modified,
                Kind::Deleted => Kind::Deleted,
                Kind::Renamed(from) => Kind::Renamed(self.path_id(from)),
            };
            (self.path_id(path), kind)
        });
        let changes: Vec<Change> = changes.collect();
        let is_new = self.changes(node) != Some(&changes);
        let entry = &mut self.tables.commits[node.index()];
        if is_new {
            entry.changes = Some(append(&mut self.tables.changes, changes));
        }
        entry.is_settled = found.is_settled;
        is_new || found.is_settled
    }

    fn path_id(&mut self, path: &str) -> PathId {
        let Tables {
            path_text, paths, ..
        } = &mut self.tables;
        let known = self.paths.entry(xxh3_64(path.as_bytes()));
        *known.or_insert_with(|| {
            let start = path_text.len() as u32;
            path_text.push_str(path);
            paths.push(start..path_text.len() as u32);
            PathId(paths.len() as u32 - 1)
        })
    }
}
