//! What [selection](super::selection) weighs besides, where type arguments count in overloading.

use callweave_facts::{DefinitionFlags, DefinitionKind, Space, Term};

use super::costs::{CONSTRUCTION, Candidate, Cost, GENERIC, UNSETTLED};
use super::generics::Solutions;
use super::{Arguments, Def, Function, Shape, Solver, Ty};

impl<'t> Solver<'t> {
    pub(super) fn is_same_parameter(&self, left: Ty, right: Ty) -> bool {
        self.same_type(left, right) && !(self.dialect.reified && self.conflicts(left, right))
    }

    /// Whether two types differ at most in which type parameters they mention.
    pub(super) fn is_alike(&self, left: Ty, right: Ty) -> bool {
        match (self.shape(left), self.shape(right)) {
            (Shape::Parameter(_), Shape::Parameter(_)) => true,
            (Shape::Instance(left, these), Shape::Instance(right, those)) => {
                let mut pairs = self.types.slice(these).iter().zip(self.types.slice(those));
                left == right && pairs.all(|(&this, &that)| self.is_alike(this, that))
            }
            _ => self.same_type(left, right),
        }
    }

    /// Whether a function that surely takes the arguments belongs to a subtype of another's class. It then wins,
    /// however well the other fits.
    pub(super) fn hides(&mut self, this: &Candidate, that: &Candidate) -> bool {
        let [Some(own), Some(other)] = [this, that].map(|it| {
            let Function {
                unit, definition, ..
            } = it.function;
            definition
                .and_then(|id| self.facts(unit)[id].parent)
                .map(|id| Def { unit, id })
        }) else {
            return false;
        };
        // One that may be overriding counts as its base's.
        let is_new = this.function.definition.is_some_and(|id| {
            self.facts(own.unit)[id]
                .flags
                .contains(DefinitionFlags::FINAL)
        });
        let overrides_root = own == other && self.overrides_root(that.function);
        let [own, other] = [own, other].map(|it| self.types.instance(it, &[]));
        is_new
            && !this.given.is_doubted()
            && this.costs.iter().all(|it| matches!(it.0, Cost::Known(_)))
            && (overrides_root
                || self
                    .ancestry(own)
                    .iter()
                    .skip(1)
                    .any(|&it| self.same_head(it, other)))
    }

    fn overrides_root(&mut self, function: Function) -> bool {
        let (Some(root), Some(id)) = (self.dialect.root, function.definition) else {
            return false;
        };
        let (root, def) = (
            self.builtin(root, &[]),
            Def {
                unit: function.unit,
                id,
            },
        );
        let declared = self.member(root, self.name(def), Space::VALUE);
        !self.definition(def).flags.contains(DefinitionFlags::FINAL)
            && self.types.alternatives(declared).into_iter().any(|it| {
                self.function_in(it)
                    .is_some_and(|it| self.has_same_parameters(function, it))
            })
    }

    /// What a function's first argument, which is mostly its receiver, makes of a type parameter that it mentions.
    pub(super) fn fixed_by_first(
        &mut self,
        function: Function,
        arguments: &Arguments<'t>,
        parameter: Ty,
    ) -> Ty {
        let (Some(&(None, first)), opened) =
            (arguments.list.first(), self.with_open_parameters(function))
        else {
            return Ty::UNKNOWN;
        };
        let (pattern, first) = (self.declared_parameter(opened, 0), self.given(first));
        let mut solutions = Solutions::new(opened.env);
        if matches!(self.shape(pattern), Shape::Instance(..)) {
            self.unify(pattern, first, &mut solutions);
        }
        let open = self.substitute(parameter, opened.env);
        solutions.get(open).unwrap_or(Ty::UNKNOWN)
    }

    /// `wanted`, with the first argument's type in place of a type parameter that takes that argument whole.
    pub(super) fn with_first(
        &mut self,
        function: Function,
        arguments: &Arguments<'t>,
        wanted: Ty,
    ) -> Ty {
        let parameter = self.declared_parameter(function, 0);
        let (Shape::Parameter(_), Some(&(None, first))) =
            (self.shape(parameter), arguments.list.first())
        else {
            return wanted;
        };
        let first = self.given(first);
        if self.as_function(first).is_some()
            || first == Ty::NOTHING
            || self.expected_function(wanted).is_some()
        {
            return wanted;
        }
        let env = self.types.list(&[parameter, first]);
        self.substitute(wanted, env)
    }

    /// Whether the type arguments that a call spells out can meet a function's bounds.
    pub(super) fn meets_bounds(&mut self, callee: Ty, types: &[Ty]) -> bool {
        let Some(function) = self.function_in(callee).filter(|_| !types.is_empty()) else {
            return true;
        };
        let parameters = self.values(function.unit, self.signature(function).type_parameters);
        parameters
            .iter()
            .zip(types)
            .all(|(&parameter, &given)| self.inference_cost(parameter, given) != Cost::Impossible)
    }

    /// A type parameter becomes its argument's own type, if that is within its bounds.
    pub(super) fn inference_cost(&mut self, parameter: Ty, given: Ty) -> Cost {
        // A modelled type that converts is a view of memory, which can seldom be a type argument.
        let is_view = !self.is_own_type(given)
            && !self.is_primitive(given)
            && self.dialect.conversion.is_some_and(|it| {
                let conversion = self.member(given, it, Space::VALUE);
                self.is_place(conversion)
            });
        if !given.is_known() || is_view || (self.is_outside(given) && !self.is_outside_type(given))
        {
            return Cost::Unknown;
        }
        let least = if self.as_function(given).is_some() {
            GENERIC
        } else {
            0
        };
        let bounds = self.bases(parameter).into_iter();
        let costs = bounds.map(|(bound, _)| match self.cost(bound, given, false) {
            Cost::Known(_) => Cost::Known(least),
            other => other,
        });
        costs.max().unwrap_or(Cost::Known(least))
    }

