//! Methods, constructors, operators, local functions and lambdas.

use callweave_facts::{
    DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ScopeKind, SignatureId, Space,
    Term, TermId, with_arity,
};
use rustc_hash::FxHashSet;

use super::attributes::is_test;
use super::members::initialiser;
use super::{Body, CONSTRUCTOR, CONVERSION, EXTENSIONS, Extractor, has_modifier, spelling};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The expressions that may be statements too.
const STATEMENTS: &[&str] = &[
    "assignment_expression",
    "conditional_access_expression",
    "invocation_expression",
    "object_creation_expression",
    "postfix_unary_expression",
    "prefix_unary_expression",
];

/// Whether a call can leave out a method's type arguments, as its parameters mention them all.
fn is_inferable(method: Node<'_>) -> bool {
    let Some(list) = method.part("type_parameter_list") else {
        return true;
    };
    let written = method.field("parameters").map_or("", Node::text);
    let words: FxHashSet<&str> = written
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .collect();
    list.children()
        .filter_map(|it| it.field("name"))
        .all(|it| words.contains(it.text()))
}

/// Whether a lambda's body can end without a value. One that only throws fits any delegate.
fn may_return(body: Node<'_>) -> bool {
    body.children()
        .next_back()
        .is_none_or(|it| it.kind() != "throw_statement")
}

impl<'t> Extractor<'t> {
    /// `extension` is the `extension(…)` block around it.
    pub(super) fn function(&mut self, node: Node<'t>, extension: Option<Node<'t>>) {
        let (Some(name), body) = (
            node.field("name").or(node.part("operator")),
            node.field("body"),
        ) else {
            return;
        };
        let kind = match node.kind() {
            "constructor_declaration" => DefinitionKind::Constructor,
            "local_function_statement" => DefinitionKind::Function,
            _ => DefinitionKind::Method,
        };
        let id = self.enter(
            name,
            kind,
            node,
            node.part("constructor_initializer").or(body),
        );
        let result = node.field("returns").or(node.field("type"));
        let title = match node.kind() {
            "destructor_declaration" => format!("~{}", name.text()),
            _ if node.has("operator") => format!(
                "operator {}",
                node.field("operator").or(result).map_or("", Node::text)
            ),
            _ => spelling(name).to_owned(),
        };
        self.out[id].name = self.out.intern(&title);
        self.dispatch_flags(id, node, body.is_some());
        self.out[id].flags.set(DefinitionFlags::TEST, is_test(node));

        let signature = self.out.signature();
        self.out[id].signature = Some(signature);
        self.out.open_scope(ScopeKind::Function);
        let mut types = self.receiver(extension, signature);
        if has_modifier(node, "static") {
            self.out[signature].parameters.clear();
        }
        types.extend(self.type_parameters(node));
        self.out[signature].type_parameters = self.out.run(&types);
        let declared = self.declared(result);
        self.out[signature].returns = declared;
        self.type_of(
            node.part("explicit_interface_specifier")
                .and_then(|it| it.children().next()),
        );
        let list = node.field("parameters");
        let parameters = list
            .map(|it| self.parameters(signature, it))
            .unwrap_or_default();
        if let Some(call) = node.part("constructor_initializer")
            && let Some(list) = call.part("argument_list")
        {
            let word = if call.has("this") { "this" } else { "base" };
            self.delegation(word, list, call.part(word).unwrap_or(call).start());
        }
        let is_async = has_modifier(node, "async");
        let expected = declared.map(|it| if is_async { self.awaited(it) } else { it });
        self.body(body, expected);
        self.out.close_scope();
        self.out.leave_definition();

        let first = list.and_then(|it| it.children().next());
        let extends = match extension {
            Some(_) => !has_modifier(node, "static"),
            None => first.is_some_and(|it| has_modifier(it, "this")),
        };
        if title == "Deconstruct" && !extends {
            self.bind_parts(&parameters.iter().map(|it| it.1).collect::<Vec<_>>());
        }
        self.bind_function(id, node, &title, types.len(), extends);
    }

    fn bind_function(
        &mut self,
        id: DefinitionId,
        node: Node<'_>,
        name: &str,
        arity: usize,
        extends: bool,
    ) {
        let name = match self.out[id].kind {
            _ if node.has("explicit_interface_specifier") => return,
            DefinitionKind::Constructor if has_modifier(node, "static") => return,
            DefinitionKind::Constructor => CONSTRUCTOR,
            _ if node.has("implicit") => CONVERSION,
            _ => name,
        };
        let spelt_out = with_arity(name, arity);
        let names = [
            is_inferable(node).then_some(name),
            (arity > 0).then_some(&*spelt_out),
        ];
        for name in names.into_iter().flatten() {
            let mut bind = self.item(id, Space::VALUE);
            if extends {
                let shared = self.item(id, EXTENSIONS);
                self.out.bind_in(self.namespace.0, name, shared);
                bind.space |= EXTENSIONS;
            }
            self.out.bind(name, bind);
        }
    }

