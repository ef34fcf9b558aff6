//! WordPress: REST routes, and the actions of `admin-ajax.php` and `admin-post.php`.

use callweave_facts::Family;

use super::{Framework, Made};
use crate::guards::{Access, Guard};
use crate::machine::{Call, HOLE, Machine, Value};
use crate::paths::from_regex;

const ACTIONS: [(&str, &str); 2] = [
    ("wp_ajax_", "admin-ajax.php"),
    ("admin_post_", "admin-post.php"),
];
/// The constants of `WP_REST_Server`.
const METHODS: [(&str, &str); 5] = [
    ("READABLE", "GET"),
    ("CREATABLE", "POST"),
    ("EDITABLE", "POST PUT PATCH"),
    ("DELETABLE", "DELETE"),
    ("ALLMETHODS", "GET POST PUT PATCH DELETE"),
];

pub(super) static WORDPRESS: Framework = Framework {
    name: "wordpress",
    family: Family::Php,
    signs: "wp_ajax admin_post register_rest_route",
    packages: &[""],
    home: "wp-includes/",
    triggers: "add_action register_rest_route",
    needs: "wp_ajax_ admin_post_ register_rest_route",
    call: |m, call| match call.path() {
        "add_action" => ajax(m, call),
        "register_rest_route" => rest(m, call),
        _ => None,
    },
    ..Framework::PLAIN
};

fn ajax<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let hook = m.path_text(call.at(0));
    let Some((action, script)) = ACTIONS
        .iter()
        .find_map(|it| Some((hook.strip_prefix(it.0)?, it.1)))
    else {
        return Some(Value::Unknown);
    };
    let (app, open) = (m.app(&WORDPRESS, call.file), action.strip_prefix("nopriv_"));
    let entry = m.route(
        app,
        call,
        &[],
        &format!("/wp-admin/{script}?action={}", open.unwrap_or(action)),
    );
    m.routers[entry].guards.extend(
        open.is_none()
            .then(|| Guard::with("logged in", Access::Checks)),
    );
    let handler = m.callable(call.at(1));
    m.handle(entry, handler);
    Some(Value::Unknown)
}

fn rest<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let (namespace, route) = (m.path_text(call.at(0)), m.path_text(call.at(1)));
    let (app, given) = (m.app(&WORDPRESS, call.file), m.force(call.at(2)));
    let route = from_regex(&route).replace(&format!("{HOLE}{HOLE}"), &HOLE.to_string());
    let mut endpoints = if m.is_record(given) {
        m.fields(given).into_iter().map(|it| it.1).collect()
    } else {
        m.items(given)
    };
    endpoints.push(given);
    for endpoint in endpoints {
        if !m.is_record(endpoint) {
            continue;
        }
        let [listed, callback, permission] =
            ["methods", "callback", "permission_callback"].map(|it| m.get(endpoint, it));
        let written = m.written(listed);
        let methods = match METHODS.iter().find(|it| written.ends_with(it.0)) {
            Some(known) => known.1.split(' ').map(str::to_owned).collect(),
            None if listed == Value::Nothing => vec!["GET".to_owned()],
            None => m.methods_in(listed),
        };
        let entry = m.route(
            app,
            call,
            &methods,
            &format!("/wp-json/{namespace}/{route}"),
        );
        if permission != Value::Nothing {
            let permission = m.callable(permission);
            let guard = m.guard(permission);
            let access = if guard.access == Access::Opens {
                Access::Opens
            } else {
                Access::Checks
            };
            m.routers[entry].guards.push(Guard { access, ..guard });
        }
        let handler = m.callable(callback);
        m.handle(entry, handler);
    }
    Some(Value::Unknown)
}
