//! Sinatra: at the top of a file that requires it, or in a class that derives from it.

use callweave_facts::Family;

use super::{Framework, Made, methods_named, paths_in};
use crate::machine::{Call, Machine, Value};
use crate::paths::ANYTHING;
use crate::routers::{Reach, RouterId};
use crate::survey::has;

pub(super) static SINATRA: Framework = Framework {
    name: "sinatra",
    family: Family::Ruby,
    signs: "sinatra",
    packages: &["", "ruby"],
    triggers: "get post put patch delete head options before namespace use",

    call,
    method,
    ..Framework::PLAIN
};

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    let is_classic =
        call.path().starts_with("Object.") && m.graph.symbol_at(call.file, call.line).is_none();
    if !call.is_bare
        || !has(SINATRA.triggers, &call.name)
        || !(is_classic || call.path().starts_with("Sinatra."))
    {
        return None;
    }
    let key = format!("sinatra {}", m.written(call.receiver));
    let app = m.recall(&key);
    let app = m
        .router(app)
        .unwrap_or_else(|| m.new_router(&SINATRA, String::new(), true));
    m.remember(&key, Value::Router(app));
    method(m, app, call)
}

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "use" => _ = m.protect(router, Reach::All, &[call.at(0)]),
        "before" => {
            let (pattern, mut guard) = (m.text(call.at(0)), m.guard(call.block()?));
            guard.name = "before".to_owned();
            m.protect_paths(
                router,
                Reach::All,
                pattern.as_deref().unwrap_or(ANYTHING),
                vec![guard],
            );
        }
        "namespace" => {
            let prefix = m.text(call.at(0)).filter(|it| it.starts_with('/'))?;
            let group = m.group(router, call, &prefix, &[]);
            m.call_back(call.block()?, Some(Value::Router(group)), &[]);
        }
        name => {
            let (methods, block) = (methods_named(name)?, call.block()?);
            for path in paths_in(m, call.at(0)) {
                m.chain(
                    router,
                    call,
                    &methods,
                    path.trim_end_matches("/?"),
                    &[block],
                );
            }
        }
    }
    Some(Value::Unknown)
}
