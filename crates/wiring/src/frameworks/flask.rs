//! Flask, Quart, and the resources of Flask-RESTful and Flask-RESTX.

use callweave_facts::FileRole;

use super::{Framework, Made, methods_named};
use crate::machine::{Call, CodeId, Machine, Value};
use crate::paths::{Joining, verb};
use crate::routers::{EntryId, Reach, RouterId};

/// A prefix that is given when a blueprint is registered replaces its own.
const OWN_PREFIX: &str = "prefix";

pub(super) static FLASK: Framework = Framework {
    name: "flask",
    signs: "flask quart",
    packages: &["flask", "quart", "flask_restful", "flask_restx"],
    home: "flask/",
    triggers: "Flask Quart Blueprint Api Namespace route get post put patch delete add_url_rule \
        register_blueprint before_request before_app_request add_resource add_namespace",
    loose: "register_blueprint",
    apps: "Flask Quart",
    routers: "Flask Quart Blueprint Api Namespace Scaffold App",
    joining: Joining::Slashed,
    call,
    method,
    setting: |m, _, of, name| {
        let graph = m.graph;
        let files = graph
            .files_defining(name)
            .into_iter()
            .filter(|_| of == "config");
        let mut all = files
            .flat_map(|it| graph.symbols(it))
            .filter(|it| it.name() == name && it.role() != FileRole::Test);
        // Where there are several, the one that is loaded is not known.
        all.next()
            .filter(|_| all.next().is_none())
            .map(Value::Symbol)
    },
    apply: |m, entry, call| {
        view(m, entry, call.at(0), false);
        call.at(0)
    },
    ..Framework::PLAIN
};

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let router = match call.name.as_str() {
        "Flask" | "Quart" => m.new_router(&FLASK, String::new(), true),
        "Blueprint" => {
            let prefix = m.option_text(call, "url_prefix").unwrap_or_default();
            let router = m.new_router(&FLASK, prefix, false);
            m.routers[router].name_prefix = m.path_text(call.get(0, "name")) + ".";
            router
        }
        "Namespace" => {
            let prefix = m
                .option_text(call, "path")
                .unwrap_or_else(|| m.path_text(call.get(0, "name")));
            m.new_router(&FLASK, prefix, false)
        }
        "Api" => {
            let prefix = m.option_text(call, "prefix").unwrap_or_default();
            let api = m.new_router(&FLASK, prefix, false);
            if let Some(app) = m.router(call.get(0, "app")) {
                m.mount(app, call, "", api);
            }
            api
        }
        // What is handed a blueprint so is an application, even if its type is not known.
        "register_blueprint" if m.router(call.get(0, "blueprint")).is_some() => {
            let app = m
                .router(call.receiver)
                .unwrap_or_else(|| m.app(&FLASK, call.file));
            return method(m, app, call).or(Some(Value::Nothing));
        }
        _ => return None,
    };
    let decorators = m.option(call, "decorators");
    m.protect(router, Reach::All, &[decorators]);
    Some(Value::Router(router))
}

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "before_request" | "before_app_request" => {
            m.protect(router, Reach::All, &[call.at(0)]);
            Some(call.at(0))
        }
        "init_app" => {
            let app = m.router(call.at(0))?;
            m.mount(app, call, "", router);
            None
        }
        "register_blueprint" | "add_namespace" => {
            let child = m.router(call.get(0, "blueprint"))?;
            let given = call.keyword("url_prefix").or(Some(call.get(1, "path")));
            let own = std::mem::take(&mut m.routers[child].prefix);
            let own = m.routers[child]
                .notes
                .entry(OWN_PREFIX)
                .or_insert(own)
                .clone();
            let prefix = given
                .filter(|&it| m.force(it) != Value::Nothing)
                .map_or(own, |it| m.path_text(it));
            m.mount(router, call, &prefix, child);
            None
        }
        "add_resource" => {
            for &path in call.from(1) {
                let entry = rule(m, router, call, path);
                view(m, entry, call.at(0), true);
            }
            None
        }
        "add_url_rule" => {
            let entry = rule(m, router, call, call.get(0, "rule"));
            view(m, entry, call.get(2, "view_func"), true);
            None
        }
        "route" => Some(Value::Entry(rule(m, router, call, call.get(0, "rule")))),
        name => {
            let (methods, entry) = (
                methods_named(name)?,
                rule(m, router, call, call.get(0, "rule")),
            );
            m.routers[entry].methods = methods;
            Some(Value::Entry(entry))
        }
    }
}

fn rule<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>, path: Value<'w>) -> EntryId {
    let (path, methods) = (m.path_text(path), m.option(call, "methods"));
    let methods = m.methods_in(methods);
    let entry = m.route(router, call, &methods, &path);
    m.routers[entry].name = m.option_text(call, "endpoint");
    entry
}

/// `has_decorators` is false where the route is itself a decorator, and so sees only those below it.
fn view<'w>(m: &mut Machine<'w>, entry: EntryId, view: Value<'w>, has_decorators: bool) {
    let unwrapped = m.handle(entry, view);
    let named = unwrapped.wrappers.iter().find(|it| it.name == "as_view");
    let name = named
        .and_then(|it| m.text(it.at(0)))
        .unwrap_or_else(|| m.written(unwrapped.inner));
    m.routers[entry].name.get_or_insert(name);
    if let Some(class) = m.class_of(unwrapped.inner) {
        return class_view(m, entry, class);
    }
    if has_decorators {
        let guards = m.decorator_guards(unwrapped.inner);
        m.routers[entry].guards.extend(guards);
    }
    if m.routers[entry].methods.is_empty() {
        m.routers[entry].methods.push("GET".to_owned());
    }
}

fn class_view(m: &mut Machine<'_>, entry: EntryId, class: CodeId) {
    let [decorators, more, listed] =
        ["decorators", "method_decorators", "methods"].map(|it| m.get(Value::Code(class), it));
    let guards = m.guards(&[decorators, more]);
    m.routers[entry].guards.extend(guards);
    if m.routers[entry].methods.is_empty() {
        m.routers[entry].methods = m.methods_in(listed);
    }
    let wanted = m.routers[entry].methods.clone();
    let by_verb = m
        .methods(class)
        .into_iter()
        .filter_map(|it| Some((verb(m.name_of(it))?, it)));
    let by_verb: Vec<_> = by_verb
        .filter(|it| wanted.is_empty() || wanted.contains(&it.0))
        .collect();
    if by_verb.is_empty() && wanted.is_empty() {
        m.routers[entry].methods.push("GET".to_owned());
    }
    m.split(entry, by_verb);
}
