//! Joins the requests that a project's code makes to its own routes.

mod clients;

use std::ops::RangeInclusive;

use callweave_facts::FileId;
use callweave_index::Link;
use callweave_index::words::identifiers;
use callweave_resolve::{EdgeKind, Evidence};

use crate::machine::{HOLE, Machine, RunId};
use crate::paths::{UNKNOWN, fixed_segments};
use crate::survey::{Survey, holders};
use crate::{End, Mechanism, Route, Routes, Wire, Wires, Wiring};
use clients::{Address, CLIENTS, Sent};

/// A URL that fits more handlers than this equally well says nothing.
const MOST_HANDLERS: usize = 4;

pub(crate) type AllSent = Vec<(RunId, Sent)>;

#[derive(Clone, PartialEq)]
pub(crate) struct Request {
    end: End,
    /// Indexes into the routes.
    routes: Vec<usize>,
    evidence: Evidence,
    is_unknown: bool,
}

impl Request {
    fn wire(&self, route: &Route) -> Wire {
        let from = End {
            name: route.title(),
            ..self.end.clone()
        };
        Wire {
            from,
            to: route.handler.clone(),
            evidence: self.evidence,
        }
    }
}

/// A request by its path, whatever serves it.
pub struct Outgoing {
    pub file: FileId,
    pub line: u32,
    pub method: Option<String>,
    /// With `{?}` for each part that is not known.
    pub path: String,
}

/// Whether a route may serve an [`Outgoing`] request's path, under a base URL that is not known.
pub fn may_serve(route: &str, path: &str) -> bool {
    let path = path.replace(UNKNOWN, &HOLE.to_string());
    crate::paths::fit(route, &format!("{HOLE}{}", path.trim_start_matches(HOLE))).is_some()
}

/// The part of a route's path that tells the most, and that a request for it must spell.
pub fn last_fixed_segment(route: &str) -> Option<&str> {
    fixed_segments(route).last()
}

