//! A type's supertypes, in the order in which members are searched.

use std::rc::Rc;

use callweave_facts::{BaseKind, DefinitionKind, Space};

use super::types::Env;
use super::{Def, List, Query, Shape, Solver, Ty, Tys};
use crate::Linearisation;

/// Deeper than any hierarchy that people keep in their heads.
const MOST_ANCESTORS: usize = 96;

impl<'t> Solver<'t> {
    /// The type itself comes first. A base that could not be found stands as [`Ty::UNKNOWN`].
    pub fn ancestry(&mut self, ty: Ty) -> Rc<[Ty]> {
        let ty = ty.sure();
        let all = match self.shape(ty) {
            Shape::Marker(_) => return self.types.items(List::EMPTY),
            Shape::This(own) => return self.ancestry(own),
            _ => self.ask(Query::Ancestry(ty), |solver| {
                let all = solver.linearise(ty);
                solver.types.tuple(&all)
            }),
        };
        self.types.parts(all)
    }

    fn linearise(&mut self, ty: Ty) -> Vec<Ty> {
        let mut bases = self.bases(ty);
        if self.dialect.extensions_add_bases {
            bases.extend(self.added_bases(ty));
        }
        bases.retain(|base| !matches!(base.1, BaseKind::OfClass | BaseKind::OfHeirs));
        bases.sort_by_key(|base| match base.1 {
            BaseKind::Mixin | BaseKind::Precedes => 0,
            BaseKind::Implements => 2,
            _ => 1,
        });
        let mut lines: Vec<Vec<Ty>> = Vec::new();
        for (base, kind) in bases {
            if base == Ty::UNKNOWN && kind != BaseKind::Implements {
                lines.push(vec![base]);
            }
            for base in self.types.alternatives(base) {
                let mut line = self.ancestry(base).to_vec();
                if let Some(first) = line.first_mut().filter(|_| kind == BaseKind::Underlying) {
                    *first = self.types.make(Shape::Underlying(*first));
                }
                line.iter_mut()
                    .for_each(|it| *it = self.types.as_sure_as(*it, base));
                lines.push(line);
            }
        }
        let mut all = vec![ty];
        match self.dialect.linearisation {
            Linearisation::DepthFirst => all.extend(lines.concat()),
            Linearisation::BreadthFirst => {
                let depth = lines.iter().map(Vec::len).max().unwrap_or(0);
                all.extend(
                    (0..depth).flat_map(|at| lines.iter().filter_map(move |line| line.get(at))),
                );
            }
            Linearisation::C3 => self.merge(lines, &mut all),
        }
        let mut kept: Vec<Ty> = Vec::new();
        for ancestor in all {
            if kept.len() < MOST_ANCESTORS && !kept.iter().any(|&it| self.same_head(it, ancestor)) {
                kept.push(ancestor);
            }
        }
        kept
    }

    fn merge(&self, lines: Vec<Vec<Ty>>, all: &mut Vec<Ty>) {
        let mut lines: Vec<&[Ty]> = lines.iter().map(Vec::as_slice).collect();
        loop {
            lines.retain(|line| !line.is_empty());
            let waits = |head: Ty| {
                lines
                    .iter()
                    .any(|line| line[1..].iter().any(|&it| self.same_head(it, head)))
            };
            let heads = || lines.iter().map(|line| line[0]);
            let Some(next) = heads().find(|&head| !waits(head)).or(heads().next()) else {
                return;
            };
            all.push(next);
            for line in lines
                .iter_mut()
                .filter(|line| self.same_head(line[0], next))
            {
                *line = &line[1..];
            }
        }
    }

    /// Whether two types are the same but for their arguments.
    pub fn same_head(&self, left: Ty, right: Ty) -> bool {
        match (self.shape(left), self.shape(right)) {
            (Shape::Instance(left, _), Shape::Instance(right, _)) => left == right,
            (
                Shape::Outside { package, path, .. },
                Shape::Outside {
                    package: other,
                    path: its_path,
                    ..
                },
            ) => (package, path) == (other, its_path),
            _ => left.sure() == right.sure(),
        }
    }

