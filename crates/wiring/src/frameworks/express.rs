//! Express.

use callweave_facts::Family;

use super::{Framework, Made, methods_named, paths_in};
use crate::machine::{Call, Machine, Value};
use crate::paths::{ANYTHING, Joining};
use crate::routers::{EntryKind, Reach, RouterId};
use crate::survey::DEFAULT;

/// Set on the router that `route(path)` gives, whose methods take no path.
const IS_ROUTE: &str = "route";

pub(super) static EXPRESS: Framework = Framework {
    name: "express",
    family: Family::JavaScript,
    signs: "express",
    packages: &[
        "express",
        "express-promise-router",
        "express-serve-static-core",
    ],
    triggers: "default Router use route get post put patch delete head options all",
    routers: "default Router IRouter Express Application",
    call: |m, call| {
        let is_app = call.name == DEFAULT && call.origin.as_ref()?.package == "express";
        let is_made = call.name == DEFAULT || call.name == "Router";
        is_made.then(|| Value::Router(m.new_router(&EXPRESS, String::new(), is_app)))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "use" => apply_middleware(m, router, call),
        "route" => {
            let path = m.path_text(call.at(0));
            let route = m.group(router, call, &path, &[]);
            m.routers[route].notes.insert(IS_ROUTE, path);
            return Some(Value::Router(route));
        }
        "all" if m.routers[router].notes.contains_key(IS_ROUTE) => {
            _ = m.protect(router, Reach::Later, &call.arguments)
        }
        name if m.routers[router].notes.contains_key(IS_ROUTE) => {
            m.chain(router, call, &methods_named(name)?, "", &call.arguments);
        }
        name => add(m, router, call, &methods_named(name)?, 0)?,
    }
    Some(Value::Router(router))
}

/// A path at `place`, then middleware, then the handler.
pub(super) fn add<'w>(
    m: &mut Machine<'w>,
    router: RouterId,
    call: &Call<'w>,
    methods: &[String],
    place: usize,
) -> Option<()> {
    call.arguments.get(place + 1)?;
    for path in paths_in(m, call.at(place)) {
        m.chain(router, call, methods, &path, call.from(place + 1));
    }
    Some(())
}

/// Whether the first of several arguments is a path, or a list of paths.
pub(super) fn starts_with_path<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> bool {
    let first = call.at(0);
    call.arguments.len() > 1 && m.call_behind(first).is_none() && !m.is_code(first) && {
        let items = m.items(first);
        let is_unknown_name = m.written(first).to_lowercase();
        items.into_iter().any(|it| m.text(it).is_some())
            || ["path", "prefix", "url"]
                .iter()
                .any(|it| is_unknown_name.contains(it))
    }
}

/// `use([path], ...)`: each argument is mounted if it is a router, and else guards what comes later under the path.
pub(super) fn apply_middleware<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) {
    let (paths, rest) = match starts_with_path(m, call) {
        true => (paths_in(m, call.at(0)), call.from(1)),
        false => (vec![String::new()], call.from(0)),
    };
    for path in paths {
        let mut guards = Vec::new();
        for value in m.flat(rest) {
            match m.unwrap(value).inner {
                Value::Router(_)
                    if m.call_behind(value)
                        .is_some_and(|it| it.name == "allowedMethods") => {}
                Value::Router(child) => {
                    let mount = m.route(router, call, &[], &path);
                    m.routers[mount].kind = EntryKind::Mount(child);
                    m.routers[mount].guards = guards.clone();
                }
                _ => guards.push(m.guard(value)),
            }
        }
        let pattern = Joining::Trimmed.join(&path, ANYTHING);
        m.protect_paths(router, Reach::Later, &pattern, guards);
    }
}
