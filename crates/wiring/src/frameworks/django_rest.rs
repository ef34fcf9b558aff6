//! Django REST framework: routers, view sets and permission classes.

use std::rc::Rc;

use super::django::DJANGO;
use super::{Framework, Made, annotation};
use crate::guards::{Access, Guard};
use crate::machine::{Call, CodeId, Machine, Value};
use crate::paths::{Joining, from_regex, verb};
use crate::routers::{EntryId, EntryKind, RouterId};
use crate::survey::has;

const SLASH: &str = "slash";
/// Each action with its method, whether it is on one object, and the bases that bring it.
const ACTIONS: [(&str, &str, bool, &str); 6] = [
    (
        "list",
        "GET",
        false,
        "ListModelMixin ReadOnlyModelViewSet ModelViewSet",
    ),
    ("create", "POST", false, "CreateModelMixin ModelViewSet"),
    (
        "retrieve",
        "GET",
        true,
        "RetrieveModelMixin ReadOnlyModelViewSet ModelViewSet",
    ),
    ("update", "PUT", true, "UpdateModelMixin ModelViewSet"),
    (
        "partial_update",
        "PATCH",
        true,
        "UpdateModelMixin ModelViewSet",
    ),
    ("destroy", "DELETE", true, "DestroyModelMixin ModelViewSet"),
];

pub(super) static DJANGO_REST: Framework = Framework {
    name: "django-rest",
    signs: "rest_framework",
    packages: &["rest_framework"],
    triggers: "DefaultRouter SimpleRouter register",
    routers: "DefaultRouter SimpleRouter",
    views: "urls get_urls",
    joining: Joining::Plain,
    call: |m, call| {
        let router = has(DJANGO_REST.routers, &call.name)
            .then(|| m.new_router(&DJANGO_REST, String::new(), false))?;
        if m.option(call, "trailing_slash") == Value::Flag(false) {
            m.routers[router].notes.insert(SLASH, "none".to_owned());
        }
        Some(Value::Router(router))
    },
    method: register,
    ..Framework::PLAIN
};

fn register<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let class = m
        .class_of(call.get(1, "viewset"))
        .filter(|_| call.name == "register")?;
    let (this, list) = (
        Value::Code(class),
        from_regex(&m.path_text(call.get(0, "prefix"))),
    );
    let lookups = ["lookup_url_kwarg", "lookup_field"].map(|it| m.get(this, it));
    let lookup = lookups
        .into_iter()
        .find_map(|it| m.text(it))
        .unwrap_or("pk".to_owned());
    let detail = Joining::Slashed.join(&list, &format!("<{lookup}>"));
    let basename = m.text(call.get(2, "basename"));
    let bases: Vec<String> = m
        .ancestry(class)
        .into_iter()
        .map(|it| m.last_word(it))
        .collect();
    let own = m.methods(class);
    let mut actions = Vec::new();
    for (action, method, is_detail, from) in ACTIONS {
        let code = own.iter().copied().find(|&it| m.name_of(it) == action);
        if code.is_some() || bases.iter().any(|it| has(from, it)) {
            let (path, name) = if is_detail {
                (&detail, "detail")
            } else {
                (&list, "list")
            };
            actions.push((
                vec![method.to_owned()],
                path.clone(),
                name.to_owned(),
                code,
                None,
            ));
        }
    }
    for code in own {
        let annotations = m.annotations(code);
        let Some(action) = annotation(&annotations, &DJANGO_REST, "action") else {
            continue;
        };
        let name = m.name_of(code);
        let tail = m
            .option_text(action, "url_path")
            .map_or(name.to_owned(), |it| from_regex(&it));
        let head = if action.get(1, "detail") == Value::Flag(true) {
            &detail
        } else {
            &list
        };
        let mut methods = m.methods_in(action.get(0, "methods"));
        methods.extend(methods.is_empty().then(|| "GET".to_owned()));
        let (path, permissions) = (
            Joining::Slashed.join(head, &tail),
            action.keyword("permission_classes"),
        );
        actions.push((
            methods,
            path,
            name.replace('_', "-"),
            Some(code),
            permissions,
        ));
    }
    let allowed = m.get(this, "http_method_names");
    let allowed = m.methods_in(allowed);
    let others: Vec<_> = actions
        .iter()
        .filter_map(|it| m.symbol_of(Value::Code(it.3?)))
        .map(|it| it.id())
        .collect();
    for (mut methods, mut path, name, code, given) in actions {
        methods.retain(|it| allowed.is_empty() || allowed.contains(it));
        if methods.is_empty() {
            continue;
        }
        path.extend((m.routers.note(router, SLASH).is_empty() && !path.is_empty()).then_some('/'));
        let entry = m.route(router, call, &methods, &path);
        m.handle(entry, Value::Code(code.unwrap_or(class)));
        if let EntryKind::Route(handler) = &mut m.routers[entry].kind {
            handler.parts.retain(|it| !others.contains(it));
        }
        m.routers[entry].name = basename.as_ref().map(|it| format!("{it}-{name}"));
        let given = given.unwrap_or_else(|| m.get(this, "permission_classes"));
        permit(m, entry, given);
    }
    None
}

/// Adds what this framework says of a view that Django's patterns name.
pub(super) fn refine<'w>(
    m: &mut Machine<'w>,
    entry: EntryId,
    class: Option<CodeId>,
    decorators: &[Rc<Call<'w>>],
) {
    if let Some(view) = annotation(decorators, &DJANGO_REST, "api_view") {
        let methods = m.methods_in(view.get(0, "http_method_names"));
        m.routers[entry].methods = if methods.is_empty() {
            vec!["GET".to_owned()]
        } else {
            methods
        };
        let given = annotation(decorators, &DJANGO_REST, "permission_classes");
        return permit(m, entry, given.map_or(Value::Nothing, |it| it.at(0)));
    }
    let Some(class) = class else { return };
    let mut bases = m
        .ancestry(class)
        .into_iter()
        .filter_map(|it| m.origin_of(it));
    if !bases.any(|it| DJANGO_REST.owns(&it.package)) {
        return;
    }
    let given = m.get(Value::Code(class), "permission_classes");
    permit(m, entry, given);
    if let Some(actions) = decorators.iter().find(|it| it.name == "as_view") {
        let actions = m.fields(actions.get(0, "actions"));
        m.routers[entry].methods = actions.iter().filter_map(|it| verb(&it.0)).collect();
    }
}

/// With none given, those of the settings.
fn permit<'w>(m: &mut Machine<'w>, entry: EntryId, mut given: Value<'w>) {
    if given == Value::Nothing {
        let settings = (DJANGO.setting)(m, m.routers[entry].file, "settings", "REST_FRAMEWORK");
        given = m.get(settings.unwrap_or_default(), "DEFAULT_PERMISSION_CLASSES");
    }
    for permission in m.items(given) {
        let mut guard = match m.text(permission) {
            Some(path) => Guard::named(path.rsplit('.').next().unwrap_or_default()),
            None => m.guard(permission),
        };
        if guard.access == Access::Other {
            guard.access = Access::Checks;
        }
        m.routers[entry].guards.push(guard);
    }
}
