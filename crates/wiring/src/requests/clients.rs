//! What makes a call a request. Clients differ in little but where they take the method and the address.

use callweave_facts::{Family, FileId, FileRole};
use callweave_resolve::Evidence;

use crate::frameworks::{Framework, Made};
use crate::machine::{Call, HOLE, Machine, Value};
use crate::paths::verb;
use crate::survey::{GLOBALS, has};

const SENDING: &str = "get post put patch delete head options request fetch open inject json call axios default \
    getJson postJson putJson patchJson deleteJson Get Post Head NewRequest NewRequestWithContext GetAsync PostAsync \
    PutAsync PatchAsync DeleteAsync GetStringAsync GetFromJsonAsync PostAsJsonAsync PutAsJsonAsync uri \
    reverse reverse_lazy url_for url_path_for route";
/// These build a URL from a route's name.
const REVERSING: &str = "reverse reverse_lazy url_for url_path_for route";
const PACKAGES: &str =
    "requests httpx aiohttp axios ky got node-fetch undici supertest reqwest net/http/httptest";
/// Parts of the names of frameworks' own clients.
const CLIENT_NAMES: [&str; 6] = [
    "Client",
    "test_client",
    ".client.",
    "MockMvc",
    "NewRequest",
    "inject",
];
/// Stands before a route's name, in a string.
const NAMED: char = '\u{2}';

const fn clients_of(family: Family) -> Framework {
    Framework {
        family,
        loose: SENDING,
        call,
        ..Framework::PLAIN
    }
}

pub(super) static CLIENTS: [Framework; 8] = [
    clients_of(Family::Python),
    clients_of(Family::JavaScript),
    clients_of(Family::Go),
    clients_of(Family::Rust),
    clients_of(Family::Jvm),
    clients_of(Family::CSharp),
    clients_of(Family::Php),
    clients_of(Family::Ruby),
];

pub(super) enum Address {
    Path(String),
    /// A path on another site.
    Foreign(String),
    /// Of a route.
    Name(String),
}

pub(crate) struct Sent {
    pub(super) file: FileId,
    pub(super) line: u32,
    /// `None` if it is not known.
    pub(super) method: Option<String>,
    pub(super) address: Address,
    /// Whether the client may have been given a base URL with a path.
    pub(super) may_have_base: bool,
    pub(super) evidence: Evidence,
}

pub(super) fn may_hold_address(line: &str) -> bool {
    [
        "\"/", "'/", "`/", "}/", "://", "reverse", "url_for(", "route(", "client.", "fetch(",
        "_path",
    ]
    .iter()
    .any(|it| line.contains(it))
}

fn call<'w>(m: &mut Machine<'w>, call: &Call<'w>) -> Made<'w> {
    if has(REVERSING, &call.name) {
        let name = m
            .text(call.get(0, "viewname endpoint"))
            .filter(|it| !it.contains('/'))?;
        return Some(m.new_text(&format!("{NAMED}{name}")));
    }
    let is_known = call.origin.as_ref().is_some_and(|it| {
        has(PACKAGES, &it.package)
            || CLIENT_NAMES.iter().any(|part| it.name.contains(part))
            || it.package == GLOBALS && call.name == "fetch"
            || it.package == "net/http" && has("Get Post Head", &it.name)
    });
    let is_in_test = m
        .graph
        .standing_at(call.file, call.line)
        .map_or(m.graph.files()[call.file].role, |it| it.role());
    let registers = call.from(1).iter().any(|&it| m.is_code(it)) || call.block().is_some();
    let is_own = call.target.is_some() && call.origin.is_none();
    let is_file = call.is_bare && call.name == "open";
    if !is_known
        && (is_in_test != FileRole::Test || registers || is_own || is_file || m.is_decorating(call))
    {
        return None;
    }
    let mut given: Vec<Value<'w>> = call.arguments.iter().take(3).copied().collect();
    given.extend(["url", "path"].map(|it| m.option(call, it)));
    let texts: Vec<Option<String>> = given.iter().map(|&it| m.text(it)).collect();
    let by_name = [
        "AsJsonAsync",
        "FromJsonAsync",
        "StringAsync",
        "Async",
        "Json",
        "",
    ]
    .iter();
    let by_name = by_name
        .filter_map(|it| verb(call.name.strip_suffix(it)?))
        .next();
    let by_place = texts
        .iter()
        .take(2)
        .flatten()
        .find_map(|it| verb(it))
        .or_else(|| {
            let constants = given
                .iter()
                .take(2)
                .filter(|&&it| m.origin_of(it).is_some())
                .copied()
                .collect::<Vec<_>>();
            constants.into_iter().find_map(|it| m.methods_in(it).pop())
        });
    // What follows the address is a body.
    let places = if by_name.is_none() && by_place.is_some() {
        &[1, 2][..]
    } else {
        &[0]
    };
    let places = places
        .iter()
        .copied()
        .filter(|&it| it < given.len() - 2)
        .chain(given.len() - 2..given.len());
    let address = places
        .filter_map(|it| address(texts[it].as_deref()?, is_known))
        .next();
    let address = address.or_else(|| helper_of_rails(m, call.at(0)))?;
    let method = match (by_name.or(by_place), m.option(call, "method")) {
        (Some(method), _) => Some(method),
        (_, Value::Nothing) if call.name != "uri" => Some("GET".to_owned()),
        (_, given) => m.methods_in(given).pop(),
    };
    let (file, line) = m.outermost_site(call);
    let evidence = if is_known {
        Evidence::Exact
    } else {
        Evidence::Inferred
    };
    let may_have_base = !call.is_bare || call.name != "fetch";
    m.requests.push((
        m.current_run(),
        Sent {
            file,
            line,
            method,
            address,
            may_have_base,
            evidence,
        },
    ));
    Some(Value::Unknown)
}

/// `None` for what is no URL.
fn address(text: &str, is_client: bool) -> Option<Address> {
    if let Some((_, named)) = text.split_once(NAMED) {
        return Some(Address::Name(named.split(['?', HOLE]).next()?.to_owned()));
    }
    let path = match text.split_once("://").filter(|it| !it.0.contains('/')) {
        Some((_, rest)) => {
            let (host, path) = rest.split_at(rest.find('/')?);
            let is_own = !host.contains('.')
                || ["127.0.0.1", "0.0.0.0"]
                    .iter()
                    .any(|it| host.starts_with(it));
            if !is_own {
                return Some(Address::Foreign(path.to_owned()));
            }
            path.to_owned()
        }
        None if text.starts_with('/') && !text.starts_with("//") => text.to_owned(),
        None if text.starts_with(HOLE) && text.contains('/') => text.to_owned(),
        None if is_client && text.starts_with(char::is_alphabetic) => format!("{HOLE}/{text}"),
        None => return None,
    };
    Some(Address::Path(path))
}

/// `users_path` and `user_url(user)`.
fn helper_of_rails<'w>(m: &Machine<'w>, value: Value<'w>) -> Option<Address> {
    let written = m.written(value);
    let name = written
        .strip_suffix("_path")
        .or(written.strip_suffix("_url"))?;
    m.path(m.call_here().file)
        .ends_with(".rb")
        .then(|| Address::Name(name.to_owned()))
}
