//! Expressions, and the statements and declarations that stand among them.

use callweave_facts::{ReferenceKind, Space, Term, TermId};

use super::interop::{ACCESSOR, setter_name};
use super::types::{is_type, type_in};
use super::{Extractor, is_capitalised, spelling};
use crate::jvm::ARRAY;
use crate::syntax::Node;

/// No package's name has more words.
const MOST_PACKAGE_WORDS: usize = 12;

/// The method that an operator calls.
fn operator_method(operator: &str) -> &'static str {
    match operator.trim_end_matches('=') {
        "+" => "plus",
        "-" => "minus",
        "*" => "times",
        "/" => "div",
        "%" => "rem",
        ".." => "rangeTo",
        "..<" => "rangeUntil",
        _ => "compareTo",
    }
}

/// Where a variable or a property of this name may be. A capital may also start an object's or a class's.
fn value_spaces(name: &str) -> Space {
    let spaces = Space::FIELD | ACCESSOR;
    if is_capitalised(name) {
        spaces | Space::TYPE
    } else {
        spaces
    }
}

impl<'t> Extractor<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> TermId {
        self.nested(node, |this| this.lower(node))
    }

    fn operands(&mut self, node: Node<'t>) -> [TermId; 2] {
        let all: Vec<TermId> = node.children().map(|it| self.expression(it)).collect();
        [all.first(), all.last()].map(|it| it.copied().unwrap_or(TermId::UNKNOWN))
    }

    fn lower(&mut self, node: Node<'t>) -> TermId {
        match node.kind() {
            "interpolated_identifier" if node.text() == "this" => self.this(None),
            "simple_identifier" | "interpolated_identifier" => {
                let value = self.variable(node);
                self.narrowed(node, value)
            }
            "this_expression" => {
                let value = self.this(node.part("type_identifier").map(spelling));
                self.narrowed(node, value)
            }
            "super_expression" => self.parent(node),
            "navigation_expression" => self.navigation(node),
            "call_expression" => self.call(node),
            "infix_expression" => self.infix_call(node),
            "callable_reference" => {
                let of = node.part("type_identifier").map(|it| self.variable(it));
                self.reference(of, node)
            }
            "lambda_literal" => self.lambda(node, ""),
            "anonymous_function" => self.anonymous_function(node),
            "object_literal" => self.anonymous_class(node, None),
            "if_expression" => self.conditional(node),
            "when_expression" => self.when(node),
            "try_expression" => self.attempt(node),
            "jump_expression" => self.jump(node),
            "string_literal" => {
                let inserted = node
                    .children()
                    .filter(|it| it.kind().starts_with("interpolated"));
                inserted.for_each(|it| _ = self.expression(it));
                self.out.term(Term::Text(node.span()))
            }
            "null_literal" => TermId::NOTHING,
            "integer_literal" | "hex_literal" | "bin_literal" => self.out.term(Term::Integer(0)),
            "boolean_literal" => self.out.builtin("Boolean", &[]),
            "character_literal" => self.out.builtin("Character", &[]),
            "long_literal" => self.out.builtin("Long", &[]),
            "real_literal" if node.text().ends_with(['f', 'F']) => self.out.builtin("Float", &[]),
            "real_literal" => self.out.builtin("Double", &[]),
            "unsigned_literal" => TermId::UNKNOWN,
            "collection_literal" => {
                let element = self.statements(node);
                self.out.builtin(ARRAY, &[element])
            }
            "spread_expression" => {
                let all = self.statements(node);
                self.out.term(Term::Spread(all))
            }
            kind if kind.ends_with("_expression") => self.operation(node),
            _ => self.statement(node),
        }
    }

    fn operation(&mut self, node: Node<'t>) -> TermId {
        let operator = node.parts().nth(1).unwrap_or(node);
        match node.kind() {
            "conjunction_expression" | "disjunction_expression" if node.children().count() > 1 => {
                _ = self.condition(node)
            }
            "check_expression" if node.has("in") => {
                let [element, all] = self.operands(node);
                self.operator(all, "contains", &[element], operator);
            }
            "check_expression" | "equality_expression" => _ = self.operands(node),
            "comparison_expression" => {
                let [left, right] = self.operands(node);
                self.operator(left, "compareTo", &[right], operator);
            }
            "additive_expression" | "multiplicative_expression" | "range_expression" => {
                let [left, right] = self.operands(node);
                return self.operator(left, operator_method(operator.text()), &[right], operator);
            }
            "elvis_expression" => {
                self.out.decision();
                let either = self.operands(node);
                return self.out.union(&either);
            }
            "as_expression" => {
                let [value, to] = self.operands(node);
                self.out.expect(value, to);
                if let Some(path) = node.children().next().filter(|_| node.has("as")) {
                    self.assume(&[(path.text(), to)]);
                }
                return to;
            }
            "indexing_expression" => {
                let of = node
                    .children()
                    .next()
                    .map_or(TermId::UNKNOWN, |it| self.expression(it));
                return self.suffix(of, operator);
            }
            _ => {
                let value = self.statements(node);
                if node.has("++") || node.has("--") {
                    self.out.mark(value, ReferenceKind::Write);
                }
                return value;
            }
        }
        self.out.builtin("Boolean", &[])
    }

    fn statement(&mut self, node: Node<'t>) -> TermId {
        match node.kind() {
            "class_declaration" | "object_declaration" | "companion_object" => self.class(node),
            "function_declaration" => self.function(node),
            "secondary_constructor" => self.secondary_constructor(node),
            "anonymous_initializer" => self.initialiser(node),
            "enum_entry" => self.enum_entry(node),
            "type_alias" => self.type_alias(node),
            "destructuring_declaration" => self.local_property(node),
            "import_header" => self.import(node),
            "assignment" => self.assignment(node),
            "for_statement" => self.for_loop(node),
            "while_statement" | "do_while_statement" => self.while_loop(node),
            "annotation" | "file_annotation" => _ = self.annotation(node),
            "package_header" => {}
            _ if is_type(node) => return self.type_of(node),
            _ => return self.statements(node),
        }
        TermId::NOTHING
    }

    fn variable(&mut self, name: Node<'t>) -> TermId {
        let mut space = value_spaces(spelling(name)) | Space::EXTENSION;
        space.set(
            Space::TYPE,
            space.contains(Space::TYPE) || self.is_package(name),
        );
        self.out.name(spelling(name), space, name.start())
    }

    /// Whether this may be the start of a whole name, such as `java.util.List`.
    fn is_package(&self, node: Node<'t>) -> bool {
        let is_word = |it: &Node<'_>| match it.part("navigation_suffix") {
            Some(suffix) => suffix
                .children()
                .next()
                .is_some_and(|it| !is_capitalised(it.text())),
            None => true,
        };
        let inward = |it: &Node<'t>| {
            it.children()
                .next()
                .filter(|_| it.kind() == "navigation_expression")
        };
        let words = std::iter::successors(Some(node), inward).take(MOST_PACKAGE_WORDS);
        words.take_while(is_word).last().is_some_and(|first| {
            first.kind() == "simple_identifier"
                && self.package_roots.contains(first.text())
                && !self.known.is_local(first.text())
        })
    }

    /// `super`, `super<Base>` or `super@Outer`.
    fn parent(&mut self, node: Node<'t>) -> TermId {
        if let Some(base) = type_in(node) {
            return self.type_of(base);
        }
        let label = node.part("type_identifier").map(spelling);
        let class = self
            .classes
            .iter()
            .rfind(|it| label.is_none_or(|label| label == it.name));
        class
            .map(|it| Term::Super(it.members))
            .map_or(TermId::UNKNOWN, |it| self.out.term(it))
    }

    fn navigation(&mut self, node: Node<'t>) -> TermId {
        let (Some(first), Some(suffix)) = (node.children().next(), node.part("navigation_suffix"))
        else {
            return self.statements(node);
        };
        let of = self.expression(first);
        let value = match suffix.part("simple_identifier") {
            Some(name) if self.is_package(node) => {
                self.member(of, name, value_spaces("") | Space::TYPE)
            }
            _ => self.suffix(of, suffix),
        };
        self.narrowed(node, value)
    }

    /// `.name`, `::name`, `[keys]` or `!!`.
    fn suffix(&mut self, of: TermId, suffix: Node<'t>) -> TermId {
        if suffix.kind() == "indexing_suffix" {
            let keys: Vec<TermId> = suffix.children().map(|it| self.expression(it)).collect();
            return self.operator(of, "get", &keys, suffix);
        }
        self.type_arguments(suffix.part("type_arguments"));
        match suffix.part("simple_identifier") {
            _ if suffix.has("::") => self.reference(Some(of), suffix),
            Some(name) => self.member(of, name, value_spaces(spelling(name))),
            None if suffix.has("parenthesized_expression") => self.statements(suffix),
            None => of,
        }
    }

    /// `of::name`, `::name` or `of::class`.
    fn reference(&mut self, of: Option<TermId>, node: Node<'t>) -> TermId {
        let Some(name) = node.part("simple_identifier") else {
            let (path, arguments) = (of.unwrap_or(TermId::UNKNOWN), self.out.run(&[]));
            let (kotlin, instance) = (
                self.out.module("kotlin.reflect"),
                self.out.term(Term::Type { path, arguments }),
            );
            let class = self.out.silent_member(kotlin, "KClass", Space::TYPE);
            return self.out.type_named(class, &[instance]);
        };
        let space = value_spaces(spelling(name)) | Space::VALUE;
        match of {
            Some(of) => self.member(of, name, space),
            None => self
                .out
                .name(spelling(name), space | Space::EXTENSION, name.start()),
        }
    }

    fn assignment(&mut self, node: Node<'t>) {
        let mut parts = node.parts();
        let (Some(left), Some(operator), Some(right)) = (parts.next(), parts.next(), parts.next())
        else {
            self.statements(node);
            return;
        };
        let value = self.expression(right);
        let steps: Vec<Node<'t>> = left.children().collect();
        let Some((&last, before)) = steps.split_last() else {
            return;
        };
        let first = before.first().map(|&it| self.expression(it));
        let of = first.map(|first| {
            before[1..]
                .iter()
                .fold(first, |of, &it| self.suffix(of, it))
        });
        let target = match (of, last.part("simple_identifier")) {
            (Some(of), _) if last.kind() == "indexing_suffix" => {
                let mut arguments: Vec<TermId> =
                    last.children().map(|it| self.expression(it)).collect();
                arguments.push(value);
                self.operator(of, "set", &arguments, last);
                return;
            }
            (Some(of), Some(name)) => self.written(Some(of), name),
            (None, _) if last.kind() == "simple_identifier" => self.written(None, last),
            _ => self.expression(last),
        };
        if operator.kind() == "=" {
            self.out.expect(value, target);
            self.known.assign(left.text());
        } else {
            let method = format!("{}Assign", operator_method(operator.text()));
            self.operator(target, &method, &[value], operator);
        }
    }

    /// A variable, a property or a Java setter that is given a value.
    fn written(&mut self, of: Option<TermId>, name: Node<'t>) -> TermId {
        let spelling = spelling(name);
        let target = if of.is_none() && self.known.is_local(spelling) {
            self.variable(name)
        } else {
            let either = [
                (&*setter_name(spelling), ACCESSOR),
                (spelling, value_spaces("")),
            ]
            .map(|(name, space)| match of {
                Some(of) => self.implied_member(of, name, space),
                None => self.out.silent_name(name, space | Space::EXTENSION),
            });
            let (either, spelling) = (self.out.first(&either), self.out.intern(spelling));
            self.out
                .refer(either, spelling, ReferenceKind::Write, name.start())
        };
        self.out.mark(target, ReferenceKind::Write);
        target
    }
}
