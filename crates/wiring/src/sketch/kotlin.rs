use callweave_languages::Node;

use super::lowerer::{Arguments, Lowerer, assign, each, index, of_kind, text};
use super::{BLOCK, Declaration, Expr, Kind, Parameter};

pub(super) fn lower(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "source_file" | "class_body" => {
            Expr::Steps(node.children().map(|it| member(l, it)).collect())
        }
        "import_list" | "import_header" | "package_header" => Expr::Unknown,
        "simple_identifier" | "type_identifier" | "interpolated_identifier" => l.name(node),
        "this_expression" => Expr::This,
        "null_literal" => Expr::Nothing,
        "boolean_literal" => Expr::Flag(node.text() == "true"),
        "integer_literal" => text(node),
        "string_literal" => l.string(node, |it| {
            it.kind().starts_with("interpolated").then_some(it)
        }),
        "user_type" => l.path(of_kind(node, "type_identifier")),
        "callable_reference" => l.path(node.children()),
        "navigation_expression" | "directly_assignable_expression" => {
            match node.part("navigation_suffix") {
                Some(suffix) if suffix.has("simple_identifier") => {
                    l.member(l.first(node), suffix.part("simple_identifier"))
                }
                _ => l.first(node),
            }
        }
        "indexing_expression" => index(l.first(node), l.of(node.part("indexing_suffix"))),
        "as_expression" | "variable_declaration" => l.first(node),
        "annotation" => l.of(node.children().next_back()),
        "call_expression" | "constructor_invocation" => {
            let suffix = node.part("call_suffix").unwrap_or(node);
            match (l.first(node), arguments(l, suffix)) {
                // The grammar may take `f(x) { … }` for two calls.
                (Expr::Call(mut call), block) if !suffix.has("value_arguments") => {
                    call.arguments.extend(block);
                    Expr::Call(call)
                }
                (callee, arguments) => l.call(node, callee, arguments),
            }
        }
        "additive_expression" | "elvis_expression" => l.binary(node, "+"),
        "collection_literal" => Expr::List(l.all(node)),
        "statements" => Expr::Scope(l.all(node)),
        "for_statement" => {
            let mut parts = node.children().map(|it| l.of(it));
            let mut next = || parts.next().unwrap_or_default();
            each(next(), next(), next())
        }
        "property_declaration" => assign(
            l.of(node.part("variable_declaration")),
            value(l, node),
            true,
        ),
        "assignment" => assign(l.first(node), l.of(node.children().next_back()), false),
        "if_expression" => l.branches(node),
        "jump_expression" => Expr::Return(l.of(node.children().next_back()).into()),
        "lambda_literal" => {
            let names = of_kind(node.part("lambda_parameters"), "variable_declaration");
            let mut names: Vec<Expr> = names.map(|it| l.of(it)).collect();
            if names.is_empty() {
                names.push(Expr::Name(l.implied("it", node)));
            }
            let parameter = |pattern| Parameter {
                pattern,
                ..Parameter::default()
            };
            l.declare(Declaration {
                parameters: names.into_iter().map(parameter).collect(),
                body: l.of(node.part("statements")),
                ..l.heading(Kind::Function, node, None)
            })
        }
        "function_declaration" => l.declare(Declaration {
            decorators: annotations(l, node),
            parameters: parameters(
                l,
                of_kind(node.part("function_value_parameters"), "parameter"),
            ),
            types: vec![l.of(node.part("user_type"))],
            body: l.of(node.part("function_body")),
            ..l.heading(Kind::Function, node, node.part("simple_identifier"))
        }),
        "companion_object" => l.of(node.part("class_body")),
        "class_declaration" | "object_declaration" => {
            let constructor = node.part("primary_constructor");
            let base = |it: Node<'_>| {
                l.of(it
                    .part("constructor_invocation")
                    .unwrap_or(it)
                    .children()
                    .next())
            };
            let mut modifiers = of_kind(node.part("modifiers"), "inheritance_modifier");
            l.declare(Declaration {
                decorators: annotations(l, node),
                parameters: parameters(l, of_kind(constructor, "class_parameter")),
                types: of_kind(node, "delegation_specifier").map(base).collect(),
                body: l.of(node.part("class_body")),
                is_abstract: node.has("interface") || modifiers.any(|it| it.has("abstract")),
                ..l.heading(Kind::Class, node, node.part("type_identifier"))
            })
        }
        _ => l.other(node),
    }
}

fn member(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    let Some(variable) = node.part("variable_declaration") else {
        return l.of(node);
    };
    l.declare(Declaration {
        decorators: annotations(l, node),
        types: vec![l.of(variable.part("user_type"))],
        body: value(l, node),
        ..l.heading(Kind::Field, node, variable.part("simple_identifier"))
    })
}

/// What follows the equals sign.
fn value(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    l.of(node.parts().skip_while(|it| it.kind() != "=").nth(1))
}

fn annotations(l: &Lowerer<'_>, node: Node<'_>) -> Vec<Expr> {
    let all = of_kind(node.part("modifiers"), "annotation");
    all.map(|it| l.of(it)).collect()
}

fn parameters<'n>(l: &Lowerer<'_>, all: impl Iterator<Item = Node<'n>>) -> Vec<Parameter> {
    all.map(|it| Parameter {
        pattern: l.of(it.part("simple_identifier")),
        declared: l.of(it.part("user_type")),
        written_type: it.text().split_once(':').map_or("", |it| it.1).into(),
        decorators: annotations(l, it),
        ..Parameter::default()
    })
    .collect()
}

fn arguments(l: &Lowerer<'_>, suffix: Node<'_>) -> Arguments {
    let mut all = l.arguments(suffix.part("value_arguments"), |it| {
        let key = it.children().next().filter(|_| it.has("="));
        key.zip(it.children().next_back())
    });
    let block = suffix.part("annotated_lambda");
    all.extend(block.map(|it| (Some(BLOCK.into()), l.of(it.part("lambda_literal")))));
    all
}
