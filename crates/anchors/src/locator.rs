//! Looking through one graph for code that is like an imprint.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use callweave_facts::{FileId, file_name, folder_of};
use callweave_impact::Node;
use callweave_index::Graph;
use callweave_index::words::{Counter, Word, identifiers};

use crate::imprint::{Imprint, Match, Rival};
use crate::print::{Print, Set, Shape, hash, quoted_spaces, tokens};

/// Long words are rare, and so many find a file even after half are edited away.
const MOST_WORDS: usize = 16;
const MOST_FILES: usize = 8;
pub(crate) const MOST_RIVALS: usize = 8;

/// It remembers the files that it has read, so keep one for all the anchors of an answer.
pub struct Locator<'g> {
    pub graph: &'g Graph,
    prints: RefCell<HashMap<FileId, Rc<[Print<'g>]>>>,
    words: RefCell<HashMap<FileId, Vec<(Word, u32)>>>,
    lines: RefCell<HashMap<FileId, Rc<[u32]>>>,
}

impl<'g> Locator<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            prints: RefCell::default(),
            words: RefCell::default(),
            lines: RefCell::default(),
        }
    }

    /// Changes with any edit of the code but one of its layout or its name.
    pub fn code(&self, node: Node<'g>) -> u64 {
        Print::of(self.graph, node).code
    }

    /// The file's own, then its symbols'.
    pub(crate) fn prints(&self, file: FileId) -> Rc<[Print<'g>]> {
        let nodes = [Node::top(file)]
            .into_iter()
            .chain(self.graph.symbols(file).map(Node::of));
        let mut known = self.prints.borrow_mut();
        known
            .entry(file)
            .or_insert_with(|| nodes.map(|it| Print::of(self.graph, it)).collect())
            .clone()
    }

    /// The hash of each line of a file, without its spacing.
    pub(crate) fn lines(&self, file: FileId) -> Rc<[u32]> {
        let hashed =
            |line| hash(&Vec::from_iter(tokens(line)).join(" ")) ^ quoted_spaces(line).sum::<u32>();
        let mut known = self.lines.borrow_mut();
        known
            .entry(file)
            .or_insert_with(|| {
                Node::top(file)
                    .source(self.graph)
                    .lines()
                    .map(hashed)
                    .collect()
            })
            .clone()
    }

    fn company(&self, print: &Print<'g>) -> Set {
        let files = self.graph.files();
        let Some(symbol) = print.node.symbol else {
            let beside = files
                .below(folder_of(print.path))
                .iter()
                .map(|&it| &files[it].path);
            let beside =
                beside.filter(|it| *it != print.path && folder_of(it) == folder_of(print.path));
            return beside.map(|it| hash(file_name(it))).collect();
        };
        let holder = print.name.strip_suffix(print.own_name);
        let prints = self.prints(symbol.file);
        let beside = prints
            .iter()
            .filter(|it| it.name.strip_suffix(it.own_name) == holder && it.name != print.name);
        beside.map(|it| hash(it.own_name)).collect()
    }

    /// `earlier` saves the search of other files, if neither the code nor its place has changed.
    pub(crate) fn imprint(&self, node: Node<'g>, earlier: Option<&Imprint>) -> Imprint {
        let (print, prints) = (Print::of(self.graph, node), self.prints(node.file));
        let namesakes = Vec::from_iter(prints.iter().filter(|it| it.name == print.name));
        let words = identifiers(node.source(self.graph))
            .map(|it| it.1)
            .filter(|it| *it != print.own_name);
        let words = BTreeSet::from_iter(words.map(|it| (Reverse(it.len()), it)));
        let mut imprint = Imprint {
            path: print.path.to_owned(),
            own_name: print.own_name.to_owned(),
            step: 0,
            shape: print.shape,
            code: print.code,
            size: print.shingles.len() as u32,
            sketch: print.shingles.sketch(),
            words: words
                .iter()
                .take(MOST_WORDS)
                .map(|it| Word::of(it.1).0)
                .collect(),
            company: self.company(&print).sketch(),
            ordinal: namesakes.iter().position(|it| it.node == node).unwrap_or(0),
            namesakes: namesakes.iter().map(|it| it.code).collect(),
            rivals: Vec::new(),
            name: print.name,
        };
        let earlier = earlier.filter(|it| (&it.path, it.code) == (&imprint.path, imprint.code));
        let files = earlier.map_or_else(|| self.likely_files(&imprint), |_| vec![node.file]);
        let rivals = self
            .matches_in(&imprint, &files)
            .into_iter()
            .map(|it| Rival {
                path: it.path.to_owned(),
                name: it.name,
                score: (100.0 * it.score) as u32,
            });
        let elsewhere = earlier
            .iter()
            .flat_map(|it| &it.rivals)
            .filter(|it| it.path != imprint.path);
        let mut rivals = Vec::from_iter(rivals.chain(elsewhere.cloned()));
        rivals.sort_by_key(|it| Reverse(it.score));
        rivals.truncate(MOST_RIVALS);
        imprint.rivals = rivals;
        imprint
    }

    /// Its own file, and those with the most of its rare words and names.
    pub(crate) fn likely_files(&self, imprint: &Imprint) -> Vec<FileId> {
        let (graph, files) = (self.graph, self.graph.files());
        let holders =
            |word: &u32| Vec::from_iter(graph.files_with(Word(*word)).into_iter().map(|it| it.0));
        let holder = identifiers(&imprint.name).next().map_or("", |it| it.1);
        let named = [
            graph.files_defining(&imprint.own_name),
            graph.files_defining(holder),
            files.named(file_name(&imprint.path)).to_vec(),
        ];
        let mut scores: HashMap<FileId, f32> = HashMap::new();
        for list in imprint.words.iter().map(holders).chain(named) {
            let weight = (1.0 + files.ids().len() as f32 / list.len() as f32).ln();
            list.into_iter()
                .for_each(|it| *scores.entry(it).or_default() += weight);
        }
        let own = files.find(&imprint.path);
        let may_hold = |file: FileId| {
            Some(file) != own && (imprint.shape == Shape::File || files[file].language.is_some())
        };
        let mut ranked = Vec::from_iter(scores.into_iter().filter(|it| may_hold(it.0)));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(files.order(a.0, b.0)));
        ranked
            .into_iter()
            .take(MOST_FILES)
            .map(|it| it.0)
            .chain(own)
            .collect()
    }

    /// Best first, and without those that have its own path and name.
    pub(crate) fn matches_in(&self, imprint: &Imprint, files: &[FileId]) -> Vec<Match<'g>> {
        let mut matches = Vec::new();
        for &file in files {
            let prints = self.prints(file);
            let others = prints
                .iter()
                .filter(|it| (it.path, &it.name) != (&imprint.path, &imprint.name));
            matches.extend(others.filter_map(|it| imprint.held_against(it, || self.company(it))));
        }
        matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        matches
    }

    /// A cheap test, which errs towards yes.
    pub(crate) fn may_hold(&self, file: FileId, imprint: &Imprint) -> bool {
        let (graph, path) = (self.graph, &self.graph.files()[file].path);
        let mut known = self.words.borrow_mut();
        let words = known
            .entry(file)
            .or_insert_with(|| Counter::default().count(Node::top(file).source(graph)));
        let has = |word: &&u32| words.binary_search_by_key(&Word(**word), |it| it.0).is_ok();
        file_name(path) == file_name(&imprint.path)
            || 3 * imprint.words.iter().filter(has).count() >= 2 * imprint.words.len().max(1)
            || graph.symbols(file).any(|it| it.name() == imprint.own_name)
    }
}
