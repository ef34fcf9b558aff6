//! The rules in force: the built-in ones, and the project's own.

use callweave_facts::decode;
use callweave_index::{Graph, on_workers};
use callweave_security::{BUILT_IN, Rule};
use rayon::prelude::*;

use crate::{Failure, Project};

const MOST_OWN_RULES: usize = 1_000;
/// Ten times the longest built-in rule.
const MOST_RULE_BYTES: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    All,
    /// The built-in rules on other things are not even read.
    Code,
}

/// By id. One of the project's own replaces a built-in one of the same id.
pub(crate) fn rules_of(
    project: &Project,
    graph: &Graph,
    scope: Scope,
) -> Result<Vec<Rule>, Failure> {
    let settings = &project.settings;
    let wanted = BUILT_IN
        .par_iter()
        .filter(|it| scope == Scope::All || it.1.contains("\ncode:"));
    let built_in: Result<Vec<Rule>, String> =
        on_workers(|| wanted.map(|it| Rule::parse(it.1)).collect());
    let mut rules = built_in.map_err(Failure::Crashed)?;
    let own = graph
        .files()
        .below(&settings.rules)
        .iter()
        .map(|&it| &graph.files()[it].path);
    let own: Vec<&String> = own
        .filter(|it| it.ends_with(".yaml") || it.ends_with(".yml"))
        .collect();
    if own.len() > MOST_OWN_RULES {
        return Err(Failure::Usage(format!(
            "{} has {} rules, and the limit is {MOST_OWN_RULES}",
            settings.rules,
            own.len()
        )));
    }
    let mut own_ids = Vec::new();
    for path in own {
        let read = || {
            let bytes = graph.source().read(path).map_err(|it| it.to_string())?;
            if bytes.len() > MOST_RULE_BYTES {
                return Err(format!("it has more than {MOST_RULE_BYTES} bytes"));
            }
            let rule = Rule::parse(&decode(&bytes))?;
            rule.code.verify()?;
            match own_ids.contains(&rule.id) {
                true => Err(format!("another file has the id `{}`", rule.id)),
                false => Ok(rule),
            }
        };
        let rule = read().map_err(|problem| Failure::Setting {
            origin: path.into(),
            problem,
        })?;
        own_ids.push(rule.id.clone());
        let replaces = BUILT_IN.iter().any(|it| it.0 == rule.id);
        if replaces
            && project
                .hosting
                .as_ref()
                .is_some_and(|it| !it.snapshot.approves_rule(graph, path))
        {
            continue;
        }
        rules.retain(|it| it.id != rule.id);
        rules.push(rule);
    }
    let is_known = |id: &&String| own_ids.contains(id) || BUILT_IN.iter().any(|it| it.0 == *id);
    if let Some(unknown) = settings.disabled_rules.iter().find(|it| !is_known(it)) {
        return Err(Failure::Usage(format!(
            "`disabled_rules` has `{}`, which is no rule; `rule` lists them",
            unknown.escape_debug()
        )));
    }
    rules.retain(|it| !settings.disabled_rules.contains(&it.id));
    rules.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(rules)
}
