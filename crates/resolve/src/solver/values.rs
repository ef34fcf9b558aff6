//! From a place to the value that it holds, or to the type that it names.

use callweave_facts::{BindingFlags, BindingId, DefinitionFlags, DefinitionKind, Space, StrId};
use smallvec::SmallVec;

use super::types::{Access, Env, Place};
use super::{Arguments, Def, Function, List, Query, Shape, Solver, Ty, Tys, Unit};
use crate::Overloading;

impl<'t> Solver<'t> {
    /// What a name's bindings refer to, with aliases followed. A dormant twin of an active binding is kept
    /// in doubt.
    pub(super) fn places(
        &mut self,
        unit: Unit,
        bindings: &[BindingId],
        space: Space,
        env: Env,
        access: Access,
    ) -> Ty {
        let mut found: SmallVec<[(Ty, bool); 4]> = SmallVec::new();
        for &id in bindings {
            let binding = self.binding(unit, id);
            let meaning = match binding
                .value
                .filter(|_| binding.flags.contains(BindingFlags::ALIAS))
            {
                Some(value) => self.follow_alias(unit, id, value, space, env),
                None => self.types.make(Shape::Place(Place {
                    unit,
                    binding: id,
                    env,
                    access,
                })),
            };
            let is_gated = bindings.len() > 1 && binding.gate != StrId::EMPTY;
            let is_dormant = binding.flags.contains(BindingFlags::DORMANT)
                || (is_gated && self.is_left_out(unit, binding.gate));
            found.push((meaning, is_dormant));
        }
        self.twins(&found)
    }

    pub(super) fn is_left_out(&mut self, unit: Unit, gate: StrId) -> bool {
        let gate = &self.facts(unit)[gate];
        self.file(unit).is_some_and(|file| {
            self.consult(|rules, project| rules.is_left_out(project, file, gate))
        })
    }

    fn follow_alias(
        &mut self,
        unit: Unit,
        id: BindingId,
        value: callweave_facts::TermId,
        space: Space,
        env: Env,
    ) -> Ty {
        let meaning = self.ask(Query::Alias(unit, id, space), |solver| {
            solver.meaning_in(unit, value, space)
        });
        // A shorthand property may name a local whose type mentions the function's type parameters.
        self.each(meaning, |solver, one| match solver.shape(one) {
            Shape::Place(place) if place.env == List::EMPTY => {
                solver.types.make(Shape::Place(Place { env, ..place }))
            }
            _ => one,
        })
    }

    /// Unites alternatives, each with whether it is dormant.
    pub(super) fn twins(&mut self, found: &[(Ty, bool)]) -> Ty {
        let known = found.iter().filter(|it| it.0.is_known()).count();
        let all: Tys = found
            .iter()
            .filter(|&&(ty, dormant)| ty.is_known() || !dormant || known == 0)
            .map(|&(ty, dormant)| {
                if dormant && known > 1 {
                    self.types.doubted(ty)
                } else {
                    ty
                }
            })
            .collect();
        self.types.union(&all)
    }

    pub fn place_definition(&mut self, place: Place) -> Option<Def> {
        let id = self.binding(place.unit, place.binding).definition?;
        Some(Def {
            unit: place.unit,
            id,
        })
    }

    /// The value in a meaning's places.
    pub fn read(&mut self, meaning: Ty) -> Ty {
        match self.shape(meaning) {
            Shape::Marker(_) if meaning == Ty::ABSENT => Ty::UNKNOWN,
            Shape::Place(place) => {
                let value = self.read_place(place);
                self.types.as_sure_as(value, meaning)
            }
            Shape::Union(list) => {
                let places = self.types.items(list);
                if !places
                    .iter()
                    .any(|&it| matches!(self.shape(it), Shape::Place(_)))
                {
                    return meaning;
                }
                let values: Tys = places.iter().map(|&it| self.read(it)).collect();
                self.gather_overloads(&values)
            }
            _ => meaning,
        }
    }

