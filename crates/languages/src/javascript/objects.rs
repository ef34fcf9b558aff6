//! Object literals.

use callweave_facts::{DefinitionKind, ScopeId, ScopeKind, Space, Term, TermId, Timing};
use oxc_ast::ast::*;

use super::assignments::Slot;
use super::functions::This;
use super::{Extractor, span};

/// Whether a value is made of literals alone. Tables of such data can be huge, and say nothing.
pub(super) fn is_data(value: &Expression<'_>) -> bool {
    match value {
        Expression::TemplateLiteral(it) => it.expressions.is_empty(),
        Expression::ArrayExpression(it) => it
            .elements
            .iter()
            .all(|it| it.as_expression().is_some_and(is_flat_data)),
        _ => is_flat_data(value),
    }
}

fn is_flat_data(value: &Expression<'_>) -> bool {
    let Expression::ObjectExpression(object) = value else {
        return value.is_literal();
    };
    let mut properties = object
        .properties
        .iter()
        .map(ObjectPropertyKind::as_property);
    properties.all(|it| it.is_some_and(|it| !it.computed && it.value.is_literal()))
}

/// A member's name. A well-known symbol is spelled as it is written.
pub(super) fn key_name(key: &PropertyKey<'_>) -> Option<String> {
    match key {
        PropertyKey::PrivateIdentifier(it) => Some(format!("#{}", it.name)),
        PropertyKey::StaticMemberExpression(it) if it.object.is_specific_id("Symbol") => {
            Some(format!("[Symbol.{}]", it.property.name))
        }
        _ => key.static_name().map(String::from),
    }
}

impl<'a> Extractor<'a> {
    /// `is_held` says that a name holds it, through which members may be added.
    pub(super) fn object(
        &mut self,
        object: &'a ObjectExpression<'a>,
        expected: Option<TermId>,
        is_held: bool,
    ) -> TermId {
        let says_nothing = |it: &ObjectPropertyKind<'_>| {
            it.as_property()
                .is_some_and(|it| !it.computed && is_data(&it.value))
        };
        if !is_held && object.properties.iter().all(says_nothing) {
            return self.out.builtin("Object", &[]);
        }
        let scope = self.out.open_scope(ScopeKind::Members);
        let record = self.properties(object, scope, expected);
        self.out.close_scope();
        record
    }

    pub(super) fn properties(
        &mut self,
        object: &'a ObjectExpression<'a>,
        scope: ScopeId,
        expected: Option<TermId>,
    ) -> TermId {
        for property in &object.properties {
            match property {
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let of = self.expression(&spread.argument);
                    self.out.glob(scope, of, false);
                }
                ObjectPropertyKind::ObjectProperty(it) if !it.computed && is_data(&it.value) => {}
                ObjectPropertyKind::ObjectProperty(it) => self.property(it, scope, expected),
            }
        }
        self.out.term(Term::Record(scope))
    }

    fn property(
        &mut self,
        property: &'a ObjectProperty<'a>,
        scope: ScopeId,
        expected: Option<TermId>,
    ) {
        let Some(name) = key_name(&property.key) else {
            property
                .key
                .as_expression()
                .into_iter()
                .for_each(|it| _ = self.expression(it));
            self.expression(&property.value);
            return;
        };
        // Only what a module's own variable holds can be named from elsewhere, and only a call may give a
        // function that has no other name.
        let is_named = self.out.definition().is_some() && !self.function.is_open;
        let is_made = matches!(
            property.value,
            Expression::CallExpression(_) | Expression::NewExpression(_)
        );
        let slot = Slot {
            name: &name,
            at: self.at(&property.key),
            whole: span(property),
            declared: None,
            variable: (is_named && is_made).then_some(DefinitionKind::Field),
            is_member: true,
            aliases: true,
        };
        let expected = expected.map(|of| self.out.silent_member(of, &name, Space::VALUE));
        let (mut bind, _) =
            self.fill_with(slot, &property.value, Some(This::Instance(scope)), expected);
        if let Some(id) = bind
            .definition
            .filter(|_| property.kind != PropertyKind::Init)
        {
            self.out[id].kind = DefinitionKind::Property;
        }
        bind.timing = Timing::Hoisted;
        self.out.bind(&name, bind);
    }

    pub(super) fn property_of(&mut self, of: TermId, key: &'a PropertyKey<'a>) -> TermId {
        match (key_name(key), key.as_expression()) {
            (Some(name), _) => self.out.member(of, &name, Space::VALUE, self.at(key)),
            (None, computed) => {
                let key = computed.map_or(TermId::UNKNOWN, |it| self.expression(it));
                self.out.term(Term::Index { of, key })
            }
        }
    }
}
