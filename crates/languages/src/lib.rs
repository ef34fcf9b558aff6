//! Source to facts, and each language's lookup rules.
//!
//! Internal to Callweave, with no stable interface. A family of languages is one folder and one line of
//! [`support`]. No family knows another, and none knows the store.

mod bash;
mod c;
mod comments;
mod csharp;
pub mod customs;
mod dart;
mod go;
mod grammar;
mod javascript;
mod jvm;
mod library;
mod lowering;
mod manifests;
mod nesting;
mod outlines;
mod paths;
mod php;
mod python;
mod role;
mod ruby;
mod rust;
mod swift;
mod syntax;
pub mod usage;

use callweave_facts::{Family, FileFacts, Language, file_name};
use callweave_resolve::Rules;

pub use grammar::Grammar;
pub use manifests::{
    COMPILATION_DATABASE, ENTRY_MANIFESTS, Entry, entries, is_entry_file, manifest_fault,
};
pub use nesting::{MOST_NESTING, TooDeep};
pub use outlines::{Part, outline_of};
pub use role::role_of;
pub use syntax::{Node, Tree};

/// What a family's folder provides.
struct Support {
    /// File name endings, without the dot. One that starts with a capital may be a whole name, as `Rakefile` is.
    extensions: &'static [(&'static str, Language)],
    /// Never fails: a file with syntax errors gives what can be recovered, and a fault.
    extract: fn(path: &str, language: Language, text: &str) -> FileFacts,
    rules: fn() -> Box<dyn Rules>,
    customs: &'static customs::Customs,
    usage: &'static usage::Usage,
    /// [`nesting::MOST_CHAINED`], if its parser recurses on the stack for each operator.
    most_chained: usize,
    /// The grammar with which a file is matched against syntax patterns.
    grammar: fn(path: &str) -> &'static Grammar,
    /// Whether the family's conventions make this path a test, wherever its folder is.
    is_test_path: fn(path: &str) -> bool,
}

pub fn grammar_of(path: &str) -> Option<&'static Grammar> {
    Some((support(language_of(path)?.family()).grammar)(path))
}

pub fn customs_of(language: Language) -> &'static customs::Customs {
    support(language.family()).customs
}

pub fn usage_of(language: Language) -> &'static usage::Usage {
    support(language.family()).usage
}

fn support(family: Family) -> &'static Support {
    match family {
        Family::Python => &python::SUPPORT,
        Family::JavaScript => &javascript::SUPPORT,
        Family::Go => &go::SUPPORT,
        Family::Rust => &rust::SUPPORT,
        Family::Jvm => &jvm::SUPPORT,
        Family::CSharp => &csharp::SUPPORT,
        Family::C => &c::SUPPORT,
        Family::Php => &php::SUPPORT,
        Family::Ruby => &ruby::SUPPORT,
        Family::Swift => &swift::SUPPORT,
        Family::Dart => &dart::SUPPORT,
        Family::Bash => &bash::SUPPORT,
    }
}

pub fn language_of(path: &str) -> Option<Language> {
    let name = file_name(path);
    let extension = name.rsplit_once('.').map_or(name, |it| it.1);
    let known = Language::ALL
        .iter()
        .flat_map(|language| support(language.family()).extensions);
    known
        .into_iter()
        .find(|(ending, _)| {
            *ending == extension && (name != extension || name.starts_with(char::is_uppercase))
        })
        .map(|&(_, language)| language)
}

/// A file's facts. Call it on a thread with [`callweave_resolve::STACK_BYTES`] of stack.
pub fn extract(path: &str, language: Language, text: &str) -> Result<FileFacts, TooDeep> {
    let support = support(language.family());
    nesting::check(text, support.most_chained)?;
    Ok((support.extract)(path, language, text))
}

/// The [`Rulebook`](callweave_resolve::Rulebook) of every supported family.
pub fn rules(family: Family) -> Box<dyn Rules> {
    (support(family).rules)()
}
