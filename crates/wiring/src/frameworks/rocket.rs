//! Rocket. A handler's request guards are the types of its parameters.

use callweave_facts::Family;

use super::{Framework, Made, actix};
use crate::machine::{Call, Machine, Value};
use crate::routers::{Reach, RouterId};

/// Of lists of routes within one another.
const MOST_LEVELS: usize = 8;

pub(super) static ROCKET: Framework = Framework {
    name: "rocket",
    family: Family::Rust,
    signs: "rocket",
    packages: &["rocket"],
    triggers: "build custom ignite mount attach",
    routers: "Rocket",
    is_fluent: true,
    call: |m, call| {
        let is_made = matches!(
            call.path(),
            "build" | "custom" | "ignite" | "Rocket.build" | "Rocket.custom"
        );
        is_made.then(|| Value::Router(m.new_router(&ROCKET, String::new(), true)))
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, router: RouterId, call: &Call<'w>) -> Made<'w> {
    match call.name.as_str() {
        "attach" => _ = m.protect(router, Reach::All, &call.arguments),
        "mount" => {
            let (prefix, mut functions) = (m.path_text(call.at(0)), vec![call.at(1)]);
            for _ in 0..MOST_LEVELS {
                functions = functions.into_iter().flat_map(|it| m.items(it)).collect();
            }
            functions
                .into_iter()
                .for_each(|it| actix::attributed(m, router, &prefix, it));
        }
        _ => {}
    }
    None
}
