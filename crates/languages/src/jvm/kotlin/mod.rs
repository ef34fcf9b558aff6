//! Kotlin.

use callweave_facts::{Builder, FileFacts, Language};

use crate::Grammar;
use crate::library::Library;

pub(super) static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_kotlin_sg::LANGUAGE.into(), None);

pub(super) static LIBRARY: Library = Library::new(Language::Kotlin, "");

pub(super) fn extract(path: &str, text: &str) -> FileFacts {
    Builder::new(path, Language::Kotlin, text).finish()
}
