//! Functions, methods, closures and arrow functions.

use callweave_facts::{
    Bind, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ScopeKind, SignatureId,
    Space, Term, TermId, Timing, Visibility,
};

use super::docblock::Docblock;
use super::types::{attribute_name, attributes, is_vague};
use super::{Body, CONSTRUCTOR, Extractor, is_among_tests, passed, quoted};
use crate::lowering::Lowering;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    /// Wherever it is written, a function belongs to its namespace.
    pub(super) fn function(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else {
            return;
        };
        let class = self.class.take();
        self.out.enter_scope(self.namespace.scope);
        let id = self
            .out
            .declare(name, DefinitionKind::Function, node, node.field("body"));
        self.out.bind(name.text(), Bind::item(id, Space::VALUE));
        self.routine(id, node, &Docblock::before(self.text, node.start()));
        self.out.close_scope();
        self.class = class;
    }

    pub(super) fn method(&mut self, node: Node<'t>) {
        let (Some(name), body) = (node.field("name"), node.field("body")) else {
            return;
        };
        let (kind, bound) = match name.text() {
            it if it.eq_ignore_ascii_case(CONSTRUCTOR) => {
                (DefinitionKind::Constructor, CONSTRUCTOR)
            }
            it => (DefinitionKind::Method, it),
        };
        let doc = Docblock::before(self.text, node.start());
        let id = self.out.declare(name, kind, node, body);
        self.out.bind(bound, Bind::item(id, Space::VALUE));
        self.routine(id, node, &doc);
        let is_marked = name.text().starts_with("test")
            || doc.first("test").is_some()
            || attributes(node).any(|it| attribute_name(it) == "Test");
        let is_test = is_marked
            && body.is_some()
            && self.out[id].visibility == Visibility::Public
            && (self.has_bases() || !self.knows_self())
            && is_among_tests(&self.out.facts().path);
        let is_private = self.out[id].visibility == Visibility::Private;
        let flags = &mut self.out[id].flags;
        flags.set(DefinitionFlags::TEST, is_test);
        flags.set(DefinitionFlags::ABSTRACT, body.is_none());
        flags.set(DefinitionFlags::FINAL, is_private && body.is_some());
        self.data_providers(id, node, &doc);
    }

    pub(super) fn has_bases(&self) -> bool {
        (self.class.as_ref()).is_some_and(|it| !self.out[it.id].bases.is_empty())
    }

    /// A test uses the methods that it names as its sources of data.
    fn data_providers(&mut self, test: DefinitionId, node: Node<'t>, doc: &Docblock<'t>) {
        let tagged = doc.all("dataProvider").map(|mut it| it.word());
        let attributed = attributes(node)
            .filter(|&it| attribute_name(it) == "DataProvider")
            .filter_map(|it| Some((quoted(passed(it).next()?)?, it.start())));
        self.out.enter_definition(test);
        for (name, at) in tagged.map(|it| (it.text, it.at)).chain(attributed) {
            let this = self.this();
            self.out.member(this, name, Space::VALUE, at);
        }
        self.out.leave_definition();
    }

    fn routine(&mut self, id: DefinitionId, node: Node<'t>, doc: &Docblock<'t>) {
        self.out.enter_definition(id);
        self.modifiers(id, node);
        let (signature, doc_names) = (self.out.signature(), self.doc_names.len());
        self.out[id].signature = Some(signature);
        let body = Body::new(self.out.open_scope(ScopeKind::Function));
        let outer = std::mem::replace(&mut self.body, body);
        self.out[signature].type_parameters = self.templates(doc);
        self.parameters(signature, node, doc);
        let (written, tag) = (node.field("return_type"), doc.first("return"));
        let declared = self.declared(written, tag);
        let given = self.run_body(node, outer);
        self.out[signature].returns = match tag {
            None if is_vague(written) => Some(self.implied_result(id, node, given, declared)),
            _ => declared.or(Some(TermId::UNKNOWN)),
        };
        self.doc_names.truncate(doc_names);
        self.out.close_scope();
        self.out.leave_definition();
    }

    /// Without a `@return`, a method has that of the method that it overrides. What its body gives is only likely,
    /// if an override may give something else.
    fn implied_result(
        &mut self,
        id: DefinitionId,
        node: Node<'t>,
        given: TermId,
        declared: Option<TermId>,
    ) -> TermId {
        let is_final = self.class.as_ref().is_none_or(|it| it.is_final)
            || node.has("final_modifier")
            || self.out[id].visibility == Visibility::Private;
        let mut sources = vec![if is_final {
            given
        } else {
            self.out.likely(given)
        }];
        if let Some(class) = self.class.as_ref().filter(|_| self.has_bases()) {
            let bases = self.out.term(Term::Super(class.members));
            let name = node.field("name").map_or("", Node::text);
            let inherited = self.out.protocol(bases, name, &[]);
            sources.insert(0, inherited);
        }
        sources.extend(declared);
        self.out.first(&sources)
    }

    /// Walks a function's body, goes back to the code around it, and gives what the function returns.
    fn run_body(&mut self, node: Node<'t>, outer: Body<'t>) -> TermId {
        match node.field("body") {
            Some(body) => self.statement(body),
            None => self.body.returned.push(TermId::UNKNOWN),
        }
        let body = std::mem::replace(&mut self.body, outer);
        if body.yielded.is_empty() {
            return self.out.union(&body.returned);
        }
        let yielded = self.out.union(&body.yielded);
        self.out.builtin("Generator", &[TermId::UNKNOWN, yielded])
    }

    /// Binds a function's parameters in the current scope, and gives the names that were no variables before.
    pub(super) fn parameters(
        &mut self,
        signature: SignatureId,
        function: Node<'t>,
        doc: &Docblock<'t>,
    ) -> Vec<&'t str> {
        let mut fresh = Vec::new();
        for node in function
            .field("parameters")
            .into_iter()
            .flat_map(Node::children)
        {
            let Some(variable) = node.field("name") else {
                continue;
            };
            let variable = variable.part("variable_name").unwrap_or(variable);
            let (name, is_promoted) = (variable.text(), node.field("visibility").is_some());
            let own_tag = || Docblock::before(self.text, node.start()).first("var");
            let tag = doc.parameter(name).or_else(own_tag);
            let declared = self.declared(node.field("type"), tag);
            // `callable` and `mixed` leave a closure's parameter to what its context says.
            let declared = declared.filter(|&it| it != TermId::UNKNOWN);
            let default = node.field("default_value").map(|it| self.expression(it));
            let kind = match node.kind() {
                "variadic_parameter" => ParameterKind::Rest,
                _ => ParameterKind::Positional,
            };
            let keyword = name.trim_start_matches('$');
            let mut value =
                self.out
                    .parameter(signature, keyword, kind, default.is_some(), declared);
            if kind == ParameterKind::Rest {
                value = self.array_of(value);
            }
            if is_promoted {
                self.promote(variable, node, declared);
            } else {
                self.apply_attributes(node);
            }
            self.out
                .bind(name, Bind::variable(Timing::Assigned, None, Some(value)));
            if self.body.variables.insert(name, false).is_none() {
                fresh.push(name);
            }
        }
        fresh
    }

    /// It sees only the variables that it lists.
    pub(super) fn closure(&mut self, node: Node<'t>) -> TermId {
        let listed = node.part("anonymous_function_use_clause").into_iter();
        let captured: Vec<(&str, TermId)> = listed
            .flat_map(Node::children)
            .map(|it| match it.part("variable_name") {
                Some(shared) => (shared.text(), self.share_variable(shared.text())),
                None => (it.text(), self.variable(it.text())),
            })
            .collect();
        self.apply_attributes(node);
        let signature = self.out.signature();
        let body = Body::new(self.out.open_scope(ScopeKind::Function));
        let outer = std::mem::replace(&mut self.body, body);
        for (name, value) in captured {
            self.set_variable(name, value);
        }
        self.parameters(signature, node, &Docblock::before(self.text, node.start()));
        let given = self.run_body(node, outer);
        self.out.close_scope();
        self.lambda(signature, node, given)
    }

    /// It copies the variables around it as it is made, so its code is a block whose assignments are lost.
    pub(super) fn arrow_function(&mut self, node: Node<'t>) -> TermId {
        self.apply_attributes(node);
        let signature = self.out.signature();
        self.out.open_scope(ScopeKind::Block);
        self.out.open_branch(None);
        let proven = std::mem::take(&mut self.body.proven);
        let fresh = self.parameters(signature, node, &Docblock::before(self.text, node.start()));
        let given = node
            .field("body")
            .map_or(TermId::UNKNOWN, |it| self.value(it));
        for name in fresh {
            self.body.variables.remove(name);
        }
        self.body.proven = proven;
        self.out.close_branch(true);
        self.out.close_scope();
        self.lambda(signature, node, given)
    }

    fn lambda(&mut self, signature: SignatureId, node: Node<'t>, given: TermId) -> TermId {
        let written = node.field("return_type");
        self.out[signature].returns = Some(match self.declared(written, None) {
            Some(declared) if is_vague(written) => self.out.first(&[given, declared]),
            declared => declared.unwrap_or(given),
        });
        self.out.term(Term::Function(signature))
    }
}
