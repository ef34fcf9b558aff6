use callweave_languages::Node;

use super::lowerer::{Lowerer, assign, each, index, of_kind, text};
use super::{Declaration, Expr, Kind, Parameter, Takes, Word};

pub(super) fn lower(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    match node.kind() {
        "import_statement" | "interface_declaration" | "type_alias_declaration" => Expr::Unknown,
        "identifier"
        | "type_identifier"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern"
        | "import" => l.name(node),
        "this" => Expr::This,
        "null" | "undefined" => Expr::Nothing,
        "true" | "false" => Expr::Flag(node.kind() == "true"),
        "number" | "property_identifier" => text(node),
        "regex" => Expr::Pattern(node.field("pattern").map_or("", Node::text).to_owned()),
        "string" | "template_string" => l.string(node, |it| {
            (it.kind() == "template_substitution").then_some(it)
        }),
        "member_expression" => l.member(l.field(node, "object"), node.field("property")),
        "subscript_expression" => index(l.field(node, "object"), l.field(node, "index")),
        "call_expression" | "new_expression" => {
            let callee = l.of(node.field("function").or(node.field("constructor")));
            l.call(node, callee, l.arguments(node.field("arguments"), |_| None))
        }
        "as_expression" | "satisfies_expression" | "generic_type" => l.first(node),
        "binary_expression" => l.binary(node, "+"),
        "array" | "array_pattern" => Expr::List(l.all(node)),
        "spread_element" => Expr::Spread(l.first(node).into()),
        "object" | "object_pattern" => {
            Expr::Record(node.children().map(|it| property(l, it)).collect())
        }
        "statement_block" => Expr::Scope(l.all(node)),
        "for_in_statement" => each(
            l.field(node, "left"),
            l.field(node, "right"),
            l.field(node, "body"),
        ),
        "variable_declarator" => assign(l.field(node, "name"), l.field(node, "value"), true),
        "assignment_expression" | "augmented_assignment_expression" => l.assignment(node, false),
        "if_statement" | "ternary_expression" => l.branches(node),
        "return_statement" => l.returned(node),
        "export_statement" => export(l, node),
        "function_declaration" | "method_definition" => function(l, node, node.field("name")),
        "function_expression" | "arrow_function" => function(l, node, None),
        "class_declaration" | "abstract_class_declaration" | "class" => class(l, node),
        "enum_declaration" => {
            let members = of_kind(node.field("body"), "enum_assignment");
            let members = members.map(|it| (l.field(it, "name"), l.field(it, "value")));
            assign(l.field(node, "name"), Expr::Record(members.collect()), true)
        }
        "public_field_definition" => l.declare(Declaration {
            decorators: node.fields("decorator").map(|it| l.of(it)).collect(),
            types: vec![l.field(node, "type")],
            body: l.field(node, "value"),
            ..l.heading(Kind::Field, node, node.field("name"))
        }),
        _ => l.other(node),
    }
}

fn property(l: &Lowerer<'_>, node: Node<'_>) -> (Expr, Expr) {
    match node.kind() {
        "pair" | "pair_pattern" => (l.field(node, "key"), l.field(node, "value")),
        "method_definition" => (l.field(node, "name"), l.of(node)),
        "object_assignment_pattern" => {
            let key = node.field("left").map_or(Expr::Unknown, text);
            (key, l.field(node, "left"))
        }
        kind if kind.starts_with("shorthand") => (text(node), l.name(node)),
        _ => (Expr::Unknown, l.of(node)),
    }
}

/// What is not exported under its own name becomes a member of `exports`.
fn export(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    let exported = |name: Word, value| {
        let exports = Expr::Name(l.implied("exports", node));
        assign(Expr::Member(exports.into(), name), value, false)
    };
    if let Some(list) = node.part("export_clause") {
        let one = |it: Node<'_>| {
            let name = it.field("alias").or(it.field("name")).unwrap_or(it);
            exported(l.word(name), l.field(it, "name"))
        };
        return Expr::Steps(list.children().map(one).collect());
    }
    let value = l.of(node.children().next_back());
    l.decorate(&value, node.fields("decorator"));
    match node.has("default") {
        true => exported(l.implied("default", node), value),
        false => value,
    }
}

fn function(l: &Lowerer<'_>, node: Node<'_>, name: Option<Node<'_>>) -> Expr {
    let listed = node.field("parameters").into_iter();
    let parameter = |it: Node<'_>| Parameter {
        pattern: l.of(it.field("pattern").unwrap_or(it)),
        default: it.field("value").map(|it| l.of(it)),
        declared: l.field(it, "type"),
        written_type: it.field("type").map_or("", Node::text).into(),
        decorators: it.fields("decorator").map(|it| l.of(it)).collect(),
        takes: match it.text().starts_with("...") {
            true => Takes::Rest,
            false => Takes::One,
        },
    };
    let written = listed
        .flat_map(Node::children)
        .chain(node.field("parameter"));
    // `constructor(private app)` also sets a field.
    let kept = (written.clone())
        .filter(|it| it.has("accessibility_modifier") || it.has("readonly"))
        .filter_map(|it| it.field("pattern"));
    let mut steps: Vec<Expr> = kept
        .map(|it| assign(l.member(Expr::This, Some(it)), l.name(it), false))
        .collect();
    steps.push(l.field(node, "body"));
    l.declare(Declaration {
        parameters: written.map(parameter).collect(),
        body: Expr::Steps(steps),
        ..l.heading(Kind::Function, node, name)
    })
}

fn class(l: &Lowerer<'_>, node: Node<'_>) -> Expr {
    let heritage = node.part("class_heritage");
    let bases = of_kind(heritage, "extends_clause").map(|it| l.field(it, "value"));
    let interfaces = of_kind(heritage, "implements_clause").flat_map(|it| l.all(it));
    let members = node.field("body").map(|it| l.decorated(it, "decorator"));
    let members = members.unwrap_or_default();
    // Each object has its own router, so a field that is made by a call is made again.
    let mut initialisers = Vec::new();
    for member in &members {
        l.amend(member, |it| {
            if it.kind == Kind::Field && matches!(it.body, Expr::Call(_)) {
                let field = Expr::Member(Expr::This.into(), it.name.clone());
                initialisers.push(assign(field, it.body.clone(), false));
            }
        });
    }
    l.declare(Declaration {
        decorators: node.fields("decorator").map(|it| l.of(it)).collect(),
        types: bases.chain(interfaces).collect(),
        body: Expr::Steps(members),
        initialisers,
        is_abstract: node.has("abstract"),
        ..l.heading(Kind::Class, node, node.field("name"))
    })
}

/// A component with all but its scripts blanked.
pub(super) fn scripts_of(component: &str) -> String {
    let (mut scripts, mut rest) = (String::new(), component);
    while let Some(opening) = rest.find("<script")
        && let Some(start) = rest[opening..].find('>').map(|it| opening + it + 1)
        && let Some(end) = rest[start..].find("</script").map(|it| start + it)
    {
        scripts.extend(std::iter::repeat_n('\n', start));
        scripts.push_str(&rest[start..end]);
        rest = &rest[end..];
    }
    scripts
}
