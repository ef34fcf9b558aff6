//! How an answer names a route.

use std::fmt::{self, Display};

use callweave_impact::{Reached, Walker};
use callweave_index::Graph;
use callweave_resolve::Evidence;
use callweave_wiring::{Access, Route};
use serde::Serialize;

use super::{Mention, Page};
use crate::audited::Danger;

/// `routes --reaching` has the rest.
const MOST_IN_PASSING: usize = 10;

#[derive(Serialize)]
pub(crate) struct RouteCard {
    pub method: String,
    pub path: String,
    pub handler: Mention,
    /// Outermost first.
    pub guards: Vec<String>,
    /// The guards that seem to check who is calling.
    pub checks: Vec<String>,
    pub guarded: bool,
    /// False if its path may lack a prefix.
    pub mounted: bool,
    name: Option<String>,
    framework: &'static str,
    /// Where it is registered.
    pub file: String,
    pub line: u32,
    #[serde(flatten)]
    pub way: Option<Way>,
    /// The gravest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dangers: Vec<Danger>,
}

/// How a route reaches some code.
#[derive(PartialEq, Serialize)]
pub(crate) struct Way {
    distance: u32,
    evidence: Evidence,
    by_guard: bool,
}

impl RouteCard {
    pub fn of(graph: &Graph, route: &Route) -> Self {
        let checks = route
            .guards
            .iter()
            .filter(|it| it.access == Access::Checks && route.is_guarded());
        Self {
            method: route.method.clone(),
            path: route.path.clone(),
            handler: Mention::of_code(graph, &route.handler),
            guards: route.guards.iter().map(|it| it.name.clone()).collect(),
            checks: checks.map(|it| it.name.clone()).collect(),
            guarded: route.is_guarded(),
            mounted: route.is_mounted,
            name: route.name.clone(),
            framework: route.framework,
            file: graph.files()[route.file].path.clone(),
            line: route.line,
            way: None,
            dangers: Vec::new(),
        }
    }

    /// Those that a walker's latest walk met, likeliest first.
    pub fn reached(walker: &Walker<'_>) -> Vec<Self> {
        let card = |it: &Reached| Self {
            way: Some(Way {
                distance: it.distance,
                evidence: it.evidence,
                by_guard: it.is_by_guard,
            }),
            ..Self::of(walker.graph, &walker.wiring().routes().all[it.route])
        };
        let mut reached = walker.routes_reached().to_vec();
        reached.sort_by_key(|it| it.is_by_guard);
        reached.iter().map(card).collect()
    }

    pub fn marks(&self) -> &'static str {
        match &self.way {
            Some(way) if way.by_guard => " [by a guard]",
            Some(way) if way.evidence != Evidence::Exact => " [inferred]",
            _ => "",
        }
    }

    pub fn write_row(page: &mut Page, routes: &[Self], divisor: usize) {
        page.row_of_at_most(MOST_IN_PASSING, "routes", routes, divisor);
    }
}

impl Display for RouteCard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            // A command whose name is computed.
            "" => write!(f, "{} ({}){}", self.method, self.handler.name, self.marks()),
            path => write!(f, "{} {path}{}", self.method, self.marks()),
        }
    }
}
