//! Echo, where a route's middleware follows its handler.

use callweave_facts::Family;

use super::{Framework, Made, methods_named};
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::{Reach, RouterId};

pub(super) static ECHO: Framework = Framework {
    name: "echo",
    family: Family::Go,
    signs: "labstack",
    packages: &["github.com/labstack/echo"],
    triggers: "New Use Pre Group Add Match Any GET POST PUT PATCH DELETE HEAD OPTIONS",
    apps: "Echo",
    routers: "New Echo Group",
    joining: Joining::Plain,
    call: |m, call| {
        (call.path() == "New").then(|| Value::Router(m.new_router(&ECHO, String::new(), true)))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let (methods, place) = match call.name.as_str() {
        "Use" | "Pre" => {
            let reach = if m.routers[router].is_app {
                Reach::All
            } else {
                Reach::Later
            };
            m.protect(router, reach, &call.arguments);
            return None;
        }
        "Group" => {
            let prefix = m.path_text(call.at(0));
            return Some(Value::Router(m.group(router, call, &prefix, call.from(1))));
        }
        "Add" | "Match" => (m.methods_in(call.at(0)), 1),
        name => (methods_named(name)?, 0),
    };
    let (path, chain) = (
        m.path_text(call.at(place)),
        [call.from(place + 2), &[call.at(place + 1)]].concat(),
    );
    m.chain(router, call, &methods, &path, &chain);
    None
}
