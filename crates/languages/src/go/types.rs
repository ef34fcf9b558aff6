//! Types, and their declarations. A pointer has the members of what it points at, so it is that type.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionFlags, DefinitionId, DefinitionKind, ReferenceKind, Run,
    ScopeKind, Space, Term, TermId, Timing,
};

use super::{Extractor, children, field, fields, listed, start};
use crate::syntax::Node;

impl Extractor<'_> {
    pub(super) fn type_of(&mut self, node: Option<Node<'_>>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| {
            self.nested(node, |this| this.lower_type(node, &[]))
        })
    }

    fn lower_type(&mut self, node: Node<'_>, arguments: &[TermId]) -> TermId {
        let path = match node.kind() {
            "type_identifier" | "identifier" => {
                self.out.name(self.spelling(node), Space::TYPE, start(node))
            }
            "qualified_type" | "selector_expression" => {
                let [package, name] = children(node)[..] else {
                    return TermId::UNKNOWN;
                };
                let package = self.out.silent_name(self.spelling(package), Space::TYPE);
                self.out
                    .member(package, self.spelling(name), Space::TYPE, start(name))
            }
            "generic_type" => {
                let arguments = self.types_of(&listed(node, "type_arguments"));
                return field(node, "type")
                    .map_or(TermId::UNKNOWN, |it| self.lower_type(it, &arguments));
            }
            "pointer_type"
            | "parenthesized_type"
            | "negated_type"
            | "type_elem"
            | "type_constraint"
            | "unary_expression"
            | "parenthesized_expression" => {
                let all = self.types_of(&children(node));
                return self.out.union(&all);
            }
            "slice_type" | "array_type" | "implicit_length_array_type" => {
                field(node, "length")
                    .into_iter()
                    .for_each(|it| _ = self.expression(it));
                return self.container("slice", node, &["element"]);
            }
            "map_type" => return self.container("dictionary", node, &["key", "value"]),
            "channel_type" => return self.container("channel", node, &["value"]),
            "function_type" => {
                let signature = self.signature(node);
                return self.out.term(Term::Function(signature));
            }
            "interface_type" if node.children().next().is_none() => {
                return self.out.builtin("any", &[]);
            }
            "struct_type" | "interface_type" => {
                let scope = self.out.open_scope(ScopeKind::Members);
                self.members(node, None);
                self.out.close_scope();
                return self.out.term(Term::Record(scope));
            }
            _ => return TermId::UNKNOWN,
        };
        self.out.type_named(path, arguments)
    }

    pub(super) fn types_of(&mut self, nodes: &[Node<'_>]) -> Vec<TermId> {
        nodes.iter().map(|&it| self.type_of(Some(it))).collect()
    }

    fn container(&mut self, name: &str, node: Node<'_>, parts: &[&str]) -> TermId {
        let parts: Vec<TermId> = parts
            .iter()
            .map(|it| self.type_of(field(node, it)))
            .collect();
        self.out.builtin(name, &parts)
    }

    pub(super) fn type_parameter(&mut self, name: Node<'_>) -> (DefinitionId, TermId) {
        let id = self.define(name, DefinitionKind::TypeParameter, name, None);
        self.out.bind(
            self.spelling(name),
            Bind::item(id, Space::TYPE | Space::VALUE),
        );
        let path = self.out.silent_name(self.spelling(name), Space::TYPE);
        (id, self.out.type_named(path, &[]))
    }

    /// Binds them in the current scope.
    pub(super) fn type_parameters(&mut self, node: Node<'_>) -> Run {
        let mut terms = Vec::new();
        for declaration in listed(node, "type_parameters") {
            let bound = Base {
                term: self.type_of(field(declaration, "type")),
                kind: BaseKind::Extends,
            };
            for name in fields(declaration, "name") {
                let (id, term) = self.type_parameter(name);
                self.out[id].bases.push(bound);
                terms.push(term);
            }
        }
        self.out.run(&terms)
    }

    pub(super) fn type_declaration(&mut self, declaration: Node<'_>) {
        let specs = children(declaration);
        for &spec in &specs {
            let (Some(name), Some(written)) = (field(spec, "name"), field(spec, "type")) else {
                continue;
            };
            let kind = match written.kind() {
                _ if spec.kind() == "type_alias" => DefinitionKind::TypeAlias,
                "interface_type" => DefinitionKind::Interface,
                _ => DefinitionKind::Struct,
            };
            let has_body = matches!(written.kind(), "struct_type" | "interface_type");
            let whole = if specs.len() == 1 { declaration } else { spec };
            let id = self.define(
                name,
                kind,
                whole,
                written.parts().next().filter(|_| has_body),
            );
            self.out.bind(
                self.spelling(name),
                Bind::item(id, Space::TYPE | Space::VALUE),
            );
            self.out.enter_definition(id);
            self.out.open_scope(ScopeKind::Block);
            self.out[id].type_parameters = self.type_parameters(spec);
            if kind == DefinitionKind::TypeAlias {
                self.out[id].value = Some(self.type_of(Some(written)));
            } else if has_body {
                self.out[id].flags.set(
                    DefinitionFlags::STRUCTURAL,
                    kind == DefinitionKind::Interface,
                );
                self.out.open_members(id, ScopeKind::Members);
                self.members(written, Some(id));
                self.out.close_scope();
            } else {
                let term = self.type_of(Some(written));
                self.out[id].bases.push(Base {
                    term,
                    kind: BaseKind::Underlying,
                });
            }
            self.out.close_scope();
            self.out.leave_definition();
        }
    }

    /// Fields and methods. Those of a type with no name are not symbols.
    fn members(&mut self, body: Node<'_>, owner: Option<DefinitionId>) {
        for member in children(body) {
            match member.kind() {
                "field_declaration_list" => self.members(member, owner),
                "field_declaration" => self.field(member, owner),
                "method_elem" => self.required_method(member, owner.is_some()),
                "type_elem" => {
                    let term = self.type_of(Some(member));
                    self.embed(owner, term, BaseKind::Extends);
                }
                _ => {}
            }
        }
    }

    fn embed(&mut self, owner: Option<DefinitionId>, term: TermId, kind: BaseKind) {
        self.out.mark(term, ReferenceKind::Base);
        match owner {
            Some(owner) => self.out[owner].bases.push(Base { term, kind }),
            None => self.out.glob(self.out.scope(), term, false),
        }
    }

    fn field(&mut self, node: Node<'_>, owner: Option<DefinitionId>) {
        let Some(written) = field(node, "type") else {
            return;
        };
        let bind = Bind::variable(Timing::Hoisted, Some(self.type_of(Some(written))), None);
        let names = fields(node, "name");
        if names.is_empty() {
            let named = field(written, "type").unwrap_or(written);
            self.out
                .bind(self.spelling(field(named, "name").unwrap_or(named)), bind);
            self.embed(
                owner,
                bind.declared.unwrap_or(TermId::UNKNOWN),
                BaseKind::Embeds,
            );
        }
        for name in names {
            let definition =
                owner.map(|_| self.define(name, DefinitionKind::Field, node, field(node, "tag")));
            self.out
                .bind(self.spelling(name), Bind { definition, ..bind });
        }
    }

    fn required_method(&mut self, node: Node<'_>, is_symbol: bool) {
        let Some(name) = field(node, "name") else {
            return;
        };
        let bind = if is_symbol {
            let id = self.define(name, DefinitionKind::Method, node, None);
            self.out[id].flags |= DefinitionFlags::ABSTRACT;
            self.out.enter_definition(id);
            let signature = self.signature(node);
            self.out[signature].takes_receiver = true;
            self.out[id].signature = Some(signature);
            self.out.leave_definition();
            Bind::item(id, Space::VALUE)
        } else {
            let signature = self.signature(node);
            Bind::variable(
                Timing::Hoisted,
                Some(self.out.term(Term::Function(signature))),
                None,
            )
        };
        self.out.bind(self.spelling(name), bind);
    }
}
