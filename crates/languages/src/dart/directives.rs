//! `import`, `export`, `part` and `part of`.

use callweave_facts::{
    Bind, Family, Key, ReferenceKind, ScopeId, ScopeKind, Space, Term, TermId, folder_of, join_path,
};
use rustc_hash::FxHashMap;

use super::{Extractor, children_of_kind};
use crate::comments;
use crate::syntax::Node;

/// The export through which a library and its parts reach one another's root scope.
const INSIDE: &str = "<inside>";

/// A specifier is a URI, after one of these unless it is imported.
pub(super) const EXPORT: &str = "export ";
pub(super) const PART: &str = "part ";
/// With no URI after it if the library is given by name.
pub(super) const PART_OF: &str = "of ";

/// What a library offers for each of its parts.
pub(super) fn owner_key(part: &str) -> Key {
    Key::custom(Family::Dart, part)
}

fn uri_of(node: Node<'_>) -> &str {
    let text = node.text();
    let quoted = text.strip_prefix('r').unwrap_or(text);
    quoted.trim_matches(['\'', '"'])
}

/// The usual URI of a directive, then those for other platforms.
fn uris(directive: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let holder = directive.part("configurable_uri").unwrap_or(directive);
    let others = children_of_kind(holder, "configuration_uri").filter_map(|it| it.part("uri"));
    holder.part("uri").into_iter().chain(others)
}

/// A higher rank wins a name. The platform's libraries yield to any other; Flutter's share one model, which has more
/// names than any one of them.
fn rank(directive: Node<'_>) -> u8 {
    match uris(directive).next().map_or("", uri_of) {
        uri if uri.starts_with("dart:") => 0,
        uri if uri.starts_with("package:flutter/") => 1,
        _ => 2,
    }
}

impl<'t> Extractor<'t> {
    pub(super) fn directives(&mut self, root: Node<'t>) {
        let exports = self.out.facts().exports;
        let inside = self.out.term(Term::Record(ScopeId::ROOT));
        self.out.bind_in(exports, INSIDE, Bind::alias(inside));
        if let Some(library) = root.part("library_name") {
            let text = root.file_text();
            let doc = comments::above(text, library.start());
            self.out.facts_mut().summary = comments::summary(&mut self.out, doc.of(text));
        }
        let mut directives: Vec<Node<'t>> = children_of_kind(root, "import_or_export")
            .flat_map(Node::children)
            .map(|it| it.part("import_specification").unwrap_or(it))
            .collect();
        directives.sort_by_key(|&it| rank(it));
        let mut prefixes: Vec<(&str, Vec<TermId>)> = Vec::new();
        let mut places = FxHashMap::default();
        for directive in directives {
            let is_export = directive.kind() == "library_export";
            let names = self.brought_by(directive, if is_export { EXPORT } else { "" });
            match directive.field("alias").map(Node::text) {
                Some(prefix) => {
                    let place = *places.entry(prefix).or_insert_with(|| {
                        prefixes.push((prefix, Vec::new()));
                        prefixes.len() - 1
                    });
                    prefixes[place].1.push(names);
                }
                None if is_export => self.out.glob(exports, names, false),
                None => self.out.glob(ScopeId::ROOT, names, false),
            }
        }
        for (prefix, libraries) in prefixes {
            let names = match libraries[..] {
                [only] => only,
                _ => self.merged(&libraries).1,
            };
            self.out.bind(prefix, Bind::alias(names));
        }
        for directive in root.children() {
            match directive.kind() {
                "part_directive" => self.part_directive(directive),
                "part_of_directive" => self.part_of_directive(directive),
                _ => {}
            }
        }
    }

    /// The names that an import or an export lets through.
    fn brought_by(&mut self, directive: Node<'t>, verb: &str) -> TermId {
        let mut libraries = Vec::new();
        for uri in uris(directive) {
            let library = self.library(verb, uri_of(uri), uri);
            libraries.push(if libraries.is_empty() {
                library
            } else {
                self.out.term(Term::Likely(library))
            });
        }
        let all = self.out.union(&libraries);
        children_of_kind(directive, "combinator").fold(all, |all, it| self.filtered(all, it))
    }

    fn filtered(&mut self, all: TermId, combinator: Node<'t>) -> TermId {
        let shows = combinator.has("show");
        let (scope, names) = self.merged((!shows).then_some(all).as_slice());
        for name in combinator.children() {
            let mut value = TermId::UNKNOWN;
            if shows {
                value = self.out.member(all, name.text(), Space::ANY, name.start());
                self.out.mark(value, ReferenceKind::Import);
            }
            self.out.bind_in(scope, name.text(), Bind::alias(value));
        }
        names
    }

    fn merged(&mut self, libraries: &[TermId]) -> (ScopeId, TermId) {
        let scope = self.out.new_scope(ScopeKind::Module);
        for &library in libraries {
            self.out.glob(scope, library, false);
        }
        (scope, self.out.term(Term::Record(scope)))
    }

    fn library(&mut self, verb: &str, uri: &str, written: Node<'t>) -> TermId {
        let library = self.out.module(&[verb, uri].concat());
        let name = self.out.intern(uri_of(written).trim());
        self.out
            .refer(library, name, ReferenceKind::Import, written.start())
    }

    fn part_directive(&mut self, directive: Node<'t>) {
        let Some(uri) = directive.part("uri") else {
            return;
        };
        if let Some(path) = join_path(folder_of(&self.out.facts().path), uri_of(uri)) {
            self.out.offer(owner_key(&path), "");
        }
        let part = self.library(PART, uri_of(uri), uri);
        let inside = self.out.silent_member(part, INSIDE, Space::VALUE);
        self.out.glob(ScopeId::ROOT, inside, false);
        self.out.glob(self.out.facts().exports, part, false);
    }

    fn part_of_directive(&mut self, directive: Node<'t>) {
        let Some(written) = directive.children().next_back() else {
            return;
        };
        let library = self.library(PART_OF, directive.part("uri").map_or("", uri_of), written);
        let inside = self.out.silent_member(library, INSIDE, Space::VALUE);
        // Unlisted, so that the library's own search of this part does not come back to it.
        self.out.glob(ScopeId::ROOT, inside, true);
    }
}
