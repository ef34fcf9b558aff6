//! A piece of code as hashes, without its layout or its own name.

use callweave_facts::{Language, file_name};
use callweave_impact::Node;
use callweave_index::Graph;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// Tokens to a shingle. Two would make all code alike, and four would make too much of a renamed variable.
const SHINGLE: usize = 3;
/// A likeness worked out from so many hashes is good to about 0.06.
const SKETCH: usize = 64;

/// Only things of one shape are taken for each other.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Shape {
    File,
    Function,
    Type,
    Other,
}

pub(crate) struct Print<'g> {
    pub node: Node<'g>,
    pub path: &'g str,
    /// Qualified. Empty for a file.
    pub name: String,
    /// The last part of that, or the file's name.
    pub own_name: &'g str,
    pub shape: Shape,
    /// Equal for code that differs only in its layout, its name or its holder's.
    pub code: u64,
    pub shingles: Set,
}

/// Sorted hashes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Set(Vec<u32>);

impl FromIterator<u32> for Set {
    fn from_iter<I: IntoIterator<Item = u32>>(hashes: I) -> Self {
        let mut hashes = Vec::from_iter(hashes);
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }
}

impl Set {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Its least hashes, which stand for all.
    pub fn sketch(&self) -> Self {
        Self(self.0.iter().copied().take(SKETCH).collect())
    }

    /// The Jaccard index of the set that this is the sketch of, and a whole one. 0 for two empty sets.
    pub fn likeness(&self, whole: &Self) -> f32 {
        let bound = self.0.get(SKETCH - 1).map_or(u32::MAX, |&it| it);
        let others = &whole.0[..whole.0.partition_point(|&it| it <= bound)];
        let shared = self
            .0
            .iter()
            .filter(|it| others.binary_search(it).is_ok())
            .count();
        shared as f32 / (self.len() + others.len()).saturating_sub(shared).max(1) as f32
    }
}

pub(crate) fn hash(text: &str) -> u32 {
    xxh3_64(text.as_bytes()) as u32
}

/// Each run of letters and digits, and each other mark.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let word = rest.find(|it| !is_word(it)).unwrap_or(rest.len());
        let token;
        (token, rest) = rest.split_at(word.max(rest.chars().next()?.len_utf8()));
        Some(token)
    })
}

/// How many stand between each two quotes on one line. Spacing there is not layout.
pub(crate) fn quoted_spaces(text: &str) -> impl Iterator<Item = u32> {
    let of = |line: &str, quote: char| {
        let inside = line
            .split(quote)
            .skip(1)
            .step_by(2)
            .take(line.matches(quote).count() / 2);
        Vec::from_iter(inside.map(|it| it.matches(char::is_whitespace).count() as u32))
    };
    text.lines()
        .flat_map(move |it| of(it, if it.contains('"') { '"' } else { '\'' }))
}

impl<'g> Print<'g> {
    pub fn of(graph: &'g Graph, node: Node<'g>) -> Self {
        let (file, text) = (&graph.files()[node.file], node.source(graph));
        let names = node
            .symbol
            .map_or(Vec::new(), |it| it.facts.name_path(it.local));
        let hashed = |token| {
            if names.contains(&token) {
                0
            } else {
                hash(token)
            }
        };
        let tokens = Vec::from_iter(tokens(text).map(hashed));
        let mut code = Xxh3::new();
        tokens.iter().for_each(|it| code.update(&it.to_le_bytes()));
        quoted_spaces(text).for_each(|it| code.update(&it.to_le_bytes()));
        if file.language == Some(Language::Python) {
            indentation(text).for_each(|it| code.update(&it.to_le_bytes()));
        }
        let mix = |window: &[u32]| {
            let mut bytes = [0; 4 * SHINGLE];
            bytes
                .chunks_mut(4)
                .zip(window)
                .for_each(|(to, it)| to.copy_from_slice(&it.to_le_bytes()));
            xxh3_64(&bytes) as u32
        };
        Self {
            node,
            path: &file.path,
            name: node.symbol.map_or(String::new(), |it| it.qualified_name()),
            own_name: node.symbol.map_or(file_name(&file.path), |it| it.name()),
            shape: match node.symbol.map(|it| it.definition().kind) {
                None => Shape::File,
                Some(kind) if kind.is_function() => Shape::Function,
                Some(kind) if kind.is_type() => Shape::Type,
                Some(_) => Shape::Other,
            },
            code: code.digest(),
            shingles: tokens
                .windows(SHINGLE.min(tokens.len()).max(1))
                .map(mix)
                .collect(),
        }
    }
}

/// The depth of each statement after the first line, which in Python is part of what the code does.
fn indentation(text: &str) -> impl Iterator<Item = u32> {
    let (mut margins, mut brackets) = (Vec::new(), 0usize);
    let lines = text.lines().filter(|it| !it.trim().is_empty());
    lines.enumerate().filter_map(move |(place, line)| {
        let is_statement = brackets == 0 && place > 0;
        brackets = (brackets + line.matches(['(', '[', '{']).count())
            .saturating_sub(line.matches([')', ']', '}']).count());
        is_statement.then(|| {
            let margin = line.len() - line.trim_start().len();
            margins.retain(|&it| it < margin);
            margins.push(margin);
            margins.len() as u32
        })
    })
}
