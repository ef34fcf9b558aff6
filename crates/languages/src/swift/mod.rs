//! Swift.
//!
//! Every file shares one namespace, since only a manifest says what its module is: the rules then decide who sees
//! what. A function lives in [`Space::VALUE`](callweave_facts::Space) and a property in `FIELD`, as the two may share
//! a name. An optional has the type that it wraps.

mod calls;
mod chains;
mod customs;
mod declarations;
mod expressions;
mod functions;
mod modifiers;
mod package;
mod patterns;
mod properties;
mod rules;
mod statements;
mod types;
mod usage;

use callweave_facts::{
    Builder, Family, FileFacts, Key, Language, ReferenceKind, ScopeId, SignatureId, Space, TermId,
    Visibility, file_name, folder_of,
};

use crate::nesting::descend;
use crate::syntax::Node;
use crate::{Grammar, Support, lowering};

const CONSTRUCTOR: &str = "init";
const SUBSCRIPT: &str = "subscript";
/// The grammar lacks the value `()`. This name takes its place, and moves no offset.
const EMPTY_TUPLE: &str = "__";

/// Where a name is looked up when it is read, and when it is called.
const READ: Space = Space::FIELD.union(Space::TYPE);
const CALLED: Space = Space::VALUE.union(Space::TYPE);
/// Where a local or an enum's case lives.
const EITHER: Space = Space::FIELD.union(Space::VALUE);

/// The attributes of an import that change what it brings in. A file offers the modules that it imports with each.
const TESTABLE: &str = "testable";
const EXPORTED: &str = "_exported";

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_swift::LANGUAGE.into(), None);

pub(crate) static SUPPORT: Support = Support {
    extensions: &[("swift", Language::Swift)],
    extract: |path, _, text| extract(path, text),
    rules: || Box::<rules::SwiftRules>::default(),
    customs: &customs::CUSTOMS,
    usage: &usage::USAGE,
    most_chained: usize::MAX,
    grammar: |_| &GRAMMAR,
    is_test_path,
};

fn is_test_path(path: &str) -> bool {
    path.ends_with("Tests.swift") || folder_of(path).split('/').any(|it| it.ends_with("Tests"))
}

fn imports_with(attribute: &str) -> Key {
    Key::custom(Family::Swift, attribute)
}

struct Extractor<'t> {
    out: Builder,
    depth: u32,
    /// The types and extensions around the code, outermost first.
    holders: Vec<Holder>,
    /// The functions and closures around the code.
    bodies: Vec<Body>,
    /// For each `#if` around the code, whether this is a later arm than its first.
    conditions: Vec<bool>,
    /// Each module, with an attribute of its import.
    imports: Vec<(&'t str, &'t str)>,
    has_xctest: bool,
}

#[derive(Clone, Copy)]
struct Holder {
    members: ScopeId,
    /// The value of `self` in an instance's code.
    this: TermId,
    /// That of the members that state none.
    visibility: Visibility,
    is_protocol: bool,
    may_hold_tests: bool,
}

struct Body {
    /// The type of its result.
    expected: TermId,
    returned: Vec<TermId>,
    is_static: bool,
    /// That of a closure whose parameters are `$0` and so on.
    anonymous: Option<SignatureId>,
}

fn extract(path: &str, text: &str) -> FileFacts {
    let mut tree = GRAMMAR.parse(text);
    let repaired = tree.fault.and_then(|_| repair(text));
    if let Some(repaired) = &repaired {
        tree = GRAMMAR.parse(repaired);
    }
    let mut extractor = Extractor {
        out: lowering::begin(path, Language::Swift, text, &tree),
        depth: 0,
        holders: Vec::new(),
        bodies: Vec::new(),
        conditions: Vec::new(),
        imports: Vec::new(),
        has_xctest: false,
    };
    extractor.out.facts_mut().binds_late = true;
    if file_name(path) != package::MANIFEST && !file_name(path).starts_with("Package@") {
        extractor.out.share(ScopeId::ROOT, "");
    }
    for node in tree.root().into_iter().flat_map(Node::children) {
        extractor.statement(node, TermId::UNKNOWN);
    }
    for attribute in [TESTABLE, EXPORTED] {
        let marked = extractor.imports.iter().filter(|it| it.1 == attribute);
        let modules: Vec<&str> = marked.map(|it| it.0).collect();
        if !modules.is_empty() {
            extractor
                .out
                .offer(imports_with(attribute), &modules.join(" "));
        }
    }
    extractor.out.finish()
}

/// A text of the same length without the valid code that the grammar refuses, if there is any.
fn repair(text: &str) -> Option<String> {
    let repaired = without_empty_tuples(text)
        .replace("#error(", "//rror(")
        .replace("#warning(", "//arning(")
        .replace(" in try ", " in     ");
    (repaired != text).then_some(repaired)
}

/// The text with [`EMPTY_TUPLE`] for each `()` that stands as a value.
fn without_empty_tuples(text: &str) -> String {
    let mut repaired = String::with_capacity(text.len());
    let mut stretches = text.split("()").peekable();
    while let Some(before) = stretches.next() {
        repaired.push_str(before);
        let Some(next) = stretches.peek() else { break };
        let before = before.trim_end_matches(' ');
        let is_value = (before.ends_with(['(', ',', ':', '=', '{']) || before.ends_with(" return"))
            && next
                .trim_start_matches(' ')
                .starts_with([')', ',', '}', '\r', '\n']);
        repaired.push_str(if is_value { EMPTY_TUPLE } else { "()" });
    }
    repaired
}

/// A name without the backticks that let it be a keyword.
fn spelling(name: Node<'_>) -> &str {
    name.text().trim_matches('`')
}

/// The first node after a keyword or a mark. The grammar's fields do not tell a type from a name.
fn after<'t>(node: Node<'t>, mark: &str) -> Option<Node<'t>> {
    let mut rest = node.parts().skip_while(|it| it.kind() != mark).skip(1);
    rest.find(|it| !it.kind().ends_with("modifiers"))
}

impl<'t> Extractor<'t> {
    fn nested(&mut self, node: Node<'_>, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(self, |it| (&mut it.depth, &mut it.out), node.start(), walk)
    }

    fn import(&mut self, node: Node<'t>) {
        let Some(name) = node.part("identifier").and_then(|it| it.children().next()) else {
            return;
        };
        let module = spelling(name);
        self.has_xctest |= module == "XCTest";
        self.imports
            .extend(modifiers::attribute_names(node).map(|it| (module, it)));
        let (term, written) = (self.out.module(module), self.out.intern(module));
        self.out
            .refer(term, written, ReferenceKind::Import, name.start());
    }
}
