//! `include`, `prepend` and `extend`, within a class and from outside it.

use callweave_facts::{Base, BaseKind, ReferenceKind, Space, TermId};

use super::literals::arguments;
use super::{Extractor, Holder, ROOT, Side, model};
use crate::syntax::Node;

/// The module that `ActiveSupport::Concern` mixes into each class that includes a concern.
pub(super) const CLASS_METHODS: &str = "ClassMethods";

/// More than the resolver follows.
const MOST_BASES: usize = 128;

impl<'t> Extractor<'t> {
    /// A later mixin is searched first.
    pub(super) fn add_base(&mut self, holder: Holder, term: TermId, kind: BaseKind) {
        match holder.definition {
            Some(id) if self.out[id].bases.len() < MOST_BASES => {
                self.out[id].bases.insert(0, Base { term, kind })
            }
            _ => {}
        }
    }

    /// A module that only wraps classes has no instances, and stands for itself.
    pub(super) fn inherit(&mut self, holder: Holder, class: TermId, kind: BaseKind) {
        self.out.mark(class, ReferenceKind::Base);
        let mut base = self.instance_of(class, &[]);
        if kind == BaseKind::Mixin {
            base = self.out.first(&[base, class]);
        }
        self.add_base(holder, base, kind);
    }

    /// `given` are the values of the call's arguments.
    pub(super) fn mix(&mut self, name: &str, call: Node<'t>, receiver: TermId, given: &[TermId]) {
        let written = call.field("receiver").filter(|it| it.kind() != "self");
        let is_hook = matches!(self.here.method, Some("included" | "prepended"))
            && written.is_some_and(|it| it.kind() == "identifier");
        let kind = match (name, self.here.side) {
            ("extend", _) if is_hook => BaseKind::OfHeirs,
            ("extend", _) | (_, Side::Class) if !is_hook => BaseKind::OfClass,
            ("prepend", _) => BaseKind::Precedes,
            _ => BaseKind::Mixin,
        };
        let holder = self.here.holder;
        let is_own =
            holder.definition.is_some() && (is_hook || (written.is_none() && self.here.is_body));
        let is_module =
            |it: &Node<'_>| matches!(it.kind(), "constant" | "scope_resolution" | "self");
        let modules: Vec<_> = arguments(call)
            .zip(given)
            .filter(|it| is_module(&it.0))
            .collect();
        for (node, &module) in modules.into_iter().rev() {
            if is_own && node.text().ends_with("ActiveSupport::Concern") {
                self.concerns
                    .push((holder, self.namespace_within(CLASS_METHODS)));
            } else if is_own {
                self.inherit(holder, module, kind);
            } else {
                self.mix_from_outside(written, receiver, module, kind);
            }
        }
    }

    /// Gives each concern its `ClassMethods`, if the file has that module.
    pub(super) fn finish_concerns(&mut self) {
        for (holder, name) in std::mem::take(&mut self.concerns) {
            if self.opened.contains_key(&name) {
                let inner = self.free(CLASS_METHODS, holder.members, Space::TYPE);
                self.inherit(holder, inner, BaseKind::OfHeirs);
            }
        }
    }

    /// Whether and when such code runs is not known.
    fn mix_from_outside(
        &mut self,
        written: Option<Node<'t>>,
        receiver: TermId,
        module: TermId,
        kind: BaseKind,
    ) {
        let (target, name) = match written {
            Some(it) if matches!(it.kind(), "constant" | "scope_resolution") => (
                self.instance_of(receiver, &[]),
                it.field("name").unwrap_or(it).text(),
            ),
            // `config.include Helpers`, within `RSpec.configure`.
            Some(it)
                if self.is_test
                    && it.kind() == "identifier"
                    && "configuration".starts_with(it.text()) =>
            {
                (self.out.builtin(model::GROUP, &[]), model::GROUP)
            }
            None if self.frames.len() == 1 && kind == BaseKind::Mixin => {
                (self.here.holder.instance, ROOT)
            }
            _ => return,
        };
        let mixin = self.instance_of(module, &[]);
        let mixin = self.out.first(&[mixin, module]);
        let mixin = self.out.likely(mixin);
        self.add_from_outside(target, name, mixin, kind);
    }

    pub(super) fn add_from_outside(
        &mut self,
        target: TermId,
        name: &str,
        mixin: TermId,
        kind: BaseKind,
    ) {
        let id = self.out.open_extension(target, name, Some(mixin));
        self.out.close_scope();
        self.out[id].base_kind = kind;
    }
}
