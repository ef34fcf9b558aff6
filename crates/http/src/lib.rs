//! The HTTP client, and patience with a service that is busy.
//!
//! Internal to Callweave, with no stable interface. Only a crate that depends on this one can reach a host.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::http::{HeaderMap, Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Error};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// With the pauses doubling, a service that is down is given up in under two seconds.
const MOST_RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Quotas are counted by the minute. A longer wait would look like a hang.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const MOST_COMPLAINT_CHARACTERS: usize = 200;

/// A client that trusts what the system trusts, and leaves statuses to the caller.
#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but is far quicker to build"
)]
pub fn agent(timeout: Duration) -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(timeout))
        .build()
        .into()
}

/// Sends a request that is safe to repeat, and again after a rate limit, a passing fault of the server or a broken
/// connection. The last response is given whatever its status.
pub fn retried(send: impl Fn() -> Result<Response<Body>, Error>) -> Result<Response<Body>, Error> {
    let mut retries = 0;
    loop {
        let outcome = send();
        let refusal = match &outcome {
            Ok(it) => Some((it.status(), it.headers())),
            Err(Error::Io(_) | Error::ConnectionFailed) => None,
            Err(_) => return outcome,
        };
        match pause_before_retry(retries, refusal) {
            Some(pause) => thread::sleep(pause),
            None => return outcome,
        }
        retries += 1;
    }
}

/// How long to wait after a response, or after a broken connection, which has none. `None` is to stop.
pub fn pause_before_retry(
    retries: u32,
    response: Option<(StatusCode, &HeaderMap)>,
) -> Option<Duration> {
    // 529 is how Anthropic says that it is overloaded.
    let may_pass =
        response.is_none_or(|it| matches!(it.0.as_u16(), 408 | 429 | 500 | 502..=504 | 529));
    let asked = response.and_then(|it| retry_after(it.1));
    (may_pass && retries < MOST_RETRIES)
        .then(|| asked.unwrap_or(FIRST_PAUSE * (1 << retries)))
        .filter(|&it| it <= LONGEST_PAUSE)
}

/// The header holds seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get("retry-after")?.to_str().ok()?.trim();
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = DateTimeParser::new().parse_timestamp(value).ok()?;
    let wait = date.duration_since(Timestamp::now());
    Some(wait.try_into().unwrap_or_default())
}

/// The status of a response that is no success, with the start of what the server said.
pub fn complaint(mut response: Response<Body>) -> String {
    let words = response.body_mut().read_to_string().unwrap_or_default();
    refusal(response.status(), response.headers(), &words)
}

/// The same, from a response's parts.
pub fn refusal(status: StatusCode, headers: &HeaderMap, words: &str) -> String {
    let words = Vec::from_iter(words.split_whitespace()).join(" ");
    let words = words.chars().filter(|it| !it.is_control());
    let words: String = words.take(MOST_COMPLAINT_CHARACTERS).collect();
    let mut text = format!("{status} {words}").trim_end().to_owned();
    if let Some(wait) = retry_after(headers).filter(|it| !it.is_zero()) {
        text += &format!("; try again in {} s", wait.as_secs());
    }
    text
}