impl Wiring<'_> {
    /// Those of production code that the project's own routes do not serve.
    pub fn outgoing_requests(&self) -> Vec<Outgoing> {
        let sends = |(file, listed): &(FileId, &callweave_index::File)| {
            let is_call = |it: &Link<'_>| it.edge.kind == EdgeKind::Call;
            let holds_address = |it: Link<'_>| {
                self.graph
                    .text(*file)
                    .is_some_and(|text| clients::may_hold_address(text.line(it.line())))
            };
            listed.is_production_source()
                && self.graph.links(*file).filter(is_call).any(holds_address)
        };
        let files = Vec::from_iter(self.graph.files().iter().filter(sends).map(|it| it.0));
        let unserved = self
            .requests_in(&files)
            .into_iter()
            .filter(|it| it.routes.is_empty());
        let outgoing = unserved.filter_map(|Request { end, .. }| {
            let (method, path) = end.name.split_once(' ').filter(|it| it.1.contains('/'))?;
            let method = (method != crate::ANY).then(|| method.to_owned());
            Some(Outgoing {
                file: end.file,
                line: end.line,
                method,
                path: path.to_owned(),
            })
        });
        outgoing.collect()
    }

    /// `route` is an index into [`Wiring::routes`].
    pub fn requests_to(&self, route: usize) -> Vec<Wire> {
        let own = &self.routes().all[route];
        let mut files = if own.is_http() {
            self.naming(own)
        } else {
            Vec::new()
        };
        files.sort_by(|&a, &b| self.graph.files().order(a, b));
        files.dedup();
        let hitting = self
            .requests_in(&files)
            .into_iter()
            .filter(|it| it.routes.contains(&route));
        hitting.map(|it| it.wire(own)).collect()
    }

    /// Whether a test spells the route's name or the end of its path. That errs towards yes, and parses nothing.
    pub fn is_named_by_tests(&self, route: &Route) -> bool {
        let is_test = |&it: &FileId| self.graph.files()[it].role == callweave_facts::FileRole::Test;
        route.is_http() && self.naming(route).iter().any(is_test)
    }

    pub fn requests_from(&self, file: FileId, lines: RangeInclusive<u32>) -> Wires {
        let text = self.graph.text(file);
        let names_one = |line| text.is_some_and(|it| clients::may_hold_address(it.line(line)));
        let mut all = Wires::default();
        if !lines.clone().any(names_one) || self.routes().all.is_empty() {
            return all;
        }
        for request in self
            .requests_in(&[file])
            .into_iter()
            .filter(|it| lines.contains(&it.end.line))
        {
            all.wires.extend(
                request
                    .routes
                    .iter()
                    .map(|&it| request.wire(&self.routes().all[it])),
            );
            all.unnamed
                .extend(request.is_unknown.then_some(request.end));
        }
        all
    }

    /// The source files that spell the last fixed part of a route's path, or its name.
    fn naming(&self, route: &Route) -> Vec<FileId> {
        let spelling = |words: &str, texts: &[String]| {
            let all = identifiers(words).map(|it| holders(self.graph, it.1));
            let mut files = all.min_by_key(Vec::len).unwrap_or_default();
            files.retain(|&file| {
                let text = || self.graph.text(file).map_or("", |it| it.as_str());
                self.graph.files()[file].language.is_some()
                    && texts.iter().any(|it| text().contains(it))
            });
            files
        };
        let mut files = match fixed_segments(&route.path).last() {
            Some(last) => spelling(last, &['/', '"', '\'', '`'].map(|it| format!("{it}{last}"))),
            None => {
                let texts = ['"', '\'', '`'].map(|it| format!("({it}/"));
                ["client", "request", "fetch"]
                    .iter()
                    .flat_map(|it| spelling(it, &texts))
                    .collect()
            }
        };
        if let Some(name) = &route.name {
            files.extend(spelling(
                name,
                &['"', '\''].map(|it| format!("{it}{name}{it}")),
            ));
            files.extend(spelling(
                &format!("{name}_path"),
                std::slice::from_ref(name),
            ));
        }
        files
    }

    fn requests_in(&self, files: &[FileId]) -> Vec<Request> {
        let routes = self.routes();
        self.found.requests.of(files, |file| {
            let survey = Survey::of_files(
                self.graph,
                CLIENTS.iter().collect(),
                self.with_wrappers(file),
            );
            let (mut machine, mut own) = (Machine::new(&self.sketches, &survey, file), Vec::new());
            machine.seeks_requests = true;
            machine.run(&Vec::from_iter((!survey.files.is_empty()).then_some(file)));
            let sent = machine
                .requests
                .iter()
                .filter(|it| it.1.file == file && machine.stands(it.0));
            for request in sent.map(|it| aimed(routes, &it.1)) {
                own.extend((!own.contains(&request)).then_some(request));
            }
            own.sort_by_key(|it| it.end.line);
            own
        })
    }

    /// A file, and those whose functions it hands something like an address.
    fn with_wrappers(&self, file: FileId) -> Vec<FileId> {
        let hands_address = |link: &Link<'_>| {
            let line = || self.graph.text(file).map_or("", |it| it.line(link.line()));
            link.edge.kind == EdgeKind::Call
                && link.edge.evidence <= Evidence::Inferred
                && clients::may_hold_address(line())
        };
        let wrappers = self
            .graph
            .links(file)
            .filter(hands_address)
            .filter_map(Link::target);
        wrappers.map(|it| it.file).chain([file]).collect()
    }
}

fn aimed(routes: &Routes, sent: &Sent) -> Request {
    let (method, mut evidence) = (sent.method.as_deref(), sent.evidence);
    let (text, mut hit) = match &sent.address {
        Address::Name(name) => {
            let is_it = |it: &&Route| it.name.as_ref() == Some(name) && it.takes(method);
            let all = routes.all.iter().enumerate();
            (name, all.filter(|it| is_it(&it.1)).map(|it| it.0).collect())
        }
        Address::Foreign(path) => (path, Vec::new()),
        Address::Path(path) => {
            let mut hit = routes.fitting(method, path);
            if hit.is_empty() && sent.may_have_base {
                (hit, evidence) = (
                    routes.fitting(method, &format!("{HOLE}{path}")),
                    Evidence::Inferred,
                );
            }
            if path.starts_with(HOLE) {
                evidence = Evidence::Inferred;
            }
            (path, hit)
        }
    };
    let mut handlers: Vec<_> = hit
        .iter()
        .map(|&it| (routes.all[it].handler.file, routes.all[it].handler.line))
        .collect();
    handlers.sort_unstable();
    handlers.dedup();
    match handlers.len() {
        0 | 1 => {}
        2..=MOST_HANDLERS => evidence = Evidence::Ambiguous,
        _ => hit.clear(),
    }
    let path = text
        .split('?')
        .next()
        .unwrap_or(text)
        .replace(HOLE, UNKNOWN);
    Request {
        is_unknown: hit.is_empty()
            && text.contains(HOLE)
            && !matches!(sent.address, Address::Foreign(_)),
        end: End {
            mechanism: Mechanism::Request,
            name: format!("{} {path}", method.unwrap_or(crate::ANY)),
            file: sent.file,
            line: sent.line,
        },
        routes: hit,
        evidence,
    }
}
