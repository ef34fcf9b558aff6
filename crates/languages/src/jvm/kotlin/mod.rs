//! Kotlin.
//!
//! An extension is bound where it is declared, in [`Space::EXTENSION`], so imports decide which are in sight.

mod calls;
mod casts;
mod classes;
mod control;
mod expressions;
mod functions;
mod interop;
mod properties;
mod repair;
mod types;

use callweave_facts::{
    Bind, Builder, FileFacts, Language, ReferenceKind, ScopeId, Space, TermId, file_name,
};
use rustc_hash::FxHashSet;

pub(super) use interop::{functional_interface, java_accessor};

use crate::library::Library;
use crate::nesting::descend;
use crate::syntax::Node;
use crate::{Grammar, lowering};

pub(super) static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_kotlin_sg::LANGUAGE.into(), None);

pub(super) static LIBRARY: Library = Library::new(Language::Kotlin, include_str!("library.stub"));

/// The other name of a class's companion object, whatever it is called.
pub(super) const COMPANION: &str = "<companion>";

/// The operator that calling an object runs.
pub(super) const INVOKE: &str = "invoke";

/// The model that every file imports.
const STANDARD: &str = "kotlin";

/// The first words of packages that code may spell out without importing from them.
const PACKAGE_ROOTS: [&str; 7] = [
    "java", "javax", "kotlin", "kotlinx", "com", "org", "android",
];

/// The model of a package. The packages that are imported by default share one.
pub(super) fn model(package: &str) -> Option<&'static FileFacts> {
    let is_default = matches!(
        package.strip_prefix("kotlin."),
        Some("collections" | "comparisons" | "io" | "ranges" | "sequences" | "text")
    );
    LIBRARY.module(if is_default { STANDARD } else { package })
}

struct Extractor<'t> {
    out: Builder,
    depth: u32,
    /// The classes around the code, outermost first.
    classes: Vec<Class<'t>>,
    /// What `this` may mean, outermost first, each with its label.
    receivers: Vec<(&'t str, TermId)>,
    /// The functions and lambdas around the code.
    bodies: Vec<Body<'t>>,
    known: casts::Known<'t>,
    package_roots: FxHashSet<&'t str>,
    /// The members of the class that holds the file's top-level declarations, as Java sees them.
    facade: ScopeId,
    /// What a build script's names are members of.
    script: Option<TermId>,
}

#[derive(Clone, Copy)]
struct Class<'t> {
    name: &'t str,
    members: ScopeId,
    /// Where initialisers and `init` blocks run, with the primary constructor's parameters.
    initialiser: ScopeId,
    superclass: Option<TermId>,
    is_interface: bool,
    is_object: bool,
    /// For a companion object, the members of its class.
    host: Option<ScopeId>,
}

#[derive(Default)]
struct Body<'t> {
    /// `None` for a function, which a bare `return` leaves.
    label: Option<&'t str>,
    declared: Option<TermId>,
    returned: Vec<TermId>,
}

pub(super) fn extract(path: &str, text: &str) -> FileFacts {
    let tree = repair::parse(text);
    let mut extractor = Extractor {
        out: lowering::begin(path, Language::Kotlin, text, &tree),
        depth: 0,
        classes: Vec::new(),
        receivers: Vec::new(),
        bodies: Vec::new(),
        known: casts::Known::default(),
        package_roots: FxHashSet::from_iter(PACKAGE_ROOTS),
        facade: ScopeId::ROOT,
        script: None,
    };
    extractor.out.facts_mut().binds_late = true;
    tree.root()
        .into_iter()
        .for_each(|root| extractor.file(path, root));
    extractor.drop_unproven_receivers();
    extractor.out.finish()
}

/// A name without its backticks.
fn spelling(name: Node<'_>) -> &str {
    name.text().trim_matches('`')
}

fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn path_in(header: Node<'_>) -> Vec<Node<'_>> {
    let path = header.part("identifier");
    path.into_iter().flat_map(Node::children).collect()
}

fn joined(names: &[Node<'_>]) -> String {
    let names: Vec<&str> = names.iter().map(|&it| spelling(it)).collect();
    names.join(".")
}

impl<'t> Extractor<'t> {
    fn nested(&mut self, node: Node<'_>, walk: impl FnOnce(&mut Self) -> TermId) -> TermId {
        descend(self, |it| (&mut it.depth, &mut it.out), node.start(), walk)
    }

    fn file(&mut self, path: &str, root: Node<'t>) {
        let package = root.part("package_header").map(path_in).unwrap_or_default();
        self.package_roots
            .extend(package.first().map(|it| it.text()));
        if path != STANDARD {
            let standard = self.out.module(STANDARD);
            self.out.glob(ScopeId::ROOT, standard, true);
        }
        if file_name(path).ends_with(".gradle.kts") {
            return self.build_script(root);
        }
        self.out.share(ScopeId::ROOT, "");
        if !package.is_empty() {
            self.out.open_namespace(&joined(&package));
        }
        self.open_facade(path, root);
        self.statements(root);
    }

    /// Its declarations are its own, and the names that it does not declare are Gradle's.
    fn build_script(&mut self, root: Node<'t>) {
        let gradle = self.out.module("org.gradle.api");
        let project = self.out.silent_member(gradle, "Project", Space::TYPE);
        self.script = Some(project);
        self.facade = self.out.new_scope(callweave_facts::ScopeKind::Members);
        self.out.share(ScopeId::ROOT, "");
        self.statements(root);
    }

    fn import(&mut self, node: Node<'t>) {
        let (path, is_glob) = (path_in(node), node.has("wildcard_import"));
        let Some(&last) = path.last() else { return };
        self.package_roots.insert(path[0].text());
        let package = path[..path.len() - usize::from(!is_glob)]
            .iter()
            .take_while(|it| !is_capitalised(it.text()))
            .count();
        let mut term = self.out.module(&joined(&path[..package]));
        for (index, &name) in path.iter().enumerate().skip(package) {
            let is_last = !is_glob && index + 1 == path.len();
            let space = if is_last { Space::ANY } else { Space::TYPE };
            term = self.out.silent_member(term, spelling(name), space);
        }
        let name = self.out.intern(spelling(last));
        self.out
            .refer(term, name, ReferenceKind::Import, last.start());
        if is_glob {
            // The standard model passes on Java's collections, which are Kotlin's too.
            let is_passed_on = self.out.facts_mut().path == STANDARD;
            self.out.glob(self.out.scope(), term, !is_passed_on);
        } else {
            let alias = node
                .part("import_alias")
                .and_then(|it| it.children().next());
            self.out
                .bind(spelling(alias.unwrap_or(last)), Bind::alias(term));
        }
    }
}
