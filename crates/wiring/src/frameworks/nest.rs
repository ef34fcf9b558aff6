//! NestJS: controllers, their guards, and the middleware that modules apply.

use callweave_facts::Family;

use super::{Framework, Made, annotation, methods_named, paths_in};
use crate::guards::{Access, Guard};
use crate::machine::{Call, CodeId, Machine, Value};
use crate::paths::{ANYTHING, Joining};
use crate::routers::{EntryId, Reach};

pub(super) static NEST: Framework = Framework {
    name: "nestjs",
    family: Family::JavaScript,
    signs: "nestjs",
    packages: &["@nestjs/common", "@nestjs/core"],
    triggers: "Controller Module create apply setGlobalPrefix useGlobalGuards",
    call,
    method: |m, app, call| {
        match call.name.as_str() {
            "setGlobalPrefix" => m.routers[app].prefix = m.path_text(call.at(0)),
            "useGlobalGuards" => {
                let guards = checks(m, &call.arguments);
                m.protect_paths(app, Reach::All, ANYTHING, guards);
            }
            _ => {}
        }
        None
    },
    refine: for_routes,
    class,
    ..Framework::PLAIN
};

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let app = m.app(&NEST, call.file);
    match call.path() {
        "NestFactory.create" => Some(Value::Router(app)),
        "MiddlewareConsumer.apply" => {
            // It waits as a route with no handler, until it is told its paths.
            let entry = m.route(app, call, &[], "");
            m.routers[entry].guards = m.guards(&call.arguments);
            Some(Value::Entry(entry))
        }
        _ => None,
    }
}

fn for_routes<'w>(m: &mut Machine<'w>, entry: EntryId, call: &Call<'w>) -> Made<'w> {
    let (app, guards) = (m.routers[entry].router, m.routers[entry].guards.clone());
    for target in m
        .flat(&call.arguments)
        .into_iter()
        .filter(|_| call.name == "forRoutes")
    {
        let (patterns, methods) = match (m.class_of(target), m.is_record(target)) {
            (Some(class), _) => (prefixes(m, class).unwrap_or_default(), Vec::new()),
            (_, true) => {
                let [path, method] = ["path", "method"].map(|it| m.get(target, it));
                (vec![m.path_text(path)], m.methods_in(method))
            }
            _ => (vec![m.path_text(target)], Vec::new()),
        };
        for pattern in patterns {
            let below = if m.is_record(target) { "" } else { ANYTHING };
            let guard = m.protect_paths(
                app,
                Reach::All,
                &Joining::Trimmed.join(&pattern, below),
                guards.clone(),
            );
            m.routers[guard].methods = methods.clone();
        }
    }
    Some(Value::Entry(entry))
}

fn prefixes(m: &mut Machine<'_>, class: CodeId) -> Option<Vec<String>> {
    let annotations = m.annotations(class);
    let given = annotation(&annotations, &NEST, "Controller")?.at(0);
    let path = if m.is_record(given) {
        m.get(given, "path")
    } else {
        given
    };
    Some(paths_in(m, path))
}

/// What the framework calls a guard checks access, whatever its name.
fn checks<'w>(m: &mut Machine<'w>, values: &[Value<'w>]) -> Vec<Guard> {
    let mut guards = m.guards(values);
    let real = guards.iter_mut().filter(|it| !it.name.contains("Throttl"));
    real.for_each(|it| it.access = Access::Checks);
    guards
}

fn guards_of(m: &mut Machine<'_>, code: CodeId) -> Vec<Guard> {
    let mut guards = Vec::new();
    for decorator in m.annotations(code) {
        match decorator.name.as_str() {
            "UseGuards" if decorator.is(&NEST) => guards.extend(checks(m, &decorator.arguments)),
            "UseInterceptors" if decorator.is(&NEST) => {
                guards.extend(m.guards(&decorator.arguments))
            }
            _ if decorator.target.is_some() => {
                guards.extend(Some(m.guard_by(&decorator)).filter(|it| it.access != Access::Other));
            }
            _ => {}
        }
    }
    guards
}

fn class(m: &mut Machine<'_>, class: CodeId) {
    let (app, annotations) = (m.app(&NEST, m.file_of(class)), m.annotations(class));
    if let Some(module) = annotation(&annotations, &NEST, "Module") {
        let providers = m.option(module, "providers");
        for provider in m.items(providers) {
            if !m.is_record(provider) {
                continue;
            }
            let [token, guard] = ["provide", "useClass"].map(|it| m.get(provider, it));
            if m.written(token) == "APP_GUARD" {
                let guards = checks(m, &[guard]);
                m.protect_paths(app, Reach::All, ANYTHING, guards);
            }
        }
    }
    let Some(prefixes) = prefixes(m, class) else {
        return;
    };
    let lineage = m.lineage(class).into_iter().rev();
    let shared: Vec<Guard> = lineage.flat_map(|it| guards_of(m, it)).collect();
    for method in m.methods(class) {
        for decorator in m.annotations(method).iter().filter(|it| it.is(&NEST)) {
            let Some(methods) = methods_named(if decorator.name == "Sse" {
                "get"
            } else {
                &decorator.name
            }) else {
                continue;
            };
            let (guards, paths) = (
                [shared.clone(), guards_of(m, method)].concat(),
                paths_in(m, decorator.at(0)),
            );
            m.declared(
                app,
                decorator,
                &methods,
                (&prefixes, &paths),
                method,
                &guards,
            );
        }
    }
}
