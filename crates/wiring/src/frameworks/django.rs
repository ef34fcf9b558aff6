//! Django. Each pattern is a router of its own, which a list of patterns mounts.

use callweave_facts::{FileId, FileRole, folder_of, folders_from, join_path};

use super::{Framework, Made, django_rest};
use crate::guards::{Access, Guard};
use crate::machine::{Call, Machine, Value};
use crate::paths::{ANYTHING, Joining, from_regex};
use crate::routers::{EntryId, EntryKind, Reach, RouterId};
use crate::survey::holders;

pub(super) static DJANGO: Framework = Framework {
    name: "django",
    signs: "django",
    packages: &["django"],
    home: "django/",
    triggers: "path re_path url include i18n_patterns",
    joining: Joining::Plain,
    call,
    setting: |m, file, of, name| {
        let modules = nearest_first(m, file, holders(m.graph, name)).into_iter();
        let holds_settings = |it: &FileId| m.path(*it).contains("settings") && of == "settings";
        let modules: Vec<FileId> = modules.filter(holds_settings).collect();
        modules
            .into_iter()
            .find_map(|it| m.member_of_module(it, name))
    },
    finish,
    ..Framework::PLAIN
};

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let is_of_urls = call.target.map_or(call.path().contains("urls."), |it| {
        it.path().contains("/urls/")
    });
    if !is_of_urls || !crate::survey::has(DJANGO.triggers, &call.name) {
        return None;
    }
    let router = m.new_router(&DJANGO, String::new(), false);
    match call.name.as_str() {
        "include" => include(m, router, call, call.get(0, "arg")),
        "i18n_patterns" => {
            m.routers[router].prefix = "<language>/".to_owned();
            mount_all(m, router, call, &call.arguments);
        }
        name => {
            let path = m.path_text(call.get(0, "route"));
            let entry = m.route(
                router,
                call,
                &[],
                &if name == "path" {
                    path
                } else {
                    from_regex(&path)
                },
            );
            m.routers[entry].name = m.option_text(call, "name");
            view(m, entry, call.get(1, "view"));
        }
    }
    Some(Value::Router(router))
}

fn include<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>, mut given: Value<'w>) {
    let mut namespace = m.option_text(call, "namespace");
    if let [patterns, name] = m.items(given)[..]
        && let Some(name) = m.text(name)
    {
        (given, namespace) = (patterns, namespace.or(Some(name)));
    }
    let module = match m.force(given) {
        Value::Module(file) => Some(file),
        _ => m
            .text(given)
            .map(|it| module_named(m, call.file, &it))
            .unwrap_or_default(),
    };
    if let Some(module) = module {
        given = m.get(Value::Module(module), "urlpatterns");
        let own = m.get(Value::Module(module), "app_name");
        namespace = namespace.or_else(|| m.text(own));
    } else if let Some(name) = m.text(given) {
        let entry = m.route(router, call, &[], "<path:rest>");
        m.routers[entry].kind =
            EntryKind::Route(crate::Handler::outside(name, call.file, call.line));
    }
    m.routers[router].name_prefix = namespace.map_or(String::new(), |it| it + ":");
    mount_all(m, router, call, &[given]);
}

fn mount_all<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>, lists: &[Value<'w>]) {
    for child in m.routers_in(lists) {
        m.mount(router, call, "", child);
    }
}

