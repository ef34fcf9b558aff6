//! Laravel. A chain such as `Route::prefix('a')->name('a.')` is a group, which its `group` fills.

use callweave_facts::Family;

use super::{Framework, Made, methods_named};
use crate::Handler;
use crate::guards::{Access, Guard};
use crate::machine::{Call, Machine, Value};
use crate::paths::ANYTHING;
use crate::routers::{EntryId, EntryKind, Reach, RouterId};
use crate::survey::has;

const CONTROLLER: &str = "controller";
/// Set on the group of a resource's routes.
const RESOURCE: &str = "resource";
/// Each with its methods, and its path after the resource's.
const ACTIONS: [(&str, &str, &str); 7] = [
    ("index", "GET", ""),
    ("create", "GET", "/create"),
    ("store", "POST", ""),
    ("show", "GET", "/{}"),
    ("edit", "GET", "/{}/edit"),
    ("update", "PUT PATCH", "/{}"),
    ("destroy", "DELETE", "/{}"),
];

pub(super) static LARAVEL: Framework = Framework {
    name: "laravel",
    family: Family::Php,
    signs: "Illuminate",
    packages: &["Illuminate", ""],
    triggers: "get post put patch delete options any match view redirect resource apiResource group prefix \
        middleware controller name withRouting",
    needs: "Route:: withRouting",
    is_fluent: true,
    call,
    method,
    refine,
    ..Framework::PLAIN
};

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    if call.name == "withRouting" {
        return with_routing(m, call);
    }
    let is_facade =
        call.path() == format!("Route.{}", call.name) && has(LARAVEL.triggers, &call.name);
    let outer = is_facade.then(|| m.ambient().unwrap_or_else(|| m.app(&LARAVEL, call.file)))?;
    // Each call on the facade has a group of its own, for what its chain sets.
    let router = m.group(outer, call, "", &[]);
    method(m, router, call).or(Some(Value::Router(router)))
}

fn with_routing<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let app = m.app(&LARAVEL, call.file);
    for (name, prefix) in [
        ("web", String::new()),
        (
            "api",
            m.option_text(call, "apiPrefix").unwrap_or("api".to_owned()),
        ),
    ] {
        let (group, files) = (m.group(app, call, &prefix, &[]), m.option(call, name));
        m.protect_paths(group, Reach::All, ANYTHING, vec![Guard::named(name)]);
        fill(m, group, files);
    }
    None
}

/// From a closure, or from files of routes.
fn fill<'w>(m: &mut Machine<'w>, group: RouterId, source: Value<'w>) {
    m.with_ambient(group, |m| {
        for source in m.items(source) {
            match m.file_at(source) {
                Some(file) => m.include(file, Value::Unknown),
                None => _ = m.call_back(source, None, &[Value::Router(group)]),
            }
        }
    });
}

fn middleware<'w>(m: &mut Machine<'w>, values: &[Value<'w>]) -> Vec<Guard> {
    let all = m.flat(values).into_iter();
    all.map(|it| match m.text(it) {
        Some(name) => aliased(m, &name),
        None => m.guard(it),
    })
    .collect()
}

/// A group of the HTTP kernel checks access if one of its members does.
fn aliased(m: &mut Machine<'_>, name: &str) -> Guard {
    let kernel = m
        .named(Family::Php, "Http\\Kernel")
        .map_or(Value::Nothing, Value::Symbol);
    let groups = m.get(kernel, "middlewareGroups");
    let members = m.get(groups, name);
    let checking = m
        .guards(&[members])
        .into_iter()
        .find(|it| it.access == Access::Checks);
    checking.map_or_else(
        || Guard::named(name),
        |it| Guard {
            name: format!("{name}({})", it.name),
            ..it
        },
    )
}

