//! Classes, enums and namespaces.

use callweave_facts::{
    Base, BaseKind, Bind, BindingFlags, DefinitionFlags, DefinitionId, DefinitionKind,
    ReferenceKind, Run, ScopeId, ScopeKind, Space, Term, TermId, Timing, Visibility,
};
use oxc_ast::ast::*;

use super::assignments::{Holder, Slot};
use super::functions::{Callable, Frame, This};
use super::objects::key_name;
use super::{Extractor, span};

const BOTH: Space = Space::VALUE.union(Space::TYPE);

impl<'a> Extractor<'a> {
    pub(super) fn class_declaration(&mut self, class: &'a Class<'a>) -> DefinitionId {
        let name = class
            .id
            .as_ref()
            .map_or_else(|| self.module_name(), |it| it.name.to_string());
        let at = class
            .id
            .as_ref()
            .map_or(class.span.start, |it| it.span.start);
        let id = self.define(
            &name,
            DefinitionKind::Class,
            self.statement,
            at,
            Some(class.body.span.start),
        );
        if let Some(name) = &class.id {
            self.holders.insert(
                (self.out.scope(), name.name.as_str()),
                Holder::Definition(id),
            );
            self.out.bind(&name.name, Bind::item(id, BOTH));
        }
        self.class(id, class);
        id
    }

    /// Its name is seen only from within.
    pub(super) fn class_expression(&mut self, id: DefinitionId, class: &'a Class<'a>) -> TermId {
        self.out.open_scope(ScopeKind::Block);
        let name = class.id.as_ref().map_or("class", |it| it.name.as_str());
        self.out.bind(name, Bind::item(id, BOTH));
        self.class(id, class);
        let term = self.out.silent_name(name, Space::VALUE);
        self.out.close_scope();
        term
    }