    pub(super) fn bases(&mut self, ty: Ty) -> Vec<(Ty, BaseKind)> {
        let extends = |all: &[Ty]| all.iter().map(|&it| (it, BaseKind::Extends)).collect();
        match self.shape(ty) {
            Shape::Instance(def, arguments)
                if self.definition(def).kind == DefinitionKind::Variant =>
            {
                extends(&[self.enum_of(def, arguments)])
            }
            Shape::Instance(def, arguments) if self.is_partial(def) => {
                let mut bases = Vec::new();
                for part in self.parts(def) {
                    let env = self.env_of(part, arguments);
                    bases.extend(self.declared_bases(part, env));
                }
                bases
            }
            Shape::Instance(def, _) if self.definition(def).bases.is_empty() => Vec::new(),
            Shape::Instance(def, arguments) => {
                let env = self.env_of(def, arguments);
                self.declared_bases(def, env)
            }
            Shape::Parameter(def) | Shape::Open(def) => self.declared_bases(def, List::EMPTY),
            Shape::Intersection(parts) => extends(self.types.slice(parts)),
            Shape::Projection(owner, name) => {
                let declaration = self.member(owner, name, Space::TYPE);
                let Shape::Place(place) = self.shape(declaration) else {
                    return Vec::new();
                };
                let def = self.place_definition(place);
                def.map(|def| self.declared_bases(def, place.env))
                    .unwrap_or_default()
            }
            Shape::Tuple(parts) => {
                let element = self.types.union(&self.types.items(parts));
                extends(
                    self.dialect
                        .tuple
                        .map(|name| self.builtin(name, &[element]))
                        .as_slice(),
                )
            }
            Shape::Function(_) | Shape::Overloads(_) => extends(
                self.dialect
                    .function
                    .map(|name| self.builtin(name, &[]))
                    .as_slice(),
            ),
            _ => Vec::new(),
        }
    }

    pub(super) fn declared_bases(&mut self, def: Def, env: Env) -> Vec<(Ty, BaseKind)> {
        let bases = self.definition(def).bases.iter();
        bases
            .map(|base| {
                let ty = self.value(def.unit, base.term);
                (self.substitute(ty, env), base.kind)
            })
            .collect()
    }

    /// `ty` as an instance of `wanted`'s type, with the arguments that it has there.
    pub fn view(&mut self, ty: Ty, wanted: Ty) -> Option<Ty> {
        let ancestry = self.ancestry(ty);
        if let Some(found) = ancestry
            .iter()
            .map(|&it| self.bare(it))
            .find(|&it| self.same_head(it, wanted))
        {
            return Some(found);
        }
        let is_trait = match self.shape(wanted) {
            Shape::Instance(def, _) => self.definition(def).kind == DefinitionKind::Trait,
            Shape::Outside { .. } => !self.dialect.dynamic && !self.dialect.structural,
            _ => false,
        };
        if !is_trait || ancestry.is_empty() {
            return None;
        }
        let head = match self.shape(wanted) {
            Shape::Instance(def, _) => self.types.instance(def, &[]),
            _ => wanted.sure(),
        };
        let found = self.ask(Query::Has(ty.sure(), head), |solver| {
            solver.implemented(ty, &ancestry, head)
        });
        found.is_known().then_some(found)
    }

    pub(super) fn bare(&self, ancestor: Ty) -> Ty {
        match self.shape(ancestor) {
            Shape::Underlying(inner) => inner,
            _ => ancestor,
        }
    }

    /// The functions that calling a value may run, if it is not itself a function or a class.
    pub(super) fn inherited_callables(&mut self, ty: Ty) -> Tys {
        let ancestry = self.ancestry(ty);
        let bare = ancestry.iter().map(|&it| self.bare(it));
        bare.filter(|&it| matches!(self.shape(it), Shape::Function(_) | Shape::Overloads(_)))
            .collect()
    }
}
