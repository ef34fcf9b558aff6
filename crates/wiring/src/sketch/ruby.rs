use callweave_languages::Node;

use super::lowerer::{Arguments, Lowerer, index, text};
use super::{BLOCK, Declaration, Expr, Kind, Parameter, Takes};

pub(super) fn lower(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "identifier" | "constant" | "global_variable" => l.name(node),
        "instance_variable" => l.member(Expr::This, Some(node)),
        "self" => Expr::This,
        "nil" => Expr::Nothing,
        "true" | "false" => Expr::Flag(node.kind() == "true"),
        "integer" | "hash_key_symbol" => text(node),
        "simple_symbol" => Expr::Text(node.text().trim_start_matches(':').to_owned()),
        "string" | "bare_string" | "bare_symbol" | "delimited_symbol" => {
            l.string(node, |it| (it.kind() == "interpolation").then_some(it))
        }
        "subshell" => {
            let command = l.string(node, |it| (it.kind() == "interpolation").then_some(it));
            l.call(
                node,
                Expr::Name(l.implied("backticks", node)),
                vec![(None, command)],
            )
        }
        "regex" => Expr::Pattern(node.children().map(Node::text).collect()),
        "scope_resolution" => l.path(node.children()),
        "element_reference" => index(l.first(node), l.of(node.children().nth(1))),
        "call" => {
            let callee = match node.field("receiver") {
                Some(of) => l.member(l.of(of), node.field("method")),
                None => l.field(node, "method"),
            };
            l.call(node, callee, arguments(l, node))
        }
        "binary" => l.binary(node, "+"),
        "array" | "string_array" | "symbol_array" | "left_assignment_list" => {
            Expr::List(l.all(node))
        }
        "splat_argument" | "hash_splat_argument" => Expr::Spread(l.first(node).into()),
        "hash" => Expr::Record(node.children().map(|it| pair(l, it)).collect()),
        "body_statement" | "block_body" | "then" | "else" => Expr::Steps(l.all(node)),
        "assignment" | "operator_assignment" => l.assignment(node, true),
        "if" | "unless" | "elsif" | "conditional" | "if_modifier" | "unless_modifier" => {
            l.branches(node)
        }
        "return" => l.returned(node),
        "lambda" => l.field(node, "body"),
        "method" | "singleton_method" | "block" | "do_block" => {
            let parameter = |it: Node<'_>| Parameter {
                pattern: l.of(it.field("name").unwrap_or(it)),
                default: it.field("value").map(|it| l.of(it)),
                takes: match it.kind() {
                    "splat_parameter" => Takes::Rest,
                    "hash_splat_parameter" => Takes::Keywords,
                    _ => Takes::One,
                },
                ..Parameter::default()
            };
            let written = node.field("parameters").into_iter();
            l.declare(Declaration {
                parameters: written.flat_map(Node::children).map(parameter).collect(),
                body: l.field(node, "body"),
                ..l.heading(Kind::Function, node, node.field("name"))
            })
        }
        "class" | "module" => {
            let name = node.field("name").map(|it| it.field("name").unwrap_or(it));
            l.declare(Declaration {
                types: node.fields("superclass").map(|it| l.of(it)).collect(),
                body: l.field(node, "body"),
                ..l.heading(Kind::Class, node, name)
            })
        }
        _ => l.other(node),
    }
}

fn pair(l: &Lowerer<'_>, node: Node<'_>) -> (Expr, Expr) {
    match node.field("key") {
        Some(key) => (l.of(key), l.field(node, "value")),
        None => (Expr::Unknown, l.of(node)),
    }
}

/// A pair whose key is a symbol is a keyword, and any other a record.
fn arguments(l: &Lowerer<'_>, call: Node<'_>) -> Arguments {
    let argument = |node: Node<'_>| match node.field("key") {
        Some(key) if key.kind().ends_with("symbol") => {
            let keyword = key.text().trim_start_matches(':');
            (Some(keyword.into()), l.field(node, "value"))
        }
        Some(_) => (None, Expr::Record(vec![pair(l, node)])),
        None => (None, l.of(node)),
    };
    let listed = call.field("arguments").into_iter().flat_map(Node::children);
    let block = call.field("block").map(|it| (Some(BLOCK.into()), l.of(it)));
    listed.map(argument).chain(block).collect()
}
