//! How large, how slow and how frequent requests may be.

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::middleware::Next;
use axum::response::Response;
use governor::{DefaultKeyedRateLimiter, Quota};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::time::timeout;

use super::Shared;
use super::listener::Peer;
use super::refusal::Refusal;

/// The diff of a very large change.
const MOST_BODY_BYTES: usize = 4 << 20;
const BODY_TIME: Duration = Duration::from_secs(30);
/// Many times what a person or an agent sends.
const USUAL_RATE: NonZeroU32 = NonZeroU32::new(100).unwrap();
/// Past this many, the addresses that have been quiet are forgotten.
const MOST_REMEMBERED: usize = 10_000;

pub(super) struct Limits {
    rate: NonZeroU32,
    limiter: DefaultKeyedRateLimiter<IpAddr>,
    spares_loopback: bool,
    time: Duration,
}

impl Limits {
    pub fn new(given: Option<NonZeroU32>, time: Duration) -> Self {
        let rate = given.unwrap_or(USUAL_RATE);
        Self {
            rate,
            limiter: DefaultKeyedRateLimiter::keyed(Quota::per_second(rate)),
            spares_loopback: given.is_none(),
            time,
        }
    }

    fn admits(&self, address: IpAddr) -> bool {
        if self.limiter.len() > MOST_REMEMBERED {
            self.limiter.retain_recent();
        }
        let address = address.to_canonical();
        let client = match address {
            // One machine commonly has a whole /64.
            IpAddr::V6(it) => Ipv6Addr::from_bits(it.to_bits() >> 64 << 64).into(),
            other => other,
        };
        self.spares_loopback && address.is_loopback() || self.limiter.check_key(&client).is_ok()
    }
}

fn too_large() -> Refusal {
    Refusal::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        format!("the body is over the limit of {} MB", MOST_BODY_BYTES >> 20),
    )
}

pub(super) async fn read(body: Body) -> Result<Bytes, Refusal> {
    let late = |_| {
        Refusal::new(
            StatusCode::REQUEST_TIMEOUT,
            format!("the body did not arrive within {} s", BODY_TIME.as_secs()),
        )
    };
    match timeout(BODY_TIME, Limited::new(body, MOST_BODY_BYTES).collect())
        .await
        .map_err(late)?
    {
        Ok(all) => Ok(all.to_bytes()),
        Err(cause) if cause.is::<LengthLimitError>() => Err(too_large()),
        Err(cause) => Err(Refusal::new(
            StatusCode::BAD_REQUEST,
            format!("the body cannot be read: {cause}"),
        )),
    }
}

pub(super) async fn enforce(
    app: Shared,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let limits = &app.limits;
    if request
        .extensions()
        .get()
        .is_some_and(|Peer(it)| !limits.admits(it.ip()))
    {
        let message = format!(
            "the limit is {} requests a second; try again shortly",
            limits.rate
        );
        return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, message).with(RETRY_AFTER, "1"));
    } else if request.body().size_hint().lower() > MOST_BODY_BYTES as u64 {
        return Err(too_large());
    }
    timeout(limits.time, next.run(request)).await.map_err(|_| {
        let message = format!(
            "there was no answer within {} s; work that has begun goes on, and may still be stored",
            limits.time.as_secs()
        );
        Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message).with(RETRY_AFTER, "5")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_client_has_its_own_allowance() {
        let limits = Limits::new(NonZeroU32::new(1), Duration::ZERO);
        let admits = |address: &str| limits.admits(address.parse().unwrap());
        let clients = [
            "192.0.2.1",
            "192.0.2.2",
            "::ffff:192.0.2.1",
            "2001:db8::1",
            "2001:db8::2",
            "2001:db8:1::1",
        ];
        assert_eq!(clients.map(admits), [true, true, false, true, false, true]);
    }

    #[test]
    fn this_machine_is_limited_only_on_request() {
        let limits = Limits::new(None, Duration::ZERO);
        assert!((0..10_000).all(|_| limits.admits([127, 0, 0, 1].into())));
        assert!(!(0..10_000).all(|_| limits.admits([192, 0, 2, 1].into())));
    }
}
