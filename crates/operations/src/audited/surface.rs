//! The routes from which a finding or a sensitive call can be reached.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use callweave_impact::Walker;
use callweave_index::Graph;
use callweave_security::code::{Sensitive, survey};
use callweave_security::{Rule, Severity};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::finding::routes_to;
use super::{Auditor, Scope};
use crate::answer::RouteCard;
use crate::{Failure, Project};

#[derive(Clone, Serialize)]
pub(crate) struct Danger {
    file: String,
    pub line: u32,
    pub rule: String,
    /// `None` for a sensitive call that is no finding.
    severity: Option<Severity>,
}

impl Danger {
    pub fn of_call(graph: &Graph, rules: &[Rule], call: &Sensitive) -> Self {
        Self {
            file: graph.files()[call.file].path.clone(),
            line: call.line,
            rule: rules[call.rule].id.clone(),
            severity: None,
        }
    }
}

/// By their gravest finding, then the unguarded first, then by how much they reach.
pub(crate) fn attack_surface(project: &Project, graph: &Graph) -> Result<Vec<RouteCard>, Failure> {
    let auditor = Auditor::new(project, graph, Scope::Code)?;
    let (scan, calls) = survey(graph, &auditor.rules, graph.files().ids());
    let findings = auditor.report(graph, scan.hits);
    let judged: FxHashSet<(&str, u32)> = findings.iter().map(|it| (&*it.file, it.line)).collect();
    let open = findings.iter().filter(|it| it.is_open());
    let mut dangers: Vec<Danger> = open
        .map(|it| Danger {
            file: it.file.clone(),
            line: it.line,
            rule: it.rule.clone(),
            severity: Some(it.severity),
        })
        .collect();
    let calls = calls
        .iter()
        .map(|it| Danger::of_call(graph, &auditor.rules, it));
    dangers.extend(calls.filter(|it| !judged.contains(&(&*it.file, it.line))));
    dangers.sort_by(|a, b| (b.severity, &a.file, a.line).cmp(&(a.severity, &b.file, b.line)));
    let (mut walker, mut routes, mut places) =
        (Walker::new(graph), Vec::new(), FxHashMap::default());
    for danger in dangers {
        let cards = graph
            .files()
            .find(&danger.file)
            .map(|it| routes_to(&mut walker, it, danger.line));
        for mut card in cards.into_iter().flatten() {
            card.way = None;
            let place = *places
                .entry((
                    card.method.clone(),
                    card.path.clone(),
                    card.file.clone(),
                    card.line,
                ))
                .or_insert_with(|| {
                    routes.push(card);
                    routes.len() - 1
                });
            routes[place].dangers.push(danger.clone());
        }
    }
    routes.sort_by_key(|it| {
        (
            Reverse(it.dangers[0].severity),
            it.guarded,
            Reverse(it.dangers.len()),
            it.path.clone(),
        )
    });
    Ok(routes)
}

impl Display for Danger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.severity.map_or("sensitive call", Severity::name);
        write!(f, "{}:{}  {kind}, {}", self.file, self.line, self.rule)
    }
}