    pub(super) fn decorate(&mut self, decorators: &'a [Decorator<'a>]) -> Run {
        let mut terms = Vec::new();
        for decorator in decorators {
            let term = self.expression(&decorator.expression);
            if !matches!(decorator.expression, Expression::CallExpression(_)) {
                self.out.mark(term, ReferenceKind::Apply);
            }
            terms.push(term);
        }
        self.out.run(&terms)
    }

    pub(super) fn inherit(
        &mut self,
        id: DefinitionId,
        path: TermId,
        arguments: Option<&TSTypeParameterInstantiation<'_>>,
        kind: BaseKind,
    ) {
        let arguments = self.type_arguments(arguments);
        let is_named = !matches!(self.out[path], Term::Call { .. });
        let term = self.out.type_named(path, &arguments);
        if is_named {
            self.out.mark(term, ReferenceKind::Base);
        }
        self.out[id].bases.push(Base { term, kind });
    }

    fn class(&mut self, id: DefinitionId, class: &'a Class<'a>) {
        self.out.enter_definition(id);
        self.out[id].decorators = self.decorate(&class.decorators);
        self.out[id]
            .flags
            .set(DefinitionFlags::ABSTRACT, class.r#abstract);
        self.out.open_scope(ScopeKind::Block);
        self.out[id].type_parameters = self.type_parameters(class.type_parameters.as_deref());
        if let Some(heritage) = &class.heritage {
            let path = self.expression(&heritage.expression);
            self.inherit(
                id,
                path,
                heritage.type_arguments.as_deref(),
                BaseKind::Extends,
            );
        }
        for interface in &class.implements {
            let path = self.type_name(&interface.expression, Space::TYPE);
            self.inherit(
                id,
                path,
                interface.type_arguments.as_deref(),
                BaseKind::Implements,
            );
        }
        let scope = self.out.open_members(id, ScopeKind::Members);
        let outer = std::mem::take(&mut self.function);
        for element in &class.body.body {
            let this = if element.r#static() {
                This::Class(scope)
            } else {
                This::Instance(scope)
            };
            self.function = Frame {
                this: Some(this),
                is_open: true,
                ..Frame::default()
            };
            self.element(element, scope, this);
        }
        self.function = outer;
        self.out.close_scope();
        self.out.close_scope();
        self.out.leave_definition();
    }

    fn element(&mut self, element: &'a ClassElement<'a>, scope: ScopeId, this: This) {
        let key = element.property_key();
        let computed = key
            .and_then(|it| it.as_expression())
            .filter(|_| element.computed());
        computed.into_iter().for_each(|it| _ = self.expression(it));
        let name = key
            .and_then(key_name)
            .or(key.map(|it| format!("[{}]", span(it).of(self.text))))
            .unwrap_or_default();
        let at = key.map_or(0, |it| span(it).start);
        let mut slot = Slot {
            name: &name,
            at,
            whole: span(element),
            declared: None,
            variable: Some(DefinitionKind::Field),
            is_member: true,
            aliases: false,
        };
        let (annotation, value, decorators) = match element {
            ClassElement::MethodDefinition(method) => return self.method(method, slot, this),
            ClassElement::PropertyDefinition(it) => {
                (&it.type_annotation, &it.value, &it.decorators)
            }
            ClassElement::AccessorProperty(it) => (&it.type_annotation, &it.value, &it.decorators),
            ClassElement::TSIndexSignature(it) => return self.index_signature(it),
            ClassElement::StaticBlock(block) => {
                self.function.this = Some(This::Class(scope));
                return self.scoped(|this| this.statements(&block.body));
            }
        };
        let decorators = self.decorate(decorators);
        slot.declared = self
            .annotation(annotation)
            .or_else(|| self.commented_type(slot.whole.start));
        // `match: typeof match = match` says no more than its value does.
        if let Some((annotation, Expression::Identifier(given))) =
            annotation.as_ref().zip(value.as_ref())
            && let TSType::TSTypeQuery(query) = &annotation.type_annotation
            && matches!(&query.expr_name, TSTypeQueryExprName::IdentifierReference(it) if it.name == given.name)
        {
            slot.declared = None;
        }
        let bind = match value {
            Some(value) => self.fill_with(slot, value, Some(this), None).0,
            None => {
                let definition =
                    Some(self.define(&name, DefinitionKind::Field, slot.whole, at, None));
                Bind {
                    definition,
                    ..Bind::variable(Timing::Hoisted, slot.declared, None)
                }
            }
        };
        self.fields.insert(
            (scope, name.clone()),
            bind.definition
                .filter(|&it| self.out[it].kind.is_variable()),
        );
        self.bind_member(&name, bind, this, element.accessibility(), decorators);
    }

    fn bind_member(
        &mut self,
        name: &str,
        mut bind: Bind,
        this: This,
        access: Option<TSAccessibility>,
        decorators: Run,
    ) {
        if let Some(id) = bind.definition {
            self.out[id].decorators = decorators;
            match access {
                Some(TSAccessibility::Private) => self.out[id].visibility = Visibility::Private,
                Some(TSAccessibility::Protected) => self.out[id].visibility = Visibility::Internal,
                _ => {}
            }
        }
        bind.flags
            .set(BindingFlags::STATIC, matches!(this, This::Class(_)));
        self.out.bind(
            name,
            Bind {
                timing: Timing::Hoisted,
                space: Space::VALUE,
                ..bind
            },
        );
    }

    fn method(&mut self, method: &'a MethodDefinition<'a>, slot: Slot<'_>, this: This) {
        let kind = match method.kind {
            MethodDefinitionKind::Constructor => DefinitionKind::Constructor,
            MethodDefinitionKind::Method => DefinitionKind::Method,
            MethodDefinitionKind::Get | MethodDefinitionKind::Set => DefinitionKind::Property,
        };
        let callable = Callable::Function(&method.value);
        let id = self.define(slot.name, kind, slot.whole, slot.at, callable.body_start());
        if method.r#type.is_abstract() {
            self.out[id].flags |= DefinitionFlags::ABSTRACT;
        } else if method.value.body.is_none() && kind != DefinitionKind::Property {
            self.out[id].flags |= DefinitionFlags::OVERLOAD;
        }
        self.out.enter_definition(id);
        let decorators = self.decorate(&method.decorators);
        self.out.leave_definition();
        let signature = self.named_function(id, callable, Some(this));
        self.bind_member(
            slot.name,
            Bind::item(id, Space::VALUE),
            this,
            method.accessibility,
            decorators,
        );
        for (index, parameter) in (0..u16::MAX).zip(&method.value.params.items) {
            if let Some(name) = parameter
                .pattern
                .get_binding_identifier()
                .filter(|_| parameter.has_modifier())
            {
                let definition = Some(self.define(
                    &name.name,
                    DefinitionKind::Field,
                    span(parameter),
                    name.span.start,
                    None,
                ));
                let declared = Some(self.out.term(Term::Parameter { signature, index }));
                let bind = Bind {
                    definition,
                    ..Bind::variable(Timing::Hoisted, declared, None)
                };
                self.bind_member(&name.name, bind, this, parameter.accessibility, Run::EMPTY);
            }
        }
    }

    pub(super) fn enumeration(&mut self, it: &'a TSEnumDeclaration<'a>) {
        let id = self.define(
            &it.id.name,
            DefinitionKind::Enum,
            self.statement,
            it.id.span.start,
            Some(it.body.span.start),
        );
        self.out.bind(&it.id.name, Bind::item(id, BOTH));
        self.out.enter_definition(id);
        self.out.open_members(id, ScopeKind::Members);
        for member in &it.body.members {
            let name = member.id.static_name();
            let variant = self.define(
                &name,
                DefinitionKind::Variant,
                span(member),
                member.span.start,
                None,
            );
            self.out.bind(&name, Bind::item(variant, BOTH));
            member
                .initializer
                .iter()
                .for_each(|it| _ = self.expression(it));
        }
        self.out.close_scope();
        self.out.leave_definition();
    }

    pub(super) fn namespace(&mut self, it: &'a TSNamespaceDeclaration<'a>) {
        let id = self.define(
            &it.id.name,
            DefinitionKind::Module,
            self.statement,
            it.id.span.start,
            Some(it.id.span.end),
        );
        self.out.bind(&it.id.name, Bind::item(id, BOTH));
        self.out.enter_definition(id);
        self.out.open_members(id, ScopeKind::Namespace);
        match &it.body {
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => self.namespace(inner),
            TSNamespaceDeclarationBody::TSModuleBlock(block) => self.statements(&block.body),
        }
        self.out.close_scope();
        self.out.leave_definition();
    }
}
