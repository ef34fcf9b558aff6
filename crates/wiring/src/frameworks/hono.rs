//! Hono.

use callweave_facts::Family;

use super::{Framework, Made, express, methods_named, paths_in};
use crate::machine::{Call, Machine, Value};
use crate::paths::ANYTHING;
use crate::routers::{Reach, RouterId};

/// A chained method with no path takes that of the one before.
const LAST_PATH: &str = "path";

pub(super) static HONO: Framework = Framework {
    name: "hono",
    family: Family::JavaScript,
    signs: "hono",
    packages: &["hono", "@hono/zod-openapi"],
    triggers: "Hono OpenAPIHono use route basePath on openapi get post put patch delete options all",
    routers: "Hono OpenAPIHono",
    call: |m, call| {
        // Nothing tells an application from a part of one, but that nothing mounts it.
        call.name
            .ends_with("Hono")
            .then(|| Value::Router(m.new_router(&HONO, String::new(), true)))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let has_path = express::starts_with_path(m, call);
    match call.name.as_str() {
        "basePath" => {
            let (path, outer) = (m.path_text(call.at(0)), m.routers[router].prefix.clone());
            m.routers[router].prefix = HONO.joining.join(&outer, &path);
        }
        "route" => {
            let (path, child) = (m.path_text(call.at(0)), m.router(call.at(1))?);
            m.mount(router, call, &path, child);
        }
        "use" => {
            let pattern = if has_path {
                m.path_text(call.at(0))
            } else {
                ANYTHING.to_owned()
            };
            let guards = m.guards(call.from(usize::from(has_path)));
            m.protect_paths(router, Reach::Later, &pattern, guards);
        }
        "on" => {
            let methods = m.texts(call.at(0));
            express::add(m, router, call, &methods, 1)?;
        }
        "openapi" => {
            let route = m.force(call.at(0));
            let route = m.call_behind(route).map_or(route, |it| it.at(0));
            let [method, path, middleware] =
                ["method", "path", "middleware"].map(|it| m.get(route, it));
            let (methods, path) = (m.methods_in(method), m.path_text(path));
            m.chain(router, call, &methods, &path, &[middleware, call.at(1)]);
        }
        name => {
            let methods = methods_named(name)?;
            let path = match has_path {
                true => paths_in(m, call.at(0)).remove(0),
                false => m.routers.note(router, LAST_PATH).to_owned(),
            };
            m.chain(
                router,
                call,
                &methods,
                &path,
                call.from(usize::from(has_path)),
            );
            m.routers[router].notes.insert(LAST_PATH, path);
        }
    }
    Some(Value::Router(router))
}
