//! Whether one signature takes all the calls that another does.

use callweave_facts::{DefinitionFlags, Parameter, ParameterKind};
use callweave_index::Symbol;
use callweave_languages::rules;

/// Its header, with the annotations before that.
pub(super) fn head(symbol: Symbol<'_>) -> &str {
    let (definition, text) = (symbol.definition(), symbol.graph.text(symbol.file));
    let range = definition.span.start as usize..definition.header.end as usize;
    text.and_then(|it| it.as_str().get(range))
        .unwrap_or_default()
}

pub(super) fn parameters(symbol: Symbol<'_>) -> &[Parameter] {
    symbol
        .definition()
        .signature
        .map_or(&[], |it| &symbol.facts[it].parameters)
}

/// Why some call that `declared` takes would not fit `method`.
pub(super) fn misfit(
    declared: Symbol<'_>,
    method: Symbol<'_>,
    counts_surplus: bool,
) -> Option<String> {
    let (wanted, given) = (parameters(declared), parameters(method));
    let has = |all: &[Parameter], kind| all.iter().any(|it| it.kind == kind);
    let positional = |all: &[Parameter]| {
        all.iter()
            .filter(|it| it.kind == ParameterKind::Positional)
            .count()
    };
    let is_given = |name: &str| given.iter().any(|it| &method.facts[it.name] == name);
    let unmet = wanted.iter().enumerate().find(|(place, it)| match it.kind {
        ParameterKind::Positional => {
            *place >= positional(given)
                && !has(given, ParameterKind::Rest)
                && !(it.optional && has(given, ParameterKind::KeywordRest))
        }
        ParameterKind::KeywordOnly => {
            !is_given(&declared.facts[it.name]) && !has(given, ParameterKind::KeywordRest)
        }
        _ => false,
    });
    let describe = |symbol: Symbol<'_>, parameter: &Parameter| match &symbol.facts[parameter.name] {
        "" => "a parameter".to_owned(),
        name => format!("`{name}`"),
    };
    if let Some((_, parameter)) = unmet.filter(|_| counts_surplus) {
        return Some(format!("does not take {}", describe(declared, parameter)));
    }
    let extra = given.iter().enumerate().find(|(place, it)| {
        !it.optional
            && match it.kind {
                ParameterKind::Positional => {
                    *place >= positional(wanted) && !has(wanted, ParameterKind::Rest)
                }
                ParameterKind::KeywordOnly => !wanted
                    .iter()
                    .any(|other| declared.facts[other.name] == method.facts[it.name]),
                _ => false,
            }
    });
    extra.map(|(_, parameter)| format!("also needs {}", describe(method, parameter)))
}

/// Whether a call that fitted a symbol's earlier signature may not fit its later one.
pub(super) fn narrows(before: Symbol<'_>, after: Symbol<'_>) -> bool {
    let dialect = rules(after.facts.language.family()).dialect();
    let (old, new) = (parameters(before), parameters(after));
    let is_positional = |it: &&Parameter| it.kind == ParameterKind::Positional;
    let is_shifted = old
        .iter()
        .filter(is_positional)
        .zip(new.iter().filter(is_positional))
        .any(|(old, new)| before.facts[old.name] != after.facts[new.name]);
    let is_required = new.iter().any(|new| {
        !new.optional
            && old
                .iter()
                .any(|old| old.optional && before.facts[old.name] == after.facts[new.name])
    });
    let marks = |it: Symbol<'_>| {
        let has = |mark: &str| {
            it.header()
                .split([' ', ',', '(', ')'])
                .any(|word| word == mark)
        };
        (
            ["default", "static", "async", "/"].map(has),
            it.definition().kind,
            it.has(DefinitionFlags::ABSTRACT),
        )
    };
    !dialect.dynamic
        || marks(before) != marks(after)
        || is_required
        || (is_shifted && dialect.checks_arity)
        || misfit(before, after, true).is_some()
}
