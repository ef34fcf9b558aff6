//! Vue's options API: the object that a component exports says what members its instances have.

use callweave_facts::{Bind, DefinitionKind, ScopeKind, Space, Span, Term, TermId, Timing};
use oxc_ast::ast::*;

use super::super::assignments::Slot;
use super::super::functions::{Callable, This};
use super::super::objects::{is_data, key_name};
use super::super::{Extractor, span};

/// The functions that make a component of its options.
const DEFINERS: [&str; 3] = ["defineComponent", "defineNuxtComponent", "extend"];

pub(super) const COMPONENTS: &str = "components";
pub(super) const FILTERS: &str = "filters";

/// A class that is the default export, with the span of its statement.
pub(super) fn default_class<'a>(statement: &'a Statement<'a>) -> Option<(&'a Class<'a>, Span)> {
    let Statement::ExportDefaultDeclaration(export) = statement else {
        return None;
    };
    let ExportDefaultDeclarationKind::ClassDeclaration(class) = &export.declaration else {
        return None;
    };
    let start = class
        .decorators
        .first()
        .map_or(u32::MAX, |it| it.span.start);
    Some((
        class,
        Span::new(start.min(export.span.start), export.span.end),
    ))
}

fn as_object<'a>(value: &'a Expression<'a>) -> Option<&'a ObjectExpression<'a>> {
    match value.get_inner_expression() {
        Expression::ObjectExpression(object) => Some(object),
        _ => None,
    }
}

/// The object with which a function ends.
fn returned_object<'a>(value: &'a Expression<'a>) -> Option<&'a ObjectExpression<'a>> {
    let body = match Callable::of(value)? {
        Callable::Function(it) => it.body.as_ref()?,
        Callable::Arrow(it) => match &it.body {
            ArrowFunctionBody::FunctionBody(body) => body,
            value => return as_object(value.to_expression()),
        },
    };
    match body.statements.last()? {
        Statement::ReturnStatement(it) => as_object(it.argument.as_ref()?),
        _ => None,
    }
}

impl<'a> Extractor<'a> {
    pub(super) fn exported_options(&mut self, value: &'a Expression<'a>) {
        let mut options = value.get_inner_expression();
        if let Expression::CallExpression(call) = options
            && let [only] = &call.arguments[..]
            && let Some(only) = only.as_expression()
            && DEFINERS.contains(&call.callee_name().unwrap_or_default())
        {
            let callee = self.expression(&call.callee);
            self.out.call(callee, &[TermId::UNKNOWN], call.span.start);
            options = only;
        }
        let Some(options) = as_object(options) else {
            return self.mix_in(options);
        };
        let members = self.own().members;
        self.out.enter_scope(members);
        self.entries(options, Self::option);
        self.out.close_scope();
    }

    /// Visits the properties that have names, and walks the rest.
    fn entries(
        &mut self,
        object: &'a ObjectExpression<'a>,
        mut visit: impl FnMut(&mut Self, &str, &'a ObjectProperty<'a>),
    ) {
        for property in &object.properties {
            match property {
                ObjectPropertyKind::SpreadProperty(it) => _ = self.expression(&it.argument),
                ObjectPropertyKind::ObjectProperty(it) => match key_name(&it.key) {
                    Some(name) => visit(self, &name, it),
                    None => _ = self.expression(&it.value),
                },
            }
        }
    }

    fn option(&mut self, option: &str, property: &'a ObjectProperty<'a>) {
        let value = &property.value;
        match (option, as_object(value), value) {
            ("methods", Some(all), _) => self.entries(all, |this, name, it| {
                let bind = this.instance_slot(name, it, &it.value).0;
                this.bind_option(name, bind);
            }),
            ("computed", Some(all), _) => self.entries(all, Self::computed),
            ("watch", Some(all), _) => self.entries(all, Self::watcher),
            ("props", Some(all), _) => self.entries(all, |this, name, it| {
                this.expression(&it.value);
                this.field(name, span(it), None);
            }),
            ("props" | "inject", _, Expression::ArrayExpression(all)) => {
                for element in &all.elements {
                    if let ArrayExpressionElement::StringLiteral(it) = element {
                        self.field(&it.value, span(element), None);
                    }
                }
            }
            (COMPONENTS, Some(all), _) => self.register(COMPONENTS, all),
            (FILTERS, Some(all), _) => self.register(FILTERS, all),
            ("mixins", _, Expression::ArrayExpression(all)) => {
                let mixins = all.elements.iter().filter_map(|it| it.as_expression());
                mixins.for_each(|it| self.mix_in(it));
            }
            ("extends", ..) => self.mix_in(value),
            ("data" | "setup", ..) => self.state(option, property),
            _ if Callable::of(value).is_some() => _ = self.instance_slot(option, property, value),
            _ => _ = self.expression(value),
        }
    }