    /// Signatures of one function become one value, which hides the implementation's own signature.
    fn gather_overloads(&mut self, values: &[Ty]) -> Ty {
        let is_overload = |solver: &Self, ty: Ty| match solver.shape(ty) {
            Shape::Function(Function {
                unit,
                definition: Some(id),
                ..
            }) => Some(
                solver.facts(unit)[id]
                    .flags
                    .contains(DefinitionFlags::OVERLOAD),
            ),
            _ => None,
        };
        let (mut signatures, mut rest) = (Tys::new(), Tys::new());
        for &value in values {
            match is_overload(self, value) {
                Some(true) => signatures.push(value),
                Some(false) => {}
                None => rest.push(value),
            }
        }
        if signatures.is_empty() || self.dialect.overloading != Overloading::None {
            return self.types.union(values);
        }
        let list = self.types.list(&signatures);
        let overloads = self.types.make(Shape::Overloads(list));
        rest.insert(0, self.types.as_sure_as(overloads, signatures[0]));
        self.types.union(&rest)
    }

    fn read_place(&mut self, place: Place) -> Ty {
        let Some(def) = self.place_definition(place) else {
            return self.read_variable(place);
        };
        let definition = self.definition(def);
        let is_typed = self.binding(place.unit, place.binding).declared.is_some();
        match definition.kind {
            kind if kind.is_variable() => self.read_variable(place),
            // A singleton's name, or a property under one of its accessors' names.
            DefinitionKind::Class | DefinitionKind::Property if is_typed => {
                self.read_variable(place)
            }
            DefinitionKind::Module => match definition.members {
                Some(scope) => self.types.make(Shape::Record(def.unit, scope, List::EMPTY)),
                None => self.read_variable(place),
            },
            DefinitionKind::Variant if definition.signature.is_none() => {
                self.enum_of(def, List::EMPTY)
            }
            // A struct with no fields is also the name of its one value.
            DefinitionKind::Struct
                if self.binding(place.unit, place.binding).space == Space::VALUE =>
            {
                self.types.instance(def, &[])
            }
            DefinitionKind::Property
                if place.access != Access::Class
                    || self
                        .binding(place.unit, place.binding)
                        .flags
                        .contains(BindingFlags::STATIC) =>
            {
                let getter = self.function(def, place.env, false);
                self.call(getter, &Arguments::none())
            }
            kind if kind.is_function() || kind == DefinitionKind::Macro => {
                // A function that is given a type, or wrapped, is called as that type says.
                let binding = self.binding(place.unit, place.binding);
                if binding.declared.is_some() {
                    let declared = self.read_variable(place);
                    if declared.is_known() {
                        return declared;
                    }
                }
                self.function(def, place.env, place.access == Access::Class)
            }
            _ => {
                let instance = self.named_type(place, &[]);
                self.class_of(instance)
            }
        }
    }

    pub fn function(&mut self, def: Def, env: Env, through_class: bool) -> Ty {
        let Some(signature) = self.definition(def).signature else {
            return Ty::UNKNOWN;
        };
        let unbound = through_class && self.facts(def.unit)[signature].takes_receiver;
        let (unit, definition) = (def.unit, Some(def.id));
        self.types.make(Shape::Function(Function {
            unit,
            signature,
            definition,
            env,
            unbound,
        }))
    }

    fn read_variable(&mut self, place: Place) -> Ty {
        let Place {
            unit,
            binding,
            env,
            access,
        } = place;
        let value = self.ask(Query::Binding(unit, binding), |solver| {
            solver.assigned(unit, binding)
        });
        let value = self.substitute(value, env);
        let in_class = access != Access::Name
            && !self.facts(unit)[binding]
                .flags
                .contains(BindingFlags::ATTACHED);
        let Some(descriptor) = self.dialect.descriptor.filter(|_| in_class) else {
            return value;
        };
        self.each(value, |solver, value| {
            let getter = match solver.shape(value) {
                Shape::Instance(..) => solver.member(value, descriptor, Space::VALUE),
                _ => return value,
            };
            if !solver.is_place(getter) {
                return value;
            }
            let getter = solver.read(getter);
            let receiver = solver.types.get(env, Ty::RECEIVER).unwrap_or(Ty::UNKNOWN);
            let instance = if access == Access::Class {
                Ty::NOTHING
            } else {
                receiver
            };
            let class = solver.class_of(receiver);
            solver.call(getter, &Arguments::of(&[instance, class]))
        })
    }

    pub fn is_place(&self, meaning: Ty) -> bool {
        let first = self.types.alternatives(meaning)[0];
        matches!(self.shape(first), Shape::Place(_))
    }

