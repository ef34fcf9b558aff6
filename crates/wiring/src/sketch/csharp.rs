use callweave_languages::Node;

use super::lowerer::{Lowerer, assign, each, index, of_kind, text};
use super::{Declaration, Expr, Kind, Parameter, Takes};

pub(super) fn lower(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "using_directive" => Expr::Unknown,
        "identifier" | "implicit_parameter" => l.name(node),
        "this" => Expr::This,
        "null_literal" => Expr::Nothing,
        "boolean_literal" => Expr::Flag(node.text() == "true"),
        "integer_literal" => text(node),
        "string_literal" | "verbatim_string_literal" | "interpolated_string_expression" => l
            .string(node, |it| {
                it.children()
                    .nth(1)
                    .filter(|_| it.kind() == "interpolation")
            }),
        "generic_name" => l.first(node),
        "member_access_expression" | "qualified_name" => {
            let name = node.field("name");
            let plain = name.and_then(|it| it.part("identifier")).or(name);
            l.member(l.of(node.parts().next()), plain)
        }
        "element_access_expression" => index(l.first(node), l.field(node, "subscript")),
        "cast_expression" => l.field(node, "value"),
        "invocation_expression" | "object_creation_expression" | "attribute" => call(l, node),
        "binary_expression" => l.binary(node, "+"),
        "initializer_expression" | "collection_expression" => Expr::List(l.all(node)),
        "array_creation_expression" => l.of(node.part("initializer_expression")),
        "block" => Expr::Scope(l.all(node)),
        "foreach_statement" => each(
            l.field(node, "left"),
            l.field(node, "right"),
            l.field(node, "body"),
        ),
        "variable_declarator" => assign(l.field(node, "name"), value(l, node), true),
        "assignment_expression" => l.assignment(node, false),
        "if_statement" | "conditional_expression" => l.branches(node),
        "return_statement" => l.returned(node),
        "property_declaration" => field(l, node),
        "field_declaration" => {
            let all = of_kind(node.part("variable_declaration"), "variable_declarator");
            Expr::Steps(all.map(|it| field(l, it)).collect())
        }
        "method_declaration"
        | "constructor_declaration"
        | "local_function_statement"
        | "lambda_expression" => l.declare(Declaration {
            decorators: attributes(l, node),
            parameters: parameters(l, node),
            body: l.field(node, "body"),
            is_private: !says(node, "public") || says(node, "static"),
            ..l.heading(Kind::Function, node, node.field("name"))
        }),
        "class_declaration" | "record_declaration" | "struct_declaration" => {
            l.declare(Declaration {
                decorators: attributes(l, node),
                types: node.part("base_list").map_or(Vec::new(), |it| l.all(it)),
                body: l.field(node, "body"),
                is_abstract: says(node, "abstract"),
                ..l.heading(Kind::Class, node, node.field("name"))
            })
        }
        _ => l.other(node),
    }
}

fn says(node: Node<'_>, modifier: &str) -> bool {
    of_kind(node, "modifier").any(|it| it.text() == modifier)
}

fn call(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    let list = node.field("arguments");
    let list = list.or(node.part("attribute_argument_list"));
    let mut arguments = l.arguments(list, |it| it.field("name").zip(it.children().nth(1)));
    for setting in of_kind(node.field("initializer"), "assignment_expression") {
        let key = setting.field("left").map(|it| it.text().into());
        arguments.push((key, l.field(setting, "right")));
    }
    match (l.first(node), &arguments[..]) {
        (Expr::Name(word), [(_, named)]) if *word.text == *"nameof" => {
            (named.word()).map_or(Expr::Unknown, |it| Expr::Text(it.text.to_string()))
        }
        (callee, _) => l.call(node, callee, arguments),
    }
}

fn value(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    let assigned = node.parts().skip_while(|it| it.kind() != "=").nth(1);
    l.of(node.field("value").or(assigned))
}

fn field(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    l.declare(Declaration {
        body: value(l, node),
        ..l.heading(Kind::Field, node, node.field("name"))
    })
}

fn attributes(l: &Lowerer<'_>, node: Node<'_>) -> Vec<Expr> {
    let all = of_kind(node, "attribute_list").flat_map(|it| of_kind(it, "attribute"));
    all.map(|it| l.of(it)).collect()
}

fn parameters(l: &Lowerer<'_>, node: Node<'_>) -> Vec<Parameter> {
    let parameter = |it: Node<'_>| Parameter {
        pattern: l.of(it.field("name").unwrap_or(it)),
        written_type: it.field("type").map_or("", Node::text).into(),
        takes: match says(it, "this") {
            true => Takes::Receiver,
            false => Takes::One,
        },
        ..Parameter::default()
    };
    match node.field("parameters") {
        Some(only) if only.kind() == "implicit_parameter" => vec![parameter(only)],
        list => of_kind(list, "parameter").map(parameter).collect(),
    }
}
