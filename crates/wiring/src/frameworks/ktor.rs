//! Ktor's routing blocks.

use callweave_facts::Family;

use super::{Framework, Made, methods_named};
use crate::guards::{Access, Guard};
use crate::machine::{Call, Machine, Value};
use crate::paths::ANYTHING;
use crate::routers::{Reach, RouterId};
use crate::survey::has;

/// Of a block that `route(path, method)` opened.
const METHOD: &str = "method";

pub(super) static KTOR: Framework = Framework {
    name: "ktor",
    family: Family::Jvm,
    signs: "ktor",
    packages: &[
        "io.ktor.routing",
        "io.ktor.auth",
        "io.ktor.application",
        "io.ktor.server",
        "",
    ],
    triggers: "routing install route authenticate get post put patch delete head options webSocket",
    call,
    method,
    ..Framework::PLAIN
};

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let block = call.block()?;
    if call.name == "routing"
        || call.name == "install" && m.written(call.at(0)).starts_with("Routing")
    {
        let app = Value::Router(m.app(&KTOR, call.file));
        m.call_back(block, Some(app), &[]);
        return Some(app);
    }
    // Within a function that extends `Route`, and that nothing was seen to call.
    let text = m.graph.text(call.file)?;
    let extends_route = m
        .graph
        .symbol_at(call.file, call.line)?
        .outwards()
        .any(|it| {
            let header = it.definition().header.of(text.as_str());
            header.contains("Route.") || header.contains("Routing.")
        });
    let router = (extends_route && call.is_bare && has(KTOR.triggers, &call.name))
        .then(|| m.adopt(&KTOR, call))?;
    method(m, router, call)
}

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let block = call.block()?;
    let group = match call.name.as_str() {
        "route" => {
            let (path, method) = (
                m.path_text(call.get(0, "path")),
                m.methods_in(call.get(1, "method")),
            );
            let group = m.group(router, call, &path, &[]);
            m.routers[group].notes.insert(METHOD, method.concat());
            group
        }
        "authenticate" => {
            let group = m.group(router, call, "", &[]);
            let guard = match call.keyword("optional") {
                Some(Value::Flag(true)) => Guard::with("authenticate(optional)", Access::Other),
                _ => Guard::with("authenticate", Access::Checks),
            };
            m.protect_paths(group, Reach::All, ANYTHING, vec![guard]);
            group
        }
        name => {
            let methods = match name {
                "handle" => Vec::from_iter(crate::paths::verb(m.routers.note(router, METHOD))),
                "webSocket" => vec!["WEBSOCKET".to_owned()],
                name if let Some(methods) = methods_named(name) => methods,
                _ if has("rateLimit host accept contentType header param", name) => {
                    return Some(m.call_back(block, Some(Value::Router(router)), &[]));
                }
                _ => return None,
            };
            let path = m.path_text(call.get(0, "path"));
            return Some(Value::Entry(m.chain(
                router,
                call,
                &methods,
                &path,
                &[block],
            )));
        }
    };
    m.call_back(block, Some(Value::Router(group)), &[]);
    Some(Value::Router(group))
}
