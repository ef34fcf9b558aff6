//! The rules of Spring Security's filter chain. The first that matches a route decides.

use callweave_facts::Family;

use super::spring::SPRING;
use super::{Framework, Made};
use crate::guards::{Access, Guard};
use crate::machine::{Call, Machine, Value};
use crate::paths::ANYTHING;
use crate::routers::{Reach, RouterId};
use crate::survey::has;

/// Of the rule that is being written, with a line to each.
const PATTERNS: &str = "patterns";
const METHOD: &str = "method";

pub(super) static SPRING_SECURITY: Framework = Framework {
    name: "spring-security",
    family: Family::Jvm,
    signs: "HttpSecurity",
    packages: &["org.springframework.security", ""],
    triggers: "authorizeRequests authorizeHttpRequests authorizeExchange",
    is_fluent: true,
    call: |m, call| {
        let rules = has(SPRING_SECURITY.triggers, &call.name)
            .then(|| Value::Router(m.routers.add(&SPRING_SECURITY)))?;
        m.call_back(call.block().unwrap_or(call.at(0)), Some(rules), &[rules]);
        Some(rules)
    },
    method,
    ..Framework::PLAIN
};

fn method<'w>(m: &mut Machine<'w>, rules: RouterId, call: &Call<'w>) -> Made<'w> {
    let access = match call.name.as_str() {
        "anyRequest" | "anyExchange" | "requestMatchers" | "antMatchers" | "mvcMatchers"
        | "pathMatchers" => {
            let given = m.flat(&call.arguments).into_iter();
            let given = given.map(|it| {
                m.call_behind(it)
                    .map_or(it, |it| it.arguments.last().copied().unwrap_or_default())
            });
            let mut patterns: Vec<String> = given
                .collect::<Vec<_>>()
                .into_iter()
                .filter_map(|it| m.text(it))
                .collect();
            let method = m.methods_in(call.at(0)).concat();
            if call.arguments.len() == usize::from(!method.is_empty()) {
                patterns.push(ANYTHING.to_owned());
            }
            m.routers[rules]
                .notes
                .extend([(PATTERNS, patterns.join("\n")), (METHOD, method)]);
            return None;
        }
        "permitAll" | "anonymous" => Access::Opens,
        name if name.starts_with("has")
            || has("authenticated fullyAuthenticated denyAll access", name) =>
        {
            Access::Checks
        }
        _ => return None,
    };
    let (app, patterns) = (
        m.app(&SPRING, call.file),
        m.routers[rules].notes.remove(PATTERNS)?,
    );
    let role = m
        .text(call.at(0))
        .map_or(String::new(), |it| format!("({it})"));
    for pattern in patterns.lines() {
        // One star is one segment, and two are the rest.
        let segments = pattern
            .split('/')
            .map(|it| if it == "*" { "{one}" } else { it });
        let guards = vec![Guard::with(&format!("{}{role}", call.name), access)];
        let rule = m.protect_paths(
            app,
            Reach::Unclaimed,
            &segments.collect::<Vec<_>>().join("/"),
            guards,
        );
        m.routers[rule].methods = Vec::from_iter(crate::paths::verb(m.routers.note(rules, METHOD)));
    }
    None
}
