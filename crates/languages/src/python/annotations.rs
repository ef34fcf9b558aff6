//! Type annotations.

use callweave_facts::{Parameter, ParameterKind, Space, StrId, Term, TermId};
use ruff_python_ast::{Expr, ExprSubscript, Operator};

use super::{Extractor, last_name, start};

/// Subscripts of these are types wherever they stand, so that assigning one defines an alias.
const GENERIC_BUILTINS: &[&str] = &["list", "dict", "set", "frozenset", "tuple", "type"];

pub(super) fn looks_like_type(expr: &Expr) -> bool {
    let is_class_name =
        |name: &str| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    match expr {
        Expr::Subscript(it) => {
            let name = last_name(&it.value);
            !it.value.is_call_expr()
                && !it.slice.is_number_literal_expr()
                && (is_class_name(name) || GENERIC_BUILTINS.contains(&name))
        }
        Expr::BinOp(it) if it.op == Operator::BitOr => {
            looks_like_type(&it.right)
                || it.right.is_none_literal_expr()
                || (!it.right.is_call_expr() && is_class_name(last_name(&it.right)))
        }
        _ => false,
    }
}

pub(super) fn subscripts(subscript: &ExprSubscript) -> &[Expr] {
    match &*subscript.slice {
        Expr::Tuple(tuple) => &tuple.elts,
        single => std::slice::from_ref(single),
    }
}

impl Extractor<'_> {
    /// A value of the annotated type.
    pub(super) fn annotation(&mut self, expr: &Expr) -> TermId {
        self.nested(start(expr), |this| this.lower_annotation(expr))
    }

    fn lower_annotation(&mut self, expr: &Expr) -> TermId {
        match expr {
            Expr::NoneLiteral(_) => TermId::NOTHING,
            Expr::StringLiteral(literal) => {
                let parts = literal.as_single_part_string();
                let parsed = parts
                    .and_then(|it| ruff_python_parser::parse_string_annotation(self.text, it).ok());
                parsed.map_or(TermId::UNKNOWN, |it| self.annotation(it.expr()))
            }
            Expr::BinOp(union) if union.op == Operator::BitOr => {
                let sides = [self.annotation(&union.left), self.annotation(&union.right)];
                self.out.union(&sides)
            }
            Expr::Subscript(subscript) => self.generic(subscript),
            Expr::Name(_) | Expr::Attribute(_) => match (last_name(expr), self.classes.last()) {
                ("Any" | "object" | "Final" | "ClassVar" | "Callable", _) => TermId::UNKNOWN,
                ("NoReturn" | "Never", _) => TermId::NOTHING,
                ("Self", Some(class)) => self.out.term(Term::This(class.scope)),
                _ => {
                    let path = self.path(expr);
                    self.out.type_named(path, &[])
                }
            },
            _ => TermId::UNKNOWN,
        }
    }

    fn path(&mut self, expr: &Expr) -> TermId {
        self.nested(start(expr), |this| match expr {
            Expr::Name(name) => this.out.name(&name.id, Space::VALUE, start(name)),
            Expr::Attribute(attribute) => {
                let of = this.path(&attribute.value);
                this.out
                    .member(of, &attribute.attr, Space::VALUE, start(&attribute.attr))
            }
            _ => TermId::UNKNOWN,
        })
    }

    pub(super) fn annotations(&mut self, all: &[Expr]) -> Vec<TermId> {
        all.iter().map(|it| self.annotation(it)).collect()
    }

    fn generic(&mut self, subscript: &ExprSubscript) -> TermId {
        match (last_name(&subscript.value), subscripts(subscript)) {
            ("Optional" | "Union", all) => {
                let all = self.annotations(all);
                self.out.union(&all)
            }
            (
                "Annotated" | "ClassVar" | "Final" | "Required" | "NotRequired" | "ReadOnly"
                | "InitVar",
                [first, ..],
            ) => self.annotation(first),
            ("Literal", [Expr::StringLiteral(_), ..]) => self.out.builtin("str", &[]),
            ("Literal" | "TypeGuard" | "TypeIs", _) => self.out.builtin("int", &[]),
            ("Type" | "type", [class]) => {
                let instance = self.annotation(class);
                self.out.term(Term::ClassOf(instance))
            }
            ("Tuple" | "tuple", [element, Expr::EllipsisLiteral(_)]) => {
                let element = self.annotation(element);
                self.out.builtin("tuple", &[element])
            }
            ("Tuple" | "tuple", parts) => {
                let parts = self.annotations(parts);
                self.out.tuple(&parts)
            }
            ("Callable", [parameters, result]) => self.callable(parameters, result),
            (_, arguments) => {
                let (path, arguments) = (self.path(&subscript.value), self.annotations(arguments));
                self.out.type_named(path, &arguments)
            }
        }
    }

    fn callable(&mut self, parameters: &Expr, result: &Expr) -> TermId {
        let signature = self.out.signature();
        self.out[signature].parameters = match parameters {
            Expr::List(list) => {
                let declared = self.annotations(&list.elts).into_iter();
                declared
                    .map(|it| Parameter::new(StrId::EMPTY, Some(it)))
                    .collect()
            }
            _ => vec![Parameter {
                kind: ParameterKind::Rest,
                ..Parameter::new(StrId::EMPTY, None)
            }],
        };
        self.out[signature].returns = Some(self.annotation(result));
        self.out.term(Term::Function(signature))
    }
}
