use serde::{Deserialize, Serialize};

use crate::{DefinitionId, StrId, TermId};

/// A place where the source names something, or calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    pub kind: ReferenceKind,
    /// As written; empty for a call of something with no name, as in `make()()`.
    pub name: StrId,
    /// The [`Term::Call`](crate::Term::Call) of a call; else the name's own term.
    pub term: TermId,
    /// The line of the name.
    pub line: u32,
    /// The innermost definition around it.
    pub within: Option<DefinitionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ReferenceKind {
    Call,
    Read,
    Write,
    Type,
    /// A base class, an implemented interface or trait, an embedded type.
    Base,
    /// A decorator written without arguments, or a macro's invocation.
    Apply,
    Import,
    /// An import that is gone at run time.
    TypeImport,
    /// A lambda that stands for an interface with one method. Its term is a value of the type that is expected there.
    Lambda,
}
