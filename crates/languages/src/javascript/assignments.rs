//! Giving values to names and members. In JavaScript that is also how much gets defined.

use callweave_facts::{
    Bind, BindingFlags, DefinitionFlags, DefinitionId, DefinitionKind, Owner, ReferenceKind,
    ScopeId, ScopeKind, Space, Span, Term, TermId, Timing,
};
use oxc_ast::ast::*;

use super::functions::{Callable, This};
use super::modules::is_import;
use super::{Extractor, WHOLE_EXPORT, span};

/// A name that is about to be given a value.
#[derive(Clone, Copy)]
pub(super) struct Slot<'n> {
    pub name: &'n str,
    pub at: u32,
    pub whole: Span,
    pub declared: Option<TermId>,
    /// What to define if the value is neither a function nor a class.
    pub variable: Option<DefinitionKind>,
    /// Whether a function in it is a method.
    pub is_member: bool,
    /// Whether a name given as its value makes it another name for the same thing.
    pub aliases: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Holder {
    Definition(DefinitionId),
    Record(ScopeId),
}

/// The names of `a.b.c`.
fn dotted<'a>(expr: &Expression<'a>) -> Vec<&'a str> {
    match expr {
        Expression::Identifier(it) => vec![it.name.as_str()],
        Expression::StaticMemberExpression(it) => match &it.object {
            Expression::Identifier(of) => vec![of.name.as_str(), it.property.name.as_str()],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

impl<'a> Extractor<'a> {
    /// The variable that a slot defines, if it defines one.
    fn slot_variable(&mut self, slot: &Slot<'_>, value: &Expression<'_>) -> Option<DefinitionId> {
        let body = Some(span(value).start);
        Some(self.define(slot.name, slot.variable?, slot.whole, slot.at, body))
    }

    /// Lowers a value for a slot. Gives the binding to make, and the value's term.
    pub(super) fn fill(&mut self, slot: Slot<'_>, value: &'a Expression<'a>) -> (Bind, TermId) {
        self.fill_with(slot, value, None, None)
    }

    /// `this` is what a function in the slot gets as `this`; `expected` gives types to its parameters.
    pub(super) fn fill_with(
        &mut self,
        slot: Slot<'_>,
        value: &'a Expression<'a>,
        this: Option<This>,
        expected: Option<TermId>,
    ) -> (Bind, TermId) {
        let expected = slot.declared.or(expected);
        if let Some(callable) = Callable::of(value) {
            let kind = if slot.is_member {
                DefinitionKind::Method
            } else {
                DefinitionKind::Function
            };
            let id = self.define(slot.name, kind, slot.whole, slot.at, callable.body_start());
            let signature = self.named_function(id, callable, this);
            let term = self.out.term(Term::Function(signature));
            expected
                .into_iter()
                .for_each(|it| self.out.expect(term, it));
            return (
                Bind {
                    declared: slot.declared,
                    ..Bind::item(id, Space::VALUE | Space::TYPE)
                },
                term,
            );
        }
        if let Expression::ClassExpression(class) = value {
            let id = self.define(
                slot.name,
                DefinitionKind::Class,
                slot.whole,
                slot.at,
                Some(class.body.span.start),
            );
            let term = self.class_expression(id, class);
            return (Bind::item(id, Space::VALUE | Space::TYPE), term);
        }
        let is_name = matches!(
            value,
            Expression::Identifier(_) | Expression::StaticMemberExpression(_)
        );
        if slot.declared.is_none() && (is_import(value) || (slot.aliases && is_name)) {
            let term = self.expression(value);
            if let Term::Free { space, .. } | Term::Member { space, .. } = &mut self.out[term] {
                *space = Space::VALUE | Space::TYPE;
            }
            return (Bind::alias(term), term);
        }
        let definition = self.slot_variable(&slot, value);
        definition
            .into_iter()
            .for_each(|id| self.out.enter_definition(id));
        let term = match value {
            Expression::ObjectExpression(object) => {
                self.nested(slot.at, |this| this.object(object, expected, true))
            }
            _ => self.expression(value),
        };
        definition
            .into_iter()
            .for_each(|_| self.out.leave_definition());
        expected
            .into_iter()
            .for_each(|it| self.out.expect(term, it));
        (
            Bind {
                definition,
                ..Bind::variable(Timing::Assigned, slot.declared, Some(term))
            },
            term,
        )
    }

    pub(super) fn assignment(&mut self, assignment: &'a AssignmentExpression<'a>) -> TermId {
        let (target, value) = (&assignment.left, &assignment.right);
        let replaces = assignment.operator.is_assign() || assignment.operator.is_logical();
        if let Some(member) = target.as_member_expression().filter(|_| replaces)
            && let Some(term) = self.define_member(member, value, span(assignment))
        {
            return term;
        }
        let term = self.expression(value);
        self.write(target, replaces.then_some(term));
        term
    }

    pub(super) fn write(&mut self, target: &'a AssignmentTarget<'a>, value: Option<TermId>) {
        match target {
            AssignmentTarget::ArrayAssignmentTarget(array) => {
                for (index, part) in (0..u16::MAX).zip(&array.elements) {
                    let value = value.map(|of| self.out.term(Term::Part { of, index }));
                    part.iter().for_each(|it| self.write_part(it, value));
                }
            }
            AssignmentTarget::ObjectAssignmentTarget(object) => {
                let of = value.unwrap_or(TermId::UNKNOWN);
                for property in &object.properties {
                    match property {
                        AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                            it.init.iter().for_each(|it| _ = self.expression(it));
                            let member =
                                self.out
                                    .member(of, &it.binding.name, Space::VALUE, it.span.start);
                            self.out.assign(&it.binding.name, member);
                        }
                        AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                            let member = self.property_of(of, &it.name);
                            self.write_part(&it.binding, Some(member));
                        }
                    }
                }
            }
            simple => self.write_simple(simple.to_simple_assignment_target(), value),
        }
    }

    fn write_part(&mut self, part: &'a AssignmentTargetMaybeDefault<'a>, value: Option<TermId>) {
        let target = match part {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => {
                self.expression(&it.init);
                &it.binding
            }
            plain => plain.to_assignment_target(),
        };
        self.write(target, value);
    }

    pub(super) fn write_simple(
        &mut self,
        target: &'a SimpleAssignmentTarget<'a>,
        value: Option<TermId>,
    ) {
        let written = if let SimpleAssignmentTarget::AssignmentTargetIdentifier(it) = target {
            value
                .into_iter()
                .for_each(|value| _ = self.out.assign(&it.name, value));
            self.out.name(&it.name, Space::VALUE, it.span.start)
        } else if let Some(member) = target.as_member_expression() {
            self.member(member)
        } else {
            target
                .get_expression()
                .map_or(TermId::UNKNOWN, |it| self.expression(it))
        };
        self.out.mark(written, ReferenceKind::Write);
        value
            .into_iter()
            .for_each(|value| self.out.expect(value, written));
    }

    /// An assignment that exports something, or adds a member to a class, a function or an object.
    fn define_member(
        &mut self,
        target: &'a MemberExpression<'a>,
        value: &'a Expression<'a>,
        whole: Span,
    ) -> Option<TermId> {
        let (at, name) = target
            .static_property_info()
            .map(|(at, name)| (at.start, name))?;
        let slot = Slot {
            name,
            at,
            whole,
            declared: None,
            variable: Some(DefinitionKind::Field),
            is_member: true,
            aliases: false,
        };
        match (&dotted(target.object())[..], name) {
            (["module"], "exports") => Some(self.export_value(WHOLE_EXPORT, value, at)),
            (["exports"] | ["module", "exports"], _) => Some(self.export_value(name, value, at)),
            (&[class, "prototype"], _) => Some(self.extend(class, |this, scope| {
                let (bind, term) = this.fill_with(slot, value, Some(This::Instance(scope)), None);
                this.out.bind(name, bind);
                term
            })),
            (&[class], "prototype") => {
                let Expression::ObjectExpression(object) = value else {
                    return None;
                };
                Some(self.extend(class, |this, scope| this.properties(object, scope, None)))
            }
            (&[holder], _) => {
                let (scope, flags) = self.holder(holder)?;
                let is_function = Callable::of(value).is_some();
                let slot = Slot {
                    variable: slot.variable.filter(|_| !self.function.is_open),
                    aliases: !self.function.is_open,
                    ..slot
                };
                (is_function || !self.is_typed || flags.contains(BindingFlags::STATIC))
                    .then(|| self.attach(scope, flags, slot, value))
            }
            _ => match self.function.this {
                Some(This::Instance(scope))
                    if matches!(target.object(), Expression::ThisExpression(_))
                        && !self.is_typed =>
                {
                    let written = self.member(target);
                    self.out.mark(written, ReferenceKind::Write);
                    let declared = self.commented_type(whole.start);
                    Some(self.attach(
                        scope,
                        BindingFlags::empty(),
                        Slot { declared, ..slot },
                        value,
                    ))
                }
                _ => None,
            },
        }
    }

    fn extend(&mut self, class: &str, walk: impl FnOnce(&mut Self, ScopeId) -> TermId) -> TermId {
        let path = self.out.silent_name(class, Space::VALUE);
        let target = self.out.type_named(path, &[]);
        self.out.open_extension(target, class, None);
        let term = walk(self, self.out.scope());
        self.out.close_scope();
        term
    }

    /// The scope of the members of what a name holds, if this file made that.
    fn holder(&mut self, name: &'a str) -> Option<(ScopeId, BindingFlags)> {
        let mut scopes = std::iter::successors(Some(self.out.scope()), |&it| self.out[it].parent);
        match *scopes.find_map(|scope| self.holders.get(&(scope, name)))? {
            Holder::Record(scope) => Some((scope, BindingFlags::empty())),
            Holder::Definition(id) => Some((self.members_of(id), BindingFlags::STATIC)),
        }
    }

    pub(super) fn members_of(&mut self, id: DefinitionId) -> ScopeId {
        self.out[id].members.unwrap_or_else(|| {
            let scope = self.out.open_members(id, ScopeKind::Members);
            self.out.close_scope();
            scope
        })
    }

    /// Adds a member to a scope from outside it. Only the first value of a field defines it.
    fn attach(
        &mut self,
        scope: ScopeId,
        flags: BindingFlags,
        slot: Slot<'_>,
        value: &'a Expression<'a>,
    ) -> TermId {
        let known = self.fields.get(&(scope, slot.name.to_owned())).copied();
        let (mut bind, term) = if Callable::of(value).is_some() || (known.is_none() && slot.aliases)
        {
            self.fill_with(
                slot,
                value,
                Some(This::Instance(scope)).filter(|_| flags.is_empty()),
                None,
            )
        } else {
            let term = self.expression(value);
            let definition = known.unwrap_or_else(|| self.slot_variable(&slot, value));
            (
                Bind {
                    definition,
                    ..Bind::variable(Timing::Hoisted, slot.declared, Some(term))
                },
                term,
            )
        };
        if let Some(id) = bind.definition.filter(|&id| Some(Some(id)) != known) {
            if let Owner::Definition(owner) = self.out[scope].owner {
                let is_local = self.out[owner].flags.contains(DefinitionFlags::LOCAL);
                self.out[id].parent = Some(owner);
                self.out[id].flags.set(DefinitionFlags::LOCAL, is_local);
            }
            (self.out[id].scope, self.out[id].visibility) =
                (scope, callweave_facts::Visibility::Public);
            if self.out[id].kind.is_variable() {
                self.fields.insert((scope, slot.name.to_owned()), Some(id));
            }
        }
        (bind.timing, bind.flags) = (Timing::Hoisted, bind.flags | flags | BindingFlags::ATTACHED);
        self.out.bind_in(scope, slot.name, bind);
        term
    }
}
