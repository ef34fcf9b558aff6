//! What resolving a file gives.

use callweave_facts::{DefinitionId, DefinitionKey, FileId, Key, ReferenceId};
use serde::{Deserialize, Serialize};

/// A definition anywhere in one index. It lasts through edits that keep the qualified name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SymbolId {
    pub file: FileId,
    pub key: DefinitionKey,
}

/// How well an edge is known, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// The language's rules prove it.
    Exact,
    /// One likely target, unproven.
    Inferred,
    /// One of several candidates.
    Ambiguous,
    /// It leaves the repository.
    External,
    /// Nothing is known.
    Unresolved,
}

impl Evidence {
    pub const ALL: [Self; 5] = [
        Self::Exact,
        Self::Inferred,
        Self::Ambiguous,
        Self::External,
        Self::Unresolved,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Inferred => "inferred",
            Self::Ambiguous => "ambiguous",
            Self::External => "external",
            Self::Unresolved => "unresolved",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    /// A call site. Calling a class points at the class; calling through a base points at the declared
    /// method.
    Call,
    /// The constructor, own or inherited, that a call of a class runs. It shares that call's site.
    Construct,
    /// A bare decorator or a macro's invocation.
    Apply,
    /// A function or a class used as a value.
    Value,
    Read,
    Write,
    Type,
    Import,
    TypeImport,
    /// From a type to its base, or to an interface that it implements or satisfies.
    Inherit,
    /// From a method to the nearest declaration that it overrides or implements.
    Override,
    /// From a lambda to the one method of the interface that it stands for.
    Lambda,
}

/// Where an edge starts, in the facts of the resolved file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Site {
    Reference(ReferenceId),
    /// For a relation that no name in the source spells: an override, a satisfied interface.
    Definition(DefinitionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    Symbol(SymbolId),
    /// An imported module.
    File(FileId),
    /// An imported package, as an index into [`Resolution::folders`].
    Folder(u32),
    /// An index into [`Resolution::outside`].
    Outside(u32),
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub site: Site,
    pub kind: EdgeKind,
    pub evidence: Evidence,
    pub target: Target,
}

/// Something that is not in the repository.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Outside {
    /// Empty when not known.
    pub package: String,
    /// Its path within the package, joined by dots, as far as that is known.
    pub name: String,
}

/// One file's edges.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resolution {
    /// In the order of the references, then of the definitions. Every call site has at least one; a
    /// site's candidates stand together, likeliest first. Other references have edges only where
    /// something is known.
    pub edges: Vec<Edge>,
    pub outside: Vec<Outside>,
    pub folders: Vec<String>,
    /// What was looked up beyond the file itself, found or not, sorted. The edges hold until one of
    /// these changes or the file does.
    #[serde(skip)]
    pub lookups: Vec<Key>,
}
