//! The sensitive operations that some code leads to.

use std::collections::BTreeMap;

use callweave_facts::{FileRole, Term};
use callweave_index::{Link, Symbol};
use callweave_languages::customs::{Hazard, matches};
use callweave_languages::customs_of;
use callweave_resolve::Evidence;
use rustc_hash::FxHashSet;

use crate::calls::runs;

/// Further down, the code has little say in what the operation is given.
const MOST_DEPTH: usize = 3;
const MOST_VISITED: usize = 300;

/// For each kind, the nearest call of it.
pub(crate) fn hazards_of<'g>(symbols: &[Symbol<'g>]) -> BTreeMap<Hazard, Link<'g>> {
    let mut found = BTreeMap::new();
    let mut seen: FxHashSet<Symbol<'g>> = symbols.iter().copied().collect();
    let mut level = symbols.to_vec();
    for _ in 0..=MOST_DEPTH {
        let mut next = Vec::new();
        for link in level
            .iter()
            .flat_map(|it| it.outgoing())
            .filter(|&it| runs(it))
        {
            if let Some(hazard) = hazard(link) {
                found.entry(hazard).or_insert(link);
            }
            let callee = link.target().filter(|it| {
                link.edge.evidence <= Evidence::Inferred
                    && it.definition().kind.is_function()
                    && it.role() != FileRole::Test
            });
            next.extend(callee.filter(|&it| seen.len() < MOST_VISITED && seen.insert(it)));
        }
        level = next;
    }
    found
}

pub(crate) fn hazard(link: Link<'_>) -> Option<Hazard> {
    let listed = link.outside().and_then(|outside| {
        let mut hazards = customs_of(link.facts.language).hazards.iter();
        hazards.find(|it| matches(it.1, outside))
    });
    listed
        .map(|it| it.0)
        .or_else(|| is_query(link).then_some(Hazard::Sql))
}

/// A connection's type is seldom known, so a query is told by its text, or by the cursor that runs it.
fn is_query(link: Link<'_>) -> bool {
    const STATEMENTS: [&str; 5] = [
        "SELECT ",
        "INSERT INTO ",
        "UPDATE ",
        "DELETE FROM ",
        "CREATE TABLE ",
    ];
    let name = link.name().to_lowercase();
    let Some(text) = link
        .graph
        .text(link.file)
        .filter(|_| name.starts_with("exec") || name.starts_with("query"))
    else {
        return false;
    };
    let first = link.reference().and_then(|it| match link.facts[it.term] {
        Term::Call { arguments, .. } => link.facts.terms_in(arguments).first(),
        _ => None,
    });
    let written = match first.map(|&it| link.facts[it]) {
        Some(Term::Text(span)) => span.of(text.as_str()),
        _ => text.line(link.line()),
    };
    let written = written.to_uppercase();
    STATEMENTS.iter().any(|it| written.contains(it))
        || text.line(link.line()).contains("cursor.execute")
}
