//! JavaScript and TypeScript, parsed by Oxc, and the components that hold them.

mod aliases;
mod assignments;
mod calls;
mod classes;
mod components;
mod customs;
mod expressions;
mod functions;
mod jsdoc;
mod modules;
mod objects;
mod packages;
mod parse;
mod patterns;
mod rules;
mod statements;
mod types;
mod usage;

use callweave_facts::{
    Builder, DefinitionId, DefinitionKind, FileFacts, FileRole, Language, ScopeId, ScopeKind, Span,
    TermId, Visibility, file_name,
};
use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_span::{GetSpan, SourceType};
use rustc_hash::FxHashMap;

use crate::nesting::descend;
use crate::{Grammar, Support, comments};
pub(crate) use packages::sources_of;

static TYPESCRIPT: Grammar =
    Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), None);

static WITH_JSX: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into(), None);

pub(crate) static SUPPORT: Support = Support {
    extensions: &[
        ("js", Language::JavaScript),
        ("jsx", Language::JavaScript),
        ("mjs", Language::JavaScript),
        ("cjs", Language::JavaScript),
        ("ts", Language::TypeScript),
        ("tsx", Language::TypeScript),
        ("mts", Language::TypeScript),
        ("cts", Language::TypeScript),
        ("vue", Language::Vue),
        ("svelte", Language::Svelte),
    ],
    extract,
    rules: || Box::<rules::JavaScriptRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: crate::nesting::MOST_CHAINED,
    grammar: |path| {
        if path.ends_with("ts") {
            &TYPESCRIPT
        } else {
            &WITH_JSX
        }
    },
    is_test_path: |path| {
        let stem = file_name(path).rsplit_once('.').map_or("", |it| it.0);
        [".test", ".spec", "-test", "-spec", "_test", ".test-d"]
            .iter()
            .any(|it| stem.ends_with(it))
            || path.contains("/test/")
    },
};

/// Members that the language's syntax calls, under names that no identifier can have.
const CALL: &str = "()";
const INDEX: &str = "[]";
const WHOLE_EXPORT: &str = "export=";

struct Extractor<'a> {
    out: Builder,
    text: &'a str,
    depth: u32,
    /// Each `/** */` comment, by the offset of the token after it.
    docs: FxHashMap<u32, Span>,
    /// Set while a type in a comment is lowered: the offset that stands for all of it.
    in_comment: Option<u32>,
    /// The statement being walked, with any `export` before it.
    statement: Span,
    function: functions::Frame,
    /// What the next function expression probably gets as `this`.
    passes_this: Option<functions::This>,
    /// Named functions, classes and objects, by the scope that declares them, for later assignments to
    /// their members.
    holders: FxHashMap<(ScopeId, &'a str), assignments::Holder>,
    /// The fields that each class has so far.
    fields: FxHashMap<(ScopeId, String), Option<DefinitionId>>,
    /// The type that each test proves of its subject, by the test's span.
    proofs: FxHashMap<Span, TermId>,
    component: Option<components::Component<'a>>,
    is_typed: bool,
    is_test_file: bool,
}

fn extract(path: &str, language: Language, text: &str) -> FileFacts {
    if matches!(language, Language::Vue | Language::Svelte) {
        return components::extract(path, language, text);
    }
    let allocator = Allocator::default();
    let mut out = Builder::new(path, language, text);
    let source_type = SourceType::from_path(path).unwrap_or(SourceType::ts());
    let program = parse::program(&allocator, source_type, text, &mut out);
    let mut extractor = Extractor::new(out, text, &[&program], language == Language::TypeScript);
    extractor.statements(&program.body);
    extractor.finish()
}

impl<'a> Extractor<'a> {
    fn new(mut out: Builder, text: &'a str, programs: &[&Program<'_>], is_typed: bool) -> Self {
        out.facts_mut().exports = out.new_scope(ScopeKind::Module);
        let comments = programs.iter().flat_map(|it| &it.comments);
        let docs: Vec<Span> = comments
            .map(|it| Span::new(it.span.start, it.span.end))
            .filter(|it| it.of(text).starts_with("/**"))
            .collect();
        let next_token =
            |doc: &Span| (text.len() - text[doc.end as usize..].trim_start().len()) as u32;
        let mut extractor = Self {
            is_test_file: crate::role_of(&out.facts().path, "") == FileRole::Test,
            out,
            text,
            depth: 0,
            docs: docs.iter().map(|it| (next_token(it), *it)).collect(),
            in_comment: None,
            statement: Span::default(),
            function: functions::Frame::default(),
            passes_this: None,
            holders: FxHashMap::default(),
            fields: FxHashMap::default(),
            proofs: FxHashMap::default(),
            component: None,
            is_typed,
        };
        extractor.file_comments(&docs);
        extractor
    }

    fn finish(mut self) -> FileFacts {
        self.supply_ambient();
        self.mark_exported();
        self.out.finish()
    }

    fn nested(&mut self, at: u32, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(self, |it| (&mut it.depth, &mut it.out), at, walk)
    }

    /// A definition with the comment above it. Its header ends at `body`.
    fn define(
        &mut self,
        name: &str,
        kind: DefinitionKind,
        whole: Span,
        at: u32,
        body: Option<u32>,
    ) -> DefinitionId {
        let id = self.out.define(name, kind, whole, at);
        if let Some(body) = body {
            self.out[id].header.end = self.text[..body as usize]
                .trim_end()
                .trim_end_matches("=>")
                .trim_end_matches([' ', '='])
                .len() as u32;
        }
        if name.starts_with('#') || !self.out[self.out.scope()].kind.is_outward() {
            self.out[id].visibility = Visibility::Private;
        }
        if let Some(&doc) = self.docs.get(&whole.start) {
            comments::document(&mut self.out, id, self.text, doc);
        }
        id
    }

    fn at(&self, node: &impl GetSpan) -> u32 {
        self.in_comment.unwrap_or(node.span().start)
    }
}

fn span(node: &impl GetSpan) -> Span {
    Span::new(node.span().start, node.span().end)
}
