//! Python, parsed by Ruff.

mod annotations;
mod conventions;
mod customs;
mod definitions;
mod expressions;
mod imports;
mod notebook;
mod rules;
mod statements;
mod usage;

use callweave_facts::{
    Builder, DefinitionId, FileFacts, Language, ScopeId, Span, TermId, file_name,
};
use ruff_python_ast::{Expr, PySourceType, Stmt};
use ruff_python_parser::ParseError;
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use crate::nesting::descend;
use crate::{Grammar, Support};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_python::LANGUAGE.into(), None);

pub(crate) static SUPPORT: Support = Support {
    extensions: &[
        ("py", Language::Python),
        ("pyi", Language::Python),
        ("pyw", Language::Python),
        ("ipynb", Language::Jupyter),
    ],
    extract,
    rules: || Box::<rules::PythonRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: usize::MAX,
    grammar: |_| &GRAMMAR,
    is_test_path: |path| {
        let name = file_name(path);
        name.starts_with("test_")
            || name.ends_with("_test.py")
            || matches!(name, "tests.py" | "conftest.py")
    },
};

struct Extractor<'a> {
    out: Builder,
    text: &'a str,
    depth: u32,
    functions: Vec<Function<'a>>,
    classes: Vec<Class>,
    /// The variables of each module or class that already have a definition.
    variables: FxHashMap<(ScopeId, &'a str), DefinitionId>,
    /// The class that each `isinstance` call tests for, by the offset of the call's end.
    tested: FxHashMap<u32, TermId>,
    /// The names in `__all__`, if the file has one that can be read.
    listed: Option<Vec<&'a str>>,
    type_checking: bool,
    is_test_file: bool,
}

#[derive(Default)]
struct Function<'a> {
    /// The name of `self` or `cls`, and the scope of its class.
    receiver: Option<(&'a str, ScopeId)>,
    returns: Vec<TermId>,
    yields: Vec<TermId>,
    globals: Vec<&'a str>,
    nonlocals: Vec<&'a str>,
}

#[derive(Clone, Copy)]
struct Class {
    definition: DefinitionId,
    scope: ScopeId,
    is_enum: bool,
}

fn extract(path: &str, language: Language, text: &str) -> FileFacts {
    if language == Language::Jupyter {
        return notebook::extract(path, text);
    }
    let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
    let mut extractor = Extractor::new(path, language, text, parsed.errors());
    let body = &parsed.syntax().body;
    if let Some((_, doc)) = docstring(body) {
        extractor.out.facts_mut().summary = extractor.out.summary(doc);
    }
    extractor.block(body);
    extractor.finish()
}

impl<'a> Extractor<'a> {
    fn new(path: &str, language: Language, text: &'a str, errors: &[ParseError]) -> Self {
        let mut out = Builder::new(path, language, text);
        for error in errors {
            out.fault(error.location.start().into(), &error.error.to_string());
        }
        Self {
            out,
            text,
            depth: 0,
            functions: Vec::new(),
            classes: Vec::new(),
            variables: FxHashMap::default(),
            tested: FxHashMap::default(),
            listed: None,
            type_checking: false,
            is_test_file: crate::role_of(path, "") == callweave_facts::FileRole::Test,
        }
    }

    fn finish(mut self) -> FileFacts {
        self.mark_unlisted();
        self.out.finish()
    }

    fn nested(&mut self, at: u32, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(self, |it| (&mut it.depth, &mut it.out), at, walk)
    }

    /// The class whose body this code stands directly in.
    fn enclosing_class(&self) -> Option<Class> {
        self.classes
            .last()
            .copied()
            .filter(|class| class.scope == self.out.scope())
    }
}

fn start(node: &impl Ranged) -> u32 {
    node.start().into()
}

fn span(node: &impl Ranged) -> Span {
    Span::new(node.start().into(), node.end().into())
}

fn docstring(body: &[Stmt]) -> Option<(Span, &str)> {
    let literal = body
        .first()?
        .as_expr_stmt()?
        .value
        .as_string_literal_expr()?;
    Some((span(literal), literal.value.to_str()))
}

/// `c` of `a.b.c`, `c(…)` or `c[…]`. Typing's special forms and common decorators are known by it.
fn last_name(expr: &Expr) -> &str {
    match expr {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        Expr::Call(call) if !call.func.is_call_expr() => last_name(&call.func),
        Expr::Subscript(subscript) if !subscript.value.is_subscript_expr() => {
            last_name(&subscript.value)
        }
        _ => "",
    }
}
