//! Who may ask.
//!
//! Without a token, whatever runs on this machine may, and the danger is a web page that the user has open. It can
//! point a name of its own at this machine, which the check of `Host` stops, or send a request from its own origin,
//! which the browser's `Origin` and `Sec-Fetch-Site` give away. With a token or accounts, any name may lead here.

use std::io;
use std::net::IpAddr;

use axum::extract::Request;
use axum::http::header::{
    AUTHORIZATION, CACHE_CONTROL, CONTENT_SECURITY_POLICY, COOKIE, HOST, ORIGIN, REFERRER_POLICY,
    SET_COOKIE, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{AppendHeaders, Html, IntoResponse, Redirect, Response};
use callweave_pages::{Query, Site, sign_in};
use ring::digest::{Digest, SHA256, digest};
use ring::rand::{SystemRandom, generate};
use subtle::ConstantTimeEq;

use super::refusal::{Refusal, is_for_a_person};
use super::{Admitted, Shared, limits};

pub(super) const VARIABLE: &str = "CALLWEAVE_TOKEN";
/// Fewer could be guessed at the usual rate.
const LEAST_TOKEN_BYTES: usize = 16;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// From the environment alone, where other users cannot read it as they can a command line.
pub(super) fn secret() -> io::Result<Option<String>> {
    let given = std::env::var_os(VARIABLE).unwrap_or_default();
    match given.to_string_lossy().trim() {
        "" => Ok(None),
        token
            if token.len() >= LEAST_TOKEN_BYTES
                && token.bytes().all(|it| it.is_ascii_graphic()) =>
        {
            Ok(Some(token.to_owned()))
        }
        _ => Err(io::Error::other(format!(
            "{VARIABLE} must have at least {LEAST_TOKEN_BYTES} ASCII characters, and no spaces"
        ))),
    }
}

pub(super) struct Token {
    digest: Digest,
    /// Cookies know no ports, so its name has the port.
    cookie: String,
    /// The cookie's value. It is random, so it gives nothing away and ends with the server.
    session: String,
}

impl Token {
    pub fn new(secret: &str, port: u16) -> io::Result<Self> {
        let random = generate::<[u8; 16]>(&SystemRandom::new())
            .map_err(|_| io::Error::other("the system gives no random numbers"))?;
        Ok(Self {
            digest: digest(&SHA256, secret.as_bytes()),
            cookie: format!("callweave-{port}"),
            session: format!("{:032x}", u128::from_le_bytes(random.expose())),
        })
    }

    fn is(&self, given: &str) -> bool {
        digest(&SHA256, given.trim().as_bytes())
            .as_ref()
            .ct_eq(self.digest.as_ref())
            .into()
    }

    pub fn is_in(&self, headers: &HeaderMap) -> bool {
        let is_own = |it: &str| bool::from(it.as_bytes().ct_eq(self.session.as_bytes()));
        bearer(headers).is_some_and(|it| self.is(it))
            || cookie(headers, &self.cookie).is_some_and(is_own)
    }
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, given) = text(headers, AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| given.trim())
}

pub(super) fn cookie<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    let mut all = headers
        .get_all(COOKIE)
        .iter()
        .flat_map(|it| it.as_bytes().split(|&it| it == b';'));
    all.find_map(|it| {
        str::from_utf8(it)
            .ok()?
            .trim()
            .strip_prefix(name)?
            .strip_prefix('=')
    })
}

/// Sends a browser on with a cookie. It is kept to HTTPS if the request came so.
pub(super) fn with_cookie(
    headers: &HeaderMap,
    cookie: &str,
    response: impl IntoResponse,
) -> Response {
    let is_https = |it: &str| it.starts_with("https");
    let is_secure = text(headers, ORIGIN)
        .or(text(headers, "x-forwarded-proto"))
        .is_some_and(is_https);
    let cookie = format!(
        "{cookie}; Path=/; HttpOnly; SameSite=Lax{}",
        if is_secure { "; Secure" } else { "" }
    );
    (AppendHeaders([(SET_COOKIE, cookie)]), response).into_response()
}

/// The page that a form to sign in stood in for. It is never another site's.
pub(super) fn back_to(uri: &Uri) -> Redirect {
    let own = uri.path_and_query().map(|it| it.as_str());
    Redirect::to(
        own.filter(|it| it.starts_with("/r/") || it.starts_with("/team/"))
            .unwrap_or("/"),
    )
}

