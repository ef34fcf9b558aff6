//! Values of other packages, which may hand back the repository's own values that went into them.

use callweave_facts::Space;

use super::extensions::last_part;
use super::{Arguments, Shape, Solver, Ty, Tys};

/// How many of the repository's types one outside value is taken to hold.
const MOST_HELD: usize = 4;

impl<'t> Solver<'t> {
    /// Whether a type is known, and holds nothing of the repository's.
    fn is_foreign(&self, ty: Ty) -> bool {
        let all_foreign = |list| self.types.slice(list).iter().all(|&it| self.is_foreign(it));
        match self.shape(ty) {
            Shape::Outside { .. } => !ty.is_doubted(),
            Shape::Instance(def, arguments) => {
                self.file(def.unit).is_none() && all_foreign(arguments)
            }
            Shape::Tuple(parts) | Shape::Union(parts) => all_foreign(parts),
            _ => ty == Ty::NOTHING,
        }
    }

    /// An outside type or value, in doubt if anything that it is given may be the repository's.
    pub(super) fn holding(&mut self, outside: Ty, given: &[Ty]) -> Ty {
        let Shape::Outside {
            package,
            path,
            held,
        } = self.shape(outside)
        else {
            return outside;
        };
        if given.iter().all(|&it| self.is_foreign(it)) {
            return outside;
        }
        let mut all = Tys::from_slice(&self.types.parts(held));
        if all.is_empty() {
            given.iter().for_each(|&it| self.own_within(it, &mut all));
        }
        let held = if all.is_empty() {
            held
        } else {
            self.types.tuple(&all)
        };
        let holder = self.types.make(Shape::Outside {
            package,
            path,
            held,
        });
        self.types.doubted(holder)
    }

    fn own_within(&self, ty: Ty, found: &mut Tys) {
        let inner = match self.shape(ty) {
            Shape::Instance(def, _) if self.file(def.unit).is_some() => None,
            Shape::Parameter(_) | Shape::This(_) => None,
            Shape::Instance(_, list) | Shape::Tuple(list) | Shape::Union(list) => {
                Some(self.types.items(list))
            }
            Shape::Outside { held, .. } => Some(self.types.parts(held)),
            Shape::Keyword(_, value) => return self.own_within(value, found),
            _ => return,
        };
        match inner {
            Some(inner) => inner.iter().for_each(|&it| self.own_within(it, found)),
            None if found.len() < MOST_HELD && !found.contains(&ty.sure()) => found.push(ty.sure()),
            None => {}
        }
    }

    pub(super) fn call_outside(&mut self, callee: Ty, arguments: &Arguments<'t>) -> Ty {
        let Shape::Outside { path, .. } = self.shape(callee) else {
            return callee;
        };
        if self.dialect.closed {
            // Its signature cannot name the repository's types, so only its arguments can bring one in.
            let given: Tys = arguments
                .list
                .iter()
                .map(|it| {
                    if self.is_lambda(it.1) {
                        Ty::UNKNOWN
                    } else {
                        self.given(it.1)
                    }
                })
                .collect();
            self.holding(callee, &given)
        } else if last_part(self.types.spell(path)).starts_with(char::is_uppercase) {
            // It constructs a type, or in Go is merely public and returns its package's own types.
            callee
        } else {
            self.types.doubted(callee)
        }
    }

    /// The places of a member on the first held value that has it.
    pub fn held_member(&mut self, outside: Ty, name: &'t str, space: Space) -> Option<Ty> {
        let Shape::Outside { held, .. } = self.shape(outside) else {
            return None;
        };
        self.types.parts(held).iter().find_map(|&held| {
            let found = self.member(held, name, space);
            self.is_in_repository(found).then_some(found)
        })
    }

    pub(super) fn is_in_repository(&self, places: Ty) -> bool {
        let first = self.shape(self.types.alternatives(places)[0]);
        matches!(first, Shape::Place(place) if self.file(place.unit).is_some())
    }
}
