//! The symbols that a meaning comes down to, and how sure each is.

use callweave_facts::{DefinitionFlags, DefinitionKind, Space, Term};
use smallvec::SmallVec;

use crate::solver::{Def, Function, Shape, Solver, Ty, Tys};
use crate::{Evidence, Overloading};

/// Modules that hand on one another's whole export could do so in a circle.
const MOST_HOPS: u8 = 8;

#[derive(Default)]
pub(super) struct Targets {
    /// Each with whether it is in doubt.
    pub symbols: SmallVec<[(Def, bool); 2]>,
    pub outside: Option<Ty>,
    /// Instances of the classes among the targets.
    pub constructed: Tys,
    /// Classes that a variable is declared to hold. It may hold any subclass instead.
    pub declared_classes: SmallVec<[Def; 1]>,
    /// A parameter or a local holds the function, and so no member of that name is meant.
    is_local: bool,
}

impl Targets {
    /// With `follow`, a variable that holds a function or a class stands for that.
    pub fn of(solver: &mut Solver<'_>, meaning: Ty, follow: bool) -> Self {
        let mut targets = Self::default();
        targets.add_all(solver, meaning, follow, MOST_HOPS);
        if targets.symbols.len() > 1 {
            targets.drop_other_declarations(solver);
            if solver.dialect.overloading != Overloading::None {
                targets.doubt_overloads(solver);
            }
        }
        targets
    }

    /// Adds the method that calling an instance runs, where its declared type proves one.
    pub fn add_call_method(&mut self, solver: &mut Solver<'_>, callee: Ty) {
        let Some(name) = solver
            .dialect
            .call
            .filter(|_| solver.dialect.closed && solver.dialect.overloading == Overloading::None)
        else {
            return;
        };
        let value = solver.read(callee);
        if solver.is_own_type(value) {
            let method = solver.member(value, name, Space::VALUE);
            self.symbols.extend(Self::of(solver, method, false).symbols);
        }
    }

    pub fn is_surely_outside(&self) -> bool {
        self.is_local || self.outside.is_some_and(|it| !it.is_doubted())
    }

    pub fn graded(&self) -> SmallVec<[(Def, Evidence); 2]> {
        let has_sure_rival = self.outside.is_some_and(|it| !it.is_doubted());
        let unsure = if self.symbols.len() == 1 && !has_sure_rival {
            Evidence::Inferred
        } else {
            Evidence::Ambiguous
        };
        let grade =
            |&(def, doubted): &(Def, bool)| (def, if doubted { unsure } else { Evidence::Exact });
        let mut graded: SmallVec<[(Def, Evidence); 2]> = self.symbols.iter().map(grade).collect();
        graded.sort_by_key(|it| it.1);
        graded
    }

    fn add_all(&mut self, solver: &mut Solver<'_>, meaning: Ty, follow: bool, hops: u8) {
        for one in solver.types.alternatives(meaning) {
            match solver.shape(one) {
                Shape::Place(place) => {
                    let def = solver.place_definition(place);
                    let kind = def.map(|def| solver.definition(def).kind);
                    let binding = solver.binding(place.unit, place.binding);
                    let is_plain = binding.declared.is_none();
                    // What a call returns may have been wrapped on the way, by a decorator or an override.
                    let is_returned = binding.value.is_some_and(|it| {
                        matches!(solver.facts(place.unit)[it], Term::Call { .. })
                    });
                    let held = if is_returned {
                        solver.types.doubted(one)
                    } else {
                        one
                    };
                    let holds_value = kind.is_none_or(DefinitionKind::is_variable);
                    let is_followed = follow
                        && holds_value
                        && is_plain
                        && self.add_held(solver, held, def.is_some());
                    if follow && holds_value && !is_plain {
                        self.add_declared_classes(solver, one);
                    }
                    match def.filter(|_| kind.is_some_and(DefinitionKind::is_symbol)) {
                        _ if is_followed => {}
                        Some(def) => self.add(solver, def, one),
                        None => self.is_local = true,
                    }
                }
                Shape::File(_) if follow && hops > 0 => {
                    if let Some(whole) = solver.whole(one.sure()) {
                        let whole = solver.types.as_sure_as(whole, one);
                        self.add_all(solver, whole, follow, hops - 1);
                    }
                }
                Shape::Outside { .. } => self.add_outside(one),
                Shape::Record(unit, ..) if solver.file(unit).is_none() => {
                    let package = solver.types.outside(&solver.facts(unit).path, "");
                    self.add_outside(package);
                }
                _ if follow => _ = self.add_value(solver, one),
                _ => {}
            }
        }
    }

    fn add_declared_classes(&mut self, solver: &mut Solver<'_>, place: Ty) {
        let value = solver.read(place);
        for value in solver.types.alternatives(value) {
            if let Shape::Class(instance) = solver.shape(value)
                && let Shape::Instance(def, _) = solver.shape(instance)
                && solver.file(def.unit).is_some()
            {
                self.declared_classes.push(def);
            }
        }
    }

