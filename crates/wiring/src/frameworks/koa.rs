//! Koa, with its router.

use callweave_facts::Family;

use super::{Framework, Made, express, methods_named};
use crate::machine::{Call, Machine, Value};
use crate::routers::RouterId;
use crate::survey::{DEFAULT, has};

pub(super) static KOA: Framework = Framework {
    name: "koa",
    family: Family::JavaScript,
    signs: "koa",
    packages: &["koa", "koa-router", "@koa/router", "koa-mount"],
    triggers: "default Router use prefix get post put patch delete del head options all",
    routers: "default Router",
    views: "routes middleware",
    call,
    method,
    ..Framework::PLAIN
};

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let package = &call
        .origin
        .as_ref()
        .filter(|_| call.name == DEFAULT || call.name == "Router")?
        .package;
    let prefix = m.option_text(call, "prefix").unwrap_or_default();
    let router = m.new_router(&KOA, prefix, package == "koa");
    if package == "koa-mount" {
        express::apply_middleware(m, router, call);
    }
    Some(Value::Router(router))
}

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "use" => express::apply_middleware(m, router, call),
        "prefix" => m.routers[router].prefix = m.path_text(call.at(0)),
        name => {
            let methods = methods_named(if has("del", name) { "delete" } else { name })?;
            let is_named = call.arguments.len() > 2 && matches!(call.at(1), Value::Text(_));
            express::add(m, router, call, &methods, usize::from(is_named))?;
        }
    }
    Some(Value::Router(router))
}
