//! C and C++.
//!
//! No grammar fits source that has not been preprocessed, and a file's facts may not depend on the headers that it
//! includes. So this parser is our own, and lenient: brackets are paired first, macros are told from types and
//! names by their shape and place, and whatever is not understood is stepped over within its brackets.
//!
//! Pointers and references are erased. Everything with linkage is shared in its namespace, and the rules rank the
//! files that define one name by what a file includes.

mod classes;
mod conditions;
mod customs;
mod database;
mod declarations;
mod declarators;
mod directives;
mod expressions;
mod functions;
mod lexer;
mod names;
mod parser;
mod rules;
mod statements;
mod usage;

use callweave_facts::{FileFacts, Language, file_name};

use crate::{Grammar, Support};

/// The name under which a class's constructors are bound.
const CONSTRUCTOR: &str = "<init>";
const HEADERS: [&str; 8] = ["h", "hh", "hpp", "hxx", "h++", "ipp", "inl", "tcc"];

const BODY: Option<(&str, &str)> = Some(("void f() {\n", ";\n}"));
static C: Grammar = Grammar::new(|| tree_sitter_c::LANGUAGE.into(), BODY);
static CPP: Grammar = Grammar::new(|| tree_sitter_cpp::LANGUAGE.into(), BODY);

pub(crate) static SUPPORT: Support = Support {
    extensions: &[
        ("c", Language::C),
        ("h", Language::C),
        ("cc", Language::Cpp),
        ("cpp", Language::Cpp),
        ("cxx", Language::Cpp),
        ("c++", Language::Cpp),
        ("hh", Language::Cpp),
        ("hpp", Language::Cpp),
        ("hxx", Language::Cpp),
        ("h++", Language::Cpp),
        ("ipp", Language::Cpp),
        ("inl", Language::Cpp),
        ("tcc", Language::Cpp),
    ],
    extract,
    rules: || Box::<rules::CRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: usize::MAX,
    grammar: |path| if path.ends_with(".c") { &C } else { &CPP },
    is_test_path,
};

fn stem(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |it| it.0)
}

fn is_header(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|it| HEADERS.contains(&it.1))
}

fn is_test_path(path: &str) -> bool {
    let stem = stem(path);
    stem.starts_with("test_")
        || ["_test", "_tests", "_unittest", "-test", "Test", "Tests"]
            .iter()
            .any(|it| stem.ends_with(it))
}

fn extract(path: &str, language: Language, text: &str) -> FileFacts {
    let mut lexed = lexer::lex(text);
    let is_cpp = language == Language::Cpp || (is_header(path) && lexed.looks_like_cpp());
    lexed.classify(is_cpp);
    parser::Parser::new(path, text, lexed, is_cpp).file()
}
