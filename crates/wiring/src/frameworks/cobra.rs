//! Cobra.

use callweave_facts::Family;

use super::{Framework, Made};
use crate::COMMAND;
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::{Reach, RouterId};

pub(super) static COBRA: Framework = Framework {
    name: "cobra",
    family: Family::Go,
    signs: "cobra",
    packages: &["github.com/spf13/cobra"],
    triggers: "AddCommand Execute ExecuteC ExecuteContext Flags PersistentFlags",
    routers: "Command",
    joining: Joining::Words,
    call: |m, call| {
        let command =
            (call.path() == "Command").then(|| m.new_router(&COBRA, String::new(), true))?;
        (m.fields(call.at(0)).into_iter()).for_each(|it| set(m, command, call, &it.0, it.1));
        Some(Value::Router(command))
    },
    method,
    set: |m, command, name, value| {
        let call = m.call_here();
        set(m, command, &call, name, value);
    },
    ..Framework::PLAIN
};

fn set<'w>(m: &mut Machine<'w>, command: RouterId, call: &Call<'w>, field: &str, value: Value<'w>) {
    match field {
        "Use" => {
            m.routers[command].prefix = m
                .path_text(value)
                .split(' ')
                .next()
                .unwrap_or_default()
                .to_owned()
        }
        "Run" | "RunE" => _ = m.chain(command, call, &[COMMAND.to_owned()], "", &[value]),
        "PersistentPreRun" | "PersistentPreRunE" => _ = m.protect(command, Reach::All, &[value]),
        _ => {}
    }
}

fn method<'w>(m: &mut Machine<'w>, command: RouterId, call: &Call<'w>) -> Made<'w> {
    if call.name == "AddCommand" {
        let given = m.flat(&call.arguments);
        m.routers_in(&given)
            .into_iter()
            .for_each(|it| _ = m.mount(command, call, "", it));
    }
    None
}
