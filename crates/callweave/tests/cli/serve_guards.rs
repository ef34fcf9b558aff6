//! Who may ask the server, how much, and how it ends.

use std::io::Write;

use serde_json::json;

use crate::scratch::assert_has;
use crate::served::{Reply, Served, encoded};
use crate::shop::shop;

const TOKEN: &str = "a-token-for-this-test-alone";
const REMEMBER: &str = "POST /api/v1/repos/project/remember";

#[test]
fn it_refuses_to_start_where_it_should_not() {
    let scratch = shop();
    // These are refused before anything is bound.
    for address in ["0.0.0.0:0", "[::]:0"] {
        scratch
            .run(&["serve", "--bind", address])
            .assert_fails(2, "set CALLWEAVE_TOKEN");
    }
    scratch
        .run(&["serve", "--bind", "7313"])
        .assert_fails(2, "such as 127.0.0.1:7313");
    scratch
        .run(&["serve", "missing"])
        .assert_fails(2, "missing");
    crate::scratch::Outcome::of(scratch.server(&[]).env("CALLWEAVE_TOKEN", "short"))
        .assert_fails(2, "at least 16");
    let served = scratch.serve();
    scratch
        .run(&["serve", "--bind", &served.address])
        .assert_fails(2, "choose another with --bind");
}