    /// What the type arguments of two instances of one type add. Either may be a subtype of the other, as variance
    /// is not recorded.
    pub(super) fn argument_cost(&mut self, wanted: Ty, given: Ty) -> Cost {
        let (Shape::Instance(_, wanted), Shape::Instance(_, given)) =
            (self.shape(wanted), self.shape(given))
        else {
            return Cost::Known(0);
        };
        let (wanted, given, mut worst) = (
            self.types.items(wanted),
            self.types.items(given),
            Cost::Known(0),
        );
        for (&wanted, &given) in wanted.iter().zip(given.iter()) {
            worst = worst.max(match (self.shape(wanted), self.shape(given)) {
                (Shape::Parameter(_) | Shape::Open(_), _) => Cost::Known(0),
                _ if !wanted.is_known() || !given.is_known() || given.is_doubted() => Cost::Unknown,
                _ if self.same_type(wanted, given) => self.argument_cost(wanted, given),
                (Shape::Instance(..), Shape::Instance(..))
                    if self.is_primitive(wanted) || self.is_primitive(given) =>
                {
                    Cost::Impossible
                }
                (Shape::Instance(..), Shape::Instance(def, _))
                    if matches!(
                        self.definition(def).kind,
                        DefinitionKind::Struct | DefinitionKind::Enum
                    ) && self.view(given, wanted).is_some() =>
                {
                    Cost::Unknown
                }
                (Shape::Instance(..), Shape::Instance(..) | Shape::Parameter(_)) => {
                    let root = self.dialect.root.map(|it| self.builtin(it, &[]));
                    let has_root = root.is_some_and(|it| it == wanted || it == given);
                    let is_related = has_root
                        || self
                            .view(given, wanted)
                            .or_else(|| self.view(wanted, given))
                            .is_some();
                    if is_related {
                        Cost::Known(GENERIC)
                    } else {
                        Cost::Impossible
                    }
                }
                _ => Cost::Unknown,
            });
        }
        worst
    }

    /// A type may have one interface several times, of which its ancestry holds only the first.
    pub(super) fn instance_cost(&mut self, wanted: Ty, ancestry: &[Ty], at: usize) -> Cost {
        let mut best = self.argument_cost(wanted, ancestry[at]);
        for &ancestor in ancestry {
            if best == Cost::Known(0) {
                break;
            }
            for (base, _) in self.bases(ancestor) {
                if base != ancestry[at] && self.same_head(base, wanted) {
                    best = best.min(self.argument_cost(wanted, base));
                }
            }
        }
        match best {
            Cost::Known(cost) => Cost::Known(cost + at as u16),
            // A number widens on its way into a wrapper.
            Cost::Impossible if self.is_primitive(ancestry[0]) => Cost::Known(GENERIC + at as u16),
            other => other,
        }
    }

    /// How well what a lambda is written to return suits a function type. Its body is not evaluated, as the types of
    /// its parameters wait for this choice.
    pub(super) fn result_cost(&mut self, expected: Function, lambda: Function) -> Cost {
        let (facts, wanted) = (self.facts(lambda.unit), self.declared_result(expected));
        match (self.signature(lambda).returns.map(|it| facts[it]), wanted) {
            (None, Ty::NOTHING) => Cost::Known(1),
            (None, _) => Cost::Impossible,
            (Some(Term::First(_) | Term::Unknown), _) => Cost::Known(UNSETTLED),
            (Some(_), Ty::NOTHING) => Cost::Known(UNSETTLED + 1),
            (Some(Term::Builtin { name, .. }), _) => {
                let given = self.builtin(&facts[name], &[]);
                Cost::Known(if self.same_head(given, wanted) {
                    1
                } else {
                    UNSETTLED
                })
            }
            _ => Cost::Known(UNSETTLED),
        }
    }

    pub(super) fn declared_conversion_cost(&mut self, wanted: Ty, given: Ty) -> Cost {
        let Some(name) = self.dialect.conversion else {
            return Cost::Impossible;
        };
        let mut best = Cost::Impossible;
        for owner in [wanted, given] {
            let all = self.member_value(owner, name);
            for one in self.types.alternatives(all) {
                let Some(function) = self.as_function(one) else {
                    continue;
                };
                let (from, to) = (
                    self.declared_parameter(function, 0),
                    self.declared_result(function),
                );
                best = best.min(
                    match self
                        .cost(from, given, false)
                        .max(self.cost(wanted, to, false))
                    {
                        Cost::Known(_) => Cost::Known(CONSTRUCTION),
                        other => other,
                    },
                );
            }
        }
        best
    }

    /// Whether a value has a type that another package names, rather than being some member's result.
    fn is_outside_type(&self, ty: Ty) -> bool {
        !ty.is_doubted()
            && matches!(self.shape(ty), Shape::Outside { path, .. } if !self.types.spell(path).contains('.'))
    }

    /// Whether a function takes its arguments only if another package converts one, as few types do.
    pub(super) fn needs_unseen_conversion(
        &mut self,
        candidate: &Candidate,
        arguments: &Arguments<'t>,
    ) -> bool {
        let text = self.builtin(self.dialect.text, &[]);
        candidate
            .costs
            .iter()
            .zip(&arguments.list)
            .any(|(&(_, wanted), &(_, given))| {
                let given = self.given(given);
                self.is_outside_type(given) && (wanted == text || self.is_primitive(wanted))
            })
    }
}
