//! A browser's way in: by password, or through an identity provider.

use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::firm::{Firm, rows};
use crate::scratch::assert_has;
use crate::served::{Reply, Served, encoded};
use crate::web;

const PASSWORD: &str = "correct horse é battery";

fn submit(served: &Served, path: &str, headers: &[&str], fields: &[(&str, &str)]) -> Reply {
    served.send(
        &format!("POST {path}"),
        &[&["Accept: text/html"], headers].concat(),
        &encoded(fields),
    )
}

#[track_caller]
fn cookie(reply: &Reply) -> String {
    format!(
        "Cookie: {}",
        reply
            .header("set-cookie")
            .unwrap_or_else(|| panic!("{reply:#?}"))
            .split(';')
            .next()
            .unwrap()
    )
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_password_opens_a_session_that_can_be_ended() {
    let firm = Firm::new();
    firm.try_admin("user add ada --password-file -", "short")
        .assert_fails(2, "from 12 to 200");
    firm.admin_given(
        "user add Ada --role admin --password-file -",
        &format!("\u{feff}{PASSWORD}\r\n"),
    );
    let served = firm.start(&[]);
    let sign_in = |user, password| {
        submit(
            &served,
            "/team/people",
            &[],
            &[("org", " Acme"), ("user", user), ("password", password)],
        )
    };
    let [wrong, unknown] = [sign_in("ada", "not the password"), sign_in("eve", PASSWORD)];
    assert_eq!(
        (wrong.status, wrong.body.replace("ada", "eve")),
        (401, unknown.body)
    );
    let [first, second] = [(); 2].map(|()| sign_in("ADA", PASSWORD));
    assert_eq!(
        (first.status, first.header("location")),
        (303, Some("/team/people"))
    );
    let [first, second] = [&first, &second].map(cookie);
    let status = |cookie: &str| served.send("GET /api/v1/repos", &[cookie], "").status;

    let added = submit(
        &served,
        "/team/people",
        &[&first],
        &[
            ("command", "user add"),
            ("name", "bo"),
            ("role", "viewer"),
            ("password", ""),
        ],
    );
    assert_has(&added.body, "Added bo, with the role viewer");
    let refused = submit(
        &served,
        "/team/people",
        &[&first],
        &[
            ("command", "user add"),
            ("name", "<b>"),
            ("password", PASSWORD),
        ],
    );
    assert!(
        refused.status == 400
            && refused.body.contains("value=\"&lt;b&gt;\"")
            && !refused.body.contains("horse"),
        "{refused:#?}"
    );
    assert_eq!(
        submit(
            &served,
            "/team/people",
            &[&first, "Origin: http://other.test"],
            &[("command", "user remove"), ("name", "bo")]
        )
        .status,
        403
    );
    submit(
        &served,
        "/team/account",
        &[&first],
        &[
            ("command", "user password"),
            ("current", PASSWORD),
            ("password", "another long password"),
        ],
    );
    assert_eq!([&first, &second].map(|it| status(it)), [200, 401]);
    submit(&served, "/sign-out", &[&first], &[]);
    assert_eq!(status(&first), 401);

    (0..10).for_each(|_| drop(sign_in("ada", PASSWORD)));
    assert_eq!(sign_in("ada", "another long password").status, 401);
    firm.postgres
        .sql("UPDATE accounts SET failed = now() - interval '6 minutes'");
    assert_eq!(sign_in("ada", "another long password").status, 303);
    assert_eq!(
        rows(&firm.admin("log audit --user ada"), &["action", "outcome"])[..2],
        ["sign in done", "sign in refused"]
    );
    assert!(
        !["horse", "long password"]
            .iter()
            .any(|it| firm.postgres.dump().contains(it))
    );
}

fn id_token(claims: &Value, secret: &str) -> String {
    let signed = [json!({ "alg": "HS256" }), claims.clone()]
        .map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.to_string()))
        .join(".");
    let tag = ring::hmac::sign(
        &ring::hmac::Key::new(ring::hmac::HMAC_SHA256, secret.as_bytes()),
        signed.as_bytes(),
    );
    format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(tag))
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_provider_signs_in_only_whom_it_has_verified() {
    let (mut firm, token) = (Firm::new(), Arc::new(Mutex::new(String::new())));
    let given = token.clone();
    let provider = web::Server::with_headers(
        "content-type: application/json\r\n",
        move |request| {
            let own = request.origin();
            let answer = match request.head.split(' ').nth(1).unwrap() {
                "/keys" => json!({ "keys": [] }),
                "/token" => {
                    json!({ "access_token": "a", "token_type": "bearer", "id_token": *given.lock().unwrap() })
                }
                _ => json!({
                    "issuer": own, "authorization_endpoint": format!("{own}/ask"), "token_endpoint": format!("{own}/token"), "jwks_uri": format!("{own}/keys"),
                    "response_types_supported": ["code"], "subject_types_supported": ["public"], "id_token_signing_alg_values_supported": ["HS256"],
                }),
            };
            (200, answer.to_string())
        },
    );
    [
        ("ISSUER", &*provider.url),
        ("CLIENT_ID", "callweave"),
        ("CLIENT_SECRET", "shared"),
    ]
    .iter()
    .for_each(|it| firm.set(&format!("CALLWEAVE_OIDC_{}", it.0), it.1));
    firm.set("CALLWEAVE_URL", "http://127.0.0.1:1/");
    firm.admin("user add ada@example.invalid");
    let served = firm.start(&[]);
    let attempt = |changes: Value, secret: &str, state: Option<&str>| {
        let started = submit(&served, "/oidc/start", &[], &[("org", "acme")]);
        let address = started
            .body
            .split_once("/ask?")
            .unwrap()
            .1
            .split('"')
            .next()
            .unwrap()
            .replace("&amp;", "&");
        let part = |name: &str| {
            form_urlencoded::parse(address.as_bytes())
                .find(|it| it.0 == name)
                .unwrap()
                .1
                .into_owned()
        };
        assert_eq!(
            [part("redirect_uri"), part("code_challenge_method")],
            ["http://127.0.0.1:1/oidc/callback", "S256"]
        );
        let mut claims = json!({ "iss": provider.url, "aud": "callweave", "sub": "1", "iat": 1, "exp": 9_000_000_000_u64, "nonce": part("nonce"), "email": "Ada@example.invalid", "email_verified": true });
        claims
            .as_object_mut()
            .unwrap()
            .extend(changes.as_object().unwrap().clone());
        *token.lock().unwrap() = id_token(&claims, secret);
        served.send(
            &format!(
                "GET /oidc/callback?code=c&state={}",
                state.map_or(part("state"), str::to_owned)
            ),
            &["Accept: text/html", &cookie(&started)],
            "",
        )
    };
    let signed_in = attempt(json!({}), "shared", None);
    served
        .send("GET /api/v1/repos", &[&cookie(&signed_in)], "")
        .json(200);
    assert!(
        provider
            .take_requests()
            .last()
            .unwrap()
            .body
            .contains("code_verifier=")
    );
    let wrong = [
        json!({ "email_verified": false }),
        json!({ "email": "eve@example.invalid" }),
        json!({ "sub": "2" }),
        json!({ "aud": "another" }),
        json!({ "nonce": "old" }),
        json!({ "exp": 2 }),
        json!({ "iss": "http://other.test" }),
    ];
    let attempts = wrong
        .into_iter()
        .map(|it| attempt(it, "shared", None))
        .chain([
            attempt(json!({}), "forged", None),
            attempt(json!({}), "shared", Some("other")),
        ]);
    for reply in attempts {
        assert!(
            reply.status == 401 && !reply.head.contains("callweave-session"),
            "{reply:#?}"
        );
    }
    firm.admin("user set ada@example.invalid --untie");
    assert_has(
        &cookie(&attempt(json!({ "sub": "2" }), "shared", None)),
        "callweave-session",
    );
}
