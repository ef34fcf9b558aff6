//! Statements: assignments, and the flow of control that decides which of them a use sees.

use callweave_facts::{
    Bind, BindingFlags, DefinitionFlags, DefinitionId, DefinitionKind, ReferenceKind, ScopeId,
    Space, Span, Term, TermId, Timing,
};
use ruff_python_ast::{self as ast, BoolOp, ElifElseClause, Expr, Pattern, Stmt, UnaryOp};
use ruff_text_size::Ranged;

use super::annotations::looks_like_type;
use super::{Extractor, last_name, span, start};

/// What an assignment gives to its target.
#[derive(Clone, Copy)]
pub(super) struct Assigned {
    pub declared: Option<TermId>,
    pub value: Option<TermId>,
    /// The whole statement, and the end of what comes before its value.
    pub whole: Span,
    pub header_end: u32,
}

impl Assigned {
    pub fn value(value: TermId, target: &impl Ranged) -> Self {
        Self {
            declared: None,
            value: Some(value),
            whole: span(target),
            header_end: span(target).end,
        }
    }
}

fn exits(body: &[Stmt]) -> bool {
    matches!(body.last(), Some(Stmt::Return(_) | Stmt::Raise(_)))
}

fn leaves(body: &[Stmt]) -> bool {
    exits(body) || matches!(body.last(), Some(Stmt::Continue(_) | Stmt::Break(_)))
}

impl<'a> Extractor<'a> {
    pub(super) fn block(&mut self, body: &'a [Stmt]) {
        for statement in body {
            self.nested(start(statement), |this| {
                this.statement(statement);
                TermId::NOTHING
            });
        }
    }

