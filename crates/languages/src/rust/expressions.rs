//! Expressions and blocks.

use callweave_facts::{ReferenceKind, ScopeKind, Space, Span, Term, TermId};
use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{
    self, ArithOp, BinaryOp, Expr, HasArgList, HasGenericArgs, HasLoopBody, LiteralKind, RangeItem,
    UnaryOp,
};
use smallvec::SmallVec;

use super::paths::last_name;
use super::{Extractor, plain};

/// Variants that leave the main type argument of their enum open.
const EMPTY_VARIANTS: [&str; 3] = ["None", "Err", "Pending"];

impl Extractor<'_> {
    pub(super) fn expression(&mut self, written: Option<Expr>) -> TermId {
        written.map_or(TermId::UNKNOWN, |it| {
            self.nested(&it, |this| this.lower(&it))
        })
    }

    fn lower(&mut self, written: &Expr) -> TermId {
        match written {
            Expr::PathExpr(it) => self.value_path(it.path()),
            Expr::MethodCallExpr(it) => self.method_call(it, None),
            Expr::CallExpr(it) => {
                let callee = self.expression(it.expr());
                let arguments = self.arguments(it.arg_list());
                self.out.call(callee, &arguments, self.start(it))
            }
            Expr::FieldExpr(it) => self.field(it),
            Expr::Literal(it) => self.literal(it),
            Expr::RefExpr(it) => self.expression(it.expr()),
            Expr::ParenExpr(it) => self.expression(it.expr()),
            Expr::BlockExpr(it) => self.block(it),
            Expr::ClosureExpr(it) => self.closure(it),
            Expr::MacroExpr(it) => it
                .macro_call()
                .map_or(TermId::UNKNOWN, |it| self.expression_macro(&it)),
            Expr::RecordExpr(it) => self.record(it),
            Expr::BinExpr(it) => self.binary(it),
            Expr::PrefixExpr(it) => self.prefixed(it),
            Expr::IfExpr(it) => self.conditional(it),
            Expr::MatchExpr(it) => self.choice(it),
            Expr::LetExpr(it) => {
                let value = self.expression(it.expr());
                self.pattern(it.pat(), value);
                self.out.builtin("bool", &[])
            }
            Expr::TryExpr(it) => {
                let value = self.expression(it.expr());
                self.out.protocol(value, "__try", &[])
            }
            Expr::AwaitExpr(it) => {
                let future = self.expression(it.expr());
                self.awaited(future)
            }
            Expr::CastExpr(it) => {
                self.expression(it.expr());
                self.type_of(it.ty())
            }
            Expr::IndexExpr(it) => {
                let (of, key) = (self.expression(it.base()), self.expression(it.index()));
                match it.index() {
                    Some(Expr::RangeExpr(_)) => self.dereferenced(of),
                    _ => self.out.term(Term::Index { of, key }),
                }
            }
            Expr::TupleExpr(it) => {
                let parts = self.expressions(it.fields());
                self.out.tuple(&parts)
            }
            Expr::ArrayExpr(it) => {
                let first = self.expressions(it.exprs()).first().copied();
                self.out
                    .builtin("slice", &[first.unwrap_or(TermId::UNKNOWN)])
            }
            Expr::RangeExpr(it) => {
                let ends = [self.expression(it.start()), self.expression(it.end())];
                let element = self.out.first(&ends);
                self.out.builtin("Range", &[element])
            }
            Expr::ForExpr(it) => {
                let source = self.expression(it.iterable());
                self.repetition(it.loop_body(), |this| {
                    let element = this.out.term(Term::Element(source));
                    this.pattern(it.pat(), element);
                })
            }
            Expr::WhileExpr(it) => {
                self.repetition(it.loop_body(), |this| _ = this.expression(it.condition()))
            }
            Expr::LoopExpr(it) => self.repetition(it.loop_body(), |_| {}),
            Expr::BreakExpr(it) => {
                let value = it.expr().map(|it| self.expression(Some(it)));
                self.breaks
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.extend(value));
                TermId::NOTHING
            }
            Expr::ReturnExpr(_)
            | Expr::ContinueExpr(_)
            | Expr::BecomeExpr(_)
            | Expr::YieldExpr(_) => {
                self.expressions(written.syntax().children().filter_map(Expr::cast));
                TermId::NOTHING
            }
            _ => TermId::UNKNOWN,
        }
    }

    pub(super) fn expressions(&mut self, all: impl Iterator<Item = Expr>) -> SmallVec<[TermId; 4]> {
        all.map(|it| self.expression(Some(it))).collect()
    }

    fn arguments(&mut self, list: Option<ast::ArgList>) -> SmallVec<[TermId; 4]> {
        self.expressions(list.iter().flat_map(ast::ArgList::args))
    }

    pub(super) fn awaited(&mut self, future: TermId) -> TermId {
        let output = self.out.silent_member(future, "Output", Space::TYPE);
        self.out.type_named(output, &[])
    }

    /// `expected` is the type of the variable that takes the result.
    pub(super) fn method_call(
        &mut self,
        call: &ast::MethodCallExpr,
        expected: Option<TermId>,
    ) -> TermId {
        let receiver = self.expression(call.receiver());
        let Some(written) = call.name_ref() else {
            return TermId::UNKNOWN;
        };
        let (name, at) = (plain(written.text()), self.start(&written));
        let method = self.out.member(receiver, name, Space::VALUE, at);
        let callee = self.specialised(method, call.generic_arg_list());
        let arguments = self.arguments(call.arg_list());
        let result = self.out.call(callee, &arguments, at);
        if name != "collect" {
            return result;
        }
        let collection = match self.out[callee] {
            Term::Specialise { arguments, .. } => {
                self.out.facts().terms_in(arguments).first().copied()
            }
            _ => expected,
        };
        // The hole in `Vec<_>` is the iterator's item.
        if let Some(Term::Type { path, arguments }) = collection.map(|it| self.out[it])
            && self.out.facts().terms_in(arguments) == [TermId::UNKNOWN]
        {
            let element = self.out.term(Term::Element(receiver));
            return self.out.type_named(path, &[element]);
        }
        result
    }

    fn field(&mut self, access: &ast::FieldExpr) -> TermId {
        let of = self.expression(access.expr());
        let Some(name) = access.name_ref() else {
            return TermId::UNKNOWN;
        };
        match name.text().parse() {
            Ok(index) => self.out.term(Term::Part { of, index }),
            Err(_) => self
                .out
                .member(of, plain(name.text()), Space::FIELD, self.start(&name)),
        }
    }

    fn literal(&mut self, literal: &ast::Literal) -> TermId {
        let name = match literal.kind() {
            LiteralKind::String(it) => {
                let inside = ast::IsString::text_range_between_quotes(&it);
                return self.out.term(Term::Text(
                    inside.map_or(Span::default(), |it| self.locate(it)),
                ));
            }
            LiteralKind::IntNumber(it) => {
                return self.out.builtin(it.suffix().unwrap_or("i32"), &[]);
            }
            LiteralKind::ByteString(_) | LiteralKind::CString(_) => {
                let byte = self.out.builtin("u8", &[]);
                return self.out.builtin("slice", &[byte]);
            }
            LiteralKind::FloatNumber(_) => "f64",
            LiteralKind::Char(_) => "char",
            LiteralKind::Byte(_) => "u8",
            LiteralKind::Bool(_) => "bool",
        };
        self.out.builtin(name, &[])
    }

    fn record(&mut self, record: &ast::RecordExpr) -> TermId {
        let built = self.type_path(record.path());
        let Some(list) = record.record_expr_field_list() else {
            return built;
        };
        for field in list.fields() {
            let value = self.expression(field.expr());
            if let Some(name) = field.field_name() {
                let member =
                    self.out
                        .member(built, plain(name.text()), Space::FIELD, self.start(&name));
                self.out.mark(member, ReferenceKind::Write);
                self.expect(value, member);
            }
        }
        let rest = self.expression(list.spread());
        self.expect(rest, built);
        built
    }

    fn binary(&mut self, binary: &ast::BinExpr) -> TermId {
        let (left, right) = (self.expression(binary.lhs()), self.expression(binary.rhs()));
        match binary.op_kind() {
            Some(BinaryOp::ArithOp(operator)) => {
                let method = match operator {
                    ArithOp::Add => "add",
                    ArithOp::Sub => "sub",
                    ArithOp::Mul => "mul",
                    ArithOp::Div => "div",
                    ArithOp::Rem => "rem",
                    ArithOp::Shl => "shl",
                    ArithOp::Shr => "shr",
                    ArithOp::BitAnd => "bitand",
                    ArithOp::BitOr => "bitor",
                    ArithOp::BitXor => "bitxor",
                };
                self.operated(left, method, &[right])
            }
            Some(BinaryOp::Assignment { .. }) => {
                self.out.mark(left, ReferenceKind::Write);
                if let Term::Free { name, .. } = self.out[left]
                    && let Some(name) = self.untyped.take(&self.out[name])
                {
                    self.out.assign(&name, right);
                }
                TermId::NOTHING
            }
            operator => {
                if let Some(BinaryOp::LogicOp(_)) = operator {
                    self.out.decision();
                }
                self.out.builtin("bool", &[])
            }
        }
    }

    /// `*name` follows a reference, which is already erased, unless `name` is declared as no reference.
    fn prefixed(&mut self, prefixed: &ast::PrefixExpr) -> TermId {
        let value = self.expression(prefixed.expr());
        match (prefixed.op_kind(), prefixed.expr()) {
            (Some(UnaryOp::Neg), _) => self.operated(value, "neg", &[]),
            (Some(UnaryOp::Not), _) => self.operated(value, "not", &[]),
            (_, Some(Expr::PathExpr(name))) if !self.owned.contains(&name.to_string()) => value,
            _ => self.dereferenced(value),
        }
    }

    /// An operator gives what its method does, and on a library's types mostly the same type.
    fn operated(&mut self, value: TermId, method: &str, arguments: &[TermId]) -> TermId {
        let result = self.out.protocol(value, method, arguments);
        self.out.first(&[result, value])
    }

    /// Gives a value the type that its place asks for, where the value alone does not tell.
    pub(super) fn expect(&mut self, value: TermId, expected: TermId) {
        self.out.expect(value, expected);
        if let Term::Call { callee, .. } = self.out[value]
            && let Term::Member { of, name, space } = self.out[callee]
            && matches!(self.out[of], Term::Free { name, .. } if matches!(&self.out[name], "Default" | "From" | "FromIterator"))
        {
            let class = self.out.term(Term::ClassOf(expected));
            let of = self.out.first(&[class, of]);
            self.out[callee] = Term::Member { of, name, space };
        }
    }

    fn dereferenced(&mut self, value: TermId) -> TermId {
        self.operated(value, "deref", &[])
    }

    fn block(&mut self, block: &ast::BlockExpr) -> TermId {
        self.out.open_scope(ScopeKind::Block);
        let value = self.statements(block);
        self.out.close_scope();
        match block.async_token() {
            Some(_) => self.future(value),
            None => value,
        }
    }

    pub(super) fn statements(&mut self, block: &ast::BlockExpr) -> TermId {
        for statement in block.statements() {
            match statement {
                ast::Stmt::ExprStmt(it) => _ = self.expression(it.expr()),
                ast::Stmt::LetStmt(it) => self.declaration(&it),
                ast::Stmt::Item(it) => self.item(&it),
            }
        }
        block
            .tail_expr()
            .map_or(TermId::NOTHING, |it| self.expression(Some(it)))
    }

    fn repetition(&mut self, body: Option<ast::BlockExpr>, head: impl FnOnce(&mut Self)) -> TermId {
        self.out.decision();
        self.out.open_scope(ScopeKind::Block);
        head(self);
        self.breaks.push(Vec::new());
        self.expression(body.map(Into::into));
        self.out.close_scope();
        let values = self.breaks.pop().unwrap_or_default();
        self.one_type(values.into_iter().map(|it| (it, false)).collect())
    }

    fn conditional(&mut self, conditional: &ast::IfExpr) -> TermId {
        self.out.decision();
        self.out.open_scope(ScopeKind::Block);
        self.expression(conditional.condition());
        let then = self.arm(conditional.then_branch().map(Into::into));
        self.out.close_scope();
        match conditional.else_branch() {
            Some(otherwise) => {
                let otherwise = self.arm(Expr::cast(otherwise.syntax().clone()));
                self.one_type(vec![then, otherwise])
            }
            None => TermId::NOTHING,
        }
    }

    fn choice(&mut self, choice: &ast::MatchExpr) -> TermId {
        let subject = self.expression(choice.expr());
        let mut arms = Vec::new();
        for arm in choice
            .match_arm_list()
            .iter()
            .flat_map(ast::MatchArmList::arms)
        {
            if !arms.is_empty() {
                self.out.decision();
            }
            self.out.open_scope(ScopeKind::Block);
            self.pattern(arm.pat(), subject);
            self.expression(arm.guard().and_then(|it| it.condition()));
            arms.push(self.arm(arm.expr()));
            self.out.close_scope();
        }
        self.one_type(arms)
    }

    /// An arm's value, and whether it says little of its type.
    fn arm(&mut self, written: Option<Expr>) -> (TermId, bool) {
        let is_empty = written.clone().is_some_and(is_empty_variant);
        (self.expression(written), is_empty)
    }

    /// All arms have one type, so the first that is known serves.
    fn one_type(&mut self, mut arms: Vec<(TermId, bool)>) -> TermId {
        arms.sort_by_key(|it| it.1);
        let values: Vec<TermId> = arms
            .iter()
            .map(|it| it.0)
            .filter(|&it| it != TermId::NOTHING)
            .collect();
        match values[..] {
            [] => TermId::NOTHING,
            [only] => only,
            _ => self.out.first(&values),
        }
    }
}

fn is_empty_variant(written: Expr) -> bool {
    let inner = std::iter::successors(Some(written), |it| match it {
        Expr::BlockExpr(it) => it.tail_expr(),
        Expr::CallExpr(it) => it.expr(),
        _ => None,
    });
    matches!(inner.last(), Some(Expr::PathExpr(it))
        if it.path().is_some_and(|it| EMPTY_VARIANTS.contains(&last_name(&it).as_str())))
}