fn view<'w>(m: &mut Machine<'w>, entry: EntryId, view: Value<'w>) {
    let unwrapped = m.handle(entry, view);
    if m.written(view).ends_with("urls") && matches!(m.routers[entry].kind, EntryKind::Route(_)) {
        // The admin site, whose patterns are made from its models. A subclass may add its own.
        let site = m.owner_behind(view).unwrap_or_default();
        let (adding, own) = (m.get(site, "get_urls"), m.routers[entry].clone());
        let added = m.call_back(adding, Some(site), &[]);
        for child in m.routers_in(&[added]) {
            m.mount(own.router, &m.call_at(own.file), &own.path, child);
        }
        m.routers[entry].path.push_str("<path:rest>");
        m.routers[entry]
            .guards
            .push(Guard::with("admin_view", Access::Checks));
        return;
    }
    let mut decorators = unwrapped.wrappers.clone();
    let class = m.class_of(unwrapped.inner);
    let mut decorated = Vec::new();
    match (class, m.force(unwrapped.inner)) {
        (Some(class), _) => {
            for ancestor in m.ancestry(class) {
                let mixin = Guard::named(&m.last_word(ancestor));
                let is_check = mixin.access == Access::Checks && mixin.name.ends_with("Mixin");
                m.routers[entry].guards.extend(is_check.then_some(mixin));
            }
            decorated = m.lineage(class);
            decorated.extend(
                m.methods(class)
                    .into_iter()
                    .filter(|&it| m.name_of(it) == "dispatch"),
            );
        }
        (_, Value::Code(function)) => decorated.push(function),
        _ => {}
    }
    for code in decorated {
        let own = m.annotations(code);
        for decorator in own.iter().filter(|it| !it.is(&django_rest::DJANGO_REST)) {
            let guards = match decorator.name.as_str() {
                "method_decorator" => m.guards(&[decorator.get(0, "decorator")]),
                _ => vec![m.guard_by(decorator)],
            };
            m.routers[entry].guards.extend(guards);
        }
        decorators.extend(own);
    }
    for decorator in decorators.iter().filter(|it| it.is(&DJANGO)) {
        m.routers[entry].methods = match decorator.name.as_str() {
            "require_GET" | "require_safe" => vec!["GET".to_owned()],
            "require_POST" => vec!["POST".to_owned()],
            "require_http_methods" => m.methods_in(decorator.at(0)),
            _ => continue,
        };
    }
    django_rest::refine(m, entry, class, &decorators);
}

/// Production modules, by how much of their folders they share with a file.
fn nearest_first(m: &Machine<'_>, file: FileId, mut all: Vec<FileId>) -> Vec<FileId> {
    all.retain(|&it| m.path(it).ends_with(".py") && m.graph.files()[it].role != FileRole::Test);
    let shared = |it: FileId| {
        m.path(it)
            .split('/')
            .zip(m.path(file).split('/'))
            .take_while(|it| it.0 == it.1)
            .count()
    };
    all.sort_by_key(|&it| std::cmp::Reverse(shared(it)));
    all
}

pub(crate) fn module_named(m: &Machine<'_>, from: FileId, name: &str) -> Option<FileId> {
    let paths = [".py", "/__init__.py"].map(|it| name.replace('.', "/") + it);
    let folders = folders_from(folder_of(m.path(from)));
    let mut paths =
        folders.flat_map(|folder| paths.iter().filter_map(move |it| join_path(folder, it)));
    paths.find_map(|it| m.graph.files().find(&it))
}

/// Mounts what each `ROOT_URLCONF` names, behind the middleware that is the project's own or asks for a login.
fn finish(m: &mut Machine<'_>) {
    for file in holders(m.graph, "ROOT_URLCONF") {
        let mut symbols = m.graph.symbols(file);
        if m.graph.files()[file].role == FileRole::Test
            || !symbols.any(|it| it.name() == "ROOT_URLCONF")
        {
            continue;
        }
        let [root, middleware] =
            ["ROOT_URLCONF", "MIDDLEWARE"].map(|it| m.get(Value::Module(file), it));
        let Some(root) = m.text(root).and_then(|it| module_named(m, file, &it)) else {
            continue;
        };
        let (app, mut guards) = (m.new_router(&DJANGO, String::new(), true), Vec::new());
        for path in m.texts(middleware) {
            let (module, name) = path.rsplit_once('.').unwrap_or_default();
            let own = module_named(m, file, module)
                .and_then(|it| m.graph.symbols(it).find(|it| it.name() == name));
            guards.extend(match own {
                _ if name == "LoginRequiredMiddleware" => Some(Guard::named(name)),
                // One that only finds out who is calling has a name like one that checks.
                own => own
                    .map(|it| m.guard(Value::Symbol(it)))
                    .map(|it| it.by_body(m.graph)),
            });
        }
        m.protect_paths(app, Reach::All, ANYTHING, guards);
        let patterns = m.get(Value::Module(root), "urlpatterns");
        mount_all(m, app, &m.call_at(root), &[patterns]);
    }
}
