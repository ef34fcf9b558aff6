//! The routes that Rails draws. Each block is a group, with notes on the scope that it opens.

use callweave_facts::{Family, folder_of, join_path};

use super::{Framework, Made, methods_named, rails_controllers};
use crate::Handler;
use crate::guards::Guard;
use crate::machine::{Call, Machine, Value};
use crate::paths::ANYTHING;
use crate::routers::{EntryKind, Reach, RouterId};
use crate::survey::has;

/// Paths are kept whole in the notes, since a shallow resource leaves its parents' out.
const PATH: &str = "path";
const SHALLOW_PATH: &str = "shallow path";
const SHALLOW: &str = "shallow";
const MODULE: &str = "module";
/// What stands before the names of the routes in a block.
const NAME: &str = "name";
const CONTROLLER: &str = "controller";
/// The paths of the resource around a block.
const PLACES: [&str; 3] = ["collection", "member", "new"];
/// Each with its methods, its place, and its path after that.
const ACTIONS: [(&str, &str, &str, &str); 7] = [
    ("index", "GET", "collection", ""),
    ("create", "POST", "collection", ""),
    ("new", "GET", "new", ""),
    ("edit", "GET", "member", "/edit"),
    ("show", "GET", "member", ""),
    ("update", "PATCH PUT", "member", ""),
    ("destroy", "DELETE", "member", ""),
];

pub(super) static RAILS: Framework = Framework {
    name: "rails",
    family: Family::Ruby,
    signs: "rails",
    packages: &["Rails", ""],
    triggers: "draw",
    call: |m, call| {
        let block = call
            .block()
            .filter(|_| call.path().ends_with("routes.draw"))?;
        let app = m.new_router(&RAILS, String::new(), !call.path().contains("Engine"));
        Some(m.call_back(block, Some(Value::Router(app)), &[]))
    },
    method,
    ..Framework::PLAIN
};

pub(super) fn singular(plural: &str) -> String {
    let endings = [
        ("ies", "y"),
        ("sses", "ss"),
        ("uses", "us"),
        ("xes", "x"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("ss", "ss"),
        ("s", ""),
    ];
    let mut forms = endings
        .iter()
        .filter_map(|it| Some(plural.strip_suffix(it.0)?.to_owned() + it.1));
    forms.next().unwrap_or(plural.to_owned())
}

fn plural(word: &str) -> String {
    match word
        .strip_suffix('y')
        .filter(|it| !it.ends_with(['a', 'e', 'o', 'u']))
    {
        Some(stem) => format!("{stem}ies"),
        None if ["ss", "us", "x", "ch", "sh"]
            .iter()
            .any(|it| word.ends_with(it)) =>
        {
            format!("{word}es")
        }
        None if word.ends_with('s') => word.to_owned(),
        None => format!("{word}s"),
    }
}

fn extend(m: &mut Machine<'_>, router: RouterId, key: &'static str, tail: &str) {
    let longer = RAILS.joining.join(m.routers.note(router, key), tail);
    m.routers[router].notes.insert(key, longer);
}

/// A group with the options that any scope may be given.
fn scope<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> RouterId {
    let group = m.group(router, call, "", &[]);
    if let Some(module) = m.option_text(call, MODULE) {
        extend(m, group, MODULE, &module);
    }
    if let Some(controller) = m.option_text(call, CONTROLLER) {
        m.routers[group].notes.insert(CONTROLLER, controller);
    }
    if call.keyword(SHALLOW) == Some(Value::Flag(true)) || call.name == SHALLOW {
        m.routers[group].notes.insert(SHALLOW, String::new());
    }
    group
}

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    let name = call.name.as_str();
    if methods_named(name).is_some() || has("match root mount", name) {
        return route(m, router, call);
    }
    let group = scope(m, router, call);
    match name {
        "resources" | "resource" => {
            let names: Vec<String> = call.arguments.iter().filter_map(|&it| m.text(it)).collect();
            names.iter().for_each(|it| resource(m, group, call, it));
            return None;
        }
        "draw" => {
            let path = join_path(
                folder_of(m.path(call.file)),
                &format!("routes/{}.rb", m.text(call.at(0))?),
            )?;
            m.include(m.graph.files().find(&path)?, Value::Router(router));
        }
        "concern" => m.remember(&format!("concern {}", m.written(call.at(0))), call.block()?),
        "concerns" => concerns(m, router, &call.arguments),
        "namespace" | "scope" => {
            let own = m.text(call.at(0)).unwrap_or_default();
            let path = m.option_text(call, PATH).unwrap_or(own.clone());
            [PATH, SHALLOW_PATH]
                .into_iter()
                .for_each(|it| extend(m, group, it, &path));
            if name == "namespace" {
                m.routers[group]
                    .notes
                    .entry(NAME)
                    .or_default()
                    .push_str(&format!("{own}_"));
            }
            if name == "namespace" && call.keyword(MODULE).is_none() {
                extend(m, group, MODULE, &own);
            }
        }
        "controller" => {
            _ = m
                .text(call.at(0))
                .map(|it| m.routers[group].notes.insert(CONTROLLER, it))
        }
        "authenticate" | "authenticated" => {
            _ = m.protect_paths(group, Reach::All, ANYTHING, vec![Guard::named(name)])
        }
        _ if PLACES.contains(&name) => {
            let path = m.routers.note(group, name).to_owned();
            m.routers[group].notes.insert(PATH, path);
        }
        _ => {}
    }
    if name != "concern" && !has("direct resolve", name) {
        m.call_back(
            call.block()?,
            Some(Value::Router(group)),
            &[Value::Router(group)],
        );
    }
    Some(Value::Unknown)
}

