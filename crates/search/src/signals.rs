//! What a file's score is made of.

use std::ops::{Index, IndexMut};

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident = $weight:expr,)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Signal {
            $($(#[$doc])* $name,)*
        }

        const WEIGHTS: &[f32] = &[$($weight,)*];
    };
}

// The weights were fitted on commit messages and issues, to find the file that was then changed.
signals! {
    /// BM25 of the whole file.
    Text = 3.4,
    /// It defines an identifier of the first line.
    Identifiers = 1.9,
    /// It defines an `Owner.member` of the task.
    Members = 1.4,
    /// The task has its path.
    Paths = 1.9,
    /// The first line names its module or its folder.
    Modules = 2.2,
    Test = -4.0,
    Document = -2.4,
    /// An example, generated or vendored.
    Secondary = -1.3,
    /// The logarithm of its number of lines.
    Size = 0.44,
    /// Its nearest piece of code, by a model.
    Meaning = 1.5,
    BestSymbol = 1.3,
    /// One of its symbols has a name that is made of the first line's words.
    BestName = 0.9,
    /// Its symbols among the best in any file.
    Votes = 1.3,
    PathWords = 1.7,
    /// Runs of three of the task's words.
    Phrases = 0.9,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Signals(pub [f32; WEIGHTS.len()]);

impl Signals {
    pub fn score(&self) -> f32 {
        self.0
            .iter()
            .zip(WEIGHTS)
            .map(|(value, weight)| value * weight)
            .sum()
    }
}

impl Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}
