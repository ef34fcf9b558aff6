//! What each framework does with its calls. One is a file here and a line in [`ROUTING`].

mod actix;
mod argparse;
mod aspnet;
mod axum;
mod chi;
mod clap;
mod click;
mod cobra;
mod commander;
mod django;
mod django_rest;
mod echo;
mod express;
mod fastapi;
mod fastify;
mod fiber;
mod flask;
mod gin;
mod gorilla;
mod hono;
mod jax_rs;
mod koa;
mod ktor;
mod laravel;
mod mcp;
mod nest;
mod net_http;
mod next;
mod rails;
mod rails_controllers;
mod rocket;
mod sinatra;
mod spring;
mod spring_security;
mod symfony;
mod typer;
mod wordpress;

use callweave_facts::{Family, FileId};
use callweave_index::Graph;

use crate::machine::{Call, CodeId, Machine, Value};
use crate::paths::Joining;
use crate::routers::{EntryId, RouterId};
use crate::survey::{has, holders};

pub(crate) use django::module_named;

pub(crate) static ROUTING: &[&Framework] = &[
    &flask::FLASK,
    &fastapi::FASTAPI,
    &django::DJANGO,
    &django_rest::DJANGO_REST,
    &express::EXPRESS,
    &fastify::FASTIFY,
    &hono::HONO,
    &koa::KOA,
    &nest::NEST,
    &next::NEXT,
    &net_http::NET_HTTP,
    &chi::CHI,
    &gin::GIN,
    &echo::ECHO,
    &gorilla::GORILLA,
    &fiber::FIBER,
    &axum::AXUM,
    &actix::ACTIX,
    &rocket::ROCKET,
    &spring::SPRING,
    &spring_security::SPRING_SECURITY,
    &jax_rs::JAX_RS,
    &ktor::KTOR,
    &aspnet::ASPNET,
    &laravel::LARAVEL,
    &symfony::SYMFONY,
    &wordpress::WORDPRESS,
    &rails::RAILS,
    &sinatra::SINATRA,
    &click::CLICK,
    &typer::TYPER,
    &argparse::ARGPARSE,
    &cobra::COBRA,
    &commander::COMMANDER,
    &clap::CLAP,
    &mcp::MCP_PYTHON,
    &mcp::MCP_JAVASCRIPT,
    &mcp::MCP_GO,
];

/// What a hook gives; `None` if the call is nothing to it.
pub(crate) type Made<'w> = Option<Value<'w>>;

