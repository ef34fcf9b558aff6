//! What assignments and tests add to a declared type.

use callweave_facts::{BindingId, DefinitionKind};

use super::{Def, List, Shape, Solver, Ty, Tys, Unit};
use crate::Narrowing;

impl Solver<'_> {
    /// A variable's type after one of its bindings.
    pub(super) fn assigned(&mut self, unit: Unit, id: BindingId) -> Ty {
        let binding = self.binding(unit, id);
        let declared = binding.declared.map(|term| self.value(unit, term));
        let Some(term) = binding.value else {
            return declared.unwrap_or(Ty::NOTHING);
        };
        let Some(declared) = declared.filter(|it| it.is_known()) else {
            return self.value(unit, term);
        };
        let is_local = !self.facts(unit)[binding.scope].kind.is_outward();
        let is_union = matches!(self.shape(declared), Shape::Union(_));
        match self.dialect.narrowing {
            Narrowing::Never if self.has_holes(declared) => {
                let value = self.value(unit, term);
                if self.same_head(declared, value) && !self.has_holes(value) {
                    value
                } else {
                    declared
                }
            }
            Narrowing::Unions | Narrowing::Locals if is_local && is_union => {
                let value = self.value(unit, term);
                let mut kept = self.types.alternatives(declared);
                let values = self.types.alternatives(value);
                let is_sure = values.iter().all(|it| it.is_known() && !it.is_doubted());
                kept.retain(|one| {
                    is_sure && values.iter().any(|&value| self.view(value, *one).is_some())
                });
                if kept.is_empty() {
                    declared
                } else {
                    self.types.union(&kept)
                }
            }
            Narrowing::Locals if is_local => {
                let value = self.value(unit, term);
                let is_own = self.is_own_type(value);
                if is_own && !value.is_doubted() && !self.same_head(declared, value) {
                    value
                } else {
                    declared
                }
            }
            _ => declared,
        }
    }

    /// Whether a type leaves an argument to be inferred, as `Vec<_>` does.
    fn has_holes(&self, ty: Ty) -> bool {
        matches!(self.shape(ty), Shape::Instance(_, arguments) if self.types.slice(arguments).contains(&Ty::UNKNOWN))
    }

    pub(super) fn narrow(&mut self, value: Ty, to: Ty) -> Ty {
        if !to.is_known() {
            return self.types.doubted(value);
        }
        self.each(to, |solver, to| {
            if let Shape::Instance(def, _) = solver.shape(to)
                && solver.definition(def).kind == DefinitionKind::Variant
            {
                return solver.as_variant(value, def);
            }
            let mut kept = solver.types.alternatives(value);
            kept.retain(|one| solver.view(*one, to).is_some());
            if kept.is_empty() {
                return to;
            }
            // The test proves the type, though not a subtype or arguments that were only likely.
            let proven: Tys = kept
                .iter()
                .map(|&it| if it.is_doubted() { to } else { it })
                .collect();
            solver.types.union(&proven)
        })
    }

    fn as_variant(&mut self, value: Ty, variant: Def) -> Ty {
        let whole = self.enum_of(variant, List::EMPTY);
        let mut found = Tys::new();
        for mut one in self.types.alternatives(value) {
            if let Some(deref) = self.dialect.deref
                && self.view(one, whole).is_none()
            {
                one = self.invoke(one, deref);
            }
            if let Some(Shape::Instance(_, arguments)) =
                self.view(one, whole).map(|it| self.shape(it))
            {
                let arguments: Tys = self
                    .types
                    .items(arguments)
                    .iter()
                    .map(|&it| self.types.as_sure_as(it, one))
                    .collect();
                found.push(self.types.instance(variant, &arguments));
            }
        }
        if let Shape::Outside { .. } = self.shape(value)
            && found.is_empty()
        {
            // What another package's function wraps in the variant is that package's too.
            self.types.instance(variant, &[value, value])
        } else if found.is_empty() {
            self.types.instance(variant, &[])
        } else {
            self.types.union(&found)
        }
    }

    pub(super) fn exclude(&mut self, value: Ty, not: Ty) -> Ty {
        let mut kept = self.types.alternatives(value);
        let excluded = self.types.alternatives(not);
        kept.retain(|one| {
            !excluded
                .iter()
                .any(|&not| not.is_known() && self.view(*one, not).is_some())
        });
        if kept.is_empty() {
            Ty::UNKNOWN
        } else {
            self.types.union(&kept)
        }
    }
}
