//! axum. What `get(handler)` gives is a router with no path.

use callweave_facts::Family;

use super::{Framework, Made, methods_named};
use crate::guards::{Access, Guard};
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::{Reach, RouterId};

pub(super) static AXUM: Framework = Framework {
    name: "axum",
    family: Family::Rust,
    signs: "axum",
    packages: &["axum"],
    triggers: "new route nest merge layer route_layer get post put patch delete head options any",
    routers: "Router",
    is_fluent: true,
    call: |m, call| {
        let is_made =
            call.path().ends_with("Router.new") || call.path() == format!("routing.{}", call.name);
        let router = is_made.then(|| m.new_router(&AXUM, String::new(), true))?;
        method(m, router, call);
        Some(Value::Router(router))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "layer" | "route_layer" => {
            let layers = layers(m, call.at(0));
            m.protect(router, Reach::Earlier, &layers);
        }
        "merge" => _ = m.router(call.at(0)).map(|it| m.mount(router, call, "", it)),
        name @ ("route" | "nest" | "nest_service" | "route_service") => {
            let (path, below) = (
                m.path_text(call.at(0)),
                if name == "nest_service" { "*" } else { "" },
            );
            match m.router(call.at(1)) {
                Some(child) => m.mount(router, call, &path, child),
                None => m.chain(
                    router,
                    call,
                    &[],
                    &Joining::Trimmed.join(&path, below),
                    call.from(1),
                ),
            };
        }
        name => {
            let entry = m.chain(router, call, &methods_named(name)?, "", call.from(0));
            let guards = extractors(m, call.at(0));
            m.routers[entry].guards.extend(guards);
        }
    }
    None
}

/// Those of a `ServiceBuilder`, else the one layer.
fn layers<'w>(m: &mut Machine<'w>, layer: Value<'w>) -> Vec<Value<'w>> {
    let chain = std::iter::successors(m.call_behind(layer), |it| m.call_behind(it.receiver));
    let mut all: Vec<Value<'w>> = chain
        .filter(|it| it.name == "layer" && !it.arguments.is_empty())
        .map(|it| it.at(0))
        .collect();
    all.reverse();
    if all.is_empty() { vec![layer] } else { all }
}

/// The types of a handler's parameters that are the project's own and check access when they are made.
pub(super) fn extractors<'w>(m: &mut Machine<'w>, handler: Value<'w>) -> Vec<Guard> {
    let Value::Code(code) = m.force(handler) else {
        return Vec::new();
    };
    let mut guards = Vec::new();
    for parameter in &m.declaration(code).parameters {
        let declared = m.evaluate_in(code, &parameter.declared);
        let Some(class) = m.symbol_of(declared) else {
            continue;
        };
        let Some(making) = class
            .members()
            .into_iter()
            .find(|it| it.name().starts_with("from_request"))
        else {
            continue;
        };
        let guard = m.guard(Value::Symbol(making));
        guards.extend((guard.access == Access::Checks).then(|| Guard {
            name: class.name().to_owned(),
            ..guard
        }));
    }
    guards
}
