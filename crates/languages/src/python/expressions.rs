//! Expressions.

use callweave_facts::{Bind, DefinitionKind, ScopeKind, Space, Term, TermId, Timing};
use ruff_python_ast::{
    self as ast, BoolOp, Comprehension, Expr, InterpolatedStringElements, Number, Operator, UnaryOp,
};

use super::{Extractor, Function, last_name, span, start};

impl<'a> Extractor<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> TermId {
        self.nested(start(expr), |this| this.lower(expr))
    }

    fn any_of(&mut self, all: impl IntoIterator<Item = &'a Expr>) -> TermId {
        let terms: Vec<TermId> = all.into_iter().map(|it| self.expression(it)).collect();
        if terms.is_empty() {
            TermId::UNKNOWN
        } else {
            self.out.union(&terms)
        }
    }

    fn lower(&mut self, expr: &'a Expr) -> TermId {
        match expr {
            Expr::Name(name) if name.id.is_empty() => TermId::UNKNOWN,
            Expr::Name(name) => self.out.name(&name.id, Space::VALUE, start(name)),
            Expr::Attribute(it) => {
                let of = self.expression(&it.value);
                let of = self.with_query_methods(&it.value, of);
                let member = self.out.member(of, &it.attr, Space::VALUE, start(&it.attr));
                if it.attr.as_str() == "__class__" {
                    self.out.term(Term::ClassOf(of))
                } else {
                    member
                }
            }
            Expr::Call(call) => self.call(call),
            Expr::Subscript(it) => {
                let (of, key) = (self.expression(&it.value), self.expression(&it.slice));
                if it.slice.is_slice_expr() {
                    self.out.first(&[of])
                } else {
                    self.out.term(Term::Index { of, key })
                }
            }
            Expr::Slice(it) => {
                self.any_of(
                    [&it.lower, &it.upper, &it.step]
                        .into_iter()
                        .flatten()
                        .map(|it| &**it),
                );
                TermId::UNKNOWN
            }
            Expr::StringLiteral(it) => self.out.term(Term::Text(span(it))),
            Expr::BytesLiteral(_) => self.out.builtin("bytes", &[]),
            Expr::NumberLiteral(it) => {
                let small = if let Number::Int(value) = &it.value {
                    value.as_u16().map(u32::from)
                } else {
                    None
                };
                self.out.term(Term::Integer(small.unwrap_or(u32::MAX)))
            }
            Expr::BooleanLiteral(_) => self.out.term(Term::Integer(0)),
            Expr::NoneLiteral(_) => TermId::NOTHING,
            Expr::EllipsisLiteral(_) | Expr::IpyEscapeCommand(_) => TermId::UNKNOWN,
            Expr::FString(it) => {
                it.value
                    .f_strings()
                    .for_each(|it| self.interpolated(&it.elements));
                self.out.builtin("str", &[])
            }
            Expr::TString(it) => {
                it.value
                    .iter()
                    .for_each(|it| self.interpolated(&it.elements));
                TermId::UNKNOWN
            }
            Expr::List(it) => self.collection("list", &it.elts),
            Expr::Set(it) => self.collection("set", &it.elts),
            Expr::Tuple(it) if it.elts.len() > 8 || it.elts.iter().any(Expr::is_starred_expr) => {
                self.collection("tuple", &it.elts)
            }
            Expr::Tuple(it) if it.elts.is_empty() => self.out.builtin("tuple", &[]),
            Expr::Tuple(it) => {
                let parts: Vec<TermId> = it.elts.iter().map(|it| self.expression(it)).collect();
                self.out.tuple(&parts)
            }
            Expr::Dict(it) => {
                let keys = self.any_of(it.items.iter().filter_map(|it| it.key.as_ref()));
                let mut values = self.any_of(it.items.iter().map(|it| &it.value));
                if it.items.iter().any(|it| it.key.is_none()) {
                    values = TermId::UNKNOWN;
                }
                let values = self.unless_mixed(values);
                self.out.builtin("dict", &[keys, values])
            }
            Expr::ListComp(it) => self.comprehension("list", &it.generators, &[&it.elt]),
            Expr::SetComp(it) => self.comprehension("set", &it.generators, &[&it.elt]),
            Expr::Generator(it) => self.comprehension("Generator", &it.generators, &[&it.elt]),
            Expr::DictComp(it) => {
                let parts: Vec<&Expr> = it.key.as_deref().into_iter().chain([&*it.value]).collect();
                self.comprehension("dict", &it.generators, &parts)
            }
            Expr::Starred(it) => {
                let all = self.expression(&it.value);
                self.out.term(Term::Element(all))
            }
            Expr::Lambda(lambda) => self.lambda(lambda),
            Expr::BoolOp(it) => self.boolean(it),
            Expr::If(it) => {
                self.expression(&it.test);
                self.out.decision();
                let mut arm = None;
                let arms = [(&it.body, true), (&it.orelse, false)].map(|(value, holds)| {
                    arm = Some(self.out.open_branch(arm));
                    self.assume(&it.test, holds);
                    let value = self.expression(value);
                    self.out.close_branch(false);
                    value
                });
                self.out.union(&arms)
            }
            Expr::Named(it) => {
                let value = self.expression(&it.value);
                if let Expr::Name(name) = &*it.target {
                    let mut scope = self.out.scope();
                    while let (ScopeKind::Block, Some(outer)) =
                        (self.out[scope].kind, self.out[scope].parent)
                    {
                        scope = outer;
                    }
                    self.out.bind_in(
                        scope,
                        &name.id,
                        Bind::variable(Timing::Assigned, None, Some(value)),
                    );
                }
                value
            }
            Expr::BinOp(it) => {
                let (left, right) = (self.expression(&it.left), self.expression(&it.right));
                match (self.out[left], it.op) {
                    (Term::Text(_), Operator::Mod | Operator::Add) => self.out.builtin("str", &[]),
                    _ => self.out.protocol(left, it.op.dunder(), &[right]),
                }
            }
            Expr::UnaryOp(it) => {
                let operand = self.expression(&it.operand);
                match it.op {
                    UnaryOp::Not => self.out.term(Term::Integer(0)),
                    UnaryOp::Invert => self.out.protocol(operand, "__invert__", &[]),
                    UnaryOp::USub | UnaryOp::UAdd => self.out.protocol(operand, "__neg__", &[]),
                }
            }
            Expr::Compare(it) => {
                self.expression(&it.left);
                it.comparators.iter().for_each(|it| _ = self.expression(it));
                TermId::UNKNOWN
            }
            // A coroutine stands for its result, so only a declared awaitable has anything to unwrap.
            Expr::Await(it) => {
                let awaited = self.expression(&it.value);
                let result = self.out.protocol(awaited, "__result__", &[]);
                self.out.first(&[result, awaited])
            }
            Expr::Yield(it) => {
                let value = it
                    .value
                    .as_ref()
                    .map_or(TermId::NOTHING, |it| self.expression(it));
                self.yields(value)
            }
            Expr::YieldFrom(it) => {
                let all = self.expression(&it.value);
                let value = self.out.term(Term::Element(all));
                self.yields(value)
            }
        }
    }

    fn yields(&mut self, value: TermId) -> TermId {
        self.functions
            .last_mut()
            .into_iter()
            .for_each(|it| it.yields.push(value));
        TermId::UNKNOWN
    }

    fn interpolated(&mut self, elements: &'a InterpolatedStringElements) {
        for element in elements.interpolations() {
            self.expression(&element.expression);
            if let Some(format) = &element.format_spec {
                self.interpolated(&format.elements);
            }
        }
    }

    fn collection(&mut self, name: &str, elements: &'a [Expr]) -> TermId {
        let element = self.any_of(elements);
        self.out.builtin(name, &[element])
    }

    /// A dictionary with values of several kinds is a record: each key has its own.
    fn unless_mixed(&mut self, values: TermId) -> TermId {
        match self.out[values] {
            Term::Union(_) => self.out.union(&[values, TermId::UNKNOWN]),
            Term::Nothing => TermId::UNKNOWN,
            _ => values,
        }
    }

    fn boolean(&mut self, it: &'a ast::ExprBoolOp) -> TermId {
        let mut values = Vec::new();
        for (index, value) in it.values.iter().enumerate() {
            if index > 0 {
                self.out.decision();
                self.out.open_branch(None);
                self.assume(&it.values[index - 1], it.op == BoolOp::And);
            }
            values.push(self.expression(value));
        }
        (1..values.len()).for_each(|_| self.out.close_branch(false));
        // What `and` gives early is false, and nothing is called on that.
        let first = if it.op == BoolOp::And {
            values.len().saturating_sub(1)
        } else {
            0
        };
        self.out.union(&values[first..])
    }

    fn comprehension(
        &mut self,
        name: &str,
        generators: &'a [Comprehension],
        parts: &[&'a Expr],
    ) -> TermId {
        let Some(first) = generators.first() else {
            return TermId::UNKNOWN;
        };
        let mut iterable = Some(self.expression(&first.iter));
        self.out.open_scope(ScopeKind::Block);
        self.out.open_branch(None);
        for generator in generators {
            let iterable = iterable
                .take()
                .unwrap_or_else(|| self.expression(&generator.iter));
            self.loop_variable(&generator.target, iterable, generator.is_async);
            for test in &generator.ifs {
                self.expression(test);
                self.out.decision();
                self.assume(test, true);
            }
        }
        let parts: Vec<TermId> = parts.iter().map(|it| self.expression(it)).collect();
        self.out.close_branch(false);
        self.out.close_scope();
        self.out.builtin(name, &parts)
    }

    fn lambda(&mut self, lambda: &'a ast::ExprLambda) -> TermId {
        let signature = self.out.signature();
        if let Some(parameters) = &lambda.parameters {
            self.declare_parameters(signature, parameters, false, false);
        }
        self.out.open_scope(ScopeKind::Function);
        let receiver = self.functions.last().and_then(|it| it.receiver);
        self.functions.push(Function {
            receiver,
            ..Function::default()
        });
        self.bind_parameters(signature);
        self.out[signature].returns = Some(self.expression(&lambda.body));
        self.functions.pop();
        self.out.close_scope();
        self.out.term(Term::Function(signature))
    }

    fn call(&mut self, call: &'a ast::ExprCall) -> TermId {
        let callee = self.expression(&call.func);
        let name = if call.func.is_call_expr() {
            ""
        } else {
            last_name(&call.func)
        };
        let is_cast = name == "cast"
            && call.arguments.args.len() == 2
            && !call.arguments.args[0].is_call_expr();
        let mut arguments = Vec::new();
        for (index, argument) in call.arguments.args.iter().enumerate() {
            arguments.push(match argument {
                Expr::Starred(it) => {
                    let all = self.expression(&it.value);
                    self.out.term(Term::Spread(all))
                }
                _ if is_cast && index == 0 => self.annotation(argument),
                _ => self.expression(argument),
            });
        }
        for keyword in &call.arguments.keywords {
            let value = self.expression(&keyword.value);
            arguments.push(match &keyword.arg {
                Some(name) => self.out.keyword(name, value),
                None => self.out.term(Term::Spread(value)),
            });
        }
        let result = self.out.call(callee, &arguments, start(&call.arguments));
        let is_bare = call.func.is_name_expr();
        match (name, &arguments[..]) {
            ("cast", &[declared, _]) if is_cast => self.out.first(&[declared, result]),
            ("super", _) if is_bare => {
                let own = self
                    .functions
                    .last()
                    .and_then(|it| it.receiver)
                    .map(|it| it.1);
                // `super(Base, self)` starts after the class that it names, which need not be this one.
                let class = match call.arguments.args.first().map(last_name) {
                    None | Some("" | "__class__") => own,
                    Some(named) => {
                        let facts = self.out.facts();
                        let mut classes = facts.definitions.iter().rev();
                        classes
                            .find(|it| it.kind == DefinitionKind::Class && facts[it.name] == *named)
                            .and_then(|it| it.members)
                    }
                };
                class.map_or(TermId::UNKNOWN, |scope| self.out.term(Term::Super(scope)))
            }
            ("type", &[value]) if is_bare => self.out.term(Term::ClassOf(value)),
            ("isinstance", &[_, class]) if is_bare => {
                let instance = self.out.type_named(class, &[]);
                self.tested.insert(span(call).end, instance);
                result
            }
            _ => self.row_of(&call.func).unwrap_or(result),
        }
    }
}
