//! Requests and dispatch by name, into a symbol or out of it.

use callweave_facts::FileRole;
use callweave_impact::calls::runs;
use callweave_index::{Graph, Link, Symbol};
use callweave_resolve::Evidence;
use callweave_wiring::{End, Mechanism, Wires, Wiring};
use serde::Serialize;

use super::{Mention, Page, Site, SiteKind, write_sites};

#[derive(Default, Serialize)]
pub(crate) struct Dispatch {
    channels: Vec<Channel>,
    /// Places that may belong with those, and whose names are built at run time.
    named_at_run_time: Vec<Unnamed>,
}

#[derive(Serialize)]
struct Channel {
    mechanism: Mechanism,
    name: String,
    /// Where the symbol itself is registered, or sends.
    file: String,
    line: u32,
    /// What sends to the symbol.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sites: Vec<Site>,
    /// What the symbol sends to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<Receiver>,
}

#[derive(Serialize)]
struct Receiver {
    #[serde(flatten)]
    place: Mention,
    evidence: Evidence,
}

#[derive(Serialize)]
struct Unnamed {
    mechanism: Mechanism,
    #[serde(flatten)]
    place: Mention,
}

impl Dispatch {
    pub fn towards(symbol: Symbol<'_>) -> Self {
        let (graph, incoming) = (symbol.graph, symbol.incoming());
        let wiring = Wiring::new(graph);
        let mut all = wiring.dispatch_to(symbol, &incoming);
        all.ends.retain(|it| {
            !it.mechanism.is_injection() || all.wires.iter().any(|wire| wire.from.name == it.name)
        });
        if may_be_handler(symbol, &incoming) {
            for &index in wiring.routes().running(symbol.id()) {
                let route = &wiring.routes().all[index];
                let is_own = [Some(symbol), symbol.parent()]
                    .iter()
                    .flatten()
                    .any(|it| route.handler.symbol == Some(it.id()));
                if is_own && route.is_http() {
                    let (file, line) = (route.file, route.line);
                    all.ends.push(End {
                        mechanism: Mechanism::Request,
                        name: route.title(),
                        file,
                        line,
                    });
                    all.wires.extend(wiring.requests_to(index));
                }
            }
        }
        Self::new(graph, &all, |end| {
            let own = all
                .wires
                .iter()
                .filter(|it| (it.from.mechanism, &it.from.name) == (end.mechanism, &end.name));
            let site = |it: &callweave_wiring::Wire| {
                Site::at(
                    graph,
                    it.from.file,
                    it.from.line,
                    SiteKind::Dispatch,
                    it.evidence,
                )
            };
            let mut sites: Vec<Site> = own.map(site).collect();
            sites.sort_by(|a, b| a.order().cmp(&b.order()));
            (sites, Vec::new())
        })
    }

    pub fn out_of(symbol: Symbol<'_>) -> Self {
        let (graph, definition) = (symbol.graph, symbol.definition());
        let (wiring, lines) = (
            Wiring::new(graph),
            definition.first_line..=definition.last_line,
        );
        let mut all = wiring.dispatch_from(symbol.file, lines.clone(), true);
        if definition.kind.is_type() {
            all.ends.retain(|it| {
                it.mechanism.is_injection() && all.wires.iter().any(|wire| wire.from == *it)
            });
            all.unnamed.clear();
        } else {
            let requests = wiring.requests_from(symbol.file, lines);
            all.ends
                .extend(requests.wires.iter().map(|it| it.from.clone()));
            all.wires.extend(requests.wires);
            all.unnamed.extend(requests.unnamed);
        }
        Self::new(graph, &all, |end| {
            let own = all.wires.iter().filter(|it| it.from == *end);
            let targets = own.map(|it| Receiver {
                place: Mention::of_code(graph, &it.to),
                evidence: it.evidence,
            });
            (Vec::new(), targets.collect())
        })
    }

