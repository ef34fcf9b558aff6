//! Fastify, with the plugins that `@fastify/autoload` finds in a folder.

use std::collections::BTreeMap;

use callweave_facts::{Family, FileId, FileRole, file_name, folder_of};

use super::{Framework, Made, methods_named};
use crate::machine::{Call, Machine, Value};
use crate::routers::{Reach, RouterId};
use crate::survey::{DEFAULT, has};

const HOOKS: [&str; 4] = ["onRequest", "preParsing", "preValidation", "preHandler"];

pub(super) static FASTIFY: Framework = Framework {
    name: "fastify",
    family: Family::JavaScript,
    signs: "fastify",
    packages: &["fastify", "@fastify/autoload", "fastify-autoload"],
    triggers: "default fastify Fastify register route addHook get post put patch delete head options all",
    routers: "default fastify Fastify FastifyInstance",
    views: "withTypeProvider",
    call: |m, call| {
        let is_made = call.name == DEFAULT || call.name.eq_ignore_ascii_case("fastify");
        is_made.then(|| Value::Router(m.new_router(&FASTIFY, String::new(), true)))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "addHook"
            if m.text(call.at(0))
                .is_some_and(|it| HOOKS.contains(&it.as_str())) =>
        {
            m.protect(router, Reach::All, call.from(1));
        }
        "register"
            if m.origin_of(call.at(0))
                .is_some_and(|it| it.package.ends_with("autoload")) =>
        {
            autoload(m, router, call)?;
        }
        "register" => {
            let prefix = m.option_text(call, "prefix").unwrap_or_default();
            register(m, router, call, call.at(0), &prefix);
        }
        "route" => {
            let options = call.at(0);
            let [method, url, path] = ["method", "url", "path"].map(|it| m.get(options, it));
            let methods = m.methods_in(method);
            add(
                m,
                router,
                call,
                &methods,
                if url == Value::Nothing { path } else { url },
                options,
            );
        }
        name => add(
            m,
            router,
            call,
            &methods_named(name)?,
            call.at(0),
            call.at(1),
        ),
    }
    Some(Value::Router(router))
}

fn add<'w>(
    m: &mut Machine<'w>,
    router: RouterId,
    call: &Call<'w>,
    methods: &[String],
    path: Value<'w>,
    options: Value<'w>,
) {
    let has_options = call.arguments.len() > 2 || m.is_record(options) || call.name == "route";
    let mut chain = Vec::new();
    if has_options {
        chain.extend(HOOKS.map(|it| m.get(options, it)));
        chain.push(m.get(options, "handler"));
    }
    chain.extend(call.from(1 + usize::from(has_options)));
    let path = m.path_text(path);
    m.chain(router, call, methods, &path, &chain);
}

/// A plugin has a router of its own, unless `fastify-plugin` wraps it.
fn register<'w>(
    m: &mut Machine<'w>,
    router: RouterId,
    call: &Call<'w>,
    plugin: Value<'w>,
    prefix: &str,
) {
    let plugin = m.unwrap(plugin);
    let is_shared = plugin.wrappers.iter().any(|it| {
        it.origin
            .as_ref()
            .is_some_and(|it| it.package == "fastify-plugin")
    });
    let own = if is_shared {
        router
    } else {
        m.group(router, call, prefix, &[])
    };
    m.call_back(plugin.inner, None, &[Value::Router(own), call.at(1)]);
}

fn autoload<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Option<()> {
    let [folder, options] = ["dir", "options"].map(|it| m.option(call, it));
    let (folder, prefix) = (m.text(folder)?, m.get(options, "prefix"));
    let folder = folder.trim_matches('/');
    let has_prefixes = m.option(call, "dirNameRoutePrefix") != Value::Flag(false);
    let mut folders: BTreeMap<&str, Vec<FileId>> = BTreeMap::new();
    for &file in m.graph.files().below(folder) {
        let (record, path) = (&m.graph.files()[file], m.path(file));
        if record.language.is_some() && record.role != FileRole::Test && !path.ends_with(".d.ts") {
            folders.entry(folder_of(path)).or_default().push(file);
        }
    }
    let prefix = m.path_text(prefix);
    let top = if prefix.is_empty() {
        router
    } else {
        m.group(router, call, &prefix, &[])
    };
    // Parents come first, and their hooks reach the folders below.
    let mut around = vec![(folder, top)];
    for (own, mut files) in folders {
        around.retain(|it| it.0 == folder || own.starts_with(&format!("{}/", it.0)));
        let (outer, parent) = *around.last()?;
        let below = if has_prefixes {
            own[outer.len()..].replace("/_", "/:")
        } else {
            String::new()
        };
        let group = if own == folder {
            parent
        } else {
            m.group(parent, call, &below, &[])
        };
        around.push((own, group));
        let stem = |m: &Machine<'w>, file| {
            file_name(m.path(file))
                .trim_start_matches(['_', '.'])
                .split('.')
                .next()
                .unwrap_or_default()
        };
        let is_hooks = |m: &Machine<'w>, file| has("autohooks autoHooks auto_hooks", stem(m, file));
        if files.iter().any(|&it| stem(m, it) == "index") {
            files.retain(|&it| stem(m, it) == "index" || is_hooks(m, it));
        }
        for file in files {
            match (is_hooks(m, file), m.member_of_module(file, "autoPrefix")) {
                (true, _) => _ = m.call_back(Value::Module(file), None, &[Value::Router(group)]),
                (_, Some(prefix)) => {
                    let prefix = m.path_text(prefix);
                    register(m, group, call, Value::Module(file), &prefix);
                }
                _ => register(m, group, call, Value::Module(file), ""),
            }
        }
    }
    Some(())
}