#[test]
fn another_name_or_origin_is_refused_and_stores_nothing() {
    let scratch = shop();
    let served = scratch.serve();
    let port = served.address.rsplit(':').next().unwrap();
    for path in ["/api/v1/repos", "/r/project/overview", "/mcp"] {
        served
            .send(
                &format!("GET {path}"),
                &[&format!("Host: rebound.test:{port}")],
                "",
            )
            .assert_refused(403, "only as localhost");
    }
    assert_eq!(
        served
            .send("GET /api/v1/repos", &["Host: localhost:1"], "")
            .status,
        200
    );
    for header in [
        "Origin: http://other.test",
        "Origin: null",
        "Origin: http://127.0.0.1:1",
        "Sec-Fetch-Site: cross-site",
        "Sec-Fetch-Site: same-site",
    ] {
        served
            .send(REMEMBER, &[header], r#"{"text": "planted"}"#)
            .assert_refused(403, "another origin");
        served
            .send(
                "POST /r/project/notes",
                &[header],
                "action=remember&text=planted",
            )
            .assert_refused(403, "another origin");
        served
            .send("POST /mcp", &[header], "{}")
            .assert_refused(403, "another origin");
        served
            .send("GET /api/v1/repos", &[header], "")
            .assert_refused(403, "another origin");
    }
    assert_eq!(scratch.json(&["recall"])["notes"], json!([]));
    let link = [
        "Sec-Fetch-Site: cross-site",
        "Sec-Fetch-Dest: document",
        "Accept: text/html",
    ];
    assert_eq!(served.send("GET /r/project/notes", &link, "").status, 200);
    assert_eq!(
        served
            .send(
                "POST /r/project/notes",
                &link,
                "action=remember&text=planted"
            )
            .status,
        403
    );
    served
        .send(
            REMEMBER,
            &[&format!("Origin: http://{}", served.address)],
            r#"{"text": "own"}"#,
        )
        .json(200);
}

#[test]
fn with_a_token_nothing_but_health_answers_without_it() {
    let scratch = shop();
    let mut command = scratch.server(&[]);
    command.env("CALLWEAVE_TOKEN", format!("{TOKEN}\n"));
    let served = Served::start(command);
    assert_eq!(served.get("/healthz").json(200)["status"], "ok");
    for path in [
        "/",
        "/api/v1/repos",
        "/api/v1/openapi.json",
        "/api/v1/repos/project/status",
        "/api/v1/repos/none/status",
        "/mcp",
        "/r/project/state",
        "/x",
    ] {
        for header in [
            "X: y",
            "Authorization: Bearer wrong",
            &format!("Authorization: Basic {TOKEN}"),
            &format!("Cookie: callweave={TOKEN}"),
        ] {
            let reply = served.send(&format!("GET {path}"), &[header], "");
            reply.assert_refused(401, "needs its token");
            assert_eq!(reply.header("www-authenticate"), Some("Bearer"));
        }
    }
    served
        .send(
            "GET /api/v1/repos",
            &[&format!("Authorization: bearer {TOKEN}"), "Host: any.test"],
            "",
        )
        .json(200);

    let form = served.visit("/r/project/notes?has=a");
    assert!(
        form.status == 401
            && form.body.contains("type=\"password\"")
            && !form.body.contains("project")
    );
    assert_has(
        &served.submit("notes", &[("token", "wrong")]).body,
        "not this server",
    );
    let signed_in = served.submit("notes?has=a", &[("token", TOKEN)]);
    assert_eq!(
        (signed_in.status, signed_in.header("location")),
        (303, Some("/r/project/notes?has=a"))
    );
    let cookie = signed_in.header("set-cookie").unwrap();
    assert!(
        cookie.contains("HttpOnly") && !cookie.contains(TOKEN),
        "{cookie}"
    );
    let cookie = format!("Cookie: other=1; {}", cookie.split(';').next().unwrap());
    served.send("GET /api/v1/repos", &[&cookie], "").json(200);
    served
        .send(
            REMEMBER,
            &[&cookie, "Origin: http://other.test"],
            r#"{"text": "a"}"#,
        )
        .assert_refused(403, "another origin");
}

#[test]
#[cfg(unix)]
fn no_request_reads_outside_the_root() {
    const PRIVATE: &str = "words_from_outside";
    let scratch = shop().committed();
    let outside = scratch.home.join("private.py");
    scratch.write(&outside, format!("def {PRIVATE}(): pass\n"));
    std::os::unix::fs::symlink(&outside, scratch.root.join("link.py")).unwrap();
    std::os::unix::fs::symlink(&scratch.home, scratch.root.join("folder")).unwrap();
    scratch.write(".env", format!("KEY={PRIVATE}\n"));
    let served = scratch.serve();
    for path in [
        "../home/private.py",
        outside.to_str().unwrap(),
        "link.py",
        "folder/private.py",
        "shop/../../home/private.py",
        ".env",
    ] {
        let mut replies = Vec::new();
        for name in ["file", "target", "folder", "path", "base", "package"] {
            let pages = [
                "show",
                "impact",
                "calls",
                "overview",
                "matrix",
                "dead-code",
                "review",
                "dependencies",
            ];
            replies.extend(pages.map(|it| {
                served.visit(&format!(
                    "/r/project/{it}?{}",
                    encoded(&[(name, path), ("line", "1")])
                ))
            }));
        }
        for (operation, name) in [
            ("show", "targets"),
            ("review", "files"),
            ("review", "diff"),
            ("audit", "path"),
            ("licenses", "path"),
            ("sbom", "path"),
        ] {
            replies.push(served.post(
                &format!("/api/v1/repos/project/{operation}"),
                json!({ name: path }),
            ));
        }
        let diff = format!("--- a/{path}\n+++ b/{path}\n@@ -0,0 +1 @@\n+x = 1\n");
        replies.push(served.post("/api/v1/repos/project/review", json!({ "diff": diff })));
        replies.push(served.post(
            "/api/v1/repos/project/comments",
            json!({ "submit": [{ "file": path, "line": 1, "text": "a" }] }),
        ));
        replies.push(served.submit(
            "review",
            &[
                ("action", "comment"),
                ("file", path),
                ("line", "1"),
                ("text", "a"),
            ],
        ));
        replies
            .extend(["/assets/", "/r/project/", "/"].map(|it| served.get(&format!("{it}{path}"))));
        replies.push(served.get(&format!("/assets/{}", path.replace('/', "%2F"))));
        for reply in replies {
            assert!(
                reply.status < 500 && !reply.body.contains(PRIVATE),
                "{path}: {reply:#?}"
            );
        }
    }
}

#[test]
fn a_request_past_a_limit_is_refused() {
    let scratch = shop();
    let served = scratch.serve();
    for line in [REMEMBER, "POST /mcp", "POST /r/project/notes"] {
        Reply::read(served.begin(line, &[], 5 << 20)).assert_refused(413, "limit of 4 MB");
        let body = format!(
            "{:x}\r\n{}\r\n0\r\n\r\n",
            (4 << 20) + 1,
            " ".repeat((4 << 20) + 1)
        );
        served
            .send(line, &["Transfer-Encoding: chunked"], &body)
            .assert_refused(413, "limit of 4 MB");
    }
    let served = Served::start(scratch.server(&["--timeout", "1"]));
    Reply::read(served.begin(REMEMBER, &[], 10)).assert_refused(503, "within 1 s");

    let served = Served::start(scratch.server(&["--rate-limit", "1"]));
    let refused = (0..1_000)
        .map(|_| served.get("/healthz"))
        .find(|it| it.status != 200)
        .unwrap();
    refused.assert_refused(429, "1 requests a second");
    assert_eq!(refused.header("retry-after"), Some("1"));
}

#[test]
#[cfg(unix)]
fn a_signal_lets_the_request_under_way_end() {
    use std::io::Read;
    let scratch = shop();
    scratch.text(&["index"]);
    for signal in ["-TERM", "-INT"] {
        let mut served = scratch.serve();
        let body = json!({ "text": format!("stored during {signal}") }).to_string();
        let mut request = served.begin(REMEMBER, &["Expect: 100-continue"], body.len());
        request
            .read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()])
            .unwrap();
        let script = format!("kill {signal} {}", served.process.id());
        assert!(
            scratch
                .isolated("sh", &["-c", &script])
                .status()
                .unwrap()
                .success()
        );
        request.write_all(body.as_bytes()).unwrap();
        assert_eq!(Reply::read(request).json(200)["outcome"], "stored");
        assert_eq!(served.process.wait().unwrap().code(), Some(0));
    }
}
