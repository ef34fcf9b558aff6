//! Imports, and what a star import takes.

use callweave_facts::{Bind, BindingFlags, ReferenceKind, ScopeId, Space, TermId, Timing};
use ruff_python_ast::{Expr, StmtImport, StmtImportFrom};

use super::{Extractor, start};

impl<'a> Extractor<'a> {
    fn import_kind(&self) -> ReferenceKind {
        if self.type_checking {
            ReferenceKind::TypeImport
        } else {
            ReferenceKind::Import
        }
    }

    fn imported_module(&mut self, specifier: &str, at: u32) -> TermId {
        let (module, name) = (self.out.module(specifier), self.out.intern(specifier));
        self.out.refer(module, name, self.import_kind(), at)
    }

    fn bind_import(&mut self, name: &str, value: TermId) {
        self.bind(
            name,
            Bind {
                timing: Timing::Assigned,
                ..Bind::alias(value)
            },
        );
    }

    pub(super) fn import(&mut self, import: &'a StmtImport) {
        for alias in &import.names {
            let module = self.imported_module(&alias.name, start(alias));
            match (&alias.asname, alias.name.split_once('.')) {
                (Some(name), _) => self.bind_import(name, module),
                (None, None) => self.bind_import(&alias.name, module),
                (None, Some((top, _))) => {
                    let package = self.out.module(top);
                    self.bind_import(top, package);
                }
            }
        }
    }

    pub(super) fn import_from(&mut self, import: &'a StmtImportFrom) {
        let name = import.module.as_ref().map_or("", |it| it.as_str());
        let module =
            self.imported_module(&(".".repeat(import.level as usize) + name), start(import));
        for alias in &import.names {
            if alias.name.as_str() == "*" {
                self.out.glob(self.out.scope(), module, false);
                continue;
            }
            let member = self
                .out
                .member(module, &alias.name, Space::ANY, start(alias));
            self.out.mark(member, self.import_kind());
            self.bind_import(alias.asname.as_ref().unwrap_or(&alias.name), member);
        }
    }

    /// Takes in a value given to `__all__`. One that is not a list of strings leaves all names listed.
    pub(super) fn list_names(&mut self, value: &'a Expr, replaces: bool) {
        let items = match value {
            Expr::List(list) => &list.elts[..],
            Expr::Tuple(tuple) => &tuple.elts[..],
            single => std::slice::from_ref(single),
        };
        let names = items
            .iter()
            .map(|it| Some(it.as_string_literal_expr()?.value.to_str()));
        let earlier = if replaces {
            Some(Vec::new())
        } else {
            self.listed.take()
        };
        self.listed = earlier
            .zip(names.collect::<Option<Vec<_>>>())
            .map(|(a, b)| [a, b].concat());
    }

    pub(super) fn mark_unlisted(&mut self) {
        let facts = self.out.facts_mut();
        for index in 0..facts.bindings.len() {
            let binding = &facts.bindings[index];
            let name = &facts[binding.name];
            let is_listed = || {
                self.listed
                    .as_ref()
                    .map_or(!name.starts_with('_'), |it| it.contains(&name))
            };
            if binding.scope == ScopeId::ROOT && !is_listed() {
                facts.bindings[index].flags |= BindingFlags::UNLISTED;
            }
        }
    }
}