fn concerns<'w>(m: &mut Machine<'w>, router: RouterId, names: &[Value<'w>]) {
    for name in m.flat(names) {
        let block = m.recall(&format!("concern {}", m.written(name)));
        m.call_back(block, Some(Value::Router(router)), &[]);
    }
}

fn resource<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>, name: &str) {
    let (group, is_many) = (m.group(router, call, "", &[]), call.name == "resources");
    let (segment, key) = (
        m.option_text(call, PATH).unwrap_or(name.to_owned()),
        m.option_text(call, "param").unwrap_or("id".to_owned()),
    );
    let is_shallow = is_many && m.routers[group].notes.contains_key(SHALLOW);
    let [collection, own] = [PATH, if is_shallow { SHALLOW_PATH } else { PATH }]
        .map(|it| RAILS.joining.join(m.routers.note(group, it), &segment));
    let [member, nested] = [format!("/:{key}"), format!("/:{}_{key}", singular(name))]
        .map(|it| own.clone() + if is_many { &it } else { "" });
    let controller = m.option_text(call, CONTROLLER).unwrap_or_else(|| {
        if is_many {
            name.to_owned()
        } else {
            plural(name)
        }
    });
    let (outer, stem) = (
        m.routers.note(group, NAME).to_owned(),
        m.option_text(call, "as").unwrap_or(name.to_owned()),
    );
    let one = outer.clone()
        + &if is_many {
            singular(&stem)
        } else {
            stem.clone()
        };
    let notes = [
        (NAME, format!("{one}_")),
        ("new", format!("{collection}/new")),
        ("collection", collection),
        ("member", member),
        (PATH, nested),
        (CONTROLLER, controller.clone()),
    ];
    m.routers[group].notes.extend(notes);
    if let Some(block) = call.block() {
        m.call_back(block, Some(Value::Router(group)), &[]);
    }
    let [only, except] = ["only", "except"].map(|it| call.keyword(it).map(|it| m.texts(it)));
    concerns(m, group, &Vec::from_iter(call.keyword("concerns")));
    for (action, methods, place, tail) in ACTIONS {
        let lists = |all: &Vec<String>| all.iter().any(|it| it == action);
        if only.as_ref().is_none_or(lists)
            && !except.as_ref().is_some_and(lists)
            && (is_many || action != "index")
        {
            let methods: Vec<String> = methods.split(' ').map(str::to_owned).collect();
            let entry = m.route(
                group,
                call,
                &methods,
                &format!("{}{tail}", m.routers.note(group, place)),
            );
            m.routers[entry].name = Some(match action {
                "index" | "create" => format!("{outer}{stem}"),
                "new" | "edit" => format!("{action}_{one}"),
                _ => one.clone(),
            });
            let controller = RAILS
                .joining
                .join(m.routers.note(group, MODULE), &controller);
            rails_controllers::handle(m, entry, &controller, action);
        }
    }
}

fn route<'w>(m: &mut Machine<'w>, outer: RouterId, call: &Call<'w>) -> Made<'w> {
    let router = scope(m, outer, call);
    let pair = Some(call.at(0))
        .filter(|&it| m.is_record(it))
        .and_then(|it| m.fields(it).into_iter().next());
    let (written, to) = match (call.name.as_str(), pair) {
        ("mount", pair) => (pair.map_or(call.get(1, "at"), |it| it.1), call.at(0)),
        ("root", _) => (Value::Nothing, call.get(0, "to")),
        (_, Some((path, to))) => (m.new_text(&path), to),
        _ => (call.at(0), m.option(call, "to")),
    };
    let (written, on) = (m.path_text(written), m.option_text(call, "on"));
    let own = m.option_text(call, PATH).unwrap_or(written.clone());
    let path = RAILS
        .joining
        .join(m.routers.note(router, on.as_deref().unwrap_or(PATH)), &own);
    let methods = match (call.keyword("via"), call.name.as_str()) {
        (Some(via), _) => m.methods_in(via),
        (_, "root") => vec!["GET".to_owned()],
        (_, name) => methods_named(name).unwrap_or_default(),
    };
    let entry = m.route(
        router,
        call,
        &methods,
        &(path + if call.name == "mount" { "/*" } else { "" }),
    );
    let name = m
        .option_text(call, "as")
        .or((call.name == "root").then(|| call.name.clone()));
    m.routers[entry].name = name.map(|it| m.routers.note(router, NAME).to_owned() + &it);
    let controller = m.routers.note(router, CONTROLLER).to_owned();
    let implied = written
        .trim_matches('/')
        .split('(')
        .next()
        .unwrap_or_default()
        .replace('-', "_");
    let target = match m.text(to) {
        Some(action) if !action.contains('#') => format!("{controller}#{action}"),
        Some(target) => target,
        None if to != Value::Nothing => {
            m.routers[entry].kind =
                EntryKind::Route(Handler::outside(m.written(to), call.file, call.line));
            return None;
        }
        None => match (m.option_text(call, "action"), implied.rsplit_once('/')) {
            (None, Some((controller, action))) if !controller.contains(':') => {
                format!("{controller}#{action}")
            }
            (action, _) => format!("{controller}#{}", action.unwrap_or(implied)),
        },
    };
    let (controller, action) = target.split_once('#')?;
    let module = if controller.starts_with('/') {
        ""
    } else {
        m.routers.note(router, MODULE)
    };
    rails_controllers::handle(m, entry, &RAILS.joining.join(module, controller), action);
    None
}
