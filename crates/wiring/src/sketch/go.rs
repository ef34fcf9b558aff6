use callweave_languages::Node;

use super::lowerer::{Lowerer, assign, each, index, positional, text};
use super::{Declaration, Expr, Kind, Parameter, Takes};

pub(super) fn lower(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "source_file" => {
            let mut steps = Vec::new();
            node.children().for_each(|it| top(l, it, &mut steps));
            Expr::Steps(steps)
        }
        "identifier" | "type_identifier" | "package_identifier" => l.name(node),
        "nil" => Expr::Nothing,
        "true" | "false" => Expr::Flag(node.kind() == "true"),
        "int_literal" => text(node),
        "interpreted_string_literal" | "raw_string_literal" => l.string(node, |_| None),
        "selector_expression" | "qualified_type" => l.path(node.children()),
        "index_expression" => index(l.field(node, "operand"), l.field(node, "index")),
        "type_assertion_expression" | "generic_type" => l.first(node),
        "call_expression" => {
            let arguments = l.arguments(node.field("arguments"), |_| None);
            l.call(node, l.field(node, "function"), arguments)
        }
        "variadic_argument" => Expr::Spread(l.first(node).into()),
        "composite_literal" => literal(l, node),
        "literal_value" => elements(l, node),
        "binary_expression" => l.binary(node, "+"),
        "expression_list" if node.children().nth(1).is_some() => Expr::List(l.all(node)),
        "block" => Expr::Scope(l.all(node)),
        "for_statement" if let Some(range) = node.part("range_clause") => {
            let names = range.field("left").map(|it| l.all(it));
            let entries = Expr::Member(l.field(range, "right").into(), l.implied("entries", node));
            let over = l.call(node, entries, Vec::new());
            let pattern = Expr::List(names.unwrap_or_default());
            each(pattern, over, l.field(node, "body"))
        }
        "short_var_declaration" | "assignment_statement" => {
            let (left, right) = (node.field("left"), node.field("right"));
            let has_several = |it: Option<Node<'_>>| it.is_some_and(|it| it.has(","));
            // Of several results, the first is the one that wiring uses.
            match has_several(left) && !has_several(right) {
                true => assign(l.first(left.unwrap_or(node)), l.of(right), node.has(":=")),
                false => l.assignment(node, node.has(":=")),
            }
        }
        "var_spec" | "const_spec" => {
            let one = |(name, value)| assign(l.name(name), l.of(value), true);
            Expr::Steps(specified(node).map(one).collect())
        }
        "if_statement" => Expr::Scope(vec![l.branches(node)]),
        "return_statement" => {
            let first = node.children().next().map(|it| l.first(it));
            Expr::Return(first.unwrap_or_default().into())
        }
        "function_declaration" | "method_declaration" | "func_literal" => function(l, node),
        _ => l.other(node),
    }
}

fn top(l: &Lowerer<'_>, node: Node<'_>, steps: &mut Vec<Expr>) {
    match node.kind() {
        "var_declaration" | "const_declaration" | "var_spec_list" => {
            node.children().for_each(|it| top(l, it, steps))
        }
        "var_spec" | "const_spec" => steps.extend(specified(node).map(|(name, value)| {
            l.declare(Declaration {
                body: l.of(value),
                ..l.heading(Kind::Field, node, Some(name))
            })
        })),
        "function_declaration" | "method_declaration" => steps.push(l.of(node)),
        _ => {}
    }
}

/// Each name with its value.
fn specified(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, Option<Node<'_>>)> {
    let mut values = node.field("value").into_iter().flat_map(Node::children);
    let names = node.fields("name").filter(|it| it.is_named());
    names.map(move |name| (name, values.next()))
}

/// A struct is made by a call of its type, with its fields as a record.
fn literal(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    let (Some(kind), Some(body)) = (node.field("type"), node.field("body")) else {
        return Expr::Unknown;
    };
    match kind.kind() {
        "type_identifier" | "qualified_type" | "generic_type" => {
            l.call(node, l.of(kind), positional(vec![elements(l, body)]))
        }
        _ => elements(l, body),
    }
}

fn elements(l: &Lowerer<'_>, body: Node<'_>) -> Expr {
    if !body.has("keyed_element") {
        return Expr::List(l.all(body));
    }
    let pair = |it: Node<'_>| {
        let key = match l.field(it, "key") {
            Expr::Name(field) => Expr::Text(field.text.into()),
            key => key,
        };
        (key, l.field(it, "value"))
    };
    Expr::Record(body.children().map(pair).collect())
}

fn function(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    let mut parameters = Vec::new();
    for group in node.field("parameters").iter().flat_map(|it| it.children()) {
        let names = group.fields("name").filter(|it| it.is_named());
        parameters.extend(names.map(|name| Parameter {
            pattern: l.name(name),
            takes: match group.has("...") {
                true => Takes::Rest,
                false => Takes::One,
            },
            ..Parameter::default()
        }));
    }
    let receiver = node.field("receiver").and_then(|it| it.children().next());
    l.declare(Declaration {
        receiver: receiver.and_then(|it| Some(it.field("name")?.text().into())),
        parameters,
        body: l.field(node, "body"),
        ..l.heading(Kind::Function, node, node.field("name"))
    })
}
