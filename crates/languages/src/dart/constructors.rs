//! Constructors, their initialisers, and the constructors that they hand over to.

use callweave_facts::{
    Bind, BindingFlags, DefinitionId, DefinitionKind, ParameterKind, ReferenceKind, ScopeKind,
    SignatureId, Space, Term, TermId,
};

use super::functions::formals;
use super::variables::typed;
use super::{CONSTRUCTOR, Class, Extractor, TYPE_NAME, children_of_kind, is_private, operands};
use crate::lowering::Lowering;
use crate::syntax::Node;

impl<'t> Extractor<'t> {
    /// The grammar also takes a method without a result type for a constructor.
    pub(super) fn is_constructor(&self, written: Node<'t>) -> bool {
        let first = written
            .parts()
            .next()
            .filter(|it| it.kind() == "identifier");
        written.kind().contains("constructor")
            && first.is_none_or(|name| self.class.is_some_and(|it| it.name == name.text()))
    }

    pub(super) fn constructor(&mut self, whole: Node<'t>, head: Node<'t>, written: Node<'t>) {
        let rest = (head.part("initializers"))
            .or(head.part("redirection"))
            .or(written.part("initializers"));
        let body = whole.field("body");
        if written.kind() == "primary_constructor_body_signature" {
            return self.in_header(|this| {
                this.initialisers(rest);
                this.body(body, None);
            });
        }
        let names = written.fields("name").filter(|it| it.kind() != ".");
        let Some(name) = names.last().or(written.parts().next()) else {
            return;
        };
        let (id, signature) = self.declare_constructor(name, whole, rest.or(body));
        self.out.enter_definition(id);
        self.decorate(id, whole);
        self.scoped(ScopeKind::Function, |this| {
            let initialising = this.parameters(signature, written);
            this.scoped(ScopeKind::Block, |this| {
                for (name, value) in initialising {
                    this.local(name, value);
                }
                this.initialisers(rest);
            });
            if let Some(target) = written.field("target") {
                let callee = this.constructor_named(target, written.field("target_constructor"));
                let passed = this.out.term(Term::Spread(TermId::UNKNOWN));
                this.out.call(callee, &[passed], target.start());
            }
            this.body(body, None);
        });
        self.out.leave_definition();
    }

    /// An unnamed one is defined under its class's name.
    fn declare_constructor(
        &mut self,
        name: Node<'t>,
        whole: Node<'t>,
        body: Option<Node<'t>>,
    ) -> (DefinitionId, SignatureId) {
        let id = self
            .out
            .declare(name, DefinitionKind::Constructor, whole, body);
        let class = self.class.map_or("", |it| it.name);
        let (bound, space) = if name.kind() != "identifier" || name.text() == class {
            self.out[id].name = self.out.intern(class);
            (CONSTRUCTOR, Space::VALUE)
        } else {
            (name.text(), Space::TYPE)
        };
        let bind = Bind {
            flags: BindingFlags::STATIC,
            ..Bind::item(id, space)
        };
        self.out.bind(bound, bind);
        let signature = self.out.signature();
        self.out[signature].returns = self.class.map(|it| it.instance);
        self.out[id].signature = Some(signature);
        (id, signature)
    }

    /// An extension type's representation, or a primary constructor. Either declares fields too.
    pub(super) fn header_constructor(&mut self, node: Node<'t>, head: Node<'t>, class: Node<'t>) {
        let representation = node.field("representation");
        let Some(written) = representation.or(node.part("primary_constructor")) else {
            return;
        };
        let name = match representation {
            Some(_) => children_of_kind(head, "identifier").nth(1),
            None => written.field("name"),
        };
        let (_, signature) = self.declare_constructor(name.unwrap_or(class), written, None);
        if let Some(name) = representation.and_then(|it| it.field("name")) {
            let (declared, kind) = (self.declared_in(written), ParameterKind::Positional);
            self.out
                .parameter(signature, name.text(), kind, false, declared);
            return self.header_field(name, written, declared);
        }
        let header = self.scoped(ScopeKind::Block, |this| {
            for (name, value) in this.parameters(signature, written) {
                this.local(name, value);
            }
            this.out.scope()
        });
        self.class = self.class.map(|it| Class {
            header: Some(header),
            ..it
        });
        for (index, parameter) in formals(written).into_iter().enumerate() {
            let node = parameter.node;
            if let Some(name) = node.field("name")
                && (node.has("final") || node.has("var"))
            {
                self.header_field(name, node, self.out[signature].parameters[index].declared);
            }
        }
    }

