use callweave_languages::Node;

use super::lowerer::{Arguments, Lowerer, assign, each, index, positional, text};
use super::{Declaration, Expr, Kind, Parameter};

/// A macro's argument with more tokens is a program of its own.
const MOST_TOKENS: usize = 200;

pub(super) fn lower(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "use_declaration" | "macro_definition" | "lifetime" => Expr::Unknown,
        "identifier" | "type_identifier" => l.name(node),
        "self" => Expr::This,
        "boolean_literal" => Expr::Flag(node.text() == "true"),
        "integer_literal" => text(node),
        "string_literal" | "raw_string_literal" => l.string(node, |_| None),
        "scoped_identifier" | "scoped_type_identifier" => {
            l.member(l.field(node, "path"), node.field("name"))
        }
        "field_expression" => l.member(l.field(node, "value"), node.field("field")),
        "generic_function" | "type_cast_expression" => l.first(node),
        "generic_type" => {
            let arguments = node.field("type_arguments").map(|it| l.all(it));
            index(l.first(node), Expr::List(arguments.unwrap_or_default()))
        }
        "reference_expression" | "reference_type" | "mut_pattern" => {
            l.of(node.children().next_back())
        }
        "call_expression" => {
            let arguments = l.arguments(node.field("arguments"), |_| None);
            l.call(node, l.field(node, "function"), arguments)
        }
        "struct_expression" => {
            let field = |it: Node<'_>| match it.field("field") {
                Some(name) => (text(name), l.field(it, "value")),
                None => (text(it), l.first(it)),
            };
            let fields = node.field("body").into_iter().flat_map(Node::children);
            let fields = Expr::Record(fields.map(field).collect());
            l.call(node, l.field(node, "name"), positional(vec![fields]))
        }
        "token_tree" => Expr::List(tokens(l, node).into_iter().map(|it| it.1).collect()),
        "macro_invocation" | "attribute" => match node.part("token_tree") {
            Some(list) if list.has("[") => l.of(list),
            list => {
                let arguments = list.map(|it| tokens(l, it)).unwrap_or_default();
                l.call(node, l.first(node), arguments)
            }
        },
        "binary_expression" => l.binary(node, "+"),
        "array_expression" | "tuple_expression" | "tuple_pattern" => Expr::List(l.all(node)),
        "block" => Expr::Scope(l.decorated(node, "attribute_item")),
        "source_file" | "declaration_list" | "field_declaration_list" | "enum_variant_list" => {
            Expr::Steps(l.decorated(node, "attribute_item"))
        }
        "impl_item" | "mod_item" => Expr::Scope(vec![l.field(node, "body")]),
        "for_expression" => each(
            l.field(node, "pattern"),
            l.field(node, "value"),
            l.field(node, "body"),
        ),
        "let_declaration" => assign(l.field(node, "pattern"), l.field(node, "value"), true),
        "assignment_expression" => l.assignment(node, false),
        "if_expression" => l.branches(node),
        "match_expression" => {
            let arms = node.field("body").into_iter().flat_map(Node::children);
            let arms = Expr::Either(arms.map(|it| l.field(it, "value")).collect());
            Expr::Steps(vec![l.field(node, "value"), arms])
        }
        "return_expression" => l.returned(node),
        "function_item" | "closure_expression" => {
            let written = node.field("parameters").into_iter();
            let written = written.flat_map(Node::children);
            let parameter = |it: Node<'_>| Parameter {
                pattern: l.of(it.field("pattern").unwrap_or(it)),
                declared: l.field(it, "type"),
                written_type: it.field("type").map_or("", Node::text).into(),
                ..Parameter::default()
            };
            let written = written.filter(|it| it.kind() != "self_parameter");
            l.declare(Declaration {
                parameters: written.map(parameter).collect(),
                body: l.field(node, "body"),
                ..l.heading(Kind::Function, node, node.field("name"))
            })
        }
        "struct_item" | "enum_item" | "enum_variant" => {
            let held = node.field("body").into_iter();
            let held = held.flat_map(|it| it.fields("type"));
            l.declare(Declaration {
                types: held.map(|it| l.of(it)).collect(),
                body: l.field(node, "body"),
                ..l.heading(Kind::Class, node, node.field("name"))
            })
        }
        "field_declaration" | "const_item" | "static_item" => l.declare(Declaration {
            types: vec![l.field(node, "type")],
            body: l.field(node, "value"),
            ..l.heading(Kind::Field, node, node.field("name"))
        }),
        _ => l.other(node),
    }
}

/// What is passed to a macro or an attribute, as far as it is paths, literals, calls and `key = value`.
fn tokens(l: &Lowerer<'_>, tree: Node<'_>) -> Arguments {
    let all: Vec<Node<'_>> = tree.parts().collect();
    let inner = all.get(1..all.len().saturating_sub(1)).unwrap_or_default();
    let argument = |tokens: &[Node<'_>]| match tokens {
        [key, sign, value @ ..] if sign.kind() == "=" => (Some(key.text().into()), chain(l, value)),
        value => (None, chain(l, value)),
    };
    let arguments = inner.split(|it| it.kind() == ",");
    arguments
        .filter(|it| !it.is_empty())
        .map(argument)
        .collect()
}

fn chain(l: &Lowerer<'_>, tokens: &[Node<'_>]) -> Expr {
    let mut named = tokens.iter().filter(|it| it.is_named()).take(MOST_TOKENS);
    let first = l.of(named.next().copied());
    named.fold(first, |before, &token| match l.of(token) {
        Expr::List(arguments) => l.call(token, before, positional(arguments)),
        Expr::Name(word) => Expr::Member(before.into(), word),
        _ => Expr::Unknown,
    })
}
