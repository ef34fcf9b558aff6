//! What programs may rely on of a team server, and the databases that earlier releases left.

use serde_json::{Value, json};

use super::firm::{APP, Firm, rows};
use super::services::until;
use crate::promises::{Lines, add_shape, pin, route_lines};
use crate::scratch::{in_checkout, places};
use crate::served::encoded;

const API: &str = "/api/v1/repos/shop";
const PASSWORD: &str = "correct horse é battery";
const SHOP: [(&str, &str); 4] = [
    ("app.py", APP),
    (
        "till.py",
        "import requests\nfrom money import add\n\n\ndef pay():\n    add()\n    requests.get('https://a.example/users/7', verify=False)\n",
    ),
    ("requirements.txt", "flask==3.0.0\n"),
    (".callweaveignore", "old/\n"),
];

#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn every_team_route_keeps_its_arguments_and_every_command_its_fields() {
    let (firm, mut lines) = (Firm::new(), Lines::new());
    let mut ask = |command: &str, arguments: &str| -> Value {
        let answer = firm.admin_given(format!("{command} {arguments}").trim_end(), PASSWORD);
        add_shape(&mut lines, &format!("{command} "), &answer);
        answer
    };
    firm.git.push("shop", &SHOP);
    firm.add(
        "money",
        &[("money/__init__.py", "def add():\n    \"\"\"Sums.\"\"\"\n")],
    );
    ask("repo add", &format!("{}/shop --minutes 0", firm.git.url));
    let mut served = firm.serve();
    served
        .headers
        .push("Callweave-Conversation: one".to_owned());
    pin(
        "team-routes",
        &route_lines(
            &served.get("/api/v1/openapi.json").json(200),
            "/api/v1/team/",
        ),
    );
    served
        .post(
            &format!("{API}/remember"),
            json!({ "text": "In cents", "on": "total" }),
        )
        .json(200);
    let claim = rows(&ask("exclusion list", ""), &["id"]).remove(0);
    for (command, arguments) in [
        ("org add", "other"),
        ("org list", ""),
        ("user add", "bo --password-file -"),
        ("user set", "bo --role viewer"),
        ("team add", "billing"),
        ("team join", "billing bo"),
        ("role set", "shop member --team billing"),
        ("key add", "CI --user bo --role viewer --repo shop"),
        ("user list", ""),
        ("team list", ""),
        ("role list", ""),
        ("repo set", "shop --branch main"),
        ("repo webhook", "shop"),
        ("repo sync", "shop"),
        ("exclusion approve", &format!("shop {claim}")),
        ("across", "search add"),
        ("across", "callers add --repo money"),
        ("across", "clients /users/{id}"),
        ("across", "dependents flask"),
        ("repo list", ""),
        ("repo syncs", ""),
        ("repo report", "shop"),
        ("log audit", ""),
    ] {
        firm.settle();
        ask(command, arguments);
    }
    let conversation = until("the log of calls", || {
        rows(&firm.admin("log conversations"), &["conversation"]).pop()
    });
    ask("log conversations", "");
    ask("log timeline", &conversation);
    let key = rows(&ask("key list", ""), &["id"]).remove(0);
    for (command, arguments) in [
        ("key revoke", &*key),
        ("exclusion withdraw", &format!("shop {claim}")),
        ("repo pause", "shop"),
        ("repo resume", "shop"),
        ("repo remove", "shop --with-notes"),
        ("team leave", "billing bo"),
        ("team remove", "billing"),
        ("user remove", "bo"),
        ("org remove", "other"),
    ] {
        ask(command, arguments);
    }
    pin("team-answers", &lines);
}

/// The dump has no snapshots, which are a cache, and none of the queue's schema, which is its library's.
#[test]
#[ignore = "needs PostgreSQL with pgvector on PATH; .ci/run installs it"]
fn a_database_of_the_first_format_opens_whole() {
    let firm = Firm::new();
    firm.git.push("shop", &SHOP);
    firm.postgres.sql("DROP SCHEMA public CASCADE");
    firm.postgres.sql(
        &std::fs::read_to_string(in_checkout("crates/callweave/tests/stored/team-1.sql")).unwrap(),
    );
    firm.postgres.sql(&format!(
        "UPDATE repos SET url = '{}/' || name",
        firm.git.url
    ));

    assert_eq!(
        rows(&firm.admin("user list"), &["user", "role"]),
        ["ada admin", "bo viewer"]
    );
    assert_eq!(
        rows(&firm.admin("role list"), &["repo", "team", "role"]),
        ["shop billing member"]
    );
    assert_eq!(
        rows(&firm.admin("exclusion list"), &["kind", "approved_by"]),
        ["ignore (operator)"]
    );
    let mut served = firm.start(&[]);
    let form = encoded(&[("org", "acme"), ("user", "bo"), ("password", PASSWORD)]);
    assert_eq!(
        served.send("POST /", &["Accept: text/html"], &form).status,
        303
    );
    served
        .send(
            "POST /hooks/2",
            &["X-Gitlab-Token: 779dab62b60498b7a0eaaaff13a0ec234b796a14b32fe427"],
            "{}",
        )
        .json(202);

    served.headers.push(
        "Authorization: Bearer cwk_2b47fe826f00d1f39682675fc55ec6f7ed139af436f996b6".to_owned(),
    );
    let get = |path: &str| {
        until("the new snapshot", || {
            Some(served.get(&format!("{API}/{path}"))).filter(|it| it.status != 503)
        })
        .json(200)
    };
    assert_eq!(
        get("show?targets=total")["targets"][0]["notes"][0]["text"],
        "In cents"
    );
    assert_eq!(
        places(
            &served.post(&format!("{API}/comments"), json!({})).json(200)["reviews"][0]["comments"],
            &["status", "text"]
        ),
        ["app.py:7 open Name the rows"]
    );
    assert_eq!(places(&get("audit")["suppressed"], &[]), ["till.py:7"]);
}
