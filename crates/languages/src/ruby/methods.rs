//! Methods and their parameters.

use callweave_facts::{
    Bind, BindingFlags, DefinitionFlags, DefinitionId, DefinitionKind, ParameterKind, ScopeId,
    ScopeKind, SignatureId, Span, Term, TermId, Visibility,
};

use super::literals::items;
use super::{Body, CONSTRUCTOR, Context, Extractor, Side};
use crate::comments;
use crate::lowering::Lowering;
use crate::syntax::Node;

/// Definitions of one method under different conditions. Real code has two or three.
const MOST_TWINS: usize = 16;

impl<'t> Extractor<'t> {
    pub(super) fn method(&mut self, node: Node<'t>) -> TermId {
        let Some(name) = node.field("name") else {
            self.values(node);
            return TermId::UNKNOWN;
        };
        let around = self.here;
        if let Some(object) = node.field("object") {
            let class = self.expression(object);
            self.here = Context {
                side: Side::Class,
                is_conditional: around.is_conditional,
                ..Context::of_body(self.reopened(object, class))
            };
        } else if !around.is_body
            && !around.is_plain_block
            && self.frames.last().is_some_and(|it| it.is_closure)
        {
            // A block may be evaluated on any class.
            self.here.holder = self.reopened(node, TermId::UNKNOWN);
        }
        let id = self.declare_method(name.text(), name, node);
        let parameters = node.field("parameters");
        self.out[id].header.end = parameters.unwrap_or(name).span().end;
        self.bind_method(id);
        let is_test = self.is_test
            && name.text().starts_with("test_")
            && self.here.side == Side::Instance
            && self.here.holder.definition.is_some()
            && items(parameters).next().is_none();
        self.out[id].flags.set(DefinitionFlags::TEST, is_test);
        self.function(id, Some(name.text()), parameters, node.field("body"), false);
        self.here = around;
        TermId::UNKNOWN
    }

    /// A method of the current holder, not yet bound. `at` is where its name is written.
    pub(super) fn declare_method(
        &mut self,
        name: &str,
        at: Node<'t>,
        whole: Node<'t>,
    ) -> DefinitionId {
        let (holder, text) = (self.here.holder, whole.file_text());
        let kind = match name {
            _ if holder.members == ScopeId::ROOT => DefinitionKind::Function,
            CONSTRUCTOR if self.here.side == Side::Instance => DefinitionKind::Constructor,
            _ => DefinitionKind::Method,
        };
        self.out.enter_scope(holder.members);
        let id = self.out.define(name, kind, whole.span(), at.start());
        self.out.close_scope();
        if kind == DefinitionKind::Method {
            self.out[id].visibility = self.here.visibility;
        }
        if holder
            .definition
            .is_some_and(|it| self.out[it].flags.contains(DefinitionFlags::LOCAL))
        {
            self.out[id].flags |= DefinitionFlags::LOCAL;
        }
        self.out[id].header.end = whole.field("block").map_or(whole.span().end, Node::start);
        let before = text.get(..whole.bytes().start).unwrap_or_default();
        let marks = [
            "private ",
            "protected ",
            "private_class_method ",
            "module_function ",
        ];
        let before = marks
            .iter()
            .find_map(|it| before.strip_suffix(it))
            .unwrap_or(before);
        comments::document(
            &mut self.out,
            id,
            text,
            comments::above(text, before.len() as u32),
        );
        id
    }

    pub(super) fn bind_method(&mut self, id: DefinitionId) {
        self.bind_method_on(self.here.side, id);
        if self.here.copies_to_class {
            self.bind_method_on(Side::Class, id);
        }
    }

    /// It replaces an earlier one of its name. Under a condition, either may stand.
    pub(super) fn bind_method_on(&mut self, side: Side, id: DefinitionId) {
        let (members, name) = (
            self.here.holder.members,
            self.out[self.out[id].name].to_owned(),
        );
        let standing = self
            .methods
            .entry((members, name.clone(), side))
            .or_default();
        if !standing.is_empty() && (!self.here.is_conditional || standing.len() == MOST_TWINS) {
            standing
                .iter()
                .for_each(|&it| self.out[it].definition = Some(id));
            return;
        }
        standing.push(
            self.out
                .bind_in(members, &name, Bind::item(id, side.space())),
        );
        if standing.len() > 1 {
            standing
                .iter()
                .for_each(|&it| self.out[it].flags |= BindingFlags::DORMANT);
        }
    }

    pub(super) fn method_named(&self, name: &str, side: Side) -> Option<DefinitionId> {
        let key = (self.here.holder.members, name.to_owned(), side);
        self.out[*self.methods.get(&key)?.last()?].definition
    }

