//! Calls, constructions, JSX elements, and the calls that define tests.

use callweave_facts::{
    DefinitionFlags, DefinitionId, DefinitionKind, Owner, ReferenceKind, Space, Term, TermId,
};
use oxc_ast::ast::*;

use super::functions::{Callable, This};
use super::{Extractor, span};

const TEST_FUNCTIONS: &[&str] = &["describe", "it", "test", "suite", "context", "specify"];

/// `it` of `it.each(…)`.
fn first_name<'a>(mut callee: &Expression<'a>) -> &'a str {
    loop {
        callee = match callee {
            Expression::Identifier(it) => return it.name.as_str(),
            Expression::StaticMemberExpression(it) => &it.object,
            Expression::CallExpression(it) => &it.callee,
            _ => return "",
        }
    }
}

impl<'a> Extractor<'a> {
    pub(super) fn arguments(&mut self, all: &'a [Argument<'a>]) -> Vec<TermId> {
        let lower = |argument: &'a Argument<'a>| match argument {
            Argument::SpreadElement(it) => {
                let all = self.expression(&it.argument);
                self.out.term(Term::Spread(all))
            }
            plain => self.expression(plain.to_expression()),
        };
        all.iter().map(lower).collect()
    }

    pub(super) fn specialised(
        &mut self,
        of: TermId,
        arguments: Option<&TSTypeParameterInstantiation<'_>>,
    ) -> TermId {
        let arguments = self.type_arguments(arguments);
        if arguments.is_empty() {
            return of;
        }
        let arguments = self.out.run(&arguments);
        self.out.term(Term::Specialise { of, arguments })
    }

    pub(super) fn call(&mut self, call: &'a CallExpression<'a>) -> TermId {
        if let ([Argument::StringLiteral(source)], true) =
            (&call.arguments[..], call.callee.is_specific_id("require"))
        {
            let module = self.imported(source, ReferenceKind::Import);
            return self.out.first(&[module]);
        }
        let callee = match call.callee {
            Expression::Super(_) => self.base_class(call.span.start),
            _ => self.expression(&call.callee),
        };
        let callee = self.specialised(callee, call.type_arguments.as_deref());
        if let Some(all) = self.joined_promises(call) {
            self.out.call(callee, &[TermId::UNKNOWN], call.span.start);
            return all;
        }
        let test = self.test_case(call);
        test.into_iter()
            .for_each(|id| self.out.enter_definition(id));
        let arguments = self.arguments(&call.arguments);
        test.into_iter().for_each(|_| self.out.leave_definition());
        let at = span(&call.callee).end;
        let result = self.out.call(callee, &arguments, at);
        self.note_macro(call, &arguments, result);
        let name = call.callee_name().unwrap_or_default();
        if self.is_typed && name.starts_with("is") {
            let guarded = self.out.silent_member(result, "__proves", Space::VALUE);
            let run = self.out.run(&[guarded]);
            self.proofs
                .insert(span(call), self.out.term(Term::Union(run)));
        }
        // `f.call(this, …)` calls `f`.
        let passes_this = matches!(
            call.arguments.first(),
            Some(Argument::ThisExpression(_) | Argument::NullLiteral(_))
        );
        match self.out[callee] {
            Term::Member { of, .. } if passes_this && matches!(name, "call" | "apply") => {
                let rest = [self.out.term(Term::Spread(TermId::UNKNOWN))];
                self.out.call(of, &rest, at)
            }
            _ => result,
        }
    }

    /// `Promise.all([a, b])` keeps each result in its place.
    fn joined_promises(&mut self, call: &'a CallExpression<'a>) -> Option<TermId> {
        let [Argument::ArrayExpression(array)] = &call.arguments[..] else {
            return None;
        };
        let written = array
            .elements
            .iter()
            .map(ArrayExpressionElement::as_expression);
        let written = call
            .callee
            .is_specific_member_access("Promise", "all")
            .then(|| written.collect::<Option<Vec<_>>>())??;
        let mut results = Vec::new();
        for promise in written {
            let promise = self.expression(promise);
            results.push(self.awaited(promise));
        }
        let results = self.out.tuple(&results);
        Some(self.out.builtin("Promise", &[results]))
    }

    /// What `super(…)` calls.
    fn base_class(&mut self, at: u32) -> TermId {
        let Some(This::Instance(scope)) = self.function.this else {
            return TermId::UNKNOWN;
        };
        let Owner::Definition(class) = self.out[scope].owner else {
            return TermId::UNKNOWN;
        };
        let base = self.out[class]
            .bases
            .first()
            .map_or(TermId::UNKNOWN, |it| it.term);
        let (class, name) = (self.out.term(Term::ClassOf(base)), self.out.intern("super"));
        self.out.refer(class, name, ReferenceKind::Read, at)
    }

    fn test_case(&mut self, call: &'a CallExpression<'a>) -> Option<DefinitionId> {
        let body = call
            .arguments
            .iter()
            .skip(1)
            .find_map(|it| Callable::of(it.as_expression()?))
            .filter(|_| self.is_test_file)?;
        let title = call.arguments.first().filter(|it| {
            matches!(
                it,
                Argument::StringLiteral(_) | Argument::TemplateLiteral(_)
            )
        })?;
        TEST_FUNCTIONS.contains(&first_name(&call.callee)).then(|| {
            let words: Vec<&str> = span(title)
                .of(self.text)
                .trim_matches(['"', '\'', '`'])
                .split_whitespace()
                .collect();
            let id = self.define(
                &words.join(" "),
                DefinitionKind::TestCase,
                span(call),
                span(title).start,
                body.body_start(),
            );
            self.out[id].flags |= DefinitionFlags::TEST;
            id
        })
    }

    /// A plain function that is constructed returns nothing, and gives an instance all the same.
    pub(super) fn construction(&mut self, new: &'a NewExpression<'a>) -> TermId {
        let class = self.expression(&new.callee);
        let callee = self.specialised(class, new.type_arguments.as_deref());
        let arguments = self.arguments(&new.arguments);
        let result = self.out.call(callee, &arguments, span(&new.callee).end);
        let arguments = self.out.run(&[]);
        let instance = self.out.term(Term::Type {
            path: class,
            arguments,
        });
        self.out.first(&[result, instance])
    }

    /// An element with a capital or a dot in its name calls that component.
    pub(super) fn markup(&mut self, element: &'a JSXElement<'a>) -> TermId {
        let opening = &element.opening_element;
        let component = match &opening.name {
            JSXElementName::IdentifierReference(it) => {
                Some(self.out.name(&it.name, Space::VALUE, it.span.start))
            }
            JSXElementName::MemberExpression(it) => Some(self.component(it)),
            _ => None,
        };
        if let Some(component) = component {
            self.out
                .call(component, &[TermId::UNKNOWN], opening.span.start);
        }
        for attribute in &opening.attributes {
            match attribute {
                JSXAttributeItem::SpreadAttribute(it) => _ = self.expression(&it.argument),
                JSXAttributeItem::Attribute(it) => match &it.value {
                    Some(JSXAttributeValue::ExpressionContainer(it)) => self.contained(it),
                    Some(JSXAttributeValue::Element(it)) => {
                        _ = self.nested(it.span.start, |this| this.markup(it))
                    }
                    Some(JSXAttributeValue::Fragment(it)) => _ = self.children(&it.children),
                    _ => {}
                },
            }
        }
        self.children(&element.children)
    }

    fn component(&mut self, member: &JSXMemberExpression<'_>) -> TermId {
        let of = match &member.object {
            JSXMemberExpressionObject::IdentifierReference(it) => {
                self.out.name(&it.name, Space::VALUE, it.span.start)
            }
            JSXMemberExpressionObject::MemberExpression(it) => {
                self.nested(it.span.start, |this| this.component(it))
            }
            JSXMemberExpressionObject::ThisExpression(_) => self.this(),
        };
        self.out.member(
            of,
            &member.property.name,
            Space::VALUE,
            member.property.span.start,
        )
    }

    fn contained(&mut self, container: &'a JSXExpressionContainer<'a>) {
        container
            .expression
            .as_expression()
            .into_iter()
            .for_each(|it| _ = self.expression(it));
    }

    pub(super) fn children(&mut self, children: &'a [JSXChild<'a>]) -> TermId {
        for child in children {
            match child {
                JSXChild::Element(it) => _ = self.nested(it.span.start, |this| this.markup(it)),
                JSXChild::Fragment(it) => {
                    _ = self.nested(it.span.start, |this| this.children(&it.children))
                }
                JSXChild::ExpressionContainer(it) => self.contained(it),
                JSXChild::Spread(it) => _ = self.expression(&it.expression),
                JSXChild::Text(_) => {}
            }
        }
        TermId::UNKNOWN
    }
}
