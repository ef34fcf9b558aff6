//! Variable declarations and destructuring.

use callweave_facts::{
    Bind, BindingFlags, DefinitionKind, ReferenceKind, ScopeId, ScopeKind, Span, Term, TermId,
    Timing,
};
use oxc_ast::ast::*;

use super::assignments::{Holder, Slot};
use super::modules::is_import;
use super::objects::key_name;
use super::{Extractor, span};

/// Where a pattern's names go.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub scope: ScopeId,
    /// What each name defines, if it is a symbol.
    pub kind: Option<DefinitionKind>,
}

impl<'a> Extractor<'a> {
    pub(super) fn locals(&self) -> Destination {
        Destination {
            scope: self.out.scope(),
            kind: None,
        }
    }

    fn destination(&self, kind: VariableDeclarationKind) -> Destination {
        let mut scope = self.out.scope();
        while let (true, ScopeKind::Block, Some(outer)) =
            (kind.is_var(), self.out[scope].kind, self.out[scope].parent)
        {
            scope = outer;
        }
        let defined = if kind.is_const() {
            DefinitionKind::Constant
        } else {
            DefinitionKind::Variable
        };
        Destination {
            scope,
            kind: self.out[scope].kind.is_outward().then_some(defined),
        }
    }

    /// `each` is the value of a loop's variable.
    pub(super) fn variables(
        &mut self,
        declaration: &'a VariableDeclaration<'a>,
        each: Option<TermId>,
    ) {
        let destination = self.destination(declaration.kind);
        let is_statement = self.statement.end == declaration.span.end;
        for (index, declarator) in declaration.declarations.iter().enumerate() {
            let start = if index == 0 && is_statement {
                self.statement.start
            } else {
                declarator.span.start
            };
            let whole = Span::new(start, declarator.span.end);
            let declared = self
                .annotation(&declarator.type_annotation)
                .or_else(|| self.commented_type(start));
            match (&declarator.id, &declarator.init) {
                (BindingPattern::BindingIdentifier(name), Some(value)) => {
                    let slot = Slot {
                        name: &name.name,
                        at: name.span.start,
                        whole,
                        declared,
                        variable: destination.kind,
                        is_member: false,
                        aliases: false,
                    };
                    let (bind, term) = self.fill(slot, value);
                    let holder = match (bind.definition, self.out[term]) {
                        (_, Term::Record(scope)) => Some(Holder::Record(scope)),
                        (Some(id), _) if !self.out[id].kind.is_variable() => {
                            Some(Holder::Definition(id))
                        }
                        _ => None,
                    };
                    self.holders
                        .extend(holder.map(|it| ((destination.scope, name.name.as_str()), it)));
                    // A variable that holds a class names a type only where no type has its name.
                    let is_value = self.is_typed && !bind.flags.contains(BindingFlags::ALIAS);
                    let space = if is_value {
                        callweave_facts::Space::VALUE
                    } else {
                        bind.space | callweave_facts::Space::TYPE
                    };
                    self.out.bind_in(
                        destination.scope,
                        &name.name,
                        Bind {
                            timing: Timing::Assigned,
                            space,
                            ..bind
                        },
                    );
                }
                (BindingPattern::ObjectPattern(pattern), Some(value)) if is_import(value) => {
                    let module = self.expression(value);
                    self.required_members(pattern, module, destination);
                }
                (pattern, value) => {
                    let value = value.as_ref().map(|it| self.expression(it)).or(each);
                    self.pattern(pattern, declared, value, destination);
                }
            }
        }
    }

    fn required_members(
        &mut self,
        pattern: &'a ObjectPattern<'a>,
        module: TermId,
        destination: Destination,
    ) {
        for property in &pattern.properties {
            let name = key_name(&property.key).unwrap_or_default();
            let member =
                self.imported_member(module, &name, ReferenceKind::Import, property.span.start);
            match &property.value {
                BindingPattern::BindingIdentifier(it) => {
                    _ = self
                        .out
                        .bind_in(destination.scope, &it.name, Bind::alias(member))
                }
                BindingPattern::ObjectPattern(nested) => {
                    self.required_members(nested, member, destination)
                }
                nested => self.pattern(nested, None, Some(member), destination),
            }
        }
    }

    pub(super) fn pattern(
        &mut self,
        pattern: &'a BindingPattern<'a>,
        declared: Option<TermId>,
        value: Option<TermId>,
        destination: Destination,
    ) {
        let of = declared.or(value).unwrap_or(TermId::UNKNOWN);
        match pattern {
            BindingPattern::BindingIdentifier(it) => {
                let whole = if self.statement.start < it.span.start && value.is_none() {
                    self.statement
                } else {
                    span(&**it)
                };
                let definition = destination
                    .kind
                    .map(|kind| self.define(&it.name, kind, whole, it.span.start, None));
                self.out.bind_in(
                    destination.scope,
                    &it.name,
                    Bind {
                        definition,
                        ..Bind::variable(Timing::Assigned, declared, value)
                    },
                );
            }
            BindingPattern::AssignmentPattern(it) => {
                let default = self.expression(&it.right);
                let value = self.out.union(&[of, default]);
                self.pattern(&it.left, None, Some(value), destination);
            }
            BindingPattern::ObjectPattern(it) => {
                for property in &it.properties {
                    let member = self.property_of(of, &property.key);
                    self.pattern(&property.value, None, Some(member), destination);
                }
                it.rest
                    .iter()
                    .for_each(|it| self.pattern(&it.argument, None, Some(of), destination));
            }
            BindingPattern::ArrayPattern(it) => {
                for (index, part) in (0..u16::MAX).zip(&it.elements) {
                    let value = self.out.term(Term::Part { of, index });
                    part.iter()
                        .for_each(|it| self.pattern(it, None, Some(value), destination));
                }
                it.rest
                    .iter()
                    .for_each(|it| self.pattern(&it.argument, None, Some(of), destination));
            }
        }
    }
}
