//! Imports and exports.

use callweave_facts::{
    Bind, BindingFlags, DefinitionKind, ReferenceKind, ScopeId, Space, TermId, Visibility,
    file_name,
};
use oxc_ast::ast::*;

use super::assignments::Slot;
use super::{Extractor, WHOLE_EXPORT, span};

fn kind_of(kinds: &[ImportOrExportKind]) -> ReferenceKind {
    if kinds.iter().any(|it| it.is_type()) {
        ReferenceKind::TypeImport
    } else {
        ReferenceKind::Import
    }
}

/// The specifier of `require("…")`.
pub(super) fn required<'n, 'a>(expr: &'n Expression<'a>) -> Option<&'n StringLiteral<'a>> {
    let Expression::CallExpression(call) = expr.get_inner_expression() else {
        return None;
    };
    match &call.arguments[..] {
        [Argument::StringLiteral(specifier)] if call.callee.is_specific_id("require") => {
            Some(specifier)
        }
        _ => None,
    }
}

/// Whether an expression is a module, or a member of one, got by `require`.
pub(super) fn is_import(expr: &Expression<'_>) -> bool {
    let mut of = expr;
    while let Expression::StaticMemberExpression(member) = of {
        of = &member.object;
    }
    required(of).is_some()
}

impl<'a> Extractor<'a> {
    pub(super) fn imported(&mut self, source: &StringLiteral<'_>, kind: ReferenceKind) -> TermId {
        let (module, name) = (
            self.out.module(&source.value),
            self.out.intern(&source.value),
        );
        self.out.refer(module, name, kind, self.at(source))
    }

    /// A module with no default export stands as its own, as CommonJS modules do.
    pub(super) fn imported_member(
        &mut self,
        module: TermId,
        name: &str,
        kind: ReferenceKind,
        at: u32,
    ) -> TermId {
        let mut member = self.out.silent_member(module, name, Space::ANY);
        if name == "default" {
            member = self.out.first(&[member, module]);
        }
        let name = self.out.intern(name);
        self.out.refer(member, name, kind, at)
    }

    pub(super) fn export(&mut self, name: &str, mut bind: Bind) {
        bind.flags.set(
            BindingFlags::UNLISTED,
            name == "default" || name == WHOLE_EXPORT,
        );
        self.out.bind_in(self.out.facts().exports, name, bind);
    }

    fn export_local(&mut self, name: &str, local: &str) {
        let local = self.out.silent_name(local, Space::ANY);
        self.export(name, Bind::alias(local));
    }

    pub(super) fn module_declaration(&mut self, declaration: &'a ModuleDeclaration<'a>) {
        match declaration {
            ModuleDeclaration::ImportDeclaration(import) => self.import(import),
            ModuleDeclaration::ExportDeclaration(export) => {
                let first = self.out.facts().bindings.len();
                self.declaration(&export.declaration);
                let facts = self.out.facts();
                let declared = facts.bindings[first..]
                    .iter()
                    .filter(|it| it.scope == ScopeId::ROOT);
                let names: Vec<String> = declared.map(|it| facts[it.name].to_owned()).collect();
                names.iter().for_each(|name| self.export_local(name, name));
            }
            ModuleDeclaration::ExportNamedDeclaration(export)
                if self.out.scope() == ScopeId::ROOT =>
            {
                export
                    .specifiers
                    .iter()
                    .for_each(|it| self.export_local(&it.exported.name(), &it.local.name()));
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                let module = self.imported(&export.source, kind_of(&[export.export_kind]));
                for it in &export.specifiers {
                    let kind = kind_of(&[export.export_kind, it.export_kind]);
                    let member = self.imported_member(module, &it.local.name(), kind, self.at(it));
                    self.export(&it.exported.name(), Bind::alias(member));
                }
            }
            ModuleDeclaration::ExportAllDeclaration(export) => {
                let module = self.imported(&export.source, kind_of(&[export.export_kind]));
                match &export.exported {
                    Some(name) => self.export(&name.name(), Bind::alias(module)),
                    None => self.out.glob(self.out.facts().exports, module, false),
                }
            }
            ModuleDeclaration::ExportDefaultDeclaration(export) => {
                self.export_default(&export.declaration)
            }
            ModuleDeclaration::TSExportAssignment(export) => {
                _ = self.export_value(WHOLE_EXPORT, &export.expression, self.at(&**export))
            }
            ModuleDeclaration::ExportNamedDeclaration(_)
            | ModuleDeclaration::TSNamespaceExportDeclaration(_) => {}
        }
    }

