//! Next.js, whose routes are its files: `app/**/route` and `page`, and those under `pages`.

use callweave_facts::{
    BindingId, DefinitionId, Family, FileFacts, FileId, FileRole, Term, file_name, folder_of,
};

use super::Framework;
use crate::guards::Guard;
use crate::machine::{Machine, Value};
use crate::paths::{ANYTHING, verb};
use crate::routers::{Reach, RouterId};

pub(super) static NEXT: Framework = Framework {
    name: "nextjs",
    family: Family::JavaScript,
    signs: "next",
    finish,
    ..Framework::PLAIN
};

fn finish(m: &mut Machine<'_>) {
    let graph = m.graph;
    for &manifest in graph.files().named("package.json") {
        let json = graph
            .text(manifest)
            .and_then(|it| serde_json::from_str::<serde_json::Value>(it.as_str()).ok());
        let lists = |json: serde_json::Value| {
            ["dependencies", "devDependencies"]
                .iter()
                .any(|it| json[it]["next"].is_string())
        };
        if !json.is_some_and(lists)
            || matches!(
                graph.files()[manifest].role,
                FileRole::Test | FileRole::Vendored
            )
        {
            continue;
        }
        let (app, folder) = (m.app(&NEXT, manifest), folder_of(m.path(manifest)));
        for &file in graph.files().below(folder) {
            let record = &graph.files()[file];
            if record
                .language
                .is_some_and(|it| it.family() == Family::JavaScript)
                && record.role != FileRole::Test
            {
                let path = record.path[folder.len()..].trim_start_matches('/');
                add(m, app, file, path.strip_prefix("src/").unwrap_or(path));
            }
        }
    }
}

fn add(m: &mut Machine<'_>, app: RouterId, file: FileId, path: &str) -> Option<()> {
    let (stem, _) = path.rsplit_once('.').filter(|it| !it.0.ends_with(".d"))?;
    let get = vec!["GET".to_owned()];
    let (path, methods) = match (stem.split_once('/'), file_name(stem)) {
        (None, "middleware" | "proxy") => return middleware(m, app, file),
        (Some(("app", rest)), "route") => (folder_of(rest), None),
        (Some(("app", rest)), "page") => (folder_of(rest), Some(get)),
        (Some(("pages", rest)), name) => {
            let methods = if rest.starts_with("api/") {
                Vec::new()
            } else {
                get
            };
            (
                if name == "index" {
                    folder_of(rest)
                } else {
                    rest
                },
                Some(methods),
            )
        }
        _ => return None,
    };
    let path = url_of(path)?;
    let exports: Vec<(&str, Vec<String>)> = match methods {
        Some(methods) => vec![("default", methods)],
        None => crate::paths::VERBS
            .iter()
            .map(|&it| (it, Vec::from_iter(verb(it))))
            .collect(),
    };
    let facts = m.graph.facts(file)?;
    for (name, methods) in exports {
        let Some(&binding) = facts.members_named(facts.exports, name).first() else {
            continue;
        };
        // A page is seldom wrapped, and parsing every one would cost more than all the rest.
        let handler = match name == "default" && !path.starts_with("/api") {
            true => defined(facts, binding)
                .and_then(|it| m.graph.symbol_in(file, it))
                .map(Value::Symbol),
            false => m.member_of_module(file, name),
        };
        let entry = m.route_at(app, (file, 1), &methods, &path);
        m.handle(entry, handler.unwrap_or_default());
    }
    Some(())
}

/// What an export defines, or names.
fn defined(facts: &FileFacts, export: BindingId) -> Option<DefinitionId> {
    facts[export]
        .definition
        .or_else(|| match facts[facts[export].value?] {
            Term::Bound { bindings, .. } => facts[*facts.bindings_in(bindings).first()?].definition,
            _ => None,
        })
}

/// `None` for a private folder, and for a route that intercepts another.
fn url_of(folder: &str) -> Option<String> {
    let mut url = String::new();
    for segment in folder.split('/').filter(|it| !it.starts_with('@')) {
        let name = segment.trim_matches(['[', ']']);
        match segment.as_bytes() {
            [b'_', ..] | [b'(', b'.', ..] => return None,
            [b'(', .., b')'] => {}
            [b'[', ..] => url += &format!("/{{{}}}", name.replace("...", "*")),
            _ => url += &format!("/{segment}"),
        }
    }
    Some(url)
}

fn middleware(m: &mut Machine<'_>, app: RouterId, file: FileId) -> Option<()> {
    let function = ["middleware", "proxy", "default"]
        .into_iter()
        .find_map(|it| m.member_of_module(file, it))?;
    let (function, config) = (
        m.unwrap(function),
        m.member_of_module(file, "config").unwrap_or_default(),
    );
    let mut guards: Vec<Guard> = m.guards_by(&function.wrappers);
    guards.push(m.guard(function.inner));
    let matcher = m.get(config, "matcher");
    let mut patterns = m.texts(matcher);
    if patterns.is_empty() || patterns.iter().any(|it| it.contains("(?!")) {
        patterns = vec![ANYTHING.to_owned()];
    }
    for pattern in patterns {
        m.protect_paths(app, Reach::All, &pattern, guards.clone());
    }
    Some(())
}
