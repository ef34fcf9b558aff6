//! What goes wrong in daily use, and what must not be left behind.

use serde_json::json;

use super::firm::{APP, Firm, rows};
use super::services::until;
use crate::scratch::{assert_has, places};
use crate::served::Served;

const API: &str = "/api/v1/repos/shop";

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_file_that_calls_itself_generated_waits_for_an_admin() {
    let firm = Firm::new();
    firm.add(
        "shop",
        &[
            ("app.py", &format!("# @generated\n{APP}")),
            ("clean.py", "# @generated\n"),
            (".env", "A=1\n"),
        ],
    );
    let served = firm.serve();
    let audit = || served.get(&format!("{API}/audit"));
    assert_eq!(
        places(&audit().json(200)["findings"], &["rule"]),
        ["app.py:14 sql-injection"]
    );
    assert!(!audit().body.contains("unreadable"));
    let listed = firm.admin("exclusion list --repo SHOP");
    assert_eq!(rows(&listed, &["kind", "file"]), ["generated app.py"]);
    let id = &rows(&listed, &["id"])[0];
    firm.admin(&format!("exclusion approve shop {id}"));
    firm.settle();
    assert_eq!(audit().json(200)["findings"], json!([]));

    firm.git
        .push("shop", &[("app.py", ""), (".callweaveignore", "a\0b\n")]);
    firm.sync("shop");
    assert_eq!(
        rows(&firm.admin("exclusion list"), &["kind"]),
        ["ignore", "no longer asked"]
    );
    firm.admin(&format!("exclusion withdraw shop {id}"));
    assert_eq!(rows(&firm.admin("exclusion list"), &["kind"]), ["ignore"]);
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn licences_and_a_diff_near_a_secret_are_read_as_in_a_checkout() {
    let firm = Firm::new();
    let lock = json!({ "lockfileVersion": 3, "packages": {
        "": { "dependencies": { "lib": "1" } }, "node_modules/lib": { "version": "1.0.0", "license": "GPL-3.0-only" },
    } });
    let token = format!("TOKEN = 'ghp_{}'", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    firm.add(
        "shop",
        &[
            ("web/package.json", r#"{"license": "GPL-3.0-only"}"#),
            ("web/package-lock.json", &lock.to_string()),
            ("a.py", &format!("{token}\ndef f(): pass\nf()\n")),
        ],
    );
    let served = firm.serve();
    let folder = firm.git.folder("shop");
    assert_eq!(
        served.get(&format!("{API}/licenses")).json(200),
        firm.scratch
            .json(&["-C", folder.to_str().unwrap(), "licenses"])
    );
    let diff = format!(
        "--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n {token}\n-def f(): pass\n+def f(x): pass\n f()\n"
    );
    assert_eq!(
        places(
            &served
                .post(&format!("{API}/review"), json!({ "diff": diff }))
                .json(200)["broken"],
            &[]
        ),
        ["a.py:3"]
    );
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn no_log_keeps_a_password_or_a_forgotten_note() {
    let firm = Firm::new();
    firm.add("shop", &[("app.py", APP)]);
    let mut served = firm.serve();
    let note = served
        .post(&format!("{API}/remember"), json!({ "text": "sesame" }))
        .json(200);
    served
        .post(
            &format!("{API}/forget"),
            json!({ "ids": note["note"]["id"] }),
        )
        .json(200);
    served.headers = vec![firm.user("bo", "member")];
    let url = firm.git.url.replace("//", "//me:sesame@");
    served
        .post(
            "/api/v1/team/repo/add",
            json!({ "url": url, "Token": "sesame" }),
        )
        .json(403);
    until("the calls", || {
        (firm.postgres.sql("SELECT count(*) FROM calls") == "2").then_some(())
    });
    assert!(!firm.postgres.dump().contains("sesame"));
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_wrong_store_is_named_and_publishes_nothing() {
    let firm = Firm::new();
    firm.add("shop", &[("app.py", APP)]);
    let key = firm.serve().headers.clone();
    let mut other = firm.start(&["--store", "a-file/x"]);
    other.headers = key;
    other
        .get(&format!("{API}/routes"))
        .assert_refused(503, "in another store");
    assert_eq!(
        firm.postgres
            .sql("SELECT count(*) FROM repos WHERE due <= now()"),
        "0"
    );
    firm.scratch.write("a-file", "");
    firm.admin("repo sync shop");
    let state = until("the failure", || {
        rows(&firm.admin("repo list"), &["state"])
            .pop()
            .filter(|it| it != "synced")
    });
    assert_has(&state, "the store of snapshots cannot be used");
}

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_failed_sync_is_tried_again_and_a_removed_clone_is_deleted() {
    let firm = Firm::new();
    firm.git.push("shop", &[("app.py", APP)]);
    let add = |flags: &str| {
        firm.try_admin(
            &format!("repo add {}/shop --minutes 0 {flags}", firm.git.url),
            "",
        )
    };
    add("--name team").assert_fails(2, "is taken");
    for flags in [
        "--name a --branch HEAD",
        "--name b --branch refs/heads/main",
        "--name c --branch none",
    ] {
        assert_eq!(add(flags).code, 0);
    }
    let start = || Served::start(firm.command(&["--json", "serve", "--bind", "127.0.0.1:0"]));
    let first = start();
    firm.settle();
    assert_eq!(
        firm.postgres
            .sql("SELECT string_agg(name, '') FROM repos WHERE published IS NOT NULL"),
        "ab"
    );
    assert_eq!(
        firm.postgres
            .sql("SELECT string_agg(name, '') FROM repos WHERE due < now() + interval '3 minutes'"),
        "c"
    );

    let clones = firm
        .scratch
        .home
        .join(".cache/callweave/team")
        .join(firm.postgres.sql("SELECT identity FROM format"))
        .join("clones");
    assert!(clones.join("1").exists());
    firm.admin("repo remove a");
    drop(first);
    let _second = start();
    until("the sweep", || (!clones.join("1").exists()).then_some(()));
    assert!(clones.join("2").exists());
}
