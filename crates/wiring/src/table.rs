//! All of a project's routes, and the ways to look one up.

use callweave_facts::FileId;
use callweave_index::on_workers;
use callweave_resolve::SymbolId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::frameworks::ROUTING;
use crate::machine::Machine;
use crate::paths::{fit, verb};
use crate::route::{ANY, COMMAND, Handler, Route, TOOL};
use crate::sketch::Sketches;
use crate::survey::Survey;

#[derive(Default)]
pub struct Routes {
    /// By path and method, with commands and tools last.
    pub all: Vec<Route>,
    /// Whether a limit was met, so that some may be missing.
    pub is_cut: bool,
    by_symbol: FxHashMap<SymbolId, Vec<usize>>,
    by_file: FxHashMap<FileId, Vec<usize>>,
}

/// Whether a text has the form of `GET /users/42`, `COMMAND db migrate` or `TOOL search`.
pub fn is_route_query(text: &str) -> bool {
    text.trim().split_once(' ').is_some_and(|(method, rest)| {
        let is_method = verb(method).is_some() || [ANY, "WEBSOCKET"].contains(&method);
        is_method && rest.contains('/') || [COMMAND, TOOL].contains(&method)
    })
}

impl Routes {
    pub(crate) fn find(sketches: &Sketches<'_>, with_tests: bool) -> Self {
        let graph = sketches.graph;
        let frameworks = Survey::used(graph, ROUTING);
        let Some(&first) = graph
            .files()
            .ids()
            .first()
            .filter(|_| !frameworks.is_empty())
        else {
            return Self::default();
        };
        let (all, is_cut) = on_workers(|| {
            let survey = Survey::new(graph, frameworks, with_tests);
            survey.files.par_iter().for_each(|&it| _ = sketches.of(it));
            let mut machine = Machine::new(sketches, &survey, first);
            machine.run(&survey.files);
            survey
                .frameworks
                .iter()
                .for_each(|it| (it.finish)(&mut machine));
            let (all, is_cut) = machine.routers.lay_out(|it| machine.stands(it));
            (all, is_cut || machine.is_spent())
        });
        let mut routes = Self {
            is_cut,
            ..Self::default()
        };
        for (index, route) in all.iter().enumerate() {
            for code in route.code() {
                for &symbol in code.symbol.iter().chain(&code.parts) {
                    routes.by_symbol.entry(symbol).or_default().push(index);
                }
                if code.is_anonymous() {
                    routes.by_file.entry(code.file).or_default().push(index);
                }
            }
        }
        Self { all, ..routes }
    }

    /// The routes that run a symbol as their handler or a guard, or as a method of one.
    pub fn running(&self, symbol: SymbolId) -> &[usize] {
        self.by_symbol.get(&symbol).map_or(&[], Vec::as_slice)
    }

    /// The handlers and guards with no name that stand in a file, each with its route.
    pub fn anonymous_in(&self, file: FileId) -> impl Iterator<Item = (usize, &Handler)> {
        self.by_file
            .get(&file)
            .into_iter()
            .flatten()
            .flat_map(move |&index| {
                let own = self.all[index]
                    .code()
                    .filter(move |it| it.file == file && it.is_anonymous());
                own.map(move |it| (index, it))
            })
    }

    /// What `GET /users/42`, `/users/{id}`, a whole URL, `COMMAND db migrate` or `TOOL search` means, best first.
    pub fn meant_by(&self, text: &str) -> Vec<&Route> {
        let text = text.trim();
        let (method, rest) = match text.split_once(' ').filter(|_| is_route_query(text)) {
            Some((method, rest)) => (Some(method.to_uppercase()), rest.trim()),
            None => (None, text),
        };
        let method = method.filter(|it| it != ANY);
        let is_exact = |it: &&Route| it.path == rest && it.takes(method.as_deref());
        let exact: Vec<&Route> = self.all.iter().filter(is_exact).collect();
        if !exact.is_empty() {
            return exact;
        }
        let path = rest
            .split_once("://")
            .map_or(rest, |it| it.1.find('/').map_or("/", |at| &it.1[at..]));
        let best = self.fitting(method.as_deref(), path).into_iter();
        best.filter(|_| path.starts_with('/'))
            .map(|it| &self.all[it])
            .collect()
    }

    /// Those that fit a URL's path best.
    pub(crate) fn fitting(&self, method: Option<&str>, url: &str) -> Vec<usize> {
        let path = url.split(['?', '#']).next().unwrap_or(url);
        let score = |route: &Route| match route.path.contains("?action=") {
            true => url.ends_with(&route.path).then_some(u32::MAX),
            false => fit(&route.path, path),
        };
        let routes = self
            .all
            .iter()
            .enumerate()
            .filter(|it| it.1.is_http() && it.1.takes(method));
        let scored: Vec<(usize, u32)> =
            routes.filter_map(|it| Some((it.0, score(it.1)?))).collect();
        let best = scored.iter().map(|it| it.1).max();
        scored
            .into_iter()
            .filter(|it| Some(it.1) == best)
            .map(|it| it.0)
            .collect()
    }
}