    fn optional(&mut self, expr: &'a Option<Box<Expr>>) -> Option<TermId> {
        expr.as_ref().map(|it| self.expression(it))
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::Import(import) => self.import(import),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Assign(assign) => self.assignment(assign),
            Stmt::AnnAssign(assign) => self.declaration(assign),
            Stmt::AugAssign(assign) => {
                let target = self.expression(&assign.target);
                self.out.mark(target, ReferenceKind::Write);
                self.expression(&assign.value);
                if last_name(&assign.target) == "__all__" {
                    self.list_names(&assign.value, false);
                }
            }
            Stmt::TypeAlias(alias) => {
                if let Expr::Name(name) = &*alias.name {
                    self.alias(
                        name,
                        span(alias),
                        alias.type_params.as_deref(),
                        &alias.value,
                    );
                }
            }
            Stmt::Return(it) => {
                let value = self.optional(&it.value);
                self.functions
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.returns.extend(value));
            }
            Stmt::Expr(it) => _ = self.expression(&it.value),
            Stmt::Delete(it) => it.targets.iter().for_each(|it| _ = self.expression(it)),
            Stmt::Raise(it) => _ = (self.optional(&it.exc), self.optional(&it.cause)),
            Stmt::Assert(it) => {
                self.expression(&it.test);
                self.optional(&it.msg);
                self.assume(&it.test, true);
            }
            Stmt::If(it) => self.conditional(&it.test, &it.body, &it.elif_else_clauses),
            Stmt::While(it) => {
                self.out.open_loop();
                self.expression(&it.test);
                self.out.decision();
                self.out.open_branch(None);
                self.assume(&it.test, true);
                self.block(&it.body);
                self.out.close_branch(false);
                self.out.close_loop();
                self.maybe(&it.orelse);
            }
            Stmt::For(it) => {
                let iterable = self.expression(&it.iter);
                self.out.open_loop();
                self.loop_variable(&it.target, iterable, it.is_async);
                self.maybe(&it.body);
                self.out.close_loop();
                self.maybe(&it.orelse);
            }
            Stmt::With(it) => {
                for item in &it.items {
                    let manager = self.expression(&item.context_expr);
                    if let Some(target) = &item.optional_vars {
                        let value = self.out.protocol(
                            manager,
                            if it.is_async {
                                "__aenter__"
                            } else {
                                "__enter__"
                            },
                            &[],
                        );
                        self.assign(target, Assigned::value(value, &**target));
                    }
                }
                self.block(&it.body);
            }
            Stmt::Try(it) => self.attempt(it),
            Stmt::Match(it) => self.choice(it),
            Stmt::Global(it) => self
                .functions
                .last_mut()
                .into_iter()
                .for_each(|f| f.globals.extend(it.names.iter().map(|it| it.as_str()))),
            Stmt::Nonlocal(it) => self
                .functions
                .last_mut()
                .into_iter()
                .for_each(|f| f.nonlocals.extend(it.names.iter().map(|it| it.as_str()))),
            Stmt::Pass(_) | Stmt::Break(_) | Stmt::Continue(_) | Stmt::IpyEscapeCommand(_) => {}
        }
    }

    fn maybe(&mut self, body: &'a [Stmt]) {
        if !body.is_empty() {
            self.out.open_branch(None);
            self.block(body);
            self.out.close_branch(exits(body));
        }
    }

    pub(super) fn loop_variable(&mut self, target: &'a Expr, iterable: TermId, is_async: bool) {
        self.out.decision();
        let element = if is_async {
            let iterator = self.out.protocol(iterable, "__aiter__", &[]);
            self.out.protocol(iterator, "__anext__", &[])
        } else {
            self.out.term(Term::Element(iterable))
        };
        self.assign(target, Assigned::value(element, target));
    }

    fn conditional(&mut self, test: &'a Expr, body: &'a [Stmt], rest: &'a [ElifElseClause]) {
        self.expression(test);
        self.out.decision();
        let arm = self.out.open_branch(None);
        self.assume(test, true);
        let before = self.type_checking;
        self.type_checking |= last_name(test) == "TYPE_CHECKING";
        self.block(body);
        self.type_checking = before;
        self.out.close_branch(exits(body));
        // Once the first arm has left, what follows runs whenever anything does.
        let is_choice = !leaves(body);
        if is_choice && rest.is_empty() {
            return self.rejoin(test, body);
        }
        if is_choice {
            self.out.open_branch(Some(arm));
        }
        self.assume(test, false);
        match rest {
            [
                ElifElseClause {
                    test: Some(test),
                    body,
                    ..
                },
                rest @ ..,
            ] => {
                _ = self.nested(start(test), |this| {
                    this.conditional(test, body, rest);
                    TermId::NOTHING
                })
            }
            [last, ..] => self.block(&last.body),
            [] => {}
        }
        if is_choice {
            self.out.close_branch(
                rest.iter().all(|it| exits(&it.body))
                    && rest.last().is_some_and(|it| it.test.is_none()),
            );
        }
    }

    /// After `if not isinstance(x, T): x = T(x)`, `x` is a `T` either way.
    fn rejoin(&mut self, test: &'a Expr, body: &'a [Stmt]) {
        let Expr::UnaryOp(ast::ExprUnaryOp {
            op: UnaryOp::Not,
            operand,
            ..
        }) = test
        else {
            return;
        };
        let Some(Expr::Name(tested)) = operand
            .as_call_expr()
            .and_then(|it| it.arguments.args.first())
        else {
            return;
        };
        let assigns = |it: &Stmt| matches!(it.as_assign_stmt().map(|it| &it.targets[..]), Some([Expr::Name(name)]) if name.id == tested.id);
        if body.iter().any(assigns) {
            self.assume(operand, true);
        }
    }

    /// Narrows what a test, already walked, proves by being true or false.
    pub(super) fn assume(&mut self, test: &Expr, holds: bool) {
        match test {
            Expr::UnaryOp(it) if it.op == UnaryOp::Not => self.assume(&it.operand, !holds),
            Expr::BoolOp(it) if (it.op == BoolOp::And) == holds => {
                it.values.iter().for_each(|it| self.assume(it, holds))
            }
            Expr::Call(call) => {
                if let (Some(&class), Some(Expr::Name(name))) = (
                    self.tested.get(&span(call).end),
                    call.arguments.args.first(),
                ) {
                    self.out.narrow(&name.id, |value| {
                        if holds {
                            Term::Narrow { value, to: class }
                        } else {
                            Term::Exclude { value, not: class }
                        }
                    });
                }
            }
            _ => {}
        }
    }

    fn attempt(&mut self, it: &'a ast::StmtTry) {
        let mut arm = self.out.open_branch(None);
        self.block(&it.body);
        self.block(&it.orelse);
        self.out.close_branch(false);
        for (index, ast::ExceptHandler::ExceptHandler(handler)) in it.handlers.iter().enumerate() {
            self.out.decision();
            arm = self.out.open_branch(Some(arm).filter(|_| index > 0));
            let class = self.optional(&handler.type_);
            if let Some((name, class)) = handler.name.as_ref().zip(class) {
                let error = self.out.type_named(class, &[]);
                self.bind(name, Bind::variable(Timing::Assigned, None, Some(error)));
            }
            self.block(&handler.body);
            self.out.close_branch(exits(&handler.body));
        }
        self.block(&it.finalbody);
    }

    fn choice(&mut self, it: &'a ast::StmtMatch) {
        let subject = self.expression(&it.subject);
        let mut arm = None;
        for case in &it.cases {
            self.out.decision();
            arm = Some(self.out.open_branch(arm));
            let matched = self.pattern(&case.pattern, subject);
            if let (Expr::Name(name), true) = (&*it.subject, matched != subject) {
                self.out
                    .narrow(&name.id, |value| Term::Narrow { value, to: matched });
            }
            self.optional(&case.guard);
            self.block(&case.body);
            self.out.close_branch(exits(&case.body));
        }
    }

    /// Binds a pattern's names, and gives what the subject is known to be if it matches.
    fn pattern(&mut self, pattern: &'a Pattern, subject: TermId) -> TermId {
        match pattern {
            Pattern::MatchValue(it) => _ = self.expression(&it.value),
            Pattern::MatchSingleton(_) => {}
            Pattern::MatchSequence(it) => {
                for (index, part) in (0..u16::MAX).zip(&it.patterns) {
                    let value = self.out.term(Term::Part { of: subject, index });
                    self.pattern(part, value);
                }
            }
            Pattern::MatchMapping(it) => {
                it.patterns
                    .iter()
                    .for_each(|it| _ = self.pattern(it, TermId::UNKNOWN));
                self.capture(it.rest.as_ref(), TermId::UNKNOWN);
            }
            Pattern::MatchClass(it) => {
                let class = self.annotation(&it.cls);
                it.arguments
                    .patterns
                    .iter()
                    .for_each(|it| _ = self.pattern(it, TermId::UNKNOWN));
                for keyword in &it.arguments.keywords {
                    let field = self
                        .out
                        .member(class, &keyword.attr, Space::VALUE, start(keyword));
                    self.pattern(&keyword.pattern, field);
                }
                return class;
            }
            Pattern::MatchStar(it) => self.capture(it.name.as_ref(), TermId::UNKNOWN),
            Pattern::MatchAs(it) => {
                let matched = it
                    .pattern
                    .as_ref()
                    .map_or(subject, |it| self.pattern(it, subject));
                self.capture(it.name.as_ref(), matched);
                return matched;
            }
            Pattern::MatchOr(it) => {
                let all: Vec<TermId> = it
                    .patterns
                    .iter()
                    .map(|it| self.pattern(it, subject))
                    .collect();
                return self.out.union(&all);
            }
        }
        subject
    }

    fn capture(&mut self, name: Option<&ast::Identifier>, value: TermId) {
        if let Some(name) = name {
            self.bind(name, Bind::variable(Timing::Assigned, None, Some(value)));
        }
    }

    fn assignment(&mut self, assign: &'a ast::StmtAssign) {
        if let [Expr::Name(name)] = &assign.targets[..] {
            match (&*assign.value, last_name(&assign.value)) {
                (Expr::Call(call), "TypeVar" | "ParamSpec") => {
                    let keyword = |name| call.arguments.find_keyword(name).map(|it| &it.value);
                    self.expression(&assign.value);
                    return self.type_variable(
                        &name.id,
                        span(assign),
                        keyword("bound"),
                        keyword("default"),
                    );
                }
                (Expr::Call(call), "NewType") if call.arguments.args.len() == 2 => {
                    return self.alias(name, span(assign), None, &call.arguments.args[1]);
                }
                (value, _) if self.out.scope() == ScopeId::ROOT && looks_like_type(value) => {
                    return self.alias(name, span(assign), None, value);
                }
                (value, _) if name.id == "__all__" => self.list_names(value, true),
                _ => {}
            }
        }
        let header_end = assign.targets.last().map_or(0, |it| span(it).end);
        let assigned = Assigned {
            declared: None,
            value: None,
            whole: span(assign),
            header_end,
        };
        self.initialise(&assign.targets, Some(&assign.value), None, assigned);
    }

    fn declaration(&mut self, it: &'a ast::StmtAnnAssign) {
        if let (Expr::Name(name), Some(value), "TypeAlias") =
            (&*it.target, &it.value, last_name(&it.annotation))
        {
            return self.alias(name, span(it), None, value);
        }
        let assigned = Assigned {
            declared: None,
            value: None,
            whole: span(it),
            header_end: span(&*it.annotation).end,
        };
        self.initialise(
            std::slice::from_ref(&it.target),
            it.value.as_deref(),
            Some(&it.annotation),
            assigned,
        );
    }

    /// What a module's or a class's variable is initialised with belongs to that variable.
    fn initialise(
        &mut self,
        targets: &'a [Expr],
        value: Option<&'a Expr>,
        annotation: Option<&Expr>,
        mut assigned: Assigned,
    ) {
        let holder = match targets {
            [Expr::Name(name)]
                if self.functions.is_empty()
                    && !self
                        .variables
                        .contains_key(&(self.out.scope(), name.id.as_str())) =>
            {
                self.variable(self.out.scope(), &name.id, start(name), assigned)
            }
            _ => None,
        };
        holder
            .into_iter()
            .for_each(|id| self.out.enter_definition(id));
        assigned.declared = annotation.map(|it| self.annotation(it));
        assigned.value = value.map(|it| self.expression(it));
        holder.into_iter().for_each(|_| self.out.leave_definition());
        // `Any` says that the value's type is not to be relied on, and a bare `Final` says nothing.
        if assigned.declared == Some(TermId::UNKNOWN) {
            assigned.declared = None;
            if annotation.is_some_and(|it| last_name(it) != "Final") {
                assigned.value = Some(
                    assigned
                        .value
                        .map_or(TermId::UNKNOWN, |it| self.out.union(&[it, TermId::UNKNOWN])),
                );
            }
        }
        targets
            .iter()
            .for_each(|target| self.assign(target, assigned));
    }

    pub(super) fn assign(&mut self, target: &'a Expr, mut assigned: Assigned) {
        match target {
            Expr::Name(name) => {
                let is_global = self
                    .functions
                    .last()
                    .is_some_and(|it| it.globals.contains(&name.id.as_str()));
                let scope = if is_global {
                    ScopeId::ROOT
                } else {
                    self.out.scope()
                };
                let is_member = self.enclosing_class().is_some_and(|it| it.is_enum)
                    && !name.id.starts_with('_');
                if is_member {
                    assigned.value = Some(self.out.term(Term::This(scope)));
                }
                let definition = self.variable(scope, &name.id, start(name), assigned);
                self.bind(
                    &name.id,
                    Bind {
                        definition,
                        ..Bind::variable(Timing::Assigned, assigned.declared, assigned.value)
                    },
                );
                if is_global {
                    let written = self.out.name(&name.id, Space::VALUE, start(name));
                    self.out.mark(written, ReferenceKind::Write);
                }
            }
            Expr::Attribute(attribute) => {
                let written = self.expression(target);
                self.out.mark(written, ReferenceKind::Write);
                let receiver = self.functions.last().and_then(|it| it.receiver);
                if let Some((_, scope)) = receiver.filter(|it| {
                    attribute
                        .value
                        .as_name_expr()
                        .is_some_and(|name| name.id == it.0)
                }) {
                    let definition =
                        self.variable(scope, &attribute.attr, start(&attribute.attr), assigned);
                    let field = Bind::variable(Timing::Assigned, assigned.declared, assigned.value);
                    self.out.bind_in(
                        scope,
                        &attribute.attr,
                        Bind {
                            definition,
                            flags: BindingFlags::ATTACHED,
                            ..field
                        },
                    );
                }
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let of = assigned.value.unwrap_or(TermId::UNKNOWN);
                let plain = elts.iter().take_while(|it| !it.is_starred_expr()).count();
                for (index, part) in (0..u16::MAX).zip(elts) {
                    let value = self.out.term(if usize::from(index) < plain {
                        Term::Part { of, index }
                    } else {
                        Term::Element(of)
                    });
                    self.assign(
                        part,
                        Assigned {
                            value: Some(value),
                            ..assigned
                        },
                    );
                }
            }
            Expr::Starred(starred) => {
                let list = self.out.builtin("list", assigned.value.as_slice());
                self.assign(
                    &starred.value,
                    Assigned {
                        value: Some(list),
                        ..assigned
                    },
                );
            }
            _ => _ = self.expression(target),
        }
    }

    /// The definition of a module's variable or a class's field, made at its first assignment.
    fn variable(
        &mut self,
        scope: ScopeId,
        name: &'a str,
        at: u32,
        assigned: Assigned,
    ) -> Option<DefinitionId> {
        if !self.out[scope].kind.is_outward() {
            return None;
        }
        if let Some(&known) = self.variables.get(&(scope, name)) {
            return Some(known);
        }
        let class = self
            .classes
            .iter()
            .rfind(|it| it.scope == scope)
            .map(|it| it.definition);
        let kind = match class {
            Some(_) => DefinitionKind::Field,
            None if name.contains(char::is_lowercase) => DefinitionKind::Variable,
            None => DefinitionKind::Constant,
        };
        let id = self.define(name, kind, assigned.whole, at);
        let is_local = class.is_some_and(|it| self.out[it].flags.contains(DefinitionFlags::LOCAL));
        let definition = &mut self.out[id];
        (definition.parent, definition.scope) = (class, scope);
        definition.header.end = assigned.header_end;
        definition.flags.set(DefinitionFlags::LOCAL, is_local);
        self.variables.insert((scope, name), id);
        Some(id)
    }

    /// Binds a name in the scope that `global` and `nonlocal` choose.
    pub(super) fn bind(&mut self, name: &str, bind: Bind) {
        match self.functions.last() {
            Some(it) if it.globals.contains(&name) => self.out.bind_in(ScopeId::ROOT, name, bind),
            Some(it) if it.nonlocals.contains(&name) => {
                self.out.assign(name, bind.value.unwrap_or(TermId::UNKNOWN))
            }
            _ => self.out.bind(name, bind),
        };
    }
}
