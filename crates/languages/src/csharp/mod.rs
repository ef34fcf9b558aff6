//! C#.
//!
//! A generic type is bound as the runtime names it, with its [arity](with_arity), and so is a generic method that
//! is given its type arguments. An extension method is a static method of its class, and is bound in that class's
//! namespace too, in [`EXTENSIONS`].

mod attributes;
mod calls;
mod classes;
mod customs;
mod directives;
mod expressions;
mod functions;
mod literals;
mod members;
mod namespaces;
mod patterns;
mod projects;
mod queries;
mod rules;
mod statements;
mod types;
mod usage;

use callweave_facts::{
    Builder, FileFacts, Language, ScopeId, Space, TermId, file_name, folder_of, with_arity,
};
use rustc_hash::FxHashSet;

use crate::nesting::descend;
use crate::syntax::Node;
use crate::{Grammar, Support, lowering};
use directives::Directives;

/// The name under which a type's constructors are bound.
const CONSTRUCTOR: &str = "<init>";
/// The other name of a delegate's `Invoke`.
const CALL: &str = "<call>";
/// The other name of an `implicit operator`.
const CONVERSION: &str = "<implicit>";
/// The member whose type is the tuple of what a value deconstructs to.
const PARTS: &str = "<parts>";
const INDEXER: &str = "this[]";
const EXTENSIONS: Space = Space::MACRO;

/// Types of the prelude.
const ARRAY: &str = "Array`1";
const NULLABLE: &str = "Nullable`1";
const SEQUENCE: &str = "IEnumerable`1";

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_c_sharp::LANGUAGE.into(), Some(("", ";\n")));

pub(crate) static SUPPORT: Support = Support {
    extensions: &[("cs", Language::CSharp), ("csx", Language::CSharp)],
    extract,
    rules: || Box::<rules::CSharpRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: usize::MAX,
    grammar: |_| &GRAMMAR,
    is_test_path,
};

/// By its own name, or by its project's: `Shop.Tests`, `Shop.UnitTests`, `Shop.Tests.Web`.
fn is_test_path(path: &str) -> bool {
    let names_tests = |name: &str| name.split('.').any(|it| it.ends_with("Tests"));
    let is_project =
        |name: &str| names_tests(name) || name.ends_with(".Test") || name.ends_with(".Specs");
    names_tests(file_name(path)) || folder_of(path).split('/').any(is_project)
}

struct Extractor<'t> {
    out: Builder,
    depth: u32,
    directives: &'t Directives,
    /// The innermost namespace around the code, with its whole name.
    namespace: (ScopeId, String),
    /// The types around the code, outermost first.
    classes: Vec<Class>,
    /// The functions and lambdas around the code.
    bodies: Vec<Body>,
    /// What stands before each `?.` around the code.
    conditions: Vec<TermId>,
    /// The type parameters whose latest declaration says `struct`.
    value_parameters: FxHashSet<&'t str>,
}

struct Class {
    /// The name under which its parts share their members.
    path: String,
    members: ScopeId,
    /// The first base, which is the class if any is.
    base: Option<TermId>,
    is_interface: bool,
}

#[derive(Default)]
struct Body {
    /// The type of what `return` takes.
    expected: Option<TermId>,
    returned: Vec<TermId>,
}

fn extract(path: &str, _: Language, text: &str) -> FileFacts {
    let directives = Directives::read(text);
    let code = directives.usual(text);
    let tree = GRAMMAR.parse(&code);
    let mut extractor = Extractor {
        out: lowering::begin(path, Language::CSharp, text, &tree),
        depth: 0,
        directives: &directives,
        namespace: (ScopeId::ROOT, String::new()),
        classes: Vec::new(),
        bodies: Vec::new(),
        conditions: Vec::new(),
        value_parameters: FxHashSet::default(),
    };
    extractor.out.facts_mut().binds_late = true;
    if let Some(root) = tree.root() {
        extractor.file(root);
    }
    let mut out = extractor.out;
    directives.add_hidden_calls(text, &mut out);
    out.finish()
}

/// An identifier, without the `@` that lets it be a keyword.
fn spelling(name: Node<'_>) -> &str {
    name.text().trim_start_matches('@')
}

fn has_modifier(declaration: Node<'_>, word: &str) -> bool {
    let mut parts = declaration.children();
    parts.any(|it| it.kind() == "modifier" && it.text() == word)
}

/// The name under which a type or a generic method is bound.
fn generic_name(name: &str, declaration: Node<'_>) -> String {
    let parameters = declaration.part("type_parameter_list");
    with_arity(name, parameters.map_or(0, |it| it.children().count())).into_owned()
}

fn dotted(outer: &str, name: &str) -> String {
    match outer {
        "" => name.to_owned(),
        _ => format!("{outer}.{name}"),
    }
}

impl Extractor<'_> {
    fn nested(&mut self, node: Node<'_>, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(self, |it| (&mut it.depth, &mut it.out), node.start(), walk)
    }
}
