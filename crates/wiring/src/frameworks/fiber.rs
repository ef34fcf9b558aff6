//! Fiber.

use callweave_facts::Family;

use super::{Framework, Made, express, methods_named};
use crate::machine::{Call, Machine, Value};
use crate::paths::ANYTHING;
use crate::routers::{Reach, RouterId};

pub(super) static FIBER: Framework = Framework {
    name: "fiber",
    family: Family::Go,
    signs: "gofiber",
    packages: &["github.com/gofiber/fiber"],
    triggers: "New Use Group Route Mount Add All Get Post Put Patch Delete Head Options",
    apps: "App",
    routers: "New App Router Group",
    call: |m, call| {
        let is_app =
            call.path() == "New" && !call.origin.as_ref()?.package.contains("/middleware/");
        is_app.then(|| Value::Router(m.new_router(&FIBER, String::new(), true)))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "Use" | "Mount" => express::apply_middleware(m, router, call),
        "Group" => {
            // A group's middleware is for its prefix, whichever router a later route is added to.
            let (prefix, guards) = (m.path_text(call.at(0)), m.guards(call.from(1)));
            m.protect_paths(
                router,
                Reach::Later,
                &FIBER.joining.join(&prefix, ANYTHING),
                guards,
            );
            return Some(Value::Router(m.group(router, call, &prefix, &[])));
        }
        "Route" => {
            let prefix = m.path_text(call.at(0));
            let group = Value::Router(m.group(router, call, &prefix, &[]));
            m.call_back(call.at(1), None, &[group]);
            return Some(group);
        }
        "Add" => {
            let methods = m.methods_in(call.at(0));
            express::add(m, router, call, &methods, 1)?;
        }
        name => express::add(m, router, call, &methods_named(name)?, 0)?,
    }
    Some(Value::Router(router))
}
