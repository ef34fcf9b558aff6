//! Svelte's scripts.

use callweave_facts::{
    Bind, BindingId, DefinitionKind, ScopeId, ScopeKind, Space, Term, TermId, Timing, Visibility,
};
use oxc_ast::ast::*;
use rustc_hash::FxHashSet;

use super::super::{Extractor, span};
use super::Script;
use super::markup::Piece;

/// The names to which `$: … = …` assigns.
fn reactive_names<'a>(statement: &'a Statement<'a>) -> Vec<&'a IdentifierReference<'a>> {
    let target = if let Statement::LabeledStatement(labelled) = statement
        && labelled.label.name == "$"
        && let Statement::ExpressionStatement(it) = &labelled.body
        && let Expression::AssignmentExpression(assignment) = &it.expression
    {
        &assignment.left
    } else {
        return Vec::new();
    };
    let plain = |part: &'a AssignmentTargetMaybeDefault<'a>| part.identifier();
    match target {
        AssignmentTarget::AssignmentTargetIdentifier(it) => vec![it],
        AssignmentTarget::ArrayAssignmentTarget(it) => {
            it.elements.iter().flatten().filter_map(plain).collect()
        }
        AssignmentTarget::ObjectAssignmentTarget(it) => {
            let names = it.properties.iter().filter_map(|it| match it {
                AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                    Some(&it.binding)
                }
                AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                    plain(&it.binding)
                }
            });
            names.collect()
        }
        _ => Vec::new(),
    }
}

impl<'a> Extractor<'a> {
    pub(super) fn svelte(&mut self, scripts: &[Script<'a>], template: &[Piece]) {
        let bodies = |is_setup| {
            let chosen = scripts.iter().filter(move |it| it.is_setup == is_setup);
            chosen.flat_map(|it| it.program.body.iter())
        };
        bodies(false).for_each(|it| self.statement(it));
        let instance = self.out.open_scope(ScopeKind::Namespace);
        for statement in bodies(true) {
            self.instance_statement(statement);
        }
        self.within_component(|this| {
            this.declare_reactive(bodies(true));
            this.out.open_scope(ScopeKind::Function);
            this.svelte_template(template, instance);
            this.out.close_scope();
        });
        self.bind_subscriptions();
    }

    /// What the instance's script exports are members of the component, and not exports of the module.
    fn instance_statement(&mut self, statement: &'a Statement<'a>) {
        let (scope, facts) = (self.out.scope(), self.out.facts());
        let (bindings, definitions) = (facts.bindings.len(), facts.definitions.len());
        self.setup(statement);
        if let Statement::ExportDeclaration(export) = statement
            && let Declaration::VariableDeclaration(props) = &export.declaration
            && !props.kind.is_const()
        {
            self.doubt_defaults(bindings);
        }
        let facts = self.out.facts_mut();
        let exported: Vec<(String, String)> = match statement {
            Statement::ExportDeclaration(_) => {
                let own = facts.bindings[bindings..]
                    .iter()
                    .filter(|it| it.scope == scope);
                own.map(|it| (facts[it.name].to_owned(), facts[it.name].to_owned()))
                    .collect()
            }
            Statement::ExportNamedDeclaration(it) => {
                let names = it.specifiers.iter();
                names
                    .map(|it| (it.exported.name().to_string(), it.local.name().to_string()))
                    .collect()
            }
            _ => {
                let own = facts.definitions[definitions..]
                    .iter_mut()
                    .filter(|it| it.scope == scope);
                return own.for_each(|it| it.visibility = Visibility::Private);
            }
        };
        for (name, local) in exported {
            let (members, local) = (
                self.own().members,
                self.out.silent_name(&local, Space::VALUE),
            );
            self.out.bind_in(members, &name, Bind::alias(local));
        }
    }

    /// The value of `export let` is a default, which whoever uses the component may replace.
    fn doubt_defaults(&mut self, first: usize) {
        for id in (first..self.out.facts().bindings.len()).map(BindingId::new) {
            if let Some(value) = self.out[id]
                .value
                .filter(|_| self.out[id].scope == self.out.scope())
            {
                self.out[id].value = Some(self.out.term(Term::Likely(value)));
            }
        }
    }

    fn declare_reactive(&mut self, statements: impl Iterator<Item = &'a Statement<'a>>) {
        let facts = self.out.facts();
        let scopes = [ScopeId::ROOT, self.out.scope()];
        let declared = facts
            .bindings
            .iter()
            .filter(|it| scopes.contains(&it.scope) && it.definition.is_some());
        let mut declared: FxHashSet<String> =
            declared.map(|it| facts[it.name].to_owned()).collect();
        for statement in statements {
            for it in reactive_names(statement) {
                if !it.name.starts_with('$') && declared.insert(it.name.to_string()) {
                    let (kind, whole) = (DefinitionKind::Variable, span(statement));
                    let id = self.out.define(&it.name, kind, whole, it.span.start);
                    self.out[id].header.end = it.span.end;
                    self.out[id].visibility = Visibility::Private;
                    let bind = Bind::variable(Timing::Hoisted, None, Some(TermId::NOTHING));
                    let definition = Some(id);
                    self.out.bind(&it.name, Bind { definition, ..bind });
                }
            }
        }
    }
}