/// Lists of names are words with spaces between them.
pub(crate) struct Framework {
    pub name: &'static str,
    pub family: Family,
    /// A project that uses it holds one of these words somewhere.
    pub signs: &'static str,
    /// With those below them. The empty one is for a name that is known only to come from outside.
    pub packages: &'static [&'static str],
    /// The folder of its source, in its own repository.
    pub home: &'static str,
    /// The names of its packages that mark a line as wiring.
    pub triggers: &'static str,
    /// Names that mark a line, and whose calls it is shown, whatever they lead to.
    pub loose: &'static str,
    /// If there are any, a marked file's text holds one. It saves parsing, where a trigger has other uses.
    pub needs: &'static str,
    /// The types and the constructors of its routers.
    pub routers: &'static str,
    /// Those of the types that are mounted on nothing else.
    pub apps: &'static str,
    /// The members of a router that stand for the router.
    pub views: &'static str,
    /// Whether a router's other methods give the router back.
    pub is_fluent: bool,
    pub joining: Joining,
    /// A call of something in its packages, other than on a router.
    pub call: for<'w> fn(&mut Machine<'w>, &Call<'w>) -> Made<'w>,
    pub method: for<'w> fn(&mut Machine<'w>, RouterId, &Call<'w>) -> Made<'w>,
    /// A method of a route.
    pub refine: for<'w> fn(&mut Machine<'w>, EntryId, &Call<'w>) -> Made<'w>,
    /// A route used as a decorator.
    pub apply: for<'w> fn(&mut Machine<'w>, EntryId, &Call<'w>) -> Value<'w>,
    /// An assignment to a router's field.
    pub set: for<'w> fn(&mut Machine<'w>, RouterId, &str, Value<'w>),
    /// A member of one of its objects, asked for in a file.
    pub setting: for<'w> fn(&mut Machine<'w>, FileId, &str, &str) -> Made<'w>,
    /// Each class of a marked file.
    pub class: fn(&mut Machine<'_>, CodeId),
    /// Each marked function.
    pub function: fn(&mut Machine<'_>, CodeId),
    /// What it finds by convention, once the marked files have been run.
    pub finish: fn(&mut Machine<'_>),
}

impl Framework {
    pub const PLAIN: Self = Self {
        name: "",
        family: Family::Python,
        signs: "",
        packages: &[],
        home: "",
        triggers: "",
        loose: "",
        needs: "",
        routers: "",
        apps: "",
        views: "",
        is_fluent: false,
        joining: Joining::Trimmed,
        call: |_, _| None,
        method: |_, _, _| None,
        refine: |_, _, _| None,
        apply: |m, entry, call| {
            m.handle(entry, call.at(0));
            call.at(0)
        },
        set: |_, _, _, _| {},
        setting: |_, _, _, _| None,
        class: |_, _| {},
        function: |_, _| {},
        finish: |_| {},
    };

    pub fn has_sign_in(&self, graph: &Graph) -> bool {
        let is_akin = |it: FileId| {
            graph.files()[it]
                .language
                .is_some_and(|it| it.family() == self.family)
        };
        self.signs
            .split(' ')
            .any(|it| holders(graph, it).into_iter().any(is_akin))
    }

    pub fn owns(&self, package: &str) -> bool {
        self.packages
            .iter()
            .any(|own| match package.strip_prefix(own) {
                Some(rest) => rest.is_empty() || !own.is_empty() && rest.starts_with(['/', '.']),
                None => false,
            })
    }

    /// At the root, or one folder down.
    pub fn is_home(&self, path: &str) -> bool {
        let below = path.strip_prefix("src/").or_else(|| {
            let (_, rest) = path.split_once('/')?;
            self.home.contains('-').then_some(rest)
        });
        !self.home.is_empty()
            && [path, below.unwrap_or(path)]
                .iter()
                .any(|it| it.starts_with(self.home))
    }

    /// Whether the graph says that a call is a trigger, on one of its routers.
    pub fn is_on_router(&self, call: &Call<'_>) -> bool {
        let mut owners = call.path().split('.').rev().skip(1);
        let is_router = |it: &str| has(self.routers, it);
        let is_made_by_default = has(self.routers, crate::survey::DEFAULT);
        let owner = owners.find(|it| !has(self.triggers, it) || is_router(it));
        has(self.triggers, &call.name) && owner.map_or(is_made_by_default, is_router)
    }
}

/// The method that a name such as `get`, `Get` or `all` registers for: none for any.
fn methods_named(name: &str) -> Option<Vec<String>> {
    match crate::paths::verb(name) {
        Some(verb) => Some(vec![verb]),
        None => has("all All any Any", name).then(Vec::new),
    }
}

/// `ListUsers` and `list_users` as `list-users`.
fn dashed(name: &str) -> String {
    let parts: Vec<&str> = callweave_index::words::parts(name).collect();
    parts.join("-").to_lowercase()
}

/// The first of some annotations that has one of some names and comes from a framework.
pub(crate) fn annotation<'a, 'w>(
    all: &'a [std::rc::Rc<Call<'w>>],
    framework: &Framework,
    names: &str,
) -> Option<&'a Call<'w>> {
    let found = all
        .iter()
        .find(|it| it.is(framework) && has(names, &it.name));
    found.map(|it| &**it)
}

/// The paths that a value gives: one, several, or the empty one if it is left out.
fn paths_in<'w>(m: &mut Machine<'w>, value: Value<'w>) -> Vec<String> {
    let all: Vec<String> = m
        .items(value)
        .into_iter()
        .map(|it| m.path_text(it))
        .collect();
    if all.is_empty() {
        vec![String::new()]
    } else {
        all
    }
}
