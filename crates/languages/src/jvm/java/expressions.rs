//! Expressions.

use callweave_facts::{ReferenceKind, ScopeKind, Signature, Space, Term, TermId};

use super::{Body, Extractor};
use crate::jvm::CONSTRUCTOR;
use crate::lowering::Lowering;
use crate::syntax::Node;

/// What stands before a dot may be a variable, a class or a package.
const QUALIFIER: Space = Space::FIELD.union(Space::TYPE);

impl<'t> Extractor<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> TermId {
        self.nested(node, |this| this.lower(node, Space::FIELD))
    }

    fn qualifier(&mut self, node: Option<Node<'t>>) -> TermId {
        node.map_or(TermId::UNKNOWN, |node| {
            self.nested(node, |this| this.lower(node, QUALIFIER))
        })
    }

    pub(super) fn part(&mut self, node: Node<'t>, field: &str) -> TermId {
        node.field(field)
            .map_or(TermId::UNKNOWN, |it| self.expression(it))
    }

    /// Walks every child, and gives the first one's value.
    pub(super) fn first_of(&mut self, node: Node<'t>) -> TermId {
        self.arguments(Some(node))
            .first()
            .copied()
            .unwrap_or(TermId::NOTHING)
    }

    pub(super) fn arguments(&mut self, list: Option<Node<'t>>) -> Vec<TermId> {
        list.into_iter()
            .flat_map(Node::children)
            .map(|it| self.expression(it))
            .collect()
    }

    fn lower(&mut self, node: Node<'t>, space: Space) -> TermId {
        let suffix = || {
            node.text()
                .bytes()
                .next_back()
                .unwrap_or_default()
                .to_ascii_lowercase()
        };
        match node.kind() {
            "identifier" => self.out.name_at(node, space),
            "this" => self.this(None, Term::This),
            "super" => self.this(None, Term::Super),
            "field_access" => match node.field("field") {
                Some(field) if field.kind() == "this" => {
                    self.this(node.field("object"), Term::This)
                }
                Some(field) => {
                    let of = self.qualifier(node.field("object"));
                    self.out.member_at(of, field, space)
                }
                None => TermId::UNKNOWN,
            },
            "method_invocation" => self.invocation(node),
            "explicit_constructor_invocation" => self.delegation(node),
            "object_creation_expression" => self.creation(node),
            "method_reference" => self.method_reference(node),
            "lambda_expression" => self.lambda(node),
            "string_literal" => self.out.term(Term::Text(node.span())),
            "null_literal" => TermId::NOTHING,
            "true" | "false" => self.out.builtin("Boolean", &[]),
            "character_literal" => self.out.builtin("Character", &[]),
            kind if kind.ends_with("integer_literal") && suffix() == b'l' => {
                self.out.builtin("Long", &[])
            }
            kind if kind.ends_with("integer_literal") => self.out.term(Term::Integer(0)),
            kind if kind.ends_with("point_literal") => self
                .out
                .builtin(if suffix() == b'f' { "Float" } else { "Double" }, &[]),
            "class_literal" => {
                let class = self.type_of(node.children().next());
                self.out.builtin("Class", &[class])
            }
            "cast_expression" => {
                let types: Vec<TermId> = node
                    .fields("type")
                    .map(|it| self.type_of(Some(it)))
                    .collect();
                let (value, to) = (
                    self.part(node, "value"),
                    types.first().copied().unwrap_or(TermId::UNKNOWN),
                );
                self.out.expect(value, to);
                to
            }
            "assignment_expression" => {
                let (right, left) = (self.part(node, "right"), self.part(node, "left"));
                self.out.mark(left, ReferenceKind::Write);
                self.out.expect(right, left);
                left
            }
            "update_expression" => {
                let variable = self.first_of(node);
                self.out.mark(variable, ReferenceKind::Write);
                variable
            }
            "unary_expression" if node.has("!") => {
                self.first_of(node);
                self.out.builtin("Boolean", &[])
            }
            "binary_expression" => self.binary(node),
            "ternary_expression" => {
                self.out.decision();
                let [_, then, otherwise] =
                    ["condition", "consequence", "alternative"].map(|it| self.part(node, it));
                self.out.union(&[then, otherwise])
            }
            "instanceof_expression" => {
                let (value, declared) =
                    (self.part(node, "left"), self.declared(node.field("right")));
                node.field("name")
                    .into_iter()
                    .for_each(|it| self.out.local(it.text(), Space::FIELD, declared, None));
                node.field("pattern")
                    .into_iter()
                    .for_each(|it| self.pattern(it, value));
                self.out.builtin("Boolean", &[])
            }
            "type_pattern" | "record_pattern" => {
                self.pattern(node, TermId::UNKNOWN);
                TermId::UNKNOWN
            }
            "array_access" => {
                let (of, key) = (self.part(node, "array"), self.part(node, "index"));
                self.out.term(Term::Index { of, key })
            }
            "array_creation_expression" => {
                let element = self.type_of(node.field("type"));
                node.fields("dimensions")
                    .chain(node.field("value"))
                    .for_each(|it| _ = self.first_of(it));
                self.with_dimensions(element, node)
            }
            "switch_expression" => self.switch(node),
            "annotation" | "marker_annotation" => self.annotation(node),
            "parenthesized_expression" | "unary_expression" | "pattern" | "guard" => {
                self.first_of(node)
            }
            "type_identifier" | "scoped_type_identifier" | "generic_type" | "array_type" => {
                let instance = self.type_of(Some(node));
                self.class_of(instance)
            }
            _ => {
                // Tables of constants can be very long, and say nothing.
                node.children()
                    .filter(|it| !it.kind().ends_with("_literal") || it.kind() == "class_literal")
                    .for_each(|it| self.statement(it));
                TermId::UNKNOWN
            }
        }
    }

    /// `this` or `super`, of the class that `outer` names or else of the innermost.
    fn this(
        &mut self,
        outer: Option<Node<'_>>,
        term: fn(callweave_facts::ScopeId) -> Term,
    ) -> TermId {
        let name = outer.map(|it| it.field("field").unwrap_or(it).text());
        let class = self
            .classes
            .iter()
            .rev()
            .find(|it| name.is_none_or(|name| name == it.name));
        class
            .map(|it| term(it.members))
            .map_or(TermId::UNKNOWN, |it| self.out.term(it))
    }

    fn binary(&mut self, node: Node<'t>) -> TermId {
        let (left, right) = (self.part(node, "left"), self.part(node, "right"));
        let is_text = |term: TermId| matches!(self.out[term], Term::Text(_));
        match node.field("operator").map_or("", Node::kind) {
            "&&" | "||" => self.out.decision(),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => {}
            "+" if is_text(left) || is_text(right) => {
                return self.out.term(Term::Text(callweave_facts::Span::default()));
            }
            "<<" | ">>" | ">>>" => return left,
            _ => return self.out.union(&[left, right]),
        }
        self.out.builtin("Boolean", &[])
    }

    fn invocation(&mut self, node: Node<'t>) -> TermId {
        let Some(name) = node.field("name") else {
            return TermId::UNKNOWN;
        };
        let callee = match node.field("object") {
            None => self.out.name_at(name, Space::VALUE),
            Some(object) => {
                let names_class = || self.classes.iter().any(|it| it.name == object.text());
                let is_of_outer = object.kind() != "super" && node.has("super") && names_class();
                let of = if is_of_outer {
                    self.this(Some(object), Term::Super)
                } else {
                    self.qualifier(Some(object))
                };
                self.out.member_at(of, name, Space::VALUE)
            }
        };
        let types = self.type_arguments(node.field("type_arguments"));
        let (callee, arguments) = (
            self.out.specialised(callee, &types),
            self.arguments(node.field("arguments")),
        );
        self.out.call(callee, &arguments, name.start())
    }

    /// `this(…)` or `super(…)`.
    fn delegation(&mut self, node: Node<'t>) -> TermId {
        let (Some(word), Some(&class)) = (node.field("constructor"), self.classes.last()) else {
            return TermId::UNKNOWN;
        };
        self.part(node, "object");
        let callee = if word.kind() == "this" {
            let this = self.this(None, Term::This);
            self.out.silent_member(this, CONSTRUCTOR, Space::VALUE)
        } else {
            let base = class
                .superclass
                .unwrap_or_else(|| self.out.builtin("Object", &[]));
            self.class_of(base)
        };
        let (name, arguments) = (
            self.out.intern(word.kind()),
            self.arguments(node.field("arguments")),
        );
        self.out
            .refer(callee, name, ReferenceKind::Read, word.start());
        self.out.call(callee, &arguments, word.start())
    }

    fn creation(&mut self, node: Node<'t>) -> TermId {
        let Some(written) = node.field("type") else {
            return TermId::UNKNOWN;
        };
        let (path, types) = match node.parts().next().filter(|it| it.kind() != "new") {
            Some(outer) if written.kind() == "type_identifier" => {
                let outer = self.expression(outer);
                (self.out.member_at(outer, written, Space::TYPE), Vec::new())
            }
            _ => self.type_path(written),
        };
        let (callee, arguments) = (
            self.out.specialised(path, &types),
            self.arguments(node.field("arguments")),
        );
        let call = self.out.call(callee, &arguments, written.start());
        let arguments = self.out.run(&types);
        let instance = self.out.term(Term::Type { path, arguments });
        node.part("class_body")
            .into_iter()
            .for_each(|body| self.anonymous_class(instance, written, body));
        let is_diamond = written.kind() == "generic_type" && types.is_empty();
        if is_diamond { call } else { instance }
    }

    fn method_reference(&mut self, node: Node<'t>) -> TermId {
        let of = self.qualifier(node.children().next());
        match node
            .parts()
            .next_back()
            .filter(|it| it.kind() == "identifier")
        {
            Some(name) => self.out.member_at(of, name, Space::VALUE),
            None => of,
        }
    }

    fn lambda(&mut self, node: Node<'t>) -> TermId {
        let signature = self.out.signature();
        self.out.open_scope(ScopeKind::Function);
        self.parameters(signature, node.field("parameters"));
        self.bodies.push(Body::default());
        let value = match node.field("body") {
            Some(body) if body.kind() == "block" => {
                self.statement(body);
                None
            }
            body => body.map(|it| self.expression(it)),
        };
        let returned = self.bodies.pop().unwrap_or_default().returned;
        self.out[signature].returns = Some(value.unwrap_or_else(|| self.out.union(&returned)));
        self.out.close_scope();
        let index = Signature::EXPECTED;
        let expected = self.out.term(Term::Parameter { signature, index });
        let name = self.out.intern("lambda");
        self.out
            .refer(expected, name, ReferenceKind::Lambda, node.span().start);
        self.out.term(Term::Function(signature))
    }
}