    /// Lowers a value in which a function gets the instance as `this`.
    fn instance_slot(
        &mut self,
        name: &str,
        property: &ObjectProperty<'_>,
        value: &'a Expression<'a>,
    ) -> (Bind, TermId) {
        let slot = Slot {
            name,
            at: span(&property.key).start,
            whole: span(property),
            declared: None,
            variable: Some(DefinitionKind::Field),
            is_member: true,
            aliases: true,
        };
        let members = self.own().members;
        // What wraps a method, as `debounce` does, usually passes `this` on.
        if matches!(value, Expression::CallExpression(_)) {
            let instance = self.out.term(Term::This(members));
            self.passes_this = Some(This::Declared(self.out.term(Term::Likely(instance))));
        }
        let filled = self.fill_with(slot, value, Some(This::Instance(members)), None);
        self.passes_this = None;
        filled
    }

    fn bind_option(&mut self, name: &str, bind: Bind) {
        let timing = Timing::Hoisted;
        self.out.bind(name, Bind { timing, ..bind });
    }

    fn field(&mut self, name: &str, whole: Span, value: Option<TermId>) {
        let id = self.define(name, DefinitionKind::Field, whole, whole.start, None);
        let bind = Bind::variable(Timing::Hoisted, None, value);
        let definition = Some(id);
        self.out.bind(name, Bind { definition, ..bind });
        self.fields
            .insert((self.out.scope(), name.to_owned()), definition);
    }

    fn computed(&mut self, name: &str, property: &'a ObjectProperty<'a>) {
        let accessor = |this: &mut Self, _: &str, it: &'a ObjectProperty<'a>| {
            let bind = this.instance_slot(name, it, &it.value).0;
            if let Some(id) = bind
                .definition
                .filter(|&id| this.out[id].kind.is_function())
            {
                this.out[id].kind = DefinitionKind::Property;
            }
            this.bind_option(name, bind);
        };
        match as_object(&property.value) {
            Some(accessors) => self.entries(accessors, accessor),
            None => accessor(self, name, property),
        }
    }

    /// A watcher is named by what it watches, and is no member.
    fn watcher(&mut self, name: &str, property: &'a ObjectProperty<'a>) {
        let handler = |this: &mut Self, _: &str, it: &'a ObjectProperty<'a>| match &it.value {
            Expression::StringLiteral(method) => {
                let members = this.own().members;
                let instance = this.out.term(Term::This(members));
                this.out
                    .member(instance, &method.value, Space::VALUE, method.span.start);
            }
            value if value.is_literal() => {}
            value => _ = this.instance_slot(&format!("watch {name}"), it, value),
        };
        match as_object(&property.value) {
            Some(settings) => self.entries(settings, handler),
            None => handler(self, name, property),
        }
    }

    /// What `data` or `setup` returns becomes members.
    fn state(&mut self, option: &str, property: &'a ObjectProperty<'a>) {
        let function = self.instance_slot(option, property, &property.value).1;
        let state = self.out.silent_call(function, &[]);
        let written = returned_object(&property.value).filter(|_| option == "data");
        let mut is_complete = written.is_some();
        for entry in written.iter().flat_map(|it| &it.properties) {
            let plain = entry
                .as_property()
                .filter(|it| Callable::of(&it.value).is_none());
            let Some((plain, name)) = plain.and_then(|it| Some((it, key_name(&it.key)?))) else {
                is_complete = false;
                continue;
            };
            // An object's record leaves its literals out.
            let value = if is_data(&plain.value) {
                self.expression(&plain.value)
            } else {
                self.out.silent_member(state, &name, Space::VALUE)
            };
            self.field(&name, span(plain), Some(value));
        }
        if !is_complete {
            self.out.glob(self.out.scope(), state, false);
        }
    }

    fn register(&mut self, option: &'static str, all: &'a ObjectExpression<'a>) {
        let scope = self.out.open_scope(ScopeKind::Members);
        let record = self.properties(all, scope, None);
        self.out.close_scope();
        for property in all.properties.iter().filter_map(|it| it.as_property()) {
            let Some(name) = key_name(&property.key) else {
                continue;
            };
            let member = match lazy_import(&property.value) {
                Some(specifier) => {
                    let module = self.out.module(specifier);
                    self.out.silent_member(module, "default", Space::VALUE)
                }
                None => self.out.silent_member(record, &name, Space::VALUE),
            };
            self.own().registered.insert((option, name), member);
        }
    }

    /// A mixin is an object of options, or another component.
    fn mix_in(&mut self, mixin: &'a Expression<'a>) {
        let (mixin, members) = (self.expression(mixin), self.own().members);
        let [data, computed, methods] = ["data", "computed", "methods"]
            .map(|it| self.out.silent_member(mixin, it, Space::VALUE));
        let [instance, data] = [mixin, data].map(|it| self.out.silent_call(it, &[]));
        for source in [instance, data, computed, methods] {
            self.out.glob(members, source, false);
        }
    }
}

/// The specifier of `() => import("…")`, which may be passed to `defineAsyncComponent`.
fn lazy_import<'a>(value: &'a Expression<'a>) -> Option<&'a str> {
    let loader = match value {
        Expression::CallExpression(call) => call.arguments.first()?.as_expression()?,
        _ => value,
    };
    if let Expression::ArrowFunctionExpression(arrow) = loader
        && let Expression::ImportExpression(import) = arrow.body.as_expression()?
        && let Expression::StringLiteral(specifier) = &import.source
    {
        return Some(specifier.value.as_str());
    }
    None
}
