//! Types, their parameters, aliases, and annotations.

use callweave_facts::{
    Base, BaseKind, Bind, DefinitionId, DefinitionKind, ParameterKind, ReferenceKind, Run,
    ScopeKind, Space, Term, TermId, Timing, Visibility,
};

use super::{Extractor, TYPE_NAME, children_of_kind, is_private};
use crate::lowering::Lowering;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    pub(super) fn type_of(&mut self, node: Node<'t>) -> TermId {
        self.nested(node, |this| this.lower_type(node))
    }

    /// The type that is written directly in a node, if one is.
    pub(super) fn declared_in(&mut self, node: Node<'t>) -> Option<TermId> {
        let written = children_of_kind(node, "type").next();
        written.map(|it| self.type_of(it))
    }

    fn lower_type(&mut self, node: Node<'t>) -> TermId {
        let Some(first) = node.children().next() else {
            return self.out.builtin("Function", &[]);
        };
        match first.kind() {
            "void_type" => TermId::NOTHING,
            "type" => self.type_of(first),
            "function_type" => self.function_type(first),
            "record_type" => self.record_type(first),
            "type_identifier" if first.text() != "dynamic" => self.named_type(node),
            _ => TermId::UNKNOWN,
        }
    }

    /// The type that a node's own type identifiers and arguments name.
    pub(super) fn named_type(&mut self, node: Node<'t>) -> TermId {
        let arguments = self.type_arguments(node);
        let mut names = children_of_kind(node, "type_identifier").peekable();
        if let (Some("FutureOr"), &[value]) = (names.peek().map(|it| it.text()), &arguments[..]) {
            let future = self.out.builtin("Future", &[value]);
            return self.out.union(&[future, value]);
        }
        let path = self.path(names, Space::TYPE);
        self.out.type_named(path, &arguments)
    }

    /// `a.b.c`.
    pub(super) fn path(
        &mut self,
        mut names: impl Iterator<Item = Node<'t>>,
        space: Space,
    ) -> TermId {
        let Some(first) = names.next() else {
            return TermId::UNKNOWN;
        };
        let first = self.out.name_at(first, space);
        names.fold(first, |of, name| self.out.member_at(of, name, space))
    }

    pub(super) fn type_arguments(&mut self, holder: Node<'t>) -> Vec<TermId> {
        let list = holder.part("type_arguments").into_iter();
        list.flat_map(Node::children)
            .map(|it| self.type_of(it))
            .collect()
    }

    /// In `A Function() Function()`, each function gives the one before it.
    fn function_type(&mut self, node: Node<'t>) -> TermId {
        self.out.open_scope(ScopeKind::Block);
        let type_parameters = self.type_parameters(node);
        let mut result = self.declared_in(node).unwrap_or(TermId::UNKNOWN);
        for list in children_of_kind(node, "parameter_type_list") {
            let signature = self.out.signature();
            let optionals = children_of_kind(list, "optional_parameter_types")
                .flat_map(Node::children)
                .flat_map(Node::children);
            let plain = children_of_kind(list, "normal_parameter_type").map(|it| (it, false));
            for (parameter, optional) in plain.chain(optionals.map(|it| (it, true))) {
                let (name, kind) = match parameter.field("name") {
                    _ if parameter.kind() == "annotation" => continue,
                    Some(name) => (name.text(), ParameterKind::KeywordOnly),
                    None => ("", ParameterKind::Positional),
                };
                let declared =
                    self.declared_in(parameter.part("typed_identifier").unwrap_or(parameter));
                self.out
                    .parameter(signature, name, kind, optional, declared);
            }
            self.out[signature].returns = Some(result);
            self.out[signature].type_parameters = type_parameters;
            result = self.out.term(Term::Function(signature));
        }
        self.out.close_scope();
        result
    }

    fn record_type(&mut self, node: Node<'t>) -> TermId {
        let fields = node.children().map(|field| {
            let named = field.part("typed_identifier");
            let declared = self.declared_in(named.unwrap_or(field));
            let name = named.and_then(|it| it.field("name")).map(Node::text);
            (name, declared.unwrap_or(TermId::UNKNOWN))
        });
        let fields = fields.collect();
        self.record(fields)
    }

    /// The fields without a name are `$1`, `$2` and so on.
    pub(super) fn record(&mut self, fields: Vec<(Option<&str>, TermId)>) -> TermId {
        let (scope, mut position) = (self.out.new_scope(ScopeKind::Members), 0);
        for (name, value) in fields {
            position += usize::from(name.is_none());
            let name = name.map_or_else(|| format!("${position}"), str::to_owned);
            let field = Bind::variable(Timing::Hoisted, Some(value), None);
            self.out.bind_in(scope, &name, field);
        }
        self.out.term(Term::Record(scope))
    }

    /// Binds a declaration's type parameters in the current scope.
    pub(super) fn type_parameters(&mut self, declaration: Node<'t>) -> Run {
        let mut all = Vec::new();
        let list = declaration.part("type_parameters").into_iter();
        for parameter in list.flat_map(Node::children) {
            if let Some(name) = parameter.field("name") {
                all.push((self.out.type_parameter(name), parameter));
            }
        }
        for &((id, _), parameter) in &all {
            let bound = parameter.field("bound");
            if let Some(bound) = bound.filter(|it| it.text().trim_end_matches('?') != "Object") {
                let (term, kind) = (self.type_of(bound), BaseKind::Extends);
                self.out[id].bases.push(Base { term, kind });
                // A class that is named without arguments has its bounds for them.
                self.out[id].value =
                    Some(term).filter(|_| declaration.kind() == "class_declaration");
            }
        }
        let terms: Vec<TermId> = all.iter().map(|it| it.0.1).collect();
        self.out.run(&terms)
    }

    pub(super) fn type_alias(&mut self, node: Node<'t>) {
        let Some(name) = node.part("type_identifier") else {
            return;
        };
        let id = self
            .out
            .declare(name, DefinitionKind::TypeAlias, node, None);
        self.publish(name.text(), Bind::item(id, TYPE_NAME));
        self.out.enter_definition(id);
        self.decorate(id, node);
        self.out.open_scope(ScopeKind::Block);
        self.out[id].type_parameters = self.type_parameters(node);
        self.out[id].value = self.declared_with_parameters(node);
        self.out.close_scope();
        self.out.leave_definition();
    }

    /// The type of `T name`, or of the older `T name(parameters)`.
    pub(super) fn declared_with_parameters(&mut self, node: Node<'t>) -> Option<TermId> {
        let declared = self.declared_in(node);
        if !node.has("formal_parameter_list") {
            return declared;
        }
        Some(self.nested(node, |this| {
            let signature = this.out.signature();
            this.scoped(ScopeKind::Block, |this| this.parameters(signature, node));
            this.out[signature].returns = declared.or(Some(TermId::UNKNOWN));
            this.out.term(Term::Function(signature))
        }))
    }

    /// Gives a definition its visibility and its annotations, which stand outside its header.
    pub(super) fn decorate(&mut self, id: DefinitionId, declaration: Node<'t>) {
        let is_hidden = self.class.is_some_and(|it| it.is_hidden) || !self.bodies.is_empty();
        let name = &self.out[self.out[id].name];
        if is_hidden || is_private(name) {
            self.out[id].visibility = Visibility::Private;
        }
        if let Some(first) = declaration.parts().find(|it| it.kind() != "annotation") {
            self.out[id].header.start = first.start().min(self.out[id].header.end);
        }
        let written = declaration
            .parts()
            .take_while(|it| it.kind() == "annotation");
        let terms: Vec<TermId> = written.map(|it| self.annotation(it)).collect();
        self.out[id].decorators = self.out.run(&terms);
    }

    pub(super) fn annotation(&mut self, node: Node<'t>) -> TermId {
        let path = match node.field("name") {
            Some(name) if name.kind() == "qualified_name" => self.path(name.children(), TYPE_NAME),
            name => self.path(name.into_iter(), TYPE_NAME),
        };
        self.out.mark(path, ReferenceKind::Apply);
        self.type_arguments(node);
        let Some(list) = node.part("annotation_arguments") else {
            return path;
        };
        let arguments = self.arguments(Some(list));
        self.out.silent_call(path, &arguments)
    }
}
