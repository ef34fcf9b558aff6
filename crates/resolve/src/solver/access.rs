//! Leaving out what a file may not name, so that it neither hides nor rivals what the file means.

use callweave_facts::{BindingFlags, BindingId, Space};

use super::types::Access;
use super::{Def, Shape, Solver, Ty, Unit};

impl<'t> Solver<'t> {
    pub(super) fn may_name(&mut self, from: Unit, unit: Unit, binding: BindingId) -> bool {
        if !self.dialect.checks_access || from == unit {
            return true;
        }
        let files = self.file(from).zip(self.file(unit));
        let Some(((from, home), id)) = files.zip(self.binding(unit, binding).definition) else {
            return true;
        };
        let definition = self.definition(Def { unit, id });
        self.consult(|rules, project| rules.may_name(project, from, home, definition))
    }

    /// A member, as the code of `from` sees it.
    pub fn member_from(&mut self, from: Unit, owner: Ty, name: &'t str, space: Space) -> Ty {
        let found = self.member(owner, name, space);
        if !self.dialect.checks_access || !self.is_place(found) {
            return found;
        }
        let mut kept = self.types.alternatives(found);
        kept.retain(|one| match self.shape(*one) {
            Shape::Place(place) => self.may_name(from, place.unit, place.binding),
            _ => true,
        });
        let is_rightly_reached = |one: Ty| match self.shape(one) {
            Shape::Place(place) => {
                let flags = self.facts(place.unit)[place.binding].flags;
                Some(flags.contains(BindingFlags::STATIC) == (place.access == Access::Class))
            }
            _ => None,
        };
        if kept.iter().any(|&it| is_rightly_reached(it) == Some(true)) {
            kept.retain(|it| is_rightly_reached(*it) != Some(false));
        }
        if kept.is_empty() {
            Ty::ABSENT
        } else {
            self.types.union(&kept)
        }
    }
}
