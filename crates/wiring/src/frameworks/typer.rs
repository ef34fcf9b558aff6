//! Typer.

use super::{Framework, Made, click};
use crate::COMMAND;
use crate::machine::{Call, Machine, Value};
use crate::paths::Joining;
use crate::routers::RouterId;

pub(super) static TYPER: Framework = Framework {
    name: "typer",
    signs: "typer",
    packages: &["typer"],
    triggers: "Typer command add_typer run",
    routers: "Typer",
    joining: Joining::Words,
    call: |m, call| {
        let is_run = call.path() == "run";
        let name = (is_run || call.name == "Typer").then(|| m.option_text(call, "name"))?;
        let app = m.new_router(&TYPER, name.unwrap_or_default(), true);
        if is_run {
            let entry = m.route(app, call, &[COMMAND.to_owned()], "");
            (TYPER.apply)(m, entry, call);
        }
        Some(Value::Router(app))
    },
    method,
    apply: |m, entry, call| {
        let name = click::command(m, entry, call.at(0));
        if m.routers[entry].path.is_empty() {
            m.routers[entry].path = name;
        }
        call.at(0)
    },
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, app: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "command" => {
            let name = m.path_text(call.get(0, "name"));
            Some(Value::Entry(m.route(
                app,
                call,
                &[COMMAND.to_owned()],
                &name,
            )))
        }
        "add_typer" => {
            let child = m.router(call.at(0))?;
            if let Some(name) = m.option_text(call, "name") {
                m.routers[child].prefix = name;
            }
            m.mount(app, call, "", child);
            None
        }
        _ => None,
    }
}
