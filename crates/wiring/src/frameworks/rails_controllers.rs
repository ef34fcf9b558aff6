//! From `controller#action` to a method, with the filters that run before it.

use callweave_facts::Family;

use crate::Handler;
use crate::guards::Guard;
use crate::machine::{CodeId, Machine, Value, handler_at, method_of};
use crate::routers::{EntryId, EntryKind};
use crate::survey::has;

pub(super) fn handle(m: &mut Machine<'_>, entry: EntryId, controller: &str, action: &str) {
    let (file, line) = (m.routers[entry].file, m.routers[entry].line);
    let path = format!(
        "/controllers/{}_controller.rb",
        controller.trim_matches('/')
    );
    let files = m
        .graph
        .files()
        .named(callweave_facts::file_name(&path))
        .iter();
    let homes = files.filter(|&&it| {
        m.path(it).ends_with(&path) && m.project_folder(it) == m.project_folder(file)
    });
    let home = homes.min_by_key(|&&it| m.graph.files()[it].role);
    let class = home.and_then(|&it| {
        m.graph
            .symbols(it)
            .find(|it| it.name().ends_with("Controller"))
    });
    let mut handler = Handler::outside(format!("{controller}#{action}"), file, line);
    if let Some(class) = class.filter(|it| it.facts.language.family() == Family::Ruby) {
        // With no method of its name, an action only renders its template.
        (handler.file, handler.line) = (class.file, class.definition().line);
        handler = method_of(class, action).map_or(handler, handler_at);
        let code = m.class_of(Value::Symbol(class));
        m.routers[entry].guards = code.map(|it| filters(m, it, action)).unwrap_or_default();
    }
    m.routers[entry].kind = EntryKind::Route(handler);
}

fn filters(m: &mut Machine<'_>, class: CodeId, action: &str) -> Vec<Guard> {
    let mut names: Vec<String> = Vec::new();
    for ancestor in m.lineage(class).into_iter().rev() {
        for call in m.declarations_in(ancestor) {
            let adds = has(
                "before_action prepend_before_action around_action before_filter",
                &call.name,
            );
            if !adds && !has("skip_before_action skip_before_filter", &call.name) {
                continue;
            }
            let [only, except] = ["only", "except"].map(|it| {
                call.keyword(it)
                    .map(|it| m.texts(it).iter().any(|it| it == action))
            });
            if only != Some(false) && except != Some(true) {
                let given: Vec<String> =
                    call.arguments.iter().filter_map(|&it| m.text(it)).collect();
                names.retain(|it| !given.contains(it));
                names.extend(given.into_iter().filter(|_| adds));
            }
        }
    }
    let class = m.symbol_of(Value::Code(class));
    let guard = |name: String| match class.and_then(|it| method_of(it, &name)) {
        Some(method) => {
            let code = Some(handler_at(method));
            Guard {
                access: crate::guards::access_of(m.graph, &name, code.as_ref()),
                name,
                code,
            }
        }
        None => Guard::named(&name),
    };
    names.into_iter().map(guard).collect()
}
