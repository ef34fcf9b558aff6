//! Click. A command is a router too, so that a group can take it in later.

use super::{Framework, Made};
use crate::COMMAND;
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::{EntryId, RouterId};

pub(super) static CLICK: Framework = Framework {
    name: "click",
    signs: "click",
    packages: &["click", "rich_click", "asyncclick"],
    triggers: "command group Group add_command option argument echo",
    routers: "Group",
    joining: Joining::Words,
    call: |m, call| match call.path() {
        "command" | "group" => declare(m, None, call),
        "Group" => {
            let name = m.path_text(call.get(0, "name"));
            Some(Value::Router(m.new_router(&CLICK, name, true)))
        }
        _ => None,
    },
    method: |m, group, call| match call.name.as_str() {
        "command" | "group" => declare(m, Some(group), call),
        "add_command" => {
            let child = m.router(call.get(0, "cmd"))?;
            if let Some(name) = m.text(call.get(1, "name")) {
                m.routers[child].prefix = name;
            }
            Some(Value::Entry(m.mount(group, call, "", child)))
        }
        _ => None,
    },
    apply: |m, entry, call| apply(m, entry, call.at(0)),
    ..Framework::PLAIN
};

fn declare<'w>(m: &mut Machine<'w>, group: Option<RouterId>, call: &Call<'w>) -> Made<'w> {
    let name = m.text(call.get(0, "name"));
    let own = m.new_router(&CLICK, name.clone().unwrap_or_default(), true);
    group
        .into_iter()
        .for_each(|it| _ = m.mount(it, call, "", own));
    let entry = m.route(own, call, &[COMMAND.to_owned()], "");
    // Without brackets, the decorator is handed the function at once.
    let is_applied = name.is_none() && !call.arguments.is_empty();
    Some(if is_applied {
        apply(m, entry, call.at(0))
    } else {
        Value::Entry(entry)
    })
}

fn apply<'w>(m: &mut Machine<'w>, entry: EntryId, function: Value<'w>) -> Value<'w> {
    let (own, name) = (m.routers[entry].router, command(m, entry, function));
    if m.routers[own].prefix.is_empty() {
        m.routers[own].prefix = name;
    }
    Value::Router(own)
}

/// Gives a command its function, and says what that names it. Options are not guards.
pub(super) fn command<'w>(m: &mut Machine<'w>, entry: EntryId, function: Value<'w>) -> String {
    let inner = m.handle(entry, function).inner;
    m.routers[entry].guards.retain(|it| it.code.is_some());
    m.written(inner).to_lowercase().replace('_', "-")
}
