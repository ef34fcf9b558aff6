//! Spring's annotated controllers.

use std::rc::Rc;

use callweave_facts::{Family, FileId, FileRole};

use super::{Framework, annotation, methods_named, paths_in};
use crate::guards::{Access, Guard};
use crate::machine::{Call, CodeId, Machine};
use crate::paths::Joining;
use crate::survey::has;

pub(super) static SPRING: Framework = Framework {
    name: "spring",
    family: Family::Jvm,
    signs: "springframework",
    packages: &["org.springframework", ""],
    triggers: "Controller RestController",
    joining: Joining::Slashed,
    class,
    ..Framework::PLAIN
};

fn class(m: &mut Machine<'_>, class: CodeId) {
    if annotation(&m.annotations(class), &SPRING, SPRING.triggers).is_none() {
        return;
    }
    let (app, lineage) = (m.app(&SPRING, m.file_of(class)), m.lineage(class));
    if m.routers[app].entries.is_empty() {
        m.routers[app].prefix =
            property(m, m.file_of(class), "server.servlet.context-path").unwrap_or_default();
    }
    let shared: Vec<_> = lineage.iter().flat_map(|&it| m.annotations(it)).collect();
    let prefixes = match annotation(&shared, &SPRING, "RequestMapping") {
        Some(mapping) => paths(m, mapping),
        None => vec![String::new()],
    };
    for (method, own) in annotated_methods(m, class) {
        let Some(mapping) = own
            .iter()
            .find(|it| it.is(&SPRING) && it.name.ends_with("Mapping"))
        else {
            continue;
        };
        let methods = match mapping.name.trim_end_matches("Mapping") {
            "Request" => {
                let listed = m.option(mapping, "method");
                m.methods_in(listed)
            }
            name if let Some(methods) = methods_named(name) => methods,
            _ => continue,
        };
        let (guards, paths) = (
            [security(m, &shared), security(m, &own)].concat(),
            paths(m, mapping),
        );
        m.declared(app, mapping, &methods, (&prefixes, &paths), method, &guards);
    }
}

/// Each method of a class, overloads too, with its annotations and then those of what it overrides.
pub(super) fn annotated_methods<'w>(
    m: &mut Machine<'w>,
    class: CodeId,
) -> Vec<(CodeId, Vec<Rc<Call<'w>>>)> {
    let mut all: Vec<(CodeId, CodeId, Vec<Rc<Call<'w>>>)> = Vec::new();
    for holder in m.lineage(class) {
        for method in m.members(holder) {
            let shape = |it| (m.name_of(it), m.declaration(it).parameters.len());
            let hiding = all
                .iter()
                .position(|it| it.0 != holder && shape(it.1) == shape(method));
            let own = m.annotations(method);
            match hiding {
                Some(place) => all[place].2.extend(own),
                None => all.push((holder, method, own)),
            }
        }
    }
    all.into_iter().map(|it| (it.1, it.2)).collect()
}

pub(super) fn security<'w>(m: &mut Machine<'w>, annotations: &[Rc<Call<'w>>]) -> Vec<Guard> {
    let checking = "PreAuthorize PostAuthorize Secured RolesAllowed DenyAll Authenticated";
    let concerned = annotations
        .iter()
        .filter(|it| has(checking, &it.name) || it.name == "PermitAll");
    let guard = |it: &Rc<Call<'w>>| Guard {
        access: if it.name == "PermitAll" {
            Access::Opens
        } else {
            Access::Checks
        },
        ..m.guard_by(it)
    };
    concerned.map(guard).collect()
}

/// With each `${key:default}` filled in.
fn paths<'w>(m: &mut Machine<'w>, mapping: &Call<'w>) -> Vec<String> {
    let mut paths = paths_in(m, mapping.get(0, "value path"));
    for path in &mut paths {
        if let Some((before, rest)) = path.split_once("${")
            && let Some((field, after)) = rest.split_once('}')
        {
            let (key, default) = field
                .split_once(':')
                .unwrap_or((field, crate::paths::UNKNOWN));
            *path = format!(
                "{before}{}{after}",
                property(m, mapping.file, key).as_deref().unwrap_or(default)
            );
        }
    }
    paths
}

/// From the application's own `application.properties` or `application.yml`.
pub(super) fn property(m: &Machine<'_>, from: FileId, key: &str) -> Option<String> {
    let names = [
        "application.properties",
        "application.yml",
        "application.yaml",
    ];
    let files = names.iter().flat_map(|it| m.graph.files().named(it));
    let mut own = files.filter(|&&it| {
        m.project_folder(it) == m.project_folder(from) && m.graph.files()[it].role != FileRole::Test
    });
    own.find_map(|&file| {
        let text = m.graph.text(file)?.as_str();
        if m.path(file).ends_with("properties") {
            let mut pairs = text.lines().filter_map(|it| it.split_once('='));
            return pairs
                .find(|it| it.0.trim() == key)
                .map(|it| it.1.trim().to_owned());
        }
        let first: serde_json::Value =
            serde_saphyr::from_multiple(text).ok()?.into_iter().next()?;
        let found = first
            .get(key)
            .or_else(|| first.pointer(&format!("/{}", key.replace('.', "/"))));
        found?.as_str().map(str::to_owned)
    })
}
