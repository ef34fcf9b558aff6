//! FastAPI and Starlette. What a route depends on is among its guards.

use super::{Framework, Made, methods_named};
use crate::guards::Guard;
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::{EntryId, Reach, RouterId};

pub(super) static FASTAPI: Framework = Framework {
    name: "fastapi",
    signs: "fastapi starlette",
    packages: &["fastapi", "starlette"],
    home: "fastapi/",
    triggers: "FastAPI APIRouter Starlette Route Mount get post put patch delete head options api_route route \
        websocket add_api_route add_route include_router mount add_middleware middleware",
    apps: "FastAPI",
    routers: "FastAPI APIRouter Starlette Router",
    views: "router routes",
    joining: Joining::Plain,
    call,
    method,
    apply: |m, entry, call| {
        endpoint(m, entry, call.at(0));
        call.at(0)
    },
    ..Framework::PLAIN
};

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let (prefix, is_app) = match call.name.as_str() {
        "FastAPI" | "Starlette" => (String::new(), true),
        "APIRouter" | "Router" | "Route" => {
            (m.option_text(call, "prefix").unwrap_or_default(), false)
        }
        "Mount" => (m.path_text(call.get(0, "path")), false),
        _ => return None,
    };
    let router = m.new_router(&FASTAPI, prefix, is_app);
    let [dependencies, routes] = ["dependencies", "routes"].map(|it| m.option(call, it));
    m.protect(router, Reach::All, &[dependencies]);
    if call.name == "Route" {
        add(m, router, call);
    }
    let app = Some(call.get(1, "app")).filter(|_| call.name == "Mount");
    for route in m.items(routes).into_iter().chain(app) {
        if let Some(child) = m.router(route) {
            m.mount(router, call, "", child);
        }
    }
    Some(Value::Router(router))
}

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let (child, prefix) = match call.name.as_str() {
        "include_router" => (call.get(0, "router"), m.option(call, "prefix")),
        "mount" => (call.get(1, "app"), call.get(0, "path")),
        "add_middleware" => {
            m.protect(router, Reach::All, &[call.at(0)]);
            return None;
        }
        "add_api_route" | "add_route" => return Some(add(m, router, call)),
        "api_route" | "route" | "websocket" => return Some(Value::Entry(route(m, router, call))),
        name => {
            let (methods, entry) = (methods_named(name)?, route(m, router, call));
            m.routers[entry].methods = methods;
            return Some(Value::Entry(entry));
        }
    };
    let (child, prefix, dependencies) = (
        m.router(child)?,
        m.path_text(prefix),
        m.option(call, "dependencies"),
    );
    let mount = m.mount(router, call, &prefix, child);
    m.routers[mount].guards = m.guards(&[dependencies]);
    None
}

fn add<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Value<'w> {
    let entry = route(m, router, call);
    endpoint(m, entry, call.get(1, "endpoint"));
    Value::Nothing
}

fn route<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> EntryId {
    let [listed, dependencies] = ["methods", "dependencies"].map(|it| m.option(call, it));
    let (path, mut methods) = (m.path_text(call.get(0, "path")), m.methods_in(listed));
    if methods.is_empty() {
        methods.push(
            if call.name == "websocket" {
                "WEBSOCKET"
            } else {
                "GET"
            }
            .to_owned(),
        );
    }
    let entry = m.route(router, call, &methods, &path);
    m.routers[entry].guards = m.guards(&[dependencies]);
    m.routers[entry].name = m.option_text(call, "name");
    entry
}

fn endpoint<'w>(m: &mut Machine<'w>, entry: EntryId, handler: Value<'w>) {
    let function = m.handle(entry, handler).inner;
    let (name, guards) = (m.written(function), dependencies(m, function));
    m.routers[entry].name.get_or_insert(name);
    m.routers[entry].guards.extend(guards);
}

/// From `user = Depends(f)` and `user: Annotated[User, Depends(f)]`.
fn dependencies<'w>(m: &mut Machine<'w>, function: Value<'w>) -> Vec<Guard> {
    let Value::Code(code) = m.force(function) else {
        return Vec::new();
    };
    let mut values = Vec::new();
    for parameter in &m.declaration(code).parameters {
        values.extend(parameter.default.iter().map(|it| m.evaluate_in(code, it)));
        let declared = m.evaluate_in(code, &parameter.declared);
        let is_class = m
            .symbol_of(declared)
            .is_some_and(|it| it.definition().kind.is_type());
        let declared = if is_class {
            declared
        } else {
            m.force(declared)
        };
        if let Some((_, arguments)) = m
            .index_behind(declared)
            .filter(|it| matches!(it.1, Value::List(_)))
        {
            values.extend(m.items(arguments));
        }
    }
    values.retain(|&it| {
        let call = m
            .call_behind(it)
            .filter(|it| it.is(&FASTAPI) && it.get(0, "dependency") != Value::Nothing);
        call.is_some_and(|it| it.name == "Depends" || it.name == "Security")
    });
    m.guards(&values)
}
