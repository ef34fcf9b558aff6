//! Java.

mod classes;
mod expressions;
mod members;
mod statements;
mod types;

use callweave_facts::{Bind, Builder, FileFacts, Language, ReferenceKind, ScopeId, Space, TermId};

use crate::nesting::descend;
use crate::syntax::Node;
use crate::{Grammar, lowering};

pub(super) static GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_java::LANGUAGE.into(),
    Some(("class C { void f() {\n", ";\n} }")),
);

struct Extractor<'t> {
    out: Builder,
    depth: u32,
    /// The classes around the code, outermost first.
    classes: Vec<Class<'t>>,
    /// The methods and lambdas around the code.
    bodies: Vec<Body>,
    /// What the arms of each `switch` around the code yield.
    yields: Vec<Vec<TermId>>,
}

#[derive(Clone, Copy)]
struct Class<'t> {
    name: &'t str,
    members: ScopeId,
    superclass: Option<TermId>,
    is_interface: bool,
    /// Whether Lombok writes getters for its fields, and setters.
    accessors: [bool; 2],
}

#[derive(Default)]
struct Body {
    declared: Option<TermId>,
    returned: Vec<TermId>,
}

pub(super) fn extract(path: &str, text: &str) -> FileFacts {
    let tree = GRAMMAR.parse(text);
    let mut extractor = Extractor {
        out: lowering::begin(path, Language::Java, text, &tree),
        depth: 0,
        classes: Vec::new(),
        bodies: Vec::new(),
        yields: Vec::new(),
    };
    extractor.out.facts_mut().binds_late = true;
    tree.root()
        .into_iter()
        .for_each(|root| extractor.file(root));
    extractor.out.finish()
}

/// The names of `a.b.c`, in order.
fn dotted(node: Node<'_>) -> Vec<Node<'_>> {
    let scopes = std::iter::successors(Some(node), |it| it.field("scope"));
    let mut names: Vec<Node<'_>> = scopes.map(|it| it.field("name").unwrap_or(it)).collect();
    names.reverse();
    names
}

fn path_in(declaration: Node<'_>) -> Vec<Node<'_>> {
    let path = declaration
        .children()
        .find(|it| it.kind().ends_with("identifier"));
    path.map(dotted).unwrap_or_default()
}

fn joined(names: &[Node<'_>]) -> String {
    names
        .iter()
        .map(|it| it.text())
        .collect::<Vec<_>>()
        .join(".")
}

impl<'t> Extractor<'t> {
    fn nested(&mut self, node: Node<'_>, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(self, |it| (&mut it.depth, &mut it.out), node.start(), walk)
    }

    fn file(&mut self, root: Node<'t>) {
        let package = root
            .part("package_declaration")
            .map(path_in)
            .unwrap_or_default();
        self.out.share(ScopeId::ROOT, "");
        if !package.is_empty() {
            self.out.open_namespace(&joined(&package));
        }
        for node in root.children() {
            match node.kind() {
                "package_declaration" | "module_declaration" => {}
                "import_declaration" => self.import(node),
                _ => self.statement(node),
            }
        }
    }

    fn import(&mut self, node: Node<'_>) {
        let (path, is_static, is_glob) = (path_in(node), node.has("static"), node.has("asterisk"));
        let Some(last) = path.last() else { return };
        let most = path
            .len()
            .saturating_sub(usize::from(is_static) + usize::from(!is_glob));
        let package = path[..most]
            .iter()
            .take_while(|it| !it.text().starts_with(char::is_uppercase))
            .count();
        let mut term = self.out.module(&joined(&path[..package]));
        for (index, name) in path.iter().enumerate().skip(package) {
            let is_member = is_static && !is_glob && index + 1 == path.len();
            term = self.out.silent_member(
                term,
                name.text(),
                if is_member { Space::ANY } else { Space::TYPE },
            );
        }
        let name = self.out.intern(last.text());
        self.out
            .refer(term, name, ReferenceKind::Import, last.start());
        if is_glob {
            self.out.glob(self.out.scope(), term, true);
        } else {
            let space = if is_static { Space::ANY } else { Space::TYPE };
            self.out.bind(
                last.text(),
                Bind {
                    space,
                    ..Bind::alias(term)
                },
            );
        }
    }
}