    /// Makes an `extension(…)` block's receiver the first parameter, and gives the block's type parameters.
    pub(super) fn receiver(
        &mut self,
        block: Option<Node<'t>>,
        signature: SignatureId,
    ) -> Vec<TermId> {
        let Some((block, receiver)) =
            block.and_then(|it| Some((it, it.part("receiver_parameter")?)))
        else {
            return Vec::new();
        };
        let (types, name) = (
            self.type_parameters(block),
            receiver.field("name").map_or("", spelling),
        );
        let declared = self.declared(receiver.field("type"));
        self.out
            .parameter(signature, name, ParameterKind::Positional, false, declared);
        self.out.local(name, Space::VALUE, declared, None);
        types
    }

    /// Binds them, and gives each one's name and value.
    pub(super) fn parameters(
        &mut self,
        signature: SignatureId,
        list: Node<'t>,
    ) -> Vec<(Node<'t>, TermId)> {
        let (mut all, mut rest) = (Vec::new(), None);
        // A `params` parameter has no node of its own.
        let mut parts = list.parts();
        while let Some(node) = parts.next() {
            match node.kind() {
                "parameter" | "implicit_parameter" => {
                    self.attributes(node);
                    let (name, declared) = (
                        node.field("name").unwrap_or(node),
                        self.declared(node.field("type")),
                    );
                    let default = initialiser(node).map(|it| self.value(it, declared));
                    let kind = ParameterKind::Positional;
                    all.push((
                        name,
                        self.out.parameter(
                            signature,
                            spelling(name),
                            kind,
                            default.is_some(),
                            declared,
                        ),
                    ));
                }
                "params" => rest = parts.next().zip(parts.next()),
                _ => {}
            }
        }
        if let Some((written, name)) = rest {
            let whole = self.type_of(Some(written));
            let element = match self.out[whole] {
                Term::Builtin { arguments, .. } | Term::Type { arguments, .. } => {
                    self.out.facts().terms_in(arguments).first().copied()
                }
                _ => None,
            };
            // The resolver knows that an array may be passed whole, but not that another collection may.
            let is_array = matches!(self.out[whole], Term::Builtin { .. });
            let element = element.map(|it| {
                if is_array {
                    it
                } else {
                    self.out.union(&[it, whole])
                }
            });
            self.out.parameter(
                signature,
                spelling(name),
                ParameterKind::Rest,
                false,
                element,
            );
            all.push((name, whole));
        }
        for &(name, value) in &all {
            self.out
                .local(spelling(name), Space::VALUE, None, Some(value));
        }
        all
    }

    /// Walks a block or an expression, and gives the values that it returns.
    pub(super) fn body(&mut self, body: Option<Node<'t>>, expected: Option<TermId>) -> Vec<TermId> {
        self.bodies.push(Body {
            expected,
            returned: Vec::new(),
        });
        match body {
            Some(body) if body.kind() == "block" => self.statement(body),
            Some(body) => self.give_back(body),
            None => {}
        }
        self.bodies.pop().unwrap_or_default().returned
    }

    pub(super) fn give_back(&mut self, node: Node<'t>) {
        let value = self.value(node, self.bodies.last().and_then(|it| it.expected));
        self.bodies
            .last_mut()
            .into_iter()
            .for_each(|it| it.returned.push(value));
    }

    pub(super) fn lambda(&mut self, node: Node<'t>) -> TermId {
        let signature = self.out.signature();
        self.out.open_scope(ScopeKind::Function);
        match node.field("parameters") {
            Some(list) if list.kind() == "parameter_list" => _ = self.parameters(signature, list),
            None => {
                _ = self
                    .out
                    .parameter(signature, "", ParameterKind::Rest, true, None)
            }
            Some(_) => {
                for name in node
                    .children()
                    .filter(|it| it.kind() == "implicit_parameter")
                    .map(spelling)
                {
                    let value =
                        self.out
                            .parameter(signature, name, ParameterKind::Positional, false, None);
                    self.out.local(name, Space::VALUE, None, Some(value));
                }
            }
        }
        let (declared, body) = (
            self.declared(node.field("type")),
            node.field("body").or(node.part("block")),
        );
        let returned = self.body(body, declared);
        let value = match (self.out.union(&returned), returned.is_empty()) {
            (_, true) if body.is_none_or(may_return) => None,
            (TermId::NOTHING, _) => Some(TermId::UNKNOWN),
            // It could stand as a statement, and so its value may be dropped.
            (value, _) if body.is_some_and(|it| STATEMENTS.contains(&it.kind())) => {
                Some(self.out.first(&[value]))
            }
            (value, _) => Some(value),
        };
        self.out[signature].returns = declared.or_else(|| match value {
            _ if !has_modifier(node, "async") => value,
            Some(value) => Some(self.out.builtin("Task`1", &[value])),
            None => Some(self.out.builtin("Task", &[])),
        });
        self.out.close_scope();
        self.out.term(Term::Function(signature))
    }
}
