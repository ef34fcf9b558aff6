use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::{DefinitionId, ExtensionId, Run, ScopeId, StrId, TermId};

bitflags! {
    /// Where a name lives. A use finds the bindings whose spaces meet its own.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Space: u8 {
        const VALUE = 1;
        /// Types, and the modules that qualify a path.
        const TYPE = 2;
        /// Fields, where a field and a method may share a name.
        const FIELD = 4;
        const MACRO = 8;
        /// A class's own members, where those are apart from its instances'.
        const CLASS = 16;
        /// Extensions that are found by scope, as other names are. A name that is used in this space and another
        /// also finds those that fit a receiver around it.
        const EXTENSION = 32;
        const ANY = 63;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ScopeKind {
    /// A file, or a module that does not see the names around it.
    Module,
    /// A module that does see them.
    Namespace,
    /// The members of a type, an extension or a record. Only member lookups find them.
    Members,
    /// Members that code standing directly in the scope also finds by bare name.
    ClassBody,
    /// A function's parameters and body: it runs later than the code around it.
    Function,
    Block,
}

impl ScopeKind {
    /// Whether other files can look names up in it.
    pub fn is_outward(self) -> bool {
        !matches!(self, Self::Function | Self::Block)
    }
}

/// Whose members a scope holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Owner {
    None,
    Definition(DefinitionId),
    Extension(ExtensionId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub kind: ScopeKind,
    /// The next scope out, where a free name's search goes on.
    pub parent: Option<ScopeId>,
    pub owner: Owner,
    pub globs: Vec<Glob>,
    /// A value whose members the code within finds by bare name, as a method does those of `this`.
    pub receiver: Option<TermId>,
    /// The bindings that stand once the scope has run, by name. Empty unless the scope is outward.
    pub(crate) members: Run,
}

/// Brings every member of a value into a scope: `import *`, `export *`, an object spread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Glob {
    pub of: TermId,
    /// Whether a glob of this scope leaves these names out, as [`BindingFlags::UNLISTED`] says.
    pub unlisted: bool,
}

/// One giving of a value to a name: a declaration, an assignment, an import, a narrowing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub name: StrId,
    pub scope: ScopeId,
    pub space: Space,
    pub flags: BindingFlags,
    /// The symbol that uses of the name refer to. Locals and imports have none.
    pub definition: Option<DefinitionId>,
    pub declared: Option<TermId>,
    pub value: Option<TermId>,
    /// What other files decide about whether it is compiled, in the family's own words. Mostly empty.
    pub gate: StrId,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct BindingFlags: u8 {
        /// Another name for whatever `value` refers to: an import, a re-export, a shorthand property.
        const ALIAS = 1;
        /// Belongs to the class rather than to its instances, where the two may share a name.
        const STATIC = 2;
        /// A glob leaves it out, unless the rules say that the importer sees private names. In a shared
        /// scope, it is kept from the other files.
        const UNLISTED = 4;
        /// Compiled only under conditions other than the usual ones. An active twin is preferred.
        const DORMANT = 8;
        /// Set from outside the scope's own code, as `self.x = 1` sets a field. Never found by bare name.
        const ATTACHED = 16;
        /// Made by [`Builder::narrow`](crate::Builder::narrow).
        const NARROWING = 32;
        /// An alias that a shared scope shares, as it does its definitions.
        const SHARED = 64;
    }
}

/// The name under which a generic is bound and looked up, where its number of type parameters is part of its name.
pub fn with_arity(name: &str, count: usize) -> std::borrow::Cow<'_, str> {
    match count {
        0 => name.into(),
        _ => format!("{name}`{count}").into(),
    }
}

/// A name as it is written.
pub fn without_arity(name: &str) -> &str {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let plain = stem.strip_suffix('`').filter(|_| stem.len() < name.len());
    plain.unwrap_or(name)
}

impl Binding {
    /// Whether other files find it, if its scope is shared.
    pub fn is_shared(&self) -> bool {
        self.flags.contains(BindingFlags::SHARED)
            || (self.definition.is_some() && !self.flags.contains(BindingFlags::UNLISTED))
    }
}