    /// The signature and the code of a method, written with `def` or as a block.
    pub(super) fn function(
        &mut self,
        id: DefinitionId,
        name: Option<&'t str>,
        parameters: Option<Node<'t>>,
        body: Option<Node<'t>>,
        is_closure: bool,
    ) {
        let mut context = Context {
            method: name,
            ..self.here.running_on(self.here.side)
        };
        if self.here.copies_to_class {
            context.this = self.out.union(&[context.holder.class, context.this]);
            context.this_side = Some(Side::Class);
        }
        let signature = self.out.signature();
        self.out[id].signature = Some(signature);
        let doc = self.doc_of(id, body.or(parameters));
        self.out.enter_definition(id);
        self.bodies.push(Body::default());
        self.within(context, ScopeKind::Function, is_closure, |this| {
            this.parameters(signature, parameters, doc);
            let last = body.map_or(TermId::NOTHING, |it| this.expression(it));
            let Body {
                mut returned,
                yielded,
                ..
            } = this.bodies.pop().unwrap_or_default();
            returned.push(last);
            let mut result = this.out.union(&returned);
            if let Some(documented) = this.tagged(doc, "@return", None) {
                result = this.out.first(&[result, documented]);
            }
            this.out[signature].returns = Some(result);
            let mut passed: Vec<TermId> = yielded.iter().map(|it| this.out.union(it)).collect();
            for (index, documented) in this.all_tagged(doc, "@yieldparam").into_iter().enumerate() {
                match passed.get(index) {
                    Some(&found) => passed[index] = this.out.first(&[found, documented]),
                    None => passed.push(documented),
                }
            }
            let block = (!passed.is_empty()).then(|| this.out.function_type(&passed, None));
            this.close_signature(signature, block);
        });
        self.out.leave_definition();
    }

    pub(super) fn doc_of(&self, id: DefinitionId, any: Option<Node<'t>>) -> &'t str {
        let doc: Span = self.out[id].doc;
        any.map_or("", |it| doc.of(it.file_text()))
    }

    /// Every method takes a block. One with no keywords of its own takes any, as a hash for its last parameter.
    pub(super) fn close_signature(&mut self, signature: SignatureId, block: Option<TermId>) {
        let parameters = &self.out[signature].parameters;
        let is_keyword = |kind| {
            matches!(
                kind,
                ParameterKind::KeywordOnly | ParameterKind::KeywordRest
            )
        };
        if !parameters.is_empty() && !parameters.iter().any(|it| is_keyword(it.kind)) {
            self.out
                .parameter(signature, "**", ParameterKind::KeywordRest, true, None);
        }
        self.out
            .parameter(signature, "&", ParameterKind::KeywordOnly, true, block);
    }

    pub(super) fn parameters(&mut self, signature: SignatureId, list: Option<Node<'t>>, doc: &str) {
        // Arguments fill required parameters first, wherever those stand.
        let mut is_past_optional = false;
        for node in items(list) {
            let name = node
                .field("name")
                .or(Some(node).filter(|it| it.kind() == "identifier"));
            let name = name.map_or("", Node::text);
            let (kind, whole) = match node.kind() {
                "block_parameter" => {
                    self.bodies
                        .last_mut()
                        .into_iter()
                        .for_each(|it| _ = it.block_name.get_or_insert(name));
                    let value = self.out.builtin("Proc", &[]);
                    self.new_local(name, value);
                    continue;
                }
                "hash_splat_nil" => continue,
                "splat_parameter" | "forward_parameter" => (ParameterKind::Rest, Some("Array")),
                "hash_splat_parameter" => (ParameterKind::KeywordRest, Some("Hash")),
                "keyword_parameter" => (ParameterKind::KeywordOnly, None),
                _ => (ParameterKind::Positional, None),
            };
            let default = node.field("value").map(|it| self.expression(it));
            let optional =
                default.is_some() || (is_past_optional && kind == ParameterKind::Positional);
            is_past_optional |= optional || kind == ParameterKind::Rest;
            let value = self.out.parameter(signature, name, kind, optional, None);
            let likely = self.tagged(doc, "@param", Some(name)).or(default);
            self.out[signature]
                .parameters
                .last_mut()
                .into_iter()
                .for_each(|it| it.likely = likely);
            let value = whole.map_or(value, |it| self.out.builtin(it, &[]));
            self.take_apart(node, value);
        }
    }

    /// Binds a parameter's name, or the names in `(a, b)`.
    pub(super) fn take_apart(&mut self, node: Node<'t>, of: TermId) {
        if node.kind() != "destructured_parameter" {
            return self.new_local(node.field("name").unwrap_or(node).text(), of);
        }
        let of = if node.has("splat_parameter") {
            TermId::UNKNOWN
        } else {
            of
        };
        for (index, item) in (0..u16::MAX).zip(items(node)) {
            let part = self.out.term(Term::Part { of, index });
            self.nested(item, |this| {
                this.take_apart(item, part);
                part
            });
        }
    }

    /// A method with no code of its own: an accessor, an alias, a delegate. With no `arity` it takes anything.
    pub(super) fn forwarder(
        &mut self,
        name: &str,
        at: Node<'t>,
        whole: Node<'t>,
        arity: Option<usize>,
        result: impl FnOnce(&mut Self) -> TermId,
    ) -> DefinitionId {
        let (id, signature) = (self.declare_method(name, at, whole), self.out.signature());
        self.out[id].signature = Some(signature);
        match arity {
            Some(0) => {}
            Some(_) => {
                _ = self
                    .out
                    .parameter(signature, "value", ParameterKind::Positional, false, None)
            }
            None => {
                _ = self
                    .out
                    .parameter(signature, "*", ParameterKind::Rest, true, None)
            }
        }
        self.close_signature(signature, None);
        self.out.enter_definition(id);
        let context = self.here.running_on(self.here.side);
        let mut returns = self.within(context, ScopeKind::Function, false, result);
        if let Some(documented) = self.tagged(self.doc_of(id, Some(whole)), "@return", None) {
            returns = self.out.first(&[returns, documented]);
        }
        self.out[signature].returns = Some(returns);
        self.out.leave_definition();
        self.bind_method(id);
        id
    }

    pub(super) fn set_visibility(&mut self, name: &str, side: Side, visibility: Visibility) {
        if let Some(id) = self.method_named(name, side) {
            self.out[id].visibility = visibility;
        }
    }
}
