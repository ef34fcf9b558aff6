use callweave_impact::{Node, Walker};
use callweave_index::Graph;
use callweave_search::Target;
use callweave_wiring::{ANONYMOUS, COMMAND, Route, Routes as Table, TOOL, Wiring, is_route_query};
use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check_query;
use super::impact::{nodes_in, nodes_of};
use crate::answer::{Answer, BlindSpots, Mention, Page, RouteCard};
use crate::audited::attack_surface;
use crate::catalogue::Operation;
use crate::session::Session;
use crate::targets::{Others, choose};
use crate::{Failure, Toolset};

const DANGERS_DIVISOR: usize = 6;

/// The entry points, each with its handler and guards: HTTP routes, commands and MCP tools.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Routes {
    /// Only the route of a request, such as `GET /users/42`, or those with this in their path, handler or file
    filter: Option<String>,
    /// Only the HTTP routes on which no guard seems to check who is calling
    #[arg(long)]
    #[serde(default)]
    unguarded: bool,
    /// Only those that may run this symbol, file or folder, likeliest first
    #[arg(long, value_name = "TARGET")]
    reaching: Option<String>,
    /// Only those that reach a security finding or a sensitive call, worst first
    #[arg(long, conflicts_with_all = ["reaching", "tests"])]
    #[serde(default)]
    sensitive: bool,
    /// Also list the routes that tests set up
    #[arg(long, conflicts_with = "reaching")]
    #[serde(default)]
    tests: bool,
}

#[derive(Serialize)]
pub(super) struct Listed {
    routes: Vec<RouteCard>,
    /// Before any was filtered out.
    total: usize,
    /// Whether a limit was met, so that some may be missing.
    incomplete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reaching: Option<String>,
    other_matches: Others,
    #[serde(flatten)]
    blind_spots: BlindSpots,
}

impl Operation for Routes {
    const NAME: &str = "routes";
    const TOOLSET: Option<Toolset> = Some(Toolset::Graph);
    type Answer = Listed;

    fn run(&self, session: &Session<'_>) -> Result<Listed, Failure> {
        self.filter
            .iter()
            .try_for_each(|it| check_query("filter", it))?;
        if self.tests && self.reaching.is_some() {
            return Err(Failure::Usage(
                "`tests` cannot be given with `reaching`".to_owned(),
            ));
        }
        if self.sensitive && (self.tests || self.reaching.is_some()) {
            return Err(Failure::Usage(
                "`sensitive` cannot be given with `reaching` or `tests`".to_owned(),
            ));
        }
        let graph: &Graph = session.graph()?;
        let wiring = Wiring::new(graph);
        let with_tests = self.tests.then(|| wiring.routes_with_tests());
        let table = with_tests.as_ref().unwrap_or_else(|| wiring.routes());
        let (mut routes, reaching, other_matches) = match &self.reaching {
            None if self.sensitive => (
                attack_surface(session.project, graph)?,
                Some("a finding or a sensitive call".to_owned()),
                Others(Vec::new()),
            ),
            None => (
                table
                    .all
                    .iter()
                    .map(|it| RouteCard::of(graph, it))
                    .collect(),
                None,
                Others(Vec::new()),
            ),
            Some(text) => {
                let (target, others) = choose(session, text)?;
                let (name, seeds) = seeds_of(graph, target);
                let mut walker = Walker::new(graph);
                walker.find_routes(&seeds, usize::MAX);
                (RouteCard::reached(&walker), Some(name), others)
            }
        };
        if let Some(filter) = &self.filter {
            keep_matching(&mut routes, table, filter);
        }
        routes.retain(|it| !self.unguarded || !it.guarded && is_http(it));
        Ok(Listed {
            routes,
            total: table.all.len(),
            incomplete: table.is_cut,
            reaching,
            other_matches,
            blind_spots: BlindSpots::of(graph, None),
        })
    }
}

fn seeds_of<'g>(graph: &'g Graph, target: Target<'g>) -> (String, Vec<Node<'g>>) {
    match target {
        Target::Symbol(symbol) => (Mention::of(symbol).to_string(), nodes_of(symbol).collect()),
        Target::File(file) => (
            graph.files()[file].path.clone(),
            nodes_in(graph, file).collect(),
        ),
        Target::Folder(folder) => {
            let files = graph.files().below(&folder).iter();
            (
                format!("{folder}/"),
                files.flat_map(|&it| nodes_in(graph, it)).collect(),
            )
        }
    }
}

