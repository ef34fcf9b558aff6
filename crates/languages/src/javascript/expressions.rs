//! Expressions.

use callweave_facts::{DefinitionKind, ReferenceKind, Space, Term, TermId};
use oxc_ast::ast::*;

use super::functions::{Callable, This};
use super::{Extractor, span};

impl<'a> Extractor<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expression<'a>) -> TermId {
        self.nested(span(expr).start, |this| this.lower(expr))
    }

    fn lower(&mut self, expr: &'a Expression<'a>) -> TermId {
        match expr {
            Expression::Identifier(it) => match it.name.as_str() {
                "undefined" => TermId::NOTHING,
                "exports" if !self.is_typed => self.out.module(""),
                name => {
                    self.note_subscription(name, it.span.start);
                    self.out.name(name, Space::VALUE, it.span.start)
                }
            },
            Expression::StringLiteral(it) => self.out.term(Term::Text(span(&**it))),
            Expression::NumericLiteral(it) => self.out.term(Term::Integer(it.value as u32)),
            Expression::BooleanLiteral(_) => self.out.builtin("Boolean", &[]),
            Expression::RegExpLiteral(_) => self.out.builtin("RegExp", &[]),
            Expression::NullLiteral(_) => TermId::NOTHING,
            Expression::TemplateLiteral(it) => {
                it.expressions.iter().for_each(|it| _ = self.expression(it));
                self.out.term(Term::Text(span(&**it)))
            }
            Expression::ThisExpression(_) => self.this(),
            Expression::Super(_) => match self.function.this {
                Some(This::Instance(scope) | This::Class(scope)) => {
                    self.out.term(Term::Super(scope))
                }
                _ => TermId::UNKNOWN,
            },
            Expression::ArrayExpression(it) => self.array(it),
            Expression::ObjectExpression(it) => self.object(it, None, false),
            Expression::FunctionExpression(it) => {
                self.lambda(Callable::Function(it), it.span.start)
            }
            Expression::ArrowFunctionExpression(it) => {
                self.lambda(Callable::Arrow(it), it.span.start)
            }
            Expression::ClassExpression(it) => {
                let name = it.id.as_ref().map_or("class", |it| it.name.as_str());
                let id = self.define(
                    name,
                    DefinitionKind::Class,
                    span(&**it),
                    it.span.start,
                    Some(it.body.span.start),
                );
                self.class_expression(id, it)
            }
            Expression::CallExpression(it) => self.call(it),
            Expression::NewExpression(it) => self.construction(it),
            Expression::TaggedTemplateExpression(it) => {
                let tag = self.expression(&it.tag);
                let mut arguments = vec![TermId::UNKNOWN];
                arguments.extend(it.quasi.expressions.iter().map(|it| self.expression(it)));
                self.out.call(tag, &arguments, it.quasi.span.start)
            }
            Expression::ChainExpression(it) => match &it.expression {
                ChainElement::CallExpression(call) => self.call(call),
                ChainElement::TSNonNullExpression(it) => self.expression(&it.expression),
                member => self.member(member.to_member_expression()),
            },
            Expression::ImportExpression(it) => {
                let module = match &it.source {
                    Expression::StringLiteral(source) => {
                        self.imported(source, ReferenceKind::Import)
                    }
                    computed => (self.expression(computed), TermId::UNKNOWN).1,
                };
                self.out.builtin("Promise", &[module])
            }
            Expression::AssignmentExpression(it) => self.assignment(it),
            Expression::UpdateExpression(it) => {
                self.write_simple(&it.argument, None);
                self.out.term(Term::Integer(u32::MAX))
            }
            Expression::AwaitExpression(it) => {
                let awaited = self.expression(&it.argument);
                self.awaited(awaited)
            }
            Expression::YieldExpression(it) => {
                let value = it
                    .argument
                    .as_ref()
                    .map_or(TermId::NOTHING, |it| self.expression(it));
                let value = if it.delegate {
                    self.out.term(Term::Element(value))
                } else {
                    value
                };
                self.function.yields.push(value);
                TermId::UNKNOWN
            }
            Expression::BinaryExpression(it) => self.binary(it),
            Expression::UnaryExpression(it) => {
                self.expression(&it.argument);
                self.out.builtin(
                    if it.operator.is_typeof() {
                        "String"
                    } else if it.operator.is_not() {
                        "Boolean"
                    } else {
                        "Number"
                    },
                    &[],
                )
            }
            Expression::LogicalExpression(it) => {
                let left = self.expression(&it.left);
                self.out.decision();
                self.out.open_branch(None);
                self.assume(&it.left, it.operator.is_and());
                let right = self.expression(&it.right);
                self.out.close_branch(false);
                // What `&&` gives early is false, and nothing is called on that.
                self.out.union(&[
                    if it.operator.is_and() {
                        TermId::NOTHING
                    } else {
                        left
                    },
                    right,
                ])
            }
            Expression::ConditionalExpression(it) => {
                self.expression(&it.test);
                self.out.decision();
                let mut arm = None;
                let arms =
                    [(&it.consequent, true), (&it.alternate, false)].map(|(value, holds)| {
                        arm = Some(self.out.open_branch(arm));
                        self.assume(&it.test, holds);
                        let value = self.expression(value);
                        self.out.close_branch(false);
                        value
                    });
                self.out.union(&arms)
            }
            Expression::SequenceExpression(it) => it
                .expressions
                .iter()
                .fold(TermId::UNKNOWN, |_, it| self.expression(it)),
            Expression::TSAsExpression(it) => self.cast(&it.expression, &it.type_annotation),
            Expression::TSTypeAssertion(it) => self.cast(&it.expression, &it.type_annotation),
            Expression::TSSatisfiesExpression(it) => {
                self.expected(&it.expression, &it.type_annotation).0
            }
            Expression::TSNonNullExpression(it) => self.expression(&it.expression),
            Expression::ParenthesizedExpression(it) => self.expression(&it.expression),
            Expression::TSInstantiationExpression(it) => {
                let of = self.expression(&it.expression);
                self.specialised(of, Some(&it.type_arguments))
            }
            Expression::JSXElement(it) => self.markup(it),
            Expression::JSXFragment(it) => self.children(&it.children),
            _ => expr
                .as_member_expression()
                .map_or(TermId::UNKNOWN, |it| self.member(it)),
        }
    }

    pub(super) fn member(&mut self, member: &'a MemberExpression<'a>) -> TermId {
        if member.is_specific_member_access("module", "exports") {
            return self.out.module("");
        }
        let of = self.expression(member.object());
        let of = self.unwrapped(member.object(), of);
        match member {
            MemberExpression::StaticMemberExpression(it) if it.property.name == "prototype" => {
                let path = self.out.first(&[of]);
                self.out.type_named(path, &[])
            }
            MemberExpression::StaticMemberExpression(it) => {
                self.out
                    .member(of, &it.property.name, Space::VALUE, it.property.span.start)
            }
            MemberExpression::PrivateFieldExpression(it) => self.out.member(
                of,
                &format!("#{}", it.field.name),
                Space::VALUE,
                it.field.span.start,
            ),
            MemberExpression::ComputedMemberExpression(it) => match &it.expression {
                Expression::StringLiteral(name) => {
                    self.out
                        .member(of, &name.value, Space::VALUE, name.span.start)
                }
                key => {
                    let key = self.expression(key);
                    self.out.term(Term::Index { of, key })
                }
            },
        }
    }

    pub(super) fn awaited(&mut self, value: TermId) -> TermId {
        let result = self.out.protocol(value, "__result", &[]);
        self.out.first(&[result, value])
    }

    fn array(&mut self, array: &'a ArrayExpression<'a>) -> TermId {
        let mut elements = Vec::new();
        for element in &array.elements {
            elements.push(match element {
                ArrayExpressionElement::Elision(_) => TermId::NOTHING,
                ArrayExpressionElement::SpreadElement(it) => {
                    let all = self.expression(&it.argument);
                    self.out.term(Term::Element(all))
                }
                ArrayExpressionElement::StringLiteral(_) if elements.len() > 1 => continue,
                plain => self.expression(plain.to_expression()),
            });
        }
        let element = if elements.is_empty() {
            TermId::UNKNOWN
        } else {
            self.out.union(&elements)
        };
        self.out.builtin("Array", &[element])
    }

    fn binary(&mut self, it: &'a BinaryExpression<'a>) -> TermId {
        self.expression(&it.left);
        let right = self.expression(&it.right);
        if it.operator.is_instance_of() {
            let class = self.out.type_named(right, &[]);
            self.proofs.insert(span(it), class);
        }
        match it.operator {
            BinaryOperator::Addition => self.out.builtin("String", &[]),
            operator if operator.is_arithmetic() || operator.is_bitwise() => {
                self.out.builtin("Number", &[])
            }
            _ => self.out.builtin("Boolean", &[]),
        }
    }

    /// A value that is checked against a type, and that type.
    fn expected(&mut self, value: &'a Expression<'a>, written: &TSType<'_>) -> (TermId, TermId) {
        let declared = self.type_of(written);
        let value = match value {
            Expression::ObjectExpression(it) => self.object(it, Some(declared), false),
            _ => self.expression(value),
        };
        self.out.expect(value, declared);
        (value, declared)
    }

    /// A cast to `any` hides a type from the checker, and leaves the value probably as it was.
    fn cast(&mut self, value: &'a Expression<'a>, written: &TSType<'_>) -> TermId {
        match self.expected(value, written) {
            (value, _) if written.is_const_type_reference() => value,
            (value, TermId::UNKNOWN) => self.out.term(Term::Likely(value)),
            (_, declared) => self.out.first(&[declared]),
        }
    }
}
