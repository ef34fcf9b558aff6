//! JAX-RS resources.

use callweave_facts::Family;

use super::{Framework, annotation, spring};
use crate::machine::{CodeId, Machine, Value};
use crate::paths::verb;
use crate::routers::RouterId;

/// Of resources that hand on to others.
const MOST_LOCATORS: usize = 4;

pub(super) static JAX_RS: Framework = Framework {
    name: "jax-rs",
    family: Family::Jvm,
    signs: "javax jakarta",
    packages: &["javax.ws.rs", "jakarta.ws.rs", ""],
    triggers: "Path ApplicationPath",
    class,
    ..Framework::PLAIN
};

fn class(m: &mut Machine<'_>, class: CodeId) {
    let (file, own) = (m.file_of(class), m.annotations(class));
    let app = m.app(&JAX_RS, file);
    if let Some(root) = annotation(&own, &JAX_RS, "ApplicationPath") {
        m.routers[app].prefix = m.path_text(root.get(0, "value"));
    } else if m.routers[app].prefix.is_empty() && m.routers[app].entries.is_empty() {
        let mut keys = [
            "quarkus.rest.path",
            "quarkus.resteasy.path",
            "quarkus.http.root-path",
        ]
        .into_iter();
        m.routers[app].prefix = keys
            .find_map(|it| spring::property(m, file, it))
            .unwrap_or_default();
    }
    let is_client = own.iter().any(|it| it.name == "RegisterRestClient");
    let Some(path) = annotation(&own, &JAX_RS, "Path").filter(|_| !is_client) else {
        return;
    };
    let prefix = m.path_text(path.get(0, "value"));
    // An interface is served by what implements it, and one that nothing implements is a client.
    let heirs = m
        .symbol_of(Value::Code(class))
        .filter(|_| m.declaration(class).is_abstract)
        .map(|it| it.derived());
    let classes = heirs.map_or(vec![class], |all| {
        let heirs = all.into_iter().filter_map(|it| it.within());
        heirs
            .filter_map(|it| m.class_of(Value::Symbol(it)))
            .collect()
    });
    classes
        .into_iter()
        .for_each(|it| resource(m, app, it, &prefix, MOST_LOCATORS));
}

fn resource(m: &mut Machine<'_>, app: RouterId, class: CodeId, prefix: &str, left: usize) {
    let shared: Vec<_> = m
        .lineage(class)
        .into_iter()
        .flat_map(|it| m.annotations(it))
        .collect();
    for (method, own) in spring::annotated_methods(m, class) {
        let path = annotation(&own, &JAX_RS, "Path").map(|it| m.path_text(it.get(0, "value")));
        let whole = JAX_RS
            .joining
            .join(prefix, path.as_deref().unwrap_or_default());
        if let Some((verb, at)) = own
            .iter()
            .filter(|it| it.is(&JAX_RS))
            .find_map(|it| Some((verb(&it.name)?, it)))
        {
            let guards = [spring::security(m, &shared), spring::security(m, &own)].concat();
            m.declared(
                app,
                at,
                &[verb],
                (&[whole], &[String::new()]),
                method,
                &guards,
            );
        } else if path.is_some() && left > 0 {
            let located = m.types(method).into_iter().find_map(|it| m.class_of(it));
            located
                .into_iter()
                .for_each(|it| resource(m, app, it, &whole, left - 1));
        }
    }
}
