//! Go's `net/http`.

use callweave_facts::Family;

use super::{Framework, Made};
use crate::machine::{Call, Machine, Value};
use crate::paths::{Joining, verb};
use crate::routers::{EntryId, EntryKind, RouterId};

pub(super) static NET_HTTP: Framework = Framework {
    name: "net/http",
    family: Family::Go,
    signs: "HandleFunc ServeMux",
    packages: &["net/http"],
    triggers: "NewServeMux Handle HandleFunc",
    routers: "ServeMux NewServeMux",
    joining: Joining::Plain,
    call: |m, call| match call.path() {
        "NewServeMux" => Some(Value::Router(m.new_router(&NET_HTTP, String::new(), true))),
        "Handle" | "HandleFunc" => {
            let usual = m.app(&NET_HTTP, call.file);
            handle(m, usual, call)
        }
        _ => None,
    },
    method: handle,
    ..Framework::PLAIN
};

fn handle<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let pattern =
        matches!(call.name.as_str(), "Handle" | "HandleFunc").then(|| m.path_text(call.at(0)))?;
    let method = pattern
        .split_once(' ')
        .and_then(|it| Some((verb(it.0)?, it.1.trim())));
    let (methods, path) = method.map_or((Vec::new(), pattern.as_str()), |it| (vec![it.0], it.1));
    let has_host = path.starts_with(char::is_alphanumeric);
    let path = path
        .find('/')
        .filter(|_| has_host)
        .map_or(path, |at| &path[at..]);
    let below = if path.ends_with('/') { "*" } else { "" };
    let entry = m.route(router, call, &methods, &format!("{path}{below}"));
    serve(m, entry, call.at(1));
    Some(Value::Nothing)
}

/// A router that is given as a handler sees the whole path, but for what `StripPrefix` takes off.
pub(super) fn serve<'w>(m: &mut Machine<'w>, entry: EntryId, handler: Value<'w>) {
    let wrappers = m.handle(entry, handler).wrappers;
    if matches!(m.routers[entry].kind, EntryKind::Mount(_)) {
        let stripping = wrappers
            .iter()
            .filter(|it| it.name == "StripPrefix" && it.is(&NET_HTTP));
        m.routers[entry].path = stripping.map(|it| m.path_text(it.at(0))).collect();
    }
}