fn keep_matching(routes: &mut Vec<RouteCard>, table: &Table, filter: &str) {
    let holds = |it: &RouteCard| {
        [&it.path, &it.handler.name, &it.handler.file]
            .iter()
            .any(|it| it.contains(filter))
    };
    if !is_route_query(filter) && routes.iter().any(holds) {
        return routes.retain(holds);
    }
    let meant = table.meant_by(filter);
    let is_it = |card: &RouteCard, it: &Route| {
        (&it.method, &it.path, it.line) == (&card.method, &card.path, card.line)
    };
    routes.retain(|card| meant.iter().any(|it| is_it(card, it)));
}

fn is_http(route: &RouteCard) -> bool {
    route.method != COMMAND && route.method != TOOL
}

impl Answer for Listed {
    fn write(&self, page: &mut Page) {
        let of = match self.routes.len() == self.total {
            true => String::new(),
            false => format!(" of {}", self.total),
        };
        let reaching = self
            .reaching
            .as_ref()
            .map_or(String::new(), |it| format!(" reaching {it}"));
        let http: Vec<&RouteCard> = self.routes.iter().filter(|it| is_http(it)).collect();
        let unguarded = match http.iter().filter(|it| !it.guarded).count() {
            0 => String::new(),
            open => format!(", {open} with no check of who is calling"),
        };
        page.line(format_args!(
            "routes{reaching}: {}{of}{unguarded}",
            self.routes.len()
        ));
        self.other_matches.write(page);
        if self.total == 0 {
            page.line("no framework that Callweave knows registers any in production code");
        }
        let guards = http
            .first()
            .filter(|_| http.len() > 1)
            .map_or(&[][..], |it| &it.guards);
        let shared: Vec<&String> = guards
            .iter()
            .filter(|it| http.iter().all(|route| route.guards.contains(it)))
            .collect();
        page.row("on every path", &shared, 4);
        let is_same = |a: &RouteCard, b: &RouteCard| {
            (&a.path, &a.handler, &a.guards, &a.way) == (&b.path, &b.handler, &b.guards, &b.way)
        };
        let groups: Vec<&[RouteCard]> = self.routes.chunk_by(is_same).collect();
        let describe = |group: &&[RouteCard]| {
            let (route, methods) = (
                &group[0],
                group
                    .iter()
                    .map(|it| it.method.as_str())
                    .collect::<Vec<_>>()
                    .join(","),
            );
            let own = route
                .guards
                .iter()
                .filter(|it| {
                    !shared.contains(it) && (*it != ANONYMOUS || route.checks.contains(it))
                })
                .map(String::as_str);
            let guards = match own.collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => none,
                guards => format!("  guards: {guards}"),
            };
            let unmounted = if route.mounted { "" } else { " [unmounted]" };
            format!(
                "  {methods} {}{unmounted}{}  {}{guards}",
                route.path,
                route.marks(),
                route.handler
            )
        };
        match self.routes.iter().any(|it| !it.dangers.is_empty()) {
            false => page.list(&groups, 1, describe),
            true => {
                let shown = page.allow(groups.len(), 1);
                for group in &groups[..shown] {
                    let open = if group[0].guarded {
                        ""
                    } else {
                        "  [unguarded]"
                    };
                    page.line(describe(group) + open);
                    page.list(&group[0].dangers, DANGERS_DIVISOR, |it| format!("    {it}"));
                }
                if shown < groups.len() {
                    page.line(format_args!("  +{} more", groups.len() - shown));
                }
            }
        }
        if self.routes.iter().any(|it| !it.mounted) {
            page.line("unmounted: no application was seen to mount its router, so its path may have a prefix");
        }
        if self.routes.iter().any(|it| it.path.contains("{?}")) {
            page.line("not seen: `{?}` is a part that is built at run time");
        }
        if self.incomplete {
            page.line("not seen: the set-up code passed a limit, and some routes may be missing");
        }
        self.blind_spots.write(page, self.routes.is_empty());
    }
}
