//! `deps --online` against a stand-in for OSV's API.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::advisories::{found, go_project, markup, with};
use crate::scratch::{Outcome, Scratch, assert_has};
use crate::web::{Request, Server};

fn ask(project: &Scratch, url: &str, arguments: &[&str]) -> Outcome {
    Outcome::of(project.command(arguments).env("CALLWEAVE_OSV_URL", url))
}

fn queries(request: &Request) -> Vec<Value> {
    let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
    body["queries"].as_array().cloned().unwrap_or_default()
}

fn batch(request: &Request, page: impl Fn(&Value) -> Value) -> (u16, String) {
    let results = Vec::from_iter(queries(request).iter().map(page));
    (200, json!({ "results": results }).to_string())
}

/// Has three pages on one module, of which the first is empty.
fn osv(request: &Request) -> (u16, String) {
    let record = match request.head.split(' ').nth(1).unwrap() {
        "/v1/vulns/a-1" => markup("A-1"),
        "/v1/vulns/b%2f%2e%2e%3f" => markup("B/..?"),
        "/v1/vulns/gone" => with(markup("GONE"), "withdrawn", json!("2024-04-01T00:00:00Z")),
        "/v1/querybatch" if queries(request).len() <= 1_000 => {
            return batch(request, |query| match query["page_token"].as_str() {
                _ if query["package"]["name"] != "example.test/markup" => json!({}),
                None => json!({ "next_page_token": "second" }),
                Some("second") => json!({ "vulns": [{ "id": "A-1" }], "next_page_token": "third" }),
                Some(_) => json!({ "vulns": [{ "id": "B/..?" }, { "id": "GONE" }] }),
            });
        }
        _ => return (400, r#"{"code": 3, "message": "too many queries"}"#.into()),
    };
    (200, record.to_string())
}

#[test]
fn batches_are_split_and_pages_followed() {
    let project = go_project();
    let many = (0..1_001).map(|it| format!("require example.test/n{it} v1.0.0\n"));
    let module = "module shop\nrequire example.test/markup v1.2.0\n";
    project.write("go.mod", format!("{module}{}", String::from_iter(many)));
    project.write("tool/go.mod", module);
    let server = Server::new(osv);
    let outcome = ask(&project, &server.url, &["--json", "deps", "--online"]);
    assert_eq!(
        found(
            &serde_json::from_str(&outcome.stdout).unwrap(),
            &["id", "file", "reach"]
        ),
        [
            "A-1 go.mod called",
            "B/..? go.mod called",
            "A-1 tool/go.mod required",
            "B/..? tool/go.mod required"
        ]
    );
    let requests = server.take_requests();
    let sizes = Vec::from_iter(requests.iter().map(|it| queries(it).len()));
    assert_eq!(sizes, [1_000, 3, 1, 0, 0, 0]);
}

#[test]
fn only_what_is_asked_for_is_sent() {
    let (project, server) = (go_project(), Server::new(osv));
    assert_has(
        &ask(&project, &server.url, &["deps"]).stdout,
        "advisories: not checked",
    );
    assert!(server.take_requests().is_empty());
    let url = server.url.replace("//", "//me:hunter2@");
    let outcome = ask(
        &project,
        &url,
        &["deps", "idle", "--online", "--fail-on", "any"],
    );
    assert_eq!(outcome.code, 0);
    assert_has(
        &outcome.stdout,
        &format!("none found; 1 package checked\nfrom {}\n", server.url),
    );
    let package = json!({ "ecosystem": "Go", "name": "example.test/idle" });
    assert_eq!(
        Vec::from_iter(server.take_requests().iter().flat_map(queries)),
        [json!({ "package": package, "version": "0.3.0" })]
    );
}

#[test]
fn a_busy_service_is_asked_again_unless_the_wait_is_long() {
    let project = go_project();
    let calls = AtomicUsize::new(0);
    let server = Server::new(move |request| match calls.fetch_add(1, Ordering::Relaxed) {
        0 => (429, String::new()),
        2 => (503, String::new()),
        _ => osv(request),
    });
    assert_has(
        &ask(&project, &server.url, &["deps", "--online"]).stdout,
        "2 found",
    );
    for (header, requests, message) in [
        ("retry-after: 0\r\n", 4, "429 Too Many Requests slow down\n"),
        (
            "retry-after: Tue, 01 Jan 2002 00:00:00 GMT\r\n",
            4,
            "slow down\n",
        ),
        ("retry-after: 3600\r\n", 1, "try again in 3600 s"),
        (
            "retry-after: Fri, 01 Jan 2500 00:00:00 GMT\r\n",
            1,
            "try again in",
        ),
    ] {
        let server = Server::with_headers(header, |_| (429, "slow down".into()));
        ask(&project, &server.url, &["deps", "--online"]).assert_fails(2, message);
        assert_eq!(server.take_requests().len(), requests, "{header}");
    }
}

#[test]
fn a_wrong_answer_is_a_failure_and_never_a_clean_result() {
    let project = go_project();
    type Answer = fn(&Request) -> (u16, String);
    let cases: [(Answer, &str); 6] = [
        (|_| (400, "bad query".into()), "400 Bad Request bad query"),
        (|_| (200, "<html>Sign in</html>".into()), "is not OSV's"),
        (|_| (200, "{}".into()), "missing field `results`"),
        (
            |_| (200, r#"{"results": [{}]}"#.into()),
            "1 results for 2 queries",
        ),
        (
            |it| batch(it, |_| json!({ "next_page_token": "again" })),
            "past 100 pages",
        ),
        (
            |it| match it.head.starts_with("get") {
                true => (404, String::new()),
                false => osv(it),
            },
            "/v1/vulns/A-1: 404",
        ),
    ];
    for (answer, message) in cases {
        let outcome = ask(&project, &Server::new(answer).url, &["deps", "--online"]);
        outcome.assert_fails(2, message);
        assert_has(&outcome.stderr, "advisories were not checked");
    }
}
