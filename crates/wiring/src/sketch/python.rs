use callweave_languages::Node;

use super::lowerer::{Lowerer, assign, each, index, of_kind, positional, text};
use super::{Declaration, Expr, Kind, Parameter, Takes};

pub(super) fn lower(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "import_statement" | "import_from_statement" | "global_statement" => Expr::Unknown,
        "identifier" => l.name(node),
        "none" => Expr::Nothing,
        "true" | "false" => Expr::Flag(node.kind() == "true"),
        "integer" => text(node),
        "string" => l.string(node, |it| it.field("expression")),
        "concatenated_string" => Expr::Join(l.all(node)),
        "attribute" => l.member(l.field(node, "object"), node.field("attribute")),
        "subscript" => {
            let keys = node.fields("subscript").map(|it| l.of(it)).collect();
            index(l.field(node, "value"), one_or_list(keys))
        }
        "generic_type" => {
            let keys = node.part("type_parameter").map(|it| l.all(it));
            index(l.first(node), one_or_list(keys.unwrap_or_default()))
        }
        "call" => {
            let arguments = match node.field("arguments") {
                Some(only) if only.kind() != "argument_list" => positional(vec![l.of(only)]),
                list => l.arguments(list, |it| it.field("name").zip(it.field("value"))),
            };
            l.call(node, l.field(node, "function"), arguments)
        }
        "binary_operator" if node.has("%") => {
            let format = Expr::Member(l.field(node, "left").into(), l.implied("%", node));
            l.call(node, format, positional(vec![l.field(node, "right")]))
        }
        "binary_operator" | "boolean_operator" => l.binary(node, "+"),
        "list" | "tuple" | "set" | "pattern_list" | "tuple_pattern" | "expression_list" => {
            Expr::List(l.all(node))
        }
        "list_splat" | "dictionary_splat" => Expr::Spread(l.first(node).into()),
        "dictionary" => {
            let pair = |it: Node<'_>| match it.field("key") {
                Some(key) => (l.of(key), l.field(it, "value")),
                None => (Expr::Unknown, l.of(it)),
            };
            Expr::Record(node.children().map(pair).collect())
        }
        "list_comprehension" | "generator_expression" => {
            node.part("for_in_clause").map_or(Expr::Unknown, |it| {
                let body = l.field(node, "body");
                each(l.field(it, "left"), l.field(it, "right"), body)
            })
        }
        "for_statement" => each(
            l.field(node, "left"),
            l.field(node, "right"),
            l.field(node, "body"),
        ),
        "assignment" if node.field("right").is_none() => Expr::Unknown,
        "assignment" | "augmented_assignment" => l.assignment(node, true),
        "named_expression" => assign(l.field(node, "name"), l.field(node, "value"), true),
        "as_pattern" => assign(l.field(node, "alias"), l.first(node), true),
        "if_statement" | "elif_clause" => l.branches(node),
        "conditional_expression" => {
            Expr::Either(vec![l.first(node), l.of(node.children().next_back())])
        }
        "return_statement" | "yield" => l.returned(node),
        "decorated_definition" => {
            let declared = l.field(node, "definition");
            l.decorate(&declared, of_kind(node, "decorator"));
            declared
        }
        "function_definition" | "lambda" => function(l, node),
        "class_definition" => {
            let bases = node.field("superclasses").into_iter();
            let bases = bases.flat_map(Node::children);
            l.declare(Declaration {
                types: bases
                    .filter(|it| it.kind() != "keyword_argument")
                    .map(|it| l.of(it))
                    .collect(),
                body: l.field(node, "body"),
                ..l.heading(Kind::Class, node, node.field("name"))
            })
        }
        _ => l.other(node),
    }
}

fn one_or_list(mut all: Vec<Expr>) -> Expr {
    match all.len() {
        1 => all.remove(0),
        _ => Expr::List(all),
    }
}

fn function(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    let written = node.field("parameters").into_iter();
    let mut written = written
        .flat_map(Node::children)
        .filter(|it| !it.kind().ends_with("separator"))
        .peekable();
    let receiver = written.next_if(|it| matches!(it.text(), "self" | "cls"));
    let parameter = |it: Node<'_>| Parameter {
        pattern: l.of(it.field("name").or(it.children().next()).unwrap_or(it)),
        default: it.field("value").map(|it| l.of(it)),
        declared: l.field(it, "type"),
        written_type: it.field("type").map_or("", Node::text).into(),
        takes: match it.text().as_bytes() {
            [b'*', b'*', ..] => Takes::Keywords,
            [b'*', ..] => Takes::Rest,
            _ => Takes::One,
        },
        ..Parameter::default()
    };
    l.declare(Declaration {
        receiver: receiver.map(|it| it.text().into()),
        parameters: written.map(parameter).collect(),
        body: l.field(node, "body"),
        ..l.heading(Kind::Function, node, node.field("name"))
    })
}
