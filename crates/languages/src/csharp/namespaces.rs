//! Files, namespaces and `using` directives.

use callweave_facts::{Bind, ReferenceKind, ScopeId, ScopeKind, Space, Term, TermId};

use super::rules::{GLOBAL_USINGS, IMPORT, PROJECT_USINGS, global_usings};
use super::types::simple_name;
use super::{Body, Extractor, dotted, spelling};
use crate::syntax::Node;

/// Each name of a namespace is a scope that holds the whole name so far.
const MOST_NAMES: usize = 32;

/// The names of `A.B.C`, in order.
fn names_of(node: Node<'_>) -> Vec<&str> {
    let qualifiers = std::iter::successors(Some(node), |it| it.field("qualifier"));
    let mut names: Vec<&str> = qualifiers.map(|it| spelling(simple_name(it).0)).collect();
    names.reverse();
    names
}

fn is_system(using: Node<'_>) -> bool {
    let path = using.children().next_back();
    path.is_some_and(|it| it.text().split('.').next() == Some("System"))
}

impl<'t> Extractor<'t> {
    pub(super) fn file(&mut self, root: Node<'t>) {
        self.out.share(ScopeId::ROOT, "");
        self.out.facts_mut().exports = match root.children().any(|it| it.has("global")) {
            true => {
                self.out.offer(global_usings(), "");
                self.out.new_scope(ScopeKind::Module)
            }
            false => ScopeId::ROOT,
        };
        self.usings(root);
        let is_statement = |it: &Node<'_>| it.kind() == "global_statement";
        if root.children().any(|it| is_statement(&it)) {
            self.out.open_scope(ScopeKind::Block);
            self.bodies.push(Body::default());
            root.children()
                .filter(is_statement)
                .for_each(|it| self.statement(it));
            self.bodies.pop();
            self.out.close_scope();
        }
        root.children()
            .filter(|it| !is_statement(it))
            .for_each(|it| self.declaration(it));
    }

    pub(super) fn namespace(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else {
            return;
        };
        let (outer, mut names) = (self.namespace.clone(), names_of(name));
        names.truncate(MOST_NAMES.saturating_sub(outer.1.matches('.').count()));
        for name in &names {
            let path = dotted(&self.namespace.1, name);
            self.namespace = (self.out.open_namespace(&path), path);
        }
        let body = node.field("body").unwrap_or(node);
        self.mark_namespace();
        self.usings(body);
        body.children()
            .filter(|it| it.start() > name.start())
            .for_each(|it| self.declaration(it));
        names.iter().for_each(|_| self.out.close_scope());
        self.namespace = outer;
        self.mark_namespace();
    }

    fn mark_namespace(&mut self) {
        let facts = self.out.facts_mut();
        let next = TermId::new(facts.terms.len());
        facts.term_namespaces.push((next, self.namespace.0));
    }

    /// The last glob wins, and every `System` namespace shows the whole library model, so those go first.
    fn usings(&mut self, holder: Node<'t>) {
        let (scope, all) = (
            self.out.scope(),
            holder
                .children()
                .filter(|it| it.kind() == "using_directive"),
        );
        // Directives see the namespaces around them, and not one another.
        let mut apart = scope;
        if all.clone().next().is_some() {
            apart = self.out.new_scope(ScopeKind::Namespace);
            self.out[apart].parent = self.out[scope].parent;
            self.out.share(apart, &self.namespace.1);
        }
        all.clone()
            .filter(|it| is_system(*it))
            .for_each(|it| self.using(it, apart));
        if holder.kind() == "compilation_unit" {
            for specifier in [PROJECT_USINGS, GLOBAL_USINGS] {
                let modules = self.out.module(specifier);
                self.out.glob(scope, modules, true);
            }
        }
        all.filter(|it| !is_system(*it))
            .for_each(|it| self.using(it, apart));
    }

    fn using(&mut self, node: Node<'t>, apart: ScopeId) {
        let Some(target) = node.children().next_back() else {
            return;
        };
        let (here, alias) = (self.out.scope(), node.field("name"));
        let is_namespace = alias.is_none() && !node.has("static");
        self.out.enter_scope(apart);
        let term = match (is_namespace, target.kind()) {
            (true, _) => self.used_namespace(target),
            (_, "identifier" | "qualified_name" | "alias_qualified_name")
                if simple_name(target).1.is_none() =>
            {
                let path = self.type_path(target).0;
                self.out.mark(path, ReferenceKind::Import);
                path
            }
            _ => {
                let instance = self.type_of(Some(target));
                self.out.term(Term::ClassOf(instance))
            }
        };
        self.out.close_scope();
        let scope = if node.has("global") {
            self.out.facts().exports
        } else {
            here
        };
        match alias {
            Some(alias) => {
                let bind = Bind {
                    space: Space::TYPE,
                    ..Bind::alias(term)
                };
                self.out.bind_in(scope, spelling(alias), bind);
            }
            None => self.out.glob(scope, term, false),
        }
    }

    fn used_namespace(&mut self, path: Node<'t>) -> TermId {
        let name = names_of(path).join(".");
        let around = if path.text().starts_with("global::") {
            ""
        } else {
            &self.namespace.1
        };
        let specifier = format!("{name} {around}");
        let (import, name) = (
            self.out.module(&format!("{IMPORT}{specifier}")),
            self.out.intern(&name),
        );
        self.out
            .refer(import, name, ReferenceKind::Import, path.start());
        self.out.module(&specifier)
    }
}