pub(super) fn text(
    headers: &HeaderMap,
    name: impl axum::http::header::AsHeaderName,
) -> Option<&str> {
    headers.get(name).map(|it| it.to_str().unwrap_or_default())
}

/// With any port, as a tunnel may change that.
fn is_this_machine(host: &str) -> bool {
    let Some(authority) = host
        .parse::<Authority>()
        .ok()
        .filter(|_| !host.contains('@'))
    else {
        return false;
    };
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost")
        || name
            .parse::<IpAddr>()
            .is_ok_and(|it| it.to_canonical().is_loopback())
}

/// Another site may link to a page, and do nothing else.
fn is_from_elsewhere(request: &Request) -> bool {
    let headers = request.headers();
    let is_link = request.method() == Method::GET
        && text(headers, "sec-fetch-dest") == Some("document")
        && is_for_a_person(request.uri().path(), headers);
    match text(headers, "sec-fetch-site") {
        // It holds behind a proxy that rewrites `Host`, too.
        Some("same-origin") => false,
        Some("none") | None => text(headers, ORIGIN).is_some_and(|origin| {
            let own = origin
                .strip_prefix("http://")
                .or(origin.strip_prefix("https://"));
            own.zip(text(headers, HOST))
                .is_none_or(|(own, host)| !own.eq_ignore_ascii_case(host))
        }),
        Some(_) => !is_link,
    }
}

pub(super) async fn check_provenance(
    app: Shared,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let problem = if !app.is_guarded()
        && !text(request.headers(), HOST).is_some_and(is_this_machine)
    {
        format!(
            "this server answers only as localhost; to reach it by another name, start it with {VARIABLE}"
        )
    } else if is_from_elsewhere(&request) {
        "this server takes no request from a page of another origin".to_owned()
    } else {
        return Ok(next.run(request).await);
    };
    Err(Refusal::new(StatusCode::FORBIDDEN, problem))
}

/// A browser is shown a form in place of the page, and comes back to that page with a cookie.
pub(super) async fn require_token(
    app: Shared,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    request.extensions_mut().insert(Admitted {
        site: Site {
            host: app.folders.clone(),
        },
        visitor: None,
    });
    let Some(token) = app.token.as_ref().filter(|it| !it.is_in(request.headers())) else {
        return Ok(next.run(request).await);
    };
    let (parts, body) = request.into_parts();
    if !is_for_a_person(parts.uri.path(), &parts.headers) {
        let message = "this server needs its token, as `Authorization: Bearer TOKEN`";
        return Err(
            Refusal::new(StatusCode::UNAUTHORIZED, message).with(WWW_AUTHENTICATE, "Bearer")
        );
    }
    let form = Query::parse(&limits::read(body).await?);
    if form.get("token").is_some_and(|it| token.is(it)) {
        return Ok(with_cookie(
            &parts.headers,
            &format!("{}={}", token.cookie, token.session),
            back_to(&parts.uri),
        ));
    }
    let problem = match (form.get("token"), form.pairs().next()) {
        (Some(_), _) => Some("That is not this server's token."),
        (None, Some(_)) => Some(
            "Nothing was stored, as the server has been started again. Sign in, and go back to send it once more.",
        ),
        _ => None,
    };
    Ok((
        StatusCode::UNAUTHORIZED,
        [(WWW_AUTHENTICATE, "Bearer")],
        Html(sign_in(problem)),
    )
        .into_response())
}

pub(super) async fn add_policy(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // With `no-referrer`, a browser would give a form's origin as `null`.
        (REFERRER_POLICY, "same-origin"),
        (
            HeaderName::from_static("cross-origin-resource-policy"),
            "same-origin",
        ),
        (CACHE_CONTROL, "private, no-cache"),
    ] {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_loopback_names_are_this_machine() {
        for host in [
            "localhost",
            "LocalHost:80",
            "127.0.0.1:7313",
            "127.8.0.1",
            "[::1]:1",
            "[::ffff:127.0.0.1]",
        ] {
            assert!(super::is_this_machine(host), "{host}");
        }
        for host in [
            "",
            "example.com",
            "localhost.example.com",
            "127.0.0.1.example.com",
            "0.0.0.0:1",
            "a@localhost",
            "[::]",
        ] {
            assert!(!super::is_this_machine(host), "{host}");
        }
    }
}
