//! gorilla/mux, where a route is built by a chain of calls.

use callweave_facts::Family;

use super::{Framework, Made, net_http};
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::{EntryId, EntryKind, Reach};
use crate::survey::has;

const STARTS: &str = "Handle HandleFunc Path PathPrefix Methods NewRoute Host Name Queries Headers";

pub(super) static GORILLA: Framework = Framework {
    name: "gorilla",
    family: Family::Go,
    signs: "gorilla",
    packages: &["github.com/gorilla/mux"],
    triggers: "NewRouter Use Handle HandleFunc Path PathPrefix Methods NewRoute",
    routers: "NewRouter Router Subrouter",
    is_fluent: true,
    joining: Joining::Slashed,
    call: |m, call| {
        (call.path() == "NewRouter")
            .then(|| Value::Router(m.new_router(&GORILLA, String::new(), true)))
    },
    method: |m, router, call| {
        if call.name == "Use" {
            m.protect(router, Reach::All, &call.arguments);
        }
        let entry = has(STARTS, &call.name).then(|| m.route(router, call, &[], ""))?;
        refine(m, entry, call)
    },
    refine,
    ..Framework::PLAIN
};

fn refine<'w>(m: &mut Machine<'w>, entry: EntryId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "Path" => m.routers[entry].path = m.path_text(call.at(0)),
        "PathPrefix" => {
            m.routers[entry].path = Joining::Slashed.join(&m.path_text(call.at(0)), "*")
        }
        "Methods" => {
            let all = m.new_list(call.arguments.clone());
            m.routers[entry].methods = m.methods_in(all);
        }
        "Name" => m.routers[entry].name = m.text(call.at(0)),
        "Handler" | "HandlerFunc" => net_http::serve(m, entry, call.at(0)),
        "Handle" | "HandleFunc" => {
            m.routers[entry].path = m.path_text(call.at(0));
            net_http::serve(m, entry, call.at(1));
        }
        "Subrouter" => {
            let (child, entry) = (m.routers.add(&GORILLA), &mut m.routers[entry]);
            entry.path = entry
                .path
                .trim_end_matches('*')
                .trim_end_matches('/')
                .to_owned();
            entry.kind = EntryKind::Mount(child);
            return Some(Value::Router(child));
        }
        _ => {}
    }
    Some(Value::Entry(entry))
}
