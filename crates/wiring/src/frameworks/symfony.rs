//! Symfony: routes as attributes and in `config/routes.yaml`, and the `access_control` of `security.yaml`.

use std::rc::Rc;

use callweave_facts::{Family, FileId, FileRole, join_path};
use serde_json::Value as Json;

use super::{Framework, annotation};
use crate::guards::{Access, Guard};
use crate::machine::{Call, CodeId, Machine, Value};
use crate::paths::{Joining, from_regex, verb};
use crate::routers::{Reach, RouterId};
use crate::survey::has;

pub(super) static SYMFONY: Framework = Framework {
    name: "symfony",
    family: Family::Php,
    signs: "Symfony",
    packages: &[
        "Symfony.Component.Routing",
        "Symfony.Component.Security",
        "Sensio",
    ],
    triggers: "Route",
    joining: Joining::Plain,
    class,
    finish,
    ..Framework::PLAIN
};

fn guards<'w>(m: &mut Machine<'w>, attributes: &[Rc<Call<'w>>]) -> Vec<Guard> {
    let checks = attributes
        .iter()
        .filter(|it| it.is(&SYMFONY) && has("IsGranted Security", &it.name));
    checks
        .map(|it| Guard {
            access: Access::Checks,
            ..m.guard_by(it)
        })
        .collect()
}

fn class(m: &mut Machine<'_>, class: CodeId) {
    let (app, shared) = (m.app(&SYMFONY, m.file_of(class)), m.annotations(class));
    let outer = annotation(&shared, &SYMFONY, "Route");
    let prefix = outer.map_or(String::new(), |it| m.path_text(it.get(0, "path")));
    let name_prefix = outer
        .and_then(|it| m.option_text(it, "name"))
        .unwrap_or_default();
    let imported = imported_prefix(m, m.file_of(class));
    for method in m.methods(class) {
        let own = m.annotations(method);
        let mut routes: Vec<&Call<'_>> = own
            .iter()
            .filter(|it| it.is(&SYMFONY) && it.name == "Route")
            .map(|it| &**it)
            .collect();
        let is_invoked = routes.is_empty() && m.name_of(method) == "__invoke";
        routes.extend(outer.filter(|_| is_invoked));
        for route in routes {
            let listed = m.option(route, "methods");
            let (methods, guards) = (
                m.methods_in(listed),
                [guards(m, &shared), guards(m, &own)].concat(),
            );
            let (path, name) = match is_invoked {
                true => Default::default(),
                false => (
                    m.path_text(route.get(0, "path")),
                    m.option_text(route, "name").unwrap_or_default(),
                ),
            };
            for entry in m.declared(
                app,
                route,
                &methods,
                (&[imported.clone() + &prefix], &[path]),
                method,
                &guards,
            ) {
                m.routers[entry].name =
                    Some(name_prefix.clone() + &name).filter(|it| !it.is_empty());
            }
        }
    }
}

/// The files at a path within each application, with what they hold.
fn settings(m: &Machine<'_>, path: &str) -> Vec<(FileId, Json)> {
    let files = m
        .graph
        .files()
        .named(callweave_facts::file_name(path))
        .iter()
        .copied();
    let own = files.filter(|&it| {
        m.path(it).ends_with(path) && m.graph.files()[it].role == FileRole::Production
    });
    own.filter_map(|it| Some((it, serde_saphyr::from_str(m.graph.text(it)?.as_str()).ok()?)))
        .collect()
}

fn entries(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

/// The prefix under which a file's attributes are imported.
fn imported_prefix(m: &Machine<'_>, file: FileId) -> String {
    let folder = m.project_folder(file);
    let all = settings(m, "config/routes.yaml");
    let own = all
        .iter()
        .filter(|it| m.project_folder(it.0) == folder)
        .flat_map(|it| entries(&it.1));
    let importing = own.filter(|(_, it)| {
        let resource = it["resource"]
            .as_str()
            .or(it["resource"]["path"].as_str())
            .unwrap_or("none");
        let below = join_path(&join_path(folder, "config").unwrap_or_default(), resource);
        resource == "routing.controllers" || below.is_some_and(|it| m.path(file).starts_with(&it))
    });
    importing
        .filter_map(|it| it.1["prefix"].as_str())
        .last()
        .unwrap_or_default()
        .to_owned()
}

fn verbs(json: &Json) -> Vec<String> {
    json["methods"]
        .to_string()
        .split(|it: char| !it.is_alphabetic())
        .filter_map(verb)
        .collect()
}

fn finish(m: &mut Machine<'_>) {
    for (file, json) in settings(m, "config/routes.yaml") {
        let app = m.app(&SYMFONY, file);
        for (name, route) in entries(&json) {
            let Some((path, controller)) = route["path"].as_str().zip(route["controller"].as_str())
            else {
                continue;
            };
            let mut lines = (1..).zip(m.graph.text(file).map_or("", |it| it.as_str()).lines());
            let line = lines
                .find(|it| it.1.starts_with(&format!("{name}:")))
                .map_or(1, |it| it.0);
            let (entry, controller) = (
                m.route_at(app, (file, line), &verbs(route), path),
                m.new_text(controller),
            );
            let handler: Value<'_> = m.callable(controller);
            m.handle(entry, handler);
            m.routers[entry].name = Some(name.clone());
        }
    }
    for (file, json) in settings(m, "config/packages/security.yaml") {
        let app = m.app(&SYMFONY, file);
        let rules = json["security"]["access_control"]
            .as_array()
            .into_iter()
            .flatten();
        rules.for_each(|it| restrict(m, app, it));
    }
}

fn restrict(m: &mut Machine<'_>, app: RouterId, rule: &Json) {
    let (pattern, roles) = (
        rule["path"].as_str().unwrap_or_default(),
        rule["roles"].to_string(),
    );
    let is_open = roles.contains("PUBLIC_ACCESS") || roles.contains("ANONYMOUSLY");
    let name = format!("access_control({})", roles.replace(['"', '[', ']'], ""));
    let guards = vec![Guard::with(
        &name,
        if is_open {
            Access::Opens
        } else {
            Access::Checks
        },
    )];
    let below = if pattern.ends_with('$') { "" } else { "/*" };
    let entry = m.protect_paths(
        app,
        Reach::Unclaimed,
        &(from_regex(pattern) + below),
        guards,
    );
    m.routers[entry].methods = verbs(rule);
}
