//! chi.

use callweave_facts::Family;

use super::{Framework, Made, methods_named};
use crate::machine::{Call, Machine, Value};
use crate::routers::{EntryKind, Reach, RouterId};

pub(super) static CHI: Framework = Framework {
    name: "chi",
    family: Family::Go,
    signs: "chi",
    packages: &["github.com/go-chi/chi"],
    triggers: "NewRouter NewMux Use With Group Route Mount Handle HandleFunc Method MethodFunc \
        Get Post Put Patch Delete Head Options",
    routers: "NewRouter NewMux Router Mux",
    call: |m, call| {
        matches!(call.path(), "NewRouter" | "NewMux")
            .then(|| Value::Router(m.new_router(&CHI, String::new(), true)))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let (methods, place) = match call.name.as_str() {
        "Use" => {
            m.protect(router, Reach::All, &call.arguments);
            return None;
        }
        "With" => return Some(Value::Router(m.group(router, call, "", &call.arguments))),
        name @ ("Group" | "Route") => {
            let prefix = if name == "Route" {
                m.path_text(call.at(0))
            } else {
                String::new()
            };
            let group = Value::Router(m.group(router, call, &prefix, &[]));
            m.call_back(*call.arguments.last()?, None, &[group]);
            return Some(group);
        }
        "Handle" | "HandleFunc" | "Mount" => (Vec::new(), 0),
        "Method" | "MethodFunc" => (m.methods_in(call.at(0)), 1),
        name => (methods_named(name)?, 0),
    };
    let path = m.path_text(call.at(place));
    let entry = m.chain(router, call, &methods, &path, call.from(place + 1));
    if call.name == "Mount" && !matches!(m.routers[entry].kind, EntryKind::Mount(_)) {
        m.routers[entry].path.push_str("/*");
    }
    None
}
