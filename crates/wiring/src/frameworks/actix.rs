//! Actix Web. An application, a scope, a resource and a route are all routers.

use callweave_facts::Family;

use super::{Framework, Made, axum, methods_named};
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::{Reach, RouterId};

/// Of a route that has no handler yet.
const METHOD: &str = "method";

pub(super) static ACTIX: Framework = Framework {
    name: "actix",
    family: Family::Rust,
    signs: "actix_web",
    packages: &["actix-web", "actix_web"],
    triggers: "new scope resource service route configure wrap",
    routers: "App Scope Resource ServiceConfig",
    is_fluent: true,
    joining: Joining::Plain,
    call,
    method,
    ..Framework::PLAIN
};

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let router = match call.path().strip_prefix("web.").unwrap_or(call.path()) {
        "App.new" => m.new_router(&ACTIX, String::new(), true),
        "scope" | "resource" => {
            let prefix = m.path_text(call.at(0));
            m.new_router(&ACTIX, prefix, false)
        }
        name => {
            let methods = if name == "to" || name == "route" {
                Vec::new()
            } else {
                methods_named(name)?
            };
            let router = m.routers.add(&ACTIX);
            m.routers[router].notes.insert(METHOD, methods.concat());
            if name == "to" {
                method(m, router, call);
            }
            router
        }
    };
    Some(Value::Router(router))
}

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "wrap" | "wrap_fn" => _ = m.protect(router, Reach::All, &call.arguments),
        "configure" => _ = m.call_back(call.at(0), None, &[Value::Router(router)]),
        "route" => {
            let path = if call.arguments.len() > 1 {
                m.path_text(call.at(0))
            } else {
                String::new()
            };
            let child = m.router(*call.arguments.last()?)?;
            m.mount(router, call, &path, child);
        }
        "service" => {
            for service in m.flat(&call.arguments) {
                match m.router(service) {
                    Some(child) => _ = m.mount(router, call, "", child),
                    None => attributed(m, router, "", service),
                }
            }
        }
        name => {
            let methods = match name {
                "to" => Vec::from_iter(crate::paths::verb(m.routers.note(router, METHOD))),
                name => methods_named(name)?,
            };
            let entry = m.chain(router, call, &methods, "", call.from(0));
            let guards = axum::extractors(m, call.at(0));
            m.routers[entry].guards.extend(guards);
        }
    }
    None
}

/// The routes of a function that has `#[get("/path")]` or `#[route("/path", method = "GET")]`.
pub(super) fn attributed<'w>(
    m: &mut Machine<'w>,
    router: RouterId,
    prefix: &str,
    function: Value<'w>,
) {
    let Value::Code(code) = m.force(function) else {
        return;
    };
    for attribute in m.annotations(code) {
        let listed = attribute
            .keywords
            .iter()
            .filter(|it| *it.0 == *"method")
            .map(|it| it.1);
        let methods = match attribute.name.as_str() {
            "route" => listed.flat_map(|it| m.methods_in(it)).collect(),
            name if let Some(methods) = methods_named(name) => methods,
            _ => continue,
        };
        let path = m.path_text(attribute.get(0, "uri"));
        let paths = [path.split('?').next().unwrap_or_default().to_owned()];
        let guards = axum::extractors(m, function);
        m.declared(
            router,
            &attribute,
            &methods,
            (&[prefix.to_owned()], &paths),
            code,
            &guards,
        );
    }
}