    /// Adds what a variable holds, and says whether that tells all.
    fn add_held(&mut self, solver: &mut Solver<'_>, place: Ty, is_symbol: bool) -> bool {
        let value = solver.read(place);
        let values = solver.types.alternatives(value);
        if is_symbol
            && values
                .iter()
                .any(|&it| it.is_doubted() || !is_own_callable(solver, it))
        {
            return false;
        }
        let mut all = true;
        for value in values {
            if let Shape::File(_) | Shape::Outside { .. } = solver.shape(value) {
                self.add_all(solver, value, true, 1);
            } else {
                all &= self.add_value(solver, value);
            }
        }
        all
    }

    fn add_value(&mut self, solver: &mut Solver<'_>, value: Ty) -> bool {
        match solver.shape(value) {
            Shape::Function(Function {
                unit,
                definition: Some(id),
                ..
            }) => self.add(solver, Def { unit, id }, value),
            Shape::Overloads(list) => {
                let first = solver.types.slice(list)[0];
                let first = solver.types.as_sure_as(first, value);
                return self.add_value(solver, first);
            }
            Shape::Class(instance) => match solver.shape(instance) {
                Shape::Instance(def, _) => self.add(solver, def, value),
                Shape::This(own) if solver.without_subtypes(instance).is_some() => {
                    let class = solver.class_of(own);
                    let class = solver.types.as_sure_as(class, value);
                    return self.add_value(solver, class);
                }
                // The class may be any subclass, so only its constructor is a fair guess.
                Shape::This(own) => {
                    if let Shape::Instance(def, _) = solver.shape(own)
                        && solver.dialect.instantiation.is_some()
                    {
                        let likely = solver.types.doubted(value);
                        self.add(solver, def, likely);
                        return true;
                    }
                    self.constructed.push(solver.types.doubted(own));
                    return false;
                }
                _ => return false,
            },
            _ => return false,
        }
        true
    }

    fn add(&mut self, solver: &mut Solver<'_>, def: Def, source: Ty) {
        if solver.file(def.unit).is_none() {
            let facts = solver.facts(def.unit);
            let outside = solver
                .types
                .outside(&facts.path, &facts.name_path(def.id).join("."));
            let outside = solver.types.as_sure_as(outside, source);
            return self.add_outside(outside);
        }
        if let Some(known) = self.symbols.iter_mut().find(|it| it.0 == def) {
            known.1 &= source.is_doubted();
            return;
        }
        self.symbols.push((def, source.is_doubted()));
        let kind = solver.definition(def).kind;
        if kind == DefinitionKind::Class
            || (kind.is_type() && solver.dialect.overloading != Overloading::None)
        {
            let instance = solver.types.instance(def, &[]);
            self.constructed
                .push(solver.types.as_sure_as(instance, source));
        }
    }

    fn add_outside(&mut self, outside: Ty) {
        if self
            .outside
            .is_none_or(|known| known.is_doubted() && !outside.is_doubted())
        {
            self.outside = Some(outside);
        }
    }

    /// Where no arguments have chosen, a name may mean any of its functions. A prototype yields to those.
    fn doubt_overloads(&mut self, solver: &Solver<'_>) {
        if !self.symbols.iter().all(|it| solver.is_prototype(it.0)) {
            self.symbols.retain(|it| !solver.is_prototype(it.0));
        }
        if self.symbols.iter().filter(|it| !it.1).count() > 1 {
            self.symbols.iter_mut().for_each(|it| it.1 = true);
        }
    }

    /// Overloads, merged declarations and repeated assignments are one symbol: the implementation, else
    /// the first.
    fn drop_other_declarations(&mut self, solver: &Solver<'_>) {
        let definition = |def: Def| &solver.facts(def.unit)[def.id];
        let rank = |def: Def| {
            let it = definition(def);
            let is_secondary = matches!(
                it.kind,
                DefinitionKind::Module | DefinitionKind::Interface | DefinitionKind::TypeAlias
            );
            (it.flags.contains(DefinitionFlags::OVERLOAD) || is_secondary || it.kind.is_variable())
                .then_some(def.id)
        };
        let all = self.symbols.clone();
        self.symbols.retain(|&mut (def, _)| {
            !all.iter().any(|&(other, _)| {
                let (this, that) = (definition(def), definition(other));
                other.unit == def.unit
                    && that.scope == this.scope
                    && that.name == this.name
                    && rank(other) < rank(def)
            })
        });
    }
}

fn is_own_callable(solver: &Solver<'_>, value: Ty) -> bool {
    match solver.shape(value) {
        Shape::Function(function) => {
            function.definition.is_some() && solver.file(function.unit).is_some()
        }
        Shape::Class(instance) => solver.is_own_type(instance),
        Shape::File(_) => true,
        _ => false,
    }
}
