//! The subcommands of `argparse`. One runs the function among its defaults, else the code that declares it.

use super::{Framework, Made};
use crate::machine::{Call, Machine, Value, handler_at};
use crate::paths::Joining;
use crate::routers::{EntryKind, RouterId};
use crate::{COMMAND, Handler};

const HAS_FUNCTION: &str = "function";

pub(super) static ARGPARSE: Framework = Framework {
    name: "argparse",
    signs: "add_subparsers",
    packages: &["argparse"],
    triggers: "add_subparsers add_parser",
    routers: "ArgumentParser _SubParsersAction",
    views: "add_subparsers",
    joining: Joining::Words,
    call: |m, call| {
        let name = (call.path() == "ArgumentParser").then(|| m.text(call.get(0, "prog")))?;
        Some(Value::Router(m.new_router(
            &ARGPARSE,
            name.unwrap_or_default(),
            true,
        )))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, parser: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "add_parser" => {
            // A command with subcommands only groups them, unless it has a function.
            if let Some(&own) = m.routers[parser].entries.first()
                && matches!(m.routers[own].kind, EntryKind::Route(_))
                && m.routers.note(parser, HAS_FUNCTION).is_empty()
            {
                m.routers[own].kind = EntryKind::Open;
            }
            let name = m.path_text(call.get(0, "name"));
            let child = m.group(parser, call, &name, &[]);
            m.routers[child].notes.clear();
            let entry = m.route(child, call, &[COMMAND.to_owned()], "");
            let around = m.graph.standing_at(call.file, call.line).map(handler_at);
            m.routers[entry].kind =
                EntryKind::Route(around.unwrap_or(Handler::outside(name, call.file, call.line)));
            Some(Value::Router(child))
        }
        "set_defaults" => {
            let function = call.keywords.iter().find(|it| m.is_code(it.1))?.1;
            let first = *m.routers[parser].entries.first()?;
            if !matches!(m.routers[first].kind, EntryKind::Mount(_)) {
                m.routers[parser]
                    .notes
                    .insert(HAS_FUNCTION, call.name.clone());
                m.handle(first, function);
            }
            None
        }
        _ => None,
    }
}
