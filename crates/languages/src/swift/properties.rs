//! `let` and `var`: locals, globals, and stored and computed properties.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ScopeId, ScopeKind, Space,
    TermId, Timing,
};

use super::modifiers::{attribute_names, is_static};
use super::{EITHER, Extractor, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// One of the variables that a declaration lists.
#[derive(Clone, Copy)]
struct Variable<'t> {
    pattern: Node<'t>,
    /// In `var a, b: Int`, that of `b` is also that of `a`.
    annotation: Option<Node<'t>>,
    value: Option<Node<'t>>,
    accessors: Option<Node<'t>>,
}

fn variables(declaration: Node<'_>) -> Vec<Variable<'_>> {
    let (mut all, mut is_value) = (Vec::<Variable<'_>>::new(), false);
    for part in declaration.parts() {
        match (part.kind(), all.last_mut()) {
            ("pattern", _) => all.push(Variable {
                pattern: part,
                annotation: None,
                value: None,
                accessors: None,
            }),
            ("type_annotation", Some(last)) => last.annotation = Some(part),
            (
                "computed_property" | "willset_didset_block" | "protocol_property_requirements",
                Some(last),
            ) => last.accessors = Some(part),
            (_, Some(last)) if is_value => last.value = Some(part),
            _ => {}
        }
        is_value = part.kind() == "=";
    }
    for at in (1..all.len()).rev() {
        if all[at - 1].annotation.or(all[at - 1].value).is_none() {
            all[at - 1].annotation = all[at].annotation;
        }
    }
    all
}

impl<'t> Extractor<'t> {
    pub(super) fn variables(&mut self, node: Node<'t>) {
        let scope = self.out.scope();
        let is_symbol = scope == ScopeId::ROOT || self.out[scope].kind == ScopeKind::Members;
        for variable in variables(node) {
            match variable.pattern.part("simple_identifier") {
                Some(name) if is_symbol => self.property(node, name, variable),
                name => {
                    let (declared, value) = self.variable_type(variable, false);
                    match name {
                        Some(name) => self.out.local(spelling(name), EITHER, declared, value),
                        None => self.pattern(
                            &[variable.pattern],
                            declared.or(value).unwrap_or(TermId::UNKNOWN),
                            true,
                        ),
                    }
                }
            }
        }
    }

    /// Walks all but a variable's name, and gives its declared type and its value.
    fn variable_type(
        &mut self,
        variable: Variable<'t>,
        is_static: bool,
    ) -> (Option<TermId>, Option<TermId>) {
        let declared = variable.annotation.map(|it| self.annotated(it));
        if is_static {
            self.open_body(true, None);
        }
        let value = variable
            .value
            .map(|it| self.expression(it, declared.unwrap_or(TermId::UNKNOWN)));
        if let Some(accessors) = variable.accessors {
            self.open_body(false, None);
            self.body(accessors, declared.or(value).unwrap_or(TermId::UNKNOWN));
            self.close_body();
        }
        if is_static {
            self.close_body();
        }
        (declared, value)
    }

    fn property(&mut self, node: Node<'t>, name: Node<'t>, variable: Variable<'t>) {
        let (is_static, is_global) = (is_static(node), self.holders.is_empty());
        let is_constant = node
            .part("value_binding_pattern")
            .is_some_and(|it| it.has("let"));
        let accessors = variable.accessors.map_or("", Node::kind);
        let kind = match accessors {
            "computed_property" | "protocol_property_requirements" => DefinitionKind::Property,
            _ if is_constant && (is_static || is_global) => DefinitionKind::Constant,
            _ if is_global => DefinitionKind::Variable,
            _ => DefinitionKind::Field,
        };
        let id = self.open_definition(name, kind, node, variable.value.or(variable.accessors));
        self.out[id].flags.set(
            DefinitionFlags::ABSTRACT,
            accessors == "protocol_property_requirements",
        );
        let (declared, value) = self.variable_type(variable, is_static);
        self.out.leave_definition();
        let bind = if kind == DefinitionKind::Property {
            let getter = self.out.signature();
            (self.out[getter].returns, self.out[id].signature) = (declared, Some(getter));
            Bind::item(id, Space::FIELD)
        } else {
            Bind {
                space: Space::FIELD,
                definition: Some(id),
                ..Bind::variable(Timing::Hoisted, declared, value)
            }
        };
        self.bind_item(spelling(name), is_static, bind);
        if kind == DefinitionKind::Field && !is_static && !(is_constant && value.is_some()) {
            let written = variable.annotation.map_or("", Node::text);
            let starts_as_nil = !is_constant && written.ends_with(['?', '!']);
            let is_optional =
                value.is_some() || starts_as_nil || attribute_names(node).next().is_some();
            self.memberwise(id, spelling(name), is_optional, declared.or(value));
        }
    }

    /// Adds a stored property to the initialiser that a struct has if it writes none.
    fn memberwise(
        &mut self,
        field: DefinitionId,
        name: &str,
        is_optional: bool,
        declared: Option<TermId>,
    ) {
        if let Some(signature) = self.out[field].parent.and_then(|it| self.out[it].signature) {
            self.out.parameter(
                signature,
                name,
                ParameterKind::KeywordOnly,
                is_optional,
                declared,
            );
        }
    }
}
