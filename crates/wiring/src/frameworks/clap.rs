//! clap, derived or built. A derived command stands for the type that holds its arguments.

use callweave_facts::Family;

use super::{Framework, Made, dashed};
use crate::machine::{Call, CodeId, Machine, Value, handler_at};
use crate::paths::Joining;
use crate::routers::{EntryKind, RouterId};
use crate::sketch::Kind;
use crate::{COMMAND, Handler};

const MOST_LEVELS: usize = 6;

pub(super) static CLAP: Framework = Framework {
    name: "clap",
    family: Family::Rust,
    signs: "clap",
    packages: &["clap"],
    triggers: "Parser subcommand subcommands",
    is_fluent: true,
    joining: Joining::Words,
    call: |m, call| {
        let name =
            matches!(call.path(), "Command.new" | "App.new").then(|| m.path_text(call.at(0)))?;
        Some(Value::Router(m.new_router(&CLAP, name, true)))
    },
    method,
    class: |m, class| {
        let attributes = m.annotations(class);
        let mut derived = attributes
            .iter()
            .filter(|it| it.name == "derive")
            .flat_map(|it| &it.arguments);
        if derived.any(|&it| {
            m.origin_of(it)
                .is_some_and(|it| CLAP.owns(&it.package) && it.leaf() == "Parser")
        }) {
            let name = setting(m, class, "name").unwrap_or_default();
            let program = m.new_router(&CLAP, name, true);
            subcommands(m, program, class, MOST_LEVELS);
        }
    },
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, command: RouterId, call: &Call<'w>) -> Made<'w> {
    if call.name.trim_end_matches('s') != "subcommand" {
        return None;
    }
    for child in m.routers_in(&call.arguments) {
        m.mount(command, call, "", child);
        let entry = m.route(child, call, &[COMMAND.to_owned()], "");
        let around = m.graph.standing_at(call.file, call.line).map(handler_at);
        m.routers[entry].kind = EntryKind::Route(around.unwrap_or(Handler::outside(
            String::new(),
            call.file,
            call.line,
        )));
    }
    None
}

/// From `#[command(key = "value")]`; empty for `#[command(key)]`.
fn setting(m: &mut Machine<'_>, item: CodeId, key: &str) -> Option<String> {
    let attributes = m.annotations(item).into_iter();
    attributes
        .filter(|it| it.name == "command" || it.name == "clap")
        .find_map(|it| match it.keyword(key) {
            Some(value) => m.text(value),
            None => it
                .arguments
                .iter()
                .any(|&it| m.written(it) == key)
                .then(String::new),
        })
}

/// The type that a field or a variant holds, within any `Option` or `Box`.
fn held(m: &mut Machine<'_>, item: CodeId) -> Option<CodeId> {
    let outer = *m.types(item).first()?;
    let inner = m.index_behind(outer).and_then(|it| m.items(it.1).pop());
    m.class_of(inner.unwrap_or(outer))
}

/// Adds those of an enum, a struct or a variant, and says whether it has any.
fn subcommands(m: &mut Machine<'_>, command: RouterId, holder: CodeId, left: usize) -> bool {
    let mut has_any = false;
    for member in m.members(holder).into_iter().filter(|_| left > 0) {
        let (is_variant, inner) = (m.declaration(member).kind == Kind::Class, held(m, member));
        let has_flag = |m: &mut Machine<'_>, flag| setting(m, member, flag).is_some();
        if has_flag(m, "flatten") || !is_variant && has_flag(m, "subcommand") {
            has_any |= inner.is_some_and(|it| subcommands(m, command, it, left - 1));
        } else if is_variant && !has_flag(m, "external_subcommand") && !has_flag(m, "skip") {
            let name = setting(m, member, "name").unwrap_or_else(|| dashed(m.name_of(member)));
            let at = Call {
                line: m.declaration(member).name.line,
                ..m.call_at(m.file_of(member))
            };
            let (child, arguments) = (m.group(command, &at, &name, &[]), inner.unwrap_or(member));
            if !subcommands(m, child, arguments, left - 1) {
                m.chain(
                    child,
                    &at,
                    &[COMMAND.to_owned()],
                    "",
                    &[Value::Code(arguments)],
                );
            }
            has_any = true;
        }
    }
    has_any
}
