//! Dart.
//!
//! A file's root scope is its library as seen from within: its own names, then its parts' and its imports'. What
//! importers see is a scope apart. A getter lives in [`Space::VALUE`] and a setter in [`Space::FIELD`]. A named
//! constructor lives in [`Space::TYPE`], as it may share its name with a member and hides no bare name.

mod calls;
mod classes;
mod constructors;
mod customs;
mod directives;
mod expressions;
mod functions;
mod patterns;
mod promotion;
mod pubspec;
mod rules;
mod statements;
mod types;
mod usage;
mod variables;

use callweave_facts::{
    Bind, Builder, FileFacts, Language, ScopeId, ScopeKind, Space, TermId, folder_of,
};
use rustc_hash::FxHashSet;

use crate::nesting::descend;
use crate::syntax::Node;
use crate::{Grammar, Support, lowering};

/// The name under which an unnamed constructor is bound, as in `Point.new`.
const CONSTRUCTOR: &str = "new";
/// Where a type's name lives: it is a value too.
const TYPE_NAME: Space = Space::VALUE.union(Space::TYPE);
/// A variable has a getter and a setter.
const VARIABLE: Space = Space::VALUE.union(Space::FIELD);

static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_dart::LANGUAGE.into(),
    Some(("void f() {\n", ";\n}")),
);

pub(crate) static SUPPORT: Support = Support {
    extensions: &[("dart", Language::Dart)],
    extract: |path, _, text| extract(path, text),
    rules: || Box::<rules::DartRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: usize::MAX,
    grammar: |_| &GRAMMAR,
    is_test_path,
};

fn is_test_path(path: &str) -> bool {
    let mut folders = folder_of(path).split('/').take_while(|&it| it != "lib");
    folders.any(|it| matches!(it, "test" | "integration_test" | "test_driver"))
        || (path.ends_with("_test.dart") && !path.split('/').any(|it| it == "lib"))
}

struct Extractor<'t> {
    out: Builder,
    depth: u32,
    is_test_file: bool,
    /// The class, mixin, enum or extension around the code. They do not nest.
    class: Option<Class<'t>>,
    /// The private final fields of that class, which a test promotes as it does a local.
    stable_fields: FxHashSet<&'t str>,
    /// The functions around the code.
    bodies: Vec<Body>,
    locals: promotion::Locals<'t>,
    /// The receiver of the innermost cascade.
    cascaded: TermId,
}

#[derive(Clone, Copy)]
struct Class<'t> {
    name: &'t str,
    members: ScopeId,
    /// A value of the class, with its own type parameters as arguments.
    instance: TermId,
    superclass: Option<TermId>,
    /// The parameters of its primary constructor, which its fields' initialisers see.
    header: Option<ScopeId>,
    /// An extension without a public name is kept from other libraries, with all its members.
    is_hidden: bool,
}

#[derive(Default)]
struct Body {
    declared: Option<TermId>,
    returned: Vec<TermId>,
}

fn extract(path: &str, text: &str) -> FileFacts {
    let tree = GRAMMAR.parse(text);
    let mut out = lowering::begin(path, Language::Dart, text, &tree);
    out.facts_mut().exports = out.new_scope(ScopeKind::Module);
    out.facts_mut().binds_late = true;
    let mut extractor = Extractor {
        out,
        depth: 0,
        is_test_file: is_test_path(path) || path.ends_with("_test.dart"),
        class: None,
        stable_fields: FxHashSet::default(),
        bodies: Vec::new(),
        locals: promotion::Locals::default(),
        cascaded: TermId::UNKNOWN,
    };
    if let Some(root) = tree.root() {
        extractor.directives(root);
        extractor.statements(root);
    }
    extractor.out.finish()
}

fn is_private(name: &str) -> bool {
    name.starts_with('_')
}

/// Whether a name is written as those of types are.
fn is_capitalised(name: &str) -> bool {
    name.trim_start_matches(['_', '$'])
        .starts_with(char::is_uppercase)
}

/// A node's children, with `this` and `super`, which the grammar treats as mere keywords.
fn operands(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut named = node.children().peekable();
    node.parts().filter(move |part| {
        let is_same = |it: &Node<'_>| it.start() == part.start() && it.kind() == part.kind();
        named.next_if(is_same).is_some() || matches!(part.kind(), "this" | "super")
    })
}

fn children_of_kind<'t>(node: Node<'t>, kind: &'static str) -> impl Iterator<Item = Node<'t>> {
    node.children().filter(move |it| it.kind() == kind)
}

impl<'t> Extractor<'t> {
    fn nested(&mut self, node: Node<'_>, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(self, |it| (&mut it.depth, &mut it.out), node.start(), walk)
    }

    /// Binds a name in the current scope, and exports it if it is a library's public one.
    fn publish(&mut self, name: &str, bind: Bind) {
        self.out.bind(name, bind);
        if self.out.scope() == ScopeId::ROOT && !is_private(name) {
            self.out.bind_in(self.out.facts().exports, name, bind);
        }
    }
}
