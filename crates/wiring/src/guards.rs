//! Telling the guards that check who is calling from those that log, parse or compress.

use callweave_index::words::{fold, identifiers, parts};
use callweave_index::{Graph, Link, Text};
use callweave_resolve::EdgeKind;
use serde::Serialize;

use crate::machine::handler_at;
use crate::route::Handler;
use crate::survey::has;

/// Parts of a name that say that it checks access, and parts that take that back.
const CHECKING: &str = "auth authn authz authenticate authenticated authenticator authentication authorize \
    authorized authorise authorization authorizer login logged signin permission permissions perm perms jwt oauth \
    bearer guard guards protect protected secured admin staff superuser role roles acl policy can granted \
    sanctum apikey";
const NOT_CHECKING: &str = "optional maybe limiter limit throttle throttler csrf xsrf cors initialize session \
    verifier exempt guest";
const OPENING: [&str; 7] = [
    "allowanonymous",
    "allowany",
    "permitall",
    "loginnotrequired",
    "public",
    "skipauth",
    "returntrue",
];
/// What code that turns a caller away says.
const REFUSALS: &str = "401 403 unauthorized unauthorised forbidden unauthenticated permissiondenied \
    currentusercan";

#[derive(Clone, Debug, PartialEq)]
pub struct Guard {
    pub name: String,
    pub access: Access,
    /// `None` if it is not the project's own.
    pub code: Option<Handler>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    /// It seems to check who is calling.
    Checks,
    /// It lifts the checks around it.
    Opens,
    Other,
}

impl Guard {
    pub(crate) fn named(name: &str) -> Self {
        Self::with(name, access_by_name(name).unwrap_or(Access::Other))
    }

    pub(crate) fn by_body(self, graph: &Graph) -> Self {
        Self {
            access: access_by_body(graph, self.code.as_ref()),
            ..self
        }
    }

    pub(crate) fn with(name: &str, access: Access) -> Self {
        Self {
            name: name.to_owned(),
            access,
            code: None,
        }
    }
}

fn lower_parts(text: &str) -> impl Iterator<Item = String> {
    identifiers(text)
        .flat_map(|it| parts(it.1))
        .map(str::to_lowercase)
}

fn access_by_name(name: &str) -> Option<Access> {
    let words: Vec<String> = lower_parts(name).collect();
    let pairs = || words.windows(2).map(|it| it.concat());
    if OPENING.contains(&words.concat().as_str()) {
        Some(Access::Opens)
    } else if words.iter().any(|it| has(NOT_CHECKING, it)) {
        Some(Access::Other)
    } else if words.iter().any(|it| has(CHECKING, it))
        || pairs().any(|it| {
            has(
                "apikey currentuser requireuser userpasses verifytoken checktoken",
                &it,
            )
        })
    {
        Some(Access::Checks)
    } else {
        None
    }
}

pub(crate) fn access_of(graph: &Graph, name: &str, code: Option<&Handler>) -> Access {
    access_by_name(name).unwrap_or_else(|| access_by_body(graph, code))
}

/// The macros that it uses are part of its body.
fn access_by_body(graph: &Graph, code: Option<&Handler>) -> Access {
    let refuses = |code: &Handler| {
        let is_refusal = |name: &str| {
            has(REFUSALS, &fold(name)) || lower_parts(name).any(|it| has(REFUSALS, &it))
        };
        let says_so = |text: &Text| {
            code.lines()
                .flat_map(|it| identifiers(text.line(it)))
                .any(|it| is_refusal(it.1))
        };
        code.last_line.is_some() && graph.text(code.file).is_some_and(says_so)
    };
    let by_macro = |code: &Handler| {
        let applied = graph
            .links(code.file)
            .filter(|it| it.edge.kind == EdgeKind::Apply && code.lines().contains(&it.line()));
        applied
            .filter_map(Link::target)
            .any(|it| refuses(&handler_at(it)))
    };
    match code.is_some_and(|it| refuses(it) || by_macro(it)) {
        true => Access::Checks,
        false => Access::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_by_whole_words() {
        for name in [
            "login_required",
            "IsAuthenticated",
            "auth:sanctum",
            "get_current_user",
            "JwtAuthGuard",
        ] {
            assert_eq!(Guard::named(name).access, Access::Checks, "{name}");
        }
        for name in [
            "authLimiter",
            "csrf_protect",
            "load_author",
            "passport.initialize",
            "scan",
        ] {
            assert_eq!(Guard::named(name).access, Access::Other, "{name}");
        }
        assert_eq!(Guard::named("__return_true").access, Access::Opens);
    }
}