    pub(super) fn import(&mut self, import: &ImportDeclaration<'_>) {
        let kind = kind_of(&[import.import_kind]);
        let module = self.imported(&import.source, kind);
        for specifier in import.specifiers.iter().flatten() {
            let at = self.at(specifier);
            let value = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => self.imported_member(
                    module,
                    &it.imported.name(),
                    kind_of(&[import.import_kind, it.import_kind]),
                    at,
                ),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                    self.imported_member(module, "default", kind, at)
                }
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => module,
            };
            self.out.bind(&specifier.local().name, Bind::alias(value));
        }
    }

    pub(super) fn import_equals(&mut self, import: &TSImportEqualsDeclaration<'_>) {
        let value = match &import.module_reference {
            TSModuleReference::ExternalModuleReference(it) => {
                self.imported(&it.expression, kind_of(&[import.import_kind]))
            }
            TSModuleReference::IdentifierReference(it) => {
                self.out.name(&it.name, Space::ANY, it.span.start)
            }
            TSModuleReference::QualifiedName(it) => {
                let of = self.type_name(&it.left, Space::TYPE);
                self.out
                    .member(of, &it.right.name, Space::ANY, it.right.span.start)
            }
        };
        self.out.bind(&import.id.name, Bind::alias(value));
    }

    /// What an export with no name of its own is called: its file's name, or for an index its folder's.
    pub(super) fn module_name(&self) -> String {
        let path = &self.out.facts().path;
        let stem = file_name(path).split('.').next().unwrap_or_default();
        let name = if stem == "index" {
            path.rsplit('/').nth(1).unwrap_or(stem)
        } else {
            stem
        };
        name.replace('-', "_")
    }

    fn export_default(&mut self, declaration: &'a ExportDefaultDeclarationKind<'a>) {
        let (name, id) = match declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(it) => {
                (it.id.as_ref(), self.function_declaration(it))
            }
            ExportDefaultDeclarationKind::ClassDeclaration(it) => {
                (it.id.as_ref(), self.class_declaration(it))
            }
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(it) => {
                (Some(&it.id), self.interface(it))
            }
            expression => {
                self.export_value("default", expression.to_expression(), self.statement.start);
                return;
            }
        };
        match name {
            Some(name) => self.export_local("default", &name.name),
            None => self.export("default", Bind::item(id, Space::VALUE | Space::TYPE)),
        }
    }

    pub(super) fn export_value(
        &mut self,
        name: &str,
        value: &'a Expression<'a>,
        at: u32,
    ) -> TermId {
        let own_name = match value.get_inner_expression() {
            _ if name != "default" && name != WHOLE_EXPORT => name.to_owned(),
            Expression::FunctionExpression(it) if it.id.is_some() => {
                it.name().map_or_else(String::new, |it| it.to_string())
            }
            Expression::ClassExpression(it) if it.id.is_some() => {
                it.name().map_or_else(String::new, |it| it.to_string())
            }
            _ => self.module_name(),
        };
        let whole = callweave_facts::Span::new(self.statement.start, span(value).end);
        let slot = Slot {
            name: &own_name,
            at,
            whole,
            declared: None,
            variable: Some(DefinitionKind::Variable),
            is_member: false,
            aliases: true,
        };
        let (bind, term) = self.fill(slot, value);
        self.export(name, bind);
        term
    }

    /// What a module does not export is private to it. A script has no exports, and shares everything.
    pub(super) fn mark_exported(&mut self) {
        let facts = self.out.facts_mut();
        let mut shared = rustc_hash::FxHashSet::default();
        let mut scopes = vec![facts.exports];
        for binding in facts.bindings.iter().filter(|it| it.scope == facts.exports) {
            if let Some(callweave_facts::Term::Record(scope)) = binding.value.map(|it| facts[it]) {
                scopes.push(scope);
            }
        }
        let mut has_exports = false;
        for binding in facts
            .bindings
            .iter()
            .filter(|it| scopes.contains(&it.scope))
        {
            has_exports = true;
            shared.insert(binding.definition.map_or(binding.name, |it| facts[it].name));
            if let Some(callweave_facts::Term::Free { name, .. }) =
                binding.value.map(|it| facts[it])
            {
                shared.insert(name);
            }
        }
        for definition in facts
            .definitions
            .iter_mut()
            .filter(|it| has_exports && it.scope == ScopeId::ROOT)
        {
            if !shared.contains(&definition.name) {
                definition.visibility = Visibility::Private;
            }
        }
    }
}
