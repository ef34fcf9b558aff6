//! Namespaces, `use`, `require`, and the whole names that written ones stand for.

use callweave_facts::{ReferenceKind, ScopeId, ScopeKind, Space, TermId};
use rustc_hash::FxHashMap;

use super::rules::{BESIDE, SEARCHED};
use super::{Body, CONSTANT, Extractor, callee_name, passed, quoted, unbracketed};
use crate::syntax::Node;

/// Calls of `dirname` and concatenations, one within another, in the path of an included file.
const MOST_PATH_STEPS: usize = 8;

/// Whole names are joined by dots, as the resolver's namespaces are.
pub(super) struct Namespace {
    pub name: String,
    pub scope: ScopeId,
    imports: FxHashMap<(Space, String), String>,
}

impl Namespace {
    pub fn new(name: String, scope: ScopeId) -> Self {
        Self {
            name,
            scope,
            imports: FxHashMap::default(),
        }
    }

    fn imported(&self, name: &str, space: Space) -> Option<&String> {
        self.imports.get(&import_key(name, space))
    }

    /// Whether a name is neither qualified nor imported.
    pub fn is_bare(&self, written: &str, space: Space) -> bool {
        !written.contains('\\') && self.imported(written, space).is_none()
    }

    pub fn whole_name(&self, written: &str, space: Space) -> String {
        match written.split_once('\\') {
            None => (self.imported(written, space).cloned())
                .unwrap_or_else(|| joined(&self.name, written)),
            Some(("", rest)) => joined("", rest),
            Some(("namespace", rest)) => joined(&self.name, rest),
            Some((first, rest)) => match self.imported(first, Space::TYPE) {
                Some(imported) => joined(imported, rest),
                None => joined(&self.name, written),
            },
        }
    }
}

fn import_key(name: &str, space: Space) -> (Space, String) {
    if space == CONSTANT {
        (space, name.to_owned())
    } else {
        (space, name.to_ascii_lowercase())
    }
}

fn joined(namespace: &str, written: &str) -> String {
    let rest = written.trim_start_matches('\\').replace('\\', ".");
    if namespace.is_empty() {
        rest
    } else {
        format!("{namespace}.{rest}")
    }
}

pub(super) fn last_part(written: &str) -> &str {
    written.rsplit('\\').next().unwrap_or(written)
}

impl<'t> Extractor<'t> {
    pub(super) fn namespace_definition(&mut self, node: Node<'t>) {
        let name = joined("", node.field("name").map_or("", Node::text));
        self.out.enter_scope(ScopeId::ROOT);
        let scope = match name.as_str() {
            "" => ScopeId::ROOT,
            name => self.out.open_namespace(name),
        };
        // Only a library model is asked for its exports.
        self.out.facts_mut().exports = scope;
        self.namespace = Namespace::new(name, scope);
        self.body = Body::new(self.out.open_scope(ScopeKind::Block));
        if let Some(body) = node.field("body") {
            self.statements(body);
        }
    }

    pub(super) fn import(&mut self, node: Node<'t>) {
        let prefix = joined("", node.part("namespace_name").map_or("", Node::text));
        let clauses = node.field("body").unwrap_or(node).children();
        // Outside a group, the keyword of the first clause holds for all.
        let first = node.part("namespace_use_clause");
        let shared = node.field("type").or(first.and_then(|it| it.field("type")));
        for clause in clauses.filter(|it| it.kind() == "namespace_use_clause") {
            let Some(path) = clause.children().next() else {
                continue;
            };
            let space = match clause.field("type").or(shared).map(Node::kind) {
                Some("function") => Space::VALUE,
                Some("const") => CONSTANT,
                _ => Space::TYPE,
            };
            let (whole, last) = (joined(&prefix, path.text()), last_part(path.text()));
            let term = self.whole(&whole, space);
            self.mention(term, last, ReferenceKind::Import, path.start());
            let alias = clause.field("alias").map_or(last, Node::text);
            self.namespace
                .imports
                .insert(import_key(alias, space), whole);
        }
    }

    pub(super) fn whole(&mut self, name: &str, space: Space) -> TermId {
        let (namespace, name) = name.rsplit_once('.').unwrap_or(("", name));
        let namespace = self.out.module(namespace);
        self.out.silent_member(namespace, name, space)
    }

    pub(super) fn mention(
        &mut self,
        term: TermId,
        name: &str,
        kind: ReferenceKind,
        at: u32,
    ) -> TermId {
        let name = self.out.intern(name);
        self.out.refer(term, name, kind, at)
    }

    /// A class, a function or a constant, with no reference.
    pub(super) fn silent_path(&mut self, written: &str, space: Space) -> TermId {
        if space != Space::TYPE && self.namespace.is_bare(written, space) {
            return self.out.silent_name(written, space);
        }
        let whole = self.namespace.whole_name(written, space);
        self.whole(&whole, space)
    }

    pub(super) fn path(&mut self, written: &str, space: Space, at: u32) -> TermId {
        let term = self.silent_path(written, space);
        self.mention(term, last_part(written), ReferenceKind::Read, at)
    }

    /// `require`, `include` and their `_once` forms.
    pub(super) fn inclusion(&mut self, node: Node<'t>) {
        self.walk(node);
        let path = node.children().next();
        let Some((start, path)) = path.and_then(|it| included(it, MOST_PATH_STEPS)) else {
            return;
        };
        let path = path.trim_start_matches('/');
        let module = self.out.module(&format!("{start}{path}"));
        self.mention(module, path, ReferenceKind::Import, node.start());
    }
}

/// How a specifier starts, and the path that follows.
fn included(node: Node<'_>, steps: usize) -> Option<(&'static str, String)> {
    let (node, steps) = (unbracketed(node), steps.checked_sub(1)?);
    match (node.kind(), node.text()) {
        ("name", "__DIR__") => Some((BESIDE, String::new())),
        ("name", "DIRECTORY_SEPARATOR") => Some((SEARCHED, "/".to_owned())),
        // A constant such as `ROOT_PATH` most often names a folder around the file.
        ("name", _) => Some((SEARCHED, String::new())),
        ("binary_expression", _) if node.has(".") => {
            let (start, left) = included(node.field("left")?, steps)?;
            let (_, right) = included(node.field("right")?, steps).filter(|it| !it.1.is_empty())?;
            Some((start, left + &right))
        }
        ("function_call_expression", _) if callee_name(node) == "dirname" => {
            let mut arguments = passed(node);
            let inner = arguments.next()?;
            let levels: u8 = arguments
                .next()
                .map_or(Some(1), |it| it.text().parse().ok())?;
            let ((start, path), levels) = match inner.text() {
                "__FILE__" => ((BESIDE, String::new()), levels.checked_sub(1)?),
                _ => (included(inner, steps)?, levels),
            };
            Some((start, path + &"/..".repeat(levels.into())))
        }
        _ => Some((SEARCHED, quoted(node)?.to_owned())),
    }
}
