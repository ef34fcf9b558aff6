//! Blocks, lambdas and `yield`, and what `self` is within a block.

use callweave_facts::{ParameterKind, ScopeId, ScopeKind, Term, TermId};

use super::literals::{items, spelling};
use super::{Body, Context, Extractor, Side, lists};
use crate::lowering::Lowering;
use crate::syntax::Node;

/// These yield one value, which a block with several parameters takes apart.
const YIELDING_ONE: &str = "each each_pair reverse_each map collect flat_map filter_map select filter reject find detect \
    any? all? none? count sum sort_by min_by max_by group_by partition to_h delete_if take_while drop_while";

/// These leave `self` as it is, besides those above.
const KEEPING_SELF: &str = "each_with_index each_key each_value each_with_object times upto tap then loop open \
    chdir timeout transaction synchronize";

/// Nobody writes more, and each position of a `yield` is kept.
const MOST_YIELDED: usize = 8;

impl<'t> Extractor<'t> {
    pub(super) fn block_of(
        &mut self,
        name: &str,
        call: Node<'t>,
        receiver: Option<TermId>,
        block: Node<'t>,
    ) -> TermId {
        let written = call.field("receiver");
        let here = Context {
            is_plain_block: false,
            ..self.here
        };
        let context = match (name, written.zip(receiver)) {
            ("lambda", None) => return self.lambda(block.field("parameters"), Some(block)),
            ("instance_eval" | "instance_exec", Some((_, object))) => here.evaluated_on(object),
            ("class_eval" | "module_eval" | "class_exec", Some((written, class))) => Context {
                is_conditional: true,
                ..Context::of_body(self.reopened(written, class))
            },
            ("included" | "prepended", None) if here.is_body => here,
            ("define_method", None) if here.is_body => here.running_on(here.side),
            ("define_method", None) if here.this_side == Some(Side::Class) => {
                here.running_on(Side::Instance)
            }
            ("define_method" | "define_singleton_method", _) => here.evaluated_on(TermId::UNKNOWN),
            ("configure", Some((written, _)))
                if written.text().trim_start_matches("::") == "RSpec" =>
            {
                Context {
                    is_plain_block: true,
                    ..here
                }
            }
            ("draw", Some((written, _))) if written.text().ends_with("routes") => {
                here.evaluated_on(self.rails_object("::ActionDispatch::Routing::Mapper"))
            }
            _ if lists(YIELDING_ONE, name) || lists(KEEPING_SELF, name) => here,
            // `Builder.define do … end` may well evaluate its block on an object of its own.
            (_, Some((written, _)))
                if matches!(written.kind(), "constant" | "scope_resolution")
                    && block.field("parameters").is_none() =>
            {
                let context = self.deferred();
                Context {
                    this: self.out.likely(context.this),
                    ..context
                }
            }
            _ => self.deferred(),
        };
        let value = self.block(Some(block), context, lists(YIELDING_ONE, name));
        self.rails_block(name, value);
        value
    }

    /// In a method, a block keeps its `self`. One that a class's body hands over may run on the class or on an
    /// instance, and one at the top of a file on anything.
    fn deferred(&mut self) -> Context<'t> {
        let here = Context {
            is_plain_block: false,
            ..self.here
        };
        if here.group.is_some() && here.is_body {
            here.running_on(Side::Instance)
        } else if here.is_body {
            let either = self.out.union(&[here.holder.instance, here.holder.class]);
            here.evaluated_on(self.out.likely(either))
        } else if here.holder.members == ScopeId::ROOT
            && here.this_side.is_none()
            && here.this == here.holder.instance
        {
            here.evaluated_on(self.out.likely(here.this))
        } else {
            here
        }
    }

    pub(super) fn block(
        &mut self,
        block: Option<Node<'t>>,
        context: Context<'t>,
        takes_apart: bool,
    ) -> TermId {
        let parameters = block.and_then(|it| it.field("parameters"));
        self.closure(parameters, block, context, takes_apart)
    }

    pub(super) fn lambda(
        &mut self,
        parameters: Option<Node<'t>>,
        block: Option<Node<'t>>,
    ) -> TermId {
        let context = self.deferred();
        self.bodies.push(Body {
            is_lambda: true,
            ..Body::default()
        });
        let lambda = self.closure(parameters, block, context, false);
        self.bodies.pop();
        lambda
    }

    fn closure(
        &mut self,
        parameters: Option<Node<'t>>,
        block: Option<Node<'t>>,
        context: Context<'t>,
        takes_apart: bool,
    ) -> TermId {
        let signature = self.out.signature();
        let takes_apart = takes_apart
            && items(parameters).nth(1).is_some()
            && items(parameters)
                .all(|it| matches!(it.kind(), "identifier" | "destructured_parameter"));
        self.out.open_loop();
        self.within(context, ScopeKind::Function, true, |this| {
            if parameters.is_none() || takes_apart {
                let of = this
                    .out
                    .parameter(signature, "", ParameterKind::Positional, true, None);
                if let Some(frame) = this.frames.last_mut().filter(|_| parameters.is_none()) {
                    frame.implicit = Some(of);
                }
                for (index, node) in (0..u16::MAX).zip(items(parameters)) {
                    let part = this.out.term(Term::Part { of, index });
                    this.take_apart(node, part);
                }
            } else {
                this.parameters(signature, parameters, "");
            }
            let value = block.map_or(TermId::NOTHING, |it| this.part(it, "body"));
            this.out[signature].returns = Some(value);
        });
        self.out.close_loop();
        self.out.term(Term::Function(signature))
    }

    /// `it`, `_1` or a later one, in a block that names no parameters.
    pub(super) fn implicit_parameter(&self, name: &str) -> Option<TermId> {
        let first = self.frames.last()?.implicit?;
        match name.as_bytes() {
            b"_1" => Some(first),
            b"it" if !self.here.is_body => Some(first),
            [b'_', b'2'..=b'9'] => Some(TermId::UNKNOWN),
            _ => None,
        }
    }

    /// `&:name` is a block that calls `name` on what it is given.
    pub(super) fn block_argument(&mut self, node: Node<'t>) -> TermId {
        let Some(inner) = items(node).next() else {
            return TermId::UNKNOWN;
        };
        let Some(name) = spelling(inner) else {
            if self.is_own_block(inner.text()) {
                self.yielded(&[TermId::UNKNOWN; MOST_YIELDED]);
            }
            return self.expression(inner);
        };
        let signature = self.out.signature();
        let element = self
            .out
            .parameter(signature, "", ParameterKind::Positional, false, None);
        let rest = self.spread();
        self.out[signature].returns = Some(self.send(element, name, &[rest], inner.start()));
        self.out.term(Term::Function(signature))
    }

    pub(super) fn is_own_block(&self, name: &str) -> bool {
        self.bodies
            .last()
            .is_some_and(|it| it.block_name == Some(name))
    }

    pub(super) fn yielded(&mut self, values: &[TermId]) {
        let Some(body) = self.bodies.iter_mut().rfind(|it| !it.is_lambda) else {
            return;
        };
        for (index, &value) in values.iter().take(MOST_YIELDED).enumerate() {
            match body.yielded.get_mut(index) {
                Some(known) => known.push(value),
                None => body.yielded.push(vec![value]),
            }
        }
    }
}
