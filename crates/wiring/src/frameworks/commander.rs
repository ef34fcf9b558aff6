//! Commander.

use callweave_facts::Family;

use super::{Framework, Made};
use crate::COMMAND;
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::RouterId;

pub(super) static COMMANDER: Framework = Framework {
    name: "commander",
    family: Family::JavaScript,
    signs: "commander",
    packages: &["commander", "@commander-js/extra-typings"],
    triggers: "Command createCommand command addCommand action",
    is_fluent: true,
    joining: Joining::Words,
    call: |m, call| {
        if matches!(call.path(), "Command" | "createCommand") {
            let name = m.path_text(call.at(0));
            return Some(Value::Router(m.new_router(&COMMANDER, name, true)));
        }
        // Any other of its objects is taken for the program that the package exports.
        let program = m
            .router(call.receiver)
            .unwrap_or_else(|| m.app(&COMMANDER, call.file));
        (!call.is_bare).then(|| method(m, program, call).unwrap_or(Value::Router(program)))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, command: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "name" if !call.arguments.is_empty() => m.routers[command].prefix = m.path_text(call.at(0)),
        "action" => _ = m.chain(command, call, &[COMMAND.to_owned()], "", call.from(0)),
        "addCommand" => {
            _ = m
                .router(call.at(0))
                .map(|it| m.mount(command, call, "", it))
        }
        // With a description, it is a program of its own.
        "command" if !matches!(call.at(1), Value::Text(_)) => {
            let usage = m.path_text(call.at(0));
            return Some(Value::Router(m.group(
                command,
                call,
                usage.split(' ').next()?,
                &[],
            )));
        }
        _ => {}
    }
    None
}
