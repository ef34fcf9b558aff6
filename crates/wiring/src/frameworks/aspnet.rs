//! ASP.NET Core: controllers, by attribute or by the usual convention, and minimal APIs.

use std::rc::Rc;

use callweave_facts::Family;

use super::{Framework, Made, methods_named, spring};
use crate::guards::{Access, Guard};
use crate::machine::{Call, CodeId, Machine, Value};
use crate::paths::{ANYTHING, verb};
use crate::routers::{Reach, RouterId};
use crate::sketch::Kind;
use crate::survey::has;

pub(super) static ASPNET: Framework = Framework {
    name: "aspnet",
    family: Family::CSharp,
    signs: "AspNetCore WebApplication MapGet",
    packages: &["Microsoft.AspNetCore", ""],
    triggers: "Controller ControllerBase ApiController Route HttpGet HttpPost HttpPut HttpPatch HttpDelete \
        Map MapGroup MapMethods MapGet MapPost MapPut MapPatch MapDelete CreateBuilder CreateSlimBuilder",
    apps: "WebApplication",
    is_fluent: true,
    call: |m, call| {
        let is_minimal = call.name.starts_with("Map")
            && call.name != "Map"
            && has(ASPNET.triggers, &call.name)
            && !call.is_bare;
        let is_app = call.path().contains("WebApplication") && has("Build Create", &call.name);
        if is_app {
            return Some(Value::Router(m.app(&ASPNET, call.file)));
        }
        let router = is_minimal.then(|| {
            m.router(call.receiver)
                .unwrap_or_else(|| m.adopt(&ASPNET, call))
        })?;
        method(m, router, call)
    },
    method,
    refine: |m, entry, call| {
        let guard = convention(m, call);
        m.routers[entry].guards.extend(guard);
        None
    },
    class,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let methods = match call.name.strip_prefix("Map") {
        Some("Group") => {
            let prefix = m.path_text(call.at(0));
            return Some(Value::Router(m.group(router, call, &prefix, &[])));
        }
        Some("Methods") => m.methods_in(call.at(1)),
        Some(name) => methods_named(name)?,
        None => {
            let guards = Vec::from_iter(convention(m, call));
            m.protect_paths(router, Reach::All, ANYTHING, guards);
            return None;
        }
    };
    let (path, handler) = (m.path_text(call.at(0)), *call.arguments.last()?);
    let entry = m.chain(router, call, &methods, &path, &[handler]);
    if let Value::Code(code) = m.force(handler) {
        let attributes = m.annotations(code);
        m.routers[entry].guards = filters(m, &attributes);
    }
    Some(Value::Entry(entry))
}

fn convention<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Option<Guard> {
    match call.name.as_str() {
        "RequireAuthorization" | "AllowAnonymous" => Some(Guard::named(&call.name)),
        "AddEndpointFilter" if !call.arguments.is_empty() => Some(m.guard(call.at(0))),
        _ => None,
    }
}

/// `AllowAnonymous` wins wherever it stands.
fn filters<'w>(m: &mut Machine<'w>, attributes: &[Rc<Call<'w>>]) -> Vec<Guard> {
    let mut guards = Vec::new();
    for attribute in attributes {
        let guard = m.guard_by(attribute);
        let is_filter = has(
            "ServiceFilter TypeFilter ValidateAntiForgeryToken",
            &attribute.name,
        );
        guards.extend((is_filter || guard.access != Access::Other).then_some(guard));
    }
    guards.sort_by_key(|it| it.access == Access::Opens);
    guards
}

fn class(m: &mut Machine<'_>, class: CodeId) {
    let (name, lineage) = (m.name_of(class), m.lineage(class));
    let shared: Vec<_> = lineage.iter().flat_map(|&it| m.annotations(it)).collect();
    let is_named = name.ends_with("Controller") && !m.declaration(class).types.is_empty();
    if m.declaration(class).is_abstract || shared.iter().any(|it| it.name == "NonController") {
        return;
    }
    let (app, controller) = (
        m.app(&ASPNET, m.file_of(class)),
        name.trim_end_matches("Controller"),
    );
    let is_route = |it: &&Rc<Call<'_>>| it.is(&ASPNET) && it.name == "Route";
    let nearest = lineage
        .iter()
        .map(|&it| m.annotations(it))
        .find(|it| it.iter().any(|it| is_route(&it)));
    let prefixes: Vec<String> = nearest
        .iter()
        .flatten()
        .filter(is_route)
        .map(|it| m.path_text(it.at(0)))
        .collect();
    let area = shared
        .iter()
        .find(|it| it.name == "Area")
        .map(|it| m.path_text(it.at(0)));
    for (method, own) in spring::annotated_methods(m, class) {
        let declaration = m.declaration(method);
        let is_hook = declaration.name.text.starts_with("OnAction")
            || has("Dispose ToString", &declaration.name.text);
        let is_constructor = lineage.iter().any(|&it| m.name_of(it) == m.name_of(method));
        if declaration.kind != Kind::Function
            || declaration.is_private
            || is_hook
            || is_constructor
            || own.iter().any(|it| it.name == "NonAction")
        {
            continue;
        }
        // Each with its method, if it names one, and its template, if it has one.
        let mut routing: Vec<(Option<String>, Option<String>)> = Vec::new();
        for attribute in own.iter().filter(|it| it.is(&ASPNET)) {
            let method = attribute.name.strip_prefix("Http").and_then(verb);
            if method.is_some() || attribute.name == "Route" {
                let template = attribute.get(0, "template");
                routing.push((
                    method,
                    (template != Value::Nothing).then(|| m.path_text(template)),
                ));
            }
        }
        let bare: Vec<String> = routing
            .iter()
            .filter(|it| it.1.is_none())
            .filter_map(|it| it.0.clone())
            .collect();
        let has_route = routing.iter().any(|it| it.0.is_none());
        routing.retain(|it| it.1.is_some());
        if !has_route
            && (!bare.is_empty() || routing.is_empty())
            && (is_named || !prefixes.is_empty() && !bare.is_empty())
        {
            routing.push((None, None));
        }
        let renamed = own
            .iter()
            .find(|it| it.name == "ActionName")
            .map(|it| m.path_text(it.at(0)));
        let action = renamed
            .as_deref()
            .unwrap_or(m.name_of(method).trim_end_matches("Async"));
        let guards = filters(m, &[&shared[..], &own[..]].concat());
        for (verb, template) in routing {
            let is_whole = template
                .as_ref()
                .is_some_and(|it| it.starts_with(['/', '~']) || prefixes.is_empty());
            let usual = format!(
                "{}/[controller]/[action]/{{id?}}",
                area.as_deref().unwrap_or_default()
            );
            let heads = match &prefixes[..] {
                _ if is_whole => vec![String::new()],
                [] => vec![usual],
                all => all.to_vec(),
            };
            let fill = |it: &str| {
                let it = it
                    .trim_start_matches('~')
                    .replace("[controller]", controller)
                    .replace("[action]", action);
                it.replace("[area]", area.as_deref().unwrap_or_default())
            };
            let (heads, tail) = (
                heads.iter().map(|it| fill(it)).collect::<Vec<_>>(),
                fill(&template.unwrap_or_default()),
            );
            let at = Call {
                line: declaration.name.line,
                ..m.call_at(m.file_of(method))
            };
            m.declared(
                app,
                &at,
                &verb.map_or(bare.clone(), |it| vec![it]),
                (&heads, &[tail]),
                method,
                &guards,
            );
        }
    }
}
