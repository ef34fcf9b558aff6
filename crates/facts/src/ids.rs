//! Indexes into the tables of one file's facts.

use std::num::NonZeroU32;
use std::ops::Range;

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta] $name:ident,)*) => {$(
        #[$doc]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(NonZeroU32);

        impl $name {
            pub const fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

id! {
    /// A file of one index. Ids depend on the index's history, so nothing may be ordered by them.
    FileId,
    /// An interned string.
    StrId,
    /// A [`Term`](crate::Term).
    TermId,
    /// A [`Scope`](crate::Scope).
    ScopeId,
    /// A [`Binding`](crate::Binding).
    BindingId,
    /// A [`Definition`](crate::Definition). Edits renumber these; its `key` lasts.
    DefinitionId,
    /// A [`Signature`](crate::Signature).
    SignatureId,
    /// An [`Extension`](crate::Extension).
    ExtensionId,
    /// A [`Reference`](crate::Reference).
    ReferenceId,
}

impl StrId {
    pub const EMPTY: Self = Self::new(0);
}

impl TermId {
    /// [`Term::Unknown`](crate::Term::Unknown), which every file has.
    pub const UNKNOWN: Self = Self::new(0);
    /// [`Term::Nothing`](crate::Term::Nothing), which every file has.
    pub const NOTHING: Self = Self::new(1);
}

impl ScopeId {
    /// The file's outermost scope.
    pub const ROOT: Self = Self::new(0);
}

/// Consecutive entries of one of a file's pools: terms or bindings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Run {
    start: u32,
    len: u32,
}

impl Run {
    pub const EMPTY: Self = Self { start: 0, len: 0 };

    pub(crate) fn append<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Self {
        if items.is_empty() {
            return Self::EMPTY;
        }
        let start = pool.len() as u32;
        pool.extend_from_slice(items);
        Self {
            start,
            len: items.len() as u32,
        }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}