    /// Walks code that sees the primary constructor's parameters.
    pub(super) fn in_header<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let Some(header) = self.class.and_then(|it| it.header) else {
            return walk(self);
        };
        self.out.enter_scope(header);
        let result = walk(self);
        self.out.close_scope();
        result
    }

    fn header_field(&mut self, name: Node<'t>, whole: Node<'t>, declared: Option<TermId>) {
        if whole.has("final") && is_private(name.text()) {
            self.stable_fields.insert(name.text());
        }
        let id = self.out.declare(name, DefinitionKind::Field, whole, None);
        self.decorate(id, whole);
        let bind = Bind {
            definition: Some(id),
            ..typed(declared.unwrap_or(TermId::UNKNOWN))
        };
        self.out.bind(name.text(), bind);
    }

    fn initialisers(&mut self, list: Option<Node<'t>>) {
        let (Some(list), Some(class)) = (list, self.class) else {
            return;
        };
        let entries = children_of_kind(list, "initializer_list_entry");
        for entry in entries.chain(Some(list).filter(|it| it.kind() == "redirection")) {
            let Some(first) = operands(entry).next() else {
                continue;
            };
            let name = entry.part("identifier");
            match first.kind() {
                "this" => self.delegate(class.instance, name, "this", entry),
                "super" => {
                    let base = class.superclass;
                    let base = base.unwrap_or_else(|| self.out.builtin("Object", &[]));
                    self.delegate(base, name, "super", entry);
                }
                "field_initializer" => {
                    let value = self.part(first, "value");
                    if let Some(name) = first.field("name") {
                        let field = self.initialised_field(name);
                        self.out.expect(value, field);
                    }
                }
                _ => _ = self.expression(first),
            }
        }
    }

    /// The field that `this.name` or `name = …` sets.
    pub(super) fn initialised_field(&mut self, name: Node<'t>) -> TermId {
        let this = self.this(Term::This);
        let field = self.out.member_at(this, name, Space::VALUE);
        self.out.mark(field, ReferenceKind::Write);
        field
    }

    /// A call of a constructor of `instance`'s class. An unnamed one is called as `word`.
    pub(super) fn delegate(
        &mut self,
        instance: TermId,
        name: Option<Node<'t>>,
        word: &str,
        call: Node<'t>,
    ) {
        let class = self.out.term(Term::ClassOf(instance));
        let callee = match name {
            Some(name) => self.out.member_at(class, name, Space::TYPE),
            None => {
                let callee = match word {
                    "super" => class,
                    _ => self.out.silent_member(class, CONSTRUCTOR, Space::VALUE),
                };
                let word = self.out.intern(word);
                self.out
                    .refer(callee, word, ReferenceKind::Read, call.start())
            }
        };
        let arguments = self.arguments(call.part("arguments"));
        self.out.call(callee, &arguments, call.start());
    }

    /// What `prefix.Type<T>.name` names. The grammar takes `Type.name` for a type with a prefix.
    pub(super) fn constructor_named(&mut self, ty: Node<'t>, name: Option<Node<'t>>) -> TermId {
        let class = self.path(children_of_kind(ty, "type_identifier"), TYPE_NAME);
        let arguments = self.type_arguments(ty);
        let class = self.out.specialised(class, &arguments);
        match name.filter(|it| it.text() != CONSTRUCTOR) {
            Some(name) => self.out.member_at(class, name, Space::TYPE),
            None => class,
        }
    }
}
