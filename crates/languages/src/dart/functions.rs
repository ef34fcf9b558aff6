//! Functions, methods, accessors, operators and lambdas.

use callweave_facts::{
    Bind, BindingFlags, Context, DefinitionFlags, DefinitionKind, ParameterKind, ScopeKind,
    SignatureId, Space, Term, TermId,
};

use super::{Body, Extractor, children_of_kind, operands};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// The name of `-x`, as `a - b` has the plain one.
pub(super) const NEGATION: &str = "unary-";

pub(super) struct Formal<'t> {
    pub node: Node<'t>,
    kind: ParameterKind,
    optional: bool,
    default: Option<Node<'t>>,
}

/// The parameters in the list that a node holds.
pub(super) fn formals(holder: Node<'_>) -> Vec<Formal<'_>> {
    let list = holder.part("formal_parameter_list").unwrap_or(holder);
    let plain = |node| Formal {
        node,
        kind: ParameterKind::Positional,
        optional: false,
        default: None,
    };
    let mut all: Vec<Formal<'_>> = children_of_kind(list, "formal_parameter")
        .map(plain)
        .collect();
    for group in children_of_kind(list, "optional_formal_parameters") {
        let kind = match group.has("{") {
            true => ParameterKind::KeywordOnly,
            false => ParameterKind::Positional,
        };
        let mut previous = "";
        for part in group.parts() {
            match (part.kind(), previous, all.last_mut()) {
                ("formal_parameter", ..) => all.push(Formal {
                    kind,
                    optional: previous != "required",
                    ..plain(part)
                }),
                (_, "=" | ":", Some(last)) => last.default = Some(part),
                _ => {}
            }
            previous = part.kind();
        }
    }
    all
}

impl<'t> Extractor<'t> {
    /// `head` holds the modifiers, and `written` the name, the result and the parameters.
    pub(super) fn function(&mut self, whole: Node<'t>, head: Node<'t>, written: Node<'t>) {
        let Some(name) = written.field("name").or(written.field("operator")) else {
            return;
        };
        let body = whole.part("function_body");
        let is_member = self.class.is_some_and(|it| it.members == self.out.scope());
        let (kind, space) = match written.kind() {
            "getter_signature" => (DefinitionKind::Property, Space::VALUE),
            "setter_signature" => (DefinitionKind::Property, Space::FIELD),
            _ if is_member => (DefinitionKind::Method, Space::VALUE),
            _ => (DefinitionKind::Function, Space::VALUE),
        };
        let id = self.out.declare(name, kind, whole, body);
        if name.text() == "-" && formals(written).is_empty() {
            self.out[id].name = self.out.intern(NEGATION);
        }
        let (is_static, flags) = (head.has("static"), &mut self.out[id].flags);
        flags.set(DefinitionFlags::FINAL, is_static);
        flags.set(DefinitionFlags::ASYNC, body.is_some_and(is_async));
        flags.set(
            DefinitionFlags::ABSTRACT,
            is_member && body.is_none() && !head.has("external"),
        );
        self.out.enter_definition(id);
        self.decorate(id, whole);
        let signature = self.out.signature();
        self.out[id].signature = Some(signature);
        let declared = self.scoped(ScopeKind::Function, |this| {
            this.out[signature].type_parameters = this.type_parameters(written);
            let declared = this.declared_in(written);
            this.parameters(signature, written);
            let overridden = (is_member && !is_static).then(|| this.overridden(name.text()));
            this.out[signature].context = overridden.map(Context::Expected);
            let returned = this.body(body, declared);
            let returns =
                declared.unwrap_or_else(|| this.undeclared_result(returned, overridden, kind));
            this.out[signature].returns = Some(returns);
            declared
        });
        self.out.leave_definition();
        let mut bind = Bind::item(id, space);
        bind.flags.set(BindingFlags::STATIC, is_static);
        // Reading a getter through its class would otherwise give the function.
        bind.declared = declared.filter(|_| is_static && written.kind() == "getter_signature");
        let name = self.out[self.out[id].name].to_owned();
        self.publish(&name, bind);
    }

    /// The member of this name in the bases of the class around the code.
    fn overridden(&mut self, name: &str) -> TermId {
        let base = self.this(Term::Super);
        self.out.silent_member(base, name, Space::VALUE)
    }

    /// Only a local function's result is inferred. Any other is that of what it overrides, or else `dynamic`.
    fn undeclared_result(
        &mut self,
        returned: TermId,
        overridden: Option<TermId>,
        kind: DefinitionKind,
    ) -> TermId {
        if !self.bodies.is_empty() {
            return returned;
        }
        let inherited = overridden.map_or(TermId::UNKNOWN, |it| match kind {
            DefinitionKind::Property => it,
            _ => self.out.silent_call(it, &[]),
        });
        let likely = self.out.term(Term::Likely(returned));
        self.out.first(&[inherited, likely])
    }

    /// Binds the plain parameters. Gives `this.x` and `super.x`, which only the initialisers see.
    pub(super) fn parameters(
        &mut self,
        signature: SignatureId,
        holder: Node<'t>,
    ) -> Vec<(&'t str, TermId)> {
        let mut initialising = Vec::new();
        for formal in formals(holder) {
            children_of_kind(formal.node, "annotation").for_each(|it| _ = self.annotation(it));
            let special = (formal.node.part("field_formal_parameter"))
                .or(formal.node.part("super_formal_parameter"));
            let node = special.unwrap_or(formal.node);
            let name = node.part("identifier");
            let mut declared = self.declared_with_parameters(node);
            if let Some(name) = name.filter(|_| special.is_some()) {
                let field = self.field_behind(node, name);
                declared = declared.or(Some(field));
            }
            // A context gives types by position, which says nothing of a named parameter.
            if formal.kind == ParameterKind::KeywordOnly {
                declared.get_or_insert(TermId::UNKNOWN);
            }
            if let Some(default) = formal.default {
                self.expression(default);
            }
            let name = name.map_or("", Node::text);
            // The argument for `{this._x}` is `x:`.
            let keyword = match formal.kind {
                ParameterKind::KeywordOnly => name.strip_prefix('_').unwrap_or(name),
                _ => name,
            };
            let value =
                self.out
                    .parameter(signature, keyword, formal.kind, formal.optional, declared);
            match special {
                Some(_) => initialising.push((name, value)),
                None => self.local(name, value),
            }
        }
        initialising
    }

    /// `super.x` has the type of the superclass's parameter, which is mostly that of its field `x`.
    fn field_behind(&mut self, parameter: Node<'t>, name: Node<'t>) -> TermId {
        if parameter.has("this") {
            return self.initialised_field(name);
        }
        let field = self.overridden(name.text());
        self.out.term(Term::Likely(field))
    }

    /// Walks a function's body, and gives what a call of it would.
    pub(super) fn body(&mut self, body: Option<Node<'t>>, declared: Option<TermId>) -> TermId {
        let Some(body) = body else {
            return TermId::UNKNOWN;
        };
        self.bodies.push(Body {
            declared,
            ..Body::default()
        });
        for part in operands(body) {
            if part.kind() == "block" {
                self.statement(part);
            } else {
                self.returned(part);
            }
        }
        let returned = self.bodies.pop().unwrap_or_default().returned;
        let value = self.out.union(&returned);
        match body.parts().next().map_or("", Node::kind) {
            "async" => {
                let value = self.awaited(value);
                self.out.builtin("Future", &[value])
            }
            "async*" => self.out.builtin("Stream", &[TermId::UNKNOWN]),
            "sync*" => self.out.builtin("Iterable", &[TermId::UNKNOWN]),
            _ => value,
        }
    }

    pub(super) fn returned(&mut self, node: Node<'t>) {
        let declared = self.bodies.last().and_then(|it| it.declared);
        let value = self.expected(node, declared);
        if let Some(body) = self.bodies.last_mut() {
            body.returned.push(value);
        }
    }

    pub(super) fn lambda(&mut self, node: Node<'t>) -> TermId {
        let signature = self.out.signature();
        self.scoped(ScopeKind::Function, |this| {
            this.out[signature].type_parameters = this.type_parameters(node);
            this.parameters(signature, node);
            this.out[signature].returns = Some(this.body(node.field("body"), None));
        });
        self.out.term(Term::Function(signature))
    }
}

fn is_async(body: Node<'_>) -> bool {
    body.has("async") || body.has("async*")
}
