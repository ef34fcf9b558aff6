//! From a push to a snapshot that answers.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::firm::{APP, Firm, rows};
use super::git_host::TOKEN;
use super::services::until;
use crate::scratch::{assert_has, places};
use crate::served::Served;
use crate::web;

const API: &str = "/api/v1/repos/shop";

fn secret() -> String {
    format!("ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8")
}

fn names_in(served: &Served) -> Vec<String> {
    places(
        &served.get(&format!("{API}/show?targets=app.py")).json(200)["targets"][0]["outline"],
        &["name"],
    )
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_snapshot_answers_as_a_checkout_does_and_holds_no_secret() {
    let firm = Firm::new();
    firm.git.push(
        "shop",
        &[
            ("app.py", "def total(): pass\n"),
            ("gone.py", &format!("OLD = '{}'\n", secret())),
        ],
    );
    std::fs::remove_file(firm.git.folder("shop").join("gone.py")).unwrap();
    let keys = format!("TOKEN = '{}'\n", secret());
    firm.add(
        "shop",
        &[
            ("app.py", APP),
            ("keys.py", &keys),
            (".env", &keys),
            ("README.md", "# Shop\n\nCall `total`.\n"),
            ("requirements.txt", "flask==3.0.0\n"),
        ],
    );
    let served = firm.serve();
    let folder = firm.git.folder("shop");
    for (query, words) in [
        ("hotspots", "hotspots"),
        ("impact?targets=total", "impact total"),
        ("context?task=orders", "context orders"),
        ("search?query=TOKEN&regex", "search TOKEN --regex"),
        ("routes", "routes"),
        ("dead-code", "dead-code"),
        ("deps", "deps"),
        ("decisions", "decisions"),
    ] {
        let mut answer = served.get(&format!("{API}/{query}")).json(200);
        answer.as_object_mut().unwrap().remove("elsewhere");
        assert_eq!(
            answer,
            firm.scratch.json(&Vec::from_iter(
                ["-C", folder.to_str().unwrap()]
                    .into_iter()
                    .chain(words.split(' '))
            )),
            "{query}"
        );
    }
    let findings = |audit: Value| {
        std::collections::BTreeSet::from_iter(places(&audit["findings"], &["rule", "fingerprint"]))
    };
    let audited = findings(served.get(&format!("{API}/audit")).json(200));
    assert!(
        audited.iter().any(|it| it.starts_with("keys.py:1 github")),
        "{audited:?}"
    );
    assert_eq!(
        audited,
        findings(
            firm.scratch
                .json(&["-C", folder.to_str().unwrap(), "audit"])
        )
    );
    let diff = "--- a/app.py\n+++ b/app.py\n@@ -6,2 +6,2 @@\n-def total(rows):\n+def total(rows, tax):\n     return sum(rows)\n";
    assert_eq!(
        places(
            &served
                .post(&format!("{API}/review"), json!({ "diff": diff }))
                .json(200)["broken"],
            &[]
        ),
        ["app.py:12"]
    );
    served
        .get(&format!("{API}/review"))
        .assert_refused(422, "for a review give its `diff`");
    assert_eq!(
        served.get(&format!("{API}/status")).json(200)["root"],
        "shop"
    );
    for page in [
        "overview",
        "show?target=total",
        "security",
        "trends",
        "review",
        "matrix",
        "licenses",
        "configuration",
        "usage",
        "notes",
    ] {
        let reply = served.visit(&format!("/r/shop/{page}"));
        assert!(
            reply.status == 200
                && !reply.body.contains(firm.scratch.home.to_str().unwrap())
                && !reply.body.contains("callout bad"),
            "{page}: {}",
            reply.body
        );
    }

    // The server's own copy of the snapshot, read with none of the masking that answers get.
    let caches = std::fs::read_dir(&firm.scratch.home)
        .unwrap()
        .flatten()
        .filter(|it| it.file_name().to_string_lossy().starts_with("cache-"));
    let script = "cd */team/*/snapshots/*/shop && git cat-file --batch-all-objects --batch-check='%(objecttype)' | sort | uniq -c && ! grep -r a1B2c3D4 ..";
    let listed = crate::scratch::Outcome::of(
        firm.scratch
            .isolated("sh", &["-c", script])
            .current_dir(caches.last().unwrap().path()),
    );
    assert_eq!(
        (listed.code, listed.stdout.trim()),
        (0, "2 commit"),
        "{listed:#?}"
    );
    assert!(!firm.postgres.dump().contains(&secret()[8..]));
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_failed_or_paused_sync_leaves_the_last_snapshot() {
    let firm = Firm::new();
    firm.add("shop", &[("app.py", "def one(): pass\n")]);
    let served = firm.serve();
    firm.sync("shop");
    let second = firm.git.push(
        "shop",
        &[
            ("app.py", "def two(): pass\n"),
            ("big.min.js", &"a".repeat(3 << 20)),
        ],
    );
    firm.sync("shop");
    assert_eq!(names_in(&served), ["app.py:1 two"]);
    assert_eq!(
        rows(&firm.admin("repo report shop"), &["path"]),
        ["big.min.js"]
    );
    assert_eq!(
        served.get(&format!("{API}/trends")).json(200)["commits"][0]["commit"],
        second
    );

    firm.git.push(
        "shop",
        &[
            ("app.py", "def three(): pass\n"),
            ("callweave.toml", "model_url = 'http://127.0.0.1:1'"),
        ],
    );
    firm.sync("shop");
    assert_eq!(names_in(&served), ["app.py:1 two"]);
    assert_has(
        &rows(&firm.admin("repo list"), &["state"])[0],
        "failed: callweave.toml: a repository cannot set `model_url`",
    );
    assert_eq!(
        rows(&firm.admin("repo syncs"), &["outcome"]),
        ["failed", "published", "published"]
    );

    firm.admin("repo pause shop");
    firm.git.push("shop", &[("callweave.toml", "")]);
    firm.sync("shop");
    assert_eq!(names_in(&served), ["app.py:1 two"]);
    firm.admin("repo resume shop");
    firm.settle();
    assert_eq!(names_in(&served), ["app.py:1 three"]);

    served
        .post(&format!("{API}/remember"), json!({ "text": "Keep me" }))
        .json(200);
    firm.try_admin("repo remove shop", "")
        .assert_fails(2, "has notes");
    firm.admin("repo remove shop --with-notes");
    served
        .get(&format!("{API}/status"))
        .assert_refused(404, "no such repository");
    firm.postgres.sql("UPDATE litter SET due = now()");
    let _sweeper = firm.start(&["--only-work"]);
    until("the sweep", || {
        (std::fs::read_dir(firm.scratch.home.join(".local/share/callweave/snapshots"))
            .unwrap()
            .count()
            == 0)
            .then_some(())
    });
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_schedule_or_a_signed_webhook_starts_a_sync() {
    let firm = Firm::new();
    firm.add("shop", &[("app.py", "def start(): pass\n")]);
    let (mut served, hook) = (firm.serve(), firm.admin("repo webhook shop"));
    let (line, secret, body) = (
        format!("POST {}", hook["path"].as_str().unwrap()),
        hook["secret"].as_str().unwrap(),
        r#"{"ref": "refs/heads/main"}"#,
    );
    let tag = ring::hmac::sign(
        &ring::hmac::Key::new(ring::hmac::HMAC_SHA256, secret.as_bytes()),
        body.as_bytes(),
    );
    let signature: String = tag.as_ref().iter().map(|it| format!("{it:02x}")).collect();
    let headers = [
        format!("X-Hub-Signature-256: sha256={signature}"),
        format!("X-Forgejo-Signature: {signature}"),
        format!("X-Gitlab-Token: {secret}"),
    ];
    for (number, header) in headers.iter().enumerate() {
        firm.git
            .push("shop", &[("app.py", &format!("def f{number}(): pass\n"))]);
        let key = served.headers.pop().unwrap();
        for (line, header) in [
            (&*line, &*format!("{header}0")),
            (&line, "X: y"),
            ("POST /hooks/999", header),
        ] {
            served
                .send(line, &[header], body)
                .assert_refused(401, "signature does not match");
        }
        assert_eq!(firm.postgres.sql("SELECT due FROM repos"), "infinity");
        served.send(&line, &[header], body).json(202);
        served.headers.push(key);
        firm.settle();
        assert_eq!(names_in(&served), [format!("app.py:1 f{number}")]);
    }
    served
        .send(&line, &[&headers[0]], "{}")
        .assert_refused(401, "signature");
    firm.admin("repo set shop --minutes 10");
    firm.settle();
    assert_eq!(
        firm.postgres
            .sql("SELECT due - now() BETWEEN '8 min' AND '10 min' FROM repos"),
        "t"
    );
    assert!(!firm.postgres.dump().contains(secret));
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_token_goes_to_its_own_host_and_nowhere_else() {
    let mut firm = Firm::new();
    firm.git.push("private", &[("a.py", "def a(): pass\n")]);
    let elsewhere = web::Server::new(|_| (404, String::new()));
    let location: &'static str = format!(
        "location: {}/moved/info/refs?service=git-upload-pack\r\n",
        elsewhere.url
    )
    .leak();
    let mover = web::Server::with_headers(location, |_| (301, String::new()));
    firm.admin(&format!("repo add {}/private", firm.git.url));
    firm.admin_given(
        &format!("repo add {}/moved --token-file -", mover.url),
        TOKEN,
    );
    let served = firm.serve();
    let states = || rows(&firm.admin("repo list"), &["repo", "state"]);
    assert_has(&states()[0], "301");
    assert_eq!(
        states()[1],
        "private failed: git: the host wants a token, or does not accept this one"
    );
    served
        .post(
            "/api/v1/team/repo/set",
            json!({ "repo": "private", "token": format!("{TOKEN}\r\n") }),
        )
        .json(200);
    firm.settle();
    assert_eq!(states()[1], "private synced");
    assert!(
        mover.take_requests()[0]
            .head
            .contains("authorization: basic")
            && elsewhere.take_requests().is_empty()
    );
    let kept = crate::scratch::Outcome::of(&mut firm.scratch.isolated(
        "grep",
        &[
            "-r",
            "-e",
            TOKEN,
            "-e",
            "eC1hY2Nlc3MtdG9rZW46",
            firm.scratch.home.to_str().unwrap(),
        ],
    ));
    assert!(
        kept.code == 1 && !firm.postgres.dump().contains(TOKEN),
        "{kept:#?}"
    );

    // Even a change to the database cannot point it at another host.
    firm.postgres.sql(&format!(
        "UPDATE repos SET url = '{}/private' WHERE name = 'private'",
        elsewhere.url
    ));
    firm.sync("private");
    assert!(states()[1].contains("set the token again") && elsewhere.take_requests().is_empty());
    firm.set("CALLWEAVE_SECRET", "");
    firm.try_admin(
        &format!("repo add {}/other --token-file -", firm.git.url),
        TOKEN,
    )
    .assert_fails(2, "CALLWEAVE_SECRET");
    firm.set("CALLWEAVE_PRIVATE_HOSTS", "");
    firm.try_admin(
        &format!("repo add {}/other", firm.git.url.replace("http", "https")),
        "",
    )
    .assert_fails(2, "private address");
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn nothing_of_a_clone_or_of_the_machines_git_settings_is_run() {
    let firm = Firm::new();
    let (mark, hook) = (
        firm.scratch.home.join("ran"),
        firm.scratch.home.join("hooks/reference-transaction"),
    );
    firm.scratch
        .write(&hook, format!("#!/bin/sh\ntouch {}\n", mark.display()));
    std::fs::set_permissions(&hook, PermissionsExt::from_mode(0o755)).unwrap();
    let settings = format!(
        "[core]\nhooksPath = {}\nfsmonitor = {1}\n[filter \"x\"]\nsmudge = {1}\n",
        hook.parent().unwrap().display(),
        hook.display()
    );
    firm.scratch
        .write(firm.scratch.home.join(".gitconfig"), &settings);
    let modules = format!(
        "[submodule \"a\"]\npath = a\nurl = {}/module\n",
        firm.git.url
    );
    firm.git.push("shop/a", &[("a.py", "")]);
    firm.add(
        "shop",
        &[
            ("app.py", APP),
            (".gitattributes", "* filter=x\n"),
            (".gitmodules", &modules),
            (".gitconfig", &settings),
        ],
    );
    assert_eq!(names_in(&firm.serve()).len(), 3);
    assert!(
        !mark.exists()
            && firm
                .git
                .heads
                .lock()
                .unwrap()
                .iter()
                .all(|it| !it.contains("/module"))
    );
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_repositorys_own_exclusions_wait_for_an_admin() {
    let firm = Firm::new();
    let commented = APP.replace(
        "    return cursor",
        "    # callweave:ignore sql-injection staff only\n    return cursor",
    );
    let keys = format!(
        "TOKEN = '{}'  # callweave:ignore github-token revoked\n",
        secret()
    );
    let settings = "disabled_rules = ['unsafe-deserialisation']\nmax_tokens = 900\n";
    let loads =
        "import pickle\nfrom flask import request\ndef view():\n    pickle.loads(request.data)\n";
    firm.add(
        "shop",
        &[
            ("app.py", &commented),
            ("keys.py", &keys),
            ("old/app.py", APP),
            (".callweaveignore", "old/\n"),
            ("callweave.toml", settings),
            ("loads.py", loads),
        ],
    );
    let served = firm.serve();
    let open = || {
        std::collections::BTreeSet::from_iter(places(
            &served.get(&format!("{API}/audit")).json(200)["findings"],
            &[],
        ))
    };
    assert_eq!(
        Vec::from_iter(open()),
        ["app.py:14", "keys.py:1", "loads.py:4", "old/app.py:13"]
    );
    let listed = firm.admin("exclusion list");
    assert_eq!(
        rows(&listed, &["kind", "file"]),
        [
            "ignore .callweaveignore",
            "comment app.py",
            "setting callweave.toml",
            "comment keys.py"
        ]
    );
    rows(&listed, &["id"])
        .iter()
        .for_each(|it| drop(firm.admin(&format!("exclusion approve shop {}", &it[..8]))));
    firm.settle();
    assert!(open().is_empty(), "{:?}", open());

    firm.git
        .push("shop", &[(".callweaveignore", "old/\n*.py\n")]);
    firm.admin(&format!(
        "exclusion withdraw shop {}",
        rows(&listed, &["id"])[3]
    ));
    firm.settle();
    assert_eq!(Vec::from_iter(open()), ["keys.py:1", "old/app.py:13"]);
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_restored_database_alone_brings_everything_back() {
    let mut firm = Firm::new();
    firm.add("shop", &[("app.py", APP)]);
    let served = firm.serve();
    served
        .post(
            &format!("{API}/remember"),
            json!({ "text": "In cents", "on": "total" }),
        )
        .json(200);
    let copy = firm.postgres.restored_copy();
    firm.set("CALLWEAVE_DATABASE", &copy);
    std::fs::remove_dir_all(firm.scratch.home.join(".local/share/callweave/snapshots")).unwrap();
    let mut restored = firm.start(&[]);
    restored.headers.clone_from(&served.headers);
    restored
        .get(&format!("{API}/status"))
        .assert_refused(503, "being made again");
    let shown = until("the new snapshot", || {
        Some(restored.get(&format!("{API}/show?targets=total"))).filter(|it| it.status == 200)
    });
    assert_eq!(
        shown.json(200)["targets"][0]["notes"][0]["text"],
        "In cents"
    );

    firm.set("CALLWEAVE_DATABASE", &firm.postgres.url.clone());
    firm.postgres.sql("UPDATE format SET version = 99");
    firm.try_admin("repo list", "")
        .assert_fails(2, "has format 99");
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_model_triages_and_reviews_after_a_sync() {
    let firm = Firm::new();
    let model = web::Server::with_headers("content-type: application/json\r\n", |request| {
        let verdict = json!({ "verdict": "real", "reason": "The name reaches the query" });
        let review = json!({ "summary": "One remark", "comments": [{ "file": "app.py", "line": 7, "severity": "low", "text": "Round it" }] });
        let content = if request.body.contains("Judge whether") {
            verdict
        } else {
            review
        };
        (200, json!({ "model": "m", "choices": [{ "finish_reason": "stop", "message": { "role": "assistant", "content": content.to_string() } }] }).to_string())
    });
    firm.scratch
        .configure(&format!("ask_model = 'm'\nask_url = '{}/v1'\n", model.url));
    firm.add("shop", &[("app.py", APP)]);
    let served = firm.serve();
    assert!(
        model.take_requests().is_empty(),
        "it is off until an admin turns it on"
    );
    firm.admin("repo set shop --assist true");
    firm.git.push(
        "shop",
        &[("app.py", &APP.replace("sum(rows)", "round(sum(rows))"))],
    );
    firm.sync("shop");
    let comments = until("the review", || {
        assert_eq!(firm.postgres.sql("SELECT max(problem) FROM syncs"), "");
        served.post(&format!("{API}/comments"), json!({})).json(200)["reviews"]
            .get(0)
            .cloned()
    });
    assert_eq!(
        (
            places(&comments["comments"], &["text"]),
            &comments["generated_by"]
        ),
        (vec!["app.py:7 Round it".to_owned()], &json!("m"))
    );
    assert_has(
        &served.get(&format!("{API}/show?targets=orders")).body,
        "The name reaches the query",
    );
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn metrics_and_traces_count_requests_and_syncs() {
    let (mut firm, collector) = (Firm::new(), web::Server::new(|_| (200, String::new())));
    firm.set("CALLWEAVE_TOKEN", "the-token-for-the-metrics");
    firm.set("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
    firm.set("OTEL_BSP_SCHEDULE_DELAY", "50");
    firm.add("shop", &[("app.py", APP)]);
    let mut served = firm.serve();
    // The trace's id is sixteen letters A, so that it can be found among the bytes.
    served
        .send(
            &format!("GET {API}/routes"),
            &[&format!(
                "traceparent: 00-{}-0000000000000001-01",
                "41".repeat(16)
            )],
            "",
        )
        .json(200);
    served
        .get("/metrics")
        .assert_refused(401, "CALLWEAVE_TOKEN");
    served.headers = vec!["Authorization: Bearer the-token-for-the-metrics".to_owned()];
    served.get("/api/v1/repos").assert_refused(401, "API key");
    let metrics = until("the sync's count", || {
        Some(served.get("/metrics").body)
            .filter(|it| it.contains("callweave_sync_seconds_count{outcome=\"published\"} 1"))
    });
    assert_has(
        &metrics,
        "callweave_request_seconds_count{route=\"/api/v1/repos/{repo}/routes\",status=\"200\"} 1",
    );
    assert!(!metrics.contains("shop"));
    let span = until("the span", || {
        collector
            .take_requests()
            .into_iter()
            .find(|it| it.body.contains("/api/v1/repos/{repo}/routes"))
    });
    assert!(span.head.starts_with("post /v1/traces") && span.body.contains(&"A".repeat(16)));
}
