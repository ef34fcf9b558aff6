//! One letter for the findings that are open.

use serde::Serialize;

use crate::Severity;

/// So many findings of one severity are a habit and no slip.
const MANY: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Grade {
    A,
    B,
    C,
    D,
    F,
}

impl Grade {
    /// `is_exposed` if an unguarded route hands input to a high finding.
    pub fn of(open: impl Iterator<Item = Severity> + Clone, is_exposed: bool) -> Self {
        let count = |severity| open.clone().filter(|&it| it == severity).count();
        match (count(Severity::High), count(Severity::Medium)) {
            _ if is_exposed => Self::F,
            (MANY.., _) => Self::F,
            (1.., _) => Self::D,
            (_, MANY..) => Self::C,
            (_, 1..) => Self::B,
            _ => Self::A,
        }
    }
}
