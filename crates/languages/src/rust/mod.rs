//! Rust, parsed by rust-analyzer's syntax crate.
//!
//! References are erased: `&T` is `T`. Macros are not expanded, but what is passed to one is read as code
//! wherever it parses as code.

mod attributes;
mod cargo;
mod customs;
mod expressions;
mod formats;
mod functions;
mod imports;
mod items;
mod macros;
mod modules;
mod parse;
mod paths;
mod patterns;
mod rules;
mod types;
mod usage;

use callweave_facts::{
    Builder, DefinitionId, FileFacts, Language, ScopeId, Span, TermId, file_name,
};
use ra_ap_syntax::ast::{HasModuleItem, SourceFile};
use ra_ap_syntax::{AstNode, Edition, TextRange};
use rustc_hash::FxHashSet;

use crate::nesting::descend;
use crate::{Grammar, Support};
use attributes::Conditions;
use parse::{EDITION, Parsed};

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_rust::LANGUAGE.into(),
    Some(("fn f() {\n", "\n}")),
);

pub(crate) static SUPPORT: Support = Support {
    extensions: &[("rs", Language::Rust)],
    extract,
    rules: || Box::<rules::RustRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: crate::nesting::MOST_CHAINED,
    grammar: |_| &GRAMMAR,
    is_test_path,
};

fn is_test_path(path: &str) -> bool {
    let name = file_name(path);
    matches!(name, "tests.rs" | "test.rs") || name.ends_with("_tests.rs")
}

struct Extractor<'a> {
    out: Builder,
    text: &'a str,
    depth: u32,
    /// Takes an offset in the tree being walked, which may be a macro's arguments, to one in the file.
    shift: u32,
    /// How many macros' arguments enclose this code.
    macro_depth: u32,
    /// Whether this is the body of a macro's rule, which defines nothing until it is expanded.
    in_template: bool,
    conditions: Conditions,
    /// The library type that the macro around this code wraps each `static` in.
    static_wrapper: Option<&'static str>,
    /// The inline modules around this code, outermost first.
    modules: Vec<(String, ScopeId)>,
    /// What `Self` means.
    own_type: TermId,
    type_parameters: Vec<DefinitionId>,
    /// Variables whose type is that of a later assignment.
    untyped: FxHashSet<String>,
    /// Variables whose declared type is not a reference.
    owned: FxHashSet<String>,
    /// For each `loop` around this code, the values that it breaks with.
    breaks: Vec<Vec<TermId>>,
}

fn extract(path: &str, language: Language, text: &str) -> FileFacts {
    let mut extractor = Extractor {
        out: Builder::new(path, language, text),
        text,
        depth: 0,
        shift: 0,
        macro_depth: 0,
        in_template: false,
        conditions: Conditions::default(),
        static_wrapper: None,
        modules: Vec::new(),
        own_type: TermId::UNKNOWN,
        type_parameters: Vec::new(),
        untyped: FxHashSet::default(),
        owned: FxHashSet::default(),
        breaks: Vec::new(),
    };
    let mut parsed = Parsed::items(text, EDITION);
    if let Some((at, words)) = parsed.fault() {
        // In the first edition `try`, `async` and `dyn` are names.
        match Parsed::items(text, Edition::Edition2015) {
            old if old.fault().is_none() => parsed = old,
            _ => extractor.out.fault(at as u32, &words),
        }
    }
    if let Some(file) = parsed.tree::<SourceFile>() {
        extractor.head(&file);
        file.items().for_each(|item| extractor.item(&item));
    }
    extractor.out.finish()
}

impl Extractor<'_> {
    fn locate(&self, range: TextRange) -> Span {
        let shifted = |offset| u32::from(offset).wrapping_add(self.shift);
        Span::new(shifted(range.start()), shifted(range.end()))
    }

    fn start(&self, node: &impl AstNode) -> u32 {
        self.locate(node.syntax().text_range()).start
    }

    fn nested(&mut self, node: &impl AstNode, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(
            self,
            |it| (&mut it.depth, &mut it.out),
            self.start(node),
            walk,
        )
    }
}

/// `r#type` is the name `type`.
fn plain(name: &str) -> &str {
    name.strip_prefix("r#").unwrap_or(name)
}
