//! The vocabulary: what one source file says, in terms that every language shares.
//!
//! Internal to Callweave, with no stable interface. This crate knows no parser and does no I/O.
//! A file's [`FileFacts`] depend on its path and its text alone.

mod builder;
mod definition;
mod file;
mod ids;
mod key;
mod language;
mod lines;
mod outward;
mod reference;
mod scope;
mod source;
mod term;

pub use builder::{Bind, BranchId, Builder, Timing};
pub use definition::{
    Base, BaseKind, Context, Definition, DefinitionFlags, DefinitionKey, DefinitionKind, Extension,
    Parameter, ParameterKind, Signature, Visibility,
};
pub use file::{FileFacts, FileRole, SyntaxFault};
pub use ids::{
    BindingId, DefinitionId, ExtensionId, FileId, ReferenceId, Run, ScopeId, SignatureId, StrId,
    TermId,
};
pub use key::Key;
pub use language::{Family, Language};
pub use lines::{Lines, Span};
pub use reference::{Reference, ReferenceKind};
pub use scope::{
    Binding, BindingFlags, Glob, Owner, Scope, ScopeKind, Space, with_arity, without_arity,
};
pub use source::{
    SkipReason, Source, SourceFile, decode, file_name, folder_of, folders_from, join_path,
};
pub use term::Term;