    pub fn class_of(&mut self, instance: Ty) -> Ty {
        self.each(instance, |solver, instance| match solver.shape(instance) {
            Shape::Outside { .. } | Shape::Class(_) => instance,
            _ => solver.types.make(Shape::Class(instance)),
        })
    }

    /// A value of the type that a meaning names.
    pub fn instance_of(&mut self, named: Ty, arguments: &[Ty]) -> Ty {
        let named = self.with_arity(named, arguments.len());
        let instance = self.each(named, |solver, named| match solver.shape(named) {
            Shape::Place(place) => solver.named_type(place, arguments),
            Shape::Class(instance) => match solver.shape(instance) {
                Shape::Instance(def, List::EMPTY) => solver.types.instance(def, arguments),
                _ => instance,
            },
            Shape::Outside { .. } if solver.dialect.reified => {
                let holder = solver.holding(named, arguments);
                let holder = match holder == solver.types.doubted(named) {
                    true => holder,
                    false => holder.sure(),
                };
                solver.types.as_sure_as(holder, named)
            }
            Shape::Outside { .. } => solver.holding(named, arguments),
            Shape::Projection(..) => named,
            Shape::File(_) => match solver.whole(named) {
                Some(whole) => solver.instance_of(whole, arguments),
                None => Ty::ABSENT,
            },
            // A function that has a prototype is a class.
            Shape::Function(Function {
                unit,
                definition: Some(id),
                ..
            }) => solver.types.instance(Def { unit, id }, arguments),
            Shape::Tuple(classes) => {
                let classes = solver.types.items(classes);
                let all: Tys = classes
                    .iter()
                    .map(|&it| solver.instance_of(it, &[]))
                    .collect();
                solver.types.union(&all)
            }
            Shape::Record(..) | Shape::Namespace { .. } => Ty::ABSENT,
            _ => Ty::UNKNOWN,
        });
        if instance == Ty::ABSENT {
            Ty::UNKNOWN
        } else {
            instance
        }
    }

    fn named_type(&mut self, place: Place, arguments: &[Ty]) -> Ty {
        let def = self.place_definition(place);
        match def.map(|def| (def, self.definition(def))) {
            Some((def, it)) if it.kind.is_type() || it.kind == DefinitionKind::Variant => {
                self.types.instance(def, arguments)
            }
            Some((def, it)) if it.kind == DefinitionKind::TypeParameter => {
                let parameter = self.types.make(Shape::Parameter(def));
                self.substitute(parameter, place.env)
            }
            Some((def, it)) if it.kind == DefinitionKind::TypeAlias => {
                let Some(value) = it.value else {
                    return self.associated_type(place, self.name(def));
                };
                let value = self.value(def.unit, value);
                if arguments.is_empty() && place.env == List::EMPTY && it.type_parameters.is_empty()
                {
                    return value;
                }
                let arguments = self.types.list(arguments);
                let own = self.env_of(def, arguments);
                let env = self.types.extended(place.env, &self.types.items(own));
                self.substitute(value, env)
            }
            _ => {
                let value = self.read_place(place);
                self.instance_of(value, arguments)
            }
        }
    }

    /// An associated type that is declared and given no value where it was found.
    fn associated_type(&mut self, place: Place, name: &'t str) -> Ty {
        match self.types.get(place.env, Ty::RECEIVER) {
            Some(receiver) => self.types.make(Shape::Projection(receiver, name)),
            None => Ty::UNKNOWN,
        }
    }

    pub(super) fn enum_of(&mut self, variant: Def, arguments: List) -> Ty {
        match self.definition(variant).parent {
            Some(id) => self.types.make(Shape::Instance(
                Def {
                    unit: variant.unit,
                    id,
                },
                arguments,
            )),
            None => Ty::UNKNOWN,
        }
    }

    pub(super) fn builtin(&mut self, name: &'t str, arguments: &[Ty]) -> Ty {
        let plain = self.ask(Query::Prelude(name), |solver| {
            let prelude = solver.prelude();
            let named = solver.export(prelude, name, Space::TYPE, true);
            solver.instance_of(named, &[])
        });
        match self.shape(plain) {
            Shape::Instance(def, _) if !arguments.is_empty() => self.types.instance(def, arguments),
            _ => plain,
        }
    }
}
