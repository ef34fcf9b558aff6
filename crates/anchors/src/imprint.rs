//! A symbol or a file as it was at one place, and how far another is like it.

use callweave_facts::file_name;
use callweave_impact::Node;
use serde::{Deserialize, Serialize};

use crate::print::{Print, Set, Shape};

/// Code with fewer shingles is a getter or a stub, and is alike by chance.
const SUBSTANTIAL: u32 = 16;
/// Half of the shingles outlast an edit of about a fifth of the tokens.
pub(crate) const ALIKE: f32 = 0.5;
pub(crate) const MUCH_ALIKE: f32 = 0.65;
pub(crate) const NEARLY_SAME: f32 = 0.8;
/// Unrelated code of one project comes close to this.
pub(crate) const FAINTLY_ALIKE: f32 = 0.3;
// What each sign adds to the likeness of the code, when candidates are ranked.
const FOR_OWN_NAME: f32 = 0.3;
const FOR_WHOLE_NAME: f32 = 0.2;
const FOR_COMPANY: f32 = 0.3;
const FOR_FILE_NAME: f32 = 0.2;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Imprint {
    pub path: String,
    pub name: String,
    pub own_name: String,
    /// Counts the places at which it has been found, from 0 where a person put the note.
    pub step: u32,
    pub shape: Shape,
    pub code: u64,
    /// How many shingles it has, and their sketch.
    pub size: u32,
    pub sketch: Set,
    /// Its longest words, by which the index finds the files that it may have gone to.
    pub words: Vec<u32>,
    /// The names beside it in its holder, its file or its folder.
    pub company: Set,
    /// The code of each symbol that has its path and name, its own too, and its place among them.
    pub namesakes: Vec<u64>,
    pub ordinal: usize,
    /// What was most like it. None of these can be what it became.
    pub rivals: Vec<Rival>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rival {
    pub path: String,
    pub name: String,
    /// Its [`Match::score`], in hundredths.
    pub score: u32,
}

pub(crate) struct Match<'g> {
    pub node: Node<'g>,
    pub path: &'g str,
    pub name: String,
    pub likeness: f32,
    pub score: f32,
    /// Whether it would be taken, if nothing else came close.
    pub is_convincing: bool,
}

impl Imprint {
    /// `None` unless a person might take the one for the other.
    pub fn held_against<'g>(
        &self,
        other: &Print<'g>,
        company: impl FnOnce() -> Set,
    ) -> Option<Match<'g>> {
        if other.shape != self.shape {
            return None;
        }
        let likeness = self.sketch.likeness(&other.shingles);
        let has_own_name = other.own_name == self.own_name;
        let has_whole_name = has_own_name && other.name == self.name;
        let (is_substantial, is_in_file) = (self.is_substantial(), other.path == self.path);
        let is_plausible = match has_own_name || is_substantial {
            true => has_whole_name || likeness >= FAINTLY_ALIKE,
            false => is_in_file && likeness >= ALIKE,
        };
        if !is_plausible {
            return None;
        }
        let company = self.company.likeness(&company());
        let has_company = company >= ALIKE;
        let has_file_name = file_name(other.path) == file_name(&self.path);
        let least = match (has_whole_name, has_own_name) {
            (true, _) if has_company => FAINTLY_ALIKE,
            (true, _) if is_substantial => ALIKE,
            (true, _) => NEARLY_SAME,
            (_, true) if has_company => ALIKE,
            (_, true) if is_substantial => MUCH_ALIKE,
            _ if is_substantial && is_in_file => MUCH_ALIKE,
            _ if is_substantial => NEARLY_SAME,
            _ => f32::INFINITY,
        };
        let signs = [
            (has_own_name, FOR_OWN_NAME),
            (has_whole_name, FOR_WHOLE_NAME),
            (has_file_name, FOR_FILE_NAME),
        ];
        Some(Match {
            node: other.node,
            path: other.path,
            name: other.name.clone(),
            likeness,
            score: likeness
                + FOR_COMPANY * company
                + signs.iter().filter(|it| it.0).map(|it| it.1).sum::<f32>(),
            is_convincing: likeness >= least,
        })
    }

    /// Whether a symbol with its path and name could be it, and is not one of its unchanged namesakes.
    pub fn may_be_namesake(&self, other: &Print<'_>) -> bool {
        other.code == self.code || !self.namesakes.contains(&other.code)
    }

    pub fn place(&self) -> (&str, &str) {
        (&self.path, &self.name)
    }

    pub fn is_substantial(&self) -> bool {
        self.size >= SUBSTANTIAL
    }
}
