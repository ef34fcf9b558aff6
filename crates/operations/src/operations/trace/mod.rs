mod route;
mod tree;

use callweave_index::Symbol;
use callweave_resolve::Evidence;
use callweave_wiring::{Wiring, is_route_query};
use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, BlindSpots, Card, Mention, Page, Step, count};
use crate::catalogue::Operation;
use crate::session::Session;
use crate::targets::{Others, choose_symbol, routes_meant};
use crate::{Failure, Toolset};
use callweave_impact::calls::{Call, calls_of_code, calls_onwards, paths};
use route::Passage;
use tree::Tree;

/// A tree triples or more with each level, while a path only grows by a line.
const TREE_DEPTH: usize = 3;
const PATH_DEPTH: usize = 20;
const MOST_DEPTH: usize = 50;
const MOST_PATHS: usize = 3;

/// Follow calls over several steps: down to callees, up to callers, or along the paths to another symbol.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Trace {
    /// A symbol: `save`, `Model.save`, `file.py:Model.save` or `file.py:120`; or a request: `GET /users/42`
    target: String,
    /// Give the likeliest call paths from the target to this symbol
    #[arg(long, value_name = "TARGET")]
    to: Option<String>,
    /// Which way to follow calls [default: callees]
    #[arg(long)]
    direction: Option<Direction>,
    /// The most steps to follow [default: 3, or 20 for paths]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Callees,
    Callers,
    Both,
}

#[derive(Serialize)]
pub(super) struct Traced {
    /// `None` for a route's handler that has no name, or is not the project's own.
    target: Option<Card>,
    #[serde(flatten)]
    passage: Option<Passage>,
    #[serde(skip)]
    file: String,
    depth: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    callers: Option<Tree>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callees: Option<Tree>,
    #[serde(flatten)]
    paths: Option<Paths>,
    #[serde(flatten)]
    blind_spots: BlindSpots,
    other_matches: Others,
}

#[derive(Serialize)]
struct Paths {
    to: Card,
    paths: Vec<Vec<Step>>,
    other_matches_of_to: Others,
}

impl Operation for Trace {
    const NAME: &str = "trace";
    const TOOLSET: Option<Toolset> = Some(Toolset::Graph);
    type Answer = Traced;

    fn run(&self, session: &Session<'_>) -> Result<Traced, Failure> {
        let usual = if self.to.is_some() {
            PATH_DEPTH
        } else {
            TREE_DEPTH
        };
        let depth = self.depth.unwrap_or(usual);
        if !(1..=MOST_DEPTH).contains(&depth) {
            return Err(Failure::Usage(format!(
                "the depth must be from 1 to {MOST_DEPTH}"
            )));
        }
        if self.to.is_some() && self.direction.is_some() {
            return Err(Failure::Usage(
                "a path always runs from the target down to `to`; leave the direction out".into(),
            ));
        }
        let wiring = Wiring::new(session.graph()?);
        let (graph, next) = (wiring.graph, |it| calls_onwards(&wiring, it));
        let (route, symbol, other_matches) = if is_route_query(&self.target) {
            let meant = routes_meant(&wiring, &self.target)?;
            let others = meant[1..]
                .iter()
                .map(|it| format!("{} {}", it.title(), Mention::of_code(graph, &it.handler)));
            (
                Some(meant[0]),
                meant[0].handler.symbol.and_then(|it| graph.symbol(it)),
                Others(others.collect()),
            )
        } else {
            let (symbol, others) = choose_symbol(session, &self.target, Self::NAME)?;
            (None, Some(symbol), others)
        };
        let to = self
            .to
            .as_ref()
            .map(|to| choose_symbol(session, to, Self::NAME))
            .transpose()?;
        let direction = to
            .is_none()
            .then(|| self.direction.unwrap_or(Direction::Callees));
        let is_asked = |way| direction == Some(way) || direction == Some(Direction::Both);
        let called = to
            .as_ref()
            .map(|it| it.0)
            .or(symbol.filter(|_| direction != Some(Direction::Callees)));
        let around = |is_down| {
            symbol
                .map(|it| Tree::around(&wiring, it, is_down, depth))
                .unwrap_or_default()
        };
        let below = || {
            route.map_or_else(
                || around(true),
                |it| Tree::below(&wiring, &it.handler, depth),
            )
        };
        Ok(Traced {
            target: symbol.map(Card::of),
            passage: route.map(|it| Passage::of(&wiring, it)),
            file: (route.map(|it| it.handler.file).or(symbol.map(|it| it.file)))
                .map_or(String::new(), |it| graph.files()[it].path.clone()),
            depth,
            callers: is_asked(Direction::Callers).then(|| around(false)),
            callees: is_asked(Direction::Callees).then(below),
            blind_spots: BlindSpots::of(graph, called.map(Symbol::name)),
            paths: to.map(|(to, other_matches_of_to)| {
                let first: Vec<Call<'_>> = match route {
                    Some(route) => route
                        .code()
                        .flat_map(|it| calls_of_code(&wiring, it))
                        .collect(),
                    None => symbol.map(next).unwrap_or_default(),
                };
                let mut found = paths(&first, next, to, depth, MOST_PATHS, false);
                if found.is_empty() {
                    found = paths(&first, next, to, depth, MOST_PATHS, true);
                }
                let steps = |path: Vec<Call<'_>>| path.into_iter().map(Step::down).collect();
                Paths {
                    to: Card::of(to),
                    paths: found.into_iter().map(steps).collect(),
                    other_matches_of_to,
                }
            }),
            other_matches,
        })
    }
}

impl Answer for Traced {
    fn write(&self, page: &mut Page) {
        match &self.passage {
            Some(passage) => passage.write_start(page),
            None => self.target.iter().for_each(|it| page.line(it.heading())),
        }
        self.other_matches.write(page);
        let steps = count(self.depth, "step");
        let mut is_empty = true;
        for (tree, heading) in [(&self.callers, "callers"), (&self.callees, "callees")] {
            if let Some(tree) = tree {
                tree.write(page, &format!("{heading} within {steps}"), &self.file);
                is_empty &= tree.is_empty();
            }
        }
        if let Some(Paths {
            to,
            paths,
            other_matches_of_to,
        }) = &self.paths
        {
            page.line(format_args!("to {}", to.title()));
            other_matches_of_to.write(page);
            is_empty = paths.is_empty();
            if is_empty {
                page.gap();
                page.line(format_args!("no call path found within {steps}"));
            }
            let shown = page.allow(paths.len(), 1);
            for (number, path) in (1..).zip(&paths[..shown]) {
                let is_doubtful = path.iter().any(|it| it.evidence == Evidence::Ambiguous);
                let doubt = if is_doubtful {
                    ", through ambiguous calls"
                } else {
                    ""
                };
                page.gap();
                page.line(format_args!(
                    "path {number}: {}{doubt}",
                    count(path.len(), "call")
                ));
                Step::write_path(page, path);
            }
        }
        self.passage.iter().for_each(|it| it.write_end(page));
        self.blind_spots.write(page, is_empty);
    }
}
