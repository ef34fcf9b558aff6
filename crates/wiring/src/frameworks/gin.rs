//! Gin.

use callweave_facts::Family;

use super::{Framework, Made, methods_named};
use crate::Handler;
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::{EntryKind, Reach, RouterId};

pub(super) static GIN: Framework = Framework {
    name: "gin",
    family: Family::Go,
    signs: "gin",
    packages: &["github.com/gin-gonic/gin"],
    triggers: "New Default Use Group Handle Match Any GET POST PUT PATCH DELETE HEAD OPTIONS \
        Static StaticFS StaticFile",
    apps: "Engine",
    routers: "New Default Engine RouterGroup IRouter IRoutes",
    views: "RouterGroup Handler",
    joining: Joining::Slashed,
    call: |m, call| {
        matches!(call.path(), "New" | "Default")
            .then(|| Value::Router(m.new_router(&GIN, String::new(), true)))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let (methods, place) = match call.name.as_str() {
        "Use" => {
            m.protect(router, Reach::Later, &call.arguments);
            return Some(Value::Router(router));
        }
        "Group" => {
            let prefix = m.path_text(call.at(0));
            return Some(Value::Router(m.group(router, call, &prefix, call.from(1))));
        }
        name @ ("Static" | "StaticFS" | "StaticFile") => {
            let below = if name == "StaticFile" {
                ""
            } else {
                "/*filepath"
            };
            let path = m.path_text(call.at(0)) + below;
            let entry = m.route(router, call, &["GET", "HEAD"].map(str::to_owned), &path);
            m.routers[entry].kind =
                EntryKind::Route(Handler::outside(name.to_owned(), call.file, call.line));
            return Some(Value::Router(router));
        }
        "Handle" | "Match" => (m.methods_in(call.at(0)), 1),
        name => (methods_named(name)?, 0),
    };
    let path = m.path_text(call.at(place));
    m.chain(router, call, &methods, &path, call.from(place + 1));
    Some(Value::Router(router))
}
