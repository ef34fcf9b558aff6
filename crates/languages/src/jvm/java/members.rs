//! Methods, constructors and fields.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ScopeKind, SignatureId,
    Space, TermId, Timing,
};

use super::types::{has_modifier, is_annotated};
use super::{Body, Extractor};
use crate::jvm::{ARRAY, CONSTRUCTOR, TEST_ANNOTATIONS, is_test_path, kotlin};
use crate::lowering::Lowering;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    pub(super) fn method(&mut self, node: Node<'t>) -> Option<DefinitionId> {
        let (name, body) = (node.field("name")?, node.field("body"));
        let is_constructor = node.kind().ends_with("constructor_declaration");
        let kind = if is_constructor {
            DefinitionKind::Constructor
        } else {
            DefinitionKind::Method
        };
        let id = self.out.declare(name, kind, node, body);
        if node.kind() != "compact_constructor_declaration" {
            self.out.bind(
                if is_constructor {
                    CONSTRUCTOR
                } else {
                    name.text()
                },
                Bind::item(id, Space::VALUE),
            );
        }
        let is_old_test = name.text().starts_with("test")
            && has_modifier(node, "public")
            && node
                .field("parameters")
                .is_some_and(|it| it.children().next().is_none())
            && self
                .classes
                .last()
                .is_some_and(|it| it.superclass.is_some())
            && is_test_path(&self.out.facts().path);
        let is_test = is_annotated(node, TEST_ANNOTATIONS) && is_test_path(&self.out.facts().path)
            || is_annotated(node, &["Test"]);
        let flags = &mut self.out[id].flags;
        flags.set(DefinitionFlags::TEST, is_old_test || is_test);
        flags.set(
            DefinitionFlags::ABSTRACT,
            body.is_none() && !has_modifier(node, "native"),
        );
        flags.set(
            DefinitionFlags::FINAL,
            has_modifier(node, "static") || has_modifier(node, "private"),
        );
        self.out.enter_definition(id);
        self.modifiers(id, node);
        let signature = self.out.signature();
        self.out[id].signature = Some(signature);
        self.out.open_scope(ScopeKind::Function);
        self.out[signature].type_parameters = self.type_parameters(node);
        let declared = self
            .declared(node.field("type"))
            .map(|it| self.with_dimensions(it, node));
        self.out[signature].returns = declared;
        self.parameters(signature, node.field("parameters"));
        self.type_arguments(node.part("throws"));
        self.bodies.push(Body {
            declared,
            ..Body::default()
        });
        body.into_iter().for_each(|it| self.statement(it));
        self.bodies.pop();
        self.out.close_scope();
        self.out.leave_definition();
        if !is_constructor && !has_modifier(node, "static") && !has_modifier(node, "private") {
            kotlin::java_accessor(&mut self.out, id, name.text(), signature);
        }
        Some(id)
    }

    pub(super) fn parameters(&mut self, signature: SignatureId, list: Option<Node<'t>>) {
        let is_alone = |it: &Node<'_>| it.kind() == "identifier";
        for node in list
            .filter(is_alone)
            .into_iter()
            .chain(list.into_iter().flat_map(Node::children))
        {
            node.part("modifiers")
                .into_iter()
                .flat_map(Node::children)
                .for_each(|it| _ = self.annotation(it));
            let (name, kind, declared) = match node.kind() {
                "identifier" => (Some(node), ParameterKind::Positional, None),
                "formal_parameter" => {
                    let declared = self
                        .declared(node.field("type"))
                        .map(|it| self.with_dimensions(it, node));
                    (node.field("name"), ParameterKind::Positional, declared)
                }
                "spread_parameter" => {
                    let declared =
                        self.declared(node.children().find(|it| it.kind() != "modifiers"));
                    (
                        node.part("variable_declarator")
                            .and_then(|it| it.field("name")),
                        ParameterKind::Rest,
                        declared,
                    )
                }
                _ => continue,
            };
            let name = name.map_or("", Node::text);
            let mut value = self.out.parameter(signature, name, kind, false, declared);
            if kind == ParameterKind::Rest {
                value = self.out.builtin(ARRAY, &[value]);
            }
            self.out.local(name, Space::FIELD, None, Some(value));
        }
    }

    /// A record's fields, each of which is also its accessor, and the constructor that takes them.
    pub(super) fn components(&mut self, record: DefinitionId, list: Node<'t>, body: Node<'t>) {
        let signature = self.out.signature();
        self.out.open_scope(ScopeKind::Function);
        self.parameters(signature, Some(list));
        self.out.close_scope();
        let written = |name: &str| {
            body.children().any(|it| {
                it.field("name").is_some_and(|it| it.text() == name)
                    && it
                        .field("parameters")
                        .is_some_and(|it| it.children().next().is_none())
            })
        };
        for (node, parameter) in list.children().zip(self.out[signature].parameters.clone()) {
            let Some(name) = node.field("name") else {
                continue;
            };
            let id = self.out.declare(name, DefinitionKind::Field, node, None);
            self.bind_field(id, name.text(), Space::FIELD, parameter.declared, None);
            if !written(name.text()) {
                let accessor = self.out.function_type(&[], parameter.declared);
                self.bind_field(id, name.text(), Space::VALUE, Some(accessor), None);
            }
        }
        if !body.has("constructor_declaration") {
            self.out[record].signature = Some(signature);
        }
    }

    fn bind_field(
        &mut self,
        id: DefinitionId,
        name: &str,
        space: Space,
        declared: Option<TermId>,
        value: Option<TermId>,
    ) {
        self.out.bind(
            name,
            Bind {
                space,
                definition: Some(id),
                ..Bind::variable(Timing::Hoisted, declared, value)
            },
        );
    }

    pub(super) fn fields(&mut self, node: Node<'t>) {
        let is_static = has_modifier(node, "static") || node.kind() == "constant_declaration";
        let is_final = has_modifier(node, "final") || node.kind() == "constant_declaration";
        let kind = if is_static && is_final {
            DefinitionKind::Constant
        } else {
            DefinitionKind::Field
        };
        let mut shared = None;
        for declarator in node.fields("declarator") {
            let Some(name) = declarator.field("name") else {
                continue;
            };
            let id = self
                .out
                .declare(name, kind, node, declarator.field("value"));
            self.out.enter_definition(id);
            self.modifiers(id, node);
            let declared = *shared.get_or_insert_with(|| self.type_of(node.field("type")));
            let declared = self.with_dimensions(declared, declarator);
            let value = declarator.field("value").map(|it| self.expression(it));
            self.out.leave_definition();
            value
                .into_iter()
                .for_each(|it| self.out.expect(it, declared));
            self.bind_field(id, name.text(), Space::FIELD, Some(declared), None);
            self.lombok_accessors(id, node, name.text(), declared);
        }
    }

    /// A call of one points at its field.
    fn lombok_accessors(&mut self, id: DefinitionId, node: Node<'t>, name: &str, declared: TermId) {
        let of_class = self
            .classes
            .last()
            .filter(|_| !has_modifier(node, "static"))
            .map_or([false; 2], |it| it.accessors);
        let [gets, sets] = [
            of_class[0] || is_annotated(node, &["Getter"]),
            of_class[1] || is_annotated(node, &["Setter"]),
        ];
        let is_flag = node
            .field("type")
            .is_some_and(|it| it.kind() == "boolean_type");
        let bare = name
            .strip_prefix("is")
            .filter(|it| is_flag && it.starts_with(char::is_uppercase))
            .unwrap_or(name);
        let named = |prefix: &str| {
            let mut letters = bare.chars();
            prefix
                .chars()
                .chain(letters.next().into_iter().flat_map(char::to_uppercase))
                .chain(letters)
                .collect::<String>()
        };
        if gets {
            let getter = self.out.function_type(&[], Some(declared));
            self.bind_field(
                id,
                &named(if is_flag { "is" } else { "get" }),
                Space::VALUE,
                Some(getter),
                None,
            );
        }
        if sets {
            let setter = self.out.function_type(&[declared], Some(TermId::UNKNOWN));
            self.bind_field(id, &named("set"), Space::VALUE, Some(setter), None);
        }
    }
}
