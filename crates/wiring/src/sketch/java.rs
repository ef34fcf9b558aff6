use callweave_languages::Node;

use super::lowerer::{Lowerer, assign, each, index, of_kind, text};
use super::{Declaration, Expr, Kind, Parameter};

pub(super) fn lower(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "import_declaration" | "package_declaration" => Expr::Unknown,
        "identifier" | "type_identifier" => l.name(node),
        "this" => Expr::This,
        "null_literal" => Expr::Nothing,
        "true" | "false" => Expr::Flag(node.kind() == "true"),
        "decimal_integer_literal" => text(node),
        "string_literal" => l.string(node, |_| None),
        "field_access" | "scoped_identifier" | "scoped_type_identifier" | "method_reference" => {
            l.path(node.children())
        }
        "generic_type" => {
            let arguments = node.part("type_arguments").map(|it| l.all(it));
            index(l.first(node), Expr::List(arguments.unwrap_or_default()))
        }
        "cast_expression" | "array_creation_expression" => l.field(node, "value"),
        "method_invocation" | "object_creation_expression" | "annotation" | "marker_annotation" => {
            let name = node.field("name").or(node.field("type"));
            let callee = match node.field("object") {
                Some(of) => l.member(l.of(of), name),
                None => l.of(name),
            };
            let list = node.field("arguments");
            let arguments = l.arguments(list, |it| it.field("key").zip(it.field("value")));
            l.call(node, callee, arguments)
        }
        "binary_expression" => l.binary(node, "+"),
        "element_value_array_initializer" | "array_initializer" => Expr::List(l.all(node)),
        "block" => Expr::Scope(l.all(node)),
        "enhanced_for_statement" => each(
            l.field(node, "name"),
            l.field(node, "value"),
            l.field(node, "body"),
        ),
        "variable_declarator" | "resource" => {
            assign(l.field(node, "name"), l.field(node, "value"), true)
        }
        "assignment_expression" => l.assignment(node, false),
        "if_statement" | "ternary_expression" => l.branches(node),
        "return_statement" => l.returned(node),
        "field_declaration" | "constant_declaration" => {
            let field = |it: Node<'_>| {
                l.declare(Declaration {
                    decorators: annotations(l, node),
                    types: vec![l.field(node, "type")],
                    body: l.field(it, "value"),
                    ..l.heading(Kind::Field, node, it.field("name"))
                })
            };
            Expr::Steps(node.fields("declarator").map(field).collect())
        }
        "method_declaration" | "constructor_declaration" | "lambda_expression" => {
            l.declare(Declaration {
                decorators: annotations(l, node),
                parameters: parameters(l, node),
                types: vec![l.field(node, "type")],
                body: l.field(node, "body"),
                ..l.heading(Kind::Function, node, node.field("name"))
            })
        }
        "class_declaration"
        | "interface_declaration"
        | "record_declaration"
        | "enum_declaration" => {
            let interfaces = node.field("interfaces").or(node.part("extends_interfaces"));
            let bases = node.field("superclass").map(|it| l.of(it)).into_iter();
            l.declare(Declaration {
                decorators: annotations(l, node),
                parameters: parameters(l, node),
                types: bases
                    .chain(of_kind(interfaces, "type_list").flat_map(|it| l.all(it)))
                    .collect(),
                body: l.field(node, "body"),
                is_abstract: node.has("interface")
                    || node.part("modifiers").is_some_and(|it| it.has("abstract")),
                ..l.heading(Kind::Class, node, node.field("name"))
            })
        }
        _ => l.other(node),
    }
}

fn annotations(l: &Lowerer<'_>, node: Node<'_>) -> Vec<Expr> {
    node.part("modifiers").map_or(Vec::new(), |it| l.all(it))
}

fn parameters(l: &Lowerer<'_>, node: Node<'_>) -> Vec<Parameter> {
    let parameter = |it: Node<'_>| Parameter {
        pattern: l.of(it.field("name").unwrap_or(it)),
        declared: l.field(it, "type"),
        written_type: it.field("type").map_or("", Node::text).into(),
        decorators: annotations(l, it),
        ..Parameter::default()
    };
    match node.field("parameters") {
        Some(only) if only.kind() == "identifier" => vec![parameter(only)],
        list => list
            .iter()
            .flat_map(|it| it.children())
            .map(parameter)
            .collect(),
    }
}