    fn new(
        graph: &Graph,
        all: &Wires,
        others: impl Fn(&End) -> (Vec<Site>, Vec<Receiver>),
    ) -> Self {
        let path = |end: &End| graph.files()[end.file].path.clone();
        let mut dispatch = Self::default();
        for end in &all.ends {
            let (sites, targets) = others(end);
            let is_same = |it: &Channel| {
                (it.mechanism, &it.name) == (end.mechanism, &end.name)
                    && (it.line == end.line || targets.is_empty())
            };
            if !dispatch.channels.iter().any(is_same) {
                let (mechanism, name, file, line) =
                    (end.mechanism, end.name.clone(), path(end), end.line);
                dispatch.channels.push(Channel {
                    mechanism,
                    name,
                    file,
                    line,
                    sites,
                    targets,
                });
            }
        }
        let unnamed = |end: &End| Unnamed {
            mechanism: end.mechanism,
            place: Mention {
                file: path(end),
                line: end.line,
                name: end.name.clone(),
            },
        };
        dispatch.named_at_run_time = all.unnamed.iter().map(unnamed).collect();
        // Those of which more is known come first.
        dispatch
            .named_at_run_time
            .sort_by_key(|it| it.place.name.starts_with('{'));
        dispatch
    }

    pub fn is_empty(&self) -> bool {
        self.channels.is_empty() && self.named_at_run_time.is_empty()
    }

    pub fn extend(&mut self, other: Self) {
        self.channels.extend(other.channels);
        self.named_at_run_time.extend(other.named_at_run_time);
    }

    pub fn write_senders(&self, page: &mut Page, divisor: usize) {
        let shown = page.allow(self.channels.len(), divisor);
        for channel in &self.channels[..shown] {
            let Channel {
                name,
                file,
                line,
                sites,
                ..
            } = channel;
            let senders = match sites.len() {
                0 => "none found in the project".to_owned(),
                sites => sites.to_string(),
            };
            page.line(format_args!(
                "by {} `{name}`, registered at {file}:{line}: {senders}",
                channel.mechanism.label()
            ));
            write_sites(page, &Vec::from_iter(sites), divisor * shown.isqrt());
        }
        self.write_unnamed(page, divisor);
    }

    pub fn write_receivers(&self, page: &mut Page, divisor: usize) {
        if !self.channels.is_empty() {
            page.line(format_args!("by name: {}", self.channels.len()));
        }
        for channel in &self.channels[..page.allow(self.channels.len(), divisor)] {
            let label = format!(
                "  {} {} `{}`",
                channel.line,
                channel.mechanism.label(),
                channel.name
            );
            let describe = |it: &Receiver| match it.evidence {
                Evidence::Exact => it.place.to_string(),
                evidence => format!("{} [{}]", it.place, evidence.name()),
            };
            match &channel.targets[..] {
                [] => page.line(format_args!("{label}: no listener found")),
                all => page.row(&label, &Vec::from_iter(all.iter().map(describe)), divisor),
            }
        }
        self.write_unnamed(page, divisor);
    }

    fn write_unnamed(&self, page: &mut Page, divisor: usize) {
        const MOST_LISTED: usize = 3;
        let places: Vec<&Mention> = self.named_at_run_time.iter().map(|it| &it.place).collect();
        page.row_of_at_most(MOST_LISTED, "not seen, named at run time", &places, divisor);
    }
}

/// Finding the routes parses files. A function that the program itself calls is seldom a handler, unless a path
/// stands above it.
fn may_be_handler(symbol: Symbol<'_>, incoming: &[Link<'_>]) -> bool {
    let (definition, text) = (symbol.definition(), symbol.graph.text(symbol.file));
    let holds_path = |line| {
        text.is_some_and(|it| {
            ["\"/", "'/"]
                .iter()
                .any(|start| it.line(line).contains(start))
        })
    };
    let is_called = incoming
        .iter()
        .any(|&it| runs(it) && it.role() != FileRole::Test);
    symbol.role() != FileRole::Test
        && (!is_called || (definition.first_line..definition.line).any(holds_path))
}
