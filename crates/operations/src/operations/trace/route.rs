//! What a request runs: its route's guards, its handler, and the calls that reach a database.

use callweave_impact::calls::{Call, calls_of_code, calls_onwards, links_of_code, runs};
use callweave_impact::reaches_database;
use callweave_index::{Link, Symbol};
use callweave_wiring::{Access, Handler, Route, Wiring};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::tree::Tree;
use crate::answer::{Mention, Page, RouteCard, Site, write_sites};

/// A guard's own calls show what it checks.
const GUARD_DEPTH: usize = 1;
const DATABASE_DEPTH: usize = 8;
const MOST_VISITED: usize = 400;
const DATABASE_DIVISOR: usize = 2;

#[derive(Serialize)]
pub(super) struct Passage {
    route: RouteCard,
    /// In the order in which they run.
    guards: Vec<Stage>,
    /// Those of the handler, nearest first, and then those of the guards.
    database: Vec<Site>,
}

#[derive(Serialize)]
struct Stage {
    name: String,
    access: Access,
    /// `None` if it is not the project's own.
    place: Option<Mention>,
    callees: Tree,
}

impl Passage {
    pub fn of(wiring: &Wiring<'_>, route: &Route) -> Self {
        let graph = wiring.graph;
        let stages = route.guards.iter().map(|guard| Stage {
            name: guard.name.clone(),
            access: guard.access,
            place: guard.code.as_ref().map(|it| Mention::of_code(graph, it)),
            callees: guard
                .code
                .as_ref()
                .map(|it| Tree::below(wiring, it, GUARD_DEPTH))
                .unwrap_or_default(),
        });
        let (mut seen, mut lines) = (FxHashSet::default(), FxHashSet::default());
        let code: Vec<&Handler> = route.code().collect();
        let mut links: Vec<Link<'_>> = code
            .iter()
            .rev()
            .flat_map(|it| database_calls(wiring, it, &mut seen))
            .collect();
        links.retain(|it| lines.insert((it.file, it.line())));
        Self {
            route: RouteCard::of(graph, route),
            guards: stages.collect(),
            database: links.into_iter().map(Site::of).collect(),
        }
    }

    pub fn write_start(&self, page: &mut Page) {
        let route = &self.route;
        page.line(format_args!(
            "{route}  registered at {}:{}",
            route.file, route.line
        ));
        for guard in &self.guards {
            let place = guard
                .place
                .as_ref()
                .map_or(String::new(), |it| format!("  {}:{}", it.file, it.line));
            let checks = if guard.access == Access::Checks {
                "  [checks access]"
            } else {
                ""
            };
            page.line(format_args!("guard {}{place}{checks}", guard.name));
            guard
                .callees
                .write_nodes(page, guard.place.as_ref().map_or("", |it| &it.file), 6);
        }
        page.line(format_args!("handler {}", route.handler));
    }

    pub fn write_end(&self, page: &mut Page) {
        if !self.database.is_empty() {
            page.gap();
            page.line(format_args!("database calls: {}", self.database.len()));
            write_sites(page, &Vec::from_iter(&self.database), DATABASE_DIVISOR);
        }
    }
}

fn database_calls<'g>(
    wiring: &Wiring<'g>,
    code: &Handler,
    seen: &mut FxHashSet<Symbol<'g>>,
) -> Vec<Link<'g>> {
    let (mut links, mut calls) = (
        links_of_code(wiring.graph, code),
        calls_of_code(wiring, code),
    );
    for _ in 0..DATABASE_DEPTH {
        let followed = calls
            .iter()
            .filter(|it| !it.is_doubtful() && it.callee.definition().kind.is_function());
        let next: Vec<Symbol<'g>> = followed
            .map(|it: &Call<'g>| it.callee)
            .filter(|&it| seen.len() < MOST_VISITED && seen.insert(it))
            .collect();
        links.extend(next.iter().flat_map(|it| it.outgoing()));
        calls = next
            .iter()
            .flat_map(|&it| calls_onwards(wiring, it))
            .collect();
    }
    links.retain(|&it| runs(it) && reaches_database(it));
    links
}
