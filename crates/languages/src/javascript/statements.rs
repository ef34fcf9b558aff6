//! Statements, and what their tests prove.

use callweave_facts::{ScopeKind, Term, TermId};
use oxc_ast::ast::*;

use super::{Extractor, span};

fn last<'n, 'a>(statement: &'n Statement<'a>) -> Option<&'n Statement<'a>> {
    match statement {
        Statement::BlockStatement(block) => block.body.last(),
        single => Some(single),
    }
}

fn exits(statement: &Statement<'_>) -> bool {
    matches!(
        last(statement),
        Some(Statement::ReturnStatement(_) | Statement::ThrowStatement(_))
    )
}

fn leaves(statement: &Statement<'_>) -> bool {
    exits(statement)
        || matches!(
            last(statement),
            Some(Statement::ContinueStatement(_) | Statement::BreakStatement(_))
        )
}

impl<'a> Extractor<'a> {
    pub(super) fn statements(&mut self, body: &'a [Statement<'a>]) {
        body.iter().for_each(|it| self.statement(it));
    }

    pub(super) fn statement(&mut self, statement: &'a Statement<'a>) {
        self.statement = span(statement);
        self.nested(self.statement.start, |this| {
            this.walk(statement);
            TermId::NOTHING
        });
    }

    pub(super) fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        self.out.open_scope(ScopeKind::Block);
        walk(self);
        self.out.close_scope();
    }

    fn looped(&mut self, walk: impl FnOnce(&mut Self)) {
        self.out.open_loop();
        walk(self);
        self.out.close_loop();
    }

    fn repeated(&mut self, test: Option<&'a Expression<'a>>, body: &'a Statement<'a>) {
        test.into_iter().for_each(|it| _ = self.expression(it));
        self.out.decision();
        self.out.open_branch(None);
        test.into_iter().for_each(|it| self.assume(it, true));
        self.statement(body);
        self.out.close_branch(false);
    }

    fn walk(&mut self, statement: &'a Statement<'a>) {
        match statement {
            Statement::ExpressionStatement(it) => _ = self.expression(&it.expression),
            Statement::BlockStatement(it) => self.scoped(|this| this.statements(&it.body)),
            Statement::ReturnStatement(it) => it.argument.iter().for_each(|it| self.returned(it)),
            Statement::ThrowStatement(it) => _ = self.expression(&it.argument),
            Statement::IfStatement(it) => self.conditional(it),
            Statement::WhileStatement(it) => {
                self.looped(|this| this.repeated(Some(&it.test), &it.body))
            }
            Statement::DoWhileStatement(it) => self.looped(|this| {
                this.repeated(None, &it.body);
                this.expression(&it.test);
            }),
            Statement::ForStatement(it) => self.scoped(|this| {
                match &it.init {
                    Some(ForStatementInit::VariableDeclaration(it)) => this.variables(it, None),
                    other => other
                        .iter()
                        .for_each(|it| _ = this.expression(it.to_expression())),
                }
                this.looped(|this| {
                    this.repeated(it.test.as_ref(), &it.body);
                    it.update.iter().for_each(|it| _ = this.expression(it));
                });
            }),
            Statement::ForInStatement(it) => {
                self.expression(&it.right);
                let key = self.out.builtin("String", &[]);
                self.looped(|this| this.each(&it.left, key, &it.body));
            }
            Statement::ForOfStatement(it) => {
                let all = self.expression(&it.right);
                let element = self.out.term(Term::Element(all));
                self.looped(|this| this.each(&it.left, element, &it.body));
            }
            Statement::SwitchStatement(it) => self.scoped(|this| {
                this.expression(&it.discriminant);
                for case in &it.cases {
                    case.test
                        .iter()
                        .for_each(|it| _ = (this.expression(it), this.out.decision()));
                    this.out.open_branch(None);
                    this.statements(&case.consequent);
                    this.out.close_branch(false);
                }
            }),
            Statement::TryStatement(it) => {
                self.out.open_branch(None);
                self.scoped(|this| this.statements(&it.block.body));
                self.out.close_branch(false);
                if let Some(handler) = &it.handler {
                    self.out.decision();
                    self.out.open_branch(None);
                    self.scoped(|this| {
                        handler.param.iter().for_each(|it| {
                            this.pattern(&it.pattern, None, Some(TermId::UNKNOWN), this.locals())
                        });
                        this.statements(&handler.body.body);
                    });
                    self.out
                        .close_branch(handler.body.body.last().is_some_and(exits));
                }
                it.finalizer
                    .iter()
                    .for_each(|it| self.scoped(|this| this.statements(&it.body)));
            }
            Statement::LabeledStatement(it) => self.statement(&it.body),
            Statement::WithStatement(it) => self.repeated(Some(&it.object), &it.body),
            _ => {
                statement
                    .as_declaration()
                    .into_iter()
                    .for_each(|it| self.declaration(it));
                statement
                    .as_module_declaration()
                    .into_iter()
                    .for_each(|it| self.module_declaration(it));
            }
        }
    }

    pub(super) fn declaration(&mut self, declaration: &'a Declaration<'a>) {
        match declaration {
            Declaration::VariableDeclaration(it) => self.variables(it, None),
            Declaration::FunctionDeclaration(it) => _ = self.function_declaration(it),
            Declaration::ClassDeclaration(it) => _ = self.class_declaration(it),
            Declaration::TSTypeAliasDeclaration(it) => self.type_alias(it),
            Declaration::TSInterfaceDeclaration(it) => _ = self.interface(it),
            Declaration::TSEnumDeclaration(it) => self.enumeration(it),
            Declaration::TSNamespaceDeclaration(it) => self.namespace(it),
            Declaration::TSImportEqualsDeclaration(it) => self.import_equals(it),
            Declaration::TSGlobalDeclaration(it) => self.statements(&it.body.body),
            Declaration::TSExternalModuleDeclaration(it) => {
                self.out.open_scope(ScopeKind::Namespace);
                it.body.iter().for_each(|it| self.statements(&it.body));
                self.out.close_scope();
            }
        }
    }

    fn each(&mut self, target: &'a ForStatementLeft<'a>, value: TermId, body: &'a Statement<'a>) {
        self.scoped(|this| {
            match target {
                ForStatementLeft::VariableDeclaration(it) => this.variables(it, Some(value)),
                assigned => this.write(assigned.to_assignment_target(), Some(value)),
            }
            this.repeated(None, body);
        });
    }

    fn conditional(&mut self, it: &'a IfStatement<'a>) {
        self.expression(&it.test);
        self.out.decision();
        let arm = self.out.open_branch(None);
        self.assume(&it.test, true);
        self.statement(&it.consequent);
        self.out.close_branch(exits(&it.consequent));
        // Once the first arm has left, what follows runs whenever anything does.
        if leaves(&it.consequent) {
            self.assume(&it.test, false);
            it.alternate.iter().for_each(|it| self.statement(it));
        } else if let Some(alternate) = &it.alternate {
            self.out.open_branch(Some(arm));
            self.assume(&it.test, false);
            self.statement(alternate);
            self.out.close_branch(exits(alternate));
        }
    }

    /// Narrows what a test, already walked, proves by being true or false.
    pub(super) fn assume(&mut self, test: &Expression<'_>, holds: bool) {
        let (subject, is_guard) = match test {
            Expression::UnaryExpression(it) if it.operator.is_not() => {
                return self.assume(&it.argument, !holds);
            }
            Expression::LogicalExpression(it) if it.operator.is_and() == holds => {
                // Only the nearest tests of a long chain are worth the walk.
                if !matches!(&it.left, Expression::LogicalExpression(left) if matches!(&left.left, Expression::LogicalExpression(_)))
                {
                    self.assume(&it.left, holds);
                }
                return self.assume(&it.right, holds);
            }
            Expression::BinaryExpression(it) => (Some(&it.left), false),
            Expression::CallExpression(it) => {
                (it.arguments.first().and_then(Argument::as_expression), true)
            }
            _ => return,
        };
        let (Some(Expression::Identifier(subject)), Some(&proven)) =
            (subject, self.proofs.get(&span(test)))
        else {
            return;
        };
        if !holds {
            return self
                .out
                .narrow(&subject.name, |value| Term::Exclude { value, not: proven });
        }
        // A function that turns out to be no type guard leaves its argument as it was.
        let to = if is_guard {
            let unchanged = self
                .out
                .silent_name(&subject.name, callweave_facts::Space::VALUE);
            self.out.first(&[proven, unchanged])
        } else {
            proven
        };
        self.out
            .narrow(&subject.name, |value| Term::Narrow { value, to });
    }
}
