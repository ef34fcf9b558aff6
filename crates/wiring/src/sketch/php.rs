use callweave_languages::Node;

use super::lowerer::{Lowerer, assign, each, index, of_kind, positional, text};
use super::{Declaration, Expr, Kind, Parameter, Takes, Word};

pub(super) fn lower(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "namespace_use_declaration" | "text" | "text_interpolation" => Expr::Unknown,
        "relative_scope" => Expr::This,
        "variable_name" if node.text() == "$this" => Expr::This,
        "name" | "variable_name" => l.name(node),
        "qualified_name" => l.of(node.children().next_back()),
        "null" => Expr::Nothing,
        "boolean" => Expr::Flag(node.text().eq_ignore_ascii_case("true")),
        "integer" => text(node),
        "string" | "encapsed_string" => l.string(node, |it| {
            (!matches!(it.kind(), "string_content" | "escape_sequence")).then_some(it)
        }),
        "class_constant_access_expression" if node.text().ends_with("::class") => l.first(node),
        "class_constant_access_expression"
        | "member_access_expression"
        | "nullsafe_member_access_expression"
        | "scoped_property_access_expression" => {
            l.member(l.first(node), node.children().next_back().map(bare))
        }
        "subscript_expression" => index(l.first(node), l.of(node.children().nth(1))),
        "function_call_expression"
        | "object_creation_expression"
        | "attribute"
        | "member_call_expression"
        | "nullsafe_member_call_expression"
        | "scoped_call_expression" => {
            let callee = match node.field("name") {
                Some(name) => l.member(l.first(node), Some(name)),
                None => l.first(node),
            };
            let list = node.part("arguments");
            if list.is_some_and(|it| it.has("variadic_placeholder")) {
                return callee;
            }
            let arguments = l.arguments(list, |it| it.field("name").zip(it.children().nth(1)));
            l.call(node, callee, arguments)
        }
        "require_expression"
        | "require_once_expression"
        | "include_expression"
        | "include_once_expression" => {
            let callee = Expr::Name(l.implied("include", node));
            l.call(node, callee, positional(l.all(node)))
        }
        "shell_command_expression" => {
            let command = l.string(node, |it| (it.kind() != "string_content").then_some(it));
            l.call(
                node,
                Expr::Name(l.implied("shell_exec", node)),
                positional(vec![command]),
            )
        }
        "echo_statement" | "print_intrinsic" => l.call(
            node,
            Expr::Name(l.implied("echo", node)),
            positional(l.all(node)),
        ),
        "variadic_unpacking" => Expr::Spread(l.first(node).into()),
        "binary_expression" => l.binary(node, "."),
        "array_creation_expression" if node.children().any(|it| it.has("=>")) => {
            let pair = |(place, it): (usize, Node<'_>)| match it.has("=>") {
                true => (l.first(it), l.of(it.children().next_back())),
                false => (Expr::Text(place.to_string()), l.first(it)),
            };
            Expr::Record(node.children().enumerate().map(pair).collect())
        }
        "array_creation_expression" | "list_literal" | "pair" => Expr::List(l.all(node)),
        "foreach_statement" => {
            let (pattern, mut over) = (l.of(node.children().nth(1)), l.first(node));
            if node.has("pair") {
                let entries = Expr::Member(over.into(), l.implied("entries", node));
                over = l.call(node, entries, Vec::new());
            }
            each(pattern, over, l.field(node, "body"))
        }
        "assignment_expression" | "augmented_assignment_expression" => l.assignment(node, true),
        "if_statement" | "else_if_clause" | "conditional_expression" => l.branches(node),
        "return_statement" => l.returned(node),
        "const_element" | "property_element" => l.declare(Declaration {
            body: l.of(node.children().nth(1)),
            ..l.heading(Kind::Field, node, node.children().next().map(bare))
        }),
        "function_definition" | "method_declaration" | "anonymous_function" | "arrow_function" => {
            function(l, node)
        }
        "class_declaration" | "trait_declaration" | "interface_declaration" => {
            let bases = [
                node.part("base_clause"),
                node.part("class_interface_clause"),
            ];
            l.declare(Declaration {
                decorators: attributes(l, node),
                types: bases
                    .into_iter()
                    .flatten()
                    .flat_map(|it| l.all(it))
                    .collect(),
                body: l.field(node, "body"),
                is_abstract: node.has("abstract_modifier") || !node.has("class"),
                ..l.heading(Kind::Class, node, node.field("name"))
            })
        }
        _ => l.other(node),
    }
}

/// A variable's name without its dollar sign.
fn bare(node: Node<'_>) -> Node<'_> {
    node.part("name").unwrap_or(node)
}

fn attributes(l: &Lowerer<'_>, node: Node<'_>) -> Vec<Expr> {
    let groups = of_kind(node.field("attributes"), "attribute_group");
    groups.flat_map(|it| l.all(it)).collect()
}

fn function(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    let list = node.field("parameters");
    let parameter = |it: Node<'_>| Parameter {
        pattern: l.field(it, "name"),
        default: it.field("default_value").map(|it| l.of(it)),
        written_type: it.field("type").map_or("", Node::text).into(),
        takes: match it.has("...") {
            true => Takes::Rest,
            false => Takes::One,
        },
        ..Parameter::default()
    };
    let promoted = of_kind(list, "property_promotion_parameter").filter_map(|it| it.field("name"));
    let keep = |name: Node<'_>| {
        let field: Word = l.word(bare(name));
        assign(Expr::Member(Expr::This.into(), field), l.name(name), false)
    };
    let mut steps: Vec<Expr> = promoted.map(keep).collect();
    steps.push(l.field(node, "body"));
    l.declare(Declaration {
        decorators: attributes(l, node),
        parameters: list
            .iter()
            .flat_map(|it| it.children())
            .map(parameter)
            .collect(),
        body: Expr::Steps(steps),
        ..l.heading(Kind::Function, node, node.field("name"))
    })
}