fn set<'w>(m: &mut Machine<'w>, group: RouterId, key: &str, values: &[Value<'w>]) {
    let first = values.first().copied().unwrap_or(Value::Nothing);
    match key {
        "prefix" => {
            let prefix = m.path_text(first);
            m.routers[group].prefix = LARAVEL.joining.join(&m.routers[group].prefix, &prefix);
        }
        "name" | "as" => m.routers[group].name_prefix = m.path_text(first),
        "middleware" => {
            let guards = middleware(m, values);
            m.protect_paths(group, Reach::All, ANYTHING, guards);
        }
        "controller" => {
            let class = m
                .symbol_of(first)
                .map(|it| format!("{}\\{}", it.namespace().unwrap_or_default(), it.name()));
            m.routers[group]
                .notes
                .insert(CONTROLLER, class.unwrap_or_default());
        }
        "only" | "except" if m.routers[group].notes.contains_key(RESOURCE) => {
            let listed: Vec<String> = values.iter().flat_map(|&it| m.texts(it)).collect();
            for entry in m.routers[group].entries.clone() {
                let action = m.routers[entry]
                    .name
                    .as_deref()
                    .and_then(|it| it.rsplit('.').next());
                if action.is_some_and(|it| listed.iter().any(|one| one == it) != (key == "only")) {
                    m.routers[entry].kind = EntryKind::Open;
                }
            }
        }
        _ => {}
    }
}

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let (methods, place) = match call.name.as_str() {
        "group" => {
            let group = m.group(router, call, "", &[]);
            if call.arguments.len() > 1 {
                (m.fields(call.at(0)).into_iter()).for_each(|it| set(m, group, &it.0, &[it.1]));
            }
            fill(m, group, *call.arguments.last()?);
            return None;
        }
        "resource" | "apiResource" => return Some(Value::Router(resource(m, router, call))),
        "match" => (m.methods_in(call.at(0)), 1),
        "view" => (vec!["GET".to_owned()], 0),
        "redirect" | "permanentRedirect" => (Vec::new(), 0),
        name if let Some(methods) = methods_named(name) => (methods, 0),
        name => {
            set(m, router, name, &call.arguments);
            return None;
        }
    };
    let path = m.path_text(call.at(place));
    let entry = m.route(router, call, &methods, &path);
    if methods_named(&call.name).is_some() || place == 1 {
        action(m, entry, call.at(place + 1), "__invoke");
    } else {
        m.routers[entry].kind =
            EntryKind::Route(Handler::outside(call.name.clone(), call.file, call.line));
    }
    Some(Value::Entry(entry))
}

fn refine<'w>(m: &mut Machine<'w>, entry: EntryId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "name" => m.routers[entry].name = m.text(call.at(0)),
        "middleware" => {
            let guards = middleware(m, &call.arguments);
            m.routers[entry].guards.extend(guards);
        }
        "can" => m.routers[entry].guards.push(Guard::named("can")),
        _ => {}
    }
    None
}

fn resource<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> RouterId {
    let (name, group) = (m.path_text(call.at(0)), m.group(router, call, "", &[]));
    let parameter = |it: &str| {
        format!(
            "{{{}}}",
            super::rails::singular(it.rsplit('/').next().unwrap_or(it)).replace('-', "_")
        )
    };
    let (parents, own) = name.rsplit_once('.').unwrap_or(("", &name));
    let parents = parents.split('.').filter(|it| !it.is_empty());
    let path = parents
        .map(|it| format!("{it}/{}/", parameter(it)))
        .collect::<String>()
        + own;
    m.routers[group].notes.insert(RESOURCE, String::new());
    for (action_name, methods, tail) in ACTIONS {
        if call.name == "resource" || !has("create edit", action_name) {
            let methods: Vec<String> = methods.split(' ').map(str::to_owned).collect();
            let entry = m.route(
                group,
                call,
                &methods,
                &(path.clone() + &tail.replace("{}", &parameter(own))),
            );
            m.routers[entry].name = Some(format!("{name}.{action_name}"));
            action(m, entry, call.at(1), action_name);
        }
    }
    (m.fields(call.at(2)).into_iter()).for_each(|it| set(m, group, &it.0, &[it.1]));
    group
}

/// `[Class::class, 'method']`, `'Class@method'`, a method of the group's controller, a class, or a closure.
fn action<'w>(m: &mut Machine<'w>, entry: EntryId, given: Value<'w>, usual: &str) {
    let uses = if m.is_record(given) {
        m.get(given, "uses")
    } else {
        given
    };
    let group_class = m
        .routers
        .note(m.routers[entry].router, CONTROLLER)
        .to_owned();
    let callable = match m.text(uses) {
        Some(text) if text.contains('@') => m.new_text(&text.replace('@', "::")),
        Some(text) if usual == "__invoke" && !group_class.is_empty() => {
            m.new_text(&format!("{group_class}::{text}"))
        }
        Some(text) => m.new_text(&format!("{text}::{usual}")),
        None if m
            .symbol_of(uses)
            .is_some_and(|it| it.definition().kind.is_type()) =>
        {
            let name = m.new_text(usual);
            m.new_list(vec![uses, name])
        }
        None => uses,
    };
    let handler = m.callable(callable);
    m.handle(entry, handler);
}
